package orders_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/executors"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// badAndGood gives a campaign the SKU BAD, which has no limit, and some units of GOOD.
func badAndGood(teamSize, good int64) func(*promotion.Fields) {
	return func(f *promotion.Fields) {
		f.TeamSize, f.Goods = &teamSize, []promotion.GoodsFields{{SKU: "BAD", Price: 1}, {SKU: "GOOD", Price: 1000, Quota: good}}
		if teamSize == 0 {
			f.Kind, f.TeamSize = new(promotion.FlashSale), nil
		}
	}
}

var (
	stopBad   = promotion.Stop{SKU: "BAD"}
	cancelBad = promotion.Stop{SKU: "BAD", CancelOrders: true}
)

func (s shop) checkoutOf(sku string, teamID int64) orders.Checkout {
	c := s.checkout(teamID)
	c.SKU = sku
	return c
}

func (s shop) buyOf(sku string, teamID int64) orders.Order {
	return s.Pay(s.Place(s.checkoutOf(sku, teamID))).Order
}

// stopGoods stops a SKU after a dry run, which must give the same counts.
func (s shop) stopGoods(stop promotion.Stop) orders.Cancellation {
	s.t.Helper()
	dry, version := stop, s.Promotion(s.p.ID).Version
	dry.DryRun = true
	forecast := apptest.Read[orders.Stopped](s.StopGoods(s.p.ID, dry))
	require.Equal(s.t, version, s.Promotion(s.p.ID).Version)
	require.Equal(s.t, forecast, apptest.Read[orders.Stopped](s.StopGoods(s.p.ID, stop)))
	return forecast.Cancelled
}

func TestAStoppedSKUNeverSellsAgainButItsOrdersGoOn(t *testing.T) {
	oneShop(t, testenv.AnyStore, badAndGood(0, 5), func(t *testing.T, s shop) {
		first := s.checkoutOf("BAD", 0)
		kept, dropped := s.Place(first), s.Place(s.checkoutOf("BAD", 0))
		require.NotNil(t, s.LookUp(s.p)[0].Current)
		require.Zero(t, s.stopGoods(stopBad).Orders)
		require.Nil(t, s.LookUp(s.p)[0].Current)

		s.Cancel(dropped).Is(http.StatusOK)
		s.Do("POST /orders", s.checkoutOf("BAD", 0)).Refused(http.StatusConflict, "stopped")
		s.Do("POST /orders", first).Is(http.StatusOK)
		require.Equal(t, orders.OrderConfirmed, s.Pay(kept).Order.Status)
		require.Zero(t, apptest.Read[orders.Refund](s.Return(kept, orders.Return{RefundNo: "R", Quantity: 1, Restock: true})).Restocked)
		s.buyOf("GOOD", 0)
	})
}

func TestAnOrderThatAStopCancelsIsNeverConfirmedHoweverLateTheTask(t *testing.T) {
	eachShop(t, badAndGood(2, 10), func(t *testing.T, s shop) {
		confirmed := s.buyOf("BAD", s.buyOf("GOOD", 0).TeamID)
		paid := s.buyOf("BAD", 0)
		teammate := s.Place(s.checkoutOf("GOOD", paid.TeamID))
		leader := s.buyOf("GOOD", 0)
		unpaid := s.Place(s.checkoutOf("BAD", leader.TeamID))
		s.Jump(time.Minute)
		require.Equal(t, orders.Cancellation{Orders: 3, Teams: 1, Sums: []orders.CancelledSum{
			{Currency: "CNY", UnpaidOrders: 2, UnpaidAmount: 1001, PaidOrders: 1, PaidAmount: 1},
		}}, s.stopGoods(cancelBad))
		s.Sound()
		require.Equal(t, apptest.T(time.Minute), s.Order(unpaid).PayBy)

		require.Equal(t, orders.RefundRequested, s.Pay(teammate).Outcome)
		require.Equal(t, orders.RefundRequested, s.Pay(unpaid).Outcome)
		s.cancelled(paid, orders.Terminated)
		require.Len(t, s.Team(leader.TeamID).Members, 1)
		require.Equal(t, orders.OrderConfirmed, s.buyOf("GOOD", leader.TeamID).Status)
		require.Equal(t, orders.OrderConfirmed, s.Order(confirmed).Status)
		require.Zero(t, s.stopGoods(cancelBad).Orders)
		require.Len(t, s.Events("type=goods.stopped"), 1)
	})
}

