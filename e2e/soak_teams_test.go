//go:build soak

package e2e

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// varyTeams may give a group-buy a second tier and leader's prices, and may keep it to new buyers. No price is below the buyers' coupon.
func (v *visitor) varyTeams(f *promotion.Fields) {
	g, larger := &f.Goods[0], promotion.Tier{TeamSize: *f.TeamSize + 1, Price: 890}
	if *f.VirtualFillMin != 1 && v.chance(80) {
		g.LeaderPrice, larger.LeaderPrice = new(int64(790)), new(int64(690))
	}
	if v.chance(60) {
		g.Tiers = promotion.Tiers{larger}
	}
	if g.Quota != 0 {
		g.Quota = max(g.Quota, *f.TeamSize)
	}
	f.NewBuyersOnly = new(v.chance(20))
}

// chooseTeam has a checkout name a team, ask for any team, or open one. It always names the tier.
func (v *visitor) chooseTeam(p promotion.Promotion, c *orders.Checkout) {
	tiers := p.Goods[0].AllTiers(p.TeamSize)
	c.TeamSize, c.NewBuyer = tiers[v.IntN(len(tiers))].TeamSize, v.chance(80)
	if v.chance(40) {
		c.Join = orders.AnyTeam
		return
	}
	// The soak's teams have under a minute left, so joinable=true would list none of them.
	teams, _, _ := ask[apptest.Page[orders.Team]](v, fmt.Sprint("GET /teams?status=FORMING&promotion_id=", p.ID))
	if i := slices.IndexFunc(teams.Items, func(t orders.Team) bool { return t.Joinable }); i >= 0 && v.chance(80) {
		c.TeamID, c.TeamSize = teams.Items[i].ID, teams.Items[i].Size
	}
}

// bringFriend has a new buyer join a member's team, and pay.
func (v *visitor) bringFriend(p promotion.Promotion, member orders.Order) {
	checkout := apptest.Checkout(p, member.TeamID)
	checkout.TeamSize, checkout.NewBuyer = member.TeamSize, v.chance(80)
	if o, placed := v.order(p, checkout); placed {
		v.pay(o, o.Amount)
	}
}

// priceOf returns what a checkout's one unit should cost. Every checkout has a buyer of its own, who has never had a leader's price.
func priceOf(p promotion.Promotion, c orders.Checkout) int64 {
	tiers := p.Goods[0].AllTiers(p.TeamSize)
	tier := tiers[slices.IndexFunc(tiers, func(t promotion.Tier) bool { return t.TeamSize == cmp.Or(c.TeamSize, p.TeamSize) })]
	if tier.LeaderPrice != nil && c.TeamID == 0 && c.Join == "" {
		return *tier.LeaderPrice
	}
	return tier.Price
}

func tiersOf(o *storefront.Offer) []promotion.Tier {
	tiers := []promotion.Tier{{TeamSize: o.TeamSize, Price: o.Price, LeaderPrice: o.LeaderPrice}}
	for _, t := range o.Tiers {
		tiers = append(tiers, promotion.Tier{TeamSize: t.TeamSize, Price: t.Price, LeaderPrice: t.LeaderPrice})
	}
	return tiers
}

// auditPrices requires that each order's goods cost what its checkout asked for.
func (s *soak) auditPrices(db *database.DB) {
	var stored []orders.Order
	require.NoError(s.t, db.Find(&stored).Error)
	want, got := map[string]int64{}, map[string]int64{}
	for _, o := range s.ledger.orders {
		want[o.orderNo] = o.price
	}
	for _, o := range stored {
		got[o.OrderNo] = o.Amount - o.ShippingAmount + o.DiscountAmount
	}
	assert.Equal(s.t, want, got, "the price of each order's goods")
	count := func(condition string) int {
		return number(s.t, db, "SELECT COUNT(*) FROM orders o JOIN promotions p ON p.id = o.promotion_id WHERE "+condition)
	}
	s.t.Logf("%d orders in a second tier, %d at a leader's price, %d for a named team and %d for any team",
		count("o.team_size > p.team_size"), count("leader_discount > 0"), count("team_id <> 0 AND NOT founder AND NOT any_team"), count("any_team"))
}

// auditRefusals requires that no checkout was refused for a cause that the load does not give.
func (s *soak) auditRefusals() {
	counts := map[string]int{}
	for _, r := range s.ledger.refusals {
		possible := []string{"not_started", "not_approved", "paused", "ended", "sold_out", "join_only"}
		if r.join != orders.AnyTeam {
			possible = append(possible, "team_full", "team_not_joinable", "not_new_buyer")
		}
		assert.Contains(s.t, possible, r.code, "the refusal of a checkout with the join %q", r.join)
		counts[r.code]++
	}
	s.t.Logf("refused checkouts: %v", counts)
}
