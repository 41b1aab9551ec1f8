package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func TestOpsAndAMerchantRunAPlatformSaleTogether(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	ops, merchant := browserOf(auth.Ops), browserOf(auth.Merchant, "m-1")
	ops.open("/platform-sales")
	ops.follow("#new")
	ops.fill("name", "Double 11", "starts_at", "2040-11-12 00:00", "ends_at", "2040-11-12 02:00", "time_zone", "UTC", "max_price_percent", "80%", "announce_at", "2040-11-11 20:00")
	ops.twice("#save")
	require.Len(t, apptest.All[apptest.PlatformSale](s.Client, "/platform-sales"), 1)

	merchant.open("/platform-sales")
	merchant.follow("#sale-1 .button")
	merchant.fill("name", "Phone", "goods[0].sku", "P1", "goods[0].price", "8000", "goods[0].list_price", "8999")
	merchant.follow("#save")
	merchant.sees("main", "80%")
	merchant.fill("goods[0].price", "0.01")
	merchant.follow("#save")
	merchant.sees("#warnings", "一折")
	merchant.click("[name=warned]")
	merchant.follow("#save")
	merchant.sees("#pending", "审核通过前")

	// The merchant corrects it while ops are looking.
	ops.open("/review")
	ops.sees("#campaign-1", "0.01", "8,999.00", "1%")
	merchant.follow("#edit")
	merchant.fill("goods[0].price", "6999")
	merchant.follow("#save")
	ops.click("[name=id]")
	ops.follow("#approve")
	ops.sees("#blockers", "又有改动")
	require.Equal(t, promotion.Pending, s.Promotion(1).Review)
	ops.sees("#campaign-1", "6,999.00", "78%")
	ops.click("[name=id]")
	ops.twice("#approve")
	ops.sees("#done", "已通过 1 个")

	merchant.open("/campaigns/1/edit")
	merchant.fill("goods[0].price", "7100")
	merchant.follow("#save")
	ops.open("/review")
	ops.sees("#campaign-1 .edits", "6,999.00", "7,100.00")
	ops.click("[name=id]")
	ops.follow("#reject")
	ops.sees("#about-reason", "必填")
	ops.fill("reason", "Keep the approved price")
	ops.follow("#reject")
	merchant.comesToSee("main", "Keep the approved price")

	// Someone else renames the sale while it is being moved.
	ops.open("/platform-sales/1/edit")
	ops.fill("starts_at", "2040-11-12 01:00", "ends_at", "2040-11-12 03:00")
	s.EditSale(s.Sale(1).PlatformSale, promotion.SaleFields{Name: new("Singles' day")}).Is(http.StatusOK)
	ops.follow("#save")
	require.Equal(t, "Singles' day", ops.value("name"))
	ops.follow("#save")
	ops.sees("#moving", "2040-11-11 21:00", "2040-11-12 01:00")
	require.Equal(t, apptest.T(day), s.Promotion(1).StartsAt)
	ops.twice("#confirm")
	require.Equal(t, apptest.T(day+time.Hour), s.Promotion(1).StartsAt)
	ops.follow("#pause")
	ops.follow("#confirm")
	merchant.comesToSee("main", "所属平台活动已暂停")
}

func TestThreeTimesADayForAMonthIsOneForm(t *testing.T) {
	s, browserOf := slowly(t, englishDesk)
	b := browserOf(auth.Merchant, "m-1")
	b.open("/campaigns/new")
	b.follow(`#kinds [value=flash_sale]`)
	b.fill("name", "Rush", "starts_at", "2040-11-12 10:00", "ends_at", "2040-11-12 11:00", "time_zone", "Asia/Shanghai", "goods[0].sku", "T1", "goods[0].price", "5")
	b.follow("#save")
	b.follow("#repeat")
	b.fill("clock_times", "10:00, 14:00 20:30")
	b.follow("#preview")
	b.sees("#copies", "89")
	b.twice("#confirm")
	b.sees("#done", "89 copies")
	series := apptest.All[promotion.Promotion](s.Client, "/promotions?series_id=1&kind=flash_sale")
	require.Len(t, series, 90)
	require.Equal(t, "2040-12-11T12:30:00.000Z", series[89].StartsAt.String())
}

func TestARepeatIsMadeOnlyAsItWasPreviewed(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Ops)
	sale := s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(time.Hour), apptest.T(2*time.Hour)))
	const path = "/platform-sales/1/repeat"
	assert.Contains(t, v.submit(path, path, "clock_times", "25:00").errorAt("clock_times"), "times of day")
	preview := v.submit(path, path, "weekday", "Saturday").says("This would make 4 copies", "2040-11-17 01:00")
	confirm := preview.form("confirm", preview.find(`name="confirm" value="([^"]*)"`))
	s.EditSale(sale.PlatformSale, promotion.SaleFields{EndsAt: new(apptest.T(3 * time.Hour))}).Is(http.StatusOK)
	preview = v.post(path, confirm).says("Nothing was made", "2040-11-17 03:00")
	v.next(v.post(path, preview.form("confirm", preview.find(`name="confirm" value="([^"]*)"`)))).says("4 copies have been made")
	assert.Len(t, apptest.All[apptest.PlatformSale](s.Client, "/platform-sales"), 5)

	s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(2*day)))
	v.submit("/campaigns/1/repeat", "/campaigns/1/repeat").says("Copy 1 · SKU", "See campaign 1")
}

