package webhook

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
)

// disorder is more than the feed's order can differ from that of its events'
// times, which is by the longest transaction and the gap between nodes' clocks.
const disorder = 15 * instant.Minute

// Replay sends a webhook the events from a time on again, including those from
// before it was made. It takes the place of a replay that is under way.
//
// It only notes the stretch of the feed, which [Service.Dispatch] then works through.
func (s *Service) Replay(ctx context.Context, id int64, since instant.Time) (Webhook, error) {
	start, err := seek(s.db.WithContext(ctx), since-disorder)
	if err != nil {
		return Webhook{}, err
	}
	return s.change(ctx, id, func(r *row) error {
		r.ReplayCursor, r.ReplayEnd, r.ReplaySince = start, r.FeedCursor, since // the rest is yet to be sent anyway
		return nil
	})
}

// seek finds by bisection the cursor at which the feed reaches a time. An index
// on the time would be paid for by every sale.
func seek(db *gorm.DB, at instant.Time) (cursor int64, err error) {
	end, err := events.End(db)
	for err == nil && cursor < end {
		middle := (cursor + end) / 2
		var next headline
		err = feed(db, middle).Select("seq, occurred_at").Limit(1).Find(&next).Error
		if next.Seq != 0 && next.OccurredAt < at {
			cursor = next.Seq
		} else {
			end = middle
		}
	}
	return cursor, err
}
