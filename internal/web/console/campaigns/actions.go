package campaigns

import (
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// Deletion is no transition, but is asked for and confirmed like one.
const Deletion promotion.Action = "delete"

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
		Action     promotion.Action
		Unfinished *unfinished
	}
	var err error
	if data.Action, err = ActionOf(r); err != nil {
		return err
	}
	if data.Promotion, err = h.Find(r, r.ID()); err != nil {
		return err
	}
	if err := h.obstacle(r, data.Promotion, data.Action); err != nil {
		r.Causes = nil // which say the same, if there are any
		return r.Refuse(err, h.campaignPage)
	}
	if data.Action == promotion.Terminate && data.Kind.Sells() {
		if data.Unfinished, err = h.unfinished(r, data.Promotion, 0); err != nil {
			return err
		}
	}
	return r.Show("action", data)
}

func (h Pages) act(r *page.Request) error {
	action, err := ActionOf(r)
	if err != nil {
		return err
	}
	if action == Deletion {
		err = h.DB.Write(r.Ctx, func(tx *gorm.DB) error { return h.Promotions.Delete(tx, r.Actor(), r.ID()) })
		return r.Finish(err, "/", string(action), h.actionPage)
	}
	p, err := database.Change(r.Ctx, h.DB, func(tx *gorm.DB) (promotion.Promotion, error) {
		return h.Promotions.Act(tx, r.Actor(), r.ID(), action)
	})
	r.State = stateOf(p, r.Now)
	return r.Finish(err, Path(r.ID()), string(action), h.actionPage)
}
