package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/web"
)

func (s *server) executorRoutes() {
	handle(s, route{pattern: "GET /executors", summary: "List executors, with their instances", roles: ops}, s.listExecutors)
	register(s, route{pattern: "PUT /executors/{name}", summary: "Create or change a remote executor", also: http.StatusCreated}, s.putExecutor)
	handle(s, route{pattern: "GET /executors/{name}", summary: "Read an executor", roles: ops}, byName(s.Executors.Get))
	handleDelete(s, route{pattern: "DELETE /executors/{name}", summary: "Delete a remote executor"},
		func(ctx context.Context, in *ByName) error { return s.Executors.Delete(ctx, in.Name) })
	handle(s, route{pattern: "POST /executors/{name}/rotate", summary: "Make a new secret. The old one signs beside it for a day"}, byName(s.Executors.Rotate))
	handle(s, route{pattern: "POST /executors/{name}/heartbeat", summary: "Count an instance as live for 90 s", roles: shop}, s.heartbeat)
}

func (s *server) listExecutors(ctx context.Context, in *Paging) (list[remote.Executor], error) {
	return listed(*in, func(x remote.Executor) int64 { return x.Position }, func(page database.Page) ([]remote.Executor, error) {
		all, err := s.Executors.List(ctx)
		return slices.DeleteFunc(all, func(x remote.Executor) bool { return x.Position <= page.After }), err
	})
}

func (s *server) putExecutor(ctx context.Context, in *struct {
	ByName
	Body remote.Settings
}) (*reply[remote.Executor], error) {
	x, err := s.Executors.Put(ctx, in.Name, in.Body)
	return stored(x, x.Secret != "", err)
}

func (s *server) heartbeat(ctx context.Context, in *struct {
	ByName
	Body remote.Heartbeat
}) (remote.Instance, error) {
	if err := web.Caller(ctx).Allow(in.Name); err != nil {
		return remote.Instance{}, err
	}
	return s.Executors.Beat(ctx, remote.Standard, in.Name, in.Body)
}
