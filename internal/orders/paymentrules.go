package orders

import (
	"slices"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// paymentRow is a row of the table payments: one order's part of a payment.
type paymentRow struct {
	ID                           string
	Part                         int
	OrderID, PromotionID, Amount int64
	MerchantID, Currency         string
	ReceivedAt, PaidAt           instant.Time
}

func (paymentRow) TableName() string { return "payments" }

// OutcomeOf returns what became of a recorded payment of an amount for the order.
func (o *Order) OutcomeOf(paymentID string, amount int64) Outcome {
	switch {
	case paymentID == o.PaymentID:
		return Accepted
	case amount == 0:
		return NotAccepted
	}
	return RefundRequested
}

// conflict refuses a payment whose id has been recorded with other parts.
func conflict(recorded []*paymentRow, parts []Part, orders []*lockedOrder) error {
	differs := func(r *paymentRow) bool {
		i := slices.IndexFunc(orders, func(o *lockedOrder) bool { return o.ID == r.OrderID })
		return i < 0 || parts[i].Amount != r.Amount
	}
	if recorded != nil && (len(recorded) != len(parts) || slices.ContainsFunc(recorded, differs)) {
		return problem.Refuse("payment_conflict", "has been recorded with another order or amount").At("payment_id")
	}
	return nil
}

// received are the payment's parts as they are recorded.
func (p CartPayment) rows(orders []*lockedOrder, now instant.Time) []*paymentRow {
	parts := make([]*paymentRow, len(orders))
	for i, o := range orders {
		parts[i] = &paymentRow{
			ID: p.PaymentID, Part: i, OrderID: o.ID, PromotionID: o.PromotionID, MerchantID: o.MerchantID,
			Amount: p.Parts[i].Amount, Currency: o.Currency, ReceivedAt: now, PaidAt: p.PaidAt,
		}
	}
	return parts
}

// record records a payment's parts unless they are a repeat, and answers for each.
func (c *change) record(parts []*paymentRow, orders []*lockedOrder, arrivedAt instant.Time, repeat bool) (receipts []Receipt, err error) {
	decide := c.refundOf
	if !repeat {
		c.payments = append(c.payments, parts...)
		decide = func(part paymentRow, o *lockedOrder) (*Refund, error) { return c.take(part, o, arrivedAt) }
	}
	receipts = make([]Receipt, len(parts))
	for i, part := range parts {
		if receipts[i].Refund, err = decide(*part, orders[i]); err != nil {
			return nil, err
		}
	}
	for i, o := range orders { // which a later part may have confirmed
		receipts[i].Outcome, receipts[i].Order = o.OutcomeOf(parts[i].ID, parts[i].Amount), *o.Order
	}
	return receipts, nil
}

// take accepts a new part, or returns its refund.
func (c *change) take(part paymentRow, o *lockedOrder, arrivedAt instant.Time) (*Refund, error) {
	switch {
	case o.Status == OrderCancelled, o.Status == OrderUnpaid && !c.inTime(o, arrivedAt, part.PaidAt):
		return c.refund(o, part, LatePayment), nil
	case o.Status != OrderUnpaid:
		return c.refund(o, part, DuplicatePayment), nil
	case part.Amount != o.Amount:
		return c.refund(o, part, WrongAmount), nil
	}
	return nil, c.accept(o, part.ID)
}

// refundOf returns what [change.take] did, when a part first came.
func (c *change) refundOf(part paymentRow, o *lockedOrder) (*Refund, error) {
	if o.OutcomeOf(part.ID, part.Amount) != RefundRequested {
		return nil, nil
	}
	if i := slices.IndexFunc(c.refunds, func(r newRefund) bool { return r.PaymentID == part.ID && r.OrderNo == o.OrderNo }); i >= 0 {
		return c.refunds[i].Refund, nil // its twin came in this transaction
	}
	var refund Refund
	return &refund, c.tx.Where("payment_id = ? AND order_no = ?", part.ID, o.OrderNo).Take(&refund).Error
}

// accepted is the part that paid for the order.
func (o *Order) accepted() paymentRow {
	return paymentRow{ID: o.PaymentID, Amount: o.Amount, ReceivedAt: o.PaidAt}
}

// accept makes an order paid, which may start its team forming or fill it. With no team, it confirms the order.
func (c *change) accept(o *lockedOrder, paymentID string) error {
	o.Status, o.PaymentID, o.PaidAt = OrderPaid, paymentID, c.now
	c.changed[o.ID] = o
	c.dropTask(o.task())
	c.log.Add(events.OrderPaid, c.now, o.origin, o.subject(), o.Order)
	t := o.team
	if t == nil {
		c.end(o, OrderConfirmed, "", events.OrderConfirmed)
		return nil
	}
	t.PaidCount++
	c.touched[t.ID] = t

	switch {
	case t.Status == TeamPending:
		if err := c.form(t); err != nil {
			return err
		}
	case t.PaidCount == t.Size:
		if err := c.readMembers(t); err != nil {
			return err
		}
		c.finish(t, TeamSucceeded, TeamClosed)
	}
	return c.expire(t) // which may have been waiting for this payment
}

// form opens a team to others, and starts its time.
func (c *change) form(t *lockedTeam) error {
	if ttl := t.campaign.TeamTTLSeconds; ttl > 0 && !c.expired(t) {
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
