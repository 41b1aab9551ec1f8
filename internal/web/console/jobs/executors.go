package jobs

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

func (h executorPages) executorsPage(r *page.Request) error {
	all, err := h.Executors.List(r.Ctx)
	if err != nil {
		return err
	}
	return r.Show("executors", struct {
		All      []remote.Executor
		HasToken bool
	}{all, h.Settings.XXLAccessToken != ""})
}

// executorInputs returns the form's values, or nil for an executor that does not exist.
func executorInputs(x remote.Executor) url.Values {
	if x.Routing == "" {
		return nil
	}
	in := url.Values{
		"name": {x.Name}, "urls": {strings.Join(x.URLs, "\n")}, "routing": {string(x.Routing)}, "protocol": {string(x.Protocol)},
		"max_attempts": {page.Optional(x.MaxAttempts)}, "concurrency": {page.Optional(x.Concurrency)}, "completion": {string(x.Completion)},
	}
	page.SetSeconds(in, "timeout_seconds", x.TimeoutSeconds)
	return in
}

// editPage shows the form of a remote executor. With no name, the form is for a new one.
func (h executorPages) editPage(r *page.Request) error {
	if r.Has("name") && !r.Filled {
		x, err := h.Executors.Get(r.Ctx, r.Get("name"))
		if err := cmp.Or(err, h.Executors.RefuseBuiltIn(x.Name)); err != nil {
			return err
		}
		r.FillToEdit(executorInputs(x))
	} else {
		r.Fill(executorInputs(remote.Executor{Settings: remote.Settings{}.WithDefaults()}))
	}
	return r.Show("executorForm", nil)
}

func (h executorPages) edit(r *page.Request) error {
	if !r.ApplyChoices() {
		return h.editPage(r)
	}
	settings := remote.Settings{
		URLs: strings.Fields(r.Get("urls")), Routing: remote.Routing(r.Get("routing")), TimeoutSeconds: r.Seconds("timeout_seconds"),
		MaxAttempts: page.Read(r.Form, "max_attempts", parse.Count), Concurrency: page.Read(r.Form, "concurrency", parse.Count), Protocol: remote.Protocol(r.Get("protocol")),
	}
	if settings.Protocol != remote.XXLJob { // XXL-JOB has only one kind of completion.
		settings.Completion = remote.Completion(r.Get("completion"))
	}
	refuseZeros(r, map[string]int64{"timeout_seconds": settings.TimeoutSeconds, "max_attempts": settings.MaxAttempts, "concurrency": settings.Concurrency})
	x, err := h.Executors.PutIf(r.Ctx, readKey(r, "name"), settings, func(x remote.Executor) error { return r.CheckUnchanged("name", executorInputs(x)) })
	if x.Secret != "" && x.Protocol == remote.Standard {
		return r.FinishWithSecret(err, "/executors", x.Name, x.Secret, h.editPage)
	}
	return r.Finish(err, "/executors", "saved", h.editPage)
}

func (h executorPages) delete(r *page.Request) error {
	return r.Finish(h.Executors.Delete(r.Ctx, r.Get("name")), "/executors", "delete", h.executorsPage)
}

func (h executorPages) rotate(r *page.Request) error {
	x, err := h.Executors.Rotate(r.Ctx, r.Get("name"))
	return r.FinishWithSecret(err, "/executors", x.Name, x.Secret, h.executorsPage)
}
