package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/trigger"
)

// announceAfter is how long one type of event must fail at a webhook, with no success of that type, before webhook.failing is written.
const announceAfter = instant.Minute

var aboutWebhooks = []events.Type{events.WebhookFailing, events.WebhookRecovered}

// Health is the part of a webhook's row that records its failures. The migration describes the columns.
type Health struct {
	Outages                      map[events.Type]outage `gorm:"serializer:json"`
	Backlogs                     map[events.Type]int64  `gorm:"serializer:json"`
	FailingSince, AnnouncedSince instant.Time
}

// outage is the time from a failed call to the next success, for one type of event.
type outage struct {
	Since     instant.Time `json:"since"`
	Error     string       `json:"error"`
	Announced bool         `json:"announced"`
}

func (r *row) storeHealth(tx *gorm.DB) error {
	return tx.Select("outages", "backlogs", "failing_since", "announced_since").Updates(r).Error
}

// changedBy reports whether the outcome of a call changes a webhook's health.
func (h Health) changedBy(d *Delivery) bool {
	_, out := h.Outages[d.EventType]
	if d.Status == Succeeded {
		return out || h.FailingSince != 0 || d.EventType == testEvent
	}
	return !out || d.Status == Failed && h.FailingSince == 0
}

// refusedAfter is how long a type must fail, while other types succeed, before its failures are put down to the type.
const refusedAfter = 5 * instant.Second

// refuses reports whether a receiver that works keeps failing at one type of event.
func (h Health) refuses(what events.Type, now instant.Time) bool {
	o, out := h.Outages[what]
	return out && h.FailingSince == 0 && now-o.Since >= refusedAfter
}

// outdates reports whether a call failed in an outage that has ended since the call began.
func (h Health) outdates(a *attempt) bool {
	ended := func(was, is instant.Time) bool { return was != 0 && was != is }
	return a.Status == Retrying && (ended(a.hook.FailingSince, h.FailingSince) || ended(a.hook.Outages[a.EventType].Since, h.Outages[a.EventType].Since))
}

