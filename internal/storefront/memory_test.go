package storefront_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/offerlog"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

var ops = promotion.Actor{Name: "ops"}

// selling creates a flash sale of a merchant that sells for the first hour, with some SKUs of five units each.
func selling(n *apptest.Node, merchantID string, skus ...string) promotion.Promotion {
	f := apptest.FlashSale(apptest.T(0), apptest.T(time.Hour))
	f.MerchantID, f.Goods = &merchantID, nil
	for _, sku := range skus {
		f.Goods = append(f.Goods, promotion.GoodsFields{SKU: sku, Price: 990, Quota: 5})
	}
	return n.Create(f)
}

func TestAWarmLookupCostsOneQueryAndAnEditOutdatesOnlyItsOwnSKUs(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	tea, cup := selling(n, "m-1", "TEA"), selling(n, "m-1", "CUP")
	unknown := promotion.Promotion{Terms: promotion.Terms{MerchantID: "m-1", Goods: []promotion.Goods{{SKU: "POT"}}}}
	n.LookUp(tea, cup, unknown)
	n.Peer().Act(cup.ID, promotion.Pause).Is(http.StatusOK)

	sent := n.Statements() // A request over HTTP might also read its key again.
	offers, err := n.Storefront.LookUp(t.Context(), ops, storefront.Lookup{Items: []storefront.Product{{MerchantID: "m-1", SKU: "TEA"}, {MerchantID: "m-1", SKU: "POT"}}})
	require.NoError(t, err)
	assert.Equal(t, storefront.OfferSelling, offers.Items[0].Current.State)
	assert.EqualValues(t, 1, sent.Load())
	assert.Equal(t, storefront.OfferPaused, n.LookUp(cup)[0].Current.State)
}

func TestTheStockInALookupIsUnderASecondOld(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		alone, oneOfTwo := selling(n, "m-1", "TEA"), selling(n, "m-1", "CUP", "POT")
		leftAt := func(at time.Duration) []int64 {
			n.Jump(at)
			offers := n.LookUp(alone, oneOfTwo)
			return []int64{*offers[0].Current.Left, *offers[1].Current.Left}
		}
		assert.Equal(t, []int64{5, 5}, leftAt(0))
		first := n.Place(apptest.Checkout(alone, 0))
		n.Place(apptest.Checkout(oneOfTwo, 0))
		assert.Equal(t, []int64{5, 5}, leftAt(time.Second-time.Millisecond))
		assert.Equal(t, []int64{4, 4}, leftAt(time.Second))
		n.Cancel(first).Is(http.StatusOK)
		assert.Equal(t, []int64{5, 4}, leftAt(2*time.Second))
	})
}

func TestAWarmNodeShowsEachStartOnTimeHoweverFarOffItWas(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	var waves []promotion.Promotion
	for i := range 12 {
		starts := apptest.T(time.Duration(1+2*i) * time.Minute)
		f := apptest.FlashSale(starts, starts+instant.Minute)
		if i%2 == 1 {
			f = apptest.Enrolment(n.CreateSale(apptest.Sale(promotion.FlashSale, starts, starts+instant.Minute)).PlatformSale)
		}
		f.Goods[0].SKU = "TEA"
		waves = append(waves, n.Create(f))
	}
	for i, p := range waves {
		starts := time.Duration(1+2*i) * time.Minute
		n.Jump(starts - time.Millisecond)
		require.Nil(t, n.LookUp(p)[0].Current)
		n.Jump(starts)
		current := n.LookUp(p)[0].Current
		require.NotNil(t, current, "at %s", starts)
		require.Equal(t, p.ID, current.PromotionID)
	}
}

func TestAChangeMadeWithSQLShowsWithinTenMinutes(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	tea := selling(n, "m-1", "TEA")
	priceAt := func(at time.Duration) int64 {
		n.Jump(at)
		return n.LookUp(tea)[0].Current.Price
	}
	priceAt(0)
	require.NoError(t, n.DB.Exec("UPDATE goods SET price = 500").Error)
	assert.EqualValues(t, 990, priceAt(5*time.Minute-time.Millisecond))
	assert.EqualValues(t, 500, priceAt(10*time.Minute))
}

func TestAnOpenTransactionHoldsUpNoOtherEditAndShowsOnceItCommits(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.MySQL(t))
	slow, quick := selling(n, "m-1", "TEA"), selling(n, "m-2", "TEA")
	states := func() []storefront.OfferState {
		require.NoError(t, offerlog.Number(t.Context(), n.DB))
		offers := n.LookUp(slow, quick)
		return []storefront.OfferState{offers[0].Current.State, offers[1].Current.State}
	}
	states()
	require.NoError(t, n.DB.Transaction(func(tx *gorm.DB) error {
		_, err := n.Promotions.Act(tx, ops, slow.ID, promotion.Pause)
		n.Act(quick.ID, promotion.Pause).Is(http.StatusOK)
		assert.Equal(t, []storefront.OfferState{storefront.OfferSelling, storefront.OfferPaused}, states())
		return err
	}))
	assert.Equal(t, []storefront.OfferState{storefront.OfferPaused, storefront.OfferPaused}, states())
}