func TestATimeoutThatOvertakesAStopsTaskCancelsForTheStopsReason(t *testing.T) {
	oneShop(t, testenv.AnyStore, badAndGood(0, 5), func(t *testing.T, s shop) {
		o := s.Place(s.checkoutOf("BAD", 0))
		s.stopGoods(cancelBad)
		require.NoError(t, s.Engine.Edit(s.DB.DB, trigger.Task{Executor: promotion.StopGoodsExecutor, Key: fmt.Sprint(s.p.ID), Due: apptest.T(end).Std()}))
		s.At(timeout + grace)
		s.cancelled(o, orders.Terminated)
	})
}

func TestAnOrderThatAStopCancelsDoesNotCountForVirtualFill(t *testing.T) {
	terms := func(f *promotion.Fields) {
		badAndGood(3, 10)(f)
		f.VirtualFillMin, f.TeamTTLSeconds = new(int64(2)), new(int64(600))
	}
	oneShop(t, testenv.AnyStore, terms, func(t *testing.T, s shop) {
		leader := s.buyOf("GOOD", 0)
		s.buyOf("BAD", leader.TeamID)
		s.stopGoods(cancelBad)
		s.At(time.Hour)
		s.cancelled(leader, orders.TeamFailure)
	})
}

func TestOnlyTheYoungestTeamsFailAtAStopAndAfterALaterCancel(t *testing.T) {
	eachShop(t, badAndGood(3, 3), func(t *testing.T, s shop) {
		oldest, middle, young := s.buyOf("BAD", 0), s.buyOf("BAD", 0), s.buyOf("BAD", 0)
		waiting := s.Place(s.checkoutOf("BAD", middle.TeamID))
		full := s.buyOf("BAD", 0) // This is the youngest team, but it needs no unit.
		s.Place(s.checkoutOf("BAD", full.TeamID))
		s.Place(s.checkoutOf("BAD", full.TeamID))
		require.EqualValues(t, 1, s.stopGoods(stopBad).Teams)

		// The task has not run, but the young team can take no unit from the older ones, and cannot be completed.
		s.Do("POST /orders", s.checkoutOf("GOOD", young.TeamID)).Refused(http.StatusConflict, "team_not_joinable")
		s.cancelled(young, orders.TeamFailure)
		require.EqualValues(t, 3, s.Promotion(s.p.ID).HeldUnits)

		require.EqualValues(t, 2, apptest.Read[orders.Cancellation](s.CancelMany(false, waiting)).Orders)
		s.Sound()
		s.Do(fmt.Sprintf("POST /teams/%d/complete", middle.TeamID)).Refused(http.StatusConflict, "invalid_transition")
		s.cancelled(middle, orders.TeamFailure)
		require.Equal(t, orders.TeamForming, s.Team(oldest.TeamID).Status)

		s.At(timeout + grace) // The two unpaid seats of the full team time out, and only one unit is spare.
		s.cancelled(full, orders.TeamFailure)
		s.buyOf("GOOD", oldest.TeamID)
		require.Equal(t, orders.OrderConfirmed, s.buyOf("GOOD", oldest.TeamID).Status)
	})
}

func TestTheLookupDoesNotCountOverdueUnitsOfAStoppedSKUAsSpare(t *testing.T) {
	oneShop(t, testenv.AnyStore, badAndGood(2, 1), func(t *testing.T, s shop) {
		s.Place(s.checkoutOf("BAD", 0))
		s.stopGoods(stopBad)
		s.Jump(timeout + grace)
		s.p.Goods = s.p.Goods[1:]
		require.False(t, s.LookUp(s.p)[0].Current.CanOpen)
		s.Do("POST /orders", s.checkout(0)).Refused(http.StatusConflict, "sold_out")
	})
}

