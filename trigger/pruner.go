package trigger

import (
	"context"
	"time"

	"gorm.io/gorm"
)

// Prune deletes the tasks that finished before a time, and returns their number. Its batches are too small to delay a
// firing.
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
					return tx.Where("live IS NULL").Delete(&row{}, old).Error // A dead task may have been retried meanwhile.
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
