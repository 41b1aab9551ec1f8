package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/trigger"
)

const (
	executorPrefix = "webhook:"
	timeout        = 10 * time.Second
)

// retry doubles its wait from a second to 18 hours, which makes 36 hours in all.
var retry = trigger.RetryPolicy{Attempts: 18, Backoff: time.Second, MaxBackoff: 24 * time.Hour}

// A delivery's task has its webhook's executor, and its own id as the key.
func executor(webhookID int64) string { return executorPrefix + key(webhookID) }
func key(id int64) string             { return strconv.FormatInt(id, 10) }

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
			s.tasks.Register(executor(r.ID), trigger.External{Run: s.deliver, Retry: retry})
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
	failure, err := s.attempt(ctx, task)
	if errors.Is(err, gorm.ErrRecordNotFound) { // someone has deleted its event, which waiting cannot mend
		return trigger.Abort(err)
	}
	return cmp.Or(trigger.Postpone(err), failure)
}

// attempt makes one call and logs it. failure is the call's, and err the database's.
func (s *Service) attempt(ctx context.Context, task trigger.Task) (failure, err error) {
	id, _ := strconv.ParseInt(task.Key, 10, 64) // a key that is no number stands for nothing
	call, err := prepare(s.db.WithContext(ctx), id)
	if err != nil || call == nil {
		return nil, err
	}
	d := Delivery{ID: id, Status: Succeeded, AttemptedAt: s.now()}
	d.ResponseStatus, failure = s.client.Post(ctx, *call)
	if failure != nil {
		d.Status, d.Error = Retrying, fmt.Sprintf("%.1000s", failure)
		if task.Failures+1 >= retry.Attempts {
			d.Status = Failed
		}
	}
	return failure, s.db.Write(ctx, d.logAttempt)
}

// prepare reads what a delivery sends and where. It gives nil once the webhook is deleted.
func prepare(db *gorm.DB, deliveryID int64) (*signed.Call, error) {
	var to struct {
		URL, Secret string
		EventID     int64
	}
	err := db.Table("deliveries d").Joins("JOIN webhooks w ON w.id = d.webhook_id").
		Select("url, secret, event_id").Where("d.id = ? AND NOT deleted", deliveryID).Find(&to).Error
	if err != nil || to.EventID == 0 {
		return nil, err
	}
	var event events.Event
	if err := db.Take(&event, to.EventID).Error; err != nil {
		return nil, err
	}
	body, err := json.Marshal(event)
	return &signed.Call{URL: to.URL, Secret: to.Secret, ID: key(event.ID), Body: body, Timeout: timeout}, err
}