func TestAStopWorksThroughManyOrdersAndItsLostTaskIsReplaced(t *testing.T) {
	testenv.Slow(t)
	oneShop(t, testenv.AnyStore, badAndGood(0, 5), func(t *testing.T, s shop) {
		s.fill(110)
		s.Jump(time.Second)
		other := s.Place(s.checkoutOf("GOOD", 0))
		s.fill(110)
		require.EqualValues(t, 220, s.stopGoods(cancelBad).Orders)
		require.NoError(t, s.Engine.Delete(s.DB.DB, promotion.StopGoodsExecutor, fmt.Sprint(s.p.ID)))
		breaches, err := invariants.Check(t.Context(), s.DB, s.Engine.Now())
		require.NoError(t, err)
		require.Len(t, breaches, 1)
		_, err = executors.Reconcile(t.Context(), s.DB, s.Engine)
		require.NoError(t, err)
		s.At(time.Second)
		require.Zero(t, s.taken())
		require.Equal(t, orders.OrderUnpaid, s.Order(other).Status)
	})
}

func TestAPaymentThatRacesAStopIsEitherConfirmedOrCounted(t *testing.T) {
	testenv.Slow(t)
	oneShop(t, testenv.MySQL, nil, func(t *testing.T, s shop) {
		for round := range 10 {
			p := s.Create(apptest.FlashSale(apptest.T(0), apptest.T(end)))
			o := s.Place(apptest.Checkout(p, 0))
			var stopped, paid apptest.Reply
			other := s.other()
			s.Race(round, func() { stopped = s.StopGoods(p.ID, promotion.Stop{SKU: o.SKU, CancelOrders: true}) }, func() { paid = other.PayCart(o.OrderNo, o) })
			paid.Is(http.StatusOK)
			require.Equal(t, apptest.Read[orders.Stopped](stopped).Cancelled.Orders == 0, s.Order(o).Status == orders.OrderConfirmed)
		}
	})
}

// liveOrders returns a campaign's orders that are unpaid or paid.
func (s shop) liveOrders() []orders.Order {
	return apptest.All[orders.Order](s.Client, fmt.Sprintf("/orders?promotion_id=%d&status=UNPAID&status=PAID", s.p.ID))
}

// cancelsAsCounted requires that an act, and the tasks after it, cancel exactly what the act has counted.
func (s shop) cancelsAsCounted(act func() orders.Cancellation) {
	unfinished := func() int64 {
		return int64(len(apptest.All[orders.Team](s.Client, fmt.Sprintf("/teams?promotion_id=%d&status=PENDING&status=FORMING", s.p.ID))))
	}
	before, teams := s.liveOrders(), unfinished()
	counted := act()
	require.NoError(s.t, s.Engine.RunDue(s.t.Context()))
	after, sum := s.liveOrders(), orders.CancelledSum{Currency: "CNY"}
	for _, o := range before {
		switch {
		case slices.ContainsFunc(after, func(kept orders.Order) bool { return kept.ID == o.ID }):
		case o.Status == orders.OrderPaid:
			sum.PaidOrders, sum.PaidAmount = sum.PaidOrders+1, sum.PaidAmount+o.Amount
		default:
			sum.UnpaidOrders, sum.UnpaidAmount = sum.UnpaidOrders+1, sum.UnpaidAmount+o.Amount
		}
	}
	did := orders.Cancellation{Orders: int64(len(before) - len(after)), Teams: teams - unfinished(), Sums: []orders.CancelledSum{}}
	if did.Orders > 0 {
		did.Sums = append(did.Sums, sum)
	}
	require.Equal(s.t, did, counted)
	require.GreaterOrEqual(s.t, new(s.Promotion(s.p.ID)).SpareUnits(), int64(0))
}

