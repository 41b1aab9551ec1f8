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

// The clock decides what has timed out or expired, so requests apply deadlines as well as tasks.
// Every rule here and in expiry.go works from stored times, so a late task changes no outcome.

// delays are what can put a deadline off. A change reads them only if one of its deadlines has come.
type delays struct {
	since instant.Time // they are known for the deadlines from then on
	holds holds.List
	nodes.Status
}

func (c *change) readDelays(since instant.Time) (err error) {
	if c.delays.since != 0 && c.delays.since <= since {
		return nil
	}
	c.delays.since = since
	// The nodes come first. A heartbeat that commits between the two reads then cannot hide an outage from both.
	if c.delays.Status, err = c.node.Status(c.tx, c.now); err != nil {
		return err
	}
	c.delays.holds, err = holds.LockSince(c.tx, since, c.now)
	c.delays.holds = append(c.delays.holds, c.delays.Outage...)
	return err
}

// readDelaysOf reads the delays and the reviews if any of some orders is unpaid past its pay_by, or stopped.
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

// cleared reports whether a time has come, and every notice from before it has been answered.
// The time of a stop, which is a rejection or a termination, has come whatever this node's clock says.
func (c *change) cleared(at instant.Time, stop bool) bool {
	return at <= c.delays.ClearUntil || stop && c.now <= c.delays.ClearUntil
}

// nextLook returns when a task should fire for a deadline that could not be applied.
func (c *change) nextLook(deadline instant.Time) instant.Time {
	if deadline <= c.now || c.delays.Outage != nil { // so it waits for a notice, or for a hold whose end is not known yet
		return c.now + c.delays.Lag
	}
	return deadline
}

// graceEnd returns when an order's grace ends, which a hold puts off.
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

// inTime reports whether a notice can pay for an unpaid order. It is judged by when it reached the node.
func (c *change) inTime(o *lockedOrder, arrivedAt, paidAt instant.Time) bool {
	end, _ := c.lapse(o)
	if t := o.team; t != nil && c.expired(t) {
		end = min(end, c.judge(t).at)
	}
	return arrivedAt < end && (arrivedAt < o.PayBy || paidAt < o.PayBy)
}

// applyDeadlines does the work of any late tasks, for the locked teams and then for some orders.
func (c *change) applyDeadlines(orders []*lockedOrder) error {
	if err := c.readDelaysOf(orders); err != nil {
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

// Due is the orders or the teams whose tasks fire, by id, each with its task's origin.
type Due map[int64]events.Origin

// TimeOut cancels those of the orders that are unpaid past their grace. Any that
// still has time gets its task again.
func (s *Service) TimeOut(tx *gorm.DB, due Due) error {
	refs, err := orderRefs(tx, keys(due))
	if err != nil {
		return err
	}
	c, orders, err := s.beginOrders(tx, refs, true)
	if err != nil {
		return err
	}
	for _, o := range orders {
		o.origin = due[o.ID]
	}
	if err := c.applyDeadlines(nil); err != nil {
		return err
	}
	if err := c.readDelaysOf(orders); err != nil {
		return err
	}
	for _, o := range orders {
		o.origin = due[o.ID] // which the orders of a team share
		c.timeOut(o)
		if o.Status == OrderUnpaid {
			task := o.task()
			at, _ := c.lapse(o)
			task.Due = c.nextLook(at).Std()
			c.added = append(c.added, task)
		}
	}
	return c.write()
}

// Expire finishes those of the teams that are past their time. Any that still
// has time gets its task again.
func (s *Service) Expire(tx *gorm.DB, due Due) error {
	c, err := s.beginTeams(tx, due)
	if err != nil {
		return err
	}
	if err := c.applyDeadlines(nil); err != nil {
		return err
	}
	for _, t := range c.teams {
		if t.unfinished() && !c.expired(t) && t.Deadline != 0 {
			c.added = append(c.added, t.task())
		}
	}
	return c.write()
}
