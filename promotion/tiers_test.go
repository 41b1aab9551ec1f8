package promotion_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// tiered gives a campaign's SKU a leader's price and two more tiers.
func tiered(f promotion.Fields) promotion.Fields {
	g := &f.Goods[0]
	g.LeaderPrice, g.Tiers = new(int64(0)), promotion.Tiers{{TeamSize: 5, Price: 790, LeaderPrice: new(int64(590))}, {TeamSize: 10, Price: 590}}
	return f
}

func TestTermsOfTeamsThatMakeNoSenseAreRefusedAtTheirField(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		const two, flash = `"team_size": 2`, `"kind": "flash_sale"`
		tiers := func(sizesAndPrices ...int) (text string) {
			for i := 0; i < len(sizesAndPrices); i += 2 {
				text += fmt.Sprintf(`,{"team_size": %d, "price": %d}`, sizesAndPrices[i], sizesAndPrices[i+1])
			}
			return `"tiers": [` + text[1:] + "]"
		}
		const other = `}, {"sku": "B", "price": 990, `
		for i, c := range []struct{ terms, goods, field string }{
			{two, tiers(3, 990, 4, 990, 5, 1, 10_000, 1) + `, "leader_price": 990`, ""},
			{two, tiers(3, 9, 4, 9, 5, 9, 6, 9, 7, 9), "goods[0].tiers"},
			{two, tiers(2, 790), "goods[0].tiers[0].team_size"},
			{two, tiers(5, 790, 4, 590), "goods[0].tiers[1].team_size"},
			{two, tiers(10_001, 790), "goods[0].tiers[0].team_size"},
			{two, tiers(5, 991), "goods[0].tiers[0].price"},
			{two, tiers(5, 790, 9, 791), "goods[0].tiers[1].price"},
			{two, tiers(5, 0), "goods[0].tiers[0].price"},
			{two, tiers(5, 790) + other + tiers(6, 790), "goods[1].tiers"},
			{two, tiers(5, 790) + other + `"quota": 9`, "goods[1].tiers"},
			{two, `"leader_price": 991`, "goods[0].leader_price"},
			{two, `"leader_price": -1`, "goods[0].leader_price"},
			{two, `"tiers": [{"team_size": 5, "price": 790, "leader_price": 791}]`, "goods[0].tiers[0].leader_price"},
			{two + `, "virtual_fill_min": 1`, `"leader_price": 0`, "goods[0].leader_price"},
			{two + `, "virtual_fill_min": 1`, `"tiers": [{"team_size": 5, "price": 790, "leader_price": 1}]`, "goods[0].tiers[0].leader_price"},
			{flash, tiers(5, 790), "goods[0].tiers"},
			{flash, `"leader_price": 0`, "goods[0].leader_price"},
			{flash + `, "new_buyers_only": true`, `"quota": 1`, "new_buyers_only"},
			{`"team_size": 3`, `"quota": 2`, "goods[0].quota"},
			{`"team_size": 3`, `"quota": 1` + other + `"quota": 1`, "goods[0].quota"},
			{`"team_size": 3`, `"quota": 1` + other + `"quota": 2`, ""},
			{`"team_size": 3`, `"quota": 1` + other + `"unlimited": true`, ""},
			{`"team_size": 3, "virtual_fill_min": 2`, `"quota": 2`, ""},
		} {
			reply := n.Do("POST /promotions", fmt.Sprintf(`{"merchant_id": "m-%d", "name": "Tea", "ends_at": %q, %s, "goods": [{"sku": "A", "price": 990, %s}]}`, i, at(day), c.terms, c.goods))
			if c.field == "" {
				reply.Is(http.StatusCreated)
			} else if causes := reply.Refused(http.StatusUnprocessableEntity, "invalid"); assert.Len(t, causes, 1, c) {
				assert.Equal(t, c.field, causes[0].Field, c)
			}
		}
	})
}

func TestTiersAreKeptByARepeatAndAreFixedOnceTheCampaignOpens(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		f := tiered(apptest.Campaign(at(hour), at(2*hour)))
		f.NewBuyersOnly = new(true)
		p := n.Create(f)
		copied := n.Promotion(campaignsIn(repeat(n.Client, p, promotion.Repeat{Cron: "@daily", Count: 1}))[0].ID)
		assert.Equal(t, []any{f.Goods[0].Tiers, f.Goods[0].LeaderPrice, true}, []any{copied.Goods[0].Tiers, copied.Goods[0].LeaderPrice, copied.NewBuyersOnly})
		assert.Equal(t, "goods[0].tiers[0].team_size", invalidField(n.Edit(p, promotion.Fields{TeamSize: new(int64(5))})))

		n.At(hour)
		p = n.Promotion(p.ID)
		assert.Equal(t, p, campaignIn(sendBack(t, n, fmt.Sprint("/promotions/", p.ID))("")))
		for field, change := range map[string]func(*promotion.Fields){
			"goods[0].tiers":        func(f *promotion.Fields) { f.Goods[0].Tiers[0].LeaderPrice = nil },
			"goods[0].leader_price": func(f *promotion.Fields) { f.Goods[0].LeaderPrice = nil },
			"new_buyers_only":       func(f *promotion.Fields) { f.NewBuyersOnly = new(false) },
		} {
			f := tiered(withQuota(p, 0))
			change(&f)
			assert.Equal(t, field, n.Edit(p, f).Refused(http.StatusConflict, "not_editable")[0].Field)
		}
	})
}

func TestASalesCapIsOnTheFirstTierAndAChangeOfAnyTierNeedsReview(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		capped := apptest.Sale(promotion.GroupBuy, at(hour), at(day))
		capped.MaxPricePercent = new(int64(50))
		merchant, f := n.As(auth.Merchant, "m-1"), tiered(apptest.Enrolment(n.CreateSale(capped).PlatformSale))
		f.Goods[0].Price++
		assert.Equal(t, "goods[0].price", invalidField(merchant.Do("POST /promotions", f)))
		f.Goods[0].Price--

		p := approved(n, merchant, f)
		assert.Equal(t, promotion.Approved, campaignIn(merchant.Edit(p, f)).Review)
		for _, price := range []*int64{&f.Goods[0].Tiers[1].Price, f.Goods[0].Tiers[0].LeaderPrice, f.Goods[0].LeaderPrice} {
			*price++
			p = campaignIn(merchant.Edit(p, f))
			assert.Equal(t, promotion.Pending, p.Review)
			p = campaignsIn(n.Approve(p))[0]
		}
	})
}

func TestATeamHasADayUnlessItsCampaignSaysOtherwise(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		f := apptest.Campaign(at(0), at(9*day))
		f.TeamTTLSeconds = new(int64(0))
		byDefault, untilTheEnd := create(n, 0, 9*day), n.Create(f)
		assert.Equal(t, at(day), n.Team(n.Buy(byDefault, 0).TeamID).ExpiresAt)
		assert.Equal(t, at(9*day), n.Team(n.Buy(untilTheEnd, 0).TeamID).ExpiresAt)
		assert.Zero(t, edit(n, untilTheEnd, promotion.Fields{Title: new("Tea")}).TeamTTLSeconds)
		assert.Zero(t, campaignsIn(repeat(n.Client, untilTheEnd, promotion.Repeat{Cron: "@monthly", Count: 1}))[0].TeamTTLSeconds)
	})
}
