package executors

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// open fires at the starts of campaigns. The task only says when to look. Each campaign's own state and times decide what happens.
func (x executors) open(tx *gorm.DB, tasks []trigger.Task) error {
	steps, err := x.campaigns(tx, tasks)
	if err != nil {
		return err
	}
	var early []trigger.Task
	var missed, due []promotion.Step
	now := x.now()
	for _, c := range steps {
		switch {
		case c.State != promotion.Scheduled: // it has opened already, and may have been paused since
		case now >= c.EndsAt:
			missed = append(missed, c)
		case now < c.StartsAt, c.Held(): // held means not approved, or in a paused platform sale
			early = append(early, c.NextTask())
		default:
			due = append(due, c)
		}
	}
	if err := x.tasks.Set(tx, early...); err != nil {
		return err
	}
	if err := x.promotions.Close(tx, now, missed...); err != nil {
		return err
	}
	return x.promotions.Open(tx, now, due...) // this also schedules their closes
}