func TestANodeForgetsAChangeThatTheDatabaseHasLost(t *testing.T) {
	t.Parallel()
	for _, numbered := range []bool{false, true} {
		n := apptest.New(t, testenv.SQLite(t))
		tea, cup := selling(n, "m-1", "TEA"), selling(n, "m-1", "CUP")
		each := func(statement string) {
			for _, table := range []string{"promotions", "offer_changes", "counters"} {
				require.NoError(t, n.DB.Exec(fmt.Sprintf(statement, table)).Error)
			}
		}
		pause := func(p promotion.Promotion) {
			n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
			if numbered {
				require.NoError(t, offerlog.Number(t.Context(), n.DB))
			}
		}
		n.LookUp(cup)
		each("CREATE TABLE replica_%s AS SELECT * FROM %[1]s")
		pause(tea)
		require.Equal(t, storefront.OfferPaused, n.LookUp(tea)[0].Current.State)

		each("DELETE FROM %s")
		each("INSERT INTO %s SELECT * FROM replica_%[1]s")
		pause(cup) // which takes the lost change's place in the log
		assert.Equal(t, storefront.OfferSelling, n.LookUp(tea)[0].Current.State)
		assert.Equal(t, storefront.OfferPaused, n.LookUp(cup)[0].Current.State)
	}
}

func TestAFullMemoryForgetsProductsAndStillAnswers(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	n.Storefront.Limit(2000)
	asked := []promotion.Promotion{selling(n, "m-1", "TEA")}
	for i := range 100 {
		asked = append(asked, promotion.Promotion{Terms: promotion.Terms{MerchantID: "m-1", Goods: []promotion.Goods{{SKU: fmt.Sprint(i)}}}})
	}
	for range 3 {
		assert.NotNil(t, n.LookUp(asked...)[0].Current)
		assert.InDelta(t, 12, n.Storefront.Remembered(), 3)
	}
}

// bazaar is a few products of two merchants, whose campaigns change at random in every way.
type bazaar struct {
	mall
	products []storefront.Product
}

func (b *bazaar) soon() instant.Time {
	return apptest.T(b.now + time.Duration(b.random.IntN(oneOf(&b.mall, 1, 60, 900)))*time.Second)
}

func (b *bazaar) goods(p storefront.Product) []promotion.GoodsFields {
	return []promotion.GoodsFields{{SKU: p.SKU, Price: 1 + b.random.Int64N(990), ListPrice: new(int64(2000)), Quota: oneOf[int64](&b.mall, 0, 1, 2)}}
}

func (b *bazaar) fields() promotion.Fields {
	p, starts := oneOf(&b.mall, b.products...), b.soon()
	f := apptest.FlashSale(starts, starts+instant.Time(1+b.random.IntN(8))*instant.Minute)
	if b.random.IntN(4) == 0 {
		f = apptest.Enrolment(b.platformSale())
	} else if b.random.IntN(2) == 0 {
		f.AnnounceAt = new(min(b.soon(), starts))
	}
	f.MerchantID, f.Goods, f.PayTimeoutSeconds = &p.MerchantID, b.goods(p), new(int64(30))
	return f
}

// platformSale returns one that is not over.
func (b *bazaar) platformSale() promotion.PlatformSale {
	if n := len(b.platformSales); n > 0 {
		if sale := b.Sale(b.platformSales[n-1]).PlatformSale; !sale.Over(apptest.T(b.now)) {
			return sale
		}
	}
	starts := b.soon()
	sale := b.CreateSale(apptest.Sale(promotion.FlashSale, starts, starts+10*instant.Minute)).PlatformSale
	b.platformSales = append(b.platformSales, sale.ID)
	return sale
}

// save creates campaigns in a transaction of the test's own, which it may roll back.
func (b *bazaar) save(all ...promotion.Fields) error {
	var edits []promotion.Edit
	for _, f := range all {
		edits = append(edits, promotion.Edit{Fields: f})
	}
	return b.DB.Transaction(func(tx *gorm.DB) error {
		if _, err := b.Promotions.SaveAll(tx, ops, edits, false); err != nil || b.random.IntN(8) > 0 {
			return err
		}
		return errors.New("the program has changed its mind")
	})
}

