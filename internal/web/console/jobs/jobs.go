// Package jobs serves the pages of schedules, tasks and executors.
package jobs

import (
	"encoding/json"
	"html/template"
	"net/url"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

type (
	taskPages     struct{ web.Services }
	schedulePages struct{ web.Services }
	executorPages struct{ web.Services }
)

func Routes(site *page.Site, services web.Services) {
	t, s, x := taskPages{services}, schedulePages{services}, executorPages{services}
	site.Watchers.GET("/tasks", t.tasksPage)
	site.Operators.POST("/tasks", t.actOnTask)
	site.Operators.GET("/task/edit", t.editPage)
	site.Operators.POST("/task/edit", t.edit)
	site.Operators.POST("/task/cancel", t.cancel)
	site.Watchers.GET("/schedules", s.schedulesPage)
	site.Watchers.GET("/schedule", s.schedulePage)
	site.Operators.POST("/schedule", s.actOnSchedule)
	site.Operators.GET("/schedule/edit", s.editPage)
	site.Operators.POST("/schedule/edit", s.edit)
	site.Watchers.GET("/run", s.runPage)
	site.Operators.POST("/run/kill", s.kill)
	site.Watchers.GET("/run/log", s.logPage)
	site.Watchers.GET("/executors", x.executorsPage)
	site.Admins.GET("/executor/edit", x.editPage)
	site.Admins.POST("/executor/edit", x.edit)
	site.Admins.POST("/executor/delete", x.delete)
	site.Admins.POST("/executor/rotate", x.rotate)
	site.AddFuncs(template.FuncMap{
		"protocols": func() []string { return page.Codes(remote.Protocols) },
		"routings":  func(first ...string) []string { return append(first, page.Codes(remote.Routings)...) },
	})
}

// refuseZeros refuses each number that is 0, since a service would replace it with the default.
func refuseZeros(r *page.Request, numbers map[string]int64) {
	for name, n := range numbers {
		if n == 0 {
			r.AddNew(problem.Field(name, "must be 1 or more"))
		}
	}
}

// named returns the address of a page that takes a name. The name goes in the query, since a name such as ".." cannot be in a path.
func named(path, name string) string { return path + "?name=" + url.QueryEscape(name) }

// readParams reads the params of a schedule or a task.
func readParams(r *page.Request) json.RawMessage {
	if r.Blank("params") {
		return nil
	}
	return json.RawMessage(page.UnixLines(r.Trimmed("params")))
}

// remoteNames returns the executors that users may give work to.
func remoteNames(r *page.Request, executors *remote.Service) (names []string, err error) {
	all, err := executors.List(r.Ctx)
	for _, x := range all {
		if !x.BuiltIn {
			names = append(names, x.Name)
		}
	}
	return names, err
}

// readKey reads the input that holds a name or a key. It trims a new name, but an existing one keeps its spaces.
func readKey(r *page.Request, name string) string {
	if r.Get("base") != "" {
		return r.Get(name)
	}
	return r.Trimmed(name)
}
