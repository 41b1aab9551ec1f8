package executors

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/trigger"
)

// Reconcile repairs the tasks of campaigns, platform sales, teams and unpaid orders, and returns how many it
// repaired. A task may be missing, or due too late, after a manual edit of the database or a partial restore. A
// repaired task that is overdue fires at once, and its executor makes the usual checks.
func Reconcile(ctx context.Context, db *database.DB, tasks *trigger.TimeTrigger) (repaired int, err error) {
	for _, needed := range invariants.Tasks {
		var lacking []invariants.Object
		if err := needed.Lacking(db.WithContext(ctx), tasks.Now()).Find(&lacking).Error; err != nil {
			return repaired, err
		}
		for part := range slices.Chunk(lacking, 200) {
			n, err := database.Change(ctx, db, func(tx *gorm.DB) (int, error) { return rearm(tx, tasks, needed, part) })
			if err != nil {
				return repaired, err
			}
			repaired += n
		}
	}
	return repaired, nil
}

// rearm locks the objects and checks them again before it sets their tasks, so that it cannot undo a concurrent edit.
func rearm(tx *gorm.DB, tasks *trigger.TimeTrigger, needed invariants.Task, lacking []invariants.Object) (int, error) {
	ids := make([]int64, len(lacking))
	for i, s := range lacking {
		ids[i] = s.ID
	}
	ids, err := database.FindIn[int64](database.Exclusive.Rows(tx, needed.Table).Select("id"), "id", ids)
	if err == nil {
		lacking, err = database.FindIn[invariants.Object](needed.Lacking(tx, tasks.Now()), "o.id", ids)
	}
	if err != nil {
		return 0, err
	}
	// Orders share their tasks, so each key is set once, for the earliest of its objects.
	slices.SortFunc(lacking, func(a, b invariants.Object) int {
		return cmp.Or(cmp.Compare(a.TaskKey, b.TaskKey), cmp.Compare(a.Due, b.Due))
	})
	lacking = slices.CompactFunc(lacking, func(a, b invariants.Object) bool { return a.TaskKey == b.TaskKey })
	due := make([]trigger.Task, len(lacking))
	for i, s := range lacking {
		due[i] = trigger.Task{Executor: needed.Executor, Key: strconv.FormatInt(s.TaskKey, 10)}
		if s.Due != 0 {
			due[i].Due = s.Due.Std()
		}
	}
	return len(due), tasks.Set(tx, due...)
}
