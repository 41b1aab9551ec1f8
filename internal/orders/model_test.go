package orders_test

import (
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
)

// The model of the money, for teams of two. It knows nothing of how the service stores it.
type (
	modelOrder struct {
		orders.Order // as it should be now
		payment      *modelPart
		team         *modelTeam
	}
	modelTeam struct{ leader, member *modelOrder }
	modelPart struct {
		order   *modelOrder
		at      instant.Time
		amount  int64
		outcome orders.Outcome
		refunds []*modelRefund
	}
	modelRefund struct {
		amount   int64
		status   orders.RefundStatus
		reversed bool // on its present attempt
	}
)

func (o *modelOrder) is(status orders.OrderStatus) bool { return o != nil && o.Status == status }

func (t *modelTeam) forming() bool { return t.leader.is(orders.OrderPaid) }

func (p *modelPart) refund(amount int64) {
	if amount > 0 {
		p.refunds = append(p.refunds, &modelRefund{amount: amount, status: orders.RefundPending})
	}
}

func (o *modelOrder) cancel() {
	if o.is(orders.OrderPaid) {
		o.payment.refund(o.Amount)
	}
	if o.is(orders.OrderPaid) || o.is(orders.OrderUnpaid) {
		o.Status = orders.OrderCancelled
	}
}

// leave is a cancel that takes the team along, if it is the leader's.
func (o *modelOrder) leave() {
	if o == o.team.leader && !o.is(orders.OrderCancelled) {
		o.team.member.cancel()
	}
	o.cancel()
}

func (o *modelOrder) receive(at instant.Time, amount int64) *modelPart {
	p := &modelPart{order: o, at: at, amount: amount, outcome: orders.Accepted}
	switch {
	case o.is(orders.OrderUnpaid) && amount == o.Amount && o == o.team.leader:
		o.payment, o.Status = p, orders.OrderPaid
	case o.is(orders.OrderUnpaid) && amount == o.Amount:
		o.payment, o.Status, o.team.leader.Status = p, orders.OrderConfirmed, orders.OrderConfirmed
	case amount == 0:
		p.outcome = orders.NotAccepted
	default:
		p.outcome = orders.RefundRequested
		p.refund(amount)
	}
	return p
}

// balances adds up the parts that a filter selects.
func balances(parts []*modelPart, keep func(*modelPart) bool) []reports.Balance {
	var all []reports.Balance
	for _, p := range parts {
		b, o := reports.Balance{Currency: p.order.Currency, Received: p.amount}, p.order
		switch {
		case !keep(p):
			continue
		case o.payment == p && o.is(orders.OrderPaid):
			b.Held = o.Amount
		case o.payment == p && o.is(orders.OrderConfirmed):
			b.Earned = o.Amount - o.RefundedAmount
		}
		for _, r := range p.refunds {
			*map[orders.RefundStatus]*int64{orders.RefundPending: &b.RefundPending, orders.RefundFailed: &b.RefundFailed, orders.RefundSucceeded: &b.Refunded}[r.status] += r.amount
		}
		all = append(all, b)
	}
	return append([]reports.Balance{}, reports.Total(all)...) // the API gives an empty list, never null
}
