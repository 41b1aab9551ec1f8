package orders

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/nodes"
	"github.com/pintuan/pintuan/promotion"
)

// queuedPayment is a payment in the node's queue.
type queuedPayment struct {
	CartPayment
	by        promotion.Actor
	arrivedAt instant.Time // when the notice reached the node
	// checkOrders may refuse the payment. It gets each part's order, or nil if the actor sees no such order.
	checkOrders func([]*lockedOrder) error
	tried       atomic.Bool // set by the first transaction that takes the payment
}

// Size implements batch.Sized.
func (p *queuedPayment) Size() int { return len(p.Parts) }

type paymentAnswer struct {
	receipts []Receipt
	refusal  error
}

// receive records a payment, in one transaction with the payments that arrive at the same time.
func (s *Service) receive(ctx context.Context, p *queuedPayment) ([]Receipt, error) {
	if err := checkActor(p.by); err != nil {
		return nil, err
	}
	ctx, answered := s.node.Receive(ctx)
	defer answered()
	p.arrivedAt = nodes.Arrival(ctx)
	var a paymentAnswer
	err := s.node.Persist(ctx, func(ctx context.Context) (err error) {
		a, err = s.payments.do(ctx, p)
		return err
	})
	for i, r := range a.receipts {
		a.receipts[i].Order = r.Order.ShownTo(p.by)
	}
	return a.receipts, cmp.Or(err, a.refusal)
}

// reception is a change that records a batch of payments.
type reception struct {
	*change
	numbered map[string]*Order        // the orders that the payments name, including those that are busy
	recorded map[string][]*paymentRow // by the payment's id
}

func (s *Service) receiveAll(tx *gorm.DB, payments []*queuedPayment) ([]result[paymentAnswer], error) {
	r, err := s.beginReception(tx, payments)
	if err != nil {
		return nil, err
	}
	results := make([]result[paymentAnswer], len(payments))
	for i, p := range payments {
		r.placeRefundEvents()
		if results[i], err = r.decide(p); err != nil {
			return nil, err
		}
	}
	return results, r.write()
}

// beginReception locks the payments' orders, applies their deadlines, and reads what decides the payments.
// It locks the orders before their campaigns and teams, which saves two reads. It can break the lock order because it waits for none of them.
func (s *Service) beginReception(tx *gorm.DB, payments []*queuedPayment) (*reception, error) {
	var numbers []string
	for _, p := range payments {
		numbers = append(numbers, each(p.Parts, func(part Part) string { return part.OrderNo })...)
	}
	found, err := database.ScanIn[Order](database.Exclusive.Waiting(false).On(ordersByNumber(tx)), "order_no", numbers)
	if err != nil {
		return nil, err
	}
	r := &reception{numbered: index(found, func(o *Order) string { return o.OrderNo }), recorded: map[string][]*paymentRow{}}
	missing := slices.DeleteFunc(numbers, func(number string) bool { return r.numbered[number] != nil })
	skipped, err := database.ScanIn[Order](ordersByNumber(tx), "order_no", missing)
	if err != nil {
		return nil, err
	}
	locked, err := lockTeams(tx, each(found, (*Order).ref), false)
	if err != nil {
		return nil, err
	}
	locked.addLone(found)
	for _, o := range skipped {
		r.numbered[o.OrderNo], locked.busy[orderRow.of(o.ID)] = o, true
	}
	r.change = s.newChange(tx, locked)
	orders := r.adopt(found)
	if err := r.applyDeadlines(orders); err != nil {
		return nil, err
	}
	if err := r.readTeamsAhead(orders); err != nil {
		return nil, err
	}
	return r, r.readRecorded(payments, orders)
}

// readRecorded reads what is recorded under the payments' ids. The id of a payment for an unpaid order is almost always new,
// so a first try assumes that. If it is wrong, the insert meets the id's key, and the transaction starts again.
func (r *reception) readRecorded(payments []*queuedPayment, orders []*lockedOrder) error {
	mayRepeat := slices.ContainsFunc(orders, func(o *lockedOrder) bool { return o.Status != OrderUnpaid })
	for _, p := range payments {
		mayRepeat = p.tried.Swap(true) || mayRepeat
	}
	if !mayRepeat {
		return nil
	}
	known, err := database.ScanIn[paymentRow](r.tx, "id", each(payments, func(p *queuedPayment) string { return p.PaymentID }))
	for _, part := range known {
		r.recorded[part.ID] = append(r.recorded[part.ID], part)
	}
	return err
}

// readTeamsAhead reads what the orders' teams need if the orders are paid. A team that starts forming
// needs its campaign's stock, and a team that fills needs its members.
func (r *reception) readTeamsAhead(orders []*lockedOrder) error {
	unpaid := map[*lockedTeam]int64{}
	for _, o := range orders {
		if o.team != nil && o.Status == OrderUnpaid {
			unpaid[o.team]++
		}
	}
	var forming, filling []*lockedTeam
	for t, count := range unpaid {
		if t.Status == TeamPending {
			forming = append(forming, t)
		}
		if t.PaidCount+count >= t.Size {
			filling = append(filling, t)
		}
	}
	if err := readStockOf(r.tx, forming...); err != nil {
		return err
	}
	return r.readMembers(filling...)
}

// decide answers a payment, unless it must wait for some rows.
func (r *reception) decide(p *queuedPayment) (out result[paymentAnswer], err error) {
	orders := make([]*lockedOrder, len(p.Parts))
	for i, part := range p.Parts {
		if o := r.numbered[part.OrderNo]; o != nil && p.by.Sees(o.MerchantID) {
			orders[i] = r.orders[o.ID]
			out.busy = append(out.busy, r.busy.among(campaignRow.of(o.PromotionID), teamRow.of(o.TeamID), orderRow.of(o.ID))...)
		}
	}
	if out.busy != nil {
		return out, nil
	}
	if out.answer.refusal = r.check(p, orders); out.answer.refusal == nil {
		out.answer.receipts, err = r.apply(p, orders)
	}
	return out, err
}

func (r *reception) check(p *queuedPayment, orders []*lockedOrder) error {
	if err := p.checkOrders(orders); err != nil {
		return err
	}
	return conflict(r.recorded[p.PaymentID], p.Parts, orders)
}

// apply records a payment that has passed its checks, and makes its actor the origin of its orders' events.
func (r *reception) apply(p *queuedPayment, orders []*lockedOrder) ([]Receipt, error) {
	for _, o := range orders {
		o.origin = p.by.Origin()
	}
	parts, repeat := p.rows(orders, r.now), r.recorded[p.PaymentID] != nil
	r.recorded[p.PaymentID] = parts
	return r.record(parts, orders, p.arrivedAt, repeat)
}
