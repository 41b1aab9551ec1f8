// Package app wires a node together. Tests start the same wiring as the binary.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/executors"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/metrics"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/web/api"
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
	var schedules *schedule.Service // which needs the engine first
	engine.OnFinish = func(tx *gorm.DB, finished []trigger.Task) error {
		if err := schedules.Finish(tx, finished); err != nil {
			return err
		}
		return events.RecordDead(tx, finished)
	}
	engine.Logger = cmp.Or(engine.Logger, slog.Default())
	engine.SweepInterval, engine.Grace = cfg.SweepInterval, Grace
	tasks := trigger.New(db.DB, engine)
	schedules = schedule.New(db, tasks)
	executors.Register(db, tasks)
	meters.Watch(db.DB, tasks)

	a := &App{Services: api.Services{
		DB:         db,
		Tasks:      tasks,
		Promotions: promotion.New(tasks),
		Sales:      orders.New(db, tasks),
		Webhooks:   webhook.New(db, tasks),
		Executors:  remote.New(db, tasks),
		Schedules:  schedules,
		Keys:       auth.Keys{DB: db, Now: tasks.Now, AdminKey: cfg.AdminKey},
		Metrics:    meters.Handler(),
		Log:        engine.Logger,
	}}
	a.registerJobs(cfg.Retention, meters)
	a.Handler = a.handler()
	return a
}

// Run does the node's background work until ctx ends.
func (a *App) Run(ctx context.Context) error {
	if err := waitForDatabase(ctx, a.Log, func() error { return a.Prepare(ctx) }); err != nil && ctx.Err() == nil {
		return err
	}
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { a.repeat(ctx, "publishing events", events.PublishEvery, a.Publish) })
	wg.Go(func() { a.repeat(ctx, "dispatching webhooks", events.PublishEvery, a.Webhooks.Dispatch) })
	wg.Go(func() { a.repeat(ctx, "reading remote executors", time.Second, a.Executors.Sync) })
	wg.Go(func() { a.repeat(ctx, "repairing schedules", time.Minute, a.Schedules.Repair) })
	return a.Tasks.Run(ctx)
}

// Publish puts committed events into the feed.
func (a *App) Publish(ctx context.Context) error { return events.Publish(ctx, a.DB) }

// repeat does some work until ctx ends, and logs when it starts and stops failing.
func (a *App) repeat(ctx context.Context, what string, every time.Duration, work func(context.Context) error) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		bounded, cancel := context.WithTimeout(ctx, time.Minute)
		err := work(bounded)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			a.Log.Error(what+" fails", "error", err)
		} else if err == nil && failing {
			a.Log.Info(what + " works again")
		}
		failing = err != nil
	}
}
