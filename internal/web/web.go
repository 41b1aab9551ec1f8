// Package web owns the gin engine and its middleware, which the API, the console and XXL-JOB's routes share.
package web

import (
	"log/slog"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/erasure"
	"github.com/pintuan/pintuan/internal/holds"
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
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// Services are what the routes and the pages call.
type Services struct {
	DB         *database.DB
	Engine     *trigger.TimeTrigger
	Promotions *promotion.Service
	Orders     *orders.Service
	Erasures   erasure.Service
	Storefront *storefront.Service
	Reports    *reports.Service
	Live       *live.Service
	Holds      *holds.Service
	Node       *nodes.Node
	Sheets     sheet.Service
	Webhooks   *webhook.Service
	Executors  *remote.Service
	Schedules  *schedule.Service
	Tasks      *tasks.Service
	Keys       auth.Keys
	Users      auth.Users
	Links      auth.Links
	Metrics    *metrics.Metrics
	Limits     *limits.Limits
	Patience   Patience
	Log        *slog.Logger
	Settings   config.Config
}
