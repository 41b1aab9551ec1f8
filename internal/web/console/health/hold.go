package health

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

const (
	holdPath = "/deadline-hold"
	// suggestedHold is how long a new hold lasts, unless ops type another end.
	suggestedHold = 30 * instant.Minute
)

func (h pages) holdPage(r *page.Request) error {
	hold, err := h.Holds.Current(r.Ctx)
	if err != nil {
		return err
	}
	r.State = page.Optional(hold.ID)
	until, reason := hold.Until, hold.Reason
	if hold.Cause != holds.Ops {
		until, reason = r.Now-r.Now%instant.Minute+suggestedHold, ""
	}
	r.Fill(url.Values{"hold": {page.Optional(hold.ID)}, "hold_until": {parse.FormatTime(until, page.Location(r.Zone))}, "reason": {reason}})
	return r.Show("hold", hold)
}

// checkShown refuses a form that would replace or end a hold which it did not show.
// It puts that hold in the form, so that sending the form again works.
func (h pages) checkShown(r *page.Request) error {
	hold, err := h.Holds.Current(r.Ctx)
	if err != nil || hold.ID == 0 || hold.ID == page.Integer(r.Get("hold")) {
		return err
	}
	r.Set("hold", page.Optional(hold.ID))
	return problem.Refuse("version_conflict", "nothing was changed, since another hold has started meanwhile; look at it, and send the form again if that is still meant")
}

func (h pages) set(r *page.Request) error {
	r.Require("hold_until")
	asked := holds.Request{Until: r.LocalTime("hold_until"), Reason: r.Trimmed("reason")}
	if len(r.Causes) > 0 {
		return h.holdPage(r)
	}
	if err := h.checkShown(r); err != nil {
		return r.Refuse(err, h.holdPage)
	}
	hold, err := h.Holds.Set(r.Ctx, r.Actor(), asked)
	causes := slices.Clone(problem.Causes(err))
	for i, c := range causes {
		if c.Field == "until" { // The label of "until" belongs to the form that repeats a campaign.
			causes[i].Field = "hold_until"
		}
	}
	r.State = page.Optional(hold.ID)
	return r.Finish(cmp.Or(causes.Err(), err), holdPath, "held", h.holdPage)
}

func (h pages) end(r *page.Request) error {
	if err := h.checkShown(r); err != nil {
		return r.FinishHere(err, "released")
	}
	return r.Finish(h.Holds.End(r.Ctx, r.Actor()), holdPath, "released", h.holdPage)
}
