// Package webhook owns the delivery of events to the shop's URLs.
//
// Each webhook follows the feed with a cursor of its own, and has an executor of
// its own, whose tasks are its deliveries. So a receiver that hangs holds up
// nothing but itself.
package webhook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// maxWebhooks bounds what an event and an idle node cost, as each has its own sweep.
const maxWebhooks = 50

// Service keeps webhooks and delivers to them.
type Service struct {
	db     *database.DB
	tasks  *trigger.TimeTrigger
	client signed.Client

	mu         sync.Mutex
	registered map[int64]bool // the webhooks whose executors this node has
}

// New returns a service whose deliveries run on an engine.
func New(db *database.DB, tasks *trigger.TimeTrigger) *Service {
	return &Service{db: db, tasks: tasks, client: signed.NewClient()}
}

func (s *Service) now() instant.Time { return instant.Of(s.tasks.Now()) }

// Webhook is a URL that events are sent to.
type Webhook struct {
	ID        int64         `json:"id"`
	URL       string        `json:"url"`
	Events    []events.Type `json:"events" gorm:"serializer:json" doc:"Empty for all."`
	Secret    string        `json:"secret,omitempty" doc:"Shown once, on creation."`
	CreatedAt instant.Time  `json:"created_at"`
	Replaying bool          `json:"replaying" gorm:"-" doc:"A replay has events left to queue."`
}

// row is a webhook as stored. The migrations describe its columns.
type row struct {
	Webhook
	Deleted                             bool
	FeedCursor, ReplayCursor, ReplayEnd int64
	ReplaySince                         instant.Time
}

func (row) TableName() string { return "webhooks" }

func (r row) replaying() bool { return r.ReplayCursor < r.ReplayEnd }

func (r row) shown() Webhook {
	r.Secret, r.Replaying = "", r.replaying()
	return r.Webhook
}

// Fields are what a caller sets. One that is nil changes nothing.
type Fields struct {
	URL    *string       `json:"url,omitempty" maxLength:"2000" doc:"http or https. Required on creation."`
	Events []events.Type `json:"events,omitempty" maxItems:"100" doc:"The types to send. None means all."`
}

func (r *row) set(f Fields) error {
	if f.URL != nil {
		r.URL = *f.URL
	}
	causes := signed.CheckURL("url", r.URL)
	if f.Events != nil {
		r.Events = []events.Type{}
	}
	for i, what := range f.Events {
		if !slices.Contains(events.Types, what) {
			causes.Add(problem.Field(fmt.Sprintf("events[%d]", i), "must be one of %v", events.Types))
		} else if !slices.Contains(r.Events, what) {
			r.Events = append(r.Events, what)
		}
	}
	return causes.Err()
}

// Create makes a webhook for the events from now on. Only this shows its secret.
func (s *Service) Create(ctx context.Context, f Fields) (Webhook, error) {
	fresh := row{Webhook: Webhook{Events: []events.Type{}, Secret: signed.NewSecret(), CreatedAt: s.now()}}
	if err := fresh.set(f); err != nil {
		return Webhook{}, err
	}
	if err := events.Publish(ctx, s.db); err != nil { // so that the past is all behind the cursor
		return Webhook{}, err
	}
	return database.Change(ctx, s.db, func(tx *gorm.DB) (_ Webhook, err error) {
		r := fresh
		// The lock on the feed's end also has creations take turns to count.
		if r.FeedCursor, err = events.End(database.Exclusive.Rows(tx, "counters")); err != nil {
			return Webhook{}, err
		}
		var count int64
		if err := tx.Model(&row{}).Where("NOT deleted").Count(&count).Error; err != nil {
			return Webhook{}, err
		}
		if count >= maxWebhooks {
			return Webhook{}, problem.Refuse("limit_exceeded", "there can be at most %d webhooks", maxWebhooks)
		}
		err = tx.Create(&r).Error
		return r.Webhook, err
	})
}

// Get returns a webhook.
func (s *Service) Get(ctx context.Context, id int64) (Webhook, error) {
	r, err := find(s.db.WithContext(ctx), id)
	return r.shown(), err
}

func find(db *gorm.DB, id int64) (r row, err error) {
	err = db.Where("id = ? AND NOT deleted", id).Find(&r).Error
	if err == nil && r.ID == 0 {
		err = problem.NotFound("there is no webhook %d", id)
	}
	return r, err
}

// List returns a page of the webhooks.
func (s *Service) List(ctx context.Context, page database.Page) (shown []Webhook, err error) {
	var rows []row
	err = page.Of(s.db.WithContext(ctx)).Where("NOT deleted").Find(&rows).Error
	for _, r := range rows {
		shown = append(shown, r.shown())
	}
	return shown, err
}

// Edit changes a webhook. Deliveries that wait go to the new URL.
func (s *Service) Edit(ctx context.Context, id int64, f Fields) (Webhook, error) {
	return s.EditIf(ctx, id, f, func(Webhook) error { return nil })
}

// EditIf is [Service.Edit], unless allow refuses the webhook as it stands.
func (s *Service) EditIf(ctx context.Context, id int64, f Fields, allow func(Webhook) error) (Webhook, error) {
	return s.change(ctx, id, func(r *row) error { return cmp.Or(allow(r.shown()), r.set(f)) })
}

// Delete stops a webhook at once. [Service.Dispatch] clears its deliveries away,
// since there may be any number.
func (s *Service) Delete(ctx context.Context, id int64) error {
	_, err := s.change(ctx, id, func(r *row) error {
		r.Deleted = true
		return nil
	})
	return err
}

func (s *Service) change(ctx context.Context, id int64, edit func(*row) error) (Webhook, error) {
	return database.Change(ctx, s.db, func(tx *gorm.DB) (Webhook, error) {
		r, err := find(database.Exclusive.Rows(tx, "webhooks"), id)
		if err != nil {
			return Webhook{}, err
		}
		if err := edit(&r); err != nil {
			return Webhook{}, err
		}
		return r.shown(), tx.Select("*").Updates(&r).Error
	})
}
