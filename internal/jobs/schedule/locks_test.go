package schedule_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// locksScheduleFirst runs act. When act calls hold, it locks the schedule until act waits for that lock.
// It requires that act has locked no task by then, because a firing locks the schedule first and its tasks second.
func (r *rig) locksScheduleFirst(act func(hold func())) {
	tx, held, done := r.DB.Begin(), make(chan error), make(chan struct{})
	defer tx.Rollback()
	go func() {
		defer close(done)
		act(func() { held <- tx.Exec("SELECT id FROM schedules FOR UPDATE").Error })
	}()
	require.NoError(r.t, testenv.Receive(r.t, held))
	testenv.Until(r.t, "it waits", func() bool {
		var waiting int
		err := r.DB.Raw("SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'SELECT % FROM schedules FORCE %'").Scan(&waiting).Error
		return err == nil && waiting > 0
	})
	require.NoError(r.t, r.DB.Transaction(func(tx *gorm.DB) error { return tx.Exec("SELECT id FROM trigger_tasks FOR UPDATE NOWAIT").Error }))
	require.NoError(r.t, tx.Commit().Error)
	testenv.Receive(r.t, done)
}

func TestWhateverEndsOrRetriesARunLocksItsScheduleBeforeItsTask(t *testing.T) {
	t.Parallel()
	for name, act := range map[string]func(r *rig, hold func()){
		"a delete": func(r *rig, hold func()) { hold(); r.Do("DELETE /schedules/s").Is(204) },
		"a cancel": func(r *rig, hold func()) {
			hold()
			require.NoError(r.t, r.Engine.Delete(r.DB.DB, "job", r.runs()[0].Key))
		},
		"a result": func(r *rig, hold func()) {
			r.job = func() error { hold(); return nil }
			r.At(0)
		},
		"a retry": func(r *rig, hold func()) {
			r.job = func() error { return trigger.Abort(nil) }
			r.At(0)
			hold()
			r.Do("POST /tasks/job/" + r.runs()[0].Key + "/retry").Is(200)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, testenv.MySQL(t))
			r.put(everyTen)
			r.Do("POST /schedules/s/run").Is(200)
			r.locksScheduleFirst(func(hold func()) { act(r, hold) })
		})
	}
}

func TestARunThatIsRetriedByHandCountsAsGoing(t *testing.T) {
	r := oneRig(t)
	r.put(everyTen)
	r.job = func() error { return trigger.Abort(errors.New("down")) }
	r.At(10 * sec)
	dead := apptest.All[events.Task](r.Client, "/tasks?state=DEAD")[0]
	r.Do(fmt.Sprintf("POST /tasks/%d/retry", dead.ID)).Is(200)
	r.stall()
	r.At(20 * sec)
	r.requireRuns("10s RUNNING", "20s SKIPPED overlap")
	r.Sound()

	r.job = func() error { return nil }
	r.restart()
	r.At(21 * sec)
	r.At(30 * sec)
	r.requireRuns("10s SUCCEEDED", "20s SKIPPED overlap", "30s SUCCEEDED")
}

func TestADismissedRunStaysFailed(t *testing.T) {
	r := oneRig(t)
	r.put(everyTen)
	r.job = func() error { return trigger.Abort(nil) }
	r.At(10 * sec)
	r.Do(fmt.Sprintf("POST /tasks/%d/dismiss", apptest.All[events.Task](r.Client, "/tasks?state=DEAD")[0].ID)).Is(200)
	r.requireRuns("10s FAILED")
}
