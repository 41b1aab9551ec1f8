package api

import (
	"context"

	"github.com/pintuan/pintuan/internal/holds"
)

// HoldRequest has the name that generated clients know it by.
type HoldRequest holds.Request

func (s *server) holdRoutes() {
	handle(s, route{pattern: "GET /deadline-hold", summary: "Say whether deadlines are held", roles: everyone},
		func(ctx context.Context, _ *struct{}) (holds.DeadlineHold, error) { return s.Holds.Current(ctx) })
	handle(s, route{pattern: "PUT /deadline-hold", summary: "Hold the deadlines of unpaid orders and teams", roles: ops},
		func(ctx context.Context, in *struct{ Body HoldRequest }) (holds.DeadlineHold, error) {
			return s.Holds.Set(ctx, actor(ctx, ""), holds.Request(in.Body))
		})
	handleDelete(s, route{pattern: "DELETE /deadline-hold", summary: "End the hold on deadlines", roles: ops},
		func(ctx context.Context, _ *struct{}) error { return s.Holds.End(ctx, actor(ctx, "")) })
}
