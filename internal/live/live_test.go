package live_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/live"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

func board(c apptest.Client, path string) live.Board {
	return apptest.Read[live.Board](c.Do("GET " + path))
}

func flashSale(n *apptest.Node, merchantID, currency string) promotion.Promotion {
	f := apptest.FlashSale(apptest.T(0), apptest.T(3*day))
	f.MerchantID, f.Currency = &merchantID, &currency
	return n.Create(f)
}

// requireTrue compares a board's money with the ledger, and with the totals of the payments behind each bar.
func requireTrue(t *testing.T, c apptest.Client, b live.Board) {
	t.Helper()
	received, paid := map[string]int64{}, map[string]int64{}
	for _, balance := range c.Ledger(fmt.Sprintf("from=%s&to=%s", b.From, b.To)) {
		received[balance.Currency] = balance.Received
	}
	payments := apptest.All[reports.Received](c, "/payments")
	for _, k := range b.Currencies {
		paid[k.Currency] = k.Amount
		for _, bar := range append(append(k.Minutes, k.Steps...), live.Bar{From: b.From, To: b.To, Sum: k.Sum}) {
			var want live.Sum
			for _, p := range payments {
				if p.Currency == k.Currency && bar.From <= p.ReceivedAt && p.ReceivedAt < bar.To {
					want.Amount, want.Orders = want.Amount+p.Amount, want.Orders+1
				}
			}
			require.Equal(t, want, bar.Sum, "%s from %s to %s, as of %s", k.Currency, bar.From, bar.To, b.AsOf)
		}
	}
	require.Equal(t, received, paid, "as of %s", b.AsOf)
}

func TestTheFiguresEqualTheLedgersForEachZoneAndMerchant(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, random := apptest.New(t, store), rand.New(rand.NewPCG(11, 11))
		campaigns := []promotion.Promotion{flashSale(n, "m-1", "CNY"), flashSale(n, "m-2", "CNY"), flashSale(n, "m-2", "USD")}
		merchant, now := n.As(auth.Merchant, "m-1"), 14*time.Hour
		for _, gap := range []time.Duration{0, 3, 9, 11, 47, 61, 3500, 5, 3565, 3, 4, 30, 8000, 600, 7} { // past midnight in both zones
			now += gap * time.Second
			n.Jump(now)
			for range 2 {
				o := n.Buy(campaigns[random.IntN(len(campaigns))], 0)
				if random.IntN(4) == 0 {
					n.Do("POST /orders/"+o.OrderNo+"/payments", orders.Payment{PaymentID: "again-" + o.OrderNo, Amount: 5}).Is(http.StatusOK)
				}
			}
			requireTrue(t, n.Client, board(n.Client, "/live?time_zone=Asia/Shanghai"))
			requireTrue(t, merchant, board(merchant, "/live?time_zone=Asia/Kathmandu"))
		}
		watched := board(n.Client, "/live?time_zone=Asia/Shanghai")
		assert.Equal(t, []instant.Time{apptest.T(16 * time.Hour), apptest.T(40 * time.Hour)}, []instant.Time{watched.From, watched.To})
		assert.Equal(t, watched, board(n.Peer().Client, "/live?time_zone=Asia/Shanghai"), "a node that has just started")
		assert.Equal(t, watched, board(n.Peer("time-zone", "Asia/Shanghai").Client, "/live"))
		assert.NotContains(t, merchant.Do("GET /live").Body.String(), "m-2")
		assert.Equal(t, "time_zone", n.Do("GET /live?time_zone=Mars").Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
	})
}

