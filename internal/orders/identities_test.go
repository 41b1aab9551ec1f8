package orders_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// onePerBuyer makes a shop's campaign a flash sale of 50 units, with a limit of one for each buyer.
func onePerBuyer(f *promotion.Fields) {
	f.Kind, f.TeamSize, f.LimitPerBuyer, f.Goods[0].Quota = new(promotion.FlashSale), nil, new(int64(1)), 50
}

// identified is the checkout of a new account that has some identities.
func identified(p promotion.Promotion, teamID int64, identities ...string) orders.Checkout {
	c := apptest.Checkout(p, teamID)
	c.Identities, c.NewBuyer = identities, true
	return c
}

func (s shop) refusedAt(c orders.Checkout, code, field string) {
	s.t.Helper()
	require.Equal(s.t, field, s.Do("POST /orders", c).Refused(http.StatusConflict, code)[0].Field)
}

func TestFiftyAccountsAtOneAddressGetOneUnit(t *testing.T) {
	eachShop(t, onePerBuyer, func(t *testing.T, s shop) {
		placed, refused := s.rush(50, func() orders.Checkout {
			c := s.checkout(0)
			c.Identities = orders.Identities{"phone of " + c.BuyerID, "address"}
			return c
		})
		require.Len(t, placed, 1)
		assert.Equal(t, map[string]int{"limit_exceeded": 49}, refused)

		s.Place(identified(s.p, 0, "Address", "address ", placed[0].BuyerID))
		namesake := s.checkout(0)
		namesake.BuyerID = "address"
		s.Place(namesake)

		s.Cancel(placed[0]).Is(http.StatusOK)
		s.Do("POST /carts", orders.Cart{Orders: []orders.Checkout{identified(s.p, 0, "address"), identified(s.p, 0, "address")}}).Refused(http.StatusConflict, "limit_exceeded")
		overdue := s.Place(identified(s.p, 0, "address", "address"))
		s.Jump(timeout + grace)
		s.Place(identified(s.p, 0, "address"))
		s.cancelled(overdue, orders.Timeout)
	})
}

func TestTheRulesOfTeamsHoldForEachIdentity(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) { f.TeamSize, f.Goods[0].LeaderPrice = new(int64(3)), new(int64(790)) }, func(t *testing.T, s shop) {
		leader := s.Place(identified(s.p, 0, "home", "phone"))
		s.refusedAt(identified(s.p, 0, "phone"), "limit_exceeded", "identities")
		s.Pay(leader)
		s.refusedAt(identified(s.p, leader.TeamID, "office", "home"), "already_in_team", "identities")

		anywhere := identified(s.p, 0, "home")
		anywhere.Join = orders.AnyTeam
		assert.NotEqual(t, leader.TeamID, s.Place(anywhere).TeamID)
		assert.EqualValues(t, []int64{790, 990}, []int64{leader.Amount, s.Place(identified(s.p, 0, "phone")).Amount})

		seated, lapsing := s.Place(identified(s.p, leader.TeamID, "office")), s.Place(identified(s.p, 0, "flat"))
		s.Jump(timeout + grace)
		assert.EqualValues(t, 790, s.Place(identified(s.p, 0, "flat")).Amount)
		s.Place(identified(s.p, leader.TeamID, "office"))
		s.cancelled(seated, orders.Timeout)
		s.cancelled(lapsing, orders.Timeout)
	})
}

func forNewBuyers(f *promotion.Fields) { f.TeamSize, f.NewBuyersOnly = new(int64(20)), new(true) }

// sibling creates another campaign for new buyers.
func (s shop) sibling(merchantID string) promotion.Promotion {
	f := apptest.Campaign(apptest.T(0), apptest.T(end))
	forNewBuyers(&f)
	f.MerchantID = &merchantID
	return s.Create(f)
}

func TestAnIdentityIsNewOnceToEachMerchant(t *testing.T) {
	eachShop(t, forNewBuyers, func(t *testing.T, s shop) {
		second, foreign := s.sibling("m-1"), s.sibling("m-2")
		here, there := s.Buy(s.p, 0).TeamID, s.Buy(second, 0).TeamID
		joined := s.Place(identified(s.p, here, "home", "phone"))
		s.refusedAt(identified(second, there, "phone"), "not_new_buyer", "identities")
		s.Place(identified(foreign, s.Buy(foreign, 0).TeamID, "phone"))
		s.Place(identified(second, there, joined.BuyerID))

		s.Jump(timeout + grace)
		s.Place(identified(second, there, "phone"))
		s.cancelled(joined, orders.Timeout)
		s.Place(identified(second, there, "home"))
	})
}

