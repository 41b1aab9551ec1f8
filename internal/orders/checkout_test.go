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
)

func quota(n int64) func(*promotion.Fields) {
	return func(f *promotion.Fields) { f.Goods[0].Quota = n }
}

// flashQuota makes the campaign a flash sale, in which an order needs no units but its own.
func flashQuota(n int64) func(*promotion.Fields) {
	return func(f *promotion.Fields) {
		f.Kind, f.TeamSize, f.PayTimeoutSeconds, f.Goods[0].Quota = new(promotion.FlashSale), nil, new(int64(timeout.Seconds())), n
	}
}

func TestTheClockDecidesTheWindowWithTheEngineStopped(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		s.p = s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(2*time.Hour)))
		s.Jump(time.Hour - ms)
		s.Do("POST /orders", s.checkout(0)).Refused(http.StatusConflict, "not_started")
		s.Jump(time.Hour)
		placed, _ := s.rush(10, func() orders.Checkout { return s.checkout(0) })
		assert.Len(t, placed, 10)
		s.Jump(2*time.Hour - ms)
		s.Place(s.checkout(0))
		s.Jump(2 * time.Hour)
		s.Do("POST /orders", s.checkout(0)).Refused(http.StatusConflict, "ended")

		s.At(2 * time.Hour)
		assert.Len(t, s.Events("promotion_id=%d&type=promotion.opened", s.p.ID), 1)
		assert.Equal(t, promotion.Ended, s.Promotion(s.p.ID).CloseCause)
	})
}

func TestOneOfACrowdGetsTheLastSeatUntilItsTimeout(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		team := s.Buy(s.p, 0).TeamID
		placed, refused := s.rush(50, func() orders.Checkout { return s.checkout(team) })
		require.Len(t, placed, 1)
		assert.Equal(t, map[string]int{"team_full": 49}, refused)

		s.At(timeout + grace - ms)
		assert.Zero(t, s.Team(team).SeatsLeft)
		s.At(timeout + grace)
		s.cancelled(placed[0], orders.Timeout)
		assert.EqualValues(t, 1, s.Team(team).SeatsLeft)
		assert.Equal(t, orders.OrderConfirmed, s.Buy(s.p, team).Status)
	})
}

func TestACrowdTakesExactlyTheQuota(t *testing.T) {
	eachShop(t, flashQuota(10), func(t *testing.T, s shop) {
		placed, refused := s.rush(100, func() orders.Checkout { return s.checkout(0) })
		assert.Len(t, placed, 10)
		assert.Equal(t, map[string]int{"sold_out": 90}, refused)
		assert.EqualValues(t, 10, s.taken())
	})
}

func TestOneOrderCanTakeTheWholeQuota(t *testing.T) {
	oneShop(t, testenv.AnyStore, flashQuota(2), func(t *testing.T, s shop) {
		c := s.checkout(0)
		c.Quantity = 3
		s.Do("POST /orders", c).Refused(http.StatusConflict, "sold_out")
		c.Quantity = 2 // and the refusal has not used up the number
		assert.EqualValues(t, 2*990, s.Place(c).Amount)

		lower := promotion.Fields{Goods: []promotion.GoodsFields{{SKU: c.SKU, Price: 990, Quota: 1}}}
		s.Edit(s.Promotion(s.p.ID), lower).Refused(http.StatusConflict, "not_editable")
		lower.Goods[0].Quota = 3
		s.Edit(s.Promotion(s.p.ID), lower).Is(http.StatusOK)
		s.Place(s.checkout(0))
		assert.EqualValues(t, 3, s.taken())
	})
}

func TestABuyersLimitHoldsAgainstOrdersAtOnce(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) {
		flashQuota(0)(f)
		f.LimitPerBuyer, f.LimitPerOrder = new(int64(2)), new(int64(1))
	}, func(t *testing.T, s shop) {
		greedy := func() orders.Checkout {
			c := s.checkout(0)
			c.BuyerID = "greedy"
			return c
		}
		double := greedy()
		double.Quantity = 2
		s.Do("POST /orders", double).Refused(http.StatusConflict, "limit_exceeded")

		placed, refused := s.rush(20, greedy)
		require.Len(t, placed, 2)
		assert.Equal(t, map[string]int{"limit_exceeded": 18}, refused)
		s.Cancel(placed[0]).Is(http.StatusOK)
		s.Place(greedy())
	})
}

