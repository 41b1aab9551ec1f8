package remote_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

func at(d time.Duration) tasks.DelayedTask { return tasks.DelayedTask{RunAt: apptest.T(d)} }

func TestATaskIsAddedMovedAndCancelledByItsKey(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a := newInstance(t)
		r.put(remote.Settings{}, a)
		r.Node = r.Peer() // which has not heard of the executor
		shop := r.As(auth.Shop)
		shop.Do("PUT /tasks/x/k", tasks.DelayedTask{RunAt: apptest.T(10 * sec), Params: []byte(`"tea"`)}).Is(201)
		shop.Do("PUT /tasks/x/k", at(20*sec)).Is(200)
		shop.Do("PUT /tasks/x/K", at(10*sec)).Is(201)
		shop.Do("DELETE /tasks/x/K").Is(204)
		shop.Do("DELETE /tasks/x/K").Refused(404, "not_found")
		r.At(19 * sec)
		require.Empty(t, a.received())
		r.At(20 * sec)
		require.Len(t, a.received(), 1)
		require.JSONEq(t, `"tea"`, string(a.received()[0].Params))

		shop.Do("DELETE /tasks/x/k").Refused(409, "task_finished")
		shop.Do("PUT /tasks/x/k", at(30*sec)).Is(201)
		shop.Do("GET /tasks/x/other").Refused(404, "not_found")
		shop.Do("PUT /tasks/y/k", at(0)).Refused(404, "not_found")
	})
}

func TestBuiltInTasksAreHiddenFromTheShopAndWrittenByNoOne(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		r.put(remote.Settings{})
		r.add("k")
		_, err := r.Engine.Add(r.DB.DB, trigger.Task{Executor: promotion.OpenExecutor, Key: "1"})
		require.NoError(t, err)
		const task = " /tasks/" + promotion.OpenExecutor + "/1"

		shop, ops := r.As(auth.Shop), r.As(auth.Ops)
		require.Len(t, apptest.All[events.Task](ops, "/tasks"), 2)
		require.Equal(t, []events.Task{r.task("k")}, apptest.All[events.Task](shop, "/tasks?overdue=true"))
		require.Empty(t, apptest.All[events.Task](shop, "/tasks?executor="+promotion.OpenExecutor))
		ops.Do("GET" + task).Is(200)
		ops.Do("POST"+task+"/retry").Refused(409, "task_not_dead")
		shop.Do("GET"+task).Refused(403, "forbidden")
		shop.Do("POST"+task+"/retry").Refused(403, "forbidden")

		r.Do("PUT"+task, at(0)).Refused(409, "built_in")
		r.Do("DELETE"+task).Refused(409, "built_in")
		r.Do("PUT /executors/"+promotion.OpenExecutor, `{}`).Refused(409, "built_in")
		r.Do("DELETE /executors/"+promotion.OpenExecutor).Refused(409, "built_in")
	})
}

func TestTheTasksOfADeletedExecutorWaitForAnother(t *testing.T) {
	r := oneRig(t)
	a := newInstance(t)
	r.put(remote.Settings{}, a)
	r.add("kept", "cancelled")
	r.Peer().Do("DELETE /executors/x").Is(204)
	r.At(0) // before this node has heard
	require.Zero(t, r.task("kept").Failures)
	r.Do("GET /executors/x").Refused(404, "not_found")
	r.Do("DELETE /tasks/x/cancelled").Is(204)

	r.put(remote.Settings{}, a)
	r.At(sec)
	require.Len(t, a.received(), 1)
}

func TestExecutorsAreListedPageByPageWithoutSecrets(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		created := r.put(remote.Settings{})
		require.NotEmpty(t, created.Secret)
		require.Equal(t, remote.Settings{URLs: []string{}, Protocol: remote.Standard, Completion: remote.ByReply, Routing: remote.RoundRobin, TimeoutSeconds: 30, MaxAttempts: 10, Concurrency: 16}, created.Settings)
		require.Empty(t, r.put(remote.Settings{}).Secret)

		var names []string
		for cursor := "0"; cursor != ""; {
			page := apptest.Read[apptest.Page[remote.Executor]](r.Do("GET /executors?limit=1&cursor=" + cursor))
			x := page.Items[0]
			require.Empty(t, x.Secret)
			require.Equal(t, x.Name != "x", x.BuiltIn)
			names, cursor = append(names, x.Name), page.NextCursor
		}
		require.ElementsMatch(t, r.Engine.Executors(), names)
	})
}

