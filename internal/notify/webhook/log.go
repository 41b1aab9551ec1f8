package webhook

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// Status is the state of a delivery.
type Status string

// A delivery is Pending until its first attempt, and Failed once it has used all its attempts.
const (
	Pending   Status = "PENDING"
	Retrying  Status = "RETRYING"
	Succeeded Status = "SUCCEEDED"
	Failed    Status = "FAILED"
)

// Delivery is one event on its way to one webhook.
type Delivery struct {
	ID             int64        `json:"id"`
	WebhookID      int64        `json:"webhook_id"`
	EventID        int64        `json:"event_id"`
	EventType      events.Type  `json:"event_type"`
	Message        string       `json:"message,omitempty" doc:"A chat's, which may tell of any number of events from this one on."`
	Status         Status       `json:"status" enum:"PENDING,RETRYING,SUCCEEDED,FAILED"`
	CreatedAt      instant.Time `json:"created_at"`
	Attempts       int          `json:"attempts"`
	AttemptedAt    instant.Time `json:"attempted_at" doc:"When the latest attempt began."`
	ResponseStatus int          `json:"response_status,omitempty" doc:"The HTTP status of the latest attempt, if a reply came."`
	Error          string       `json:"error,omitempty" doc:"Why the latest attempt failed."`
	RetryAt        instant.Time `json:"retry_at" gorm:"-"`
	// Page is the number of the page that makes the first attempt, or 0.
	Page int64 `json:"-"`
}

// deliveries starts a query of a webhook's deliveries that have one of the statuses. With no status, it selects them all.
func deliveries(db *gorm.DB, webhookID int64, statuses ...Status) *gorm.DB {
	if len(statuses) == 0 {
		return database.ByIndex(db, "deliveries", "deliveries_webhook").Where("webhook_id = ?", webhookID)
	}
	return database.ByIndex(db, "deliveries", "deliveries_status").Where("webhook_id = ? AND status IN ?", webhookID, statuses)
}

// CountDisabled counts the disabled webhooks.
func (s *Service) CountDisabled(ctx context.Context) (int64, error) { return s.count(ctx, "disabled") }

func (s *Service) count(ctx context.Context, condition string) (count int64, err error) {
	err = existing(s.db.WithContext(ctx)).Where(condition).Count(&count).Error
	return count, err
}

// Lag returns how many whole seconds the standard webhook that is furthest behind has kept an event waiting for its first attempt.
// It leaves out disabled webhooks.
func (s *Service) Lag(ctx context.Context) (seconds int64, err error) {
	db := s.db.WithContext(ctx)
	var hooks []row
	if err := existing(db).Where("NOT disabled AND format = ?", Standard).Find(&hooks).Error; err != nil {
		return 0, err
	}
	now := s.now()
	oldest := now
	for _, r := range hooks {
		var pending, inFeed []instant.Time
		err := errors.Join(
			deliveries(db, r.ID, Pending).Order("id").Limit(1).Pluck("created_at", &pending).Error,
			feed(db, r.FeedCursor).Limit(1).Pluck("occurred_at", &inFeed).Error)
		if err != nil {
			return 0, err
		}
		oldest = min(oldest, cmp.Or(cmp.Or(pending...), now), cmp.Or(cmp.Or(inFeed...), now))
	}
	return int64((now - oldest) / instant.Second), nil
}

// Deliveries returns a page of a webhook's log. An empty status selects all.
func (s *Service) Deliveries(ctx context.Context, id int64, status Status, page database.Page) (log []Delivery, err error) {
	db := s.db.WithContext(ctx)
	if _, err := find(db, id); err != nil {
		return nil, err
	}
	q := deliveries(db, id)
	if status != "" {
		q = deliveries(db, id, status)
	}
	if err := page.Of(q).Find(&log).Error; err != nil {
		return nil, err
	}
	var retrying []int64
	for _, d := range log {
		if d.Status == Retrying {
			retrying = append(retrying, d.ID)
		}
	}
	retryAt, err := s.retryTimes(db, id, retrying)
	for i, d := range log {
		log[i].RetryAt = retryAt[key(d.ID)]
	}
	return log, err
}

