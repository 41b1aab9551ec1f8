package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/trigger"
)

const (
	executorPrefix = "webhook:"
	timeout        = 10 * time.Second
)

// retry doubles its wait from a second to 18 hours, which makes 36 hours in all.
var retry = trigger.RetryPolicy{Attempts: 18, Backoff: time.Second, MaxBackoff: 24 * time.Hour}

// A row that cannot be found fails the attempt, and no more: a replica that lags may not have it yet.
var (
	errNoDelivery = errors.New("the delivery cannot be found in the database")
	errNoEvent    = errors.New("the delivery's event cannot be found in the database")
)

// A delivery's task has its webhook's executor, and its own id as the key.
func executor(webhookID int64) string { return executorPrefix + key(webhookID) }
func key(id int64) string             { return strconv.FormatInt(id, 10) }

func keys(ids []int64) []string {
	all := make([]string, len(ids))
	for i, id := range ids {
		all[i] = key(id)
	}
	return all
}

// tasksOf returns the tasks of a webhook's deliveries, due now.
func tasksOf(webhookID int64, deliveryIDs []int64) []trigger.Task {
	tasks := make([]trigger.Task, len(deliveryIDs))
	for i, id := range deliveryIDs {
		tasks[i] = trigger.Task{Executor: executor(webhookID), Key: key(id)}
	}
	return tasks
}

// IsExecutor reports whether an executor's name is that of a webhook's.
func IsExecutor(name string) bool { return strings.HasPrefix(name, executorPrefix) }

// IDOf returns the webhook whose executor has a name, or 0.
func IDOf(executor string) int64 {
	if !IsExecutor(executor) {
		return 0
	}
	id, _ := strconv.ParseInt(executor[len(executorPrefix):], 10, 64) // what is no number stands for nothing
	return id
}

// Hold reports whether the webhook of an executor exists, and keeps it from being deleted until tx ends.
func Hold(tx *gorm.DB, executor string) (exists bool, err error) {
	found, err := database.FindIn[row](database.Shared.Rows(tx, "webhooks").Where("NOT deleted"), "id", []int64{IDOf(executor)})
	return len(found) > 0, err
}

// register gives this node an executor for each of the webhooks, and for no other.
func (s *Service) register(hooks []row) {
	s.mu.Lock()
	defer s.mu.Unlock()
	present := make(map[int64]bool, len(hooks))
	for _, r := range hooks {
		present[r.ID] = true
		if !s.registered[r.ID] {
			x := trigger.External{Run: s.deliver, Retry: retry}
			if r.bot() != nil {
				x.Retry = chatRetry
			}
			s.tasks.Register(executor(r.ID), x)
		}
	}
	for id := range s.registered {
		if !present[id] {
			s.tasks.Unregister(executor(id))
		}
	}
	s.registered = present
}

// deliver is every webhook's executor.
func (s *Service) deliver(ctx context.Context, task trigger.Task) error {
	answer, err := s.attempt(ctx, task)
	return cmp.Or(trigger.Postpone(err), answer)
}

// attempt makes one call and logs it. answer is for the engine, and err is the database's.
func (s *Service) attempt(ctx context.Context, task trigger.Task) (answer, err error) {
	db := s.db.WithContext(ctx)
	d, r, err := findDelivery(db, task.Key)
	switch {
	case err != nil, r.Deleted:
		return nil, err
	case d.ID == 0:
		return errNoDelivery, nil
	case r.Disabled: // and this node has yet to notice
		return trigger.Again(task.Due), nil
	case s.now() < r.NextCallAt:
		return trigger.Again(r.NextCallAt.Std()), nil
	}
	var reply signed.Reply
	var failure error
	d.AttemptedAt = s.now()
	if r.bot() != nil {
		if wait, err := s.takeTurn(ctx, r); wait != 0 || err != nil {
			return trigger.Again(wait.Std()), err
		}
		reply, failure = s.say(ctx, r, d.Message)
	} else {
		call, err := r.call(db, d)
		switch {
		case errors.Is(err, gorm.ErrRecordNotFound):
			failure = errNoEvent
		case err != nil:
			return nil, err
		default:
			reply, failure = s.client.Post(ctx, call)
		}
	}
	d.conclude(task, reply.Status, failure)
	s.meters.Delivered(strings.ToLower(string(d.Status)))
	if err := s.obey(ctx, r, reply); err != nil {
		return nil, err
	}
	return s.finish(ctx, task, r, d, public(failure, reply.Status, r.URL))
}