func TestBadInputIsRefusedByItsFieldAndChangesNothing(t *testing.T) {
	r := oneRig(t)
	r.put(remote.Settings{})
	before := r.Do("GET /executors").Body.String()
	const now = `{"run_at": "2020-01-01T00:00:00Z"}`
	for _, c := range []struct{ request, body, field string }{
		{"PUT /executors/x", `{"urls": ["ftp://127.0.0.1"]}`, "urls[0]"},
		{"PUT /executors/x", `{"urls": ["http://127.0.0.1", "http://127.0.0.1"]}`, "urls[1]"},
		{"PUT /executors/x", `{"routing": "nearest"}`, "routing"},
		{"PUT /executors/x", `{"concurrency": 0}`, "concurrency"},
		{"PUT /executors/webhook:1", `{}`, "name"},
		{"PUT /executors/%FF", `{}`, "name"},
		{"PUT /executors/" + strings.Repeat("团", 43), `{}`, "name"},
		{"POST /executors/x/heartbeat", `{"url": "127.0.0.1:80"}`, "url"},
		{"PUT /tasks/x/k", `{}`, "run_at"},
		{"PUT /tasks/x/k", `{"run_at": null}`, "run_at"},
		{"PUT /tasks/x/k", `{"run_at": "2041-01-01T00:00:00"}`, "run_at"},
		{"PUT /tasks/x/k", `{"run_at": "9999-12-31T23:00:00-05:00"}`, "run_at"},
		{"PUT /tasks/x/schedule:s:1", now, "key"},
		{"PUT /tasks/x/" + strings.Repeat("团", 86), now, "key"},
	} {
		require.Equal(t, c.field, r.Do(c.request, c.body).Refused(422, "invalid")[0].Field, c)
	}
	require.Equal(t, before, r.Do("GET /executors").Body.String())
	require.Empty(t, apptest.All[events.Task](r.Client, "/tasks"))
}

func TestOnlyLiveInstancesCountTowardsTheLimit(t *testing.T) {
	r := oneRig(t)
	r.put(remote.Settings{})
	beat := func(i int) apptest.Reply {
		return r.Do("POST /executors/x/heartbeat", remote.Heartbeat{URL: fmt.Sprint("http://127.0.0.1/", i)})
	}
	for i := range 100 {
		beat(i).Is(200)
	}
	beat(100).Refused(409, "too_many_instances")
	beat(0).Is(200)
	r.Jump(90 * sec)
	beat(100).Is(200)
}

func TestTheEpochIsAPastTimeLikeAnyOther(t *testing.T) {
	r := oneRig(t)
	r.put(remote.Settings{}, newInstance(t))
	r.Do("PUT /tasks/x/k", `{"run_at": "1970-01-01T00:00:00Z"}`).Is(201)
	r.At(0)
	require.Equal(t, trigger.Done, r.task("k").State)
}

func TestARepeatedPutKeepsTheWebhookIDAfterItsTimeHasPassed(t *testing.T) {
	t.Parallel()
	for name, runAt := range map[string]time.Duration{"past at first": -time.Hour, "past by the repeat": 10 * sec} {
		t.Run(name, func(t *testing.T) {
			r, a := oneRig(t), newInstance(t)
			a.answers(status(500))
			r.put(remote.Settings{}, a)
			r.Do("PUT /tasks/x/k", at(runAt)).Is(201)
			r.At(10 * sec)
			r.Jump(11 * sec)
			r.Do("PUT /tasks/x/k", at(runAt)).Is(200)
			before := len(a.received())
			r.At(11 * sec)
			require.Len(t, a.received(), before+1)
			require.Equal(t, a.received()[0].id(), a.received()[before].id())
		})
	}
}
