package redis_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/timertest"
)

func TestOnlyAHigherMarkerMakesAWakeupStale(t *testing.T) {
	t.Parallel()
	namespace := testenv.Namespace()
	markers := newTimer(t, sharedURL(t), namespace)
	require.NoError(t, markers.Mark(t.Context(), []trigger.Wakeup{{ID: 5, Version: 2}, {ID: 1, Version: 10}, {ID: 1, Version: 8}}))
	require.NoError(t, markers.Mark(t.Context(), []trigger.Wakeup{{ID: 1, Version: 9}}))
	require.NoError(t, testenv.Redis(t).Do(t.Context(), "SET", namespace+":marker:3", "foreign"))
	require.NoError(t, testenv.Redis(t).Do(t.Context(), "RPUSH", namespace+":marker:4", "foreign"))

	all := []trigger.Wakeup{{ID: 1, Version: 9}, {ID: 1, Version: 10}, {ID: 1, Version: 11}, {ID: 2, Version: 1}, {ID: 3, Version: 1}, {ID: 4, Version: 1}}
	fresh, err := markers.Fresh(t.Context(), all)
	require.NoError(t, err)
	require.Equal(t, all[1:], fresh)

	fresh, err = newTimer(t, sharedURL(t), testenv.Namespace()).Fresh(t.Context(), all)
	require.NoError(t, err)
	require.Equal(t, all, fresh, "in another namespace")
	require.NoError(t, markers.Mark(t.Context(), all), "over foreign values")
}

func TestMarkersDropTheWakeupsOfEditedAndDeletedTasks(t *testing.T) {
	t.Parallel()
	timer := newTimer(t, sharedURL(t), testenv.Namespace())
	spy := &timertest.Spy{Timer: timer}
	n := timertest.Start(t, testenv.SQLite(t), trigger.Options{Timer: spy, Markers: timer}).Working()
	// Markers that are slow to answer are passed over, so this may take more than one round.
	testenv.Until(t, "a marker drops each kind", func() bool {
		before, round := n.Health().Stale, time.Now().String()
		for _, key := range []string{"edited", "moved far", "deleted"} {
			n.In(key+round, 7*time.Second)
			spy.Armed(t, key+round)
		}
		n.In("edited"+round, 8*time.Second)
		n.In("moved far"+round, 24*time.Hour)
		n.Cancel("deleted" + round)
		n.Woken("edited" + round)
		return n.Health().Stale-before >= 3
	})
}

func TestLostMarkersCancelNothing(t *testing.T) {
	t.Parallel()
	server := testenv.Own(t, servers.StartRedis)
	spy := &timertest.Spy{Timer: newTimer(t, sharedURL(t), testenv.Namespace())}
	n := timertest.Start(t, testenv.SQLite(t), trigger.Options{Timer: spy, Markers: newTimer(t, server.URL(), "shop")}).Working()
	for key, lose := range map[string]func(){
		"flushed": func() { require.NoError(t, server.Do(t.Context(), "FLUSHALL")) },
		"stopped": func() {
			server.Kill()
			testenv.Until(t, "the outage shows", func() bool { return n.Health().MarkersErr != nil })
			n.Woken("stopped")
			require.NoError(t, server.Start())
		},
	} {
		n.In(key, 6*time.Second)
		spy.Armed(t, key)
		lose()
		n.Woken(key)
		n.Working()
	}
}
