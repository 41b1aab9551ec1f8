package console_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// screen is a browser's language and width.
type screen struct {
	language string
	width    int64
}

var englishDesk, chinesePhone = screen{"en", 1280}, screen{"zh", 360}

// slowly returns a site behind a network that adds 200 ms. browserOf makes a user, and opens a window in which they are signed in.
func slowly(t *testing.T, on screen) (s site, browserOf func(role auth.Role, merchantID ...string) browser) {
	s = slowSite(t)
	s.delay = 200 * time.Millisecond
	return s, func(role auth.Role, merchantID ...string) browser {
		b := s.browseAs(s.user(string(role), role, merchantID...))
		b.do(chromedp.EmulateViewport(on.width, 800))
		b.setCookie("pintuan_language", on.language)
		return b
	}
}

func TestTwoPeopleEditOneCampaign(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	s.teas()
	a, b := browserOf(auth.Merchant, "m-1"), browserOf(auth.Ops)
	a.open("/campaigns/1/edit")
	b.open("/campaigns/1/edit")
	a.fill("goods[0].price", "8.80", "goods[2].sku", "T3", "goods[2].price", "3", "title", "Autumn")
	a.follow("#save")
	b.fill("goods[1].quota", "50", "title", "Harvest", "description", "Fresh leafs")
	b.follow("#save")
	b.sees("#clashes", "你的：Harvest", "Autumn")
	b.click(`[value="mine"]`)
	b.follow("#save")
	require.Equal(t, "01:00 UTC CNY T1:880/0 T2:500/50 T3:300/0 Harvest", brief(s.Promotion(1))+" "+s.Promotion(1).Title)

	// Back does not bring old text into the new version.
	a.open("/campaigns/1/edit")
	a.fill("description", "Fresh leafes")
	a.follow("#save")
	s.Edit(s.Promotion(1), promotion.Fields{Description: new("Fresh leaves")}).Is(http.StatusOK)
	a.back()
	a.toldOf("已保存")
	a.follow("#afresh")
	a.fill("title", "Winter")
	a.follow("#save")
	require.Equal(t, "Fresh leaves", s.Promotion(1).Description)

	// Ops have set a quota, so the merchant's later edits have sent it to review.
	s.Approve(s.Promotion(1)).Is(http.StatusOK)

	// It opens while its price is being edited.
	b.open("/campaigns/1/edit")
	b.fill("goods[0].price", "7.70", "goods[0].quota", "9")
	s.At(time.Hour)
	b.follow("#save")
	b.sees("#dropped", "7.70 → 8.80")
	b.follow("#save")
	require.Equal(t, "01:00 UTC CNY T1:880/9 T2:500/50 T3:300/0", brief(s.Promotion(1)))
}

func TestADoubleClickActsOnceAndItsNoticeGoesWhenItStopsBeingTrue(t *testing.T) {
	s, browserOf := slowly(t, englishDesk)
	tea := s.teas()
	b := browserOf(auth.Admin)
	b.open("/campaigns?state=scheduled")
	b.click("[name=id]")
	b.follow(".selected button")
	b.fill("by", "30")
	b.follow("#preview")
	b.twice("#confirm")
	b.sees("#done", "1 campaign have been moved")
	require.Equal(t, "?state=scheduled", eval[string](b, "location.search"))
	b.back()
	b.toldOf("1 campaign have been moved")
	require.Equal(t, tea.StartsAt.Std().Add(30*time.Minute), s.Promotion(1).StartsAt.Std())

	b.open("/keys")
	b.fill("name", "erp")
	b.twice(`[action="/keys"] button`)
	b.menu("[data-language]")
	b.menu("[data-language]")
	s.WithKey(b.text(".secret")).Do("GET /promotions").Is(http.StatusOK)
	b.load(chromedp.Reload())
	require.Empty(t, b.text(".secret"))
	require.Len(t, apptest.All[auth.Key](s.Client, "/keys"), 1)

	s.At(2 * time.Hour)
	b.open("/campaigns/1/pause")
	b.twice("main button.primary")
	b.sees("#done", "Paused.")
	s.Act(1, promotion.Resume).Is(http.StatusOK)
	b.comesToSee("#status", "Selling")
	b.until(`!document.getElementById("done").innerText.trim()`)
	s.Act(1, promotion.Terminate).Is(http.StatusOK)
	s.Do("DELETE /promotions/1").Is(http.StatusNoContent)
	b.comesToSee("main", "There is no campaign 1")
}

