package orders

import (
	"context"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// Payment is the shop's notice that money has arrived for an order.
type Payment struct {
	PaymentID string `json:"payment_id" maxLength:"128" doc:"The payment provider's. Each is recorded once."`
	Amount    int64  `json:"amount" minimum:"1" maximum:"10000000000000" doc:"In the currency's minor units."`
}

// Received is a payment as it was recorded.
type Received struct {
	ID              string
	OrderID, Amount int64
	ReceivedAt      instant.Time
}

// TableName is for gorm.
func (Received) TableName() string { return "payments" }

// Payments returns an order's, oldest first: the one that was accepted, and those that have refunds.
func (s *Service) Payments(ctx context.Context, o Order) (all []Received, err error) {
	db := s.db.WithContext(ctx)
	var ids []string
	if err := database.ByIndex(db, "refunds", "refunds_order").Where("order_no = ?", o.OrderNo).Pluck("payment_id", &ids).Error; err != nil {
		return nil, err
	}
	return database.FindIn[Received](db.Order("received_at, id"), "id", append(ids, o.PaymentID))
}

// Outcome is what became of a payment when it arrived.
type Outcome string

// Money is never refused: what the order cannot take goes back in full.
const (
	Accepted        Outcome = "accepted"
	RefundRequested Outcome = "refund_requested"
)

// Receipt is the answer to a payment.
type Receipt struct {
	Outcome Outcome `json:"outcome" enum:"accepted,refund_requested"`
	Order   Order   `json:"order"`
	Refund  *Refund `json:"refund,omitempty"`
}

// Pay records a payment. The same one again gets the same outcome.
func (s *Service) Pay(ctx context.Context, by promotion.Actor, orderNo string, p Payment) (receipt Receipt, err error) {
	var causes problem.List
	causes.Required("payment_id", p.PaymentID, maxID)
	causes.Range("amount", p.Amount, 1, maxAmount)
	if causes != nil {
		return receipt, causes
	}
	receipt.Order, err = s.changeOrder(ctx, by, orderNo, func(c *change, o *Order) (err error) {
		receipt.Refund, err = c.receive(o, p)
		return err
	})
	receipt.Outcome = Accepted
	if receipt.Refund != nil {
		receipt.Outcome = RefundRequested
	}
	return receipt, err
}

// receive accepts a payment, or returns its refund.
func (c *change) receive(o *Order, p Payment) (*Refund, error) {
	var known Received
	switch err := c.tx.Where("id = ?", p.PaymentID).Find(&known).Error; {
	case err != nil:
		return nil, err
	case known.ID == "":
	case known.OrderID != o.ID || known.Amount != p.Amount:
		return nil, problem.Refuse("payment_conflict", "has been recorded with another order or amount").At("payment_id")
	case known.ID == o.PaymentID:
		return nil, nil
	default:
		var refund Refund
		return &refund, c.tx.Where("payment_id = ?", p.PaymentID).Take(&refund).Error
	}

	if err := c.tx.Create(&Received{p.PaymentID, o.ID, p.Amount, c.now}).Error; err != nil {
		return nil, racedIfTaken(err)
	}
	switch {
	case o.Status == OrderCancelled: // as it is by now, if its time is up
		return c.refund(o, p.PaymentID, p.Amount, LatePayment), nil
	case o.Status != OrderUnpaid:
		return c.refund(o, p.PaymentID, p.Amount, DuplicatePayment), nil
	case p.Amount != o.Amount:
		return c.refund(o, p.PaymentID, p.Amount, WrongAmount), nil
	}
	return nil, c.accept(o, p.PaymentID)
}

// accept makes an order paid, which may start its team forming or fill it.
func (c *change) accept(o *Order, paymentID string) error {
	t := o.team
	o.Status, o.PaymentID, o.PaidAt = OrderPaid, paymentID, c.now
	if err := database.UpdateIn(c.tx, "orders", []int64{o.ID}, "status = ?, payment_id = ?, paid_at = ?", o.Status, o.PaymentID, o.PaidAt); err != nil {
		return err
	}
	c.dropTask(o.task())
	c.log.Add(events.OrderPaid, c.now, t.origin, o.subject(), o)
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
	c.move(t, TeamForming)
	return nil
}
