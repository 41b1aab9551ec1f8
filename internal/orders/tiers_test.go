package orders_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func tiered(f *promotion.Fields) {
	f.Goods[0].LeaderPrice = new(int64(790))
	f.Goods[0].Tiers = promotion.Tiers{{TeamSize: 5, Price: 790, LeaderPrice: new(int64(0))}, {TeamSize: 10, Price: 590}}
}

func ofSize(c orders.Checkout, size int64) orders.Checkout { c.TeamSize = size; return c }

func prices(o orders.Order) []int64 {
	return []int64{o.TeamSize, o.UnitPrice, o.LeaderDiscount, o.GoodsAmount}
}

func TestAnOrderPaysItsTiersPriceAndALeaderLessForOneUnit(t *testing.T) {
	eachShop(t, tiered, func(t *testing.T, s shop) {
		assert.Equal(t, []int64{2, 990, 200, 790}, prices(s.Place(s.checkout(0))))
		assert.Equal(t, []int64{10, 590, 0, 590}, prices(s.Place(ofSize(s.checkout(0), 10))))
		assert.Equal(t, []int64{5, 790, 790, 0}, prices(s.Place(ofSize(s.checkout(0), 5))))

		opening := withUnits(ofSize(s.checkout(0), 5), 3)
		leader := s.Place(opening)
		s.Do("PATCH /orders/"+leader.OrderNo, `{"shipping_amount": 100}`).Is(http.StatusOK)
		leader = s.Pay(s.Order(leader)).Order
		assert.Equal(t, []int64{5, 790, 790, 2 * 790}, prices(leader))
		assert.EqualValues(t, 5, s.Team(leader.TeamID).Size)
		s.Do("POST /orders", opening).Is(http.StatusOK)
		s.refuses(ofSize(opening, 0), "order_no_taken")

		joining := s.checkout(leader.TeamID)
		joiner := s.Pay(s.Place(joining)).Order
		s.Do("POST /orders", ofSize(joining, 5)).Is(http.StatusOK)
		s.Cancel(leader).Is(http.StatusOK)
		assert.Equal(t, []int64{5, 790, 0, 790}, prices(s.Order(joiner)), "whoever takes over the lead pays as a joiner does")
	})
}

func TestACheckoutThatMakesNoSenseIsRefusedAtItsField(t *testing.T) {
	oneShop(t, testenv.AnyStore, tiered, func(t *testing.T, s shop) {
		team, flash := s.Buy(s.p, 0).TeamID, apptest.Checkout(s.flashSale(0), 0)
		joining := func(c orders.Checkout, join orders.Join) orders.Checkout { c.Join = join; return c }
		for field, checkouts := range map[string][]orders.Checkout{
			"team_size": {ofSize(s.checkout(0), 3), ofSize(s.checkout(team), 5), ofSize(s.anyTeam(), 1), ofSize(flash, 2)},
			"join":      {joining(s.checkout(team), orders.AnyTeam), joining(s.checkout(0), "best"), joining(flash, orders.AnyTeam)},
		} {
			for _, c := range checkouts {
				assert.Equal(t, field, s.Do("POST /orders", c).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field, "%+v", c)
			}
		}
	})
}

func TestABuyerGetsTheLeadersPriceOnOneOrderThatIsNotCancelled(t *testing.T) {
	eachPace(t, func(f *promotion.Fields) { tiered(f); f.TeamTTLSeconds = new(int64(600)) }, func(t *testing.T, s shop, at func(time.Duration)) {
		lead := func() orders.Order { return s.Pay(s.Place(byBuyer(s.checkout(0), "b"))).Order }
		first := lead()
		assert.EqualValues(t, 790, first.Amount)
		assert.EqualValues(t, 990, lead().Amount)
		s.Cancel(first).Is(http.StatusOK)
		assert.EqualValues(t, 790, lead().Amount)
		at(10 * time.Minute)
		assert.EqualValues(t, 790, lead().Amount, "the earlier teams have failed")
	})
}

func TestVirtualFillAllowsAsManyEmptySeatsInEveryTier(t *testing.T) {
	eachPace(t, func(f *promotion.Fields) {
		closing(f)
		f.Goods[0].Quota, f.Goods[0].Tiers = 10, promotion.Tiers{{TeamSize: 5, Price: 790}}
	}, func(t *testing.T, s shop, at func(time.Duration)) {
		team := func(paid int) orders.Order {
			leader := s.Pay(s.Place(ofSize(s.checkout(0), 5))).Order
			for range paid - 1 {
				s.Buy(s.p, leader.TeamID)
			}
			return leader
		}
		enough, short := team(4), team(3)
		assert.EqualValues(t, 1, s.heldUnits())
		at(expiry)
		assert.EqualValues(t, 6, *s.LookUp(s.p)[0].Current.Left)
		s.At(expiry)
		assert.EqualValues(t, 1, s.Team(enough.TeamID).VirtualCount)
		s.cancelled(short, orders.TeamFailure)
	})
}

func newBuyersOnly(f *promotion.Fields) { f.TeamSize, f.NewBuyersOnly = new(int64(100)), new(true) }

func asNew(c orders.Checkout, id string) orders.Checkout { c.BuyerID, c.NewBuyer = id, true; return c }

func TestOnlyABuyerWhoIsNewToTheMerchantJoins(t *testing.T) {
	eachShop(t, newBuyersOnly, func(t *testing.T, s shop) {
		joining := func(merchant string) func(buyer string) orders.Checkout {
			f := apptest.Campaign(apptest.T(0), apptest.T(end))
			newBuyersOnly(&f)
			f.MerchantID = &merchant
			p := s.Create(f)
			team := s.Buy(p, 0).TeamID
			return func(buyer string) orders.Checkout { return asNew(apptest.Checkout(p, team), buyer) }
		}
		sibling, elsewhere, team := joining("m-1"), joining("m-2"), s.Buy(s.p, 0).TeamID
		s.refuses(s.checkout(team), "not_new_buyer")
		assert.NotEqual(t, team, s.Place(s.anyTeam()).TeamID, "a buyer who may join no team opens one")

		s.Place(asNew(s.checkout(0), "b"))
		first := s.Place(asNew(s.checkout(team), "b"))
		s.refuses(sibling("b"), "not_new_buyer")
		s.Place(elsewhere("b"))
		s.Cancel(first).Is(http.StatusOK)
		s.Do("POST /carts", cart(sibling("b"), asNew(s.checkout(team), "b"))).Refused(http.StatusConflict, "not_new_buyer")
		s.Place(sibling("b"))
		s.Jump(timeout + grace)
		s.Place(asNew(s.checkout(team), "b"))

		for round := range 14 {
			buyer, codes := string(rune('c'+round)), make([]string, 2)
			both := []orders.Checkout{sibling(buyer), asNew(s.checkout(team), buyer)}
			s.race(round, func(i int, node *apptest.Node) { codes[i] = node.Do("POST /orders", both[i]).Problem().Code })
			assert.ElementsMatch(t, []string{"", "not_new_buyer"}, codes)
		}
	})
}
