package orders

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/nodes"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// notice is a payment on its way through the queue.
type notice struct {
	CartPayment
	by        promotion.Actor
	arrivedAt instant.Time // at the node
	// checkOrders takes each part's order, or nil where the actor sees none.
	checkOrders func([]*Order) error

	receipts []Receipt
	refusal  error
}

var errLocked = errors.New("someone else holds one of the payment's orders")

// receive records a payment, in one transaction with those that arrive with it. One whose order
// is locked waits for that alone, so that it holds up no other.
func (s *Service) receive(ctx context.Context, n *notice) ([]Receipt, error) {
	if err := checkActor(n.by); err != nil {
		return nil, err
	}
	ctx, answered := s.node.Receive(ctx)
	defer answered()
	n.arrivedAt = nodes.Arrival(ctx)
	err := s.node.Persist(ctx, func(ctx context.Context) error {
		err := s.payments.Join(ctx, struct{}{}, n, func(ctx context.Context, notices []*notice) error {
			return s.write(ctx, func(tx *gorm.DB) error { return s.receiveAll(tx, notices, false) })
		})
		if err == nil && errors.Is(n.refusal, errLocked) {
			err = s.write(ctx, func(tx *gorm.DB) error { return s.receiveAll(tx, []*notice{n}, true) })
		}
		return err
	})
	if err := cmp.Or(err, n.refusal); err != nil {
		return nil, err
	}
	return n.receipts, nil
}

func (s *Service) receiveAll(tx *gorm.DB, notices []*notice, wait bool) error {
	var numbers []string
	for _, n := range notices {
		numbers = append(numbers, each(n.Parts, func(p Part) string { return p.OrderNo })...)
	}
	found, err := database.ScanIn[Order](ordersByNumber(tx).Select("order_no, merchant_id, "+orderRef), "order_no", numbers)
	if err != nil {
		return err
	}
	c, orders, err := s.beginOrders(tx, each(found, func(o *Order) ref { return ref{o.ID, o.PromotionID, o.TeamID} }), wait)
	if err != nil {
		return err
	}
	if err := c.applyDeadlines(orders); err != nil {
		return err
	}
	known, err := database.ScanIn[Received](tx, "id", each(notices, func(n *notice) string { return n.PaymentID }))
	if err != nil {
		return err
	}
	recorded := map[string][]*Received{}
	for _, part := range known {
		recorded[part.ID] = append(recorded[part.ID], part)
	}

	numbered := index(found, func(o *Order) string { return o.OrderNo })
	for _, n := range notices {
		orders, refusal := c.ordersOf(n, numbered)
		n.refusal = cmp.Or(refusal, conflict(recorded[n.PaymentID], n.Parts, orders))
		if n.refusal != nil {
			continue
		}
		parts := n.received(orders, c.now)
		if n.receipts, err = c.receive(parts, orders, n.arrivedAt, recorded[n.PaymentID] != nil); err != nil {
			return err
		}
		recorded[n.PaymentID] = parts
	}
	return c.write()
}

// ordersOf returns the locked orders of a payment's parts, ready for its actor to change.
func (c *change) ordersOf(n *notice, numbered map[string]*Order) ([]*Order, error) {
	orders := make([]*Order, len(n.Parts))
	for i, part := range n.Parts {
		o := numbered[part.OrderNo]
		if o == nil || !n.by.Sees(o.MerchantID) {
			continue
		}
		orders[i] = c.orders[o.ID]
		if orders[i] == nil {
			return nil, errLocked
		}
		orders[i].origin = n.by.Origin()
	}
	if err := n.checkOrders(orders); err != nil {
		return nil, err
	}
	return orders, nil
}

// conflict refuses a payment whose id has been recorded with other parts.
func conflict(recorded []*Received, parts []Part, orders []*Order) error {
	differs := func(r *Received) bool {
		i := slices.IndexFunc(orders, func(o *Order) bool { return o.ID == r.OrderID })
		return i < 0 || parts[i].Amount != r.Amount
	}
	if recorded != nil && (len(recorded) != len(parts) || slices.ContainsFunc(recorded, differs)) {
		return problem.Refuse("payment_conflict", "has been recorded with another order or amount").At("payment_id")
	}
	return nil
}

// received are the payment's parts as they are recorded.
func (p CartPayment) received(orders []*Order, now instant.Time) []*Received {
	parts := make([]*Received, len(orders))
	for i, o := range orders {
		parts[i] = &Received{
			ID: p.PaymentID, Part: i, OrderID: o.ID, PromotionID: o.PromotionID, MerchantID: o.MerchantID,
			Amount: p.Parts[i].Amount, Currency: o.Currency, ReceivedAt: now, PaidAt: p.PaidAt,
		}
	}
	return parts
}

// receive records a payment's parts unless they are a repeat, and answers for each.
func (c *change) receive(parts []*Received, orders []*Order, arrivedAt instant.Time, repeat bool) (receipts []Receipt, err error) {
	decide := c.refundOf
	if !repeat {
		c.payments = append(c.payments, parts...)
		decide = func(part Received, o *Order) (*Refund, error) { return c.take(part, o, arrivedAt) }
	}
	receipts = make([]Receipt, len(parts))
	for i, part := range parts {
		if receipts[i].Refund, err = decide(*part, orders[i]); err != nil {
			return nil, err
		}
	}
	for i, o := range orders { // which a later part may have confirmed
		receipts[i].Outcome, receipts[i].Order = parts[i].outcome(o), o.shown()
	}
	return receipts, nil
}

// take accepts a new part, or returns its refund.
func (c *change) take(part Received, o *Order, arrivedAt instant.Time) (*Refund, error) {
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
func (c *change) refundOf(part Received, o *Order) (*Refund, error) {
	if part.outcome(o) != RefundRequested {
		return nil, nil
	}
	if i := slices.IndexFunc(c.refunds, func(r *Refund) bool { return r.PaymentID == part.ID && r.OrderNo == o.OrderNo }); i >= 0 {
		return c.refunds[i], nil // its twin came in this transaction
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
	c.changed[o.ID] = o
	c.dropTask(o.task())
	c.log.Add(events.OrderPaid, c.now, o.origin, o.subject(), o)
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
func (c *change) form(t *Team) error {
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
