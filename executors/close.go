package executors

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// close fires at campaigns' ends, whether they are selling or paused.
func (x executors) close(tx *gorm.DB, tasks []trigger.Task) error {
	steps, err := x.campaigns(tx, tasks)
	if err != nil {
		return err
	}
	var early []trigger.Task
	var due []promotion.Step
	now := x.now()
	for _, c := range steps {
		switch {
		case c.State == promotion.Final:
		case now < c.EndsAt:
			early = append(early, c.NextTask())
		default:
			due = append(due, c)
		}
	}
	if err := x.tasks.Set(tx, early...); err != nil {
		return err
	}
	return x.promotions.Close(tx, now, due...) // this also adds the tasks that settle their teams
}
