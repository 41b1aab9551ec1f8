// Package campaigns serves the pages that list, show and change campaigns.
package campaigns

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

// Pages serves the pages of campaigns. The pages of orders use it to find a campaign and its heading.
type Pages struct{ web.Services }

func Routes(site *page.Site, s web.Services) {
	h := Pages{s}
	site.Readers.GET("/campaigns", h.campaignsPage)
	site.Readers.GET("/calendar", h.calendarPage)
	site.Managers.GET("/campaigns/new", h.newPage)
	site.Managers.Limit(limits.Edit).POST("/campaigns/new", h.create)
	site.Managers.GET("/campaigns/shift", h.shift)
	site.Managers.Limit(limits.Edit).POST("/campaigns/shift", h.shift)
	site.Readers.GET("/campaigns/{id}", h.campaignPage)
	site.Managers.GET("/campaigns/{id}/edit", h.editPage)
	site.Managers.Limit(limits.Edit).POST("/campaigns/{id}/edit", h.edit)
	site.Managers.GET("/campaigns/{id}/repeat", h.repeat)
	site.Managers.Limit(limits.Edit).POST("/campaigns/{id}/repeat", h.repeat)
	site.Managers.GET("/campaigns/{id}/stop-goods", h.stopPage)
	site.Managers.Limit(limits.Edit).POST("/campaigns/{id}/stop-goods", h.stop)
	site.Managers.GET("/campaigns/{id}/add-stock", h.addStockPage)
	site.Managers.Limit(limits.Edit).POST("/campaigns/{id}/add-stock", h.addStock)
	site.Managers.GET("/campaigns/{id}/{action}", h.actionPage)
	site.Managers.Limit(limits.Edit).POST("/campaigns/{id}/{action}", h.applyAction)
	site.AddFuncs(template.FuncMap{
		"phase": func(p promotion.Promotion) string { return phase(p, instant.Of(s.Engine.Now())) }, "summary": summarize, "percent": percent, "offer": offerOf,
		"campaignRun": campaignRun, "saleRun": saleRun,
		"weekday": func(t instant.Time, zone string) time.Weekday { return t.OnClock(page.Location(zone)).Weekday() },
		"kinds":   func(first ...string) []string { return append(first, page.Codes(promotion.Kinds())...) },
	})
}

// phase names a campaign's state as people see it. A campaign is "closing" from its end, even if its task is late.
func phase(p promotion.Promotion, now instant.Time) string {
	switch {
	case p.State == promotion.Final:
		return string(p.CloseCause)
	case p.Over(now):
		return "closing"
	case p.State == promotion.Scheduled && p.Held() && now >= p.StartsAt:
		return "held"
	}
	return string(p.StateName)
}

// run is the window of a campaign or a platform sale, cut short by any termination.
type run struct {
	StartsAt, EndsAt instant.Time
	TimeZone         string
}

// Never reports whether the termination came before the start.
func (r run) Never() bool { return r.EndsAt < r.StartsAt }

func campaignRun(p promotion.Promotion, zone string) run {
	if p.CloseCause == promotion.Terminated {
		return run{p.StartsAt, min(p.ClosedAt, p.EndsAt), zone}
	}
	return run{p.StartsAt, p.EndsAt, zone}
}

func saleRun(s promotion.PlatformSale, zone string) run {
	return run{s.StartsAt, cmp.Or(s.TerminatedAt, s.EndsAt), zone}
}

// stateAt returns the state that decides which changes are allowed. A campaign has opened once its start has come, even if its task is late.
func stateAt(p promotion.Promotion, now instant.Time) promotion.State {
	if p.DueToOpen(now) {
		return promotion.Selling
	}
	return p.State
}

// stateOf returns a text that changes whenever anything happens to a campaign.
func stateOf(p promotion.Promotion, now instant.Time) string {
	return fmt.Sprint(p.Version, phase(p, now))
}

func Path(id int64) string { return fmt.Sprint("/campaigns/", id) }

// Find reads the campaign that a page is about, and switches the page to the campaign's zone.
func (h Pages) Find(r *page.Request, id int64) (promotion.Promotion, error) {
	p, err := h.Promotions.Get(h.DB.WithContext(r.Ctx), r.Actor(), id)
	r.Zone = cmp.Or(p.TimeZone, r.Zone)
	return p, err
}

// Deletion is not a change of state, but the pages offer and confirm it like one.
const Deletion promotion.Action = "delete"

// ActionOf returns the action that the path names.
func ActionOf(r *page.Request) (promotion.Action, error) {
	action := promotion.Action(r.Param("action"))
	if !slices.Contains([]promotion.Action{promotion.Start, promotion.Pause, promotion.Resume, promotion.Terminate, Deletion}, action) {
		return "", page.NotFound()
	}
	return action, nil
}

// obstacle returns the refusal that an action would meet now, if any.
func (h Pages) obstacle(r *page.Request, p promotion.Promotion, action promotion.Action) error {
	if action == Deletion {
		return p.CheckDelete(h.DB.WithContext(r.Ctx), r.Now)
	}
	if err := h.Promotions.CheckAction(r.Actor(), p, action); err != nil || action != promotion.Start {
		return err
	}
	moved := promotion.Edit{ID: p.ID, Version: p.Version, Fields: promotion.Fields{StartsAt: &r.Now, AnnounceAt: new(min(p.AnnounceAt, r.Now))}}
	_, err := h.Promotions.SaveAll(h.DB.WithContext(r.Ctx), r.Actor(), []promotion.Edit{moved}, true)
	return err
}

// actionPage says what an action will do, and asks why.
func (h Pages) actionPage(r *page.Request) error {
	var data struct {
		promotion.Promotion
		Action  promotion.Action
		AtStake orders.Cancellation
	}
	var err error
	if data.Action, err = ActionOf(r); err != nil {
		return err
	}
	if data.Promotion, err = h.Find(r, r.ID()); err != nil {
		return err
	}
	if err := h.obstacle(r, data.Promotion, data.Action); err != nil {
		r.Causes = nil // The form's own causes would say the same.
		return r.Refuse(err, h.campaignPage)
	}
	if data.Action == promotion.Terminate && data.Kind.Sells() {
		if data.AtStake, err = h.Reports.AtStakeInCampaigns(r.Ctx, data.ID); err != nil {
			return err
		}
	}
	return r.Show("action", data)
}

func (h Pages) applyAction(r *page.Request) error {
	action, err := ActionOf(r)
	if err != nil {
		return err
	}
	if action == Deletion {
		err = h.DB.Write(r.Ctx, func(tx *gorm.DB) error { return h.Promotions.Delete(tx, r.Actor(), r.ID()) })
		return r.Finish(err, "/campaigns", string(action), h.actionPage)
	}
	p, err := database.Change(r.Ctx, h.DB, func(tx *gorm.DB) (promotion.Promotion, error) {
		return h.Promotions.Act(tx, r.Actor(), r.ID(), action)
	})
	r.State = stateOf(p, r.Now)
	return r.Finish(err, Path(r.ID()), string(action), h.actionPage)
}
