package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
)

// event holds what this shop reads of an order's or a refund's event.
type event struct {
	Type     string `json:"type"`
	OrderNo  string `json:"order_no"`
	RefundID int64  `json:"refund_id"`
	Data     struct {
		BuyerID   string `json:"buyer_id"`
		SKU       string `json:"sku"`
		Quantity  int64  `json:"quantity"`
		Key       string `json:"key"`
		PaymentID string `json:"payment_id"`
		Amount    int64  `json:"amount"`
		Attempt   int64  `json:"attempt"`
	} `json:"data"`
}

// onEvent handles a webhook's delivery. Deliveries can repeat and come in any order, so each action is done only once for
// its key.
func (s *shop) onEvent(ctx context.Context, body []byte) error {
	var e event
	if err := json.Unmarshal(body, &e); err != nil {
		return err
	}
	switch e.Type {
	case "order.confirmed":
		s.pack(e)
	case "refund.requested":
		s.refund(e)
		result := struct {
			Succeeded bool  `json:"succeeded"`
			Attempt   int64 `json:"attempt"`
		}{true, e.Data.Attempt}
		// If the report fails, so does this delivery, and the next one reports again.
		return s.pintuan.post(ctx, fmt.Sprintf("/refunds/%d/result", e.RefundID), result, &struct{}{})
	}
	return nil
}

func (s *shop) pack(e event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.customers[e.Data.BuyerID] = true
	if _, packed := s.sent[e.OrderNo]; !packed {
		s.sent[e.OrderNo] = false
		log.Printf("packs %d x %q for %q", e.Data.Quantity, e.Data.SKU, e.OrderNo)
	}
}

// refund stands in for the call to the payment provider. A real shop sends the refund's key as that call's idempotency key.
// The amount may be only part of the payment.
func (s *shop) refund(e event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, done := s.refunded[e.Data.Key]; !done {
		s.refunded[e.Data.Key] = e.Data.Amount
		log.Printf("returns %d of payment %q", e.Data.Amount, e.Data.PaymentID)
	}
}
