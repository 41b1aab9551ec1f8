package orders_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func (s shop) hold(until time.Duration) {
	s.t.Helper()
	s.Do("PUT /deadline-hold", holds.Request{Until: apptest.T(until), Reason: "Notices are delayed"}).Is(http.StatusOK)
}

func (s shop) held() holds.DeadlineHold {
	return apptest.Read[holds.DeadlineHold](s.Do("GET /deadline-hold"))
}

func (s shop) holdEvents() []events.Event {
	return s.Events("type=%s&type=%s", events.HoldStarted, events.HoldEnded)
}

// beat moves the clock, and has the node write its heartbeat.
func (s shop) beat(at time.Duration) {
	s.t.Helper()
	s.Jump(at)
	require.NoError(s.t, s.Node.Node.Heartbeat(s.t.Context()))
}

func TestDuringAHoldNothingTimesOutAndNoTeamIsDecidedByItsDeadline(t *testing.T) {
	eachPace(t, closing, func(t *testing.T, s shop, at func(time.Duration)) {
		slow, never, after := s.Place(s.checkout(0)), s.Place(s.checkout(0)), s.Place(s.checkout(0))
		qualified, hopeless, full, byOps := s.team(2), s.team(1), s.seats(2), s.team(1)
		s.hold(time.Hour)
		at(time.Hour - ms)
		s.Sound()
		assert.Equal(t, orders.Accepted, s.paidAt(slow, timeout-ms).Outcome)
		s.late(s.paidAt(after, timeout))
		s.Pay(full[1])
		assert.Equal(t, orders.OrderConfirmed, s.Pay(full[2]).Order.Status)
		s.Do("POST /orders", s.checkout(qualified[0].TeamID)).Refused(http.StatusConflict, "team_not_joinable")
		s.Do(s.IDs("POST /teams/{7}/complete")).Is(http.StatusOK)
		assert.Equal(t, orders.OrderConfirmed, s.Order(byOps[0]).Status)
		assert.Empty(t, s.Events("type=order.cancelled"))
		assert.Equal(t, orders.OrderPaid, s.Order(qualified[0]).Status)

		s.At(time.Hour)
		s.cancelled(never, orders.Timeout)
		s.cancelled(hopeless[0], orders.TeamFailure)
		assert.Equal(t, orders.OrderConfirmed, s.Order(qualified[0]).Status)
		assert.Zero(t, s.held().Until)
		assert.Equal(t, []events.Type{events.HoldStarted, events.HoldEnded}, apptest.Types(s.holdEvents()))
	})
}

func TestEndingAHoldAppliesWhatItHeldAtOnce(t *testing.T) {
	oneShop(t, testenv.MySQL, func(f *promotion.Fields) { f.EndsAt = new(apptest.T(time.Hour)) }, func(t *testing.T, s shop) {
		s.fill(520) // more tasks than one transaction wakes
		leader := s.Buy(s.p, 0)
		s.hold(5 * time.Hour)
		s.At(time.Hour)
		s.hold(4 * time.Hour)
		s.hold(4 * time.Hour)
		s.At(2 * time.Hour)
		assert.Equal(t, promotion.Final, s.Promotion(s.p.ID).State)
		assert.EqualValues(t, 521, s.taken())

		for range 2 {
			s.Do("DELETE /deadline-hold").Is(http.StatusNoContent)
		}
		s.Sound()
		s.At(2 * time.Hour)
		assert.Zero(t, s.taken())
		s.cancelled(leader, orders.TeamFailure)
		s.At(6 * time.Hour)
		assert.Equal(t, []events.Type{events.HoldStarted, events.HoldStarted, events.HoldEnded}, apptest.Types(s.holdEvents()))
	})
}

func TestAHoldRevivesNothingThatHadPassedBeforeIt(t *testing.T) {
	eachPace(t, nil, func(t *testing.T, s shop, at func(time.Duration)) {
		o := s.Place(s.checkout(0))
		at(timeout + grace)
		s.hold(time.Hour)
		s.late(s.paidAt(o, 0))
	})
}

func TestARejectionOrATerminationEndsAHold(t *testing.T) {
	t.Parallel()
	for why, stop := range map[orders.Reason]func(shop) apptest.Reply{
		orders.Terminated:  func(s shop) apptest.Reply { return s.Act(s.p.ID, promotion.Terminate) },
		orders.TeamFailure: func(s shop) apptest.Reply { return s.Reject(s.Promotion(s.p.ID)) },
	} {
		t.Run(string(why), func(t *testing.T) {
			eachPace(t, closing, func(t *testing.T, s shop, at func(time.Duration)) {
				unpaid, qualified, hopeless := s.Place(s.checkout(0)), s.team(2), s.team(1)
				s.hold(2 * time.Hour)
				at(time.Hour)
				stop(s).Is(http.StatusOK)
				s.At(time.Hour)
				s.cancelled(unpaid, orders.Terminated)
				s.cancelled(hopeless[0], why)
				assert.Equal(t, orders.OrderConfirmed, s.Order(qualified[0]).Status)
			})
		})
	}
}

