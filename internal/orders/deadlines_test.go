package orders_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// filled is teams of five that last two hours, and succeed then with three paid.
func filled(f *promotion.Fields) {
	f.TeamSize, f.VirtualFillMin, f.TeamTTLSeconds = new(int64(5)), new(int64(3)), new(int64(7200))
}

// team returns the orders of a new team with some paid members.
func (s shop) team(paid int) []orders.Order {
	members := []orders.Order{s.Buy(s.p, 0)}
	for len(members) < paid {
		members = append(members, s.Buy(s.p, members[0].TeamID))
	}
	return members
}

func (s shop) moveEnd(to time.Duration) apptest.Reply {
	return s.Edit(s.Promotion(s.p.ID), promotion.Fields{EndsAt: new(apptest.T(to))})
}

func TestAtItsDeadlineATeamIsFilledOrFails(t *testing.T) {
	eachShop(t, filled, func(t *testing.T, s shop) {
		a, b := s.team(3), s.team(2)
		s.At(time.Hour)
		c := s.team(1)
		s.At(2*time.Hour - time.Minute)
		unpaid := s.Place(s.checkout(a[0].TeamID))
		assert.Equal(t, apptest.T(2*time.Hour), unpaid.PayBy)
		s.At(2 * time.Hour)
		assert.Equal(t, orders.TeamFailed, s.Team(b[0].TeamID).Status)
		s.At(2*time.Hour + grace)

		team := s.Team(a[0].TeamID)
		assert.Equal(t, orders.Standing{Status: orders.TeamSucceeded, PaidCount: 3, VirtualCount: 2, FinishedAt: apptest.T(2*time.Hour + grace)}, team.Standing)
		assert.Equal(t, orders.OrderConfirmed, s.Order(a[2]).Status)
		s.cancelled(unpaid, orders.TeamClosed)
		s.cancelled(b[0], orders.TeamFailure)
		s.cancelled(b[1], orders.TeamFailure)
		assert.True(t, s.Team(c[0].TeamID).Joinable)
		assert.EqualValues(t, 4, s.taken())

		failure := s.Events("type=team.failed")[0]
		assert.Equal(t, apptest.T(2*time.Hour), failure.ScheduledAt)
		assert.Equal(t, trigger.ByTimer, failure.WokenBy)
	})
}

func TestATeamPastItsDeadlineTakesNothingWithTheEngineStopped(t *testing.T) {
	oneShop(t, testenv.AnyStore, filled, func(t *testing.T, s shop) {
		paid := s.team(2)
		forgotten := s.Place(s.checkout(paid[0].TeamID))
		s.Jump(2*time.Hour - ms)
		third := s.Place(s.checkout(paid[0].TeamID))
		s.Jump(2 * time.Hour)
		s.Do("POST /orders", s.checkout(third.TeamID)).Refused(http.StatusConflict, "team_not_joinable")
		s.Jump(2*time.Hour + grace)
		s.Do(fmt.Sprintf("POST /teams/%d/complete", third.TeamID)).Refused(http.StatusConflict, "invalid_transition")
		assert.Equal(t, orders.RefundRequested, s.Pay(third).Outcome)
		s.cancelled(paid[1], orders.TeamFailure)
		s.cancelled(third, orders.TeamFailure)
		s.cancelled(forgotten, orders.Timeout)
	})
}

func TestCancelTimeoutAndCloseTogetherReturnStockOnce(t *testing.T) {
	eachShop(t, size(3), func(t *testing.T, s shop) {
		s.team(3)
		s.At(end - timeout)
		var placed []orders.Order
		for range 10 {
			placed = append(placed, s.Place(s.checkout(s.team(1)[0].TeamID)), s.Place(s.checkout(0)))
		}
		s.Jump(end - ms)
		s.together(len(placed)+2, func(i int, node *apptest.Node) {
			if i < len(placed) {
				node.Cancel(placed[i]).Is(http.StatusOK)
			} else {
				node.At(end)
			}
		})
		s.At(end)
		assert.EqualValues(t, 3, s.taken())
		assert.Len(t, s.Events("type=order.cancelled"), 30)
	})
}

func TestAMemberWhoLeftDoesNotCountAndIsRefundedOnce(t *testing.T) {
	oneShop(t, testenv.AnyStore, filled, func(t *testing.T, s shop) {
		members := s.team(3)
		s.Cancel(members[2]).Is(http.StatusOK)
		s.Cancel(members[2]).Is(http.StatusOK)
		s.moveEnd(time.Hour).Is(http.StatusOK)
		s.At(time.Hour)
		team := s.Team(members[0].TeamID)
		assert.Equal(t, orders.TeamFailed, team.Status)
		assert.Len(t, team.Members, 2)
		s.cancelled(members[2], orders.Requested)
	})
}

