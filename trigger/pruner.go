package trigger

import (
	"context"
	"time"

	"gorm.io/gorm"
)

// Prune deletes the tasks that finished before a time, in batches small enough
// to delay no firing, and returns how many.
func (t *TimeTrigger) Prune(ctx context.Context, before time.Time) (pruned int, err error) {
	const batch = 500
	db := t.db.WithContext(ctx)
	for _, state := range []State{Done, Cancelled, Dead} {
		executors, err := executorsWith(db, state)
		if err != nil {
			return pruned, err
		}
		for len(executors) > 0 {
			var old []int64
			err := byDue(db).Where("state = ? AND executor = ? AND due_at < ?", state, executors[0], before.UnixMilli()).
				Limit(batch).Pluck("id", &old).Error
			if err == nil && len(old) > 0 {
				err = t.transact(ctx, func(tx *gorm.DB) error {
					return tx.Where("live IS NULL").Delete(&row{}, old).Error // a dead one may have been retried since
				})
			}
			if err != nil {
				return pruned, err
			}
			pruned += len(old)
			if len(old) < batch {
				executors = executors[1:]
			}
		}
	}
	return pruned, nil
}
