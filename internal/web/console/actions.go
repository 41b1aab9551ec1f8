package console

import (
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// deletion is no transition, but is asked for and confirmed like one.
const deletion promotion.Action = "delete"

func (r *request) action() (promotion.Action, error) {
	action := promotion.Action(r.http.PathValue("action"))
	if !slices.Contains([]promotion.Action{promotion.Start, promotion.Pause, promotion.Resume, promotion.Terminate, deletion}, action) {
		return "", r.noSuchPage()
	}
	return action, nil
}

// obstacle returns the refusal that an action would meet now, if any.
func (h campaignPages) obstacle(r *request, p promotion.Promotion, action promotion.Action) error {
	switch {
	case action == deletion && p.State == promotion.Final:
		sold, err := h.orders.Orders(r.ctx, r.actor(), orders.OrderFilter{Filter: orders.Filter{PromotionID: p.ID}}, database.Page{Limit: 1})
		if len(sold) > 0 {
			return problem.Refuse("invalid_transition", "cannot delete a campaign that has orders")
		}
		return err
	case action == deletion && stateAt(p, r.Now) != promotion.Scheduled:
		return problem.Refuse("invalid_transition", "cannot delete a campaign that has opened and is not final")
	case action == deletion:
		return nil
	}
	if err := h.promotions.Obstacle(r.actor(), p, action); err != nil || action != promotion.Start {
		return err
	}
	moved := promotion.Edit{ID: p.ID, Version: p.Version, Fields: promotion.Fields{StartsAt: &r.Now, AnnounceAt: new(min(p.AnnounceAt, r.Now))}}
	_, err := h.promotions.SaveAll(h.db.WithContext(r.ctx), r.actor(), []promotion.Edit{moved}, true)
	return err
}

// actionPage says what an action will do, and asks why.
func (h campaignPages) actionPage(r *request) error {
	var page struct {
		promotion.Promotion
		Action     promotion.Action
		Unfinished *unfinished
	}
	var err error
	if page.Action, err = r.action(); err != nil {
		return err
	}
	if page.Promotion, err = h.campaign(r); err != nil {
		return err
	}
	if err := h.obstacle(r, page.Promotion, page.Action); err != nil {
		r.causes = nil // which say the same, if there are any
		return r.refuse(err, h.campaignPage)
	}
	if page.Action == promotion.Terminate && page.Kind.Sells() {
		if page.Unfinished, err = h.unfinished(r, page.Promotion, 0); err != nil {
			return err
		}
	}
	return r.show("action", page)
}

func (h campaignPages) act(r *request) error {
	action, err := r.action()
	if err != nil {
		return err
	}
	if action == deletion {
		err = h.db.Write(r.ctx, func(tx *gorm.DB) error { return h.promotions.Delete(tx, r.actor(), r.id()) })
		return r.finish(err, "/", string(action), h.actionPage)
	}
	p, err := database.Change(r.ctx, h.db, func(tx *gorm.DB) (promotion.Promotion, error) {
		return h.promotions.Act(tx, r.actor(), r.id(), action)
	})
	r.state = stateOf(p, r.Now)
	return r.finish(err, campaignPath(r.id()), string(action), h.actionPage)
}
