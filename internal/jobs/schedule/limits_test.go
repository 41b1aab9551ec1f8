package schedule_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/jobs/schedule"
)

func TestRunsStopPilingUpBehindAJobThatHangs(t *testing.T) {
	r := oneRig(t)
	going := schedule.Run{ScheduleID: r.put(`"fixed_rate_seconds": 1, "overlap": "allow"`).ID, Executor: "job"}
	going.Outcome = schedule.Running
	require.NoError(t, r.DB.Create(slices.Repeat([]schedule.Run{going}, 999)).Error)
	r.stall()
	r.atSeconds(1, 2)

	runs := r.runs()[999:]
	require.Len(t, runs, 2)
	require.Equal(t, schedule.Running, runs[0].Outcome)
	require.Equal(t, schedule.Overlapped, runs[1].SkipReason)
}
