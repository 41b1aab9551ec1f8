package orders

import (
	"cmp"
	"context"
	"slices"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// Cancel cancels an order that is not confirmed, and refunds it if it is paid. Cancelling it again changes nothing.
func (s *Service) Cancel(ctx context.Context, by promotion.Actor, orderNo string) (Order, error) {
	return s.changeOrder(ctx, by, orderNo, func(c *change, o *lockedOrder) error {
		switch o.Status {
		case OrderCancelled:
			return nil
		case OrderConfirmed:
			return problem.Refuse("invalid_transition", "cannot cancel an order that is confirmed")
		}
		return c.cancelOnRequest(o)
	})
}

// cancelOnRequest cancels live orders because someone has asked.
func (c *change) cancelOnRequest(orders ...*lockedOrder) error {
	if err := c.leaveAll(orders, Requested); err != nil {
		return err
	}
	return c.expire(c.allTeams()...) // an expired team may have been waiting for one of these orders
}

// leaveAll is [change.leave] for live orders that may lead their teams. It chooses new leaders once all have left.
func (c *change) leaveAll(orders []*lockedOrder, why Reason) error {
	var leaders []*lockedOrder
	for _, o := range orders {
		c.leave(o, why)
	}
	for _, o := range orders {
		if o.Leader && o.team.Status == TeamForming {
			leaders = append(leaders, o)
		}
	}
	if leaders == nil {
		return nil
	}
	if err := c.readMembers(each(leaders, func(o *lockedOrder) *lockedTeam { return o.team })...); err != nil {
		return err
	}
	for _, o := range leaders {
		c.replaceLeader(o)
	}
	return nil
}

// leave cancels an order and frees its seat. A team ends with its last live order.
func (c *change) leave(o *lockedOrder, why Reason) {
	t := o.team
	if t == nil {
		c.cancel(o, why)
		return
	}
	t.SeatsTaken--
	if o.Status == OrderPaid {
		t.PaidCount--
	}
	c.touched[t.ID] = t
	c.cancel(o, why)
	switch {
	case t.SeatsTaken > 0:
	case t.Status == TeamPending:
		c.finish(t, TeamCancelled, why)
	default:
		c.finish(t, TeamFailed, TeamFailure)
	}
}

// replaceLeader makes the member who paid first the leader. If no paid member is left, the team fails.
// But a team that was opened for any buyer goes on, and is led by whoever pays next.
func (c *change) replaceLeader(old *lockedOrder) {
	t := old.team
	paid := slices.DeleteFunc(slices.Clone(t.members), func(o *lockedOrder) bool { return o.Status != OrderPaid })
	if len(paid) == 0 && !t.OpenedByAny {
		c.finish(t, TeamFailed, TeamFailure)
		return
	}
	c.setLeader(old, false)
	if len(paid) > 0 {
		c.setLeader(slices.MinFunc(paid, func(a, b *lockedOrder) int { return cmp.Compare(a.PaidAt, b.PaidAt) }), true)
	}
}

func (c *change) setLeader(o *lockedOrder, leads bool) {
	o.Leader, o.team.newLeader, c.changed[o.ID] = leads, true, o
}

// cancel ends an order, and gives back its stock and any money.
func (c *change) cancel(o *lockedOrder, why Reason) {
	c.stock[GoodsKey{o.PromotionID, o.SKU}] -= o.Quantity
	if o.Status == OrderPaid {
		c.refund(o, o.accepted(), why)
	}
	c.end(o, OrderCancelled, why, events.OrderCancelled)
}

func (c *change) end(o *lockedOrder, status OrderStatus, why Reason, event events.Type) {
	o.Status, o.CancelReason, o.FinishedAt, c.changed[o.ID] = status, why, c.now, o
	c.log.Add(event, c.now, o.origin, o.subject(), o.Order)
}
