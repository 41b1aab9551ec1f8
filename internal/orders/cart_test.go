package orders_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func (s shop) flashSale(quota int64) promotion.Promotion {
	f := apptest.FlashSale(apptest.T(0), apptest.T(end))
	f.Goods[0].Quota = quota
	return s.Create(f)
}

func cart(lines ...orders.Checkout) orders.Cart { return orders.Cart{Orders: lines} }

func items(r apptest.Reply) []orders.Order { return apptest.Read[apptest.Page[orders.Order]](r).Items }

// faults lists the row, the field and the code of each cause.
func faults(causes []problem.Cause) (all []string) {
	for _, c := range causes {
		all = append(all, fmt.Sprint(c.Row, " ", c.Field, " ", c.Code))
	}
	return all
}

func TestACartIsPlacedWholeInTheOrderAskedAndARepeatGetsTheSameOrders(t *testing.T) {
	eachShop(t, size(3), func(t *testing.T, s shop) {
		flash, team := s.flashSale(5), s.Buy(s.p, 0).TeamID
		asked := cart(apptest.Checkout(flash, 0), s.checkout(team), s.checkout(0), apptest.Checkout(flash, 0))
		priced := items(s.Do("POST /carts?dry_run=true", asked).Is(http.StatusOK))
		assert.EqualValues(t, 1, s.taken(), "a dry run reserves nothing")
		assert.EqualValues(t, 2, s.Team(team).SeatsLeft)

		placed := items(s.Do("POST /carts", asked).Is(http.StatusCreated))
		for i, o := range placed {
			assert.Equal(t, asked.Orders[i].OrderNo, o.OrderNo)
			assert.Equal(t, o, s.Order(o))
			o.ID, o.TeamID = 0, asked.Orders[i].TeamID
			assert.Equal(t, o, priced[i])
		}
		assert.NotContains(t, []int64{0, team}, placed[2].TeamID)
		assert.Equal(t, placed, items(s.Do("POST /carts", asked).Is(http.StatusOK)))
		assert.Equal(t, placed, items(s.Do("POST /carts?dry_run=true", asked).Is(http.StatusOK)))
		assert.Equal(t, []int64{3, 2}, []int64{s.taken(), s.Promotion(flash.ID).Goods[0].Taken})
		assert.Len(t, s.Events("type=order.placed"), 5)
		s.PayCart("P-cart", placed...).Is(http.StatusOK)
	})
}

func TestARefusedCartNamesEachLineAtFaultAndReservesNothing(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) { f.TeamSize, f.LimitPerBuyer = new(int64(2)), new(int64(1)) }, func(t *testing.T, s shop) {
		flash, leader := s.flashSale(1), s.Buy(s.p, 0)
		joiner, again, unknown, noSKU := s.checkout(leader.TeamID), s.checkout(0), s.checkout(0), s.checkout(0)
		again.BuyerID, unknown.PromotionID, noSKU.SKU = joiner.BuyerID, 1<<40, "NONE"
		asked := cart(apptest.Checkout(flash, 0), apptest.Checkout(flash, 0), joiner, s.checkout(leader.TeamID), again, unknown, noSKU)
		for _, request := range []string{"POST /carts", "POST /carts?dry_run=true"} {
			assert.Equal(t, []string{
				"2 orders[1].sku sold_out", "4 orders[3].team_id team_full", "5 orders[4].quantity limit_exceeded", "6  not_found", "7 orders[6].sku invalid",
			}, faults(s.Do(request, asked).Refused(http.StatusConflict, "sold_out")))
		}
		assert.Len(t, apptest.All[orders.Order](s.Client, "/orders"), 1)
		s.Do("POST /carts", cart(asked.Orders[0], joiner)).Is(http.StatusCreated)

		t.Log("A cart that has only some of its orders already is no repeat.")
		assert.Equal(t, []string{"2 orders[1].order_no order_no_taken"},
			faults(s.Do("POST /carts", cart(s.checkout(0), joiner)).Refused(http.StatusConflict, "order_no_taken")))
	})
}

func TestBadInputInACartIsNamedByItsRow(t *testing.T) {
	oneShop(t, testenv.SQLite, nil, func(t *testing.T, s shop) {
		refused := func(body any) []string {
			return faults(s.Do("POST /carts", body).Refused(http.StatusUnprocessableEntity, "invalid"))
		}
		good, blank, none := s.checkout(0), s.checkout(0), s.checkout(0)
		blank.BuyerID, none.Quantity = " ", 0
		assert.Equal(t, []string{"2 orders[1].buyer_id invalid", "3 orders[2].order_no invalid"}, refused(cart(good, blank, good)))
		assert.Equal(t, []string{"2 orders[1].quantity invalid"}, refused(cart(good, none)))
		assert.Equal(t, []string{"0 orders invalid"}, refused(`{"orders": []}`))
		assert.Equal(t, []string{"0 orders invalid"}, refused(cart(slices.Repeat([]orders.Checkout{good}, 101)...)))

		all := refused(`{"orders": [{}` + strings.Repeat(",{}", 99) + "]}")
		for row := 1; row <= 100; row++ {
			assert.Contains(t, all, fmt.Sprintf("%d orders[%d].order_no invalid", row, row-1))
		}
		assert.Zero(t, s.taken())
	})
}

func TestACartOpensItsLateCampaignsAndFreesOverdueUnits(t *testing.T) {
	eachShop(t, quota(2), func(t *testing.T, s shop) {
		overdue := s.Place(s.checkout(0))
		lines := []orders.Checkout{s.checkout(0)}
		for range 2 {
			lines = append(lines, apptest.Checkout(s.Create(apptest.FlashSale(apptest.T(timeout), apptest.T(end))), 0))
		}
		s.Jump(timeout + grace)
		s.Do("POST /carts", cart(lines...)).Is(http.StatusCreated)
		s.cancelled(overdue, orders.Timeout)
		assert.Len(t, s.Events("type=promotion.opened"), 3)
	})
}

func TestOfTwoCartsThatCrossOnlyOneGetsTheLastUnits(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		for round := range 10 {
			sales, statuses := []promotion.Promotion{s.flashSale(1), s.flashSale(1)}, make([]int, 2)
			s.race(round, func(i int, node *apptest.Node) {
				statuses[i] = node.Do("POST /carts", cart(apptest.Checkout(sales[i], 0), apptest.Checkout(sales[1-i], 0))).Code
			})
			require.ElementsMatch(t, []int{http.StatusCreated, http.StatusConflict}, statuses)
		}
	})
}