func TestTheFormOfEachKindHasItsOwnFieldsAndKeepsTheRest(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Merchant, "m-1")
	for kind, has := range map[promotion.Kind][2]bool{promotion.GroupBuy: {true, true}, promotion.FlashSale: {false, true}, promotion.Custom: {}} {
		form := v.get("/campaigns/new?kind=" + string(kind)).form()
		assert.Equal(t, has, [2]bool{form.Has("team_size"), form.Has("goods[0].sku")}, kind)
	}
	typed := []string{"name", "Coupon", "starts_at", "2040-11-12 00:00", "ends_at", "2040-11-13 00:00", "announce_at", "2040-11-11 12:00", "metadata"}
	assert.Contains(t, v.submit("/campaigns/new?kind=custom", "/campaigns/new", append(typed, "save 40")...).errorAt("metadata"), "JSON object")
	v.next(v.submit("/campaigns/new?kind=custom", "/campaigns/new", append(typed, `{ "save": 40 }`)...)).says("Custom", `{"save":40}`, "2040-11-11 12:00")
	v.next(v.submit("/campaigns/1/edit", "/campaigns/1/edit")).says("Nothing was changed")
	v.next(v.submit("/campaigns/1/edit", "/campaigns/1/edit", "announce_at", "")).says("Announcement 2040-11-11 12:00 → Never")
	v.next(v.submit("/campaigns/new?like=1", "/campaigns/new", "ends_at", "2040-11-13 00:00")).says("Custom", `{"save":40}`)

	quick := s.Create(apptest.FlashSale(apptest.T(0), apptest.T(day)))
	o := s.Buy(quick, 0)
	assert.NotContains(t, v.get("/order?no="+o.OrderNo).says("Order confirmed").text(), "Team")
	assert.NotContains(t, v.get(fmt.Sprint("/campaigns/", quick.ID)).says("Orders placed per").text(), o.OrderNo)
}

func TestAMoveThatIsRefusedListsItsBlockers(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Ops)
	sale := s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(time.Hour), apptest.T(2*time.Hour)))
	other := apptest.Enrolment(s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(3*time.Hour), apptest.T(day))).PlatformSale)
	other.Goods[0].SKU = s.Create(apptest.Enrolment(sale.PlatformSale)).Goods[0].SKU
	s.Create(other)
	v.submit("/platform-sales/1/edit", "/platform-sales/1/edit", "ends_at", "2040-11-11 04:00").says("Nothing was changed", "#1 · SKU", "See campaign 2")
	v.next(v.submit("/platform-sales/1/edit", "/platform-sales/1/edit", "description", "Tea only")).says("Saved.", "Tea only")
	v.post("/platform-sales/1/delete", v.get("/platform-sales/1/delete").form()).says("Cannot delete a sale that has campaigns")
}

func TestARepeatIsInTheZoneThatItsFormNamesAndSkipsWhatItsSeriesHas(t *testing.T) {
	s := oneSite(t)
	const withNoZone = `"name": "Morning", "kind": "custom", "starts_at": "2040-11-11T10:00:00+08:00", "ends_at": "2040-11-11T11:00:00+08:00"}`
	s.Do("POST /promotions", `{"merchant_id": "m-1", `+withNoZone).Is(http.StatusCreated)
	s.Do("POST /platform-sales", "{"+withNoZone).Is(http.StatusCreated)
	v := s.signedIn(auth.Ops).inShanghai()
	confirm := func(preview reply) url.Values {
		return preview.form("confirm", preview.find(`name="confirm" value="([^"]*)"`))
	}
	for _, path := range []string{"/campaigns/1/repeat", "/platform-sales/1/repeat"} {
		require.Equal(t, "10:00", v.get(path).says("Times are in Asia/Shanghai.").form().Get("clock_times"))
		second := confirm(v.submit(path, path, "until", "2040-11-13"))
		v.next(v.post(path, confirm(v.submit(path, path, "until", "2040-11-13")))).says("2 copies have been made", "2040-11-13 10:00")
		v.post(path, second).says("Nothing was made", "2 starts are skipped", "There is nothing to make")
		v.submit(path, path, "until", "2040-11-14").says("2 starts are skipped", "This would make 1 copy")
		v.submit(path, path, "until", "2040-11-12", "time_zone", "Asia/Tokyo", "clock_times", "11:00").says("1 start is skipped", "2040-11-12 11:00")
		require.Contains(t, v.submit(path, path, "time_zone", "Beijing").errorAt("time_zone"), "IANA")
	}
}

func TestACopysTimelineShowsThatARejectionSentItToReview(t *testing.T) {
	s := oneSite(t)
	tea := s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
	s.Do("POST /promotions/1/repeat", promotion.Repeat{Cron: "@daily", Count: 1}).Is(http.StatusOK)
	s.Reject(tea).Is(http.StatusOK)
	s.signedIn(auth.Ops).get("/campaigns/2").says("Approved → Awaiting review")
}
