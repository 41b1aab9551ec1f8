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

// maxDisorder is more than an event can be out of place in the feed, judged by its time.
// That is at most the longest transaction, plus the difference between the nodes' clocks.
const maxDisorder = 15 * instant.Minute

// Replay sends a webhook all events since a time again, including those from before the webhook was made.
// It replaces any replay that is under way. It only stores the cursors, and [Service.Dispatch] then makes the deliveries.
func (s *Service) Replay(ctx context.Context, id int64, since instant.Time) (Webhook, error) {
	start, err := replayFrom(s.db.WithContext(ctx), since)
	if err != nil {
		return Webhook{}, err
	}
	r, err := s.change(ctx, id, func(r *row) error {
		r.ReplayCursor, r.ReplayEnd, r.ReplaySince = start, r.FeedCursor, since // Later events have yet to be sent anyway.
		return nil
	})
	return r.shown(), err
}

// replayFrom returns the cursor at which a replay starts. It refuses a replay that pruning has left gaps in.
func replayFrom(db *gorm.DB, since instant.Time) (cursor int64, err error) {
	pruned, err := events.HowFarPruned(db)
	if err != nil {
		return 0, err
	}
	if pruned.Seq != 0 && since <= pruned.At {
		return 0, problem.Field("since", "must be after %s, as events up to then have been pruned", pruned.At)
	}
	return seek(db, since-maxDisorder)
}

// MostCounted is the number at which [Service.CountReplay] stops counting.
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
	var found []*headline
	err = q.Limit(MostCounted).Find(&found).Error
	if len(found) == MostCounted {
		return MostCounted, err
	}
	return len(slices.DeleteFunc(found, r.neverGets)), err
}

// Resend sends a delivery's event again, as a new delivery. If the delivery is unfinished, it is made due now instead.
func (s *Service) Resend(ctx context.Context, id, deliveryID int64) (Delivery, error) {
	return database.Change(ctx, s.db, func(tx *gorm.DB) (d Delivery, err error) {
		if _, err := find(database.Exclusive.Rows(tx, "webhooks"), id); err != nil {
			return d, err
		}
		if err := tx.Where("id = ? AND webhook_id = ?", deliveryID, id).Find(&d).Error; err != nil || d.ID == 0 {
			return d, cmp.Or[error](err, problem.NotFound("there is no delivery %d", deliveryID))
		}
		task := trigger.Task{Executor: executor(id), Key: key(d.ID)}
		if d.Status == Pending && d.Page != 0 {
			task = trigger.Task{Executor: pageExecutor(id), Key: key(d.Page)}
		}
		switch err := s.tasks.Edit(tx, task); {
		case errors.Is(err, trigger.ErrRunning): // It is being tried at this moment.
			return d, nil
		case errors.Is(err, trigger.ErrNotFound) && d.Status == Pending: // It has just been tried, or Repair will see to it.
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
		if err := s.dismissFailed(tx, id, []int64{d.EventID}); err != nil {
			return d, err
		}
		err = s.send(tx, id, again)
		return *again, err
	})
}

// testEvent is the type of the event that [Service.Test] sends. It never appears in the feed.
const testEvent events.Type = "webhook.test"

// Test sends a webhook a test event, with only one attempt. If a test is already waiting, it returns that one.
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
func (s *Service) dismissFailed(tx *gorm.DB, id int64, eventIDs []int64) error {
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

// seek returns the cursor at which the feed reaches a time. It bisects, because an index on the time would slow every checkout.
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
