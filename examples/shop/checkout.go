package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"
)

// cart is what a buyer checks out. It gets its order number when the page is
// shown, so a second click is the same order.
type cart struct {
	OrderNo     string `json:"order_no"`
	PromotionID int64  `json:"promotion_id"`
	SKU         string `json:"sku"`
	Quantity    int64  `json:"quantity"`
	BuyerID     string `json:"buyer_id"`
	TeamID      int64  `json:"team_id,omitempty"` // from a friend's link; without it, the buyer opens a team
}

// bill is what the buyer is then asked to pay.
type bill struct {
	OrderNo  string    `json:"order_no"`
	TeamID   int64     `json:"team_id"`
	Status   string    `json:"status"`
	Amount   int64     `json:"amount"`
	Currency string    `json:"currency"`
	PayBy    time.Time `json:"pay_by"`
}

// checkout reserves the seat and the stock before any money is asked for.
func (s *shop) checkout(w http.ResponseWriter, r *http.Request) {
	var c cart
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var b bill
	answer(w, &b, s.pintuan.post(r.Context(), "/orders", c, &b))
}

type payment struct {
	PaymentID string `json:"payment_id"`
	Amount    int64  `json:"amount"`
}

// paid passes on every notice, however late or odd. If the money has to go back,
// pintuan says so with refund.requested, so there is one place that refunds.
func (s *shop) paid(w http.ResponseWriter, r *http.Request) {
	var notice struct {
		OrderNo string `json:"order_no"`
		payment
	}
	if err := json.NewDecoder(r.Body).Decode(&notice); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var receipt struct {
		Outcome string `json:"outcome"`
	}
	answer(w, &receipt, s.pintuan.post(r.Context(), "/orders/"+url.PathEscape(notice.OrderNo)+"/payments", notice.payment, &receipt))
}

// answer passes on pintuan's. On a 503 the buyer, or the provider, tries again.
func answer(w http.ResponseWriter, reply any, err error) {
	status := http.StatusOK
	if no, refused := errors.AsType[*refusal](err); refused {
		status, reply = no.Status, no
	} else if err != nil {
		http.Error(w, "try again", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // it fails only if the caller has gone
}
