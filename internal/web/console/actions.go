package console

import (
	"slices"

	"gorm.io/gorm"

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
	if page.Action == promotion.Terminate {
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
	err = h.db.Write(r.ctx, func(tx *gorm.DB) error {
		_, err := h.promotions.Act(tx, r.actor(), r.id(), action)
		return err
	})
	return r.finish(err, campaignPath(r.id()), string(action), h.actionPage)
}
