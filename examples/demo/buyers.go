package main

import (
	"encoding/json"
	"fmt"

	"github.com/pintuan/pintuan/internal/orders"
)

// item is a line of a cart, as the shop takes it.
type item struct {
	OrderNo     string      `json:"order_no"`
	PromotionID int64       `json:"promotion_id"`
	SKU         string      `json:"sku"`
	Quantity    int64       `json:"quantity"`
	TeamID      int64       `json:"team_id"`
	Join        orders.Join `json:"join"`
	TeamSize    int64       `json:"team_size"`
}

// checkOut orders one unit at the shop. Each buyer has one order, whose number is the buyer's.
func (s *stage) checkOut(buyer int, wanted item) (orders.Order, error) {
	wanted.OrderNo, wanted.Quantity = fmt.Sprint("order-", buyer), 1
	line, _ := json.Marshal(wanted) // Numbers and strings cannot fail.
	var bills struct{ Items [1]orders.Order }
	err := s.shop("/checkout", fmt.Sprintf(`{"buyer_id": "buyer-%d", "items": [%s]}`, buyer, line), &bills)
	return bills.Items[0], err
}

// pay sends the shop a notice, as the payment provider would.
func (s *stage) pay(buyer int, amount int64) error {
	return s.shop("/paid", fmt.Sprintf(`{"payment_id": "pay-%[1]d", "parts": [{"order_no": "order-%[1]d", "amount": %d}]}`, buyer, amount), nil)
}

// purchase has a buyer check one unit out, and pay for it.
func (s *stage) purchase(buyer int, wanted item) (orders.Order, error) {
	order, err := s.checkOut(buyer, wanted)
	if err != nil {
		return order, err
	}
	return order, s.pay(buyer, order.Amount)
}
