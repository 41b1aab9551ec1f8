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

// fallBehind queues timeouts that come before the shop's own.
func (s shop) fallBehind(tasks int) {
	backlog := make([]trigger.Task, tasks)
	for i := range backlog {
		backlog[i] = trigger.Task{Executor: orders.TimeoutExecutor, Key: fmt.Sprint(1_000_000 + i)}
	}
	_, err := s.Engine.Add(s.DB.DB, backlog...)
	require.NoError(s.t, err)
}

func TestAnOverdueOrderShutsNobodyOutHoweverLateItsTask(t *testing.T) {
	sameBuyer := func(next *orders.Checkout, held orders.Order) { next.BuyerID = held.BuyerID }
	sameTeam := func(next *orders.Checkout, held orders.Order) { next.TeamID = held.TeamID }
	t.Parallel()
	cases := map[string]struct {
		terms func(*promotion.Fields)
		want  func(next *orders.Checkout, held orders.Order)
	}{
		"sold_out":        {flashQuota(2), func(*orders.Checkout, orders.Order) {}},
		"team_full":       {size(2), sameTeam},
		"limit_exceeded":  {func(f *promotion.Fields) { f.LimitPerBuyer = new(int64(1)) }, sameBuyer},
		"already_in_team": {size(3), func(next *orders.Checkout, held orders.Order) { sameBuyer(next, held); sameTeam(next, held) }},
	}
	for _, backlog := range []int{0, 110} { // with 100 late tasks or more, the search starts from the orders
		t.Run(fmt.Sprint("behind ", backlog), func(t *testing.T) {
			eachShop(t, nil, func(t *testing.T, s shop) {
				s.fallBehind(backlog)
				held, next := map[string]orders.Order{}, map[string]orders.Checkout{}
				for code, c := range cases {
					f := apptest.Campaign(apptest.T(0), apptest.T(end))
					c.terms(&f)
					s.p = s.Create(f)
					held[code] = s.Place(s.checkout(s.Buy(s.p, 0).TeamID))
					checkout := s.checkout(0)
					c.want(&checkout, held[code])
					next[code] = checkout
				}
				s.Jump(timeout + grace - ms)
				for code := range cases {
					s.Do("POST /orders", next[code]).Refused(http.StatusConflict, code)
				}
				s.Jump(timeout + grace)
				for code := range cases {
					before := len(s.Events("type=order.cancelled"))
					s.Place(next[code])
					s.cancelled(held[code], orders.Timeout)
					assert.Len(t, s.Events("type=order.cancelled"), before+1, code)
				}
			})
		})
	}
}

func TestAnOverdueTeamGivesItsUnitsBackOnlyIfItFails(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) {
		f.TeamSize, f.VirtualFillMin, f.TeamTTLSeconds, f.Goods[0].Quota = new(int64(3)), new(int64(2)), new(int64(60)), 4
	}, func(t *testing.T, s shop) {
		filled, failed := s.team(2), s.team(1)
		s.Jump(time.Minute)
		s.Place(s.checkout(0))
		s.Do("POST /orders", s.checkout(0)).Refused(http.StatusConflict, "join_only")
		s.cancelled(failed[0], orders.TeamFailure)
		assert.Equal(t, orders.OrderConfirmed, s.Order(filled[0]).Status)
	})
}

func TestAnOrderThatARejectionStoppedShutsNobodyOutHoweverLateItsTask(t *testing.T) {
	eachShop(t, quota(2), func(t *testing.T, s shop) {
		stopped := s.Place(s.checkout(0))
		s.Reject(s.Promotion(s.p.ID)).Is(http.StatusOK)
		s.Approve(s.Promotion(s.p.ID)).Is(http.StatusOK)
		s.Act(s.p.ID, promotion.Resume).Is(http.StatusOK)
		s.Jump(time.Second)
		s.Place(s.checkout(0))
		s.cancelled(stopped, orders.Terminated)
	})
}

func TestACrowdGetsEveryOverdueUnitWhileTheTimeoutsRun(t *testing.T) {
	testenv.Slow(t)
	eachShop(t, quota(2*120), func(t *testing.T, s shop) {
		s.fill(120)
		s.Jump(timeout + grace)
		var placed []orders.Order
		var refused map[string]int
		s.together(2, func(i int, node *apptest.Node) {
			if i == 0 {
				node.At(timeout + grace)
			} else {
				placed, refused = s.rush(130, func() orders.Checkout { return s.checkout(0) })
			}
		})
		assert.Len(t, placed, 120)
		assert.Equal(t, map[string]int{"join_only": 10}, refused)
	})
}

func TestARealRefusalLooksForNoOverdueOrderAndCancelsNoOther(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) {
		flashQuota(0)(f)
		f.Goods = []promotion.GoodsFields{{SKU: "TEA", Price: 1, Quota: 1}, {SKU: "CUP", Price: 1}}
	}, func(t *testing.T, s shop) {
		s.Buy(s.p, 0)
		cup := s.checkout(0)
		cup.SKU = "CUP"
		other, sent := s.Place(cup), s.Statements()
		s.Do("POST /orders", s.checkout(0)).Refused(http.StatusConflict, "sold_out")
		assert.EqualValues(t, 3, sent.Load(), "the campaign, its goods and the order's number")

		s.Jump(timeout + grace)
		s.Do("POST /orders", s.checkout(0)).Refused(http.StatusConflict, "sold_out")
		assert.Equal(t, orders.OrderUnpaid, s.Order(other).Status)
	})
}
