package events

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// PublishEvery is how often a node should call [Publish].
const PublishEvery = 250 * time.Millisecond

// FeedIndex is the index of the events by their places in the feed.
const FeedIndex = "events_feed"

// Publish gives committed events their places in the feed, and tells the type of each.
//
// Ids can't be the feed's cursor: they commit out of order, so a reader would
// pass one that has yet to show. Places are given after the commit, by one node
// at a time, so a reader that has seen one has seen all before it.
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

// unplaced reads only the ids and types of the events that are waiting.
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
	// Places may have gaps, so one offset keeps the order of the ids.
	offset := last + 1 - ids[0]
	if err := database.UpdateIn(tx, "events", ids, "seq = id + ?", offset); err != nil {
		return nil, err
	}
	return placed, tx.Table("counters").Where("name = 'events'").Update("value", ids[len(ids)-1]+offset).Error
}

// Filter selects events. A zero field selects all.
type Filter struct {
	// Subject's team or order is found quickly only along with its promotion.
	Subject
	Types []Type
}

// End is the cursor at which the feed ends now.
func End(db *gorm.DB) (cursor int64, err error) {
	err = db.Table("counters").Where("name = 'events'").Pluck("value", &cursor).Error
	return cursor, err
}

// Between returns up to limit events after a cursor, and up to an [End].
func Between(db *gorm.DB, f Filter, after, end int64, limit int) (found []Event, err error) {
	f.Subject = f.stored()
	index := FeedIndex
	if f.PromotionID != 0 && (end-after > 10*database.Chunk || f.TeamID != 0) || f.PlatformSaleID != 0 {
		index = "events_subject" // but a poll near the end has less to read there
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

// Next is the cursor to go on from, after what [Between] has found.
func Next(found []Event, after, end int64, limit int) int64 {
	if len(found) == limit {
		return found[limit-1].Seq
	}
	return max(after, end)
}
