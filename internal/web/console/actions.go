package console

import (
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/promotion"
)

// deletion is no transition, but is asked for and confirmed like one.
const deletion promotion.Action = "delete"

func (v *visit) action() (promotion.Action, error) {
	action := promotion.Action(v.r.PathValue("action"))
	if !slices.Contains([]promotion.Action{promotion.Start, promotion.Pause, promotion.Resume, promotion.Terminate, deletion}, action) {
		return "", v.noSuchPage()
	}
	return action, nil
}

// actionPage says what an action will do, and asks why.
func (v *visit) actionPage() error {
	var page struct {
		promotion.Promotion
		Action promotion.Action
		Unfinished  *unfinished
	}
	var err error
	if page.Action, err = v.action(); err != nil {
		return err
	}
	if page.Promotion, err = v.campaign(); err != nil {
		return err
	}
	if page.Action == promotion.Terminate {
		if page.Unfinished, err = v.unfinished(page.Promotion, 0); err != nil {
			return err
		}
	}
	return v.show("action", page)
}

func (v *visit) act() error {
	action, err := v.action()
	if err != nil {
		return err
	}
	if action == deletion {
		err = v.DB.Write(v.ctx, func(tx *gorm.DB) error { return v.Promotions.Delete(tx, v.actor(), v.id()) })
		return v.finish(err, "/", string(action), v.actionPage)
	}
	err = v.DB.Write(v.ctx, func(tx *gorm.DB) error {
		_, err := v.Promotions.Act(tx, v.actor(), v.id(), action)
		return err
	})
	return v.finish(err, campaignPath(v.id()), string(action), v.actionPage)
}
