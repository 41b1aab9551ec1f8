package console

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// holdPages are those on which ops start, change and end a deadline hold.
type holdPages struct {
	holds *holds.Service
}

const (
	holdPath = "/deadline-hold"
	// suggestedHold is how long a new hold lasts, unless ops type another end.
	suggestedHold = 30 * instant.Minute
)

// Hold returns the one in force, for every page to show. If it cannot be read it is left out, as the page matters more.
func (r *request) Hold() (hold holds.DeadlineHold) {
	if r.User.ID != 0 {
		hold, _ = r.attention.holds.Current(r.ctx)
	}
	return hold
}

func (h holdPages) holdPage(r *request) error {
	hold, err := h.holds.Current(r.ctx)
	if err != nil {
		return err
	}
	r.state = optional(hold.ID)
	until, reason := hold.Until, hold.Reason
	if hold.Cause != holds.Ops {
		until, reason = r.Now-r.Now%instant.Minute+suggestedHold, ""
	}
	r.fill(url.Values{"hold": {optional(hold.ID)}, "hold_until": {parse.FormatTime(until, location(r.Zone))}, "reason": {reason}})
	return r.show("hold", hold)
}

// unchanged refuses a form that would replace or end a hold which it did not show. The form then stands for that one.
func (h holdPages) unchanged(r *request) error {
	hold, err := h.holds.Current(r.ctx)
	if err != nil || hold.ID == 0 || hold.ID == integer(r.Get("hold")) {
		return err
	}
	r.Set("hold", optional(hold.ID))
	return problem.Refuse("version_conflict", "nothing was changed, since another hold has started meanwhile; look at it, and send the form again if that is still meant")
}

func (h holdPages) set(r *request) error {
	r.require("hold_until")
	asked := holds.Request{Until: r.localTime("hold_until"), Reason: r.word("reason")}
	if len(r.causes) > 0 {
		return h.holdPage(r)
	}
	if err := h.unchanged(r); err != nil {
		return r.refuse(err, h.holdPage)
	}
	hold, err := h.holds.Set(r.ctx, r.actor(), asked)
	causes := slices.Clone(problem.Causes(err))
	for i, c := range causes {
		if c.Field == "until" { // which in a form is a repeat's last day
			causes[i].Field = "hold_until"
		}
	}
	r.state = optional(hold.ID)
	return r.finish(cmp.Or(causes.Err(), err), holdPath, "held", h.holdPage)
}

func (h holdPages) end(r *request) error {
	if err := h.unchanged(r); err != nil {
		return r.stay(err, "released")
	}
	return r.finish(h.holds.End(r.ctx, r.actor()), holdPath, "released", h.holdPage)
}
