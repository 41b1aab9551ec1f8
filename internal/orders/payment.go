package orders

import (
	"context"
	"fmt"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/pricing"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// Payment is the shop's notice that money has arrived for an order.
type Payment struct {
	PaymentID string       `json:"payment_id" maxLength:"128" doc:"The payment provider's. Each is recorded once."`
	Amount    int64        `json:"amount" minimum:"0" maximum:"10000000000000" doc:"In the currency's minor units. It is 0 only for an order of 0."`
	PaidAt    instant.Time `json:"paid_at,omitempty" doc:"The provider's time. A notice in the grace is late if this is not before pay_by."`
}

// CartPayment is the notice of one payment for several orders.
type CartPayment struct {
	PaymentID string       `json:"payment_id" maxLength:"128" doc:"The payment provider's. Each is recorded once."`
	PaidAt    instant.Time `json:"paid_at,omitempty" doc:"The provider's time. A notice in the grace is late if this is not before pay_by."`
	Parts     []Part       `json:"parts" minItems:"1" maxItems:"100" doc:"Of any campaigns and merchants, in one currency."`
}

// Part is an order's share of a payment.
type Part struct {
	OrderNo string `json:"order_no" maxLength:"128"`
	Amount  int64  `json:"amount" minimum:"0" maximum:"10000000000000" doc:"In the currency's minor units."`
}

// Outcome is what became of a payment when it arrived.
type Outcome string

// A payment that its order cannot accept is recorded and refunded in full. If its amount is 0, there is nothing to refund, and it is NotAccepted.
const (
	Accepted        Outcome = "accepted"
	RefundRequested Outcome = "refund_requested"
	NotAccepted     Outcome = "not_accepted"
)

// Receipt is the answer to a payment, or to one of its parts.
type Receipt struct {
	Outcome Outcome `json:"outcome" enum:"accepted,refund_requested,not_accepted" doc:"Only a payment of 0 is not_accepted."`
	Order   Order   `json:"order"`
	Refund  *Refund `json:"refund,omitempty"`
}

// Pay records a payment for one order. A repeat of the payment gets the same outcome.
func (s *Service) Pay(ctx context.Context, by promotion.Actor, orderNo string, p Payment) (Receipt, error) {
	var causes problem.List
	causes.Required("payment_id", p.PaymentID, maxID)
	causes.Range("amount", p.Amount, 0, pricing.MaxAmount)
	if causes != nil {
		return Receipt{}, causes
	}
	receipts, err := s.receive(ctx, &queuedPayment{
		CartPayment: CartPayment{p.PaymentID, p.PaidAt, []Part{{orderNo, p.Amount}}}, by: by,
		checkOrders: func(orders []*lockedOrder) error {
			switch o := orders[0]; {
			case o == nil:
				return OrderNotFound(orderNo)
			case p.Amount == 0 && o.Amount != 0:
				return problem.Field("amount", "must be from %d to %d", 1, pricing.MaxAmount)
			}
			return nil
		},
	})
	if err != nil {
		return Receipt{}, err
	}
	return receipts[0], nil
}

// PayCart records all the parts of a payment, or none. Each part gets its own outcome.
// A repeat gets the same outcomes, even with the parts in another order.
func (s *Service) PayCart(ctx context.Context, by promotion.Actor, p CartPayment) ([]Receipt, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	return s.receive(ctx, &queuedPayment{CartPayment: p, by: by, checkOrders: p.checkOrders})
}

func partPath(i int, name string) string { return fmt.Sprintf("parts[%d].%s", i, name) }

func (p CartPayment) check() error {
	causes := problem.Items("parts", len(p.Parts), maxParts)
	if causes != nil {
		return causes
	}
	causes.Required("payment_id", p.PaymentID, maxID)
	named := map[string]bool{}
	for i, part := range p.Parts {
		causes.Required(partPath(i, "order_no"), part.OrderNo, maxID)
		causes.Range(partPath(i, "amount"), part.Amount, 0, pricing.MaxAmount)
		if named[part.OrderNo] {
			causes.Add(problem.Field(partPath(i, "order_no"), "is in the payment twice"))
		}
		named[part.OrderNo] = true
	}
	return causes.Err()
}

// checkOrders refuses a payment with an unknown order or with mixed currencies. orders has each part's order, or nil.
func (p CartPayment) checkOrders(orders []*lockedOrder) error {
	var causes problem.List
	for i, o := range orders {
		switch first := orders[0]; {
		case o == nil:
			causes.Add(problem.NotFound("names no order: there is no %q", p.Parts[i].OrderNo).At(partPath(i, "order_no")))
		case first != nil && o.Currency != first.Currency:
			causes.Add(problem.Field(partPath(i, "order_no"), "is an order in %s, but the first part is in %s", o.Currency, first.Currency))
		}
	}
	return causes.Err()
}
