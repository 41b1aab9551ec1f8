package orders

import (
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/nodes"
	"github.com/pintuan/pintuan/promotion"
)

// The clock decides what has timed out or expired, so a request applies any deadline whose task is late.
// The rules here and in expiry.go use only stored times, so a late task reaches the same outcome as a punctual one.
// A stop is a rejection or a termination of the campaign.

// delays are what can postpone a deadline: holds, and payment notices that a node has yet to answer.
// A change reads them only if one of its deadlines has come.
type delays struct {
	since instant.Time // the holds have been read for the deadlines from this time on
	holds holds.List
	nodes.Status
}

func (c *change) readDelays(since instant.Time) (err error) {
	if c.delays.since != 0 && c.delays.since <= since {
		return nil
	}
	c.delays.since = since
	// The nodes are read before the holds. If a heartbeat ends an outage between the two reads, one of them still shows the outage.
	if c.delays.Status, err = c.node.Status(c.tx, c.now); err != nil {
		return err
	}
	c.delays.holds, err = holds.LockSince(c.tx, since, c.now)
	c.delays.holds = append(c.delays.holds, c.delays.Outage...)
	return err
}

// readDelaysOf reads the delays and the reviews, if one of the orders is unpaid and is either stopped or past its pay_by.
func (c *change) readDelaysOf(orders []*lockedOrder) error {
	past := slices.DeleteFunc(slices.Clone(orders), func(o *lockedOrder) bool {
		return o.Status != OrderUnpaid || c.now < o.PayBy && o.stoppedAt(o.campaign) == 0
	})
	if len(past) == 0 {
		return nil
	}
	if err := c.readReviews(each(past, func(o *lockedOrder) *promotion.Promotion { return o.campaign })); err != nil {
		return err
	}
	return c.readDelays(slices.Min(each(past, func(o *lockedOrder) instant.Time { return o.PayBy })))
}

// cleared reports whether a time has come, and every payment notice from before it has been answered.
// A stop has already happened, so its time counts as come even if this node's clock is behind.
func (c *change) cleared(at instant.Time, stop bool) bool {
	return at <= c.delays.ClearUntil || stop && c.now <= c.delays.ClearUntil
}

// nextLook returns when a task should fire again for a deadline that cannot be applied yet.
func (c *change) nextLook(deadline instant.Time) instant.Time {
	if deadline <= c.now || c.delays.Outage != nil { // the deadline waits for a notice, or for a hold whose end is not known yet
		return c.now + c.delays.Lag
	}
	return deadline
}

// graceEnd returns when an order's grace ends, counting any holds.
func (c *change) graceEnd(o *lockedOrder) instant.Time {
	return c.delays.holds.Extend(o.deadline(o.campaign)+o.Grace, o.CreatedAt)
}

// lapse returns when an order is cancelled if it stays unpaid, and why.
func (c *change) lapse(o *lockedOrder) (instant.Time, Reason) {
	end := c.graceEnd(o)
	if stopped := c.stoppedAt(o); stopped != 0 && stopped < end {
		return stopped, Terminated
	}
	return end, Timeout
}

// inTime reports whether a payment notice reached the node early enough to pay for an unpaid order.
func (c *change) inTime(o *lockedOrder, arrivedAt, paidAt instant.Time) bool {
	end, _ := c.lapse(o)
	if t := o.team; t != nil && c.expired(t) {
		end = min(end, c.judge(t).at)
	}
	return arrivedAt < end && (arrivedAt < o.PayBy || paidAt < o.PayBy)
}

// applyDeadlines does what any late tasks would have done, first for the locked teams and then for the given orders.
func (c *change) applyDeadlines(orders []*lockedOrder) error {
	if err := c.readDelaysOf(orders); err != nil {
		return err
	}
	if err := c.applyStops(); err != nil {
		return err
	}
	if err := c.expire(c.allTeams()...); err != nil {
		return err
	}
	for _, o := range orders {
		c.timeOut(o)
	}
	return nil
}

// timeOut cancels an unpaid order that no notice can pay for any more.
func (c *change) timeOut(o *lockedOrder) {
	if at, why := c.lapse(o); o.Status == OrderUnpaid && c.cleared(at, why == Terminated) {
		c.leave(o, why)
	}
}

// Due maps the keys of the tasks that are firing to their origins.
type Due map[int64]events.Origin

// Expire finishes the due teams that have expired. A team that still has time gets a new task.
func (s *Service) Expire(tx *gorm.DB, due Due) error {
	c, err := s.beginTeams(tx, due)
	if err != nil {
		return err
	}
	if err := c.applyDeadlines(nil); err != nil {
		return err
	}
	for _, t := range c.teams {
		if t.unfinished() && !c.expired(t) && t.expiresFirst() {
			c.added = append(c.added, t.task())
		}
	}
	return c.write()
}
