package remote_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestACallIsSignedAndSaysWhatToDo(t *testing.T) {
	r := oneRig(t)
	a := newInstance(t)
	verifier, err := webhooks.NewWebhook(r.put(remote.Settings{}).Secret)
	require.NoError(t, err)
	r.put(remote.Settings{}, a) // a change keeps the secret
	r.Do("PUT /tasks/x/a%2Fb", `{"run_at": "2040-11-11T08:00:10+08:00", "params": {"id": 7}}`).Is(201)
	r.Do("PUT /schedules/s", `{"executor": "x", "cron": "20 0 * * * ?", "params": [1]}`).Is(201)
	r.At(10*sec - time.Millisecond)
	require.Empty(t, a.received())
	r.At(21 * sec)

	calls := a.received()
	require.Len(t, calls, 2)
	require.JSONEq(t, `{"executor": "x", "key": "a/b", "params": {"id": 7}, "scheduled_at": "2040-11-11T00:00:10.000Z",
			"attempt": 1, "shard_index": 0, "shard_total": 1}`, string(calls[0].body))
	require.JSONEq(t, `{"executor": "x", "key": "schedule:s:1", "params": [1], "scheduled_at": "2040-11-11T00:00:20.000Z",
			"attempt": 1, "shard_index": 0, "shard_total": 1}`, string(calls[1].body))
	require.NoError(t, verifier.Verify(calls[0].body, calls[0].header))
	require.NotEqual(t, calls[0].id(), calls[1].id())
}

func TestAFailingCallKeepsItsIDUntilItDiesAndIsRetried(t *testing.T) {
	r := oneRig(t)
	a := newInstance(t)
	a.answers(status(http.StatusInternalServerError))
	r.put(remote.Settings{URLs: []string{a.URL + "/?token=hush"}, MaxAttempts: 2})
	r.add("k")
	r.At(0)
	r.Do("POST /tasks/x/k/retry").Refused(409, "task_not_dead")
	r.At(2 * sec)
	r.At(time.Hour)
	require.Equal(t, trigger.Dead, r.task("k").State)
	require.Equal(t, strings.TrimPrefix(a.URL, "http://")+": HTTP 500", r.task("k").LastError)
	require.Len(t, apptest.All[events.Event](r.Client, "/events?type=task.dead"), 1)

	r.Do("POST /tasks/x/k/retry").Is(200)
	r.At(time.Hour)
	r.Do("PUT /tasks/x/k", `{"run_at": "2020-01-01T00:00:00Z", "params": 2}`).Is(200)
	a.answers(status(http.StatusOK))
	r.At(time.Hour)
	require.Equal(t, trigger.Done, r.task("k").State)
	require.Equal(t, []string{"0/1 #1", "0/1 #2", "0/1 #1", "0/1 #1"}, a.shards())
	calls := a.received()
	require.Equal(t, calls[0].id(), calls[1].id())
	require.Equal(t, calls[0].id(), calls[2].id())
	require.NotEqual(t, calls[0].id(), calls[3].id(), "an edit must not pass for a repeat")
}

func TestInstancesTakeTurnsAndARetryGoesElsewhere(t *testing.T) {
	r := oneRig(t)
	a, b := newInstance(t), newInstance(t)
	r.put(remote.Settings{MaxAttempts: 2}, a, b)
	a.answers(status(http.StatusInternalServerError))
	r.add("1", "2", "3", "4")
	r.At(0)
	require.Len(t, b.received(), 2)
	r.At(2 * sec)
	require.Equal(t, []string{"0/1 #1", "0/1 #1"}, a.shards())
	require.Equal(t, []string{"0/1 #1", "0/1 #1", "0/1 #2", "0/1 #2"}, b.shards())
}

func TestAnInstanceThatStopsIsSkippedAndThenDropped(t *testing.T) {
	r := oneRig(t)
	stopped, healthy := newInstance(t), newInstance(t)
	r.put(remote.Settings{MaxAttempts: 1})
	r.beat(stopped, healthy)
	stopped.answers(hangUp)
	r.add("1", "2", "3", "4", "5", "6")
	r.At(0)
	require.Len(t, healthy.received(), 6, "failing over uses no attempt")
	require.Len(t, stopped.received(), 1)

	r.Jump(90*sec - time.Millisecond)
	r.beat(healthy)
	require.Len(t, r.live(), 2)
	r.add("7", "8")
	r.At(90 * sec)
	require.Equal(t, []string{healthy.URL}, r.live())
	require.Len(t, stopped.received(), 1)

	r.Do("POST /executors/x/heartbeat", remote.Heartbeat{URL: healthy.URL, Leaving: true}).Is(200)
	r.add("9")
	r.At(90 * sec)
	require.Equal(t, "the executor has no live instance", r.task("9").LastError)
}

