package executors

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/trigger"
)

// remind fires at campaigns' announcements, and before their starts and ends.
func (x executors) remind(tx *gorm.DB, tasks []trigger.Task) error {
	steps, err := x.campaigns(tx, tasks)
	if err != nil {
		return err
	}
	return x.promotions.Remind(tx, x.now(), tasks[0].Executor, steps...)
}
