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
	// chunk limits the deliveries whose tasks one transaction changes, because on SQLite a due task has to wait for that transaction.
	chunk = 250
	// rounds limits how many chunks or pages one Dispatch handles for each webhook.
	rounds = 40

	// While this many deliveries wait for their first attempt, further events stay in the feed, where they cost nothing.
	// A replay has the lower limit, so that it leaves room for new events.
	feedBacklog, replayBacklog = 4000, 1000
)

// Dispatch turns the feed's new events into deliveries. It also announces the webhooks that are failing, and sends the
// backlogs of those that have recovered. Each call does a limited amount of work, so every node should call it often.
func (s *Service) Dispatch(ctx context.Context) error {
	var hooks []row
	if err := s.db.WithContext(ctx).Find(&hooks).Error; err != nil {
		return err
	}
	var failures error // An error with one webhook does not hold up the others.
	chats := map[int64]bool{}
	for _, r := range hooks {
		chats[r.ID] = r.bot() != nil
		if len(r.dueToBeAnnounced(s.now())) > 0 {
			failures = errors.Join(failures, s.db.Write(ctx, func(tx *gorm.DB) error { return s.announce(tx, r.ID) }))
		}
		failures = errors.Join(failures, s.sendBacklog(ctx, r))
	}
	hooks = slices.DeleteFunc(hooks, func(r row) bool { return r.Disabled && !r.Deleted }) // A disabled webhook's tasks and cursor wait.
	s.register(hooks)
	return errors.Join(failures, s.follow(ctx, hooks, chats))
}

// follow makes deliveries for the webhooks that are behind the end of the feed.
func (s *Service) follow(ctx context.Context, hooks []row, chats map[int64]bool) error {
	if len(hooks) == 0 {
		return nil
	}
	end, err := events.End(s.db.WithContext(ctx))
	if err != nil {
		return err
	}
	hooks = slices.DeleteFunc(hooks, func(r row) bool {
		dueMessage := r.behind(end) && chats[r.ID] && !r.Deleted
		if dueMessage {
			err = errors.Join(err, s.queueMessage(ctx, r, chats))
		}
		return dueMessage || !r.behind(end)
	})
	for range rounds {
		hooks = slices.DeleteFunc(hooks, func(r row) bool {
			more, failure := database.Change(ctx, s.db, func(tx *gorm.DB) (bool, error) { return s.step(tx, r.ID, end) })
			err = errors.Join(err, failure)
			return !more || failure != nil
		})
	}
	return err
}

func (r row) behind(end int64) bool { return r.FeedCursor < end || r.replaying() || r.Deleted }