func TestALateCommitAndALostCommitAreBothNoticed(t *testing.T) {
	t.Parallel()
	store := testenv.AnyStore(t)
	n := apptest.New(t, store)
	p := flashSale(n, "m-1", "CNY")
	ordersAt := func(d time.Duration) int64 {
		n.Jump(time.Hour + d)
		return board(n.Client, "/live").Currencies[0].Orders
	}
	// payLate commits a payment that got its time a while ago.
	payLate := func(by time.Duration) {
		apptest.Wire(t, store, trigger.Options{Now: func() time.Time { return n.Clock.Now().Add(-by) }}).Buy(p, 0)
	}
	n.Jump(time.Hour)
	n.Buy(p, 0)
	require.EqualValues(t, 1, ordersAt(0))
	payLate(9 * time.Second)
	assert.EqualValues(t, 2, ordersAt(3*time.Second))
	payLate(55 * time.Second)
	assert.EqualValues(t, 3, ordersAt(32*time.Second))

	lost := n.Buy(p, 0)
	require.EqualValues(t, 4, ordersAt(50*time.Second))
	require.NoError(t, n.DB.Exec("DELETE FROM payments WHERE id = ?", lost.PaymentID).Error)
	assert.EqualValues(t, 3, ordersAt(10*time.Minute), "after a failover that took minutes")
}

func TestWatchersShareOneReadAndThePastIsNotReadAgain(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	o := n.Buy(flashSale(n, "m-1", "CNY"), 0)
	n.Jump(20 * time.Hour)
	sent := n.Statements()
	watch := func(merchantID string) (statements, amount int64) {
		sent.Store(0)
		b, err := n.Live.Board(t.Context(), n.Live.Today(promotion.Actor{MerchantID: merchantID}, time.UTC))
		require.NoError(t, err)
		return sent.Load(), b.Currencies[0].Amount
	}
	watch("")
	statements, _ := watch("")
	assert.Zero(t, statements)

	require.NoError(t, n.DB.Exec("UPDATE payments SET amount = 1").Error) // Only a second read of the morning would see this.
	n.Jump(20*time.Hour + time.Minute)
	for _, merchantID := range []string{"", "m-1"} {
		_, amount := watch(merchantID)
		assert.Equal(t, o.Amount, amount)
	}
}

func TestAPlatformSaleHasStatsAndLiveFiguresOfItsOwnCampaigns(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		sale := n.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(23*time.Hour), apptest.T(25*time.Hour)))
		enrol := func(merchantID, currency string) promotion.Promotion {
			f := apptest.Enrolment(sale.PlatformSale)
			f.MerchantID, f.Currency = &merchantID, &currency
			return n.Create(f)
		}
		tea, rice, coffee, outside := enrol("m-1", "CNY"), enrol("m-2", "CNY"), enrol("m-2", "USD"), n.Create(apptest.Campaign(apptest.T(0), apptest.T(9*day)))
		path := fmt.Sprint("/platform-sales/", sale.ID)
		assert.Empty(t, board(n.Client, path+"/live").Currencies)

		n.At(23 * time.Hour)
		for _, p := range []promotion.Promotion{tea, rice, outside} { // One buyer leads a team in each.
			leader := apptest.Checkout(p, 0)
			leader.BuyerID = "regular"
			n.Buy(p, n.Pay(n.Place(leader)).Order.TeamID)
		}
		n.At(24*time.Hour + 30*time.Minute)
		n.Buy(coffee, 0)
		n.Buy(outside, 0)
		late := n.Place(apptest.Checkout(tea, 0))
		during := board(n.Client, path+"/live")
		assert.Equal(t, []int64{1, 2}, []int64{during.TeamsForming, during.TeamsSucceeded})
		assert.Equal(t, []live.Moment{{At: sale.EndsAt, Name: sale.Name, PlatformSaleID: sale.ID}}, during.Next)
		today := board(n.Client, "/live")
		assert.Equal(t, []int64{2, 0}, []int64{today.TeamsForming, today.TeamsSucceeded})

		n.At(3 * day)
		n.Pay(late)
		n.At(5 * day)
		after := board(n.Peer().Client, path+"/live")
		assert.Equal(t, live.Sum{Amount: 5 * 990, Orders: 5}, after.Currencies[0].Sum)
		assert.Equal(t, live.Bar{From: apptest.T(25*time.Hour - 5*time.Minute), Sum: live.Sum{Amount: 990, Orders: 1}}, after.Currencies[0].Steps[23])
		assert.Equal(t, live.TopCampaign{PromotionID: tea.ID, MerchantID: "m-1", Name: "Tea", Sum: live.Sum{Amount: 3 * 990, Orders: 3}}, after.Currencies[0].TopCampaigns[0])

		stats := func(c apptest.Client) []reports.Stats {
			return apptest.Read[apptest.Page[reports.Stats]](c.Do("GET " + path + "/stats")).Items
		}
		ofCampaign := func(p promotion.Promotion) reports.Stats {
			return apptest.Read[reports.Stats](n.Do(fmt.Sprintf("GET /promotions/%d/stats", p.ID)))
		}
		all := stats(n.Client)
		require.Len(t, all, 2)
		assert.Equal(t, []int64{3, 4, 4 * 990, 2, 1}, []int64{all[0].Buyers, all[0].Units, all[0].NetRevenue, all[0].Teams[orders.TeamSucceeded], all[0].Refunds})
		assert.Equal(t, ofCampaign(coffee), all[1])
		assert.Equal(t, []reports.Stats{ofCampaign(tea)}, stats(n.As(auth.Merchant, "m-1")))
		assert.Empty(t, stats(n.As(auth.Merchant, "m-3")))
		n.Do("GET /platform-sales/999/stats").Refused(http.StatusNotFound, "not_found")

		for list, rows := range map[string]int{"orders": 6, "payments": 6, "refunds": 2} {
			assert.Len(t, apptest.All[struct{}](n.Client, fmt.Sprintf("/%s?platform_sale_id=%d", list, sale.ID)), rows, list)
		}
	})
}

