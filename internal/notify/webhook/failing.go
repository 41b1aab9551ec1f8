package webhook

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
)

// patience is how long a type of event fails at a webhook, with no success of that type, before that is an event.
const patience = instant.Minute

// aboutWebhooks are the types of those events.
var aboutWebhooks = []events.Type{events.WebhookFailing, events.WebhookRecovered}

// Health is the part of a webhook's row that says how its calls go. The migration describes its columns.
type Health struct {
	Outages                      map[events.Type]outage `gorm:"serializer:json"`
	Backlogs                     map[events.Type]int64  `gorm:"serializer:json"`
	FailingSince, AnnouncedSince instant.Time
}

// outage is of one type of event. It lasts from a failed call to the next success of that type.
type outage struct {
	Since     instant.Time `json:"since"`
	Error     string       `json:"error"`
	Announced bool         `json:"announced"`
}

func (r *row) storeHealth(tx *gorm.DB) error {
	return tx.Select("outages", "backlogs", "failing_since", "announced_since").Updates(r).Error
}

// changedBy reports whether the outcome of a call changes a webhook's health.
func (h Health) changedBy(d Delivery) bool {
	_, out := h.Outages[d.EventType]
	if d.Status == Succeeded {
		return out || h.FailingSince != 0 || d.EventType == testEvent
	}
	return !out || d.Status == Failed && h.FailingSince == 0
}

// track notes the outcome of a call on its webhook, which was read before the call. It reports
// whether the call failed in an outage that another call has since found to be over.
func (s *Service) track(tx *gorm.DB, before row, d Delivery, failure error) (outdated bool, err error) {
	if failure == nil && d.Attempts == 0 && !before.changedBy(d) { // as all healthy calls are
		return false, nil
	}
	var r row
	if err := tx.Find(&r, before.ID).Error; err != nil {
		return false, err
	}
	ended := func(was, is instant.Time) bool { return was != 0 && was != is }
	if d.Status == Retrying && (ended(before.FailingSince, r.FailingSince) || ended(before.Outages[d.EventType].Since, r.Outages[d.EventType].Since)) {
		return true, nil
	}
	if !r.changedBy(d) { // Only a change takes the lock, so the calls of a backlog do not queue for it.
		return false, nil
	}
	if r, err = lock(tx, before.ID); err != nil || r.ID == 0 || !r.changedBy(d) {
		return false, err
	}
	if failure == nil {
		return false, s.succeed(tx, r, d.EventType)
	}
	r.FailingSince = cmp.Or(r.FailingSince, d.AttemptedAt)
	put(&r.Outages, d.EventType, cmp.Or(r.Outages[d.EventType], outage{Since: d.AttemptedAt, Error: fmt.Sprintf("%.300s", failure)}))
	return false, r.storeHealth(tx)
}

func put[V outage | int64](m *map[events.Type]V, what events.Type, v V) {
	if *m == nil {
		*m = map[events.Type]V{}
	}
	(*m)[what] = v
}

// succeed ends the outage of a type at a locked webhook. The other types may have failed only because
// the whole receiver was down, so their backlogs are sent too, but their outages wait for what comes of that.
func (s *Service) succeed(tx *gorm.DB, r row, what events.Type) error {
	if _, out := r.Outages[what]; out || what == testEvent {
		put(&r.Backlogs, what, 0)
	}
	if r.FailingSince != 0 && what != testEvent {
		put(&r.Backlogs, everyType, 0)
	}
	r.FailingSince = 0
	delete(r.Outages, what)
	announced := false
	for other, o := range r.Outages {
		var waiting []int64
		if err := retrying(tx, r.ID, other).Limit(1).Pluck("id", &waiting).Error; err != nil {
			return err
		}
		if len(waiting) == 0 { // All were given up, and the type may never come again.
			delete(r.Outages, other)
		} else if o.Announced {
			announced = true
		}
	}
	if r.AnnouncedSince != 0 && !announced {
		if err := s.record(tx, events.WebhookRecovered, r, outage{Since: r.AnnouncedSince}); err != nil {
			return err
		}
		r.AnnouncedSince = 0
	}
	return s.hasten(tx, &r)
}

// dueToBeAnnounced returns the types that have failed for long enough, the earliest first.
func (r row) dueToBeAnnounced(now instant.Time) (due []events.Type) {
	for what, o := range r.Outages {
		if !o.Announced && now-o.Since >= patience {
			due = append(due, what)
		}
	}
	slices.SortFunc(due, func(a, b events.Type) int { return cmp.Compare(r.Outages[a].Since, r.Outages[b].Since) })
	return due
}

// announce writes webhook.failing, under the webhook's lock and so once. It goes by the clock
// and not by attempts, which are far apart for a lone delivery, and stop at a 410.
func (s *Service) announce(tx *gorm.DB, id int64) error {
	r, err := lock(tx, id)
	if err != nil || r.ID == 0 {
		return err
	}
	var news outage
	for _, what := range r.dueToBeAnnounced(s.now()) {
		if down, err := r.seemsDown(tx, what); err != nil {
			return err
		} else if !down {
			delete(r.Outages, what)
			continue
		}
		o := r.Outages[what]
		o.Announced = true
		r.Outages[what] = o
		if o.Since == r.FailingSince { // Nothing at all has succeeded since, which is news even if some type was failing before.
			news = cmp.Or(news, o)
		} else if r.AnnouncedSince == 0 {
			news = outage{Since: o.Since, Error: fmt.Sprintf("%s: %s", what, o.Error)}
		}
		r.AnnouncedSince = cmp.Or(r.AnnouncedSince, o.Since)
	}
	if news.Since != 0 {
		if err := s.record(tx, events.WebhookFailing, r, news); err != nil {
			return err
		}
	}
	return r.storeHealth(tx)
}

// seemsDown tells a receiver that fails at a type from one that refuses certain events of it, and has been
// sent no others for a minute. The latter would otherwise fail and recover all through a quiet night.
func (r row) seemsDown(tx *gorm.DB, what events.Type) (bool, error) {
	if r.Disabled || r.bot() == nil && slices.Contains(aboutWebhooks, what) { // Two receivers that refuse these types would cause them for each other for ever.
		return r.Disabled, nil
	}
	var hastened []int
	err := retrying(tx, r.ID, what).Where("hastened < ?", mostHastened).Limit(2).Pluck("hastened", &hastened).Error
	// A lone delivery that was hastened has failed both before and after a success of its type.
	return len(hastened) > 1 || len(hastened) == 1 && hastened[0] == 0, err
}

func (s *Service) record(tx *gorm.DB, what events.Type, r row, o outage) error {
	var log events.Log
	log.Add(what, s.now(), events.Origin{Actor: events.System}, events.Subject{}, events.Webhook{
		ID: r.ID, Host: host(r.URL), Format: string(r.Format), Disabled: r.Disabled, Error: o.Error, FailingSince: o.Since,
	})
	return log.Write(tx)
}

// CountFailing counts the webhooks whose latest event is webhook.failing.
func (s *Service) CountFailing(ctx context.Context) (int64, error) {
	return s.count(ctx, "announced_since <> 0")
}

// lock locks a webhook. The row has no id if the webhook has been deleted.
func lock(tx *gorm.DB, id int64) (r row, err error) {
	err = database.Exclusive.Rows(tx, "webhooks").Where("id = ? AND NOT deleted", id).Find(&r).Error
	return r, err
}
