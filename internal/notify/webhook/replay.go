package webhook

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/chat"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// disorder is more than the feed's order can differ from that of its events'
// times, which is by the longest transaction and the gap between nodes' clocks.
const disorder = 15 * instant.Minute

// Replay sends a webhook the events from a time on again, including those from
// before it was made. It takes the place of a replay that is under way.
//
// It only notes the stretch of the feed, which [Service.Dispatch] then works through.
func (s *Service) Replay(ctx context.Context, id int64, since instant.Time) (Webhook, error) {
	start, err := replayFrom(s.db.WithContext(ctx), since)
	if err != nil {
		return Webhook{}, err
	}
	r, err := s.change(ctx, id, func(r *row) error {
		r.ReplayCursor, r.ReplayEnd, r.ReplaySince = start, r.FeedCursor, since // the rest is yet to be sent anyway
		return nil
	})
	return r.shown(), err
}

func replayFrom(db *gorm.DB, since instant.Time) (cursor int64, err error) {
	if err := refusePruned(db, since); err != nil {
		return 0, err
	}
	return seek(db, since-disorder)
}

// MostCounted is where [Service.CountReplay] stops.
const MostCounted = 100_000

// CountReplay returns how many events a replay would send.
func (s *Service) CountReplay(ctx context.Context, id int64, since instant.Time) (count int, err error) {
	db := s.db.WithContext(ctx)
	r, err := find(db, id)
	if err != nil {
		return 0, err
	}
	start, err := replayFrom(db, since)
	if err != nil {
		return 0, err
	}
	q := r.wanted(headlines(db, start, r.FeedCursor).Where("occurred_at >= ?", since))
	var found []headline
	err = q.Limit(MostCounted).Find(&found).Error
	if len(found) == MostCounted {
		return MostCounted, err
	}
	return len(slices.DeleteFunc(found, r.spared)), err
}

// Resend sends a delivery's event again, as a new delivery. One that is still being tried is instead tried now.
func (s *Service) Resend(ctx context.Context, id, deliveryID int64) (Delivery, error) {
	return database.Change(ctx, s.db, func(tx *gorm.DB) (d Delivery, err error) {
		if _, err := find(database.Exclusive.Rows(tx, "webhooks"), id); err != nil {
			return d, err
		}
		if err := tx.Where("id = ? AND webhook_id = ?", deliveryID, id).Find(&d).Error; err != nil || d.ID == 0 {
			return d, cmp.Or[error](err, problem.NotFound("there is no delivery %d", deliveryID))
		}
		switch err := s.tasks.Edit(tx, trigger.Task{Executor: executor(id), Key: key(d.ID)}); {
		case errors.Is(err, trigger.ErrRunning): // which is now
			return d, nil
		case !errors.Is(err, trigger.ErrNotFound):
			return d, err
		}
		if d.Message == "" && d.EventType != testEvent {
			if err := tx.Select("id").Take(&events.Event{}, d.EventID).Error; errors.Is(err, gorm.ErrRecordNotFound) {
				return d, problem.Refuse("event_pruned", "its event has been pruned")
			} else if err != nil {
				return d, err
			}
		}
		again := &Delivery{EventID: d.EventID, EventType: d.EventType, Message: d.Message}
		if err := s.dismissFailed(tx, id, again); err != nil {
			return d, err
		}
		err = s.send(tx, id, again)
		return *again, err
	})
}

// testEvent is the type of what [Service.Test] sends. It is in no feed.
const testEvent events.Type = "webhook.test"

// Test sends a webhook something that says it is a test, and tries only once. While one waits, it returns that.
func (s *Service) Test(ctx context.Context, id int64) (Delivery, error) {
	return database.Change(ctx, s.db, func(tx *gorm.DB) (d Delivery, err error) {
		r, err := find(database.Exclusive.Rows(tx, "webhooks"), id)
		if err != nil {
			return d, err
		}
		if r.Disabled {
			return d, problem.Refuse("webhook_disabled", "the webhook is disabled")
		}
		if err := deliveries(tx, id, Pending).Where("event_type = ?", testEvent).Limit(1).Find(&d).Error; err != nil || d.ID != 0 {
			return d, err
		}
		d.EventType = testEvent
		if r.bot() != nil {
			d.Message = chat.Test(r.Language, s.publicURL)
		}
		err = s.send(tx, id, &d)
		return d, err
	})
}

// dismissFailed dismisses the dead tasks of events that are about to be sent again.
func (s *Service) dismissFailed(tx *gorm.DB, id int64, again ...*Delivery) error {
	eventIDs := make([]int64, len(again))
	for i, d := range again {
		eventIDs[i] = d.EventID
	}
	failed, err := database.FindIn[int64](deliveries(tx, id, Failed).Select("id"), "event_id", eventIDs)
	if err != nil || len(failed) == 0 {
		return err
	}
	dead, err := s.tasks.List(tx, trigger.Filter{Executor: executor(id), Keys: keys(failed), State: trigger.Dead})
	for _, task := range dead {
		if err := s.tasks.Dismiss(tx, task.ID); err != nil && !errors.Is(err, trigger.ErrNotDead) {
			return err
		}
	}
	return err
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
