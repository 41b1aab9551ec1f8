package e2e

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestNodesThatStartTogetherMigrateOnceAndMakeOneAdminKey(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		nodes := emptySite(t, store).with(settings{"ADMIN_KEY": ""}).cluster()
		shown := func(pattern string) (secrets []string) {
			for _, n := range nodes {
				testenv.Until(t, "the node has said how to get in", func() bool { return n.printed(`(user create|user admin)`) != "" })
				if secret := n.printed(pattern); secret != "" {
					secrets = append(secrets, secret)
				}
			}
			require.Len(t, secrets, 1)
			return secrets
		}
		shown(firstPassword)
		for _, n := range nodes {
			require.Len(t, apptest.All[struct{}](n.WithKey(shown(firstKey)[0]), "/keys"), 1)
		}
		db := store.Open(t)
		for _, table := range []string{"migrations", "trigger_migrations"} {
			require.Zero(t, number(t, db, "SELECT COUNT(*) - COUNT(DISTINCT version_id) FROM "+table), table)
		}
	})
}

func TestThreeNodesOpenABurstOnceWhileCreatesGoOn(t *testing.T) {
	eachTimer(t, func(t *testing.T, s site) {
		due := in(4 * time.Second)
		db, middle, release := s.stalledBurst(slices.Repeat([]instant.Time{due}, 1000))
		nodes := s.cluster()
		opener(t, db, middle)
		const each = 40
		var creating sync.WaitGroup
		for _, n := range nodes {
			creating.Go(func() {
				for range each {
					n.createAt(due)
				}
			})
		}
		release()
		creating.Wait()
		allOpenOnce(t, db, 1000+len(nodes)*each)
		s.sound()
	})
}

// createAt creates a campaign that starts at an instant, or at once if that has passed. A machine
// may stall for longer than a request lasts, so it tries a few times, as a 503 tells a client to.
func (n *node) createAt(start instant.Time) {
	f := apptest.Campaign(start, in(time.Hour))
	for try := 0; ; try++ {
		f.StartsAt = new(max(start, in(0)))
		switch reply := n.Do("POST /promotions", f); {
		case reply.Code == http.StatusServiceUnavailable && try < 6:
		case try > 0 && reply.Problem().Code == "sku_conflict": // an earlier try was stored after all
			return
		default:
			assert.Equal(n.t, http.StatusCreated, reply.Code, reply.Body)
			return
		}
	}
}

func TestAScheduleForEverySecondRunsOnceASecondOnThreeNodes(t *testing.T) {
	eachTimer(t, func(t *testing.T, s site) {
		nodes := s.cluster()
		calls := nodes[0].executor("tick", func(*http.Request) {})
		spec := schedule.Spec{Executor: "tick", Timing: schedule.Timing{Cron: "* * * * * ?"}, Overlap: schedule.Allow}
		nodes[1].Do("PUT /schedules/every-second", spec).Is(http.StatusCreated)

		// A machine that stalls for seconds misfires, so the unbroken stretch need not be the first.
		firings := map[instant.Time]string{}
		for stretch := 0; stretch < 8; {
			c := testenv.Receive(t, calls)
			require.Zero(t, c.ScheduledAt%instant.Second)
			require.Contains(t, []string{"", c.id}, firings[c.ScheduledAt], "a second firing for %s", c.ScheduledAt)
			firings[c.ScheduledAt] = c.id
			for stretch = 0; firings[c.ScheduledAt-instant.Time(stretch)*instant.Second] != ""; {
				stretch++
			}
			require.Less(t, len(firings), 60, "seconds are left out")
		}
		require.Zero(t, number(t, s.store.Open(t), "SELECT COUNT(*) - COUNT(DISTINCT scheduled_at) FROM schedule_runs WHERE executor = 'tick'"))
	})
}

// Both sites have a campaign 1 with a task of the same id. With the sweep off, a
// wake-up or a marker that reached the other site would keep one from opening.
func TestTwoNamespacesShareTheBrokersWithoutMeeting(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"rabbitmq", "redis"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			serve := func() *node {
				return newSite(t, testenv.SQLite(t)).with(timers[name](t)).with(settings{"SWEEP_INTERVAL": "24h"}).serve()
			}
			ours, theirs := serve(), serve()
			require.Equal(t, name, ours.readiness().Timer.Name)
			var opening []func()
			for range 10 {
				p := ours.campaign(6 * time.Second)
				opening = append(opening, func() { ours.opening(p) })
				other := theirs.campaign(4 * time.Minute)
				theirs.Edit(other, apptest.Campaign(in(3*time.Minute), other.EndsAt)).Is(http.StatusOK)
			}
			for _, wait := range opening {
				wait()
			}
			theirs.punctual()
		})
	}
}