func TestOnlyOpsHoldDeadlinesAndForADayAtMost(t *testing.T) {
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		assert.JSONEq(t, `{"until": null, "reason": "", "started_at": null}`, s.Do("GET /deadline-hold").Body.String())
		for _, until := range []time.Duration{0, 24*time.Hour + ms} {
			causes := s.Do("PUT /deadline-hold", holds.Request{Until: apptest.T(until)}).Refused(http.StatusUnprocessableEntity, "invalid")
			assert.Equal(t, "until", causes[0].Field)
		}
		asked := holds.Request{Until: apptest.T(24 * time.Hour), Reason: "Notices are delayed"}
		s.As(auth.Ops).Do("PUT /deadline-hold", asked).Is(http.StatusOK)
		for _, c := range []apptest.Client{s.As(auth.Shop), s.As(auth.Viewer), s.As(auth.Merchant, "m-1")} {
			c.Do("PUT /deadline-hold", asked).Is(http.StatusForbidden)
			c.Do("DELETE /deadline-hold").Is(http.StatusForbidden)
			assert.Equal(t, holds.DeadlineHold{Until: asked.Until, Reason: asked.Reason, Cause: holds.Ops, Actor: "ops key", StartedAt: apptest.T(0)},
				apptest.Read[holds.DeadlineHold](c.Do("GET /deadline-hold")))
		}
	})
}

func briefly(f *promotion.Fields) {
	f.PayTimeoutSeconds, f.PayGraceSeconds = new(int64(5)), new(int64(0))
}

func TestAnOutageHoldsTheOrdersFromBeforeItForAsLongAgain(t *testing.T) {
	eachShop(t, briefly, func(t *testing.T, s shop) {
		s.beat(0)
		first, retried, never := s.Place(s.checkout(0)), s.Place(s.checkout(0)), s.Place(s.checkout(0))
		s.At(20 * time.Second) // the timeouts, and a notice, get in before the first heartbeat
		assert.Equal(t, orders.Accepted, s.paidAt(first, 0).Outcome)
		s.beat(20 * time.Second)
		assert.Equal(t, holds.Outage, s.held().Cause)
		assert.Equal(t, apptest.T(40*time.Second), s.held().Until)

		since := s.Place(s.checkout(0))
		s.At(25 * time.Second)
		s.cancelled(since, orders.Timeout)
		s.beat(30 * time.Second)
		s.At(40*time.Second - ms)
		assert.Equal(t, orders.Accepted, s.paidAt(retried, 0).Outcome)
		s.At(40 * time.Second)
		s.cancelled(never, orders.Timeout)
		assert.Equal(t, []events.Type{events.HoldStarted, events.HoldEnded}, apptest.Types(s.holdEvents()))
	})
}

func TestAnOutageMustBeOverTenSecondsAndHoldsForFifteenMinutesAtMost(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		for i := range 4 {
			s.beat(time.Hour + time.Duration(i)*10*time.Second)
		}
		assert.Empty(t, s.holdEvents(), "a first start, and an idle node, are no outage")
		s.Jump(2 * time.Hour)
		other := s.Peer()
		s.together(2, func(i int, _ *apptest.Node) {
			assert.NoError(t, []*apptest.Node{s.Node, other}[i].Node.Heartbeat(t.Context()))
		})
		assert.Equal(t, apptest.T(2*time.Hour+15*time.Minute), s.held().Until)
		assert.Len(t, s.holdEvents(), 1)
	})
}

func TestAnOutageNeverShortensAHoldByOps(t *testing.T) {
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		s.beat(0)
		s.hold(time.Minute)
		s.beat(20 * time.Second)
		assert.Equal(t, apptest.T(time.Minute), s.held().Until)
		s.beat(50 * time.Second)
		assert.Equal(t, apptest.T(80*time.Second), s.held().Until)
		s.At(time.Minute)
		assert.NotContains(t, apptest.Types(s.holdEvents()), events.HoldEnded)
	})
}

func TestANodeThatHasStoppedOrDiedHoldsUpNoTimeout(t *testing.T) {
	eachShop(t, briefly, func(t *testing.T, s shop) {
		stopped, dead := s.Peer(), s.Peer()
		require.NoError(t, stopped.Node.Heartbeat(t.Context()))
		require.NoError(t, stopped.Node.Stop(t.Context()))
		first := s.Place(s.checkout(0))
		s.At(5 * time.Second)
		s.cancelled(first, orders.Timeout)

		second := s.Place(s.checkout(0))
		require.NoError(t, dead.Node.Heartbeat(t.Context()))
		for i := range 11 {
			s.At(10*time.Second + time.Duration(i)*time.Second/2)
			assert.Equal(t, orders.OrderUnpaid, s.Order(second).Status)
			require.NoError(t, s.Node.Node.Heartbeat(t.Context()))
		}
		s.At(18 * time.Second)
		s.cancelled(second, orders.Timeout)
	})
}
