package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// sold returns a confirmed order of 9.90.
func (s site) sold() orders.Order {
	p := s.Create(apptest.Campaign(apptest.T(0), apptest.T(5*day)))
	return s.Buy(p, s.Buy(p, 0).TeamID)
}

// signInAgain fills in the sign-in that the browser has been sent to.
func (b browser) signInAgain(name string) {
	b.t.Helper()
	b.until(`!!document.querySelector("[name=password]")`)
	b.fill("user", name, "password", password)
	b.follow("main button")
}

// toldOf waits for the page to say that its form has acted.
func (b browser) toldOf(notice string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.getElementById("sent")?.innerText.includes(%q) === true`, notice))
}

// insist sends a form whose button is disabled, as a person could before the page had heard that it has acted.
func (b browser) insist(selector string) {
	b.t.Helper()
	b.leave(fmt.Sprintf(`const button = document.querySelector(%q); button.disabled = false; button.click()`, selector))
}

func TestARefundWhoseReplyIsLostIsMadeOnce(t *testing.T) {
	t.Parallel()
	const inEnglish, inChinese = "The refund has been recorded.", "售后退款已登记。"
	endSignIn := func(s site) { require.NoError(s.t, s.users.SetPassword(s.t.Context(), "admin", password)) }
	for name, comeBack := range map[string]func(s site, b browser, form string) (notice string){
		"Back": func(_ site, b browser, _ string) string { b.back(); return inEnglish },
		"Back and a reload": func(_ site, b browser, _ string) string {
			b.back()
			b.toldOf(inEnglish)
			b.load(chromedp.Reload())
			return inEnglish
		},
		"Back and another language": func(_ site, b browser, _ string) string {
			b.back()
			b.toldOf(inEnglish)
			b.menu("[data-language]")
			return inChinese
		},
		"Back and a new sign-in": func(s site, b browser, _ string) string {
			endSignIn(s)
			b.back()
			b.signInAgain("admin")
			return inEnglish
		},
		"sent again after the sign-in has ended": func(s site, b browser, _ string) string {
			b.back()
			b.toldOf(inEnglish)
			endSignIn(s)
			b.insist("#save")
			b.signInAgain("admin")
			return inEnglish
		},
		"opened again by its address": func(_ site, b browser, form string) string { b.open(form); return inEnglish },
		"Back after six days": func(s site, b browser, _ string) string {
			require.NoError(s.t, s.Prepare(s.t.Context()))
			s.Jump(6 * day)
			s.At(6*day + time.Hour) // when the replies of the API have been pruned
			b.back()
			return inEnglish
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := slowSite(t)
			sold := s.sold()
			b, form := s.browseAs(s.user("admin", auth.Admin)), "/order/return?no="+sold.OrderNo
			b.open(form)
			b.fill("amount", "2")
			b.loseReply("#save")
			notice := comeBack(s, b, form)
			b.toldOf(notice)
			require.True(t, eval[bool](b, `document.getElementById("save").disabled`))

			b.fill("amount", "2.5")
			b.insist("#save")
			b.toldOf(notice)
			require.Len(t, s.Refunds(sold), 1)

			b.follow("#return")
			b.fill("amount", "2")
			b.follow("#save")
			require.Len(t, s.Refunds(sold), 2, "a second refund can be made on purpose")
		})
	}
}

func TestARefundsFormRemembersWhatItsOrderHadWhenItWasOpened(t *testing.T) {
	t.Parallel()
	for name, drawAgain := range map[string]func(s site, b browser){
		"a typo":           func(_ site, b browser) { b.fill("amount", "2..0"); b.follow("#save") },
		"too much":         func(_ site, b browser) { b.fill("amount", "200"); b.follow("#save") },
		"another language": func(_ site, b browser) { b.menu("[data-language]") },
		"Back": func(_ site, b browser) {
			b.menu(`[href="/calendar"]`)
			b.back()
			b.until(`document.querySelector("[name=amount]").value === "2"`)
		},
		"a new sign-in": func(s site, b browser) {
			require.NoError(s.t, s.users.SetPassword(s.t.Context(), "admin", password))
			b.follow("#save")
			b.signInAgain("admin")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := slowSite(t)
			sold := s.sold()
			b, form := s.browseAs(s.user("admin", auth.Admin)), "/order/return?no="+sold.OrderNo
			b.open(form)
			b.fill("amount", "2")
			s.signIn(s.user("colleague", auth.Admin), password).submit(form, form, "amount", "2", "reason", "Dented tin").is(http.StatusSeeOther)
			drawAgain(s, b)
			for range 2 {
				b.fill("amount", "2")
				b.follow("#save")
				require.Len(t, s.Refunds(sold), 1)
			}
			b.sees("#earlier", "colleague", "2.00", "Dented tin")
			b.click("[name=meant]")
			b.follow("#save")
			require.Len(t, s.Refunds(sold), 2)
		})
	}
}

// previewShift asks to move the times by two hours.
func (b browser) previewShift() {
	b.t.Helper()
	b.fill("by", "2", "by.unit", "hours")
	b.follow("#preview")
}

// openShift ticks the first campaign of the list, and opens the form that moves it.
func (b browser) openShift() {
	b.t.Helper()
	b.open("/campaigns")
	b.click("[name=id]")
	b.follow(".selected button")
}

func TestTimesMoveOnceThoughTheReplyIsLost(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	tea, b := s.teas(), browserOf(auth.Ops)
	moved := func() time.Duration { return s.Promotion(1).StartsAt.Std().Sub(tea.StartsAt.Std()) }
	b.openShift()
	b.previewShift()
	b.loseReply("#confirm")
	for range 2 { // to the form, whose preview has made way for the error page, and to the list
		b.back()
		b.toldOf("1 个活动")
		require.Zero(t, eval[int](b, `document.querySelectorAll("[action='/campaigns/shift'] button:enabled").length`))
	}
	b.leave("history.forward()")
	b.toldOf("1 个活动")
	require.Equal(t, 2*time.Hour, moved())

	b.follow("#afresh")
	b.previewShift()
	b.follow("#confirm")
	require.Equal(t, 4*time.Hour, moved())
}

func TestOfTwoPeopleWhoOpenOneMoveTheSecondIsToldOfTheFirst(t *testing.T) {
	s, browserOf := slowly(t, englishDesk)
	tea, a, b := s.teas(), browserOf(auth.Ops), browserOf(auth.Admin)
	moved := func() time.Duration { return s.Promotion(1).StartsAt.Std().Sub(tea.StartsAt.Std()) }
	a.openShift()
	b.openShift()
	a.previewShift()
	a.follow("#confirm")
	b.previewShift()
	for range 2 {
		b.follow("#confirm")
		require.Equal(t, 2*time.Hour, moved())
	}
	b.sees("#campaign-1", "When you opened this form", "2040-11-11 09:00")
	b.click("[name=meant]")
	b.follow("#confirm")
	require.Equal(t, 4*time.Hour, moved())
}

func TestACustomCampaignIsMadeOnceThoughTheReplyIsLost(t *testing.T) {
	s, browserOf := slowly(t, englishDesk)
	b := browserOf(auth.Merchant, "m-1")
	made := func() int { return len(apptest.All[promotion.Promotion](s.Client, "/promotions")) }
	b.open("/campaigns/new?kind=custom")
	b.fill("name", "Double points", "ends_at", "next week")
	b.follow("#save")
	b.fill("ends_at", "2041-01-01 10:00")
	b.loseReply("#save")
	b.back()
	b.toldOf("has been created")
	b.fill("name", "Double points!")
	b.insist("#save")
	b.toldOf("has been created")
	b.sees("h1", "Double points")
	require.Equal(t, 1, made())

	b.back()
	b.toldOf("has been created")
	b.follow("#afresh")
	b.fill("name", "Triple points", "ends_at", "2041-01-01 10:00")
	b.follow("#save")
	require.Equal(t, 2, made())
}

func TestASheetIsImportedOnceThoughTheReplyIsLost(t *testing.T) {
	s := slowSite(t)
	const sheet = "kind,name,ends_at\ncustom,Double points,2041-01-01 10:00\n"
	b := s.browseAs(s.user("merchant", auth.Merchant, "m-1"))
	made := func() int { return len(apptest.All[promotion.Promotion](s.Client, "/promotions")) }
	b.open("/import")
	b.preview(sheet)
	b.losing.Store(true)
	b.click("#confirm")
	b.until(`!document.getElementById("broken").hidden`)
	b.losing.Store(false)
	b.click("#preview")
	b.toldOf("has been imported: 1 new")
	require.Equal(t, 1, made())

	for want := 2; want <= 3; want++ {
		b.preview(sheet)
		b.click("#confirm")
		b.until(`document.getElementById("imported")`)
		require.Equal(t, want, made())
	}
}

func TestALostKeyCanBeSeenAndThePagesOtherFormsStillAct(t *testing.T) {
	s := slowSite(t)
	b := s.browseAs(s.user("admin", auth.Admin))
	b.open("/keys")
	b.fill("name", "erp")
	b.loseReply(`[action="/keys"] button`)
	b.open("/keys")
	b.toldOf("already")
	b.follow("#result")
	key := b.text(".secret")
	s.WithKey(key).Do("GET /promotions").Is(http.StatusOK)
	b.back()
	b.toldOf("already")
	b.follow(`[action="/keys/1/revoke"] button`)
	require.Empty(t, apptest.All[auth.Key](s.Client, "/keys"))
}

func TestWithNoScriptAFormActsOnceWhateverIsTypedAndWhoeverSignsIn(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		require.NoError(t, s.Prepare(t.Context()))
		v := s.signedIn(auth.Admin)
		form := v.get("/keys").form("name", "erp", "role", "merchant")
		form = v.post("/keys", form).is(http.StatusUnprocessableEntity).form("merchant_id", "m-1")
		key := v.next(v.post("/keys", form)).find(secretPattern)

		form.Set("name", "ERP")
		other := s.signIn("admin", password)
		require.NotContains(t, other.next(other.post("/keys", form)).says("has already been sent").text(), key)
		require.Len(t, apptest.All[auth.Key](s.Client, "/keys"), 1)

		// Each button of a page is a form of its own.
		mark := url.Values{"once": {v.get("/schedule?name=prune").form().Get("once")}}
		v.next(v.post("/schedule?name=prune&action=pause", mark)).says("Resume")
		v.next(v.post("/schedule?name=prune&action=resume", mark)).says("Pause")
		s.Jump(time.Minute)
		v.next(v.post("/schedule?name=prune&action=pause", mark)).says("has already been sent", "Pause")
	})
}

func TestAFormThatHasNotActedComesBackFilledInAfterALostReply(t *testing.T) {
	s := slowSite(t)
	b := s.browseAs(s.user("merchant", auth.Merchant, "m-1"))
	b.open("/campaigns/new")
	b.fill("name", "An hour's work", "ends_at", "next week", "goods[0].sku", "TEA", "goods[0].price", "9.90")
	b.loseReply("#save")
	b.open("/campaigns/new")
	b.until(`document.querySelector("[name=name]").value === "An hour's work"`)
	b.fill("ends_at", "2041-01-01 10:00")
	b.follow("#save")
	b.sees("#done", "has been created")

	b.open("/campaigns/new")
	require.Empty(t, b.value("name")+b.text("#sent"))
}
