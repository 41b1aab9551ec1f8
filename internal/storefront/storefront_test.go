package storefront_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestALookupSaysWhatSellsNowAndWhatIsAnnounced(t *testing.T) {
	const hour = time.Hour
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		s := apptest.New(t, store)
		unlimited := s.Create(apptest.Campaign(apptest.T(0), apptest.T(24*hour)))
		wave := func(starts time.Duration, announced bool) promotion.Promotion {
			f := apptest.FlashSale(apptest.T(starts), apptest.T(starts+hour))
			f.Goods, f.LimitPerBuyer = []promotion.GoodsFields{{SKU: "TEA", Price: 990, ListPrice: new(int64(1500)), Quota: 1}}, new(int64(1))
			if announced {
				f.AnnounceAt = new(apptest.T(hour))
			}
			return s.Create(f)
		}
		secret, rejected, last, announced := wave(2*hour, false), wave(3*hour, true), wave(6*hour, true), wave(4*hour, true)
		s.Reject(rejected).Is(http.StatusOK)
		const asked = `{"items": [{"merchant_id": "m-1", "sku": "TEA"}, {"merchant_id": "m-1", "sku": "tea"}, {"merchant_id": "m-1", "sku": "TEA"}]}`
		assert.Equal(t, storefront.ProductOffers{Product: storefront.Product{MerchantID: "m-1", SKU: "TEA"}}, s.LookUp(secret)[0])

		s.Jump(hour)
		tea := fmt.Sprintf(`{"merchant_id": "m-1", "sku": "TEA", "current": null, "valid_until": "2040-11-11T04:00:00.000Z", "next": {
			"promotion_id": %d, "kind": "flash_sale", "name": "Tea", "title": "", "state": "upcoming", "price": 990, "list_price": 1500, "currency": "CNY", "left": 1,
			"leader_price": null, "can_open": false, "tiers": [], "new_buyers_only": false,
			"team_size": 0, "limit_per_order": 0, "limit_per_buyer": 1, "starts_at": "2040-11-11T04:00:00.000Z", "ends_at": "2040-11-11T05:00:00.000Z"}}`, announced.ID)
		assert.JSONEq(t, `{"now": "2040-11-11T01:00:00.000Z", "items": [`+tea+`,
			{"merchant_id": "m-1", "sku": "tea", "current": null, "next": null, "valid_until": null}, `+tea+`]}`, s.Do("POST /offers/lookup", asked).Body.String())

		s.Jump(2 * hour) // and no task runs
		now := s.LookUp(secret, unlimited)
		assert.Equal(t, []any{secret.ID, storefront.OfferSelling, apptest.T(3 * hour)}, []any{now[0].Current.PromotionID, now[0].Current.State, now[0].ValidUntil})
		assert.Nil(t, now[1].Current.Left)
		s.Place(apptest.Checkout(secret, 0))
		s.Jump(2*hour + time.Second)
		assert.Equal(t, storefront.OfferSoldOut, s.LookUp(secret)[0].Current.State)
		s.Jump(2*hour + 30*time.Minute)
		assert.Equal(t, int64(1), *s.LookUp(secret)[0].Current.Left)
		s.Jump(3 * hour)
		assert.Nil(t, s.LookUp(secret)[0].Current)
		s.Jump(4 * hour)
		assert.Equal(t, last.ID, s.LookUp(secret)[0].Next.PromotionID)

		assert.Nil(t, s.As(auth.Merchant, "m-2").LookUp(secret)[0].Current)
		assert.Contains(t, s.As(auth.Merchant, "m-1").Do("POST /offers/lookup", `{"items": [{"sku": "TEA"}]}`).Body.String(), `"selling"`)
		assert.Equal(t, "items[0].merchant_id", s.Do("POST /offers/lookup", `{"items": [{"sku": "TEA"}]}`).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
		assert.Len(t, s.LookUp(slices.Repeat([]promotion.Promotion{secret}, 200)...), 200)
		s.Do("POST /offers/lookup", storefront.Lookup{Items: slices.Repeat([]storefront.Product{{MerchantID: "m-1", SKU: "TEA"}}, 201)}).Refused(http.StatusUnprocessableEntity, "invalid")
		s.Sound()
	})
}

