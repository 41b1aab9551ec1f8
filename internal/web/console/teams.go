package console

import (
	"fmt"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

func (h campaignPages) teamsPage(r *request) error {
	return showSales(h, r, "teams", func() (listing[orders.Team], error) {
		f := orders.TeamFilter{PromotionID: r.id(), Status: orders.TeamStatus(r.Get("status"))}
		return paged(r, func(t orders.Team) int64 { return t.ID }, func(p database.Page) ([]orders.Team, error) {
			return h.orders.Teams(r.ctx, r.actor(), f, p)
		})
	})
}

func (h campaignPages) teamPage(r *request) (err error) {
	var page struct {
		Team     orders.Team
		Campaign promotion.Promotion
		// Orders has the cancelled ones too.
		Orders   []orders.Order
		More     bool
		Timeline listing[entry]
	}
	if page.Team, err = h.orders.Team(r.ctx, r.actor(), r.id()); err != nil {
		return err
	}
	if page.Campaign, err = h.about(r, page.Team.PromotionID); err != nil {
		return err
	}
	if page.Timeline, err = r.timeline(h.db.WithContext(r.ctx), page.Campaign, events.Subject{TeamID: page.Team.ID}); err != nil {
		return err
	}
	if page.Orders, err = h.orders.Orders(r.ctx, r.actor(), orders.OrderFilter{TeamID: page.Team.ID}, database.Page{Limit: maxPageSize}); err != nil {
		return err
	}
	page.More = len(page.Orders) == maxPageSize
	return r.show("team", page)
}

func (h campaignPages) decideTeam(r *request) error {
	decide, known := map[string]func() (orders.Team, error){
		"complete": func() (orders.Team, error) { return h.orders.CompleteTeam(r.ctx, r.actor(), r.id()) },
		"fail":     func() (orders.Team, error) { return h.orders.FailTeam(r.ctx, r.actor(), r.id()) },
	}[r.Get("action")]
	if !known {
		return unreadable()
	}
	_, err := decide()
	return r.finish(err, fmt.Sprint("/teams/", r.id()), r.Get("action"), h.teamPage)
}