func TestAShortSalesChartHasThePaymentsThatCameAfterItsEnd(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	sale := n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(20*time.Minute)))
	o := n.Place(apptest.Checkout(n.Create(apptest.Enrolment(sale.PlatformSale)), 0))
	n.At(22 * time.Minute)
	n.Pay(o)
	n.At(2 * time.Hour)
	minutes := board(n.Client, fmt.Sprintf("/platform-sales/%d/live", sale.ID)).Currencies[0].Minutes
	assert.Equal(t, live.Sum{Amount: o.Amount, Orders: 1}, minutes[22].Sum)
}

func TestTheNextSaleToOpenIsListedAlthoughManyAreRunning(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	for range 10 {
		n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(day)))
	}
	sale := n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(time.Hour), apptest.T(2*day)))
	assert.Equal(t, live.Moment{At: sale.StartsAt, Opens: true, Name: sale.Name, PlatformSaleID: sale.ID}, board(n.Client, "/live").Next[0])
}

func TestAPlatformSaleStandsForItsCampaignsInWhatComesNext(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		sale := n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(time.Hour), apptest.T(4*time.Hour)))
		for range 21 {
			n.Create(apptest.Enrolment(sale.PlatformSale))
		}
		p := n.Create(apptest.Campaign(apptest.T(2*time.Hour), apptest.T(5*time.Hour)))
		n.Act(n.Create(apptest.Campaign(apptest.T(3*time.Hour), apptest.T(day))).ID, promotion.Terminate).Is(http.StatusOK)
		opens, closes := live.Moment{At: sale.StartsAt, Opens: true, Name: sale.Name, PlatformSaleID: sale.ID}, live.Moment{At: sale.EndsAt, Name: sale.Name, PlatformSaleID: sale.ID}
		want := []live.Moment{
			opens, {At: p.StartsAt, Opens: true, Name: p.Name, PromotionID: p.ID, MerchantID: "m-1"},
			closes, {At: p.EndsAt, Name: p.Name, PromotionID: p.ID, MerchantID: "m-1"},
		}
		assert.Equal(t, want, board(n.Client, "/live").Next)
		assert.Equal(t, want, board(n.As(auth.Merchant, "m-1"), "/live").Next)
		assert.Equal(t, []live.Moment{opens, closes}, board(n.As(auth.Merchant, "m-2"), "/live").Next)
	})
}
