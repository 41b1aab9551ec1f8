package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// mispriced returns a group-buy whose first SKU has a paid leader and an unpaid joiner.
func (s site) mispriced() (p promotion.Promotion, paid, unpaid orders.Order) {
	f := apptest.Campaign(apptest.T(0), apptest.T(day))
	f.TeamSize, f.Goods = new(int64(3)), []promotion.GoodsFields{{SKU: "TV", Price: 990, Quota: 50}, {SKU: "TEA", Price: 500, Quota: 50}}
	p = s.Create(f)
	paid = s.Buy(p, 0)
	return p, paid, s.Place(apptest.Checkout(p, paid.TeamID))
}

const atStake = "Paid orders 1 Money paid CN¥9.90 Unpaid orders 1 Money unpaid CN¥9.90"

func TestAnAdditionAndAStopActOnceDespiteASecondPersonAndALostReply(t *testing.T) {
	s, browserOf := slowly(t, englishDesk)
	p, paid, _ := s.mispriced()
	b := browserOf(auth.Ops)

	b.open("/campaigns/1/add-stock?sku=TEA")
	b.fill("units", "50")
	s.AddStock(p.ID, "TEA", 7).Is(http.StatusOK)
	b.loseReply("#save")
	b.open("/campaigns/1/add-stock?sku=TEA")
	b.toldOf("The quota of TEA has been raised by 50, to 107.")
	b.insist("#save")
	require.EqualValues(t, 107, s.Promotion(p.ID).Goods[1].Quota)

	b.open("/campaigns/1/stop-goods?sku=TV")
	b.sees("#alone", "would cancel no order")
	s.StopGoods(p.ID, promotion.Stop{SKU: "TV"}).Is(http.StatusOK)
	b.follow("#stop")
	b.sees("main", "has already been stopped")
	b.sees("#with-orders", atStake)
	b.loseReply("#stop-and-cancel")
	b.back()
	b.toldOf("2 orders are being cancelled")
	assert.NotContains(t, b.text("main"), "Nothing was changed")
	s.At(0)
	require.Len(t, s.Refunds(paid), 1)

	// A form that has stopped a SKU does not go on to cancel its orders.
	b.open("/campaigns/1/stop-goods?sku=TEA")
	b.loseReply("#stop")
	b.open("/campaigns/1/stop-goods?sku=TEA") // The error page has replaced the form in the history.
	b.toldOf("TEA has been stopped.")
	b.insist("#stop-and-cancel")
	b.toldOf("TEA has been stopped.")
	require.Len(t, s.Events("type=%s", events.GoodsStopped), 3)
}

func TestTickedOrdersStayTickedAndAreCancelledOnceDespiteASecondPersonAndALostReply(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	p, paid, unpaid := s.mispriced()
	spared, b := s.Buy(p, 0), browserOf(auth.Ops)
	ticked := func() []string {
		return eval[[]string](b, `[...document.querySelectorAll("[name=id]:checked")].map(box => box.value)`)
	}

	b.open("/orders")
	b.click(fmt.Sprintf("[value=%q]", unpaid.OrderNo))
	b.click(fmt.Sprintf("[value=%q]", paid.OrderNo))
	b.menu("[data-language]")
	require.Equal(t, []string{unpaid.OrderNo, paid.OrderNo}, ticked())
	b.follow(".selected button")
	b.sees("#counted", atStake)
	b.fill("reason", "One address")
	b.menu("[data-language]")
	b.sees("#counted", "已付订单 1")
	require.Equal(t, orders.OrderPaid, s.Order(paid).Status)

	s.Cancel(unpaid).Is(http.StatusOK)
	b.loseReply("#confirm")
	b.back()
	b.toldOf("已取消 1 个订单")
	assert.NotContains(t, b.text("main"), "未作任何更改")
	require.Len(t, s.Refunds(paid), 1)
	require.Equal(t, "One address", s.Events("type=%s", events.OrderCancelled)[1].Reason)
	require.Equal(t, orders.OrderPaid, s.Order(spared).Status)
}

func TestBadInputNeitherAddsStockNorStopsNorCancels(t *testing.T) {
	s := oneSite(t)
	p, paid, _ := s.mispriced()
	ops, tooLong := s.signedIn(auth.Ops), strings.Repeat("x", 501)
	const add, stop = "/campaigns/1/add-stock?sku=TV", "/campaigns/1/stop-goods?sku=TV"
	for _, units := range []string{"", "0", "-5", "1.5", "many", "1000000000"} {
		ops.submit(add, add, "units", units).is(http.StatusUnprocessableEntity).errorAt("units")
	}
	ops.submit(add, add, "units", "5", "reason", tooLong).errorAt("reason")
	ops.submit(stop, stop, "cancel_orders", "on", "reason", tooLong).says(atStake).errorAt("reason")
	for _, path := range []string{add, stop} {
		ops.post(path+"X", url.Values{"units": {"5"}}).is(http.StatusNotFound)
	}
	preview := ops.get("/orders/cancel?id=" + paid.OrderNo)
	ops.post("/orders/cancel", preview.form("confirm", preview.find(`name="confirm" value="(\w+)"`), "reason", tooLong)).errorAt("reason")
	ops.post("/orders/cancel", nil).errorAt("order_nos")
	require.Equal(t, p.Version, s.Promotion(p.ID).Version)
	require.Empty(t, s.Events("type=%s", events.OrderCancelled))
}

