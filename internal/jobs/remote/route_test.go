package remote_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// spread runs a number of tasks, and returns the keys that each instance got.
func (r rig) spread(count int, instances ...*instance) (keys [][]string) {
	before := make([]int, len(instances))
	for n, i := range instances {
		before[n] = len(i.received())
	}
	for n := range count {
		r.add(strconv.Itoa(n))
	}
	r.At(0)
	for n, i := range instances {
		keys = append(keys, nil)
		for _, call := range i.received()[before[n]:] {
			keys[n] = append(keys[n], call.Key)
		}
	}
	return keys
}

func TestEachRoutingChoosesItsInstance(t *testing.T) {
	r := oneRig(t)
	all := []*instance{newInstance(t), newInstance(t), newInstance(t)}
	for routing, chosen := range map[remote.Routing]int{remote.First: 0, remote.Failover: 0, remote.Busyover: 0, remote.Last: 2} {
		r.put(remote.Settings{Routing: routing}, all...)
		require.Len(t, r.spread(3, all...)[chosen], 3, routing)
	}
	r.put(remote.Settings{Routing: remote.Random}, all...)
	require.Less(t, len(r.spread(20, all...)[0]), 20)

	r.put(remote.Settings{Routing: remote.Failover, URLs: []string{"http://" + testenv.Refusing(t)}}, all[1:]...)
	require.Len(t, r.spread(3, all...)[1], 3)
}

func TestAnInstancesGoingMovesOnlyItsOwnJobsUnderConsistentHash(t *testing.T) {
	r := oneRig(t)
	a, b, c := newInstance(t), newInstance(t), newInstance(t)
	r.put(remote.Settings{Routing: remote.ConsistentHash}, a, b, c)
	before := r.spread(20, a, b, c)
	require.Less(t, len(before[0]), 20)
	r.put(remote.Settings{Routing: remote.ConsistentHash}, b, a)
	after := r.spread(20, a, b)
	require.Subset(t, after[0], before[0])
	require.Subset(t, after[1], before[1])
}

func TestBusyoverPassesOverTheInstancesThatHaveACall(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b := newInstance(t), newInstance(t)
		settings := byCallback
		settings.Routing = remote.Busyover
		r.put(settings, a, b)
		for _, key := range []string{"1", "2", "3"} {
			r.add(key)
			r.At(0)
		}
		require.Equal(t, "no instance is idle", r.requireState("3", trigger.Scheduled, 1).LastError)
		r.report(b.received()[0], true, "")
		r.At(2 * sec)
		require.Len(t, a.received(), 1)
		require.Equal(t, "3", b.received()[1].Key)

		r.report(b.received()[1], true, "")
		require.NoError(t, r.DB.Exec("UPDATE remote_calls SET outcome = 'RUNNING'").Error) // as if their ends had been lost
		r.add("4")
		r.At(2 * sec)
		require.Len(t, b.received(), 3)
	})
}

func TestEachJobTakesItsOwnTurnsRoundTheInstances(t *testing.T) {
	r := oneRig(t)
	a, b := newInstance(t), newInstance(t)
	r.put(remote.Settings{}, a, b)
	for _, name := range []string{"bill", "ship"} {
		r.schedule(name, fmt.Sprintf(`"handler": %q, "manual": true`, name))
	}
	for range 2 {
		r.start("bill")
		r.start("ship")
		for _, handler := range []string{"mail", "text"} {
			r.Do("PUT /tasks/x/k", fmt.Sprintf(`{"run_at": "2020-01-01T00:00:00Z", "handler": %q}`, handler)).Is(201)
			r.At(0)
		}
	}
	handlers := func(i *instance) (all []string) {
		for _, call := range i.received() {
			all = append(all, call.Handler)
		}
		return all
	}
	require.Equal(t, []string{"bill", "mail", "ship", "text"}, handlers(a))
	require.Equal(t, []string{"ship", "text", "bill", "mail"}, handlers(b))
}
