package events

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// PublishEvery is how often a node should call [Publish].
const PublishEvery = 250 * time.Millisecond

// FeedIndex is the index on seq, which is an event's place in the feed.
const FeedIndex = "events_feed"

// Publish gives committed events their places in the feed, and calls published with the type of each.
//
// Ids cannot serve as the feed's cursor. They commit out of order, so a reader could pass an id that is not visible yet.
// Places are given after the commit, by one node at a time, so a reader that sees one place has seen all the earlier ones.
func Publish(ctx context.Context, db *database.DB, published func(Type)) error {
	for {
		waiting, err := unplaced(db.WithContext(ctx), 1)
		if err != nil || len(waiting) == 0 {
			return err
		}
		placed, err := database.Change(ctx, db, place)
		if err != nil {
			return err
		}
		for _, e := range placed {
			published(e.Type)
		}
		if len(placed) < database.Chunk {
			return nil
		}
	}
}

// unplaced reads the ids and types of the events that have no place in the feed yet.
func unplaced(db *gorm.DB, limit int) ([]*Event, error) {
	return database.Scan[Event](database.ByIndex(db, "events", FeedIndex).Select("id, type").Where("seq = 0").Order("id").Limit(limit))
}

func place(tx *gorm.DB) (placed []*Event, err error) {
	var last int64
	if err := database.Exclusive.Rows(tx, "counters").Where("name = 'events'").Pluck("value", &last).Error; err != nil {
		return nil, err
	}
	placed, err = unplaced(tx, database.Chunk)
	if err != nil || len(placed) == 0 {
		return nil, err
	}
	ids := make([]int64, len(placed))
	for i, e := range placed {
		ids[i] = e.ID
	}
	// Places may have gaps, so adding one offset to the ids is enough, and keeps their order.
	offset := last + 1 - ids[0]
	if err := database.UpdateIn(tx, "events", ids, "seq = id + ?", offset); err != nil {
		return nil, err
	}
	return placed, tx.Table("counters").Where("name = 'events'").Update("value", ids[len(ids)-1]+offset).Error
}

// Filter selects events. A zero field selects all.
type Filter struct {
	// A search by team or order is quick only if the Subject names the campaign too.
	Subject
	Types []Type
}

// End returns the cursor at which the feed ends now.
func End(db *gorm.DB) (cursor int64, err error) {
	err = db.Table("counters").Where("name = 'events'").Pluck("value", &cursor).Error
	return cursor, err
}

// Between returns up to limit events after one cursor and up to another, which comes from [End].
func Between(db *gorm.DB, f Filter, after, end int64, limit int) (found []Event, err error) {
	f.Subject = f.stored()
	index := FeedIndex
	if f.PromotionID != 0 && (end-after > 10*database.Chunk || f.TeamID != 0) || f.PlatformSaleID != 0 {
		index = "events_subject" // A campaign's poll near the end keeps the feed's index, where it has less to read.
	}
	q := database.ByIndex(db, "events", index).Where(&Event{Subject: f.Subject}).Where("seq > ? AND seq <= ?", after, end)
	if f.PlatformSaleID != 0 {
		q = q.Where("promotion_id = 0")
	}
	if len(f.Types) > 0 {
		q = q.Where("type IN ?", f.Types)
	}
	err = q.Order("seq").Limit(limit).Find(&found).Error
	return found, err
}

// Next returns the cursor that follows the events that [Between] has found.
func Next(found []Event, after, end int64, limit int) int64 {
	if len(found) == limit {
		return found[limit-1].Seq
	}
	return max(after, end)
}

// History returns a page of the events of a platform sale, a team, an order, or a campaign without its teams and orders.
// Unlike the feed, it shows an event as soon as the event is committed.
func History(db *gorm.DB, s Subject, page database.Page) (found []Event, err error) {
	s = s.stored()
	q := database.ByIndex(db, "events", "events_subject").Where("promotion_id = ? AND team_id = ?", s.PromotionID, s.TeamID)
	err = page.Of(q.Where(&Event{Subject: s})).Find(&found).Error
	return found, err
}

// OfType returns the events of one type for some campaigns, without those of their teams and orders.
func OfType(db *gorm.DB, what Type, promotionIDs []int64) ([]Event, error) {
	return database.FindIn[Event](database.ByIndex(db, "events", "events_subject").Where("team_id = 0 AND type = ?", what), "promotion_id", promotionIDs)
}
