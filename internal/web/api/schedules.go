package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/web"
)

func (s *server) scheduleRoutes() {
	handle(s, route{pattern: "GET /schedules", summary: "List schedules, with their next firings", roles: ops},
		listAll(s.Schedules.List, func(sch schedule.Schedule) int64 { return sch.ID }))
	register(s, route{pattern: "PUT /schedules/{name}", summary: "Create or change a schedule", roles: ops, also: http.StatusCreated}, s.putSchedule)
	handle(s, route{pattern: "GET /schedules/{name}", summary: "Read a schedule", roles: ops}, byName(s.Schedules.Get))
	handleDelete(s, route{pattern: "DELETE /schedules/{name}", summary: "Delete a schedule", roles: ops},
		func(ctx context.Context, in *ByName) error { return s.Schedules.Delete(ctx, in.Name) })
	handle(s, route{pattern: "POST /schedules/{name}/pause", summary: "Stop a schedule from firing", roles: ops}, byName(s.Schedules.Pause))
	handle(s, route{pattern: "POST /schedules/{name}/resume", summary: "Let a schedule fire again", roles: ops}, byName(s.Schedules.Resume))
	handle(s, route{pattern: "POST /schedules/{name}/run", summary: "Fire a schedule now", roles: ops}, s.runSchedule)
	handle(s, route{pattern: "GET /schedules/{name}/runs", summary: "List a schedule's runs", roles: ops}, s.listRuns)
	handle(s, route{pattern: "GET /schedules/{name}/runs/{id}", summary: "Read a run, with its calls", roles: ops},
		func(ctx context.Context, in *ByRun) (schedule.Run, error) {
			return s.Schedules.GetRun(ctx, in.Name, in.ID)
		})
	handle(s, route{pattern: "POST /schedules/{name}/runs/{id}/kill", summary: "Cancel a run, even in the middle of a call", roles: ops},
		func(ctx context.Context, in *ByRun) (schedule.Run, error) {
			return s.Schedules.Kill(ctx, in.Name, in.ID, web.Caller(ctx).Name)
		})
	handle(s, route{pattern: "GET /schedules/{name}/runs/{id}/log", summary: "Read the log that an XXL-JOB executor keeps of a run", roles: ops}, s.readLog)
	handle(s, route{pattern: "GET /cron/preview", summary: "List the firings of a cron expression", roles: everyone}, s.previewCron)
}

func (s *server) putSchedule(ctx context.Context, in *struct {
	ByName
	Body schedule.Spec
}) (*reply[schedule.Schedule], error) {
	return stored(s.Schedules.Put(ctx, in.Name, in.Body))
}

type runRequest struct {
	Params json.RawMessage `json:"params,omitempty" doc:"Replaces the schedule's params, for this run only."`
}

func (s *server) runSchedule(ctx context.Context, in *struct {
	ByName
	Idempotent
	Body *runRequest
}) (schedule.Run, error) {
	return once(ctx, s, in.Idempotent, runOperation, in, func(tx *gorm.DB) (schedule.Run, error) {
		return s.Schedules.Run(tx, in.Name, web.Caller(ctx).Name, cmp.Or(in.Body, &runRequest{}).Params)
	})
}

// ByRun is the path of a run.
type ByRun struct {
	ByName
	ByID
}

func (s *server) readLog(ctx context.Context, in *struct {
	ByRun
	FromLine int   `query:"from_line" default:"1" minimum:"0" maximum:"2147483647" doc:"The first line is 1."`
	CallID   int64 `query:"call_id" minimum:"1" doc:"Chooses the call of a shard or of an earlier attempt. The default is the latest call."`
}) (remote.Log, error) {
	run, err := s.Schedules.GetRun(ctx, in.Name, in.ID)
	if err != nil {
		return remote.Log{}, err
	}
	call, err := run.Call(in.CallID)
	if err != nil {
		return remote.Log{}, err
	}
	return s.Executors.Log(ctx, call, max(in.FromLine, 1))
}

func (s *server) listRuns(ctx context.Context, in *struct {
	ByName
	Paging
	Newest  bool `query:"newest" doc:"Newest first."`
	Deleted bool `query:"deleted" doc:"Lists the runs of the deleted schedules that had this name. This is the default if no schedule has the name now."`
}) (list[schedule.Run], error) {
	return listed(in.Paging, func(run schedule.Run) int64 { return run.ID }, func(page database.Page) ([]schedule.Run, error) {
		page.Newest = in.Newest
		return s.Schedules.Runs(ctx, in.Name, in.Deleted, page)
	})
}

type preview struct {
	Times []instant.Time `json:"times" doc:"Fewer than count, if the expression has no more."`
}

func (s *server) previewCron(_ context.Context, in *struct {
	Expression string    `query:"expression" required:"true" maxLength:"1000"`
	TimeZone   string    `query:"time_zone" maxLength:"64" doc:"An IANA name. The default is PINTUAN_TIME_ZONE."`
	After      timeParam `query:"after" doc:"The default is now."`
	Count      int       `query:"count" default:"5" minimum:"1" maximum:"1000"`
}) (preview, error) {
	times, err := s.Schedules.Preview(in.Expression, in.TimeZone, in.After.Time, in.Count)
	return preview{times}, err
}
