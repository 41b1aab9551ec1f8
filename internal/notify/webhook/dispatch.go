package webhook

import (
	"context"
	"errors"
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

const (
	// chunk bounds one transaction, which on SQLite a due task has to wait for.
	chunk = 250
	// rounds bounds the chunks that one call of Dispatch gives a webhook.
	rounds = 40

	// While this many deliveries wait for their first attempt, further events stay
	// in the feed, where they cost nothing. A replay gives way sooner, so that it
	// leaves room for what is new.
	feedBacklog, replayBacklog = 2000, 500
)

// Dispatch follows the feed, and turns its new events into deliveries. It also announces the webhooks that fail, and
// sends the backlogs of those that have recovered. It does a bounded amount of work, so every node should call it often.
func (s *Service) Dispatch(ctx context.Context) error {
	var hooks []row
	if err := s.db.WithContext(ctx).Find(&hooks).Error; err != nil {
		return err
	}
	var failures error // One webhook's does not hold up the others.
	chats := map[int64]bool{}
	for _, r := range hooks {
		chats[r.ID] = r.bot() != nil
		if len(r.dueToBeAnnounced(s.now())) > 0 {
			failures = errors.Join(failures, s.db.Write(ctx, func(tx *gorm.DB) error { return s.announce(tx, r.ID) }))
		}
		failures = errors.Join(failures, s.sendBacklog(ctx, r))
	}
	hooks = slices.DeleteFunc(hooks, func(r row) bool { return r.Disabled && !r.Deleted }) // their tasks wait, and so does their cursor
	s.register(hooks)
	return errors.Join(failures, s.follow(ctx, hooks, chats))
}

// follow moves webhooks on through the feed.
func (s *Service) follow(ctx context.Context, hooks []row, chats map[int64]bool) error {
	if len(hooks) == 0 {
		return nil
	}
	end, err := events.End(s.db.WithContext(ctx))
	if err != nil {
		return err
	}
	hooks = slices.DeleteFunc(hooks, func(r row) bool {
		telling := r.behind(end) && chats[r.ID] && !r.Deleted
		if telling {
			err = errors.Join(err, s.tell(ctx, r, chats))
		}
		return telling || !r.behind(end)
	})
	for range rounds {
		hooks = slices.DeleteFunc(hooks, func(r row) bool {
			more, failure := database.Change(ctx, s.db, func(tx *gorm.DB) (bool, error) { return s.step(tx, r.ID) })
			err = errors.Join(err, failure)
			return !more || failure != nil
		})
	}
	return err
}

func (r row) behind(end int64) bool { return r.FeedCursor < end || r.replaying() || r.Deleted }

// step does a chunk of one webhook's work, and reports whether another could
// follow at once. The cursors move with the deliveries, under the webhook's
// lock, so each event is dispatched once however many nodes try.
func (s *Service) step(tx *gorm.DB, id int64) (more bool, err error) {
	var r row
	if err := database.Exclusive.Waiting(false).Rows(tx, "webhooks").Where("id = ?", id).Find(&r).Error; err != nil || r.ID == 0 {
		return false, err
	}
	if r.Deleted {
		return s.clearAway(tx, id)
	}
	var backlog int64
	if err := deliveries(tx, id, Pending).Count(&backlog).Error; err != nil {
		return false, err
	}
	end, err := events.End(tx) // here, so that no cursor passes an event that this transaction cannot see
	if err != nil {
		return false, err
	}
	switch {
	case r.FeedCursor < end && backlog < feedBacklog:
		r.FeedCursor, err = s.queue(tx, r.Webhook, r.FeedCursor, end, math.MinInt64)
	case r.replaying() && backlog < replayBacklog:
		r.ReplayCursor, err = s.queue(tx, r.Webhook, r.ReplayCursor, r.ReplayEnd, r.ReplaySince)
	default:
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return r.behind(end), tx.Select("feed_cursor", "replay_cursor").Updates(&r).Error
}

// queue makes deliveries of a chunk of the feed in (after, end], and returns the
// cursor to go on from. It filters after reading, so that a chunk is bounded even
// if nothing matches.
func (s *Service) queue(tx *gorm.DB, w Webhook, after, end int64, since instant.Time) (next int64, err error) {
	var found []headline
	if err := headlines(tx, after, end).Limit(chunk).Find(&found).Error; err != nil {
		return 0, err
	}
	next = end
	if len(found) == chunk {
		next = found[chunk-1].Seq
	}
	found = slices.DeleteFunc(found, func(e headline) bool { return !w.takes(e, since) })
	queued := make([]*Delivery, len(found))
	for i, e := range found {
		queued[i] = &Delivery{EventID: e.ID, EventType: e.Type}
	}
	if since != math.MinInt64 {
		if err := s.dismissFailed(tx, w.ID, queued...); err != nil {
			return 0, err
		}
	}
	return next, s.send(tx, w.ID, queued...)
}

func (w Webhook) takes(e headline, since instant.Time) bool {
	return e.OccurredAt >= since && (len(w.Events) == 0 || slices.Contains(w.Events, e.Type)) && !w.spared(e)
}

// send stores deliveries and adds their tasks, for a webhook that is locked.
func (s *Service) send(tx *gorm.DB, webhookID int64, queued ...*Delivery) error {
	now := s.now()
	for _, d := range queued {
		d.WebhookID, d.Status, d.CreatedAt = webhookID, Pending, now
	}
	err := database.InsertWithIDs(tx, "deliveries", queued, "webhook_id IN ?", func(d *Delivery) (*int64, int64) { return &d.ID, d.WebhookID })
	if err != nil {
		return err
	}
	ids := make([]int64, len(queued))
	for i, d := range queued {
		ids[i] = d.ID
	}
	_, err = s.tasks.Add(tx, tasksOf(webhookID, ids)...)
	return err
}

// headlines starts a query of the feed in (after, end].
func headlines(db *gorm.DB, after, end int64) *gorm.DB {
	return feed(db, after).Where("seq <= ?", end).
		Select("id, seq, type, occurred_at, CASE WHEN type = ? OR type IN ? THEN data END AS data", events.TaskDead, aboutWebhooks)
}

// feed starts a query of the events after a cursor, in order.
func feed(db *gorm.DB, after int64) *gorm.DB {
	return database.ByIndex(db, "events", events.FeedIndex).Where("seq > ?", after).Order("seq")
}

// headline is as much of an event as decides who gets it.
type headline struct {
	ID, Seq    int64
	Type       events.Type
	OccurredAt instant.Time
	Data       []byte // only of an event that may be about a delivery or a webhook
}

// spared reports whether an event is kept from the webhook. One that says that a delivery was given
// up could die in its turn, for ever. One about the webhook itself would arrive when it is no longer news.
func (w Webhook) spared(e headline) bool {
	event := events.Event{Type: e.Type, Data: e.Data}
	return e.Data != nil && (IsExecutor(event.Executor()) || event.Webhook().ID == w.ID)
}

// clearAway removes a chunk of a deleted webhook's deliveries, and at last the webhook.
func (s *Service) clearAway(tx *gorm.DB, id int64) (more bool, err error) {
	var ids []int64
	if err := deliveries(tx, id, "").Limit(chunk).Pluck("id", &ids).Error; err != nil {
		return false, err
	}
	if len(ids) == 0 {
		return false, tx.Delete(&row{}, id).Error
	}
	switch err := s.tasks.Delete(tx, executor(id), keys(ids)...); {
	case errors.Is(err, trigger.ErrRunning): // it may fail and wait again, and would then need its executor
		return false, nil
	case err != nil && !errors.Is(err, trigger.ErrNotFound):
		return false, err
	}
	return true, database.DeleteIn(tx, "deliveries", "id", ids)
}
