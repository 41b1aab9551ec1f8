package api

import (
	"context"
	"net/http"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/trigger"
)

// ByKey is the path of a task.
type ByKey struct {
	Executor string `path:"executor" maxLength:"128"`
	Key      string `path:"key" maxLength:"255"`
}

func (s *server) taskRoutes() {
	handle(s, route{pattern: "GET /tasks", summary: "List tasks", roles: opsAndShop}, s.listTasks)
	register(s, route{pattern: "PUT /tasks/{executor}/{key}", summary: "Add or edit a remote executor's task", roles: opsAndShop, also: http.StatusCreated}, s.putTask)
	handle(s, route{pattern: "POST /tasks/{executor}/{key}/result", summary: "Give the result of a call that was accepted", roles: opsAndShop}, s.reportResult)
	handle(s, route{pattern: "GET /tasks/{executor}/{key}", summary: "Read a task", roles: opsAndShop},
		func(ctx context.Context, in *ByKey) (events.Task, error) {
			return s.Tasks.Get(ctx, web.Caller(ctx).Grant, in.Executor, in.Key)
		})
	handleDelete(s, route{pattern: "DELETE /tasks/{executor}/{key}", summary: "Cancel a remote executor's task", roles: opsAndShop},
		func(ctx context.Context, in *ByKey) error {
			return s.Tasks.Cancel(ctx, web.Caller(ctx).Grant, in.Executor, in.Key)
		})
	handle(s, route{pattern: "POST /tasks/{executor}/{key}/retry", summary: "Retry a dead task", roles: opsAndShop},
		func(ctx context.Context, in *ByKey) (events.Task, error) {
			return s.Tasks.RetryKey(ctx, web.Caller(ctx).Grant, in.Executor, in.Key)
		})
	handle(s, route{pattern: "POST /tasks/{id}/retry", summary: "Retry a dead task by its id, if several have had its key", roles: opsAndShop},
		func(ctx context.Context, in *ByID) (events.Task, error) {
			return s.Tasks.Retry(ctx, web.Caller(ctx).Grant, in.ID)
		})
	handle(s, route{pattern: "POST /tasks/{id}/dismiss", summary: "Make a dead task cancelled", roles: opsAndShop},
		func(ctx context.Context, in *ByID) (events.Task, error) {
			return s.Tasks.Dismiss(ctx, web.Caller(ctx).Grant, in.ID)
		})
}

func (s *server) listTasks(ctx context.Context, in *struct {
	Paging
	Executor []string        `query:"executor,explode" maxLength:"128"`
	State    []trigger.State `query:"state,explode" enum:"SCHEDULED,RUNNING,DONE,CANCELLED,DEAD"`
	Overdue  bool            `query:"overdue" doc:"Only those that still wait although their time has come."`
}) (list[events.Task], error) {
	filters := perValue([]trigger.Filter{{Overdue: in.Overdue}}, in.Executor, func(f *trigger.Filter) *string { return &f.Executor })
	filters = perValue(filters, in.State, func(f *trigger.Filter) *trigger.State { return &f.State })
	return listedAny(in.Paging, filters, func(t events.Task) int64 { return t.ID }, func(f trigger.Filter, page database.Page) ([]events.Task, error) {
		f.AfterID, f.Limit = page.After, page.Limit
		return s.Tasks.List(ctx, web.Caller(ctx).Grant, f)
	})
}

func (s *server) putTask(ctx context.Context, in *struct {
	ByKey
	Idempotent
	Body tasks.DelayedTask
}) (*reply[events.Task], error) {
	if err := s.Tasks.Learn(ctx, in.Executor); err != nil {
		return nil, err
	}
	return once(ctx, s, in.Idempotent, putTaskOperation, in, func(tx *gorm.DB) (*reply[events.Task], error) {
		return stored(s.Tasks.Put(tx, web.Caller(ctx).Grant, in.Executor, in.Key, in.Body))
	})
}

// callResult gives the type its name in the OpenAPI document.
type callResult remote.Result

type callReceipt struct {
	Counted bool `json:"counted" doc:"False if the call had ended already, by an earlier result, its timeout or a kill. Either way, do not send it again."`
}

func (s *server) reportResult(ctx context.Context, in *struct {
	ByKey
	Body callResult
}) (callReceipt, error) {
	if err := web.Caller(ctx).Allow(in.Executor); err != nil {
		return callReceipt{}, err
	}
	counted, err := s.Executors.Report(ctx, in.Executor, in.Key, remote.Result(in.Body))
	return callReceipt{counted}, err
}
