package orders

import (
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// A team that expires at its own deadline has its own reminder task. The teams that expire
// at their campaign's end share one task, so moving that end changes only that task.

// remindAt returns when the reminder of an expiry is due.
func remindAt(expiry instant.Time, p *promotion.Promotion) instant.Time {
	return expiry - instant.Time(p.TeamRemindSeconds)*instant.Second
}

func (t *lockedTeam) reminder() trigger.Task {
	return trigger.Task{Executor: RemindExecutor, Key: strconv.FormatInt(t.ID, 10), Due: remindAt(t.Deadline, t.campaign).Std()}
}

// planReminder adds the reminder task of a team that has just started forming. A reminder whose time has already passed is skipped.
func (c *change) planReminder(t *lockedTeam) {
	if t.campaign.TeamRemindSeconds == 0 {
		return
	}
	if remindAt(t.ExpiresAt, t.campaign) < c.now {
		t.RemindedOf = t.ExpiresAt
	}
	if t.Deadline != 0 && remindAt(t.Deadline, t.campaign) >= c.now {
		c.added = append(c.added, t.reminder())
	}
}

// Remind records team.expiring for the due teams that are still forming. It skips a team whose expiry has moved since its task was planned.
func (s *Service) Remind(tx *gorm.DB, due Due) error {
	c, err := s.beginTeams(tx, due)
	if err != nil {
		return err
	}
	teams := c.allTeams()
	if err := markSoldOut(tx, teams...); err != nil {
		return err
	}
	for _, t := range teams {
		planned := t.origin.ScheduledAt == remindAt(t.ExpiresAt, t.campaign) && t.RemindedOf != t.ExpiresAt
		if planned && t.Status == TeamForming && c.now < t.ExpiresAt && t.campaign.Approved() && !t.campaign.Over(c.now) {
			t.RemindedOf, c.touched[t.ID] = t.ExpiresAt, t
			c.recordTeam(t, events.TeamExpiring)
		}
	}
	return c.write()
}

// RemindAll is Remind for the next batch of a campaign's forming teams. It returns the id to go on after, or 0 if there are no more.
func (s *Service) RemindAll(tx *gorm.DB, promotionID, after int64, origin events.Origin) (last int64, err error) {
	due, last, err := nextTeams(tx, promotionID, TeamForming, database.Page{After: after, Limit: ordersAtOnce}, origin)
	if err != nil {
		return 0, err
	}
	return last, s.Remind(tx, due)
}
