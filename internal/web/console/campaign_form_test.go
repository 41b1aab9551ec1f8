package console_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func TestTheAnnouncementMovesWithAStartThatIsEdited(t *testing.T) {
	s := oneSite(t)
	f := apptest.Campaign(apptest.T(day), apptest.T(9*day))
	f.AnnounceAt = new(apptest.T(day - time.Hour))
	s.Create(f)
	v := s.signedIn(auth.Ops)
	const path = "/campaigns/1/edit"
	v.get(path).says("Unless you change it, it moves with the start.")
	v.next(v.submit(path, path, "starts_at", "2040-11-14 00:00")).says("The announcement has moved with the start, to 2040-11-13 23:00.")
	for _, c := range []struct {
		typed []string
		want  instant.Time
	}{
		{[]string{"starts_at", "2040-11-13 00:00"}, apptest.T(2*day - time.Hour)},
		{[]string{"starts_at", "2040-11-15 00:00", "announce_at", "2040-11-14 12:00"}, apptest.T(3*day + 12*time.Hour)},
		{[]string{"starts_at", "2040-11-16 08:00", "time_zone", "Asia/Shanghai"}, apptest.T(4*day + 12*time.Hour)},
		{[]string{"starts_at", "2040-11-17 08:00", "announce_at", ""}, 0},
		{[]string{"starts_at", "2040-11-18 08:00"}, 0},
	} {
		v.submit(path, path, c.typed...).is(http.StatusSeeOther)
		require.Equal(t, c.want, s.Promotion(1).AnnounceAt, c.typed)
	}
}

func TestAListPriceThatEqualsThePriceStaysWhenThePriceFalls(t *testing.T) {
	s := oneSite(t)
	f := apptest.Campaign(apptest.T(day), apptest.T(2*day))
	f.Goods = []promotion.GoodsFields{{SKU: "T1", Price: 1000, ListPrice: new(int64(1000))}}
	s.Create(f)
	v := s.signedIn(auth.Ops)
	v.submit("/campaigns/new?like=1", "/campaigns/new", "goods[0].price", "7", "starts_at", "2040-11-14 00:00", "ends_at", "2040-11-15 00:00").is(http.StatusSeeOther)
	v.submit("/campaigns/1/edit", "/campaigns/1/edit", "goods[0].price", "8").is(http.StatusSeeOther)
	for id, price := range map[int64]int64{1: 800, 2: 700} {
		g := s.Promotion(id).Goods[0]
		assert.Equal(t, [2]int64{price, 1000}, [2]int64{g.Price, g.ListPrice})
	}
}

func TestAMoveOfTimesNamesTheCampaignsThatItLeftOut(t *testing.T) {
	s := oneSite(t)
	for _, name := range []string{"Moves", "Unticked"} {
		f := apptest.Custom(apptest.T(day), apptest.T(2*day))
		f.Name = &name
		s.Create(f)
	}
	enrolled := s.Create(apptest.Enrolment(s.saleTomorrow()))
	v := s.signedIn(auth.Ops)
	const path = "/campaigns/shift"
	preview := v.post(path, url.Values{"id": {"1", "2", "3"}, "by": {"5"}, "back": {"/campaigns"}})
	confirm := preview.form("confirm", preview.find(`name="confirm" value="([^"]*)"`))
	confirm["id"] = []string{"1", "3"}
	v.next(v.post(path, confirm)).says("The times of 1 campaign have been moved. Not moved: #2 Unticked, #3 " + enrolled.Name)
}

func TestAChangeOfKindKeepsWhatWasTyped(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Merchant, "m-1")
	const path = "/campaigns/new"
	flash := v.submit(path, path, "name", "Tea", "ends_at", "2040-11-13 00:00", "team_size", "4", "goods[0].sku", "T1", "goods[0].price", "9", "goods[0].leader_price", "1",
		"tiers[0].team_size", "8", "goods[0].tiers[0].price", "7", "change_kind", "flash_sale").is(http.StatusOK)
	assert.Equal(t, "5", flash.form().Get("pay_timeout_seconds"), "an untouched input takes the new kind's default")
	custom := v.post(path, flash.form("limit_per_buyer", "2", "change_kind", "custom")).is(http.StatusOK)
	require.Empty(t, apptest.All[promotion.Promotion](s.Client, "/promotions"))

	back := v.post(path, custom.form("change_kind", "group_buy")).form()
	for name, want := range map[string]string{
		"name": "Tea", "team_size": "4", "limit_per_buyer": "2", "pay_timeout_seconds": "30", "goods[0].sku": "T1", "goods[0].leader_price": "1", "goods[0].tiers[0].price": "7",
	} {
		assert.Equal(t, want, back.Get(name), name)
	}
	assert.Empty(t, v.post(path, flash.form("goods[0].sku", "T2", "change_kind", "group_buy")).form().Get("goods[0].leader_price"), "it was typed for another SKU")
	v.next(v.post(path, custom.form())).says("Custom", "Tea")
	v.next(v.post(path, flash.form("once", v.get(path).form().Get("once")))).says("Flash sale", "T1")
}

func TestANewLineOfGoodsHasNoErrors(t *testing.T) {
	s := slowSite(t)
	b := s.browseAs(s.user("merchant", auth.Merchant, "m-1"))
	b.open("/campaigns/new")
	b.fill("name", "Tea", "ends_at", "2040-11-13 00:00", "goods[0].price", "cheap")
	b.leave(`document.querySelector("form.wide").submit()`)
	const marks = `document.querySelectorAll(".line:last-child :is(.error, [aria-invalid])").length`
	require.Positive(t, eval[int](b, marks))
	b.click("[data-more]")
	assert.Zero(t, eval[int](b, marks))
}

func TestThePlotOfOrdersKeepsToTheClockAfterItChanges(t *testing.T) {
	s := oneSite(t)
	// Berlin's clocks go forward on 31 March 2041, which is day 140.
	for _, days := range []time.Duration{20, 9} {
		f := apptest.FlashSale(apptest.T(135*day), apptest.T((135+days)*day))
		f.TimeZone, f.Goods[0].SKU = new("Europe/Berlin"), days.String()
		s.Create(f)
	}
	s.At(141*day + 22*time.Hour + 30*time.Minute) // It is half past midnight on 2 April.
	s.Buy(s.Promotion(1), 0)
	s.Buy(s.Promotion(2), 0)
	s.At(156 * day)
	v := s.signedIn(auth.Ops)
	v.get("/campaigns/1").says("per 1 d", "2041-04-02 00:00 · 1")
	v.get("/campaigns/2").says("per 6 h", "2041-04-02 00:00 · 1")
}
