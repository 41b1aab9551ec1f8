package promotion_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	ms   = time.Millisecond
	hour = time.Hour
	day  = 24 * hour
)

var at = apptest.T

// eachNode runs a test on each database, and checks the invariants after it.
func eachNode(t *testing.T, test func(t *testing.T, n *apptest.Node), settings ...string) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store, settings...)
		test(t, n)
		n.Sound()
	})
}

// oneNode is eachNode for a test that needs only one kind of database. See [testenv.AnyStore].
func oneNode(t *testing.T, test func(t *testing.T, n *apptest.Node)) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	test(t, n)
	n.Sound()
}

func create(n *apptest.Node, starts, ends time.Duration) promotion.Promotion {
	return n.Create(apptest.Campaign(at(starts), at(ends)))
}

func edit(n *apptest.Node, p promotion.Promotion, f promotion.Fields) promotion.Promotion {
	return apptest.Read[promotion.Promotion](n.Edit(n.Promotion(p.ID), f))
}

// times returns when a type of event happened to a campaign.
func times(n *apptest.Node, p promotion.Promotion, what events.Type) (all []instant.Time) {
	for _, e := range n.Events("promotion_id=%d&type=%s", p.ID, what) {
		all = append(all, e.OccurredAt)
	}
	return all
}

// walk runs what is due at each instant, and just before it.
func walk(n *apptest.Node, instants ...time.Duration) {
	for _, d := range instants {
		n.At(d - ms)
		n.At(d)
	}
}

func together(fns ...func()) {
	var wg sync.WaitGroup
	for _, fn := range fns {
		wg.Go(fn)
	}
	wg.Wait()
}

func TestACampaignOpensAndClosesByItself(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		p := create(n, hour, hour+ms)
		assert.Equal(t, []promotion.Action{promotion.Start, promotion.Terminate}, p.AllowedActions)
		walk(n, hour, hour+ms)

		p = n.Promotion(p.ID)
		assert.Equal(t, promotion.Final, p.State)
		assert.Equal(t, []instant.Time{at(hour), at(hour + ms)}, []instant.Time{p.OpenedAt, p.ClosedAt})
		history := n.Events("promotion_id=%d", p.ID)
		require.Equal(t, []events.Type{events.PromotionCreated, events.PromotionOpened, events.PromotionClosed}, apptest.Types(history))
		assert.Equal(t, events.Origin{Actor: "admin"}, history[0].Origin)
		assert.Equal(t, events.Origin{Actor: "system", ScheduledAt: at(hour), WokenBy: trigger.ByTimer}, history[1].Origin)
		assert.Equal(t, "ended", history[2].Cause)
	})
}

func TestFarCampaignsWaitThroughEarlyWakeups(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		starts := []time.Duration{25 * day, 50 * day, 365 * day, 3000 * day}
		var all []promotion.Promotion
		for _, start := range starts {
			p := create(n, start, start+day)
			all = append(all, p)
			task, err := n.Engine.Get(n.DB.DB, promotion.OpenExecutor, fmt.Sprint(p.ID))
			require.NoError(t, err)
			require.NoError(t, n.Engine.Deliver(t.Context(), trigger.Wakeup{ID: task.ID, Version: 1, Executor: task.Executor, Key: task.Key}))

			task.Due = apptest.Epoch // nor does a task that is itself too early open anything
			require.NoError(t, n.Engine.Edit(n.DB.DB, task))
			n.At(0)
		}
		walk(n, starts...)
		for i, p := range all {
			assert.Equal(t, []instant.Time{at(starts[i])}, times(n, p, events.PromotionOpened))
		}
	})
}

func TestAMovedStartOpensOnceAtTheLastTimeGiven(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		later, earlier, back := create(n, 2*hour, day), create(n, 2*hour, day), create(n, 2*hour, day)
		edit(n, later, promotion.Fields{StartsAt: new(at(3 * hour))})
		edit(n, earlier, promotion.Fields{StartsAt: new(at(hour))})
		edit(n, back, promotion.Fields{StartsAt: new(at(hour))})
		edit(n, back, promotion.Fields{StartsAt: new(at(2 * hour))})
		walk(n, hour, 2*hour, 3*hour)
		assert.Equal(t, []instant.Time{at(3 * hour)}, times(n, later, events.PromotionOpened))
		assert.Equal(t, []instant.Time{at(hour)}, times(n, earlier, events.PromotionOpened))
		assert.Equal(t, []instant.Time{at(2 * hour)}, times(n, back, events.PromotionOpened))
	})
}

func TestAMovedEndClosesOnceAtTheNewEnd(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		later, earlier := create(n, 0, 2*hour), create(n, 0, 2*hour)
		n.At(0)
		edit(n, later, promotion.Fields{EndsAt: new(at(3 * hour))})
		edit(n, earlier, promotion.Fields{EndsAt: new(at(hour))})
		walk(n, hour, 2*hour, 3*hour)
		assert.Equal(t, []instant.Time{at(3 * hour)}, times(n, later, events.PromotionClosed))
		assert.Equal(t, []instant.Time{at(hour)}, times(n, earlier, events.PromotionClosed))

		change := n.Events("promotion_id=%d&type=promotion.updated", later.ID)[0].Changes
		require.Len(t, change, 1)
		assert.JSONEq(t, `"2040-11-11T02:00:00.000Z"`, string(change["ends_at"].Old))
		assert.JSONEq(t, `"2040-11-11T03:00:00.000Z"`, string(change["ends_at"].New))
	})
}

