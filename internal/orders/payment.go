package orders

import (
	"context"
	"fmt"
	"slices"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// Payment is the shop's notice that money has arrived for an order.
type Payment struct {
	PaymentID string       `json:"payment_id" maxLength:"128" doc:"The payment provider's. Each is recorded once."`
	Amount    int64        `json:"amount" minimum:"0" maximum:"10000000000000" doc:"In the currency's minor units. It is 0 only for an order of 0."`
	PaidAt    instant.Time `json:"paid_at,omitempty" doc:"The provider's time. It decides nothing."`
}

// CartPayment is the notice of one payment for several orders.
type CartPayment struct {
	PaymentID string       `json:"payment_id" maxLength:"128" doc:"The payment provider's. Each is recorded once."`
	PaidAt    instant.Time `json:"paid_at,omitempty" doc:"The provider's time. It decides nothing."`
	Parts     []Part       `json:"parts" minItems:"1" maxItems:"100" doc:"Of any campaigns and merchants, in one currency."`
}

// Part is an order's share of a payment.
type Part struct {
	OrderNo string `json:"order_no" maxLength:"128"`
	Amount  int64  `json:"amount" minimum:"0" maximum:"10000000000000" doc:"In the currency's minor units."`
}

// Outcome is what became of a payment when it arrived.
type Outcome string

// Money is never refused: what the order cannot take goes back in full. Of a payment of 0, nothing can.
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

// Pay records a payment. The same one again gets the same outcome.
func (s *Service) Pay(ctx context.Context, by promotion.Actor, orderNo string, p Payment) (Receipt, error) {
	var causes problem.List
	causes.Required("payment_id", p.PaymentID, maxID)
	causes.Range("amount", p.Amount, 0, maxAmount)
	if causes != nil {
		return Receipt{}, causes
	}
	var receipts []Receipt
	_, err := s.changeOrder(ctx, by, orderNo, func(c *change, o *Order) (err error) {
		if p.Amount == 0 && o.Amount != 0 {
			return problem.Field("amount", "must be from %d to %d", 1, maxAmount)
		}
		receipts, err = c.receive(CartPayment{p.PaymentID, p.PaidAt, []Part{{orderNo, p.Amount}}}, []*Order{o})
		return err
	})
	if err != nil {
		return Receipt{}, err
	}
	return receipts[0], nil
}

// PayCart records all of a payment's parts or none, and judges each alone. The
// same parts again, in any order, get the same outcomes.
func (s *Service) PayCart(ctx context.Context, by promotion.Actor, p CartPayment) (receipts []Receipt, err error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	numbers := each(p.Parts, func(part Part) string { return part.OrderNo })
	err = s.changeOrders(ctx, by, numbers, func(c *change, found map[string]*Order) (err error) {
		orders := each(numbers, func(orderNo string) *Order { return found[orderNo] })
		if err := p.checkOrders(orders); err != nil {
			return err
		}
		receipts, err = c.receive(p, orders)
		return err
	})
	return receipts, err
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
		causes.Range(partPath(i, "amount"), part.Amount, 0, maxAmount)
		if named[part.OrderNo] {
			causes.Add(problem.Field(partPath(i, "order_no"), "is in the payment twice"))
		}
		named[part.OrderNo] = true
	}
	return causes.Err()
}

