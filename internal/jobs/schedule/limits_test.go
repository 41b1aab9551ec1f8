package schedule_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestRunsStopPilingUpBehindAJobThatHangs(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		going := schedule.Run{ScheduleID: r.put(`"fixed_rate_seconds": 1, "overlap": "allow"`).ID, Executor: "job"}
		going.Outcome = schedule.Running
		require.NoError(t, r.DB.Create(slices.Repeat([]schedule.Run{going}, 999)).Error)
		r.stall()
		r.live(sec, 2*sec)

		runs := r.runs()[999:]
		require.Len(t, runs, 2)
		require.Equal(t, schedule.Running, runs[0].Outcome)
		require.Equal(t, schedule.Overlapped, runs[1].SkipReason)
	})
}

func TestADeleteWaitsForARunThatEndsWithoutHoldingItsSchedule(t *testing.T) {
	t.Parallel()
	r := &rig{t: t}
	r.use(apptest.New(t, testenv.MySQL(t)))
	sch := r.put(`"fixed_rate_seconds": 1`)
	run := apptest.Read[schedule.Run](r.Do("POST /schedules/s/run"))
	task, err := r.Tasks.Get(r.DB.DB, "job", run.Key)
	require.NoError(t, err)

	ending := r.DB.Begin()
	defer ending.Rollback()
	require.NoError(t, ending.Exec("SELECT id FROM trigger_tasks WHERE id = ? FOR UPDATE", task.ID).Error)
	deleted := make(chan apptest.Reply, 1)
	go func() { deleted <- r.Do("DELETE /schedules/s") }()
	testenv.Until(t, "the delete waits for the run's task", func() bool {
		var waiting int64
		require.NoError(t, r.DB.Table("information_schema.processlist").
			Where("db = DATABASE() AND info LIKE ?", "SELECT * FROM trigger_tasks % FOR UPDATE").Count(&waiting).Error)
		return waiting > 0
	})
	require.NoError(t, ending.Exec("SELECT id FROM schedules WHERE id = ? FOR UPDATE NOWAIT", sch.ID).Error)
	require.NoError(t, ending.Commit().Error)
	testenv.Receive(t, deleted).Is(http.StatusNoContent)
}
