package trigger_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestATaskThatIsAddedAsFailedHasUsedOneAttempt(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r, policy := stillRig(t, store), trigger.RetryPolicy{Attempts: 2}
		r.Register("x", trigger.External{Retry: policy, Run: func(context.Context, trigger.Task) error { return errBroken }})
		failed := trigger.Task{Executor: "x", Key: "a", Error: "refused"}
		require.NoError(t, r.AddFailed(r.db, policy, failed))
		require.ErrorIs(t, r.AddFailed(r.db, policy, failed), trigger.ErrExists)
		r.at(0)
		task := r.task("x", "a")
		require.Equal(t, "refused", task.Error)
		require.WithinRange(t, task.RetryAt, epoch.Add(time.Second), epoch.Add(1200*time.Millisecond))

		r.at(2 * time.Second)
		require.Equal(t, trigger.Dead, r.task("x", "a").State)
	})
}
