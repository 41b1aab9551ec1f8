package api

import (
	"context"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/trigger"
)

func (s *server) taskRoutes() {
	handle(s, route{pattern: "GET /tasks", summary: "List tasks", roles: roles{auth.Ops}}, s.listTasks)
}

func (s *server) listTasks(ctx context.Context, in *struct {
	Paging
	Executor string        `query:"executor" maxLength:"128"`
	State    trigger.State `query:"state" enum:"SCHEDULED,RUNNING,DONE,CANCELLED,DEAD"`
	Overdue  bool          `query:"overdue" doc:"Only those that still wait although their time has come."`
}) (list[events.Task], error) {
	return listed(in.Paging, func(t events.Task) int64 { return t.ID }, func(page database.Page) (shown []events.Task, err error) {
		filter := trigger.Filter{Executor: in.Executor, State: in.State, Overdue: in.Overdue, AfterID: page.After, Limit: page.Limit}
		tasks, err := s.Tasks.List(s.DB.WithContext(ctx), filter)
		for _, task := range tasks {
			shown = append(shown, events.TaskOf(task))
		}
		return shown, err
	})
}
