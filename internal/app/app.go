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
	"github.com/pintuan/pintuan/internal/batch"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/metrics"
	"github.com/pintuan/pintuan/internal/nodes"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/search"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// Grace is how long a stopping node gives the requests and tasks in hand.
const Grace = 10 * time.Second

// App is one node.
type App struct {
	web.Services
	Handler http.Handler
}

// New wires a node on a migrated database. options may bring a timer, a clock, a
// logger, and an OnFire to call besides the node's own.
func New(db *database.DB, cfg config.Config, options trigger.Options) *App {
	meters := metrics.New()
	watcher := options.OnFire
	options.OnFire = func(f trigger.Firing) {
		meters.Fired(f)
		if watcher != nil {
			watcher(f)
		}
	}
	var (
		schedules *schedule.Service // these need the engine first
		remotes   *remote.Service
	)
	options.BeforeFinish = schedule.BeforeFinish
	options.OnFinish = func(tx *gorm.DB, finished []trigger.Task) error {
		if err := remotes.Finish(tx, finished); err != nil {
			return err
		}
		if err := schedules.Finish(tx, finished); err != nil {
			return err
		}
		return events.RecordDead(tx, finished)
	}
	options.Logger = cmp.Or(options.Logger, slog.Default())
	options.SweepInterval, options.Grace = cfg.SweepInterval, Grace
	engine := trigger.New(db.DB, options)
	schedules = schedule.New(db, engine, cmp.Or(cfg.TimeZone, "UTC"))
	remotes = remote.New(db, engine, schedules, cfg.XXLAccessToken, meters.Failed)
	meters.Watch(db, engine)

	promotions, deadlineHolds := promotion.New(engine), holds.New(db, engine)
	node := nodes.New(db, engine, deadlineHolds)
	sales := orders.New(db, engine, promotions, node)
	executors.Register(db, engine, promotions, sales, deadlineHolds)
	promotions.ReviewMerchants, promotions.TimeZone = cfg.ReviewMerchants, cfg.TimeZone
	meters.WatchRefunds(func(ctx context.Context) (int64, int64, error) {
		stuck, err := sales.Stuck(ctx)
		return stuck.RefundsFailed, stuck.RefundsOverdue, err
	})
	a := &App{Services: web.Services{
		DB:         db,
		Engine:     engine,
		Promotions: promotions,
		Orders:     sales,
		Holds:      deadlineHolds,
		Node:       node,
		Search:     search.Service{DB: db, Promotions: promotions, Orders: sales},
		Sheets:     sheet.New(db, promotions),
		Webhooks:   webhook.New(db, engine, cfg.PublicURL, meters),
		Executors:  remotes,
		Schedules:  schedules,
		Tasks:      tasks.New(db, engine, remotes),
		Keys:       auth.Keys{DB: db, Now: engine.Now, AdminKey: cfg.AdminKey, Checks: new(batch.Queues[string, *auth.Key])},
		Users:      auth.Users{DB: db, Now: engine.Now},
		Metrics:    meters,
		Limits:     limits.New(database.Writers(db)),
		Log:        options.Logger,
		Settings:   cfg,
	}}
	meters.WatchWebhooks(a.Webhooks.CountDisabled)
	meters.WatchFailingWebhooks(a.Webhooks.CountFailing)
	meters.WatchHold(func(ctx context.Context) (bool, error) {
		hold, err := deadlineHolds.Current(ctx)
		return hold.Until != 0, err
	})
	a.registerJobs()
	a.Handler = Routes(a.Services)
	return a
}

// Run does the node's background work until ctx ends.
func (a *App) Run(ctx context.Context) error {
	for _, step := range []func(context.Context) error{a.Node.Heartbeat, a.Prepare, a.Node.Watch} {
		if err := WaitForDatabase(ctx, a.Log, func() error { return step(ctx) }); err != nil && ctx.Err() == nil {
			return err
		}
	}
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { a.repeat(ctx, "watching for pauses", nodes.WatchEvery, a.Node.Watch) })
	wg.Go(func() {
		a.repeat(ctx, "writing the heartbeat", nodes.HeartbeatEvery, a.Node.Heartbeat)
		_ = a.Node.Stop(ctx) // if this fails, the other nodes wait a few seconds for this one
	})
	wg.Go(func() {
		a.repeat(ctx, "writing to the database", database.CheckEvery, func(ctx context.Context) error { return database.Check(ctx, a.DB) })
	})
	wg.Go(func() { a.repeat(ctx, "publishing events", events.PublishEvery, a.Publish) })
	wg.Go(func() { a.repeat(ctx, "dispatching webhooks", events.PublishEvery, a.Webhooks.Dispatch) })
	wg.Go(func() { a.repeat(ctx, "reading remote executors", time.Second, a.Executors.Sync) })
	wg.Go(func() { a.repeat(ctx, "watching remote calls", remote.WatchEvery, a.Executors.Watch) })
	wg.Go(func() { a.repeat(ctx, "repairing schedules", time.Minute, a.Schedules.Repair) })
	return a.Engine.Run(ctx)
}

// Publish puts committed events into the feed.
func (a *App) Publish(ctx context.Context) error {
	return events.Publish(ctx, a.DB, a.Metrics.Published)
}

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
