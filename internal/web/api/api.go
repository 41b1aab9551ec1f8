// Package api owns the HTTP interface: routes, roles and JSON. The rules are
// elsewhere.
package api

import (
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// Services are what the routes call.
type Services struct {
	DB         *database.DB
	Tasks      *trigger.TimeTrigger
	Promotions *promotion.Service
	Sales      *orders.Service
	Webhooks   *webhook.Service
	Executors  *remote.Service
	Schedules  *schedule.Service
	Keys       auth.Keys
	Metrics    http.Handler
	Log        *slog.Logger
}

type server struct {
	Services
	huma huma.API
}

// gin and huma take these settings only as globals.
func init() {
	gin.SetMode(gin.ReleaseMode)
	huma.NewError = translate
	huma.ValidateStrictCasing = true // or "NAME" would get past name's bounds
	huma.DefaultArrayNullable = false
}

// New returns the handler of the API, health, readiness and metrics.
func New(services Services) http.Handler {
	router := gin.New()
	router.UseEscapedPath, router.UnescapePathValues = true, false // a key may hold a slash, or a plus
	router.RedirectTrailingSlash, router.HandleMethodNotAllowed = false, true
	s := &server{Services: services}
	router.Use(gin.CustomRecoveryWithWriter(nil, s.recovered), prepare)
	router.NoRoute(func(c *gin.Context) { writeProblem(c.Writer, problem.NotFound("there is no such route")) })
	router.NoMethod(func(c *gin.Context) {
		newProblem(http.StatusMethodNotAllowed, problem.List{{Code: "method_not_allowed", Message: "this route has no such method"}}).write(c.Writer)
	})
	router.GET("/metrics", gin.WrapH(s.Metrics))

	s.huma = humagin.New(router, humaConfig())
	s.healthRoutes()
	s.promotionRoutes()
	s.sheetRoutes()
	s.saleRoutes()
	s.eventRoutes()
	s.webhookRoutes()
	s.executorRoutes()
	s.taskRoutes()
	s.scheduleRoutes()
	s.keyRoutes()
	return router
}

func humaConfig() huma.Config {
	config := huma.DefaultConfig("pintuan", "1")
	config.Info.Description = "The lifecycle of group-buy promotions."
	config.CreateHooks, config.DocsPath, config.SchemasPath = nil, "", ""
	config.RejectUnknownQueryParameters = true // or dryrun=true would run for real
	config.Formats = map[string]huma.Format{"application/json": strictJSON, "json": strictJSON}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}}
	describeInstants(config.Components.Schemas)
	return config
}

// prepare makes a request what the routes expect.
func prepare(c *gin.Context) {
	c.Header("X-Content-Type-Options", "nosniff")
	c.Request.Header.Del("Content-Type") // bodies are JSON, whatever curl calls them
	_, err := url.ParseQuery(c.Request.URL.RawQuery)
	for i := 0; err == nil && i < len(c.Params); i++ {
		c.Params[i].Value, err = url.PathUnescape(c.Params[i].Value)
	}
	if err != nil {
		writeProblem(c.Writer, problem.New(problem.Unreadable, "unreadable", "the URL is malformed: %v", err))
		c.Abort()
	}
}

func (s *server) recovered(c *gin.Context, cause any) {
	s.Log.Error("request panicked", "route", c.FullPath(), "cause", cause, "stack", string(debug.Stack()))
	internalProblem().write(c.Writer)
	c.Abort()
}