func TestStopsAndBulkCancelsCancelExactlyWhatTheyCount(t *testing.T) {
	testenv.Slow(t)
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		for seed := range uint64(4) {
			random, f := rand.New(rand.NewPCG(seed, 0)), apptest.Campaign(apptest.T(0), apptest.T(end))
			badAndGood(4, 6+random.Int64N(10))(&f)
			f.MerchantID, f.VirtualFillMin = new(fmt.Sprint("m-", seed)), new(3*int64(seed/2%2))
			for i, g := range f.Goods {
				f.Goods[i].Tiers = promotion.Tiers{{TeamSize: 5, Price: g.Price}}
			}
			s.p = s.Create(f)
			var teams []int64
			for range 20 {
				c := s.checkoutOf([]string{"BAD", "BAD", "GOOD"}[random.IntN(3)], 0)
				switch c.Quantity = 1 + random.Int64N(2); random.IntN(4) {
				case 0:
					c.Join, c.TeamSize = orders.AnyTeam, 5
				case 1, 2:
					if teams != nil {
						c.TeamID = teams[random.IntN(len(teams))]
					}
				}
				if reply := s.Do("POST /orders", c); reply.OK() && random.IntN(4) > 0 {
					teams = append(teams, s.Pay(apptest.Read[orders.Order](reply)).Order.TeamID)
				}
			}
			cancelSome := func() orders.Cancellation {
				some := s.liveOrders()
				random.Shuffle(len(some), func(i, j int) { some[i], some[j] = some[j], some[i] })
				if some = some[:min(len(some), 2)]; len(some) == 0 {
					return orders.Cancellation{Sums: []orders.CancelledSum{}}
				}
				return apptest.Read[orders.Cancellation](s.CancelMany(false, some...))
			}
			s.cancelsAsCounted(cancelSome)
			s.cancelsAsCounted(func() orders.Cancellation { return s.stopGoods(promotion.Stop{SKU: "BAD", CancelOrders: seed%2 == 0}) })
			s.cancelsAsCounted(cancelSome)
			s.cancelsAsCounted(func() orders.Cancellation { return s.stopGoods(cancelBad) })
		}
	})
}

func TestTheCountsIncludeATeamThatWasWaitingPastItsDeadlineForACancelledOrder(t *testing.T) {
	oneShop(t, testenv.AnyStore, func(f *promotion.Fields) { badAndGood(3, 20)(f); closing(f) }, func(t *testing.T, s shop) {
		waiting := func(paid, unpaid string) (orders.Order, orders.Order) {
			leader := s.buyOf(paid, 0)
			return leader, s.Place(s.checkoutOf(unpaid, leader.TeamID))
		}
		refunded, unpaid := waiting("GOOD", "GOOD")
		alsoRefunded, _ := waiting("GOOD", "BAD")
		kept, _ := waiting("GOOD", "GOOD")
		s.buyOf("BAD", kept.TeamID) // It leaves after the deadline, and so still counts for virtual fill.
		s.At(expiry)

		s.cancelsAsCounted(func() orders.Cancellation { return apptest.Read[orders.Cancellation](s.CancelMany(false, unpaid)) })
		s.cancelled(refunded, orders.TeamFailure)
		s.cancelsAsCounted(func() orders.Cancellation { return s.stopGoods(cancelBad) })
		s.cancelled(alsoRefunded, orders.TeamFailure)
		require.Equal(t, orders.OrderPaid, s.Order(kept).Status)
	})
}

func TestABulkCancelDoesNotCountTheTeamsThatAnEarlierActHasLeftWithoutUnits(t *testing.T) {
	oneShop(t, testenv.AnyStore, badAndGood(3, 1), func(t *testing.T, s shop) {
		leader := s.buyOf("BAD", 0)
		joiner := s.Place(s.checkoutOf("BAD", leader.TeamID))
		s.stopGoods(stopBad)
		require.EqualValues(t, 2, apptest.Read[orders.Cancellation](s.CancelMany(false, joiner)).Orders)
		require.Zero(t, apptest.Read[orders.Cancellation](s.CancelMany(false, joiner)).Orders)
		s.cancelled(leader, orders.TeamFailure)
	})
}

