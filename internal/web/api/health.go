package api

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web"
)

type liveness struct {
	Status string `json:"status" enum:"ok"`
}

type readiness struct {
	Ready    bool       `json:"ready" doc:"The database takes writes and the engine runs. A timer's outage leaves a node ready."`
	Database component  `json:"database"`
	Engine   component  `json:"engine"`
	Timer    component  `json:"timer"`
	Markers  *component `json:"markers,omitempty" doc:"Redis, if it is used together with RabbitMQ."`
}

// component leaves out the text of an error, because /readyz needs no key.
type component struct {
	Name    string `json:"name,omitempty"`
	Healthy bool   `json:"healthy"`
}

func (s *server) healthRoutes() {
	huma.Register(s.huma, huma.Operation{OperationID: "healthz", Method: http.MethodGet, Path: "/healthz", Summary: "Say that the process is alive"},
		func(context.Context, *struct{}) (*reply[liveness], error) {
			return &reply[liveness]{http.StatusOK, liveness{"ok"}}, nil
		})
	huma.Register(s.huma, huma.Operation{OperationID: "readyz", Method: http.MethodGet, Path: "/readyz", Summary: "Say whether to send requests here"},
		s.ready)
	declareAlso(s.huma.OpenAPI().Paths["/readyz"].Get, http.StatusServiceUnavailable)
}

func (s *server) ready(ctx context.Context, _ *struct{}) (*reply[readiness], error) {
	health := s.Engine.Health()
	r := readiness{
		Database: component{s.DB.Name(), database.Check(ctx, s.DB) == nil},
		Engine:   component{Healthy: health.Running},
		Timer:    component{health.Timer, health.TimerErr == nil},
	}
	if health.Markers {
		r.Markers = &component{Healthy: health.MarkersErr == nil}
	}
	r.Ready = r.Database.Healthy && r.Engine.Healthy
	if !r.Ready {
		return &reply[readiness]{http.StatusServiceUnavailable, r}, nil
	}
	return &reply[readiness]{http.StatusOK, r}, nil
}

// Starting answers every request until the node has connected to its database and migrated it.
func Starting(w http.ResponseWriter, r *http.Request) {
	web.SetRequestID(w, r)
	if r.URL.Path != "/healthz" {
		web.WriteProblem(w, problem.New(problem.Unavailable, "unavailable", "the service is starting, and waits for its database"))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(liveness{"ok"}) // It fails only if the client has gone
}