func TestTheEarliestPayerLeadsWhenTheLeaderLeaves(t *testing.T) {
	eachShop(t, filled, func(t *testing.T, s shop) {
		leader := s.Buy(s.p, 0)
		slow, quick, unpaid := s.Place(s.checkout(leader.TeamID)), s.Place(s.checkout(leader.TeamID)), s.Place(s.checkout(leader.TeamID))
		s.Pay(quick)
		s.At(time.Second)
		s.Pay(slow)

		s.Cancel(leader).Is(http.StatusOK)
		team := s.Team(leader.TeamID)
		require.Len(t, team.Members, 3)
		assert.Equal(t, []bool{false, true, false}, []bool{team.Members[0].Leader, team.Members[1].Leader, team.Members[2].Leader})
		assert.Equal(t, apptest.T(2*time.Hour), team.ExpiresAt)

		s.Cancel(quick).Is(http.StatusOK)
		s.Cancel(slow).Is(http.StatusOK)
		assert.Equal(t, orders.TeamFailed, s.Team(leader.TeamID).Status)
		s.cancelled(unpaid, orders.TeamFailure)
	})
}

func TestDeadlinesFollowTheEndAndNeverRevive(t *testing.T) {
	oneShop(t, testenv.AnyStore, filled, func(t *testing.T, s shop) {
		s.moveEnd(time.Minute).Is(http.StatusOK)
		o := s.Place(s.checkout(s.team(1)[0].TeamID))
		assert.Equal(t, apptest.T(time.Minute), o.PayBy)
		s.moveEnd(3 * time.Hour).Is(http.StatusOK)
		assert.Equal(t, apptest.T(timeout), s.Order(o).PayBy)
		assert.Equal(t, apptest.T(2*time.Hour), s.Team(o.TeamID).ExpiresAt)

		s.moveEnd(2 * time.Minute).Is(http.StatusOK)
		assert.Equal(t, apptest.T(2*time.Minute), s.Team(o.TeamID).ExpiresAt)
		s.Jump(2 * time.Minute)
		s.moveEnd(3*time.Hour).Refused(http.StatusConflict, "not_editable")
		assert.Equal(t, orders.RefundRequested, s.Pay(o).Outcome)
	})
}

func TestNoTeamSucceedsOnceTerminated(t *testing.T) {
	oneShop(t, testenv.AnyStore, filled, func(t *testing.T, s shop) {
		enough, nearly, pending := s.team(3), s.team(4), s.Place(s.checkout(0))
		last := s.Place(s.checkout(nearly[0].TeamID))
		s.Act(s.p.ID, promotion.Terminate).Is(http.StatusOK)
		assert.Equal(t, orders.LatePayment, s.Pay(last).Refund.Reason, "even before settlement")
		s.At(0)
		for _, o := range append(append(enough, nearly...), last, pending) {
			s.cancelled(o, orders.Terminated)
		}
		assert.Equal(t, orders.TeamCancelled, s.Team(pending.TeamID).Status)
		assert.Zero(t, s.taken())
	})
}

func TestAForgottenPauseEndsWithItsTeamsSettled(t *testing.T) {
	eachShop(t, size(150), func(t *testing.T, s shop) { // so that settling takes several transactions
		var paid []orders.Order
		for range 7 {
			paid = append(paid, s.Buy(s.p, 0))
		}
		s.Act(s.p.ID, promotion.Pause).Is(http.StatusOK)
		s.At(end)
		assert.Equal(t, promotion.Final, s.Promotion(s.p.ID).State)
		for _, o := range paid {
			s.cancelled(o, orders.TeamFailure)
		}
		waiting, err := s.Engine.List(s.DB.DB, trigger.Filter{Executor: orders.TimeoutExecutor, State: trigger.Scheduled})
		require.NoError(t, err)
		assert.Empty(t, waiting)
	})
}

func TestOpsCompleteOrFailAFormingTeam(t *testing.T) {
	eachShop(t, size(5), func(t *testing.T, s shop) {
		lucky, unlucky := s.team(2), s.team(1)
		unpaid := s.Place(s.checkout(lucky[0].TeamID))
		complete := fmt.Sprintf("POST /teams/%d/complete", lucky[0].TeamID)
		assert.EqualValues(t, 3, apptest.Read[orders.Team](s.Do(complete, `{"reason": "goodwill"}`)).VirtualCount)
		assert.Equal(t, "goodwill", s.Events("type=order.confirmed")[0].Reason)
		s.cancelled(unpaid, orders.TeamClosed)
		s.Do(complete).Refused(http.StatusConflict, "invalid_transition")

		s.Do(fmt.Sprintf("POST /teams/%d/fail", unlucky[0].TeamID)).Is(http.StatusOK)
		s.cancelled(unlucky[0], orders.TeamFailure)
	})
}
