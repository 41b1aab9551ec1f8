package remote_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

var byCallback = remote.Settings{Completion: remote.ByCallback, TimeoutSeconds: 600, MaxAttempts: 2}

// report gives a call's result, and returns whether it counted.
func (r rig) report(call received, succeeded bool, detail string) bool {
	r.t.Helper()
	result := remote.Result{CallID: strconv.FormatInt(call.CallID, 10), Succeeded: succeeded, Detail: detail}
	return apptest.Read[struct{ Counted bool }](r.Do("POST /tasks/x/"+call.Key+"/result", result)).Counted
}

func (r rig) requireState(key string, state trigger.State, failures int) events.Task {
	r.t.Helper()
	task := r.task(key)
	require.Equal(r.t, fmt.Sprint(state, failures), fmt.Sprint(task.State, task.Failures), task.LastError)
	r.Sound()
	return task
}

// watch moves the clock from one time to another. At each step it runs what is due, then meanwhile, and then the node's Watch.
func (r rig) watch(from, to time.Duration, meanwhile func()) {
	r.t.Helper()
	for d := from; d <= to; d += remote.WatchEvery {
		r.At(d)
		meanwhile()
		require.NoError(r.t, r.Executors.Watch(r.t.Context()))
	}
}

func TestOnlyTheFirstResultOfThePresentAttemptCountsOnAnyNode(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a := newInstance(t)
		r.put(byCallback, a)
		r.add("k")
		r.At(0)
		r.requireState("k", trigger.Running, 0)
		r.Do("DELETE /tasks/x/k").Refused(409, "task_running")

		r = rig{r.Peer(), t}
		first := a.received()[0]
		require.True(t, r.report(first, false, "no stock"+strings.Repeat("!", 60_000)))
		require.False(t, r.report(first, true, ""))
		require.Contains(t, r.requireState("k", trigger.Scheduled, 1).LastError, ": no stock!")
		require.NoError(t, r.Executors.Sync(t.Context()))
		r.At(2 * sec)

		second := a.received()[1]
		require.NotEqual(t, first.CallID, second.CallID)
		require.False(t, r.report(first, true, "late"))
		r.requireState("k", trigger.Running, 1)
		require.True(t, r.report(second, true, ""))
		require.False(t, r.report(second, false, ""))
		r.requireState("k", trigger.Done, 1)
		require.Contains(t, r.Do("GET //metrics").Body.String(), `pintuan_task_failures_total{executor="x"} 1`)
	})
}

func TestAResultThatComesBeforeItsCallsReplyCountsWhateverThatIs(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, spare := newInstance(t), newInstance(t)
		settings := byCallback
		settings.Routing = remote.First
		r.put(settings, a, spare)
		for i, reply := range []http.HandlerFunc{status(202), status(500), hangUp} {
			a.answers(func(w http.ResponseWriter, request *http.Request) {
				r.report(a.received()[i], true, "")
				reply(w, request)
			})
			r.add(strconv.Itoa(i))
			r.At(0)
			r.requireState(strconv.Itoa(i), trigger.Done, 0)
		}
		require.Empty(t, spare.received())
	})
}

func TestAResultAndTheTimeoutDoNotBothCount(t *testing.T) {
	testenv.Slow(t)
	eachRig(t, func(t *testing.T, r rig) {
		a, outcomes := newInstance(t), map[trigger.State]int{}
		r.put(remote.Settings{Completion: remote.ByCallback, TimeoutSeconds: 10, MaxAttempts: 1}, a)
		for round := range 10 {
			key, start, counted := strconv.Itoa(round), time.Duration(round)*time.Minute, false
			r.add(key)
			r.At(start)
			r.Jump(start + 10*sec)
			r.Race(round, func() { counted = r.report(a.received()[round], true, "") }, func() { r.At(start + 10*sec) })
			task := r.task(key)
			require.Equal(t, map[bool]trigger.State{true: trigger.Done, false: trigger.Dead}[counted], task.State)
			outcomes[task.State]++
		}
		require.Len(t, outcomes, 2)
		require.Len(t, a.received(), 10)
		r.Sound()
	})
}