func TestOfTwoAccountsThatRaceWithOneIdentityOneIsRefused(t *testing.T) {
	testenv.Slow(t)
	oneShop(t, testenv.MySQL, forNewBuyers, func(t *testing.T, s shop) {
		f := apptest.Campaign(apptest.T(0), apptest.T(end))
		onePerBuyer(&f)
		f.Goods = append(f.Goods, promotion.GoodsFields{SKU: "CUP", Price: 100}) // so that the two share no lock on a SKU
		limited, both := s.Create(f), []promotion.Promotion{s.p, s.sibling("m-1")}
		teams := []int64{s.Buy(both[0], 0).TeamID, s.Buy(both[1], 0).TeamID}
		for code, checkout := range map[string]func(side int) orders.Checkout{
			"not_new_buyer": func(side int) orders.Checkout { return identified(both[side], teams[side]) },
			"limit_exceeded": func(side int) orders.Checkout {
				c := identified(limited, 0)
				c.SKU = limited.Goods[side].SKU
				return c
			},
		} {
			for round := range 10 {
				codes := make([]string, 2)
				s.race(round, func(side int, node *apptest.Node) {
					c := checkout(side)
					c.Identities = orders.Identities{fmt.Sprint("address ", round)}
					codes[side] = node.Do("POST /orders", c).Problem().Code
				})
				assert.ElementsMatch(t, []string{"", code}, codes, "round %d", round)
			}
		}
	})
}

func TestARepeatHasTheSameIdentitiesInAnyOrder(t *testing.T) {
	oneShop(t, testenv.AnyStore, onePerBuyer, func(t *testing.T, s shop) {
		c := identified(s.p, 0, "b", "a")
		placed := s.Place(c)
		assert.Equal(t, c.Identities, placed.Identities)
		c.Identities = orders.Identities{"a", "b"}
		assert.Equal(t, placed, apptest.Read[orders.Order](s.Do("POST /orders", c).Is(http.StatusOK)))
		for _, c.Identities = range []orders.Identities{nil, {"a"}, {"a", "b", "c"}} {
			s.refusedAt(c, "order_no_taken", "order_no")
		}
		for field, bad := range map[string][]string{
			"identities": {"a", "b", "c", "d", "e"}, "identities[0]": {" "}, "identities[1]": {"a", strings.Repeat("长", 129)}, "identities[2]": {"a", "b", "\x00"},
		} {
			assert.Equal(t, field, s.Do("POST /orders", identified(s.p, 0, bad...)).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
		}
	})
}

func TestIdentitiesCostABatchTwoStatementsAndOtherOrdersNone(t *testing.T) {
	oneShop(t, testenv.AnyStore, onePerBuyer, func(t *testing.T, s shop) {
		sent := s.Statements()
		cost := func(lines, identities int) int64 {
			var cart orders.Cart
			for range lines {
				c := s.checkout(0)
				for i := range identities {
					c.Identities = append(c.Identities, fmt.Sprint(c.BuyerID, i))
				}
				cart.Orders = append(cart.Orders, c)
			}
			before := sent.Load()
			_, _, err := s.Orders.PlaceCart(t.Context(), promotion.Actor{}, cart)
			require.NoError(t, err)
			return sent.Load() - before
		}
		cost(1, 0) // The first checkout also looks for overdue tasks.
		plain := cost(2, 0)
		assert.Equal(t, []int64{plain + 2, plain + 2}, []int64{cost(2, 1), cost(40, 4)})
	})
}

func TestOnlyOpsAndTheShopLearnOfIdentities(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		const secret, longest = "secret", 128
		address := secret + strings.Repeat("<", longest-len(secret)) // which JSON escapes
		o := s.Place(identified(s.p, 0, address, address[1:]+"1", address[1:]+"2", address[1:]+"3"))
		s.Place(identified(s.p, 0, "other"))
		assert.Equal(t, o.Identities, apptest.Read[orders.Order](s.Do("PATCH /orders/"+o.OrderNo, `{"shipping_amount": 1}`)).Identities)
		assert.Equal(t, o.Identities, s.Pay(s.Order(o)).Order.Identities)
		s.Cancel(o).Is(http.StatusOK)

		filter, merchant := "identity="+url.QueryEscape(address), s.As(auth.Merchant, "m-1")
		filtered := []string{"/orders?" + filter, "/orders?cursor=999&newest=true&" + filter, "/exports/orders?" + filter, fmt.Sprintf("/orders?status=CANCELLED&promotion_id=%d&%s", s.p.ID, filter)}
		unfiltered := []string{"/orders", "/orders?cursor=999&newest=true", "/orders/" + o.OrderNo, "/exports/orders", "/search?q=" + o.OrderNo}
		for _, role := range []auth.Role{auth.Ops, auth.Viewer, auth.Shop} {
			reader := s.As(role)
			for _, path := range filtered {
				assert.NotContains(t, reader.Do("GET "+path).Body.String(), "other", path)
			}
			for _, path := range append(filtered, unfiltered...) {
				assert.Contains(t, reader.Do("GET "+path).Body.String(), secret, path)
			}
		}
		for _, path := range append(filtered, "/orders?identity=unknown", "/exports/orders?format=xlsx&"+filter) {
			merchant.Do("GET "+path).Refused(http.StatusForbidden, "forbidden")
		}
		for _, path := range append(unfiltered, "/payments", "/refunds", "/teams") {
			shown := merchant.Do("GET " + path).Is(http.StatusOK).Body.String()
			assert.Contains(t, shown, o.OrderNo, path)
			assert.NotRegexp(t, secret+"|identit", shown, path)
		}
		assert.NotContains(t, merchant.Do("GET /search?q="+url.QueryEscape(address)).Is(http.StatusOK).Body.String(), o.OrderNo)
		for _, e := range s.Events("") {
			assert.NotRegexp(t, secret+"|identit", string(e.Data), e.Type)
		}
	})
}