func TestAnEditOrDeleteRacingTheStartWinsOrIsRefused(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		var refused []int64
		for round := range 20 {
			start := time.Duration(round+1) * time.Second
			p := create(n, start, day)
			var reply apptest.Reply
			n.Race(round/2, func() { n.At(start) }, func() {
				if round%2 == 0 {
					reply = n.Edit(p, promotion.Fields{StartsAt: new(at(hour))})
				} else {
					reply = n.Do(fmt.Sprintf("DELETE /promotions/%d", p.ID))
				}
			})
			if !reply.OK() {
				reply.Is(http.StatusConflict)
				refused = append(refused, p.ID)
			}
		}
		var opened []int64
		for _, e := range n.Events("type=promotion.opened") {
			opened = append(opened, e.PromotionID)
		}
		assert.Equal(t, refused, opened)
		assert.True(t, len(refused) > 0 && len(refused) < 20, "the start won %d times", len(refused))

		n.At(hour)
		assert.Len(t, n.Events("type=promotion.opened"), 20-len(n.Events("type=promotion.deleted")))
	})
}

func TestDowntimeOpensLateOrMissesTheWindow(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		late, missed := create(n, hour, day), create(n, hour, 2*hour)
		n = n.Peer()
		n.At(2 * hour)
		assert.Equal(t, []instant.Time{at(2 * hour)}, times(n, late, events.PromotionOpened))
		history := n.Events("promotion_id=%d", missed.ID)
		require.Equal(t, []events.Type{events.PromotionCreated, events.PromotionClosed}, apptest.Types(history))
		assert.Equal(t, "missed", history[1].Cause)
	})
}

func TestOnlyTheTablesTransitionsAreAllowed(t *testing.T) {
	type moves map[promotion.Action]promotion.State
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		for _, from := range []struct {
			after []promotion.Action
			moves moves
		}{
			{nil, moves{promotion.Start: promotion.Selling, promotion.Terminate: promotion.Final}},
			{[]promotion.Action{promotion.Start}, moves{promotion.Pause: promotion.Paused, promotion.Terminate: promotion.Final}},
			{[]promotion.Action{promotion.Start, promotion.Pause}, moves{promotion.Resume: promotion.Selling, promotion.Terminate: promotion.Final}},
			{[]promotion.Action{promotion.Terminate}, nil},
		} {
			for _, action := range []promotion.Action{promotion.Start, promotion.Pause, promotion.Resume, promotion.Terminate} {
				p := create(n, hour, day)
				for _, before := range from.after {
					p = apptest.Read[promotion.Promotion](n.Act(p.ID, before))
				}
				if to, allowed := from.moves[action]; allowed {
					assert.Contains(t, p.AllowedActions, action)
					assert.Equal(t, to, apptest.Read[promotion.Promotion](n.Act(p.ID, action)).State)
				} else {
					n.Act(p.ID, action).Refused(http.StatusConflict, "invalid_transition")
					assert.Equal(t, p, n.Promotion(p.ID))
				}
			}
		}
	})
}

func TestNoTaskUndoesAPauseAndTheEndIsFinal(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		p := create(n, hour, day)
		assert.Equal(t, at(0), apptest.Read[promotion.Promotion](n.Act(p.ID, promotion.Start)).StartsAt)
		n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
		_, err := n.Engine.Add(n.DB.DB, p.NextTask())
		require.NoError(t, err)
		n.At(hour)
		assert.Equal(t, promotion.Paused, n.Promotion(p.ID).State)

		n.Jump(day)
		n.Act(p.ID, promotion.Resume).Refused(http.StatusConflict, "invalid_transition")
		n.At(day)
		assert.Equal(t, []instant.Time{at(day)}, times(n, p, events.PromotionClosed))
	})
}

func TestDeleteTakesTheTaskAndLeavesTheEvents(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		waiting, selling := create(n, hour, day), create(n, 0, day)
		n.At(0)
		remove := func(p promotion.Promotion) apptest.Reply { return n.Do(fmt.Sprintf("DELETE /promotions/%d", p.ID)) }
		remove(selling).Refused(http.StatusConflict, "invalid_transition")
		remove(waiting).Is(http.StatusNoContent)
		remove(waiting).Refused(http.StatusNotFound, "not_found")
		assert.Len(t, apptest.All[events.Task](n.Client, "/tasks?state=CANCELLED"), 1)
		n.At(day)
		remove(selling).Is(http.StatusNoContent)
		assert.Equal(t, []events.Type{events.PromotionCreated, events.PromotionDeleted}, apptest.Types(n.Events("promotion_id=%d", waiting.ID)))
		assert.Greater(t, create(n, day, 2*day).ID, selling.ID, "an id is never used again")
	})
}
