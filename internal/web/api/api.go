// Package api declares the routes of the HTTP API: their roles, their requests and their replies.
// The rules are in the services that the routes call.
package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/danielgtaylor/huma/v2/queryparam"
	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web"
)

type server struct {
	web.Services
	huma huma.API
}

// Routes adds the routes of the API, health, readiness and metrics.
func Routes(root web.Group, services web.Services) {
	group := root.Group(func(c *gin.Context) {
		c.Request.Header.Del("Content-Type") // A body is JSON, even if curl calls it a form.
	})
	s := &server{services, huma.NewAPI(humaConfig(), adapter{group: group})}
	for _, pattern := range []string{"/api/", "/healthz", "/readyz", "/metrics", "/openapi.json"} {
		group.NoRoute(pattern, noRoute)
	}
	group.Handle("GET /metrics", s.RequireScraper(), gin.WrapH(s.Metrics.Handler()))
	s.healthRoutes()
	s.promotionRoutes()
	s.platformSaleRoutes()
	s.sheetRoutes()
	s.orderRoutes()
	s.cartRoutes()
	s.buyerRoutes()
	s.steeringRoutes()
	s.teamRoutes()
	s.paymentRoutes()
	s.refundRoutes()
	s.statementRoutes()
	s.holdRoutes()
	s.reportRoutes()
	s.liveRoutes()
	s.eventRoutes()
	s.webhookRoutes()
	s.executorRoutes()
	s.taskRoutes()
	s.scheduleRoutes()
	s.keyRoutes()
	s.signInLinkRoutes()
	s.auditLogRoutes()
	describeFields(s.huma.OpenAPI().Components.Schemas)
	suitGenerators(s.huma.OpenAPI())
}

func noRoute(c *gin.Context) {
	if c.Writer.Header().Get("Allow") == "" {
		web.WriteProblem(c.Writer, problem.NotFound("there is no such route"))
		return
	}
	web.WriteProblem(c.Writer, web.NewProblem(http.StatusMethodNotAllowed, problem.Cause{Code: "method_not_allowed", Message: "this route has no such method"}))
}

// humaConfig holds all our settings of huma. Its global settings belong to the program that embeds the service.
func humaConfig() huma.Config {
	config := huma.DefaultConfig("pintuan", "1")
	config.Info.Description = "The lifecycle of a mall's timed promotions."
	config.CreateHooks, config.DocsPath, config.SchemasPath = nil, "", ""
	config.RejectUnknownQueryParameters = true // Otherwise a misspelt dry_run would import for real.
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}}
	format := huma.Format{Marshal: new(offerWriter).marshal, Unmarshal: unmarshal}
	config.Formats = map[string]huma.Format{"application/json": format, "json": format} // The second is for application/problem+json.
	describeTypes(config.Components.Schemas)
	return config
}

// adapter puts huma's operations on a group. humagin.New would put them on gin directly, with no route labels,
// no HEAD and no gin middleware for a single route.
type adapter struct {
	http.Handler // It is nil, because requests come through the engine.
	group        web.Group
}

// middlewareKey is where an operation's Metadata has the function that returns its gin middleware.
const middlewareKey = "middleware"

func (a adapter) Handle(op *huma.Operation, handler func(huma.Context)) {
	var chain gin.HandlersChain
	if middleware, ok := op.Metadata[middlewareKey].(func(*huma.Operation) gin.HandlersChain); ok {
		chain = middleware(op)
	}
	a.group.Handle(op.Method+" "+op.Path, append(chain, func(c *gin.Context) { handler(bareSwitches{humagin.NewContext(op, c)}) })...)
}

// bareSwitches reads a query parameter that has no "=", such as ?dry_run, as true. gin reads it as absent.
type bareSwitches struct{ humaContext }

// humaContext renames the embedded field, which would otherwise hide the method Context.
type humaContext = huma.Context

func (c bareSwitches) Query(name string) string { return queryparam.Get(c.URL().RawQuery, name) }

func (c bareSwitches) Unwrap() huma.Context { return c.humaContext }
