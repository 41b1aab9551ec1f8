package orders

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/promotion"
)

// expire finishes the locked teams whose time is up. The clock decides that, so
// requests call it as well as tasks, and a late task changes no outcome.
func (c *change) expire() error {
	var due []*Team
	for _, id := range keys(c.teams) {
		if t := c.teams[id]; t.unfinished() && (c.now >= t.ExpiresAt || t.campaign.Over(c.now)) {
			due = append(due, t)
		}
	}
	if err := c.readMembers(due...); err != nil {
		return err
	}
	for _, t := range due {
		terminated, enough := t.campaign.CloseCause == promotion.Terminated, t.campaign.VirtualFillMin
		switch {
		case terminated && t.Status == TeamPending:
			c.finish(t, TeamCancelled, Terminated)
		case terminated:
			c.finish(t, TeamFailed, Terminated)
		case t.Status == TeamPending:
			c.finish(t, TeamCancelled, Timeout)
		case enough > 0 && t.PaidCount >= enough:
			c.finish(t, TeamSucceeded, TeamClosed)
		default:
			c.finish(t, TeamFailed, TeamFailure)
		}
	}
	return nil
}

// timeOut cancels an order that is unpaid past its own time. Its team's time comes first: see expire.
func (c *change) timeOut(o *Order) {
	if o.Status == OrderUnpaid && c.now >= o.PayBy {
		c.leave(o, Timeout)
	}
}

// applyDeadlines does the work of any late tasks, for some orders and the locked teams.
func (c *change) applyDeadlines(orders []*Order) error {
	if err := c.expire(); err != nil {
		return err
	}
	for _, o := range orders {
		c.timeOut(o)
	}
	return nil
}

// Due is the orders or the teams whose tasks fire, by id, each with its task's origin.
type Due map[int64]events.Origin

func orderRefs(tx *gorm.DB, ids []int64) ([]ref, error) {
	return database.FindIn[ref](tx.Table("orders").Select(orderRef), "id", ids)
}

func teamRefs(tx *gorm.DB, ids []int64) ([]ref, error) {
	return database.FindIn[ref](tx.Table("teams").Select(teamRef), "id", ids)
}

// LockOrders locks orders ahead of their tasks, and returns those that it got.
// Unless told to wait, it leaves out any that someone else holds.
func LockOrders(tx *gorm.DB, ids []int64, wait bool) ([]int64, error) {
	return lockEach(tx, orderRefs, ids, wait)
}

// LockTeams is LockOrders for teams.
func LockTeams(tx *gorm.DB, ids []int64, wait bool) ([]int64, error) {
	return lockEach(tx, teamRefs, ids, wait)
}

func lockEach(tx *gorm.DB, find func(*gorm.DB, []int64) ([]ref, error), ids []int64, wait bool) (got []int64, err error) {
	refs, err := find(tx, ids)
	if err != nil {
		return nil, err
	}
	teams, err := lock(tx, refs, wait)
	for _, r := range refs {
		if teams[r.TeamID] != nil {
			got = append(got, r.ID)
		}
	}
	return got, err
}

// TimeOut cancels those of the orders that are unpaid past their time. Any that
// still has time gets its task again.
func (s *Service) TimeOut(tx *gorm.DB, due Due) error {
	refs, err := orderRefs(tx, keys(due))
	if err != nil {
		return err
	}
	c, orders, err := s.beginOrders(tx, refs)
	if err != nil {
		return err
	}
	for _, o := range orders {
		o.team.origin = due[o.ID]
	}
	if err := c.expire(); err != nil {
		return err
	}
	for _, o := range orders {
		o.team.origin = due[o.ID]
		c.timeOut(o)
		if o.Status == OrderUnpaid {
			c.added = append(c.added, o.task())
		}
	}
	return c.write()
}

// Expire finishes those of the teams that are past their time. Any that still
// has time gets its task again.
func (s *Service) Expire(tx *gorm.DB, due Due) error {
	refs, err := teamRefs(tx, keys(due))
	if err != nil {
		return err
	}
	c, err := s.begin(tx, refs)
	if err != nil {
		return err
	}
	for id, t := range c.teams {
		t.origin = due[id]
	}
	if err := c.expire(); err != nil {
		return err
	}
	for _, t := range c.teams {
		if t.unfinished() && t.Deadline != 0 {
			c.added = append(c.added, t.task())
		}
	}
	return c.write()
}

// Settle finishes every team of a final campaign. It commits a few hundred seats
// at a time, so it holds nothing for long and can go on after a crash.
func (s *Service) Settle(ctx context.Context, promotionID int64, origin events.Origin) error {
	const seatsAtOnce = 400
	db := s.db.WithContext(ctx)
	found, err := campaigns(db, []int64{promotionID})
	p := found[promotionID]
	if err != nil || p == nil || p.State != promotion.Final {
		return err
	}
	// No team is made or starts forming once its campaign is final, so one pass finds them all.
	for _, status := range []TeamStatus{TeamForming, TeamPending} {
		for page := (database.Page{Limit: max(1, seatsAtOnce/int(p.TeamSize))}); ; {
			var ids []int64
			q := database.ByIndex(db, "teams", "teams_status").Where("status = ? AND promotion_id = ?", status, promotionID)
			if err := page.Of(q).Pluck("id", &ids).Error; err != nil {
				return err
			}
			if len(ids) == 0 {
				break
			}
			due := Due{}
			for _, id := range ids {
				due[id], page.After = origin, id
			}
			if err := s.write(ctx, func(tx *gorm.DB) error { return s.Expire(tx, due) }); err != nil {
				return err
			}
		}
	}
	return nil
}
