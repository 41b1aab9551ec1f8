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

// A missing row fails only the present attempt, because a replica that lags may not have the row yet.
var (
	errNoDelivery = errors.New("the delivery cannot be found in the database")
	errNoEvent    = errors.New("the delivery's event cannot be found in the database")
)

// Each webhook has its own executor. A delivery's task has that executor, and the delivery's id as its key.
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

// IsExecutor reports whether an executor belongs to a webhook.
func IsExecutor(name string) bool { return strings.HasPrefix(name, executorPrefix) }

// IDOf returns the id of the webhook that an executor belongs to, or 0.
func IDOf(executor string) int64 {
	if !IsExecutor(executor) {
		return 0
	}
	id, _ := strconv.ParseInt(executor[len(executorPrefix):], 10, 64) // Anything but a number gives 0.
	return id
}

// Hold reports whether an executor's webhook exists, and keeps it from being deleted until tx ends.
func Hold(tx *gorm.DB, executor string) (exists bool, err error) {
	found, err := database.FindIn[row](database.Shared.Rows(tx, "webhooks").Where("NOT deleted"), "id", []int64{IDOf(executor)})
	return len(found) > 0, err
}

// register makes this node's webhook executors match a list of webhooks.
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

// deliver makes one attempt at a delivery, and logs it. An error of the database postpones the task, and costs no attempt.
func (s *Service) deliver(ctx context.Context, task trigger.Task) error {
	db := s.db.WithContext(ctx)
	d, r, err := findDelivery(db, task.Key)
	switch {
	case err != nil, r.Deleted:
		return trigger.Postpone(err)
	case d.ID == 0:
		return errNoDelivery
	case r.Disabled: // This node's next Dispatch will unregister the executor.
		return trigger.Again(task.Due)
	case s.now() < r.NextCallAt:
		return trigger.Again(r.NextCallAt.Std())
	}
	var reply signed.Reply
	var failure error
	d.AttemptedAt = s.now()
	if r.bot() != nil {
		if wait, err := s.takeTurn(ctx, r); wait != 0 || err != nil {
			return cmp.Or(trigger.Postpone(err), trigger.Again(wait.Std()))
		}
		reply, failure = s.postMessage(ctx, r, d.Message)
	} else {
		request, err := r.request(db, d)
		switch {
		case errors.Is(err, gorm.ErrRecordNotFound):
			failure = errNoEvent
		case err != nil:
			return trigger.Postpone(err)
		default:
			reply, failure = s.client.Post(ctx, request)
		}
	}
	d.setOutcome(task, reply.Status, failure)
	s.meters.Delivered(strings.ToLower(string(d.Status)))
	if err := s.obey(ctx, r, reply); err != nil {
		return trigger.Postpone(err)
	}
	return s.finish(ctx, task, r, d, safeToShow(failure, reply.Status, r.URL))
}

// finish stores the outcome of a call, and returns what to tell the engine.
func (s *Service) finish(ctx context.Context, task trigger.Task, r row, d Delivery, failure error) error {
	outdated, err := database.Change(ctx, s.db, func(tx *gorm.DB) (bool, error) {
		if err := d.logAttempt(tx); err != nil {
			return false, err
		}
		return s.updateHealth(tx, r, d, failure)
	})
	switch {
	case err != nil, d.EventType == testEvent: // A test is not retried, because its outcome is all that was wanted.
		return trigger.Postpone(err)
	case d.Status == Retrying && (outdated || d.ResponseStatus == http.StatusGone): // The delivery goes with the backlog, and uses no attempt.
		return trigger.Again(task.Due)
	}
	return failure
}

// findDelivery reads a delivery and its webhook. If either is missing, both ids are 0.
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

func (d *Delivery) setOutcome(task trigger.Task, status int, failure error) {
	d.Status, d.ResponseStatus, d.Error = Succeeded, status, ""
	if failure == nil {
		return
	}
	d.Status, d.Error = Retrying, fmt.Sprintf("%.1000s", failure)
	if d.EventType == testEvent || status != http.StatusGone && task.Failures+1 >= retry.Attempts {
		d.Status = Failed
	}
}

// obey does what a reply asks, for all of the webhook's deliveries on all nodes. A 410 disables the webhook, and a 429 or a Retry-After delays its calls.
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

// holdOff keeps a webhook from being called for at least d.
func (s *Service) holdOff(tx *gorm.DB, id int64, d time.Duration) error {
	until := instant.Of(s.tasks.Now().Add(d))
	return database.ByKey(tx, "webhooks").Where("id = ? AND next_call_at < ?", id, until).Update("next_call_at", until).Error
}

// request returns what a delivery sends to a standard webhook.
func (r row) request(db *gorm.DB, d Delivery) (signed.Request, error) {
	id, event := key(d.EventID), events.Event{}
	if d.EventType == testEvent {
		id, event = "test-"+key(d.ID), events.Event{Type: testEvent, OccurredAt: d.CreatedAt, Origin: events.Origin{Actor: events.System}, Data: []byte("{}")}
	} else if err := db.Take(&event, d.EventID).Error; err != nil {
		return signed.Request{}, err
	}
	body, err := json.Marshal(event)
	return signed.Request{URL: r.URL, Secrets: r.Retired.Signing(r.Secret, d.AttemptedAt), ID: id, Body: body, Timeout: timeout}, err
}
