package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// The still clock starts at 08:00 on 2040-11-11 in the browser's zone.

func TestAMerchantsDay(t *testing.T) {
	s := slowSite(t)
	b := s.browse().signIn(s.user("tea-desk", auth.Merchant, "m-1"))

	// A refusal stands at its field, and what was typed stays.
	b.follow(`.top [href="/campaigns/new"]`)
	b.click("[data-more]")
	b.fill("name", "双十一 tea", "starts_at", "2040-11-11 09:00", "ends_at", "2040-11-11 08:30",
		"goods[0].sku", "TEA-250", "goods[0].price", "¥9.9", "goods[1].sku", "TEA-500", "goods[1].price", "1,250.00")
	require.Equal(t, http.StatusUnprocessableEntity, b.follow("#save"))
	b.sees("#about-ends_at", "Must be after the start")
	b.fill("ends_at", "2040-11-11 20:00")
	b.follow("#save")
	tea := s.Promotion(1)
	require.Equal(t, []any{"双十一 tea", "m-1", "Asia/Shanghai", apptest.T(time.Hour), int64(990), int64(125000)},
		[]any{tea.Name, tea.MerchantID, tea.TimeZone, tea.StartsAt, tea.Goods[0].Price, tea.Goods[1].Price})

	// It counts down, and opens with no reload.
	b.sees("#status", "Scheduled", "Opens in")
	b.comesToSee("#status", "00:59:5")
	eval[bool](b, "window.sameDocument = true")
	s.At(time.Hour + 7*time.Millisecond)
	b.comesToSee("#status", "Selling")
	require.True(t, eval[bool](b, "window.sameDocument === true"))
	b.comesToSee(".timeline", "7 ms late")
	b.sees(".timeline", "Planned 2040-11-11 09:00:00.000", "Actual 2040-11-11 09:00:00.007")
	b.comesToSee(".top .buttons", "Pause")
	require.Equal(t, "Edit Copy Repeat Pause Terminate", b.text(".top .buttons"))

	s.Buy(tea, s.Buy(tea, 0).TeamID)
	s.Buy(tea, 0)
	b.comesToSee(".tiles", "¥19.80")
	b.comesToSee(".plot", "Orders placed per")

	// An earlier end first says what it cuts short.
	b.follow("#edit")
	b.fill("ends_at", "2040-11-11 18:00", "reason", "Running low")
	b.follow("#save")
	b.sees("#earlier", "Unfinished teams 1", "Money paid CN¥9.90")
	require.Equal(t, tea.EndsAt, s.Promotion(1).EndsAt)
	b.follow("#earlier button")
	require.Equal(t, apptest.T(10*time.Hour), s.Promotion(1).EndsAt)
	b.sees(".timeline", "by tea-desk", "Running low", "2040-11-11 20:00 → 2040-11-11 18:00")

	b.follow("#pause")
	b.follow("main button.primary")
	require.Equal(t, promotion.Paused, s.Promotion(1).State)
	require.Equal(t, "Edit Copy Repeat Resume Terminate", b.text(".top .buttons"))

	// A sheet is refused at its cell, then previewed, then imported.
	const sheet = "活动名称,商品编码,拼团价,成团人数,开始时间,结束时间\nSpring,TEA-250,8.80,3,2041/3/1 10:00,2041/3/8 10:00\nSummer,TEA-250,%s,3,2041/6/1 10:00,2041/6/8 10:00\n"
	b.follow(`#menu [href="/import"]`)
	b.preview(fmt.Sprintf(sheet, "cheap"))
	b.sees("#outcome tbody", "3 C price Must be an amount")
	b.preview(fmt.Sprintf(sheet, "7.70"))
	b.sees("#outcome", "New 2", "Summer", "CN¥7.70")
	require.Len(t, apptest.All[promotion.Promotion](s.Client, "/promotions"), 1)
	b.click("#confirm")
	b.comesToSee("#outcome", "has been imported")
	b.follow("#imported a")
	b.sees("tbody", "双十一 tea", "Spring", "2041-06-01 10:00")

	// Another merchant's campaign, and the pages for ops, are out of reach.
	theirs := apptest.Campaign(apptest.T(2*time.Hour), apptest.T(day))
	theirs.MerchantID, theirs.Name = new("m-2"), new("Coffee")
	require.Equal(t, http.StatusNotFound, b.open(fmt.Sprint("/campaigns/", s.Create(theirs).ID)))
	require.Equal(t, http.StatusForbidden, b.open("/tasks"))
	b.open("/campaigns")
	require.NotContains(t, b.text("main"), "Coffee")

	b.follow(`#menu [lang="zh-Hans"]`)
	b.sees("#campaign-1", "已暂停")
	s.Sound()
}

