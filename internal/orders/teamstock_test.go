package orders_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

func teamsOf(size, quota int64) func(*promotion.Fields) {
	return func(f *promotion.Fields) { f.TeamSize, f.Goods[0].Quota = &size, quota }
}

func (s shop) heldUnits() int64 { return s.Promotion(s.p.ID).HeldUnits }

// refuses requires a 409 with a code for a checkout.
func (s shop) refuses(c orders.Checkout, code string) {
	s.t.Helper()
	s.Do("POST /orders", c).Refused(http.StatusConflict, code)
}

func withUnits(c orders.Checkout, units int64) orders.Checkout { c.Quantity = units; return c }

func byBuyer(c orders.Checkout, id string) orders.Checkout { c.BuyerID = id; return c }

func TestOfACrowdOfLeadersOnlyThoseWhoseTeamsCanFillGetOne(t *testing.T) {
	eachShop(t, teamsOf(3, 4), func(t *testing.T, s shop) {
		placed, refused := s.rush(20, func() orders.Checkout { return s.checkout(0) })
		assert.Equal(t, map[string]int{"join_only": 19}, refused)
		assert.EqualValues(t, 2, s.heldUnits())
		team := s.Pay(placed[0]).Order.TeamID

		s.refuses(withUnits(s.checkout(team), 3), "sold_out")
		s.Pay(s.Place(withUnits(s.checkout(team), 2)))
		s.Buy(s.p, team)
		assert.Equal(t, orders.TeamSucceeded, s.Team(team).Status)
		assert.Zero(t, s.heldUnits())
		s.refuses(s.checkout(0), "sold_out")
	})
}

func TestATeamsSeatsAreCoveredByAnySKU(t *testing.T) {
	oneShop(t, testenv.AnyStore, func(f *promotion.Fields) {
		f.TeamSize, f.Goods = new(int64(3)), []promotion.GoodsFields{{SKU: "TEA", Price: 1, Quota: 2}, {SKU: "CUP", Price: 1, Quota: 1}}
	}, func(t *testing.T, s shop) {
		s.refuses(withUnits(s.checkout(0), 2), "sold_out")
		team := s.team(2)[0].TeamID
		last := s.checkout(team)
		s.refuses(last, "sold_out")
		last.SKU = "CUP"
		assert.Equal(t, orders.OrderConfirmed, s.Pay(s.Place(last)).Order.Status)
	})
}

func TestAUnitIsHeldAgainWhenAMemberLeavesAndIsFreedWhenTheTeamEnds(t *testing.T) {
	oneShop(t, testenv.AnyStore, teamsOf(3, 3), func(t *testing.T, s shop) {
		members := s.seats(2)
		assert.Zero(t, s.heldUnits())
		s.refuses(s.checkout(0), "sold_out")
		s.Cancel(members[1]).Is(http.StatusOK)
		s.At(timeout + grace)
		assert.EqualValues(t, 2, s.heldUnits())
		s.refuses(s.checkout(0), "join_only")
		s.Cancel(members[0]).Is(http.StatusOK)
		assert.Zero(t, s.heldUnits())
		s.Place(s.checkout(0))
	})
}

func TestWithVirtualFillATeamHoldsOnlyTheUnitsThatItNeeds(t *testing.T) {
	oneShop(t, testenv.AnyStore, func(f *promotion.Fields) { teamsOf(4, 5)(f); f.VirtualFillMin = new(int64(2)) }, func(t *testing.T, s shop) {
		enough := s.team(2)[0].TeamID
		assert.Zero(t, s.heldUnits())
		short := s.team(1)[0].TeamID
		assert.EqualValues(t, 1, s.heldUnits())
		s.Buy(s.p, enough)
		assert.False(t, s.Team(enough).Joinable)
		s.refuses(s.checkout(enough), "sold_out")
		assert.Equal(t, short, s.Place(s.anyTeam()).TeamID, "it passes over the fuller team, which has no unit")
	})
}

func TestABuyerHasOneUnpaidTeamAtATime(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		again := func() orders.Checkout { return byBuyer(s.checkout(0), "greedy") }
		placed, refused := s.rush(8, again)
		assert.Equal(t, map[string]int{"limit_exceeded": 7}, refused)
		s.Place(byBuyer(s.checkout(s.Buy(s.p, 0).TeamID), "greedy"))
		s.Pay(placed[0])
		s.Place(again())
		s.Jump(timeout + grace)
		s.Place(again())
	})
}

func TestNoEditMovesATeamsExpiryByMoreThanADay(t *testing.T) {
	const day = 24 * time.Hour
	terms := func(f *promotion.Fields) { f.TeamTTLSeconds, f.TeamRemindSeconds = new(int64(0)), new(int64(30)) }
	eachShop(t, terms, func(t *testing.T, s shop) {
		early := s.Buy(s.p, 0)
		tasks, err := s.Engine.List(s.DB.DB, trigger.Filter{Executor: orders.ExpiryExecutor})
		assert.NoError(t, err)
		assert.Empty(t, tasks, "a team that expires with its campaign needs no task")

		s.moveEnd(end + time.Hour).Is(http.StatusOK)
		assert.Equal(t, apptest.T(end+time.Hour), s.Team(early.TeamID).ExpiresAt)
		s.moveEnd(100 * day).Is(http.StatusOK)
		assert.Equal(t, apptest.T(end+day), s.Team(early.TeamID).ExpiresAt)
		s.Sound()
		late := s.Buy(s.p, 0)
		assert.Equal(t, apptest.T(100*day), s.Team(late.TeamID).ExpiresAt)

		s.At(0)
		s.At(end + day - 30*time.Second)
		s.At(end + day)
		s.cancelled(early, orders.TeamFailure)
		assert.Contains(t, apptest.Types(s.Events("team_id=%d", early.TeamID)), events.TeamExpiring)
		assert.Equal(t, orders.TeamForming, s.Team(late.TeamID).Status)
	})
}

func TestATeamExpiresOnTimeIfTheEndMovesAgainWhileTeamsAreBeingPlanned(t *testing.T) {
	oneShop(t, testenv.AnyStore, func(f *promotion.Fields) { f.TeamTTLSeconds = new(int64(0)) }, func(t *testing.T, s shop) {
		leader := s.Buy(s.p, 0)
		s.moveEnd(end + time.Hour).Is(http.StatusOK)
		// This is the task after a batch that has passed the team, which needed no task of its own then.
		passed := trigger.Task{Executor: promotion.PlanTeamsExecutor, Key: fmt.Sprint(s.p.ID), Params: fmt.Append(nil, leader.TeamID)}
		require.NoError(t, s.Engine.Edit(s.DB.DB, passed))
		s.moveEnd(100 * end).Is(http.StatusOK)
		s.At(0)
		s.At(end + 24*time.Hour)
		s.cancelled(leader, orders.TeamFailure)
	})
}

func TestATeamExpiresOnTimeAfterItsPlatformSaleIsExtended(t *testing.T) {
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		sale := s.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(0), apptest.T(time.Hour))).PlatformSale
		leader := s.Buy(s.Create(apptest.Enrolment(sale)), 0)
		s.EditSale(sale, promotion.SaleFields{EndsAt: new(apptest.T(100 * end))}).Is(http.StatusOK)
		s.At(0)
		s.At(24 * time.Hour)
		s.cancelled(leader, orders.TeamFailure)
	})
}
