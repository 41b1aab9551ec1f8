// Package api owns the HTTP interface: routes, roles and JSON. The rules are
// elsewhere.
package api

import (
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/pintuan/pintuan/internal/web"
)

const prefix = "/api/"

type server struct {
	web.Services
	mux      *http.ServeMux
	observed http.Handler // the mux
	huma     huma.API
	scrapers scrapers
}

// huma takes these settings only as globals.
func init() {
	huma.NewError = translate
	huma.DefaultArrayNullable = false
}

// Routes adds to a mux those of the API, health, readiness and metrics. The mux
// must be served through the handler that it returns.
func Routes(mux *http.ServeMux, services web.Services) http.Handler {
	s := &server{Services: services, mux: mux, observed: services.Observe(mux)}
	for _, path := range []string{prefix, "/healthz", "/readyz", "/metrics", "/openapi.json"} {
		s.HandleFunc(path, s.noRoute)
	}
	s.HandleFunc("GET /metrics", s.scrape)

	s.huma = humago.New(s, humaConfig())
	s.healthRoutes()
	s.promotionRoutes()
	s.platformSaleRoutes()
	s.sheetRoutes()
	s.orderRoutes()
	s.teamRoutes()
	s.paymentRoutes()
	s.refundRoutes()
	s.holdRoutes()
	s.reportRoutes()
	s.eventRoutes()
	s.webhookRoutes()
	s.executorRoutes()
	s.taskRoutes()
	s.scheduleRoutes()
	s.keyRoutes()
	s.auditLogRoutes()
	describeFields(s.huma.OpenAPI().Components.Schemas)
	suitGenerators(s.huma.OpenAPI())
	return s
}

func humaConfig() huma.Config {
	config := huma.DefaultConfig("pintuan", "1")
	config.Info.Description = "The lifecycle of a mall's timed promotions."
	config.CreateHooks, config.DocsPath, config.SchemasPath = nil, "", ""
	config.Transformers = []huma.Transformer{identify}
	config.RejectUnknownQueryParameters = true // or dryrun=true would run for real
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}}
	format := huma.Format{Marshal: marshal, Unmarshal: json.Unmarshal}
	config.Formats = map[string]huma.Format{"application/json": format, "json": format} // the second is for +json, as a refusal is
	describeTypes(config.Components.Schemas)
	return config
}
