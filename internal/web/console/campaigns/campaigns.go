// Package campaigns serves the pages that list, show and change campaigns.
package campaigns

import (
	"cmp"
	"fmt"
	"html/template"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

// Pages serves the pages of campaigns. The pages of orders use it to find a campaign and its heading.
type Pages struct{ web.Services }

// Routes adds this package's pages to the site.
func Routes(site *page.Site, s web.Services) {
	h := Pages{s}
	site.Readers.GET("/{$}", h.campaignsPage)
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
	site.Managers.GET("/campaigns/{id}/{action}", h.actionPage)
	site.Managers.Limit(limits.Edit).POST("/campaigns/{id}/{action}", h.act)
	site.AddFuncs(template.FuncMap{
		"phase": func(p promotion.Promotion) string { return phase(p, instant.Of(s.Engine.Now())) }, "summary": summarize, "percent": percent,
		"kinds": func(first ...string) []string { return append(first, page.Codes(promotion.Kinds())...) },
	})
}

// phase names a campaign's state as people see it. The clock decides that it is over.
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

// stateAt is the state by which a change is judged. A campaign whose start has come has opened, however late its task is.
func stateAt(p promotion.Promotion, now instant.Time) promotion.State {
	if p.DueToOpen(now) {
		return promotion.Selling
	}
	return p.State
}

// stateOf differs once anything has happened to a campaign.
func stateOf(p promotion.Promotion, now instant.Time) string {
	return fmt.Sprint(p.Version, phase(p, now))
}

func Path(id int64) string { return fmt.Sprint("/campaigns/", id) }

// Find reads the campaign that a page is about, and puts the page in its zone.
func (h Pages) Find(r *page.Request, id int64) (promotion.Promotion, error) {
	p, err := h.Promotions.Get(h.DB.WithContext(r.Ctx), r.Actor(), id)
	r.Zone = cmp.Or(p.TimeZone, r.Zone)
	return p, err
}