// change tries a change, and returns its name and whether it was made.
func (b *bazaar) change() (what string, made bool) {
	unfinished, err := b.Promotions.List(b.DB.DB, ops, promotion.Filter{From: apptest.T(b.now)}, promotion.Page{Limit: 20, Newest: true})
	require.NoError(b.t, err)
	n := b.random.IntN(100)
	if len(unfinished) == 0 || n < 25 {
		return "create", b.save(b.fields()) == nil
	}
	p := oneOf(&b.mall, unfinished...)
	switch {
	case n < 40:
		f := oneOf(&b.mall, promotion.Fields{Name: new(fmt.Sprint(n))}, promotion.Fields{EndsAt: new(b.soon())}, promotion.Fields{StartsAt: new(b.soon())})
		return "edit", b.Edit(p, f).OK()
	case n < 50:
		return "edit goods", b.Edit(p, promotion.Fields{Goods: b.goods(oneOf(&b.mall, b.products...))}).OK()
	case n < 62:
		return "act", b.Act(p.ID, oneOf(&b.mall, append(p.AllowedActions, promotion.Pause)...)).OK()
	case n < 70:
		return "review", b.Decide(oneOf(&b.mall, promotion.Reject, promotion.Approve), "looked at", p).OK()
	case n < 76:
		return "delete", b.Do(fmt.Sprint("DELETE /promotions/", p.ID)).OK()
	case n < 82:
		sale := b.platformSale()
		return "act on a sale", b.ActOnSale(sale.ID, oneOf(&b.mall, sale.Actions()...)).OK()
	case n < 86:
		return "move a sale", b.EditSale(b.platformSale(), oneOf(&b.mall, promotion.SaleFields{StartsAt: new(b.soon())}, promotion.SaleFields{EndsAt: new(b.soon())})).OK()
	}
	return "order", b.Do("POST /orders", apptest.Checkout(p, 0)).OK()
}

// compare holds the answers of warm nodes against that of a new service, which reads everything from the database.
func (b *bazaar) compare(nodes []*apptest.Node) {
	lookUp := func(s *storefront.Service) storefront.Offers {
		offers, err := s.LookUp(b.t.Context(), ops, storefront.Lookup{Items: b.products})
		require.NoError(b.t, err)
		return offers
	}
	fresh := lookUp(storefront.New(b.DB, b.Clock.Now, b.Orders))
	for _, n := range nodes {
		require.Equal(b.t, fresh, lookUp(n.Storefront))
	}
}

func TestAWarmNodeAnswersAsTheDatabaseWould(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for seed, store := range []string{"mysql", "sqlite"} {
		t.Run(fmt.Sprint("seed ", seed, " on ", store), func(t *testing.T) {
			t.Parallel()
			b := &bazaar{mall: mall{Node: apptest.New(t, testenv.Stores[store](t)), t: t, random: rand.New(rand.NewPCG(uint64(seed), 1212)), seen: map[string]int{}}}
			for i := range 8 {
				b.products = append(b.products, storefront.Product{MerchantID: fmt.Sprint("m-", i%2), SKU: fmt.Sprint("SKU-", i/2)})
			}
			nodes := []*apptest.Node{b.Node, b.Peer()}
			for range 300 {
				what, made := b.change()
				if made {
					b.seen[what]++
				}
				if b.random.IntN(3) == 0 {
					require.NoError(t, offerlog.Number(t.Context(), b.DB))
				}
				passes := time.Duration(b.random.IntN(oneOf(&b.mall, 1, 2, 20, 200))) * time.Second
				if what == "order" {
					passes = max(passes, time.Second) // The stock in a lookup may be a second old.
				}
				b.now += passes
				oneOf(&b.mall, b.Jump, b.Jump, b.At)(b.now)
				b.compare(nodes[:1+b.random.IntN(2)]) // The second node misses some reads of the log.
			}
			assert.Len(t, b.seen, 9, b.seen)
		})
	}
}

func TestAChangeOfManyCampaignsOutdatesThemAll(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for _, merchants := range []int{2, 120} {
		n := apptest.New(t, testenv.SQLite(t))
		var edits []promotion.Edit
		var asked []promotion.Promotion
		for i := range 120 {
			f := apptest.FlashSale(apptest.T(0), apptest.T(time.Hour))
			f.MerchantID = new(fmt.Sprint("m-", i%merchants))
			edits = append(edits, promotion.Edit{Fields: f})
			asked = append(asked, promotion.Promotion{Terms: promotion.Terms{MerchantID: *f.MerchantID, Goods: []promotion.Goods{{SKU: f.Goods[0].SKU}}}})
		}
		n.LookUp(asked...)
		require.NoError(t, n.DB.Write(t.Context(), func(tx *gorm.DB) error {
			_, err := n.Promotions.SaveAll(tx, ops, edits, false)
			return err
		}))
		for _, item := range n.LookUp(asked...) {
			require.NotNil(t, item.Current)
		}
	}
}