// mall is a few SKUs, each with waves of campaigns, to which random things happen while tasks run late.
type mall struct {
	*apptest.Node
	t             *testing.T
	random        *rand.Rand
	now           time.Duration
	all           []promotion.Promotion
	platformSales []int64
	placed        []orders.Order
	seen          map[string]int
}

func oneOf[T any](m *mall, from ...T) T { return from[m.random.IntN(len(from))] }

func (m *mall) open() {
	for wave := range time.Duration(3) {
		starts, ends := apptest.T((1+wave*20)*time.Minute), apptest.T((16+wave*20)*time.Minute)
		platform := m.CreateSale(apptest.Sale(oneOf(m, promotion.GroupBuy, promotion.FlashSale), starts, ends)).PlatformSale
		m.platformSales = append(m.platformSales, platform.ID)
		for sku, f := range []promotion.Fields{apptest.Enrolment(platform), apptest.Campaign(starts, ends), apptest.FlashSale(starts, ends)} {
			f.Goods[0].SKU, f.Goods[0].Quota, f.PayTimeoutSeconds = fmt.Sprint("SKU-", sku), 4, new(int64(60))
			if f.TeamSize != nil {
				f.TeamTTLSeconds, f.VirtualFillMin = new(int64(120)), new(oneOf[int64](m, 0, 1))
			}
			m.all = append(m.all, m.Create(f))
		}
	}
}

// stir does something, which may be refused.
func (m *mall) stir() {
	wave := min(int(m.now/(20*time.Minute)), 2)
	p, platform := m.Promotion(m.all[3*wave+m.random.IntN(3)].ID), m.Sale(m.platformSales[wave]).PlatformSale
	by := instant.Time(m.random.IntN(240)-120) * instant.Second
	switch n := m.random.IntN(100); {
	case n < 35 && len(m.placed) > 0:
		m.Pay(oneOf(m, m.placed[max(len(m.placed)-4, 0):]...))
	case n < 40 && len(m.placed) > 0:
		m.Cancel(oneOf(m, m.placed...))
	case n < 50:
		m.Act(p.ID, oneOf(m, promotion.Pause, promotion.Resume, promotion.Resume, promotion.Resume))
	case n < 60:
		m.Decide(oneOf(m, promotion.Reject, promotion.Approve, promotion.Approve, promotion.Approve), "looked at", p)
	case n < 72:
		m.behind(p, func() { m.ActOnSale(platform.ID, oneOf(m, promotion.Pause, promotion.Resume, promotion.Resume)) })
	case n < 84:
		m.behind(p, func() {
			m.EditSale(platform, oneOf(m, promotion.SaleFields{EndsAt: new(platform.EndsAt + by)}, promotion.SaleFields{StartsAt: new(platform.StartsAt + by)}))
		})
	case n < 85:
		m.behind(p, func() { m.ActOnSale(platform.ID, promotion.Terminate) })
	case n < 92:
		m.At(m.now)
	}
	m.now += time.Duration(max(m.random.IntN(60), 1)) * time.Second // The stock in a lookup may be a second old.
	m.Jump(m.now)
}

// behind acts on a sale while a campaign is locked, which leaves that one to follow later. SQLite has no such moment.
func (m *mall) behind(p promotion.Promotion, act func()) {
	if m.DB.Name() != "mysql" {
		act()
		return
	}
	require.NoError(m.t, m.DB.Write(m.t.Context(), func(tx *gorm.DB) error {
		defer act()
		return database.Shared.Rows(tx, "promotions").Where("id IN (?, ?, ?, ?)", p.ID, m.all[0].ID, m.all[3].ID, m.all[6].ID).Pluck("id", new([]int64)).Error
	}))
}

