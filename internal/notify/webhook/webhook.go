// Package webhook delivers events to the shop's URLs and chats.
//
// Each webhook follows the feed with its own cursor, and has its own executors and connections. So a receiver that hangs delays no other.
// One task makes the first attempts of a page of deliveries, and a delivery that fails gets a task of its own.
package webhook

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/metrics"
	"github.com/pintuan/pintuan/internal/notify/chat"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// maxWebhooks limits the cost of an event and of an idle node, because each webhook has its own sweeps.
const maxWebhooks = 50

// Service stores webhooks and delivers events to them.
type Service struct {
	db     *database.DB
	tasks  *trigger.TimeTrigger
	client signed.Client // for chats
	// publicURL is the console's address, or empty.
	publicURL string
	meters    *metrics.Metrics
	shares    shares

	mu      sync.Mutex
	senders map[int64]*sender // by webhook, for those whose executors this node has
}

// New returns a service whose deliveries run on an engine.
func New(db *database.DB, tasks *trigger.TimeTrigger, publicURL string, meters *metrics.Metrics) *Service {
	return &Service{db: db, tasks: tasks, client: signed.NewClient(), publicURL: publicURL, meters: meters}
}

func (s *Service) now() instant.Time { return instant.Of(s.tasks.Now()) }

// Webhook is a URL that events are sent to.
type Webhook struct {
	ID          int64         `json:"id"`
	URL         string        `json:"url" doc:"A chat's is a secret, and shows only its host."`
	Format      Format        `json:"format" enum:"standard,dingtalk,wecom,feishu,slack"`
	Language    chat.Language `json:"language,omitempty" enum:"en,zh"`
	Events      []events.Type `json:"events" gorm:"serializer:json" doc:"Empty for all, or for a chat's trouble."`
	Secret      string        `json:"secret,omitempty" doc:"A standard webhook's. Shown once, on creation or rotation."`
	CreatedAt   instant.Time  `json:"created_at"`
	Disabled    bool          `json:"disabled" doc:"It is sent nothing, and misses nothing. A reply of 410 sets this."`
	Concurrency int64         `json:"concurrency" doc:"Calls at once, on each node. 0 if it follows how well the receiver answers."`
	Replaying   bool          `json:"replaying" gorm:"-" doc:"A replay has events left to queue."`
}

// row is a webhook as it is stored. The migrations describe the columns.
type row struct {
	Webhook
	Deleted                                bool
	FeedCursor, ReplayCursor, ReplayEnd    int64
	ProbeCursor, LastPage                  int64
	ReplaySince, NextCallAt, NextMessageAt instant.Time
	Retired                                signed.Retired `gorm:"serializer:json"`
	BotSecret                              string
	Health
}

func (row) TableName() string { return "webhooks" }

// existing starts a query of the webhooks that have not been deleted.
func existing(db *gorm.DB) *gorm.DB { return db.Model(&row{}).Where("NOT deleted") }

func (r row) replaying() bool { return r.ReplayCursor < r.ReplayEnd }

func (r row) shown() Webhook {
	r.Secret, r.Replaying = "", r.replaying()
	if r.bot() != nil {
		r.URL = masked(r.URL)
	}
	return r.Webhook
}

// Create makes a webhook that gets the events from now on, and returns it with its secret.
func (s *Service) Create(ctx context.Context, f Fields) (Webhook, error) {
	fresh := row{Webhook: Webhook{Format: Standard, Events: []events.Type{}, CreatedAt: s.now()}}
	if err := fresh.set(f); err != nil {
		return Webhook{}, err
	}
	if fresh.Format == Standard {
		fresh.Secret = signed.NewSecret()
	}
	if err := events.Publish(ctx, s.db, s.meters.Published); err != nil { // This puts all earlier events behind the new cursor.
		return Webhook{}, err
	}
	return database.Change(ctx, s.db, func(tx *gorm.DB) (_ Webhook, err error) {
		r := fresh
		// Locking the end of the feed also keeps two creations from counting the webhooks at once.
		if r.FeedCursor, err = events.End(database.Exclusive.Rows(tx, "counters")); err != nil {
			return Webhook{}, err
		}
		var count int64
		if err := existing(tx).Count(&count).Error; err != nil {
			return Webhook{}, err
		}
		if count >= maxWebhooks {
			return Webhook{}, problem.Refuse("limit_exceeded", "there can be at most %d webhooks", maxWebhooks)
		}
		if err := tx.Create(&r).Error; err != nil {
			return Webhook{}, err
		}
		return r.revealed(), auditlog.Record(tx, s.subject(r), nil, r.fields())
	})
}

func (r row) revealed() Webhook {
	shown := r.shown()
	shown.Secret = r.Secret
	return shown
}

func (s *Service) subject(r row) auditlog.Subject {
	return auditlog.Subject{Kind: auditlog.Webhook, Name: fmt.Sprintf("%.200s (#%d)", masked(r.URL), r.ID), At: s.now()}
}

// Rotate gives a standard webhook a new secret, and returns it. For a day, calls are signed with the old secret too.
func (s *Service) Rotate(ctx context.Context, id int64) (Webhook, error) {
	r, err := s.change(ctx, id, func(r *row) error {
		if r.bot() != nil {
			return problem.Refuse("no_secret", "a chat's secret is its bot's: change it there, and then here")
		}
		return r.Retired.Rotate(&r.Secret, s.now())
	})
	return r.revealed(), err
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

// Edit changes a webhook. If the URL changes, the waiting deliveries go to the new one.
func (s *Service) Edit(ctx context.Context, id int64, f Fields) (Webhook, error) {
	return s.EditIf(ctx, id, f, func(Webhook) error { return nil })
}

// EditIf is [Service.Edit], but allow sees the present webhook first and may refuse.
func (s *Service) EditIf(ctx context.Context, id int64, f Fields, allow func(Webhook) error) (Webhook, error) {
	r, err := s.change(ctx, id, func(r *row) error { return cmp.Or(allow(r.shown()), r.set(f)) })
	return r.shown(), err
}

// Delete stops a webhook at once. [Service.Dispatch] deletes its deliveries later, because there may be very many.
func (s *Service) Delete(ctx context.Context, id int64) error {
	_, err := s.change(ctx, id, func(r *row) error {
		r.Deleted = true
		return nil
	})
	return err
}

func (s *Service) change(ctx context.Context, id int64, edit func(*row) error) (row, error) {
	return database.Change(ctx, s.db, func(tx *gorm.DB) (row, error) {
		old, err := find(database.Exclusive.Rows(tx, "webhooks"), id)
		if err != nil {
			return old, err
		}
		r := old
		if err := edit(&r); err != nil {
			return old, err
		}
		switch {
		case r.Deleted:
			err = auditlog.Record(tx, s.subject(r), old.fields(), nil)
		case r.Secret != old.Secret:
			err = auditlog.RecordAction(tx, s.subject(r), auditlog.Rotated)
		default:
			err = auditlog.Record(tx, s.subject(r), old.fields(), r.fields())
		}
		if err != nil {
			return old, err
		}
		return r, tx.Select("*").Updates(&r).Error
	})
}