func TestACallWithNoResultFailsAtItsTimeout(t *testing.T) {
	r := oneRig(t)
	a := newInstance(t)
	r.put(byCallback, a)
	r.add("k")
	r.At(0)
	r.At(599 * sec)
	r.requireState("k", trigger.Running, 0)
	r.At(600 * sec)
	task := r.requireState("k", trigger.Scheduled, 1)
	require.Contains(t, task.LastError, "no result within 10m0s")
	require.Equal(t, apptest.T(0), task.StartedAt)
	r.At(602 * sec)
	r.At(1202 * sec)
	r.requireState("k", trigger.Dead, 2)
	require.False(t, r.report(a.received()[1], true, ""))
}

func TestAResultThatAnOutageHasHeldPastTheTimeoutStillCounts(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a := newInstance(t)
		r.put(byCallback, a)
		r.add("reported", "lost")
		r.At(0)
		r.At(time.Hour)
		r.At(time.Hour + 39*sec)
		for _, call := range a.received() {
			require.True(t, call.Key == "lost" || r.report(call, true, ""))
		}
		r.At(time.Hour + 40*sec)
		r.requireState("reported", trigger.Done, 0)
		r.requireState("lost", trigger.Scheduled, 1)
	})
}

func TestABroadcastEndsWithItsLastShardAndRetriesOnlyThoseThatFailed(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b, c := newInstance(t), newInstance(t), newInstance(t)
		settings := byCallback
		settings.Routing = remote.Broadcast
		r.put(settings, a, b, c)
		r.add("k")
		r.At(0)
		r.report(a.received()[0], true, "")
		r.report(b.received()[0], false, "deadlock")
		r.requireState("k", trigger.Running, 0)
		r.report(c.received()[0], true, "")
		require.Regexp(t, `^shard 1: \S+: deadlock$`, r.requireState("k", trigger.Scheduled, 1).LastError)
		r.At(2 * sec)
		r.report(b.received()[1], true, "")
		r.requireState("k", trigger.Done, 1)
		require.Equal(t, [][]string{{"0/3 #1"}, {"1/3 #1", "1/3 #2"}, {"2/3 #1"}}, [][]string{a.shards(), b.shards(), c.shards()})
	})
}

func TestACallFailsOnceItsInstanceHasLeft(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a := newInstance(t)
		r.put(byCallback)
		r.beat(a)
		r.add("old")
		r.At(0)
		r.Do("POST /executors/x/heartbeat", remote.Heartbeat{URL: a.URL, Leaving: true}).Is(200)
		r.beat(a)
		r.add("fresh")
		r.At(0)
		require.Contains(t, r.requireState("old", trigger.Scheduled, 1).LastError, "its instance has left")
		r.requireState("fresh", trigger.Running, 0)
	})
}

func TestAnInstanceIsSilentOnlyWhileANodeIsUpToHearIt(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		silent, beating, listed := newInstance(t), newInstance(t), newInstance(t)
		r.put(remote.Settings{Completion: remote.ByCallback, TimeoutSeconds: 86400, MaxAttempts: 1}, listed)
		r.beat(silent, beating)
		r.add("1", "2", "3")
		r.watch(0, 0, func() {})

		r.watch(time.Hour, time.Hour+15*sec, func() {})
		r.watch(time.Hour+30*sec, time.Hour+75*sec, func() { r.beat(beating) })
		r.requireState(silent.received()[0].Key, trigger.Running, 0)
		r.watch(time.Hour+90*sec, time.Hour+90*sec, func() {})
		require.Contains(t, r.requireState(silent.received()[0].Key, trigger.Dead, 1).LastError, "no heartbeat for 90 s")
		r.requireState(beating.received()[0].Key, trigger.Running, 0)
		r.requireState(listed.received()[0].Key, trigger.Running, 0)
	})
}