// checkOrders takes each part's order, or nil where there is none.
func (p CartPayment) checkOrders(orders []*Order) error {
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

// receive records a payment unless it is a repeat, and answers for each part, whose orders it takes.
func (c *change) receive(p CartPayment, orders []*Order) ([]Receipt, error) {
	parts := make([]Received, len(orders))
	for i, o := range orders {
		parts[i] = Received{
			ID: p.PaymentID, Part: i, OrderID: o.ID, PromotionID: o.PromotionID, MerchantID: o.MerchantID,
			Amount: p.Parts[i].Amount, Currency: o.Currency, ReceivedAt: c.now, PaidAt: p.PaidAt,
		}
	}
	repeat, err := c.record(parts)
	if err != nil {
		return nil, err
	}
	receipts := make([]Receipt, len(parts))
	for i, part := range parts {
		if repeat {
			receipts[i].Refund, err = c.refundOf(part, orders[i])
		} else {
			receipts[i].Refund, err = c.take(part, orders[i])
		}
		if err != nil {
			return nil, err
		}
	}
	for i, o := range orders { // which a later part may have confirmed
		receipts[i].Outcome, receipts[i].Order = parts[i].outcome(o), o.shown()
	}
	return receipts, nil
}

// record stores a payment's parts, or finds them stored.
func (c *change) record(parts []Received) (repeat bool, err error) {
	var known []Received
	if err := c.tx.Where("id = ?", parts[0].ID).Find(&known).Error; err != nil {
		return false, err
	}
	if len(known) == 0 {
		return false, racedIfTaken(database.Insert(c.tx, parts))
	}
	other := func(k Received) bool {
		return !slices.ContainsFunc(parts, func(p Received) bool { return p.OrderID == k.OrderID && p.Amount == k.Amount })
	}
	if len(known) != len(parts) || slices.ContainsFunc(known, other) {
		return false, problem.Refuse("payment_conflict", "has been recorded with another order or amount").At("payment_id")
	}
	return true, nil
}

// take accepts a new part, or returns its refund.
func (c *change) take(part Received, o *Order) (*Refund, error) {
	switch {
	case o.Status == OrderCancelled: // as it is by now, if its time is up
		return c.refund(o, part, LatePayment), nil
	case o.Status != OrderUnpaid:
		return c.refund(o, part, DuplicatePayment), nil
	case part.Amount != o.Amount:
		return c.refund(o, part, WrongAmount), nil
	}
	return nil, c.accept(o, part.ID)
}

// refundOf returns what [change.take] did, when a part first came.
func (c *change) refundOf(part Received, o *Order) (*Refund, error) {
	if part.outcome(o) != RefundRequested {
		return nil, nil
	}
	var refund Refund
	return &refund, c.tx.Where("payment_id = ? AND order_no = ?", part.ID, o.OrderNo).Take(&refund).Error
}

// accepted is the part that paid for the order.
func (o *Order) accepted() Received {
	return Received{ID: o.PaymentID, Amount: o.Amount, ReceivedAt: o.PaidAt}
}

// accept makes an order paid, which may start its team forming or fill it. With no team, it confirms the order.
func (c *change) accept(o *Order, paymentID string) error {
	o.Status, o.PaymentID, o.PaidAt = OrderPaid, paymentID, c.now
	if err := database.UpdateIn(c.tx, "orders", []int64{o.ID}, "status = ?, payment_id = ?, paid_at = ?", o.Status, o.PaymentID, o.PaidAt); err != nil {
		return err
	}
	c.dropTask(o.task())
	c.log.Add(events.OrderPaid, c.now, o.origin, o.subject(), o)
	t := o.team
	if t == nil {
		c.end(o, ending{status: OrderConfirmed}, events.OrderConfirmed)
		return nil
	}
	t.PaidCount++
	c.touched[t.ID] = t

	switch {
	case t.Status == TeamPending:
		return c.form(t)
	case t.PaidCount == t.Size:
		if err := c.readMembers(t); err != nil {
			return err
		}
		c.finish(t, TeamSucceeded, TeamClosed)
	}
	return nil
}

// form opens a team to others, and starts its time.
func (c *change) form(t *Team) error {
	if ttl := t.campaign.TeamTTLSeconds; ttl > 0 {
		t.Deadline = c.now + instant.Time(ttl)*instant.Second
		c.added = append(c.added, t.task())
		if err := database.UpdateIn(c.tx, "teams", []int64{t.ID}, "deadline = ?", t.Deadline); err != nil {
			return err
		}
	}
	if err := markSoldOut(c.tx, t); err != nil {
		return err
	}
	c.move(t, TeamForming)
	c.planReminder(t)
	return nil
}
