package storefront_test

import (
	"cmp"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// tryOrder places an order, and cancels it again.
func tryOrder(n *apptest.Node, p promotion.Promotion, size int64) apptest.Reply {
	checkout := apptest.Checkout(p, 0)
	checkout.TeamSize = size
	reply := n.Do("POST /orders", checkout)
	if reply.OK() {
		n.Cancel(apptest.Read[orders.Order](reply)).Is(http.StatusOK)
	}
	return reply
}

func TestAnOfferShowsEachTiersPricesAndWhetherItsTeamCanOpen(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, f := apptest.New(t, store), apptest.Campaign(apptest.T(0), apptest.T(24*time.Hour))
		f.TeamTTLSeconds, f.PayTimeoutSeconds, f.NewBuyersOnly = new(int64(3600)), new(int64(60)), new(true)
		g := &f.Goods[0]
		g.Quota, g.LeaderPrice, g.Tiers = 6, new(int64(0)), promotion.Tiers{{TeamSize: 4, Price: 790, LeaderPrice: new(int64(590))}, {TeamSize: 6, Price: 590}}
		p := n.Create(f)
		offer := n.LookUp(p)[0].Current
		assert.Equal(t, []any{int64(990), new(int64(0)), true}, []any{offer.Price, offer.LeaderPrice, offer.NewBuyersOnly})
		assert.Equal(t, []storefront.OfferTier{{TeamSize: 4, Price: 790, LeaderPrice: new(int64(590)), CanOpen: true}, {TeamSize: 6, Price: 590, CanOpen: true}}, offer.Tiers)

		// at looks the offer up at a time, with no task run, and holds each tier against a checkout.
		at := func(now time.Duration) string {
			n.Jump(now)
			o := n.LookUp(p)[0].Current
			var open []int64
			for _, tier := range append([]storefront.OfferTier{{TeamSize: o.TeamSize, Price: o.Price, LeaderPrice: o.LeaderPrice, CanOpen: o.CanOpen}}, o.Tiers...) {
				reply := tryOrder(n, p, tier.TeamSize)
				require.Equal(t, tier.CanOpen, reply.OK(), "teams of %d at %s: %s", tier.TeamSize, now, reply.Body)
				if tier.CanOpen {
					assert.Equal(t, *cmp.Or(tier.LeaderPrice, &tier.Price), apptest.Read[orders.Order](reply).Amount)
					open = append(open, tier.TeamSize)
				}
			}
			return fmt.Sprint(o.State, " ", *o.Left, " ", open)
		}
		team := n.Buy(p, 0).TeamID
		assert.Equal(t, "selling 5 [2 4]", at(time.Second))
		four := apptest.Checkout(p, 0)
		four.TeamSize = 4
		n.Place(four)
		assert.Equal(t, "selling 4 []", at(2*time.Second))
		assert.Equal(t, "selling 5 [2 4]", at(2*time.Minute), "the unpaid team is overdue")

		joiner := apptest.Checkout(p, team)
		joiner.Quantity, joiner.NewBuyer = 2, true
		n.Place(joiner)
		assert.Equal(t, "selling 3 [2]", at(3*time.Minute))
		assert.Equal(t, "selling 5 [2 4]", at(4*time.Minute), "the overdue joiner's seat holds a unit again")
		assert.Equal(t, "selling 6 [2 4 6]", at(time.Hour), "the team has expired")
		n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
		assert.Equal(t, "paused 6 []", at(time.Hour))
		n.Sound()
	})
}

func TestUnitsOfAnotherSKUCoverATeamInTheLookupToo(t *testing.T) {
	t.Parallel()
	n, f := apptest.New(t, testenv.AnyStore(t)), apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
	f.TeamSize, f.VirtualFillMin = new(int64(4)), new(int64(3))
	f.Goods = []promotion.GoodsFields{{SKU: "TEA", Price: 990, Quota: 1}, {SKU: "CUP", Price: 990, Quota: 4}}
	p := n.Create(f)
	assert.True(t, n.LookUp(p)[0].Current.CanOpen)
	cup := apptest.Checkout(p, 0)
	cup.SKU = "CUP"
	n.Place(cup)
	n.Jump(time.Second)
	assert.False(t, n.LookUp(p)[0].Current.CanOpen)
	f.Goods[1].Quota = 5
	n.Edit(p, promotion.Fields{Goods: f.Goods}).Is(http.StatusOK)
	assert.True(t, n.LookUp(p)[0].Current.CanOpen)
}

// ranked is a SKU that is in an everyday campaign for a day. One unit of it is also in a platform sale, from the second hour to the fourth.
type ranked struct {
	*apptest.Node
	t                  *testing.T
	everyday, enrolled promotion.Promotion
}

func newRanked(t *testing.T, store testenv.Store, announced bool) ranked {
	n, sale := apptest.New(t, store), apptest.Sale(promotion.FlashSale, apptest.T(2*time.Hour), apptest.T(4*time.Hour))
	if announced {
		sale.AnnounceAt = new(apptest.T(time.Hour))
	}
	everyday, f := n.Create(apptest.Campaign(apptest.T(0), apptest.T(24*time.Hour))), apptest.Enrolment(n.CreateSale(sale).PlatformSale)
	f.Goods[0].SKU, f.Goods[0].Quota = everyday.Goods[0].SKU, 1
	return ranked{n, t, everyday, n.Create(f)}
}