// compare looks a SKU up, and holds the answer against checkouts in each of its campaigns.
func (m *mall) compare(sku int) {
	offer := m.LookUp(m.all[sku])[0].Current
	for i := sku; i < len(m.all); i += 3 {
		checkout := apptest.Checkout(m.all[i], 0)
		if offer == nil || offer.PromotionID != m.all[i].ID {
			code := m.Do("POST /orders", checkout).Problem().Code
			require.Contains(m.t, []string{"not_started", "ended", "not_approved"}, code)
			m.seen[code]++
			continue
		}
		m.seen[string(offer.State)]++
		checkout.Quantity = *offer.Left + 1
		want := map[bool]string{true: "paused", false: "sold_out"}[offer.State == storefront.OfferPaused]
		if stored := m.Promotion(offer.PromotionID).Goods[0]; stored.Quota-stored.Taken < *offer.Left {
			m.seen["overdue units"]++
		}
		m.Do("POST /orders", checkout).Refused(http.StatusConflict, want)
		if offer.State == storefront.OfferSelling {
			m.order(checkout, offer)
		}
	}
}

// order places an order that an offer promises. If the offer can open no team, it tries to join one.
func (m *mall) order(checkout orders.Checkout, offer *storefront.Offer) {
	checkout.Quantity = oneOf(m, 1, *offer.Left)
	if offer.Kind.HasTeams() {
		checkout.Quantity = 1
	}
	if offer.Kind.HasTeams() && !offer.CanOpen {
		m.seen["cannot open"]++
		require.Contains(m.t, []string{"join_only", "sold_out"}, m.Do("POST /orders", checkout).Problem().Code)
		teams := apptest.All[orders.Team](m.Client, fmt.Sprint("/teams?joinable=true&promotion_id=", offer.PromotionID))
		if len(teams) == 0 {
			return
		}
		checkout.TeamID = teams[0].ID
	}
	o := m.Place(checkout)
	require.Equal(m.t, offer.Price*checkout.Quantity, o.Amount)
	m.placed = append(m.placed, o)
}

func TestALookupAndACheckoutNeverDisagree(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for seed, store := range []string{"mysql", "sqlite", "mysql"} {
		t.Run(fmt.Sprint("seed ", seed, " on ", store), func(t *testing.T) {
			t.Parallel()
			m := &mall{Node: apptest.New(t, testenv.Stores[store](t)), t: t, random: rand.New(rand.NewPCG(uint64(seed), 1111)), seen: map[string]int{}}
			m.open()
			for m.now < time.Hour {
				m.stir()
				m.compare(m.random.IntN(3))
			}
			m.Sound()
			m.At(2 * time.Hour)
			m.Sound()
			for _, outcome := range []string{"selling", "sold_out", "paused", "not_started", "ended", "overdue units", "cannot open"} {
				assert.Positive(t, m.seen[outcome], outcome)
			}
		})
	}
}

func TestALookupReadsItsBodyHoweverItIsSpelt(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	selling(n, "m-1", "茶")
	merchant := n.As(auth.Merchant, "m-1")
	for _, body := range []string{
		` { "items" : [ { "sku" : "茶" , "merchant_id" : "m-1" } ] } `, `{"items": [{"merchant_id": null, "sku": "茶"}]}`, `{"items": [{"\u0073ku": "\u8336"}]}`,
	} {
		offers := apptest.Read[storefront.Offers](merchant.Do("POST /offers/lookup", body))
		require.Len(t, offers.Items, 1, body)
		assert.NotNil(t, offers.Items[0].Current, body)
	}
	for _, body := range []string{`{}`, `{"items": null}`, `{"items": [null]}`, `{"items": [{"sku": " "}]}`, `{"items": [{"sku": 7}]}`} {
		merchant.Do("POST /offers/lookup", body).Refused(http.StatusUnprocessableEntity, "invalid")
	}
}