func TestABulkCancelIsAllOrNoneAndActsOnce(t *testing.T) {
	eachShop(t, size(3), func(t *testing.T, s shop) {
		ops, dollars := s.As(auth.Ops), apptest.FlashSale(apptest.T(0), apptest.T(end))
		dollars.Currency = new("USD")
		flash := s.Create(dollars)
		leader, unpaid, confirmed := s.Buy(s.p, 0), s.Place(apptest.Checkout(flash, 0)), s.Buy(flash, 0)
		joiner := s.Place(s.checkout(leader.TeamID))

		causes := ops.CancelMany(false, leader, orders.Order{OrderNo: "typo"}, confirmed).Refused(http.StatusNotFound, "not_found")
		require.Len(t, causes, 2)
		assert.Equal(t, `order_nos[1] names no order: there is no "typo"`, causes[0].Message)
		assert.Contains(t, causes[1].Message, confirmed.OrderNo)
		ops.CancelMany(false, leader, confirmed).Refused(http.StatusConflict, "invalid_transition")
		ops.CancelMany(false, leader, leader).Refused(http.StatusUnprocessableEntity, "invalid")
		want := orders.Cancellation{Orders: 3, Teams: 1, Sums: []orders.CancelledSum{
			{Currency: "CNY", UnpaidOrders: 1, UnpaidAmount: 990, PaidOrders: 1, PaidAmount: 990}, {Currency: "USD", UnpaidOrders: 1, UnpaidAmount: 990},
		}}
		require.Equal(t, want, apptest.Read[orders.Cancellation](ops.CancelMany(true, leader, unpaid)))
		require.Empty(t, s.Events("type=order.cancelled"))

		asked := fmt.Sprintf(`{"order_nos": [%q, %q], "reason": "Scalpers"}`, leader.OrderNo, unpaid.OrderNo)
		require.Equal(t, want, apptest.Read[orders.Cancellation](ops.Do("POST /orders/cancel", asked)))
		require.Zero(t, apptest.Read[orders.Cancellation](ops.Do("POST /orders/cancel", asked)).Orders)
		s.cancelled(leader, orders.Requested)
		s.cancelled(joiner, orders.TeamFailure)
		for _, e := range s.Events("type=order.cancelled") {
			assert.Equal(t, "ops key: Scalpers", e.Actor+": "+e.Reason)
		}
		ops.Return(confirmed, orders.Return{RefundNo: "R", Amount: 1}).Is(http.StatusCreated)
	})
}

// BenchmarkStopGoods times a stop that cancels b.N paid orders, each of which leads a team.
func BenchmarkStopGoods(b *testing.B) {
	n, f := apptest.New(b, testenv.MySQL(b)), apptest.Campaign(apptest.T(0), apptest.T(end))
	badAndGood(2, 10)(&f)
	p := n.Create(f)
	for part := range slices.Chunk(make([]struct{}, b.N), 100) {
		var cart orders.Cart
		for range part {
			cart.Orders = append(cart.Orders, apptest.Checkout(p, 0))
		}
		placed, _, err := n.Orders.PlaceCart(b.Context(), promotion.Actor{}, cart)
		require.NoError(b, err)
		n.PayCart(placed[0].OrderNo, placed...).Is(http.StatusOK)
		n.Clock.Set(n.Clock.Now().Add(ms))
	}
	b.ResetTimer()
	require.EqualValues(b, b.N, apptest.Read[orders.Stopped](n.StopGoods(p.ID, cancelBad)).Cancelled.Orders)
	b.ReportMetric(b.Elapsed().Seconds(), "s-to-reply")
	require.NoError(b, n.Engine.RunDue(b.Context()))
	b.ReportMetric(b.Elapsed().Seconds(), "s-to-finish")
}
