package orders

import (
	"fmt"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

func (h pages) teamsPage(r *page.Request) error {
	return showSales(h, r, "teams", func() (page.Listing[orders.Team], error) {
		f := reports.TeamFilter{PromotionID: r.ID(), Status: orders.TeamStatus(r.Get("status"))}
		return page.Paged(r, func(t orders.Team) int64 { return t.ID }, func(p database.Page) ([]orders.Team, error) {
			return h.Reports.Teams(r.Ctx, r.Actor(), f, p)
		})
	})
}

func (h pages) teamPage(r *page.Request) (err error) {
	var data struct {
		Team     orders.Team
		Campaign promotion.Promotion
		// Orders has the cancelled ones too.
		Orders   []orders.Order
		More     bool
		Timeline page.Listing[history.Entry]
	}
	if data.Team, err = h.Reports.Team(r.Ctx, r.Actor(), r.ID()); err != nil {
		return err
	}
	if data.Campaign, err = h.campaigns.Find(r, data.Team.PromotionID); err != nil {
		return err
	}
	if data.Timeline, err = history.Timeline(r, h.DB.WithContext(r.Ctx), data.Campaign, events.Subject{TeamID: data.Team.ID}); err != nil {
		return err
	}
	if data.Orders, err = h.Reports.Orders(r.Ctx, r.Actor(), reports.OrderFilter{TeamID: data.Team.ID}, database.Page{Limit: page.MaxPageSize}); err != nil {
		return err
	}
	data.More = len(data.Orders) == page.MaxPageSize
	return r.Show("team", data)
}

func (h pages) decideTeam(r *page.Request) error {
	decide, known := map[string]func() (orders.Team, error){
		"complete": func() (orders.Team, error) { return h.Orders.CompleteTeam(r.Ctx, r.Actor(), r.ID()) },
		"fail":     func() (orders.Team, error) { return h.Orders.FailTeam(r.Ctx, r.Actor(), r.ID()) },
	}[r.Get("action")]
	if !known {
		return page.Unreadable()
	}
	_, err := decide()
	return r.Finish(err, fmt.Sprint("/teams/", r.ID()), r.Get("action"), h.teamPage)
}
