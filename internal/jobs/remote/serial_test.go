package remote_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// golang is [rig.java] with instances that answer a beat as xxl-job-executor-go does.
func (r rig) golang(count int, urls ...string) []*apptest.XXLInstance {
	all := r.java(count, urls...)
	for _, i := range all {
		i.Answer("/beat", func(apptest.XXLRequest) string { return `{"code":200,"msg":""}` })
	}
	return all
}

func (r rig) addFor(handler, key string) {
	r.t.Helper()
	r.Do("PUT /tasks/x/"+key, fmt.Sprintf(`{"run_at": "2020-01-01T00:00:00Z", "handler": %q, "params": %q}`, handler, key)).Is(201)
}

func TestASerialInstanceGetsOneCallOfAHandlerAtATime(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a := r.golang(1)[0]
		r.addFor("mail", "other")
		r.At(0)
		for n := range 3 {
			r.addFor("billing", strconv.Itoa(n))
		}
		r.schedule("xxl-1", byHand+`, "params": "early", "overlap": "allow"`)
		r.schedule("xxl-2", byHand+`, "params": "replacing", "overlap": "replace"`)
		r.start("xxl-1")
		r.Do("POST /schedules/xxl-1/run", `{"params": "late"}`).Is(200)
		r.start("xxl-2")
		r.Sound()

		jobs := map[string]int32{}
		for n := 1; n <= 6; n++ {
			r.At(time.Duration(n) * time.Minute)
			runs := a.Requests("/run")
			require.Len(t, runs, 1+n)
			jobs[runs[n].ExecutorParams] = runs[n].JobID
			r.Callback(runs[n], 200, "")
		}
		require.Len(t, jobs, 6)
		require.Equal(t, []int32{1, 1, 2}, []int32{jobs["early"], jobs["late"], jobs["replacing"]})
		for n := range 3 {
			r.requireState(strconv.Itoa(n), trigger.Done, 0)
		}
		r.Sound()
	})
}

func TestOnlyAnInstanceThatMayBeTheGoLibraryIsSerial(t *testing.T) {
	r := oneRig(t)
	for beat, calls := range map[string]int{
		`{"code":200}`: 2, `{"code":200,"msg":"Success"}`: 2, `{"code": 200, "msg": null}`: 2, `{"code":200,"msg":""}`: 1, "404 page not found": 1,
	} {
		a := r.java(1)[0]
		a.Answer("/beat", func(apptest.XXLRequest) string { return beat })
		r.addFor("billing", "1")
		r.addFor("billing", "2")
		r.At(0)
		require.Len(t, a.Requests("/run"), calls, beat)
		require.Len(t, a.Requests("/beat"), 1)
		for _, run := range a.Requests("/run") {
			r.Callback(run, 200, "")
		}
		r.Do("DELETE /tasks/x/1")
		r.Do("DELETE /tasks/x/2")
	}
}