func TestASecondPersonIsToldThatTheStopOrTheCancelHasBeenMade(t *testing.T) {
	s := oneSite(t)
	p, paid, unpaid := s.mispriced()
	ops, merchant := s.signedIn(auth.Ops), s.signedIn(auth.Merchant, "m-1")
	const stop = "/campaigns/1/stop-goods?sku=TV"
	mine, theirs := merchant.get(stop).form(), ops.get(stop).says(atStake).form()
	merchant.post(stop, url.Values{"cancel_orders": {"on"}}).says("Is only for ops")
	merchant.next(merchant.post(stop, mine)).says("TV has been stopped.", "SKU stopped", "Stopped for good")
	ops.post(stop, theirs).says("SKU has already been stopped", "Cancel the orders of this stopped SKU?")
	require.NotContains(t, merchant.get("/campaigns/new?like=1").main(), `value="TV"`)

	typed := func(numbers string) url.Values { return url.Values{"order_nos": {numbers}} }
	ops.post("/orders/cancel", typed(paid.OrderNo+"\r\ntypo")).is(http.StatusUnprocessableEntity).says("Order numbers, line 2", `there is no "typo"`)
	preview := ops.post("/orders/cancel", typed(paid.OrderNo)).says(atStake)
	confirm := preview.find(`name="confirm" value="(\w+)"`)
	ops.post("/orders/cancel", preview.form("confirm", confirm, "order_nos", unpaid.OrderNo)).is(http.StatusOK).says("These orders would be cancelled")
	s.Cancel(paid).Is(http.StatusOK)
	ops.post("/orders/cancel", preview.form("confirm", confirm)).says("orders have already been cancelled")
	require.Equal(t, p.Version+1, s.Promotion(p.ID).Version)
}

func TestTerminatingRejectingAndFailingShowTheirOrdersAndMoneyFirst(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		sale := s.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(0), apptest.T(day)))
		p := s.Create(apptest.Enrolment(sale.PlatformSale))
		team := s.Buy(p, 0).TeamID
		s.Place(apptest.Checkout(p, team))
		s.mispriced()
		ops := s.signedIn(auth.Ops)
		ops.get("/campaigns/1/terminate").says("Unfinished teams 1 " + atStake)
		ops.get("/platform-sales/1/terminate").says("Unfinished teams 1 " + atStake)
		ops.get(fmt.Sprint("/teams/", team)).says(atStake)

		const review = "/review?campaign=1"
		ops.submit(review, review, "decision", "reject").is(http.StatusUnprocessableEntity).errorAt("reason")
		asked := ops.submit(review, review, "decision", "reject", "reason", "Too cheap").says("Not rejected yet", atStake)
		require.Equal(t, promotion.Approved, s.Promotion(p.ID).Review)
		ops.next(ops.post(review, asked.form("decision", "reject"))).says("Rejected: Too cheap")
	})
}

func TestAReviewerSeesPastPricesTheLastRejectionAndWhatHasChangedSince(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		tea := func(merchantID, currency string, startsOn, price, listPrice int64) promotion.Fields {
			starts := time.Duration(startsOn) * day
			f := apptest.FlashSale(apptest.T(starts), apptest.T(starts+day))
			f.MerchantID, f.Currency, f.Goods = &merchantID, &currency, []promotion.GoodsFields{{SKU: "TEA", Price: price, ListPrice: &listPrice}}
			return f
		}
		for on, f := range []promotion.Fields{
			tea("m-1", "CNY", 0, 1, 1), tea("m-1", "CNY", 1, 800, 1500), tea("m-1", "CNY", 2, 900, 1200), tea("m-2", "CNY", 3, 2, 2), tea("m-1", "USD", 4, 3, 3),
		} {
			s.At(time.Duration(on) * day)
			s.Create(f)
		}
		s.At(31 * day)
		s.Create(tea("m-1", "CNY", 50, 4, 4))
		p, merchant := s.Create(tea("m-1", "CNY", 40, 990, 3000)), s.As(auth.Merchant, "m-1")
		edit := func(f promotion.Fields) { merchant.Edit(s.Promotion(p.ID), f).Is(http.StatusOK) }
		s.Reject(p).Is(http.StatusOK)
		edit(promotion.Fields{Description: new("Fresh")})
		s.Decide(promotion.Reject, "The list price is inflated", s.Promotion(p.ID)).Is(http.StatusOK)
		edit(promotion.Fields{Title: new("Oops"), Name: new("Green")})
		edit(promotion.Fields{Title: new(""), Name: new("Green tea"), Goods: tea("", "", 0, 990, 2000).Goods})

		b := apptest.Read[reports.Background](s.Do(fmt.Sprintf("GET /promotions/%d/review", p.ID)))
		require.Equal(t, []reports.PastPrices{{SKU: "TEA", Price: 990, ListPrice: 2000, Campaigns: 2, LowestPrice: 800, LowestListPrice: 1200}}, b.Goods)
		require.Equal(t, "The list price is inflated", b.LastRejection.Reason)
		require.Len(t, b.LastRejection.Changes, 2)
		require.Equal(t, events.Change{Old: []byte(`"Tea"`), New: []byte(`"Green tea"`)}, b.LastRejection.Changes["name"])
		s.signedIn(auth.Viewer).get("/review").says("Lowest in 30 days: price CN¥8.00, list price CN¥12.00",
			"The list price is inflated Changed since then: Name Tea → Green tea TEA CN¥9.90 · list price CN¥30.00 → CN¥9.90 · list price CN¥20.00")
	})
}