// retryTimes returns the time of each delivery's next retry, by the key of its task.
func (s *Service) retryTimes(db *gorm.DB, webhookID int64, ids []int64) (map[string]instant.Time, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	tasks, err := s.tasks.List(db, trigger.Filter{Executor: executor(webhookID), Keys: keys(ids)})
	retryAt := make(map[string]instant.Time, len(tasks))
	for _, task := range tasks {
		retryAt[task.Key] = instant.Of(task.RetryAt)
	}
	return retryAt, err
}

// Failing returns an error for each webhook that has a delivery which is being retried, or which is dead and not dismissed. The keys are webhook ids.
func (s *Service) Failing(ctx context.Context) (map[int64]string, error) {
	db := s.db.WithContext(ctx)
	var ids []int64
	if err := existing(db).Pluck("id", &ids).Error; err != nil {
		return nil, err
	}
	failing := map[int64]string{}
	for _, id := range ids {
		var retried []string
		if err := deliveries(db, id, Retrying).Order("id DESC").Limit(1).Pluck("error", &retried).Error; err != nil {
			return nil, err
		}
		if len(retried) > 0 {
			failing[id] = retried[0]
			continue
		}
		dead, err := s.tasks.Nearest(db, trigger.Filter{Executor: executor(id), State: trigger.Dead, Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(dead) > 0 {
			failing[id] = dead[0].Error
		}
	}
	return failing, nil
}

// Prune deletes the deliveries that finished before a time, a chunk at a time.
func (s *Service) Prune(ctx context.Context, before time.Time) error {
	cutoff := instant.Of(before)
	for page := (database.Page{Limit: chunk}); ; {
		var oldest []Delivery
		if err := page.Of(s.db.WithContext(ctx)).Omit("error", "message").Find(&oldest).Error; err != nil {
			return err
		}
		var ids []int64
		for _, d := range oldest {
			page.After = d.ID
			if (d.Status == Succeeded || d.Status == Failed) && d.AttemptedAt < cutoff {
				ids = append(ids, d.ID)
			}
		}
		if ids != nil {
			if err := s.db.Write(ctx, func(tx *gorm.DB) error { return deleteFinished(tx, ids) }); err != nil {
				return err
			}
		}
		// Ids rise with the time of creation, so the scan can stop here without an index on that time.
		if len(oldest) < chunk || !slices.ContainsFunc(oldest, func(d Delivery) bool { return d.CreatedAt < cutoff }) {
			return nil
		}
	}
}

// deleteFinished deletes those of the deliveries that are still finished. A failed one may have been retried since it was read.
func deleteFinished(tx *gorm.DB, ids []int64) error {
	finished := database.Exclusive.Rows(tx, "deliveries").Select("id").Where("status = ? OR status = ? AND "+hasNoTask, Succeeded, Failed)
	ids, err := database.FindIn[int64](finished, "id", ids)
	if err != nil {
		return err
	}
	return database.DeleteIn(tx, "deliveries", "id", ids)
}

// PruneEvents deletes the events from before a time, and returns how many. It keeps those that a webhook has yet to get.
func (s *Service) PruneEvents(ctx context.Context, before time.Time) (int, error) {
	cutoff := instant.Of(before)
	upTo, err := seek(s.db.WithContext(ctx), cutoff+maxDisorder)
	if err != nil {
		return 0, err
	}
	undelivered := map[int64]bool{}
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error { // In one snapshot, every event that a cursor has passed has its delivery.
		var hooks []row
		if err := existing(tx).Find(&hooks).Error; err != nil {
			return err
		}
		for _, r := range hooks {
			upTo = min(upTo, r.FeedCursor)
			if r.replaying() {
				upTo = min(upTo, r.ReplayCursor)
			}
			var ids []int64
			if err := deliveries(tx, r.ID, Pending, Retrying, Failed).Pluck("event_id", &ids).Error; err != nil {
				return err
			}
			for _, id := range ids {
				undelivered[id] = true
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return events.Prune(ctx, s.db, cutoff, upTo, undelivered)
}