func TestACallThatItsNodeMayNotHaveMadeIsRepeatedUnderItsId(t *testing.T) {
	r := oneRig(t)
	a := newInstance(t)
	r.put(byCallback, a)
	r.add("k")
	r.stopDuring(func(stop func()) { a.answers(func(http.ResponseWriter, *http.Request) { stop() }) })
	a.answers(status(202))
	r.At(10 * sec)
	calls := a.received()
	require.Len(t, calls, 2)
	require.Equal(t, calls[0].body, calls[1].body)
	require.True(t, r.report(calls[0], true, ""))
	r.requireState("k", trigger.Done, 0)
}

func TestAResultMustNameOneOfItsTasksCalls(t *testing.T) {
	r := oneRig(t)
	a := newInstance(t)
	r.put(byCallback, a)
	r.add("k")
	r.At(0)
	id := a.received()[0].CallID
	for path, callID := range map[string]string{"x/other": fmt.Sprint(id), "y/k": fmt.Sprint(id), "x/k": fmt.Sprint(id + 1), "x/K": "none"} {
		r.Do("POST /tasks/"+path+"/result", remote.Result{CallID: callID, Succeeded: true}).Refused(404, "not_found")
	}
	r.Do("POST /tasks/x/k/result", fmt.Sprintf(`{"call_id": "%d"}`, id)).Refused(422, "invalid")
	r.requireState("k", trigger.Running, 0)
}

func TestATaskThatAwaitsADeletedExecutorCanBeCancelled(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		r.put(byCallback, newInstance(t))
		r.add("k")
		r.At(0)
		r.Do("DELETE /executors/x").Is(204)
		r.Do("DELETE /tasks/x/k").Is(204)
		r.requireState("k", trigger.Cancelled, 0)
	})
}

func TestAKeyThatIsLimitedToSomeExecutorsTouchesNoOthers(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		r.put(remote.Settings{MaxAttempts: 1})
		r.Do("PUT /executors/own", "{}").Is(201)
		r.add("dead")
		r.At(0)
		r.add("k")
		key := apptest.Read[auth.Key](r.Do("POST /keys", `{"name": "own", "role": "shop", "executors": ["own"]}`))
		limited, dead := r.WithKey(key.Secret), r.task("dead").ID
		for request, body := range map[string]string{
			"GET /tasks/x/k": "", "DELETE /tasks/x/k": "", "POST /tasks/x/dead/retry": "", fmt.Sprintf("POST /tasks/%d/dismiss", dead): "",
			"PUT /tasks/x/k": `{"run_at": "2050-01-01T00:00:00Z"}`, "POST /tasks/x/k/result": `{"call_id": "1", "succeeded": true}`,
			"POST /executors/x/heartbeat": `{"url": "http://127.0.0.1:1"}`,
		} {
			limited.Do(request, body).Refused(403, "forbidden")
		}
		require.Len(t, r.Events(""), 1)
		require.Empty(t, apptest.All[events.Event](limited, "/events"))
		limited.Do("PUT /tasks/own/k", `{"run_at": "2050-01-01T00:00:00Z"}`).Is(201)
		require.Len(t, apptest.All[events.Task](limited, "/tasks"), 1)
		require.Equal(t, []string{"own"}, apptest.All[auth.Key](r.Client, "/keys")[0].Executors)
		r.Do("POST /keys", `{"name": "ops", "role": "ops", "executors": ["own"]}`).Refused(422, "invalid")
	})
}

func TestATaskThatIsPutAgainWithItsIdempotencyKeyFiresOnce(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, client := newInstance(t), r.WithHeader("Idempotency-Key", "1")
		r.put(remote.Settings{}, a)
		const body = `{"run_at": "2020-01-01T00:00:00Z", "handler": "receipts"}`
		first := client.Do("PUT /tasks/x/k", body).Is(201)
		r.At(0)
		require.JSONEq(t, first.Body.String(), client.Do("PUT /tasks/x/k", body).Is(201).Body.String())
		client.Do("PUT /tasks/x/other", body).Refused(422, "idempotency_key_reused")
		r.At(sec)
		require.Len(t, a.received(), 1)
		require.Equal(t, "receipts", a.received()[0].Handler)
		require.Equal(t, "receipts", r.task("k").Handler)
	})
}
