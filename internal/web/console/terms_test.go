package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

const firstEdit = "/campaigns/1/edit"

func TestABlankGraceIsTheDefaultAndZeroIsNone(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Merchant, "m-1")
	flash := v.get("/campaigns/new?kind=flash_sale").form()
	require.Equal(t, []string{"5", "minutes", ""}, []string{flash.Get("pay_timeout_seconds"), flash.Get("pay_timeout_seconds.unit"), flash.Get("pay_grace_seconds")})

	v.next(v.post("/campaigns/new", campaignForm(v, "pay_timeout_seconds", "2"))).says("Grace for payment notices 24 s")
	v.next(v.submit(firstEdit, firstEdit, "pay_grace_seconds", "0")).says("Grace for payment notices 0 s")
	v.next(v.submit(firstEdit, firstEdit, "title", "Fresh")).says("Grace for payment notices 0 s")
	require.Equal(t, "0", v.get("/campaigns/new?like=1").form().Get("pay_grace_seconds"))
	v.next(v.submit(firstEdit, firstEdit, "pay_grace_seconds", "", "pay_timeout_seconds", "3")).says("Grace for payment notices 36 s")
	require.Contains(t, v.submit(firstEdit, firstEdit, "pay_grace_seconds", "3601").errorAt("pay_grace_seconds"), "to 1 h")
}

func TestOnlyATickLiftsALimitAndAQuotaOfZeroIsRefused(t *testing.T) {
	const quota, tick = "goods[0].quota", "goods[0].unlimited"
	s := oneSite(t)
	v := s.signedIn(auth.Merchant, "m-1")
	require.Contains(t, v.post("/campaigns/new", campaignForm(v, quota, "0")).errorAt(quota), "Must not be 0")
	v.post("/campaigns/new", campaignForm(v, quota, "50")).is(http.StatusSeeOther)
	for _, step := range []struct {
		typed   []string
		want    int64
		refusal string
	}{
		{[]string{quota, "0"}, 50, "Must not be 0"},
		{[]string{quota, "0", tick, "on"}, 50, "Must not be 0"},
		{[]string{quota, ""}, 50, ""},
		{[]string{quota, "60", tick, "on"}, 50, "remove one of the two"},
		{[]string{tick, "on"}, 0, ""},
		{[]string{quota, "0"}, 0, "Must not be 0"},
		{[]string{quota, "70"}, 70, ""}, // beside the tick that the form came with
	} {
		if got := v.submit(firstEdit, firstEdit, step.typed...); step.refusal != "" {
			assert.Contains(t, got.errorAt(quota), step.refusal)
		} else {
			got.is(http.StatusSeeOther)
		}
		require.Equal(t, step.want, s.Promotion(1).Goods[0].Quota, step.typed)
	}

	mine := v.get(firstEdit).form(quota, "", tick, "on")
	v.submit(firstEdit, firstEdit, quota, "5").is(http.StatusSeeOther)
	asked := v.post(firstEdit, mine).says("Yours: No limit Theirs: Quota: 5")
	v.post(firstEdit, asked.form("choice[0]", "mine")).is(http.StatusSeeOther)
	require.Zero(t, s.Promotion(1).Goods[0].Quota)
}

func TestAQuotaAndItsTickClearEachOtherAndStayWithTheirSKU(t *testing.T) {
	s := slowSite(t)
	f := apptest.Campaign(apptest.T(time.Hour), apptest.T(day))
	f.Goods = []promotion.GoodsFields{{SKU: "T1", Price: 990}, {SKU: "T2", Price: 500, Quota: 9}, {SKU: "T3", Price: 300}}
	s.Create(f)
	b := s.browseAs(s.user("ops", auth.Ops))
	b.open(firstEdit)
	b.fill("goods[0].sku", "", "goods[0].price", "", "goods[0].list_price", "")
	b.click(`[name="goods[1].unlimited"]`)
	require.Empty(t, b.value("goods[1].quota"))
	b.typeInto("goods[2].quota", "7")
	require.False(t, eval[bool](b, `document.querySelector("[name='goods[2].unlimited']").checked`))
	b.follow("#save")
	require.Equal(t, "01:00 UTC CNY T2:500/0 T3:300/7", brief(s.Promotion(1)))
}

func TestAMerchantIsToldOfAPauseByOpsAndIsOfferedNoResume(t *testing.T) {
	s := oneSite(t)
	s.teas()
	s.At(time.Hour)
	ops, merchant := s.signedIn(auth.Ops), s.signedIn(auth.Merchant, "m-1")
	ops.post("/campaigns/1/pause", ops.get("/campaigns/1/pause").says("Its merchant cannot resume it", "For 30 days").form()).is(http.StatusSeeOther)
	assert.NotContains(t, merchant.get("/campaigns/1").says("only ops can resume it").text(), "Resume")
	merchant.with("Accept-Language", "zh").post("/campaigns/1/resume", nil).is(http.StatusUnprocessableEntity).says("只有运营可以恢复")
	assert.NotContains(t, ops.next(ops.post("/campaigns/1/resume", nil)).text(), "only ops")
}

func TestTheFormOfAnApprovedCampaignThatHasOpenedLocksAllButItsEndAndQuotas(t *testing.T) {
	s := slowSite(t, "review-merchants", "true")
	f := apptest.Campaign(apptest.T(time.Hour), apptest.T(day))
	f.Goods[0].Quota = 5000
	s.Approve(s.As(auth.Merchant, "m-1").Create(f)).Is(http.StatusOK)
	s.Jump(time.Hour) // and its task is late
	b := s.browseAs(s.user("merchant", auth.Merchant, "m-1"))
	b.open(firstEdit)
	b.sees("#as-approved", "only raise a quota or end it sooner")
	open := `[...document.querySelectorAll("main :is(input, textarea):read-write[name]")].map(input => input.name)`
	require.Equal(t, []string{"ends_at", "goods[0].quota", "reason"}, eval[[]string](b, "%s", open))
	b.fill("goods[0].quota", "1")
	b.follow("#save")
	b.sees(`[id="about-goods[0].quota"]`, "can only raise a quota")
	b.fill("goods[0].quota", "6000")
	b.follow("#save")
	require.EqualValues(t, 6000, s.Promotion(1).Goods[0].Quota)
}
