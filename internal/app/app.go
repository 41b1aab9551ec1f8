// Package app wires a node together. Tests start the same wiring as the binary.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/executors"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/erasure"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/housekeeping"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/live"
	"github.com/pintuan/pintuan/internal/metrics"
	"github.com/pintuan/pintuan/internal/nodes"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/api"
	"github.com/pintuan/pintuan/internal/web/console"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/internal/web/xxl"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// Grace is how long a stopping node waits for its running requests and tasks.
const Grace = 10 * time.Second

// App is one node.
type App struct {
	web.Services
	Handler http.Handler

	closeTimer func() error // set by [Open]
}

// New wires a node on a migrated database.
func New(db *database.DB, cfg config.Config, options trigger.Options) *App {
	services := Services(db, cfg, options)
	return &App{Services: services, Handler: Routes(services)}
}

// Services builds each service once, for a node or for a command. The options may
// bring a timer, a clock, a logger, and an OnFire to call besides the node's own.
func Services(db *database.DB, cfg config.Config, options trigger.Options) web.Services {
	meters := metrics.New()
	watcher := options.OnFire
	options.OnFire = func(f trigger.Firing) {
		meters.Fired(f)
		if watcher != nil {
			watcher(f)
		}
	}
	var (
		schedules *schedule.Service // The engine's hooks use these, and they are built on the engine.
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

	promotions := promotion.New(engine, promotion.Settings{ReviewMerchants: cfg.ReviewMerchants, TimeZone: cfg.TimeZone})
	deadlineHolds := holds.New(db, engine)
	node := nodes.New(db, engine, deadlineHolds)
	orderService := orders.New(db, engine, promotions, node)
	reportService := reports.New(db, engine.Now, promotions)
	executors.Register(db, engine, promotions, orderService, deadlineHolds)
	keys := auth.NewKeys(db, engine.Now, cfg.AdminKey)
	s := web.Services{
		DB:         db,
		Engine:     engine,
		Promotions: promotions,
		Orders:     orderService,
		Erasures:   erasure.Service{DB: db, Now: engine.Now},
		Storefront: storefront.New(db, engine.Now, orderService),
		Reports:    reportService,
		Holds:      deadlineHolds,
		Node:       node,
		Sheets:     sheet.New(db, promotions, reportService),
		Webhooks:   webhook.New(db, engine, cfg.PublicURL, meters),
		Executors:  remotes,
		Schedules:  schedules,
		Tasks:      tasks.New(db, engine, remotes),
		Keys:       keys,
		Links:      auth.NewLinks(keys),
		Users:      auth.Users{DB: db, Now: engine.Now},
		Metrics:    meters,
		Limits:     limits.New(database.Writers(db), database.Readers(db)),
		Log:        options.Logger,
		Settings:   cfg,
	}
	s.Live = live.New(db, engine, schedules, s.Webhooks)
	meters.Watch(metrics.Sources{
		DB: db, Engine: engine, DisabledWebhooks: s.Webhooks.CountDisabled, FailingWebhooks: s.Webhooks.CountFailing, WebhookLag: s.Webhooks.Lag,
		StuckRefunds: func(ctx context.Context) (int64, int64, error) {
			stuck, err := reportService.Stuck(ctx)
			return stuck.RefundsFailed, stuck.RefundsOverdue, err
		},
		DeadlinesHeld: func(ctx context.Context) (bool, error) {
			hold, err := deadlineHolds.Current(ctx)
			return hold.Until != 0, err
		},
	})
	housekeeping.Jobs{
		DB: db, Engine: engine, Schedules: schedules, Executors: remotes, Webhooks: s.Webhooks, Links: s.Links, Erasures: s.Erasures,
		Retention: cfg.Retention, EventRetention: cfg.EventRetention,
	}.Register(meters)
	return s
}

// Routes returns the handler of the API, the console, and the routes for XXL-JOB's executors.
func Routes(services web.Services) http.Handler {
	return web.NewHandler(services, api.Routes, xxl.Routes, console.Routes)
}