// at describes the lookup at a time, with no task run. It requires that the everyday campaign is outranked exactly if it is not current.
func (r ranked) at(now time.Duration) string {
	r.t.Helper()
	r.Jump(now)
	offers := r.LookUp(r.everyday)[0]
	name := func(o *storefront.Offer) string {
		if o == nil {
			return "none"
		}
		return map[int64]string{r.everyday.ID: "everyday", r.enrolled.ID: "sale"}[o.PromotionID]
	}
	assert.Equal(r.t, map[string]string{"sale": "outranked"}[name(offers.Current)], tryOrder(r.Node, r.everyday, 0).Problem().Code)
	return fmt.Sprintf("%s until %s, next %s", name(offers.Current), offers.ValidUntil.Std().Sub(apptest.Epoch), name(offers.Next))
}

func TestValidUntilTellsWhenAPlatformSaleTakesOverAndWhenItEnds(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := newRanked(t, store, true)
		assert.Equal(t, "everyday until 2h0m0s, next none", r.at(0))
		assert.Equal(t, "everyday until 2h0m0s, next sale", r.at(2*time.Hour-time.Millisecond))
		assert.Equal(t, "sale until 4h0m0s, next none", r.at(2*time.Hour))
		r.Place(apptest.Checkout(r.enrolled, 0))
		assert.Equal(t, "everyday until 24h0m0s, next none", r.at(2*time.Hour+time.Second), "the sale has sold out")
		assert.Equal(t, "sale until 4h0m0s, next none", r.at(3*time.Hour), "its one order is overdue")
		r.ActOnSale(r.enrolled.PlatformSaleID, promotion.Pause).Is(http.StatusOK)
		assert.Equal(t, "sale until 4h0m0s, next none", r.at(4*time.Hour-time.Millisecond), "a pause gives nothing back")
		assert.Equal(t, "everyday until 24h0m0s, next none", r.at(4*time.Hour))
		r.Sound()
	})
}

func TestAGroupBuyWhoseLastUnitsAreTooFewForATeamHasSoldOut(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		everyday := n.Create(apptest.Campaign(apptest.T(0), apptest.T(24*time.Hour)))
		f := apptest.Enrolment(n.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(2*time.Hour), apptest.T(4*time.Hour))).PlatformSale)
		f.Goods[0].SKU, f.Goods[0].Quota = everyday.Goods[0].SKU, 3
		r := ranked{n, t, everyday, n.Create(f)}
		r.At(2 * time.Hour)
		team := r.Buy(r.enrolled, 0).TeamID
		assert.Equal(t, "sale until 4h0m0s, next none", r.at(2*time.Hour+time.Second), "the team has a free seat")
		r.Place(apptest.Checkout(r.enrolled, team))
		assert.Equal(t, "everyday until 24h0m0s, next none", r.at(2*time.Hour+2*time.Second), "one unit is left, and a team needs two")
		assert.Equal(t, "sale until 4h0m0s, next none", r.at(3*time.Hour), "the joiner is overdue")

		r.Buy(r.enrolled, team)
		r.Act(everyday.ID, promotion.Terminate).Is(http.StatusOK)
		r.Jump(3*time.Hour + time.Second)
		offer := r.LookUp(r.enrolled)[0].Current
		assert.Equal(t, "sold_out 1", fmt.Sprint(offer.State, " ", *offer.Left))
		assert.Equal(t, "sold_out", tryOrder(n, r.enrolled, 0).Problem().Code)
		r.Sound()
	})
}

func TestTheEverydayOfferIsBackAsSoonAsTheEnrolmentIsStopped(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(ranked) apptest.Reply{
		"rejected":        func(r ranked) apptest.Reply { return r.Reject(r.Promotion(r.enrolled.ID)) },
		"terminated":      func(r ranked) apptest.Reply { return r.Act(r.enrolled.ID, promotion.Terminate) },
		"sale terminated": func(r ranked) apptest.Reply { return r.ActOnSale(r.enrolled.PlatformSaleID, promotion.Terminate) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRanked(t, testenv.AnyStore(t), false)
			assert.Equal(t, "everyday until 2h0m0s, next none", r.at(time.Hour), "the sale is not announced")
			assert.Equal(t, "sale until 4h0m0s, next none", r.at(2*time.Hour))
			stop(r).Is(http.StatusOK)
			assert.Equal(t, "everyday until 24h0m0s, next none", r.at(2*time.Hour))
		})
	}
}

func TestAnEverydayCampaignThatWillStartOutrankedIsNotNext(t *testing.T) {
	t.Parallel()
	r := newRanked(t, testenv.AnyStore(t), false)
	r.Edit(r.everyday, promotion.Fields{EndsAt: new(apptest.T(time.Hour))}).Is(http.StatusOK)
	assert.Equal(t, "everyday until 1h0m0s, next none", r.at(0))
	f := apptest.Campaign(apptest.T(3*time.Hour), apptest.T(24*time.Hour))
	f.AnnounceAt, f.Goods[0].SKU = new(apptest.T(0)), r.everyday.Goods[0].SKU
	r.everyday = r.Create(f)
	assert.Nil(t, r.LookUp(r.everyday)[0].Next)
	assert.Equal(t, "sale until 4h0m0s, next none", r.at(3*time.Hour))
	assert.Equal(t, "everyday until 24h0m0s, next none", r.at(4*time.Hour))
}