func TestAGatewaysErrorMakesAJavaInstanceSerialOnlyBriefly(t *testing.T) {
	r, a := oneRig(t), apptest.NewXXLInstance(t)
	var up atomic.Bool
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if up.Load() {
			a.Config.Handler.ServeHTTP(w, request)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	t.Cleanup(gateway.Close)
	r.java(0, gateway.URL)
	r.addFor("billing", "refused")
	r.At(0)
	up.Store(true)
	r.At(10 * sec)
	r.addFor("billing", "1")
	r.addFor("billing", "2")
	r.At(10 * sec)
	require.Len(t, a.Requests("/run"), 2)
}

func TestEachRoutingWaitsForASerialInstanceOrFindsAFreeOne(t *testing.T) {
	r := oneRig(t)
	all := r.golang(2)
	r.addFor("billing", "k")
	r.At(0)
	var waiting []string
	for routing, calls := range map[remote.Routing]int{
		remote.First: 0, remote.Failover: 0, remote.Broadcast: 0, remote.Last: 1, remote.RoundRobin: 1, remote.Random: 1, remote.Busyover: 1,
	} {
		name := string(routing)
		r.schedule(name, byHand+fmt.Sprintf(`, "routing": %q, "overlap": "allow"`, routing))
		for range 2 {
			before := len(all[1].Requests("/run"))
			id := r.start(name)
			runs := all[1].Requests("/run")[before:]
			require.Len(t, runs, calls, routing)
			for _, run := range runs {
				r.Callback(run, 200, "")
			}
			if calls == 0 {
				r.requireRun(name, id, "RUNNING:")
				waiting = append(waiting, name)
			}
		}
	}
	require.Len(t, all[0].Requests("/run"), 1)
	for n := range waiting {
		r.Callback(all[0].Requests("/run")[n], 200, "")
		if runs := all[1].Requests("/run"); len(runs) > 8 { // a broadcast's other shard
			r.Callback(runs[len(runs)-1], 200, "")
		}
		r.At(time.Duration(n+1) * time.Minute)
		require.Len(t, all[0].Requests("/run"), n+2)
	}
}

func TestATaskWaitsForAnOccupiedInstanceWhenTheOtherIsDown(t *testing.T) {
	r := oneRig(t)
	a := r.golang(1, "http://"+testenv.Refusing(t))[0]
	r.addFor("billing", "1")
	r.At(0)
	r.addFor("billing", "2")
	r.At(time.Minute) // The node tries the first instance again.
	r.requireState("2", trigger.Scheduled, 0)
	require.Len(t, a.Requests("/run"), 1)
	r.Sound()
	r.Callback(a.Requests("/run")[0], 200, "")
	r.At(2 * time.Minute)
	r.Callback(a.Requests("/run")[1], 200, "")
	r.requireState("2", trigger.Done, 0)
}

func TestASerialInstanceGetsTheNextCallOfAHandlerOnlyAfterTheKill(t *testing.T) {
	r := oneRig(t)
	a := r.golang(1)[0]
	r.schedule("s", byHand)
	r.Do(fmt.Sprintf("POST /schedules/s/runs/%d/kill", r.start("s"))).Is(200)
	r.addFor("billing", "k")
	require.NoError(t, r.Engine.Deliver(t.Context(), trigger.Wakeup{ID: r.task("k").ID, Executor: "x", Key: "k"}))
	r.At(0)
	r.At(time.Minute)
	require.Equal(t, []string{"/run", "/kill", "/run"}, paths(a))
}

func TestTwoNodesDoNotBothOccupyASerialInstance(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	r := rig{apptest.New(t, testenv.MySQL(t)), t}
	a, peer := r.golang(1)[0], r.Peer()
	require.NoError(t, peer.Executors.Sync(t.Context()))
	deliver := func(n *apptest.Node, key string) func() {
		r.addFor("billing", key)
		wakeup := trigger.Wakeup{ID: r.task(key).ID, Executor: "x", Key: key}
		return func() { assert.NoError(t, n.Engine.Deliver(t.Context(), wakeup)) }
	}
	first, second, ended := deliver(r.Node, "a"), deliver(peer, "b"), make(chan struct{})
	require.NoError(t, r.DB.Callback().Create().After("gorm:create").Register("pause", func(db *gorm.DB) {
		if db.Statement.Table != "remote_calls" {
			return
		}
		go func() { defer close(ended); second() }()
		select { // The first call is not committed yet, so the second node cannot see it.
		case <-ended:
		case <-time.After(300 * time.Millisecond): // It is waiting for the lock.
		}
	}))
	first()
	testenv.Receive(t, ended)
	require.Len(t, a.Requests("/run"), 1)
}

func TestATaskBehindALongCallSeldomAsksAndKeepsItsTime(t *testing.T) {
	r := oneRig(t)
	a := r.golang(1)[0]
	r.addFor("billing", "long")
	r.At(0)
	r.addFor("billing", "next")
	due := r.task("next").RunAt
	r.At(time.Minute)
	r.Callback(a.Requests("/run")[0], 200, "")
	r.At(time.Minute + 4*sec)
	require.Equal(t, due, r.requireState("next", trigger.Scheduled, 0).RunAt)
	r.At(time.Minute + 5*sec)
	r.requireState("next", trigger.Running, 0)
}