func TestATimeoutFailsTheAttempt(t *testing.T) {
	testenv.Slow(t)
	r := oneRig(t)
	slow, other := newInstance(t), newInstance(t)
	slow.answers(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	r.put(remote.Settings{TimeoutSeconds: 1}, slow, other)
	r.add("k")
	r.At(0)
	require.True(t, strings.HasSuffix(r.task("k").LastError, "no reply within 1s"), r.task("k").LastError)
	require.Empty(t, other.received())
}

func TestAFailingShardIsRetriedAlone(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b, c, late := newInstance(t), newInstance(t), newInstance(t), newInstance(t)
		r.put(remote.Settings{Routing: remote.Broadcast}, a, b)
		r.beat(c, a)
		b.answers(status(http.StatusServiceUnavailable))
		r.add("k")
		r.At(0)
		require.Contains(t, r.task("k").LastError, "shard 1: ")

		r.beat(late)
		b.answers(status(http.StatusOK))
		r.Node = r.Peer()
		require.NoError(t, r.Executors.Sync(t.Context()))
		require.NoError(t, r.Executors.Prune(t.Context()))
		r.At(2 * sec)
		require.Equal(t, trigger.Done, r.task("k").State)
		require.Equal(t, [][]string{{"0/3 #1"}, {"1/3 #1", "1/3 #2"}, {"2/3 #1"}, nil}, [][]string{a.shards(), b.shards(), c.shards(), late.shards()})
		require.Equal(t, b.received()[0].id(), b.received()[1].id())
		require.NotEqual(t, a.received()[0].id(), b.received()[0].id())

		var left int64
		require.NoError(t, r.Executors.Prune(t.Context()))
		require.NoError(t, r.DB.Table("remote_shards").Count(&left).Error)
		require.Zero(t, left)
	})
}

func TestTheShardOfAnInstanceThatIsGoneGoesToAnother(t *testing.T) {
	r := oneRig(t)
	a, gone := newInstance(t), newInstance(t)
	r.put(remote.Settings{Routing: remote.Broadcast}, a, gone)
	gone.answers(hangUp)
	r.add("k")
	r.At(0)
	require.ElementsMatch(t, []string{"0/2 #1", "1/2 #1"}, a.shards())
}

func TestAnotherNodeLearnsOfAnExecutorAndKeepsToItsConcurrency(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	store := testenv.AnyStore(t)
	worker, r := apptest.Wire(t, store, trigger.Options{}), rig{apptest.Wire(t, store, trigger.Options{}), t}
	worker.Start()
	slow, quick, release := newInstance(t), newInstance(t), make(chan struct{})
	slow.answers(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-t.Context().Done():
		}
	})
	r.put(remote.Settings{Concurrency: 2, TimeoutSeconds: 600}, slow)
	r.add("1", "2", "3", "4")
	testenv.Until(t, "two calls are under way", func() bool { return len(slow.received()) >= 2 })
	running := slow.received()[0].Key
	r.Do("PUT /tasks/x/"+running, `{"run_at": "2100-01-01T00:00:00Z"}`).Refused(409, "task_running")
	r.Do("DELETE /tasks/x/"+running).Refused(409, "task_running")

	r.Do("PUT /executors/y", remote.Settings{URLs: []string{quick.URL}}).Is(201)
	r.Do("PUT /tasks/y/k", `{"run_at": "2020-01-01T00:00:00Z"}`).Is(201)
	testenv.Until(t, "the other executor gets past the slow one", func() bool { return len(quick.received()) == 1 })
	require.Len(t, slow.received(), 2)
	close(release)
	testenv.Until(t, "the rest follow", func() bool { return len(slow.received()) == 4 })
}

func TestACallIsSignedWithBothSecretsForADayAfterARotation(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a := newInstance(t)
		secrets := []string{r.put(remote.Settings{}, a).Secret, apptest.Read[remote.Executor](r.Do("POST /executors/x/rotate")).Secret}
		r.put(remote.Settings{MaxAttempts: 2}, a)
		for i, at := range []time.Duration{24*time.Hour - time.Millisecond, 24 * time.Hour} {
			r.Jump(at)
			r.add(at.String())
			r.At(at)
			for j, secret := range secrets {
				verifier, err := webhooks.NewWebhook(secret)
				require.NoError(t, err)
				require.Equal(t, j >= i, verifier.Verify(a.received()[i].body, a.received()[i].header) == nil, "secret %d at %s", j, at)
			}
		}
	})
}
