package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
)

// Identity gives a grant its name in the OpenAPI document, which generated clients rely on.
type Identity auth.Grant

type keyEdit struct {
	RateLimit   *int64        `json:"rate_limit,omitempty" minimum:"0" maximum:"1000000" doc:"Requests a second on each node. 0 is no limit."`
	ExpiresAt   *instant.Time `json:"expires_at,omitempty" doc:"An empty string means that the key never expires."`
	SignInLinks *bool         `json:"sign_in_links,omitempty" doc:"For the shop role. Taking it away ends the key's links, and the sign-ins that they gave."`
}

func (s *server) keyRoutes() {
	handle(s, route{pattern: "POST /keys", summary: "Make a key", status: http.StatusCreated},
		func(ctx context.Context, in *struct{ Body Identity }) (auth.Key, error) {
			return s.Keys.Create(ctx, auth.Grant(in.Body))
		})
	handle(s, route{pattern: "GET /keys", summary: "List keys"}, listAll(s.Keys.List, func(k auth.Key) int64 { return k.ID }))
	handle(s, route{pattern: "PATCH /keys/{id}", summary: "Change a key's rate limit, expiry or sign_in_links"},
		func(ctx context.Context, in *struct {
			ByID
			Body keyEdit
		}) (auth.Key, error) {
			return s.Keys.Limit(ctx, in.ID, func(old auth.Limits) (auth.Limits, error) {
				return auth.Limits{
					RateLimit: *cmp.Or(in.Body.RateLimit, &old.RateLimit), ExpiresAt: *cmp.Or(in.Body.ExpiresAt, &old.ExpiresAt),
					SignInLinks: *cmp.Or(in.Body.SignInLinks, &old.SignInLinks),
				}, nil
			})
		})
	handleDelete(s, route{pattern: "DELETE /keys/{id}", summary: "Revoke a key"},
		func(ctx context.Context, in *ByID) error { return s.Keys.Revoke(ctx, in.ID) })
}
