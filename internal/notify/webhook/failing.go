package webhook

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
)

// patience is how long a webhook fails, with no success, before that is an event.
const patience = instant.Minute

// aboutWebhooks are the types of those events.
var aboutWebhooks = []events.Type{events.WebhookFailing, events.WebhookRecovered}

// Health is the part of a webhook's row that says how its calls go. The migration describes its columns.
type Health struct {
	FailingSince  instant.Time
	Failure       string
	Announced     bool
	BacklogCursor int64
}

func (r *row) storeHealth(tx *gorm.DB) error {
	return tx.Select("failing_since", "failure", "announced", "backlog_cursor").Updates(r).Error
}

// track notes the outcome of a call on its webhook, which was read before the call. It reports
// whether the call failed in an outage that another call has since found to be over.
func (s *Service) track(tx *gorm.DB, before row, d Delivery, failure error) (outdated bool, err error) {
	failed := failure != nil
	if !failed && before.FailingSince == 0 && d.Attempts == 0 { // as all calls are to a healthy webhook
		return false, nil
	}
	var r row
	if err := tx.Find(&r, before.ID).Error; err != nil {
		return false, err
	}
	if failed && before.FailingSince != 0 && before.FailingSince != r.FailingSince {
		return true, nil
	}
	if failed == (r.FailingSince != 0) { // Only a change takes the lock, so the calls of a backlog do not queue for it.
		return false, nil
	}
	if r, err = lock(tx, before.ID); err != nil || r.ID == 0 || failed == (r.FailingSince != 0) {
		return false, err
	}
	if failed {
		r.FailingSince, r.Failure = d.AttemptedAt, fmt.Sprintf("%.300s", failure)
		return false, r.storeHealth(tx)
	}
	if r.Announced {
		r.Failure = ""
		if err := s.record(tx, events.WebhookRecovered, r); err != nil {
			return false, err
		}
	}
	r.Health = Health{BacklogCursor: 1}
	return false, s.hasten(tx, &r)
}

func (r row) dueToBeAnnounced(now instant.Time) bool {
	return r.FailingSince != 0 && !r.Announced && now-r.FailingSince >= patience
}

// announce writes webhook.failing, under the webhook's lock and so once. It goes by the clock
// and not by attempts, which are far apart for a lone delivery, and stop at a 410.
func (s *Service) announce(tx *gorm.DB, id int64) error {
	r, err := lock(tx, id)
	if err != nil || !r.dueToBeAnnounced(s.now()) {
		return err
	}
	down, err := r.seemsDown(tx)
	if err != nil {
		return err
	}
	if !down {
		r.FailingSince, r.Failure = 0, ""
		return r.storeHealth(tx)
	}
	r.Announced = true
	if err := s.record(tx, events.WebhookFailing, r); err != nil {
		return err
	}
	return r.storeHealth(tx)
}

// seemsDown tells a receiver that is down from one that refuses certain events, and has been sent
// nothing else for a minute. The latter would otherwise fail and recover all through a quiet night.
func (r row) seemsDown(tx *gorm.DB) (bool, error) {
	q := deliveries(tx, r.ID, Retrying).Where("hastened < ?", mostHastened)
	if r.bot() == nil { // Two receivers that refuse these types would cause them for each other for ever.
		q = q.Where("event_type NOT IN ?", aboutWebhooks)
	}
	var hastened []int
	err := q.Limit(2).Pluck("hastened", &hastened).Error
	// A lone delivery that was hastened has failed both before and after another's success.
	return r.Disabled || len(hastened) > 1 || len(hastened) == 1 && hastened[0] == 0, err
}

func (s *Service) record(tx *gorm.DB, what events.Type, r row) error {
	var log events.Log
	log.Add(what, s.now(), events.Origin{Actor: events.System}, events.Subject{}, events.Webhook{
		ID: r.ID, Host: host(r.URL), Format: string(r.Format), Disabled: r.Disabled, Error: r.Failure, FailingSince: r.FailingSince,
	})
	return log.Write(tx)
}

// CountFailing counts the webhooks whose latest event is webhook.failing.
func (s *Service) CountFailing(ctx context.Context) (int64, error) { return s.count(ctx, "announced") }

// lock locks a webhook. The row has no id if the webhook has been deleted.
func lock(tx *gorm.DB, id int64) (r row, err error) {
	err = database.Exclusive.Rows(tx, "webhooks").Where("id = ? AND NOT deleted", id).Find(&r).Error
	return r, err
}
