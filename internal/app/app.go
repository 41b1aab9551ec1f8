// Package app wires a node together. Tests start the same wiring as the binary.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/executors"
	"github.com/pintuan/pintuan/internal/api"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/groupbuy"
	"github.com/pintuan/pintuan/internal/idempotency"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/metrics"
	"github.com/pintuan/pintuan/internal/webhook"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// App is one node.
type App struct {
	api.Services
	Handler http.Handler
}

// New wires a node on a migrated database. engine may bring a timer, a clock, a
// logger, and an OnFire to call besides the node's own.
func New(db *database.DB, cfg config.Config, engine trigger.Options) *App {
	meters := metrics.New()
	watcher := engine.OnFire
	engine.OnFire = func(f trigger.Firing) {
		if meters.Fired(f); watcher != nil {
			watcher(f)
		}
	}
	engine.OnFinish = events.RecordDead
	engine.Logger = cmp.Or(engine.Logger, slog.Default())
	engine.SweepInterval, engine.Retention, engine.Grace = cfg.SweepInterval, cfg.Retention, Grace
	tasks := trigger.New(db.DB, engine)
	executors.Register(db, tasks)
	meters.Watch(db.DB, tasks)

	a := &App{Services: api.Services{
		DB:         db,
		Tasks:      tasks,
		Promotions: promotion.New(tasks),
		Sales:      groupbuy.New(db, tasks),
		Webhooks:   webhook.New(db, tasks),
		Keys:       auth.Keys{DB: db, Now: tasks.Now, AdminKey: cfg.AdminKey},
		Metrics:    meters.Handler(),
		Log:        engine.Logger,
	}}
	a.Handler = a.handler()
	return a
}

// Run does the node's background work until ctx ends.
func (a *App) Run(ctx context.Context) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { a.repeat(ctx, "publishing events", events.PublishEvery, a.Publish) })
	wg.Go(func() { a.repeat(ctx, "dispatching webhooks", events.PublishEvery, a.Webhooks.Dispatch) })
	wg.Go(func() {
		a.repeat(ctx, "pruning replies", time.Hour, func(ctx context.Context) error {
			return idempotency.Prune(ctx, a.DB, instant.Of(a.Tasks.Now()))
		})
	})
	return a.Tasks.Run(ctx)
}

// Publish puts committed events into the feed.
func (a *App) Publish(ctx context.Context) error { return events.Publish(ctx, a.DB) }

// repeat does a duty until ctx ends, and logs when it starts and stops failing.
func (a *App) repeat(ctx context.Context, what string, every time.Duration, duty func(context.Context) error) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		bounded, cancel := context.WithTimeout(ctx, time.Minute)
		err := duty(bounded)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			a.Log.Error(what+" fails", "error", err)
		} else if err == nil && failing {
			a.Log.Info(what + " works again")
		}
		failing = err != nil
	}
}