func TestNothingTypedOrTickedIsLost(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	const onlyFirstTicked = `[...document.querySelectorAll("[name=id]:checked")].map(box => box.value).join() === "1"`
	s.teas()
	b := browserOf(auth.Ops)
	b.open("/campaigns/new")
	b.click("[data-more]")
	b.fill("description", "An hour's work", "goods[1].sku", "CUP")
	b.menu("[data-language]")
	b.sees("h1", "New campaign")
	require.Equal(t, "An hour's work CUP", b.value("description")+" "+b.value("goods[1].sku"))

	// Back brings it back too, and ticks to their own rows.
	b.fill("title", "Autumn")
	b.menu(`[href="/calendar"]`)
	b.back()
	b.until(`document.querySelector("[name=title]").value === "Autumn"`)
	require.Equal(t, "CUP", b.value("goods[1].sku"))
	b.open("/campaigns")
	b.click("[name=id]")
	b.follow(".selected button")
	s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(day)))
	b.back()
	b.until(onlyFirstTicked)

	require.NoError(t, s.users.SetPassword(t.Context(), "ops", password))
	b.until(`document.getElementById("kept") !== null`)
	b.fill("user", "ops", "password", password)
	b.follow("main button")
	b.until(onlyFirstTicked)
}

func TestSupportFindsARefundFromAnOrderNumber(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	tea := s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
	order := s.Buy(tea, 0)
	s.Cancel(order).Is(http.StatusOK)
	b := browserOf(auth.Ops)
	b.open("/campaigns")
	s.Do("POST /refunds/1/result", `{"succeeded": false, "detail": "Card expired"}`).Is(http.StatusOK)
	b.until(`document.querySelector("#menu-refunds .alert")`)

	require.Greater(t, eval[int](b, `document.querySelector("[name=find]").clientWidth`), 150)
	b.typeInto("find", order.OrderNo)
	b.load(chromedp.KeyEvent(kb.Enter))
	b.follow("#orders th a")
	b.sees("#payments", s.Order(order).PaymentID)
	b.sees("#refund-1", "Card expired")
	b.twice("#refund-1 button")
	b.sees("h1", order.OrderNo)
	b.sees("#done", "已重新发起退款")
	b.sees("#refund-1", "退款中")
	require.EqualValues(t, 2, s.Refunds(order)[0].Attempt)
}

func TestAScheduleShowsItsFiringsAsItsCronIsTyped(t *testing.T) {
	s, browserOf := slowly(t, englishDesk)
	s.Do("PUT /executors/reports", fmt.Sprintf(`{"urls": [%q]}`, s.receiver())).Is(http.StatusCreated)
	b := browserOf(auth.Ops)
	b.open("/schedule/edit")
	b.typeInto("cron", "0 30 9 * * ?")
	b.comesToSee("#firings", "2040-11-15 09:30")
	b.fill("name", "daily")
	b.twice("#save")
	b.sees("main", "daily", "0 30 9 * * ? Asia/Shanghai", "2040-11-11 09:30")
}

func TestAnImportKeepsItsFileThroughARefusalAndShowsWarningsBeforeItSaves(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	b := browserOf(auth.Merchant, "m-1")
	b.open("/import")
	b.preview("name,sku,price,stock,team_size,ends_at\n\xb2\xe8,TEA,9.90,,2,2041-01-01 10:00\n,CUP,5,30\n")
	b.sees("#outcome", "CSV 文件编码")
	b.fill("encoding", "gb18030")
	b.click("#preview")
	b.comesToSee("#warnings", "不限量")
	require.Empty(t, s.Events(""))
	b.click("#confirm")
	b.until(`document.getElementById("imported")`)
	require.Equal(t, "茶", s.Promotion(1).Name)
}
