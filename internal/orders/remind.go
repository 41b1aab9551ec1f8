package orders

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// remindAt returns when the reminder of an expiry is due.
func remindAt(expiry instant.Time, p *promotion.Promotion) instant.Time {
	return expiry - instant.Time(p.TeamRemindSeconds)*instant.Second
}

// Remind records team.expiring for the due teams that are still forming. It skips a team whose expiry has moved since its task was planned.
func (s *Service) Remind(tx *gorm.DB, due Due) error {
	c, err := s.beginTeams(tx, due)
	if err != nil {
		return err
	}
	teams := c.allTeams()
	if err := readStockOf(tx, teams...); err != nil {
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
