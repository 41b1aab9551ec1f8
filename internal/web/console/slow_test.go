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

// slowly runs a test behind a network that adds 200 ms: in English on a desk, and in
// Chinese on a phone. browserOf signs a new user in, and say picks the words of that language.
func slowly(t *testing.T, test func(t *testing.T, s site, browserOf func(auth.Role, ...string) browser, say func(en, zh string) string)) {
	t.Parallel()
	for language, width := range map[string]int64{"en": 1280, "zh": 360} {
		t.Run(language, func(t *testing.T) {
			s := oneSite(t)
			s.delay = 200 * time.Millisecond
			browserOf := func(role auth.Role, merchantID ...string) browser {
				b := s.browse()
				b.do(chromedp.EmulateViewport(width, 800))
				b.open("/language/" + language + "?next=/sign-in")
				b.fill("user", s.user(string(role), role, merchantID...), "password", password)
				b.follow("main button")
				return b
			}
			test(t, s, browserOf, func(en, zh string) string { return map[string]string{"en": en, "zh": zh}[language] })
		})
	}
}

func TestTwoPeopleEditOneCampaign(t *testing.T) {
	slowly(t, func(t *testing.T, s site, browserOf func(auth.Role, ...string) browser, say func(en, zh string) string) {
		s.teas()
		a, b := browserOf(auth.Merchant, "m-1"), browserOf(auth.Ops)
		a.open("/campaigns/1/edit")
		b.open("/campaigns/1/edit")
		a.fill("goods[0].price", "8.80", "goods[2].sku", "T3", "goods[2].price", "3", "title", "Autumn")
		a.follow("#save")
		b.fill("goods[1].quota", "50", "title", "Harvest", "description", "Fresh leafs")
		b.follow("#save")
		b.sees("#clashes", say("Yours: Harvest", "你的：Harvest"), "Autumn")
		b.click(`[value="mine"]`)
		b.follow("#save")
		require.Equal(t, "01:00 UTC CNY T1:880/0 T2:500/50 T3:300/0 Harvest", brief(s.Promotion(1))+" "+s.Promotion(1).Title)

		// Back does not bring old text into the new version.
		a.open("/campaigns/1/edit")
		a.fill("description", "Fresh leafes")
		a.follow("#save")
		s.Edit(s.Promotion(1), promotion.Fields{Description: new("Fresh leaves")}).Is(http.StatusOK)
		a.back()
		a.toldOf(say("Saved.", "已保存"))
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
	})
}

func TestADoubleClickActsOnceAndItsNoticeGoesWhenItStopsBeingTrue(t *testing.T) {
	slowly(t, func(t *testing.T, s site, browserOf func(auth.Role, ...string) browser, say func(en, zh string) string) {
		tea := s.teas()
		b := browserOf(auth.Admin)
		b.open("/?state=scheduled")
		b.click("[name=id]")
		b.follow(".selected button")
		b.fill("by", "30")
		b.follow("#preview")
		b.twice("#confirm")
		b.sees("#done", say("1 campaign have been moved", "1 个活动"))
		require.Equal(t, "?state=scheduled", eval[string](b, "location.search"))
		b.back()
		b.toldOf(say("1 campaign have been moved", "1 个活动"))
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
		b.sees("#done", say("Paused.", "已暂停。"))
		s.Act(1, promotion.Resume).Is(http.StatusOK)
		b.comesToSee("#status", say("Selling", "进行中"))
		require.Empty(t, b.text("#done"))
		s.Act(1, promotion.Terminate).Is(http.StatusOK)
		s.Do("DELETE /promotions/1").Is(http.StatusNoContent)
		b.comesToSee("main", say("There is no campaign 1", "活动 1 不存在"))
	})
}