// step makes one page of a webhook's deliveries, and reports whether there is more to do before the place until.
// Later events wait for the next Dispatch, which makes a fuller page of them.
// The cursors and the deliveries are written together under the webhook's lock, so each event is dispatched once, however many nodes try.
func (s *Service) step(tx *gorm.DB, id, until int64) (more bool, err error) {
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
	end, err := events.End(tx) // The end is read again, so that no cursor passes an event that this transaction cannot see.
	if err != nil {
		return false, err
	}
	probing, err := r.needsProbing(tx)
	switch {
	case err != nil, probing && backlog > 0:
		return false, err
	case probing:
		return false, s.probe(tx, &r, end)
	case r.FeedCursor < end && backlog < feedBacklog:
		r.FeedCursor, err = s.queue(tx, &r, r.FeedCursor, end, math.MinInt64)
	case r.replaying() && backlog < replayBacklog:
		r.ReplayCursor, err = s.queue(tx, &r, r.ReplayCursor, r.ReplayEnd, r.ReplaySince)
	default:
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return r.behind(until), tx.Select("feed_cursor", "replay_cursor", "last_page").Updates(&r).Error
}

// queue makes deliveries for one page of the feed in (after, end], and returns the next cursor.
// It filters after reading, so that it reads only one page even if no event matches.
func (s *Service) queue(tx *gorm.DB, r *row, after, end int64, since instant.Time) (next int64, err error) {
	found, err := database.Scan[headline](headlines(tx, after, end).Limit(pageSize))
	if err != nil {
		return 0, err
	}
	next = end
	if len(found) == pageSize {
		next = found[pageSize-1].Seq
	}
	found = slices.DeleteFunc(found, func(e *headline) bool { return !r.takes(e, since) })
	if since != math.MinInt64 {
		if err := s.dismissFailed(tx, r.ID, idsOf(found)); err != nil {
			return 0, err
		}
	}
	return next, s.sendPage(tx, r, found)
}

func (w Webhook) takes(e *headline, since instant.Time) bool {
	return e.OccurredAt >= since && (len(w.Events) == 0 || slices.Contains(w.Events, e.Type)) && !w.neverGets(e)
}

// send stores a delivery, with a task of its own. The webhook must be locked.
func (s *Service) send(tx *gorm.DB, webhookID int64, d *Delivery) error {
	d.WebhookID, d.Status, d.CreatedAt = webhookID, Pending, s.now()
	if err := tx.Create(d).Error; err != nil {
		return err
	}
	_, err := s.tasks.Add(tx, tasksOf(webhookID, []int64{d.ID})...)
	return err
}

// headlines starts a query of the headlines in (after, end].
func headlines(db *gorm.DB, after, end int64) *gorm.DB {
	return feed(db, after).Where("seq <= ?", end).
		Select("id, seq, type, occurred_at, CASE WHEN type = ? OR type IN ? THEN data ELSE '' END AS data", events.TaskDead, aboutWebhooks)
}

// feed starts a query of the events after a cursor, in order.
func feed(db *gorm.DB, after int64) *gorm.DB {
	return database.ByIndex(db, "events", events.FeedIndex).Where("seq > ?", after).Order("seq")
}

// headline is the part of an event that decides which webhooks get it.
type headline struct {
	ID, Seq    int64
	Type       events.Type
	OccurredAt instant.Time
	Data       string // only if the event may be about a delivery or a webhook
}

func idsOf(found []*headline) []int64 {
	ids := make([]int64, len(found))
	for i, e := range found {
		ids[i] = e.ID
	}
	return ids
}

// neverGets reports whether an event is kept from the webhook. The death of a delivery is, because its own delivery could die in turn, for ever.
// So is an event about the webhook itself, because that would be out of date by the time it arrived.
func (w Webhook) neverGets(e *headline) bool {
	event := events.Event{Type: e.Type, Data: []byte(e.Data)}
	return e.Data != "" && (IsExecutor(event.Executor()) || event.Webhook().ID == w.ID)
}

// clearAway deletes one chunk of a deleted webhook's deliveries. When none is left, it deletes the webhook's row.
func (s *Service) clearAway(tx *gorm.DB, id int64) (more bool, err error) {
	var found []Delivery
	if err := deliveries(tx, id).Select("id, page").Limit(chunk).Find(&found).Error; err != nil {
		return false, err
	}
	if len(found) == 0 {
		return false, tx.Delete(&row{}, id).Error
	}
	var ids, pages []int64
	for _, d := range found {
		if ids = append(ids, d.ID); !slices.Contains(pages, d.Page) {
			pages = append(pages, d.Page)
		}
	}
	for name, ids := range map[string][]int64{executor(id): ids, pageExecutor(id): pages} {
		switch err := s.tasks.Delete(tx, name, keys(ids)...); {
		case errors.Is(err, trigger.ErrRunning): // The task may have to run again, and would need the webhook's executor.
			return false, nil
		case err != nil && !errors.Is(err, trigger.ErrNotFound):
			return false, err
		}
	}
	return true, database.DeleteIn(tx, "deliveries", "id", ids)
}

// hasNoTask is the SQL condition that no unfinished task will send a delivery: neither its own, nor its page's.
const hasNoTask = `NOT EXISTS (SELECT 1 FROM trigger_tasks t
	WHERE t.task_key = CONCAT(deliveries.id, '') AND t.executor = CONCAT('` + executorPrefix + `', deliveries.webhook_id) AND t.live = 1)
	AND NOT (status = 'PENDING' AND EXISTS (SELECT 1 FROM trigger_tasks t
	WHERE t.task_key = CONCAT(deliveries.page, '') AND t.executor = CONCAT('` + executorPrefix + `', deliveries.webhook_id, '` + pagesSuffix + `') AND t.live = 1))`

// Repair adds a task for every unfinished delivery that has lost its task, and returns how many.
func (s *Service) Repair(ctx context.Context) (repaired int, err error) {
	db := s.db.WithContext(ctx)
	var hooks []int64
	if err := existing(db).Pluck("id", &hooks).Error; err != nil {
		return 0, err
	}
	for _, id := range hooks {
		var found []int64
		if err := stranded(db, id).Find(&found).Error; err != nil {
			return repaired, err
		}
		for part := range slices.Chunk(found, chunk) {
			n, err := database.Change(ctx, s.db, func(tx *gorm.DB) (int, error) { return s.rearm(tx, id, part) })
			if err != nil {
				return repaired, err
			}
			repaired += n
		}
	}
	return repaired, nil
}

// stranded starts a query for the ids of a webhook's unfinished deliveries that have no task.
func stranded(db *gorm.DB, webhookID int64) *gorm.DB {
	return deliveries(db, webhookID, Pending, Retrying).Where(hasNoTask).Select("id")
}

// rearm checks the deliveries again, and adds their tasks. It locks the webhook, as all code that adds a delivery's task does.
func (s *Service) rearm(tx *gorm.DB, webhookID int64, ids []int64) (int, error) {
	if r, err := lock(tx, webhookID); err != nil || r.ID == 0 {
		return 0, err
	}
	ids, err := database.FindIn[int64](stranded(tx, webhookID), "id", ids)
	if err != nil {
		return 0, err
	}
	_, err = s.tasks.Add(tx, tasksOf(webhookID, ids)...)
	return len(ids), err
}