// finish stores the outcome of a call, and returns the answer for the engine.
func (s *Service) finish(ctx context.Context, task trigger.Task, r row, d Delivery, failure error) (answer, err error) {
	outdated, err := database.Change(ctx, s.db, func(tx *gorm.DB) (bool, error) {
		if err := d.logAttempt(tx); err != nil {
			return false, err
		}
		return s.track(tx, r, d, failure)
	})
	switch {
	case d.EventType == testEvent: // which has shown what it was to show
		return nil, err
	case d.Status == Retrying && (outdated || d.ResponseStatus == http.StatusGone): // it goes with the rest
		return trigger.Again(task.Due), err
	}
	return failure, err
}

// findDelivery reads what a delivery sends, and its webhook. They have no ids if either cannot be found.
func findDelivery(db *gorm.DB, key string) (Delivery, row, error) {
	var found struct {
		Delivery Delivery `gorm:"embedded;embeddedPrefix:d_"`
		Webhook  row      `gorm:"embedded"`
	}
	err := db.Raw(`SELECT w.*, d.id AS d_id, d.event_id AS d_event_id, d.event_type AS d_event_type, d.message AS d_message,
		d.created_at AS d_created_at, d.attempts AS d_attempts
		FROM deliveries d JOIN webhooks w ON w.id = d.webhook_id WHERE d.id = ?`, key).Scan(&found).Error
	return found.Delivery, found.Webhook, err
}

// conclude notes what came of an attempt.
func (d *Delivery) conclude(task trigger.Task, status int, failure error) {
	d.Status, d.ResponseStatus, d.Error = Succeeded, status, ""
	if failure == nil {
		return
	}
	d.Status, d.Error = Retrying, fmt.Sprintf("%.1000s", failure)
	if d.EventType == testEvent || status != http.StatusGone && task.Failures+1 >= retry.Attempts {
		d.Status = Failed
	}
}

// obey does as a receiver asks, for all its deliveries on all nodes: it stops at a 410, and slows down at a sign of overload.
func (s *Service) obey(ctx context.Context, r row, reply signed.Reply) error {
	const pause = 5 * time.Second
	switch {
	case reply.Status == http.StatusGone:
		_, err := s.change(ctx, r.ID, func(now *row) error {
			now.Disabled = now.Disabled || now.URL == r.URL
			return nil
		})
		return err
	case reply.Status == http.StatusTooManyRequests, reply.Status/100 != 2 && reply.RetryAfter > 0:
		return s.db.Write(ctx, func(tx *gorm.DB) error { return s.holdOff(tx, r.ID, cmp.Or(reply.RetryAfter, pause)) })
	}
	return nil
}

// holdOff keeps a webhook from being called for at least a while.
func (s *Service) holdOff(tx *gorm.DB, id int64, d time.Duration) error {
	until := instant.Of(s.tasks.Now().Add(d))
	return database.ByKey(tx, "webhooks").Where("id = ? AND next_call_at < ?", id, until).Update("next_call_at", until).Error
}

// call returns what a delivery sends to a standard webhook.
func (r row) call(db *gorm.DB, d Delivery) (signed.Call, error) {
	id, event := key(d.EventID), events.Event{}
	if d.EventType == testEvent {
		id, event = "test-"+key(d.ID), events.Event{Type: testEvent, OccurredAt: d.CreatedAt, Origin: events.Origin{Actor: events.System}, Data: []byte("{}")}
	} else if err := db.Take(&event, d.EventID).Error; err != nil {
		return signed.Call{}, err
	}
	body, err := json.Marshal(event)
	return signed.Call{URL: r.URL, Secret: r.Secret, Retired: r.Retired.Signing(d.AttemptedAt), ID: id, Body: body, Timeout: timeout}, err
}
