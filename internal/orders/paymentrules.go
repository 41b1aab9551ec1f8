package orders

import (
	"slices"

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

// OutcomeOf returns the outcome of a payment that has been recorded for the order.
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

// rows returns the payment's parts as rows to insert.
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

// record returns a receipt for each part of a payment. If the payment is not a repeat, it also records and applies the parts.
func (c *change) record(parts []*paymentRow, orders []*lockedOrder, arrivedAt instant.Time, repeat bool) (receipts []Receipt, err error) {
	decide := c.refundOf
	if !repeat {
		c.payments = append(c.payments, parts...)
		decide = func(part paymentRow, o *lockedOrder) (*Refund, error) { return c.acceptOrRefund(part, o, arrivedAt) }
	}
	receipts = make([]Receipt, len(parts))
	for i, part := range parts {
		if receipts[i].Refund, err = decide(*part, orders[i]); err != nil {
			return nil, err
		}
	}
	for i, o := range orders { // in a second pass, because a later part may fill the team of an earlier one
		receipts[i].Outcome, receipts[i].Order = o.OutcomeOf(parts[i].ID, parts[i].Amount), *o.Order
	}
	return receipts, nil
}

// acceptOrRefund applies a new part to its order. If the order cannot accept the part, it returns the refund.
func (c *change) acceptOrRefund(part paymentRow, o *lockedOrder, arrivedAt instant.Time) (*Refund, error) {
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

// refundOf returns the refund that a repeated part got when it first arrived, or nil if it got none.
func (c *change) refundOf(part paymentRow, o *lockedOrder) (*Refund, error) {
	if o.OutcomeOf(part.ID, part.Amount) != RefundRequested {
		return nil, nil
	}
	if i := slices.IndexFunc(c.refunds, func(r newRefund) bool { return r.PaymentID == part.ID && r.OrderNo == o.OrderNo }); i >= 0 {
		return c.refunds[i].Refund, nil // the part first arrived in this same transaction
	}
	var refund Refund
	return &refund, c.tx.Where("payment_id = ? AND order_no = ?", part.ID, o.OrderNo).Take(&refund).Error
}

// accepted returns the part that paid for the order.
func (o *Order) accepted() paymentRow {
	return paymentRow{ID: o.PaymentID, Amount: o.Amount, ReceivedAt: o.PaidAt}
}

// accept marks an order as paid, which may start its team forming or fill it. An order with no team is confirmed at once.
func (c *change) accept(o *lockedOrder, paymentID string) error {
	o.Status, o.PaymentID, o.PaidAt = OrderPaid, paymentID, c.now
	c.changed[o.ID] = o
	c.log.Add(events.OrderPaid, c.now, o.origin, o.subject(), o.Order)
	t := o.team
	if t == nil {
		c.end(o, OrderConfirmed, "", events.OrderConfirmed)
		return nil
	}
	t.PaidCount++
	c.touched[t.ID] = t
	if t.PaidCount == 1 && !o.Leader {
		c.setLeader(o, true)
	}

	switch {
	case t.Status == TeamPending:
		c.form(t)
	case t.PaidCount == t.Size:
		c.finish(t, TeamSucceeded, TeamClosed)
	}
	return c.expire(t) // an expired team may have been waiting for this payment
}

// form lets other buyers join a team, and sets its deadline.
func (c *change) form(t *lockedTeam) {
	if !c.expired(t) {
		t.Deadline, t.formed = teamDeadline(t.campaign, c.now), true
		c.added = append(c.added, t.tasks(c.now)...)
	}
	c.setStatus(t, TeamForming)
	if t.campaign.TeamRemindSeconds != 0 && remindAt(t.ExpiresAt, t.campaign) < c.now { // The reminder's time has already passed.
		t.RemindedOf = t.ExpiresAt
	}
}