// updateHealth records the outcomes of calls on their webhook, which must be locked if any of them changes its health.
// Only the last success and the last failure of each type count, so a receiver that fails now and then costs a few writes, however many calls there are.
func (s *Service) updateHealth(tx *gorm.DB, r *row, attempts []*attempt) (err error) {
	type kind struct {
		what   events.Type
		status Status
	}
	last := map[kind]*attempt{}
	for _, a := range attempts {
		if !a.outdated {
			last[kind{a.EventType, a.Status}] = a
		}
	}
	for _, a := range attempts {
		switch {
		case last[kind{a.EventType, a.Status}] != a, !r.changedBy(a.Delivery):
		case a.failure == nil:
			err = s.recordSuccess(tx, r, a.EventType)
		default:
			r.FailingSince = cmp.Or(r.FailingSince, a.AttemptedAt)
			put(&r.Outages, a.EventType, cmp.Or(r.Outages[a.EventType], outage{Since: a.AttemptedAt, Error: fmt.Sprintf("%.300s", a.failure)}))
			err = r.storeHealth(tx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func put[V outage | int64](m *map[events.Type]V, what events.Type, v V) {
	if *m == nil {
		*m = map[events.Type]V{}
	}
	(*m)[what] = v
}

// recordSuccess ends the outage of one type at a locked webhook. Other types may have failed only because the whole
// receiver was down, so their backlogs are sent too. Their outages end only when those deliveries succeed.
func (s *Service) recordSuccess(tx *gorm.DB, r *row, what events.Type) error {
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
		if len(waiting) == 0 { // All its deliveries were given up, and the type may never be sent again.
			delete(r.Outages, other)
		} else if o.Announced {
			announced = true
		}
	}
	if r.AnnouncedSince != 0 && !announced {
		if err := s.writeEvent(tx, events.WebhookRecovered, *r, outage{Since: r.AnnouncedSince}); err != nil {
			return err
		}
		r.AnnouncedSince = 0
	}
	return s.hasten(tx, r)
}

// dueToBeAnnounced returns the types that have failed for announceAfter and have not been announced, the earliest first.
func (r row) dueToBeAnnounced(now instant.Time) (due []events.Type) {
	for what, o := range r.Outages {
		if !o.Announced && now-o.Since >= announceAfter {
			due = append(due, what)
		}
	}
	slices.SortFunc(due, func(a, b events.Type) int { return cmp.Compare(r.Outages[a].Since, r.Outages[b].Since) })
	return due
}

// announce writes webhook.failing. The webhook's lock makes sure that only one node does.
// It goes by the clock and not by attempts, because a single delivery's attempts are far apart, and stop at a 410.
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
		if o.Since == r.FailingSince { // No call of any type has succeeded since. That is announced even if one type was failing before.
			news = cmp.Or(news, o)
		} else if r.AnnouncedSince == 0 {
			news = outage{Since: o.Since, Error: fmt.Sprintf("%s: %s", what, o.Error)}
		}
		r.AnnouncedSince = cmp.Or(r.AnnouncedSince, o.Since)
	}
	if news.Since != 0 {
		if err := s.writeEvent(tx, events.WebhookFailing, r, news); err != nil {
			return err
		}
	}
	return r.storeHealth(tx)
}

// seemsDown reports whether a receiver fails at a whole type of event. It may instead refuse a few events of the type,
// and have been sent no others for a minute. Announcing that would make it fail and recover all through a quiet night.
func (r row) seemsDown(tx *gorm.DB, what events.Type) (bool, error) {
	if r.Disabled || r.bot() == nil && slices.Contains(aboutWebhooks, what) { // Two receivers that refuse these types would announce each other for ever.
		return r.Disabled, nil
	}
	var hastened []int
	err := retrying(tx, r.ID, what).Where("hastened < ?", mostHastened).Limit(2).Pluck("hastened", &hastened).Error
	// A single delivery that was hastened has failed both before and after a success of its type, so only that event is refused.
	return len(hastened) > 1 || len(hastened) == 1 && hastened[0] == 0, err
}

func (s *Service) writeEvent(tx *gorm.DB, what events.Type, r row, o outage) error {
	var log events.Log
	log.Add(what, s.now(), events.Origin{Actor: events.System}, events.Subject{}, events.Webhook{
		ID: r.ID, Host: signed.Host(r.URL), Format: string(r.Format), Disabled: r.Disabled, Error: o.Error, FailingSince: o.Since,
	})
	return log.Write(tx)
}

// CountFailing counts the webhooks whose latest event is webhook.failing.
func (s *Service) CountFailing(ctx context.Context) (int64, error) {
	return s.count(ctx, "announced_since <> 0")
}

// lock locks a webhook. If the webhook has been deleted, the row's id is 0.
func lock(tx *gorm.DB, id int64) (r row, err error) {
	err = database.Exclusive.Rows(tx, "webhooks").Where("id = ? AND NOT deleted", id).Find(&r).Error
	return r, err
}

// mostHastened limits how often a success may cut one delivery's wait short, which also gives it a fresh set of attempts.
// Without the limit, an event that the receiver always refuses would be retried after every success, and never be given up.
// The column hastened counts the successes of the delivery's own type. The column probed counts those of any type, so they cannot use up the former.
const mostHastened = 3

// everyType is the key in [Health.Backlogs] for the deliveries of all types. The first success after a failure sends them.
const everyType events.Type = "*"

// retrying starts a query of a webhook's deliveries of a type that have failed and will be tried again.
func retrying(db *gorm.DB, webhookID int64, what events.Type) *gorm.DB {
	return deliveries(db, webhookID, Retrying).Where("event_type = ?", what)
}

// sendBacklog continues to send the backlogs of a webhook that has recovered.
func (s *Service) sendBacklog(ctx context.Context, r row) (err error) {
	for round := 0; round < rounds && len(r.Backlogs) > 0 && err == nil; round++ {
		id := r.ID
		err = s.db.Write(ctx, func(tx *gorm.DB) (err error) {
			if r, err = lock(tx, id); err != nil || len(r.Backlogs) == 0 {
				return err
			}
			return s.hasten(tx, &r)
		})
	}
	return err
}

// hasten makes one chunk of each backlog due now, and stores the webhook's health. The webhook must be locked.
func (s *Service) hasten(tx *gorm.DB, r *row) error {
	for what, after := range r.Backlogs {
		q, count := deliveries(tx, r.ID, Retrying), ""
		switch what {
		case testEvent: // Someone asked for the test, so mostHastened does not apply.
		case everyType:
			q, count = q.Where("probed < ?", mostHastened), "probed = probed + 1"
		default:
			q, count = retrying(tx, r.ID, what).Where("hastened < ?", mostHastened), "hastened = hastened + 1"
		}
		var ids []int64
		if err := q.Where("id > ?", after).Order("id").Limit(chunk).Pluck("id", &ids).Error; err != nil {
			return err
		}
		switch err := s.makeDue(tx, r.ID, ids, count); {
		case errors.Is(err, trigger.ErrRunning), errors.Is(err, trigger.ErrNotFound): // A task has just fired, so the next round takes this chunk again.
		case err != nil:
			return err
		case len(ids) < chunk:
			delete(r.Backlogs, what)
		default:
			r.Backlogs[what] = ids[chunk-1]
		}
	}
	return r.storeHealth(tx)
}

// makeDue makes the deliveries that wait for a retry due now. count is an SQL assignment to apply to all the deliveries, or empty.
func (s *Service) makeDue(tx *gorm.DB, webhookID int64, ids []int64, count string) error {
	retryAt, err := s.retryTimes(tx, webhookID, ids)
	if err != nil {
		return err
	}
	var waiting []int64
	for _, id := range ids {
		if retryAt[key(id)] > s.now() {
			waiting = append(waiting, id)
		}
	}
	if err := s.tasks.Edit(tx, tasksOf(webhookID, waiting)...); err != nil || count == "" {
		return err
	}
	return database.UpdateIn(tx, "deliveries", ids, count)
}