func TestAnOpsPersonsDay(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.MySQL(t))
	var waves []promotion.Promotion // of one SKU, back to back
	for hour := range time.Duration(3) {
		f := apptest.Campaign(apptest.T((hour+1)*time.Hour), apptest.T((hour+2)*time.Hour))
		f.Goods[0].SKU = "TEA"
		waves = append(waves, s.Create(f))
	}
	b := s.browse().signIn(s.user("night-shift", auth.Ops))

	// A tick stays with its row while the list changes under it.
	b.click(`[name=id][value="1"]`)
	b.click(s.IDs(`[name=id][value="{2}"]`))
	other := apptest.Campaign(apptest.T(0), apptest.T(day))
	other.MerchantID, other.Name = new("m-2"), new("Coffee")
	coffee := s.Create(other)
	s.At(0)
	b.comesToSee("tbody", "Coffee")

	// Two of the waves would run into the third, but all three can move.
	b.follow(".selected button")
	b.fill("by", "30")
	b.follow("#preview")
	b.sees(s.IDs("#campaign-{2}"), "2040-11-11 10:00 2040-11-11 10:30", s.IDs(`"TEA" is in campaign {3} at the same time`))
	require.Empty(t, b.text("#confirm")+b.text(s.IDs("#campaign-{4}")))
	b.open("/campaigns?state=scheduled")
	b.click("[data-all]")
	b.follow(".selected button")
	b.fill("by", "30", "reason", "The warehouse opens late")
	b.follow("#preview")
	require.Equal(t, waves[0].StartsAt, s.Promotion(1).StartsAt)
	b.follow("#confirm")
	b.sees("#done", "have been moved")
	for _, wave := range waves {
		require.Equal(t, wave.StartsAt.Std().Add(30*time.Minute), s.Promotion(wave.ID).StartsAt.Std())
	}

	// A dead task shows in the health, and runs once its cause is mended.
	address := s.receiver()
	s.killTask("restock", "a/../b", address+"/broken")
	b.follow(`#menu [href="/health"]`)
	b.sees(".tiles", "Dead 1", "memory")
	b.follow(`.tiles [href="/tasks?view=dead"]`)
	b.sees("tbody", "a/../b", "the warehouse is closed")
	s.Do("PUT /executors/restock", fmt.Sprintf(`{"urls": [%q]}`, address)).Is(http.StatusOK)
	b.follow("tbody button")
	b.sees("main", "No tasks here")
	s.At(time.Second)
	task, err := s.Engine.Get(s.DB.DB, "restock", "a/../b")
	require.NoError(t, err)
	require.Equal(t, trigger.Done, task.State)

	// One whose executor is gone says so, and is dismissed.
	s.killTask("mail", "k", address+"/broken")
	s.Do("DELETE /executors/mail").Is(http.StatusNoContent)
	b.open("/tasks?view=dead")
	b.follow(`[action*="retry"] button`)
	b.sees("main", `there is no executor "mail"`, "1 failed attempt")
	b.follow(`[action*="dismiss"] button`)
	b.sees("main", "has been dismissed", "No tasks here")

	// One team is completed by hand, and terminating says what it will cost.
	lucky, unlucky := s.Buy(coffee, 0), s.Buy(coffee, 0)
	s.Place(apptest.Checkout(coffee, unlucky.TeamID))
	b.open(fmt.Sprint("/teams/", lucky.TeamID))
	b.follow(`[value="complete"]`)
	require.Equal(t, orders.OrderConfirmed, s.Order(lucky).Status)
	b.open(s.IDs("/campaigns/{4}"))
	b.follow("#terminate")
	b.sees(".unfinished", "Unfinished teams 1 Paid orders 1 Money paid CN¥9.90 Unpaid orders 1")
	b.follow("main button.primary")
	s.At(2 * time.Second)

	s.Do("POST /refunds/1/result", `{"succeeded": false, "detail": "Card expired"}`).Is(http.StatusOK)
	b.follow(`#menu-refunds [href="/refunds"]`)
	b.sees("tbody", unlucky.OrderNo, "Card expired")
	b.follow("tbody button")
	require.Equal(t, orders.RefundPending, s.Refunds(unlucky)[0].Status)
	s.Sound()
}

func TestAnOpenPageLeavesOnceItsUserIsRemoved(t *testing.T) {
	s := slowSite(t)
	b := s.browse().signIn(s.user("leaver", auth.Ops))
	admin := s.signedIn(auth.Admin)
	admin.post("/users/remove", admin.get("/users").form("user", "leaver")).is(http.StatusSeeOther)
	b.until(`location.pathname === "/sign-in"`)
}

// Another port is the same site, so the browser does send the cookie along.
func TestAFormOnAnotherSiteChangesNothing(t *testing.T) {
	s := slowSite(t)
	tea := s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(day)))
	b := s.browseAs(s.user("night-shift", auth.Ops))
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method="post" action="%s/campaigns/1/terminate"><button>Go</button></form>`, b.origin)
	}))
	defer elsewhere.Close()
	b.load(chromedp.Navigate(elsewhere.URL))
	require.Equal(t, http.StatusForbidden, b.follow("button"))
	b.sees("main", "This form came from another site")
	require.Equal(t, tea, s.Promotion(1))
}

func TestThePolicyStopsInlineCodeAndOtherHosts(t *testing.T) {
	s := slowSite(t)
	b := s.browse("Content Security Policy")
	b.open("/sign-in")
	eval[bool](b, `{
		window.stopped = new Set();
		document.addEventListener("securitypolicyviolation", (e) => stopped.add(e.effectiveDirective));
		document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
		document.body.insertAdjacentHTML("beforeend", '<p style="color: red"><img src=%q>');
		true }`, s.receiver())
	b.until(`["script-src-elem", "style-src-attr", "img-src"].every((d) => stopped.has(d))`)
	require.False(t, eval[bool](b, "window.ran === true"))
}
