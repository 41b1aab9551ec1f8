package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"net/url"
	"time"
)

// item is one line of a buyer's cart, and becomes one order. The page chooses its order number, and sends the same one
// after a lost reply, so a repeat places no second order.
type item struct {
	OrderNo     string `json:"order_no"`
	PromotionID int64  `json:"promotion_id"`
	SKU         string `json:"sku"`
	Quantity    int64  `json:"quantity"`
	TeamID      int64  `json:"team_id,omitempty"`   // the team to join
	Join        string `json:"join,omitempty"`      // "any", to let pintuan choose the team; with neither, the buyer opens one
	TeamSize    int64  `json:"team_size,omitempty"` // the tier, if it is not the first
}

// bill is what a buyer sees of an order.
type bill struct {
	OrderNo        string    `json:"order_no"`
	PromotionID    int64     `json:"promotion_id"`
	SKU            string    `json:"sku"`
	TeamID         int64     `json:"team_id"`
	Status         string    `json:"status"`
	CancelReason   string    `json:"cancel_reason,omitempty"`
	PaymentID      string    `json:"payment_id,omitempty"` // the payment that was accepted
	LeaderDiscount int64     `json:"leader_discount"`
	ShippingAmount int64     `json:"shipping_amount"`
	DiscountAmount int64     `json:"discount_amount"`
	Amount         int64     `json:"amount"`
	Currency       string    `json:"currency"`
	PayBy          time.Time `json:"pay_by"`
	Team           *team     `json:"team,omitempty"`
}

// The shop's own prices, in minor units. The buyer names a coupon, and never an amount.
const shipping = 800

var coupons = map[string]int64{"": 0, "WELCOME": 500}

// checkout reserves the seats and the stock of a whole cart before any money is asked for. If an item
// cannot be had, nothing is reserved, and the refusal says which items those are.
func (s *shop) checkout(w http.ResponseWriter, r *http.Request) {
	var cart struct {
		BuyerID string `json:"buyer_id"`
		Items   []item `json:"items"`
		Coupon  string `json:"coupon"`
	}
	if !read(w, r, &cart) {
		return
	}
	discount, known := coupons[cart.Coupon]
	if !known {
		answer(w, nil, badRequest("there is no such coupon"))
		return
	}
	type order struct {
		item
		BuyerID        string `json:"buyer_id"`
		NewBuyer       bool   `json:"new_buyer"`
		ShippingAmount int64  `json:"shipping_amount"`
		DiscountAmount int64  `json:"discount_amount"`
	}
	var asked struct {
		Orders []order `json:"orders"`
	}
	isNew := s.isNew(cart.BuyerID)
	for _, item := range cart.Items { // Each item is a parcel of its own, and the coupon goes to the first.
		asked.Orders, discount = append(asked.Orders, order{item, cart.BuyerID, isNew, shipping, discount}), 0
	}
	var bills struct {
		Items []bill `json:"items"`
	}
	answer(w, &bills, s.pintuan.post(r.Context(), "/carts", asked, &bills))
}

// isNew reports whether a buyer has yet to have an order confirmed. pintuan believes the answer, so it comes from the shop's records, and never from the buyer.
func (s *shop) isNew(buyerID string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.customers[buyerID]
}

// paid passes every payment notice to pintuan, however late or odd. A payment has one part for each order of the cart. If
// money must go back, pintuan sends refund.requested, so only onEvent ever refunds.
func (s *shop) paid(w http.ResponseWriter, r *http.Request) {
	var notice struct {
		PaymentID string    `json:"payment_id"`
		PaidAt    time.Time `json:"paid_at,omitzero"`
		Parts     []struct {
			OrderNo string `json:"order_no"`
			Amount  int64  `json:"amount"`
		} `json:"parts"`
	}
	var receipts struct {
		Items []struct {
			Outcome string `json:"outcome"`
			Order   bill   `json:"order"`
			Refund  *struct {
				Reason string `json:"reason"`
				Amount int64  `json:"amount"`
			} `json:"refund,omitempty"`
		} `json:"items"`
	}
	if read(w, r, &notice) {
		answer(w, &receipts, s.pintuan.post(r.Context(), "/payments", notice, &receipts))
	}
}

// returned asks for a refund when the warehouse gets a parcel back. onEvent then returns the money, as for any refund.
func (s *shop) returned(w http.ResponseWriter, r *http.Request) {
	var parcel struct {
		RefundNo string `json:"refund_no"`
		Amount   int64  `json:"amount"`
		Quantity int64  `json:"quantity"`
		Restock  bool   `json:"restock"`
		Reason   string `json:"reason"`
	}
	var refund struct {
		ID     int64  `json:"id"`
		Status string `json:"status"`
	}
	if read(w, r, &parcel) {
		answer(w, &refund, s.pintuan.post(r.Context(), "/orders/"+url.PathEscape(r.PathValue("order"))+"/refunds", parcel, &refund))
	}
}

// read decodes a request's body. If it cannot, it answers 400 and returns false.
func read(w http.ResponseWriter, r *http.Request, body any) bool {
	err := json.NewDecoder(r.Body).Decode(body)
	if err != nil {
		answer(w, nil, badRequest(err.Error()))
	}
	return err == nil
}

func badRequest(detail string) error {
	return &refusal{Status: http.StatusBadRequest, Code: "invalid", Detail: detail}
}

// answer passes pintuan's reply or refusal to the caller. After a 503, the buyer or the payment provider tries again.
func answer(w http.ResponseWriter, reply any, err error) {
	status := http.StatusOK
	if no, refused := errors.AsType[*refusal](err); refused {
		status, reply = no.Status, no
	} else if err != nil {
		if !errors.Is(err, context.Canceled) { // That means only that the caller has gone.
			log.Printf("cannot use pintuan: %v", err)
		}
		http.Error(w, "try again", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // it fails only if the caller has gone
}
