package compat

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
)

func TestStoredTeamsGoOnAndNoTeamOpensUntilTheyAreCovered(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, _ := upgraded(t, store, "UPDATE goods SET quota = taken WHERE promotion_id IN (SELECT id FROM promotions WHERE team_ttl_seconds = 3600)")
		p := apptest.All[promotion.Promotion](n.Client, "/promotions?state=selling&kind=group_buy")[0]
		withMore := func(units int64) apptest.Reply {
			g := p.Goods[0]
			return n.Edit(n.Promotion(p.ID), promotion.Fields{Goods: []promotion.GoodsFields{{SKU: g.SKU, Price: g.Price, Quota: g.Quota + units}}})
		}
		unpaid := apptest.All[orders.Order](n.Client, fmt.Sprint("/orders?status=UNPAID&promotion_id=", p.ID))
		require.Len(t, unpaid, 2)
		joiner, leader := unpaid[0], unpaid[1]
		assert.EqualValues(t, 1, p.HeldUnits)
		n.Cancel(joiner).Is(http.StatusOK) // Two teams now need a unit each, and one is left.
		n.Pay(leader)
		n.Sound()
		n.Do("POST /orders", apptest.Checkout(p, 0)).Refused(http.StatusConflict, "join_only")
		withMore(-1).Refused(http.StatusConflict, "not_editable")

		assert.Equal(t, orders.OrderConfirmed, n.Buy(p, joiner.TeamID).Status)
		n.Do("POST /orders", apptest.Checkout(p, leader.TeamID)).Refused(http.StatusConflict, "sold_out")
		withMore(2).Is(http.StatusOK)
		n.Do("POST /orders", apptest.Checkout(p, 0)).Refused(http.StatusConflict, "join_only")
		withMore(3).Is(http.StatusOK)
		n.Buy(p, 0)
		assert.Equal(t, orders.OrderConfirmed, n.Buy(p, leader.TeamID).Status)
		n.Sound()
	})
}

func TestNoEditMovesAStoredTeamsExpiryByMoreThanADay(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		const end, day = 3 * time.Hour, 24 * time.Hour
		n, _ := upgraded(t, store)
		p := apptest.All[promotion.Promotion](n.Client, "/promotions?state=paused")[0]
		team := apptest.All[orders.Team](n.Client, fmt.Sprint("/teams?status=FORMING&promotion_id=", p.ID))[0]
		require.Equal(t, []any{int64(0), apptest.T(end)}, []any{p.TeamTTLSeconds, team.ExpiresAt})

		n.Edit(p, promotion.Fields{EndsAt: new(apptest.T(365 * day))}).Is(http.StatusOK)
		assert.Equal(t, apptest.T(end+day), n.Team(team.ID).ExpiresAt)
		n.At(end + day)
		assert.Equal(t, orders.TeamFailed, n.Team(team.ID).Status)
		n.Sound()
	})
}