func TestARepeatedCheckoutIsOneOrder(t *testing.T) {
	eachShop(t, quota(2), func(t *testing.T, s shop) {
		c := s.checkout(0)
		placed, _ := s.rush(12, func() orders.Checkout { return c })
		require.Len(t, placed, 12)
		for _, o := range placed {
			assert.Equal(t, placed[0], o)
		}
		assert.Equal(t, []events.Type{events.OrderPlaced}, apptest.Types(s.Events("order_no=%s", c.OrderNo)))

		s.At(end)
		assert.Equal(t, orders.OrderCancelled, apptest.Read[orders.Order](s.Do("POST /orders", c).Is(http.StatusOK)).Status)
		c.BuyerID = "another"
		s.Do("POST /orders", c).Refused(http.StatusConflict, "order_no_taken")
	})
}

func TestTwoCampaignsRaceForAnOrderNumber(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		campaigns := []promotion.Promotion{s.p, s.Create(apptest.Campaign(apptest.T(0), apptest.T(end)))}
		for round := range 10 {
			codes := make([]int, 2)
			s.race(round, func(i int, node *apptest.Node) {
				c := apptest.Checkout(campaigns[i], 0)
				c.OrderNo = fmt.Sprint(round)
				codes[i] = node.Do("POST /orders", c).Code
			})
			assert.ElementsMatch(t, []int{http.StatusCreated, http.StatusConflict}, codes)
		}
	})
}

func TestWhoMayJoinATeam(t *testing.T) {
	eachShop(t, size(3), func(t *testing.T, s shop) {
		leader := s.Place(s.checkout(0))
		s.Do("POST /orders", s.checkout(leader.TeamID)).Refused(http.StatusConflict, "team_not_joinable")
		s.Pay(leader)
		again := s.checkout(leader.TeamID)
		again.BuyerID = leader.BuyerID
		s.Do("POST /orders", again).Refused(http.StatusConflict, "already_in_team")

		other := s.Create(apptest.Campaign(apptest.T(0), apptest.T(end)))
		s.Do("POST /orders", apptest.Checkout(other, leader.TeamID)).Refused(http.StatusConflict, "team_not_joinable")

		joinable := func(want bool) int {
			return len(apptest.All[orders.Team](s.Client, fmt.Sprintf("/teams?joinable=%t", want)))
		}
		assert.Equal(t, []int{1, 0}, []int{joinable(true), joinable(false)})
		member := s.Place(s.checkout(leader.TeamID))
		s.Act(s.p.ID, promotion.Pause).Is(http.StatusOK)
		assert.Equal(t, []int{0, 1}, []int{joinable(true), joinable(false)})
		s.Do("POST /orders", s.checkout(leader.TeamID)).Refused(http.StatusConflict, "paused")
		assert.Equal(t, orders.Accepted, s.Pay(member).Outcome, "a pause refuses only new orders")
	})
}

func TestABadCheckoutNamesItsFieldAndReservesNothing(t *testing.T) {
	oneShop(t, testenv.AnyStore, func(f *promotion.Fields) { f.Goods[0].Price = 1_000_000_000_000 }, func(t *testing.T, s shop) {
		for field, spoil := range map[string]func(*orders.Checkout){
			"order_no": func(c *orders.Checkout) { c.OrderNo = " " },
			"buyer_id": func(c *orders.Checkout) { c.BuyerID = "a\x00b" },
			"sku":      func(c *orders.Checkout) { c.SKU += " " },
			"quantity": func(c *orders.Checkout) { c.Quantity = 1_000_000 }, // the amount would not fit
			"team_id":  func(c *orders.Checkout) { c.TeamID = -1 },
		} {
			c := s.checkout(0)
			spoil(&c)
			assert.Equal(t, field, s.Do("POST /orders", c).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
		}
		c := s.checkout(0)
		c.PromotionID++
		s.Do("POST /orders", c).Refused(http.StatusNotFound, "not_found")
		assert.Zero(t, s.taken())
	})
}

func TestOrderNumbersAreExactAndFitInAPath(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		for _, number := range []string{"a", "A", "a ", "a/b+c%2F?", "🍵"} {
			c := s.checkout(0)
			c.OrderNo = number
			assert.Equal(t, number, s.Pay(s.Place(c)).Order.OrderNo)
		}
	})
}
