package events

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// History returns a page of what happened to a platform sale, to a campaign itself, or to one of its
// teams or orders. Unlike the feed, it shows an event as soon as that commits.
func History(db *gorm.DB, s Subject, page database.Page) (found []Event, err error) {
	s = s.stored()
	q := database.ByIndex(db, "events", "events_subject").Where("promotion_id = ? AND team_id = ?", s.PromotionID, s.TeamID)
	err = page.Of(q.Where(&Event{Subject: s})).Find(&found).Error
	return found, err
}

// OfType returns the events of one type that some campaigns themselves have had.
func OfType(db *gorm.DB, what Type, promotionIDs []int64) ([]Event, error) {
	return database.FindIn[Event](database.ByIndex(db, "events", "events_subject").Where("team_id = 0 AND type = ?", what), "promotion_id", promotionIDs)
}