func TestNothingTypedOrTickedIsLost(t *testing.T) {
	slowly(t, func(t *testing.T, s site, browserOf func(auth.Role, ...string) browser, say func(en, zh string) string) {
		const onlyFirstTicked = `[...document.querySelectorAll("[name=id]:checked")].map(box => box.value).join() === "1"`
		s.teas()
		b := browserOf(auth.Ops)
		b.open("/campaigns/new")
		b.click("[data-more]")
		b.fill("description", "An hour's work", "goods[1].sku", "CUP")
		b.menu("[data-language]")
		b.sees("h1", say("新建活动", "New campaign"))
		require.Equal(t, "An hour's work CUP", b.value("description")+" "+b.value("goods[1].sku"))

		// Back brings it back too, and ticks to their own rows.
		b.fill("title", "Autumn")
		b.menu(`[href="/calendar"]`)
		b.back()
		b.eventually(`document.querySelector("[name=title]").value === "Autumn"`)
		require.Equal(t, "CUP", b.value("goods[1].sku"))
		b.open("/")
		b.click("[name=id]")
		b.follow(".selected button")
		s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(day)))
		b.back()
		b.eventually(onlyFirstTicked)

		require.NoError(t, s.users.SetPassword(t.Context(), "ops", password))
		b.eventually(`document.getElementById("kept") !== null`)
		b.fill("user", "ops", "password", password)
		b.follow("main button")
		b.until(onlyFirstTicked)
	})
}

func TestSupportFindsARefundFromAnOrderNumber(t *testing.T) {
	slowly(t, func(t *testing.T, s site, browserOf func(auth.Role, ...string) browser, say func(en, zh string) string) {
		tea := s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
		order := s.Buy(tea, 0)
		s.Cancel(order).Is(http.StatusOK)
		b := browserOf(auth.Ops)
		s.Do("POST /refunds/1/result", `{"succeeded": false, "detail": "Card expired"}`).Is(http.StatusOK)
		b.until(`document.querySelector("#menu-refunds .alert")`)

		require.Greater(t, eval[int](b, `document.querySelector("[name=find]").clientWidth`), 150)
		b.do(chromedp.SendKeys(input("find"), order.OrderNo))
		b.load(chromedp.KeyEvent(kb.Enter))
		b.follow("#orders th a")
		b.sees("#payments", s.Order(order).PaymentID)
		b.sees("#refund-1", "Card expired")
		b.twice("#refund-1 button")
		b.sees("h1", order.OrderNo)
		b.sees("#done", say("has been requested again", "已重新发起退款"))
		b.sees("#refund-1", say("Pending", "退款中"))
		require.EqualValues(t, 2, s.Refunds(order)[0].Attempt)
	})
}

func TestAScheduleShowsItsFiringsAsItsCronIsTyped(t *testing.T) {
	slowly(t, func(t *testing.T, s site, browserOf func(auth.Role, ...string) browser, _ func(en, zh string) string) {
		s.Do("PUT /executors/reports", fmt.Sprintf(`{"urls": [%q]}`, s.receiver())).Is(http.StatusCreated)
		b := browserOf(auth.Ops)
		b.open("/schedule/edit")
		b.do(chromedp.SendKeys(input("cron"), "0 30 9 * * ?"))
		b.comesToSee("#firings", "2040-11-15 09:30")
		b.fill("name", "daily")
		b.twice("#save")
		b.sees("main", "daily", "0 30 9 * * ? Asia/Shanghai", "2040-11-11 09:30")
	})
}

func TestAnImportKeepsItsFileThroughARefusalAndShowsWarningsBeforeItSaves(t *testing.T) {
	slowly(t, func(t *testing.T, s site, browserOf func(auth.Role, ...string) browser, say func(en, zh string) string) {
		b := browserOf(auth.Merchant, "m-1")
		b.open("/import")
		b.preview("name,sku,price,stock,team_size,ends_at\n\xb2\xe8,TEA,9.90,,2,2041-01-01 10:00\n,CUP,5,30\n")
		b.sees("#outcome", say("Encoding of a CSV file", "CSV 文件编码"))
		b.fill("encoding", "gb18030")
		b.click("#preview")
		b.comesToSee("#warnings", say("sells with no limit", "不限量"))
		require.Empty(t, s.Events(""))
		b.click("#confirm")
		b.until(`document.getElementById("imported")`)
		require.Equal(t, "茶", s.Promotion(1).Name)
	})
}
