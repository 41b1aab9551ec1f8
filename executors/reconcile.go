package executors

import (
	"context"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/audit"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
)

// Reconcile gives a task to every campaign, team and unpaid order that has lost
// its own or whose task would come too late, as after a hand edit or a partial
// restore, and returns how many. Those that are overdue then fire at once, and
// go through the same guards as any other.
func Reconcile(ctx context.Context, db *database.DB, tasks *trigger.TimeTrigger) (repaired int, err error) {
	for _, duty := range audit.Duties {
		var strays []audit.Stray
		if err := duty.Strays(db.WithContext(ctx)).Find(&strays).Error; err != nil {
			return repaired, err
		}
		for part := range slices.Chunk(strays, 200) {
			n, err := database.Change(ctx, db, func(tx *gorm.DB) (int, error) { return rearm(tx, tasks, duty, part) })
			if err != nil {
				return repaired, err
			}
			repaired += n
		}
	}
	return repaired, nil
}

// rearm looks again under the objects' locks, so that it undoes no edit.
func rearm(tx *gorm.DB, tasks *trigger.TimeTrigger, duty audit.Duty, strays []audit.Stray) (int, error) {
	ids := make([]int64, len(strays))
	for i, s := range strays {
		ids[i] = s.ID
	}
	ids, err := database.FindIn[int64](database.Exclusive.Rows(tx, duty.Table).Select("id"), "id", ids)
	if err == nil {
		strays, err = database.FindIn[audit.Stray](duty.Strays(tx), "o.id", ids)
	}
	if err != nil {
		return 0, err
	}
	due := make([]trigger.Task, len(strays))
	for i, s := range strays {
		if due[i] = (trigger.Task{Executor: duty.Executor, Key: strconv.FormatInt(s.ID, 10)}); s.Due != 0 {
			due[i].Due = s.Due.Std()
		}
	}
	return len(due), tasks.Set(tx, due...)
}
