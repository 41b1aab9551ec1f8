package events

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// History returns a page of what happened to a campaign itself, or to one of its
// teams or orders. Unlike the feed, it shows an event as soon as that commits.
func History(db *gorm.DB, s Subject, page database.Page) (found []Event, err error) {
	q := database.ByIndex(db, "events", "events_subject").Where("promotion_id = ? AND team_id = ?", s.PromotionID, s.TeamID)
	err = page.Of(q.Where(&Event{Subject: s})).Find(&found).Error
	return found, err
}
