package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/chromium"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// tab is one buyer's view of the storefront.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func open(t *testing.T, url string) tab {
	ctx, closeTab := chromedp.NewContext(chromium.Context(t), chromedp.WithNewBrowserContext())
	t.Cleanup(closeTab)
	// The whole page fits, so the browser has no scrolling to restore after a reload.
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1200, 1600), chromedp.Navigate(url)))
	return tab{t, ctx}
}

// eval returns the value of some JavaScript, as text.
func (b tab) eval(format string, args ...any) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
	require.NoError(b.t, err)
	return text
}

func (b tab) sees(selector, text string) {
	b.t.Helper()
	testenv.Until(b.t, selector+" says "+text, func() bool { return strings.Contains(b.eval("document.querySelector(%q)?.innerText", selector), text) })
}

func (b tab) click(selector string) { b.eval("document.querySelector(%q).click()", selector) }

// press clicks with the mouse, at the place where a button is. A second press goes to the same place, whatever is there by then.
func (b tab) press(selector string) (again func(clicks int)) {
	b.t.Helper()
	testenv.Until(b.t, selector+" is shown", func() bool { return b.eval("document.querySelector(%q)?.checkVisibility()", selector) == "true" })
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](fmt.Sprintf(`{
		const button = document.querySelector(%q);
		button.scrollIntoView({ block: "center" });
		window.pressed = "nothing";
		addEventListener("click", ({ target }) => (pressed = target === button ? "the button" : target.tagName), { capture: true, once: true });
		const box = button.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2] }`, selector)))
	require.NoError(b.t, err)
	again = func(clicks int) {
		require.NoError(b.t, chromedp.Do(b.ctx, chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(clicks))))
	}
	again(1)
	require.Equal(b.t, "the button", b.eval("pressed"), selector)
	return again
}

// refresh makes the page ask the shop now, as it does every two seconds.
func (b tab) refresh() { b.eval("void document.querySelector('dialog').onclose()") }

func (b tab) reload() { require.NoError(b.t, chromedp.Do(b.ctx, chromedp.Reload())) }

// freeze stops the page's timers, so that it keeps offering what has gone.
func (b tab) freeze() {
	b.eval("Array.from({length: setTimeout(() => {})}, (_, i) => clearInterval(i + 1))")
}

// hears waits for the outcome of a purchase, and closes its dialog.
func (b tab) hears(text string) {
	b.t.Helper()
	b.sees("#said", text)
	b.click("dialog button")
}

// tea has teams of two at 9.90, and teams of three at 7.90, whose leader pays 5.90.
func tea() promotion.Fields {
	f := apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
	f.Goods = []promotion.GoodsFields{{SKU: "TEA-250", Price: 990, Tiers: promotion.Tiers{{TeamSize: 3, Price: 790, LeaderPrice: new(int64(590))}}}}
	return f
}

const teamsOfTwo, teamsOfThree = "#TEA-250 .tier:first-child ", "#TEA-250 .tier:last-child "

// outrank starts a platform sale that has the tea at 8.80.
func (r *rig) outrank() {
	f := apptest.Enrolment(r.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(time.Hour))).PlatformSale)
	f.Goods[0].SKU, f.Goods[0].Price = "TEA-250", 880
	r.Create(f)
}

func TestTheStorefrontChangesItsPriceByItselfAndOffersTeamsToJoin(t *testing.T) {
	r := newRig(t)
	teams, quick := tea(), apptest.FlashSale(apptest.T(4*time.Second), apptest.T(time.Hour))
	teams.Name = new("<i>Tea</i>")
	quick.Goods, quick.AnnounceAt = []promotion.GoodsFields{{SKU: "GAIWAN", Price: 5900, Quota: 1}}, new(apptest.T(0))
	leader := r.Buy(r.Create(teams), 0)
	r.Create(quick)

	b := open(t, r.url)
	b.sees("#GAIWAN", "¥129.00\n\n¥59.00 in 00:00:0")
	r.lost.Store(1000) // so that no answer brings the new price
	b.sees("#GAIWAN", "¥59.00 ¥129.00")
	r.Jump(4 * time.Second)
	r.lost.Store(0)
	b.click("#GAIWAN .buy")
	b.hears("Paid ¥67.00 with shipping. It is on its way.")
	r.Jump(5 * time.Second) // The stock in a lookup may be a second old.
	b.sees("#GAIWAN", "sold out")

	b.sees("#TEA-250", "<i>Tea</i>")
	b.sees("#TEA-250", "Join team 1 for ¥9.90\nneeds 1 of 2")
	b.click("#TEA-250 .teams button")
	b.hears("Paid ¥17.90 with shipping. It is on its way.")
	require.Equal(t, orders.OrderConfirmed, r.Order(leader).Status)
}

func TestALeadersLinkSellsAtItsTiersPriceWhileTheCampaignIsOutranked(t *testing.T) {
	r := newRig(t)
	r.Create(tea())
	leader := open(t, r.url)
	leader.sees(teamsOfThree, "Team of 3 · ¥7.90 each")
	leader.sees(teamsOfThree+".open", "Lead for ¥5.90")
	leader.click(teamsOfThree + ".open")
	leader.hears("Paid ¥13.90 with shipping. It ships when team 1 is full.")
	leader.sees(teamsOfThree+".open", "Lead for ¥7.90")
	link := leader.eval("document.querySelector('#TEA-250 .share a').href")

	stranger := open(t, r.url)
	stranger.sees(teamsOfThree+".any", "Join any team")
	stranger.click(teamsOfThree + ".any")
	stranger.hears("Paid ¥15.90 with shipping. It ships when team 1 is full.")

	r.outrank()
	friend := open(t, link)
	friend.sees("#TEA-250 b", "¥8.80")
	friend.sees("#invitation b", "¥7.90")
	friend.click("#invitation button")
	friend.hears("Paid ¥15.90 with shipping. It is on its way.")
	friend.sees("#invitation", "This team has succeeded.")
}

func TestADoubleClickALostReplyAndAReloadBuyOnce(t *testing.T) {
	r := newRig(t)
	r.Create(tea())
	b := open(t, r.url)
	b.sees(teamsOfTwo, "Join any team")
	r.lostPath.Store("/checkout")
	b.click(teamsOfTwo + ".any")
	b.click(teamsOfTwo + ".any")
	b.sees("#said", "trying again")

	require.NoError(t, chromedp.Do(b.ctx, chromedp.Navigate(r.url)))
	r.lostPath.Store("/paid")
	testenv.Until(t, "the order is paid", func() bool { return r.ordersOf(b)[0].Status == orders.OrderPaid })
	r.lostPath.Store("")
	b.sees("#said", "Paid ¥17.90")
	b.sees(teamsOfTwo, "Join any team")
	b.click(teamsOfTwo + ".any") // a second click that comes after the answer
	require.Equal(t, "undefined", b.eval("sessionStorage.purchase"))
	require.Len(t, apptest.All[orders.Order](r.Client, "/orders"), 1)
	require.EqualValues(t, 1790, r.Ledger("")[0].Received)
}

// ordersOf returns the orders of a tab's buyer, oldest first.
func (r *rig) ordersOf(b tab) []orders.Order {
	return apptest.All[orders.Order](r.Client, "/orders?buyer_id="+b.eval("sessionStorage.buyer"))
}

// gaiwan is a flash sale at 59.00.
func gaiwan() promotion.Fields {
	f := apptest.FlashSale(apptest.T(0), apptest.T(time.Hour))
	f.Goods = []promotion.GoodsFields{{SKU: "GAIWAN", Price: 5900}}
	return f
}

func TestADoubleClickOnAnyButtonBuysOnce(t *testing.T) {
	r := newRig(t)
	p := r.Create(tea())
	r.Create(gaiwan())
	r.Buy(p, 0)
	b := open(t, fmt.Sprintf("%s/?team=%d&sku=TEA-250", r.url, r.Buy(p, 0).TeamID))
	for i, button := range []string{"#GAIWAN .buy", "#invitation button", "#TEA-250 .teams button", teamsOfThree + ".open", teamsOfTwo + ".any"} {
		again := b.press(button)
		again(2) // at once
		b.sees("#said", "Paid")
		again(3) // after the answer
		require.Equal(t, "true", b.eval("document.querySelector('dialog').open"), button)
		require.Len(t, r.ordersOf(b), i+1, button)
		b.reload()
	}
}

func TestASlowInvitationMovesNoButton(t *testing.T) {
	r := newRig(t)
	r.Create(gaiwan())
	r.slowPath.Store("/invitation")
	b := open(t, fmt.Sprintf("%s/?team=%d&sku=TEA-250", r.url, r.Buy(r.Create(tea()), 0).TeamID))
	const top = "document.querySelector('#GAIWAN .buy').getBoundingClientRect().top"
	b.sees("#GAIWAN", "Buy now")
	first := b.eval(top)
	b.sees("#invitation b", "¥9.90")
	require.Equal(t, first, b.eval(top))
}

func TestTheOutcomeOfAPaymentDecidesWhatTheBuyerHears(t *testing.T) {
	amend := func(r *rig, o orders.Order, amounts string) {
		r.Do("PATCH /orders/"+o.OrderNo, amounts).Is(http.StatusOK)
	}
	terminate := func(r *rig, o orders.Order) { r.Act(o.PromotionID, promotion.Terminate).Is(http.StatusOK) }
	lapse := func(r *rig, _ orders.Order) { r.At(45 * time.Minute) }
	const late, returning = "The order closed before your payment arrived", ", so we are returning your ¥17.90."
	for name, c := range map[string]struct {
		// The buyer's connection fails at this request, and meanwhile happens.
		lost, cut string
		meanwhile func(*rig, orders.Order)
		hears     string
		refunds   int
	}{
		"terminated": {cut: "/paid", meanwhile: terminate, hears: late + returning, refunds: 1},
		"timed out":  {cut: "/paid", meanwhile: lapse, hears: late + returning, refunds: 1},
		"paid twice": {cut: "/paid", meanwhile: func(r *rig, o orders.Order) { r.Pay(o) }, hears: "This order had been paid already" + returning, refunds: 1},
		"another amount": {
			cut: "/paid", meanwhile: func(r *rig, o orders.Order) { amend(r, o, `{"shipping_amount": 0}`) },
			hears: "The amount to pay changed while you were paying" + returning, refunds: 1,
		},
		"not recorded": {
			cut: "/paid", meanwhile: func(r *rig, o orders.Order) {
				r.PayCart("pay-"+o.OrderNo, r.Place(apptest.Checkout(r.Promotion(o.PromotionID), 0)))
			},
			hears: "We could not record your payment. Please contact us, and quote order-",
		},
		"accepted, and then cancelled": {
			lost: "/paid", meanwhile: func(r *rig, o orders.Order) { r.Cancel(o) },
			hears: "Paid ¥17.90 with shipping. Your order has been cancelled, so your money is being returned.", refunds: 1,
		},
		"never charged": {lost: "/checkout", meanwhile: lapse, hears: "This order can no longer be paid. You have not been charged."},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Create(tea())
			r.lostPath.Store(c.lost)
			r.cutPath.Store(c.cut)
			b := open(t, r.url)
			b.press(teamsOfTwo + ".open")
			b.sees("#said", "trying again")
			o := r.ordersOf(b)[0]
			c.meanwhile(r, o)
			r.lostPath.Store("")
			r.cutPath.Store("")
			b.reload()
			b.sees("#said", c.hears)
			require.Len(t, r.Refunds(o), c.refunds)
		})
	}
}

func TestABuyerSeesEachStateOfTheirOwnTeam(t *testing.T) {
	r := newRig(t)
	f := tea()
	f.TeamTTLSeconds = new(int64(600))
	p := r.Create(f)
	b := open(t, r.url)
	// stands checks the newest order, and that the page offers its link only while friends can join.
	stands := func(text string, hasLink bool) {
		t.Helper()
		b.refresh()
		b.sees(".bill", text)
		require.Equal(t, fmt.Sprint(hasLink), b.eval("document.querySelector('.bill .share').checkVisibility()"), text)
	}

	b.press(teamsOfThree + ".open")
	b.hears("It ships when team 1 is full.")
	stands("Needs 2 more in 00:", true)
	require.Empty(t, b.eval("document.querySelector('#TEA-250 .teams').innerText"), "an offer to join their own team")
	r.Act(p.ID, promotion.Pause).Is(http.StatusOK)
	stands("This team cannot be joined at the moment.", false)
	r.Act(p.ID, promotion.Resume).Is(http.StatusOK)
	r.Buy(p, 1)
	r.Place(apptest.Checkout(p, 1))
	stands("Every seat is taken, and 1 must still pay.", false)
	r.At(10 * time.Minute)
	stands("This team's time is up", false)
	r.At(12 * time.Minute)
	stands("Team 1 did not fill, so your money is being returned.", false)
	b.sees(teamsOfThree+".open", "Lead for ¥5.90")

	b.press(teamsOfThree + ".open")
	b.hears("It ships when team 2 is full.")
	r.Buy(p, 2)
	r.Cancel(r.ordersOf(b)[1]).Is(http.StatusOK)
	stands("Your order has been cancelled, so your money is being returned.", false)

	b.press("#TEA-250 .teams button")
	b.sees("#said", "It ships when team 2 is full.")
	r.Buy(p, 2)
	stands("It is on its way.", false)
	b.sees("#said", "Paid ¥15.90 with shipping. It is on its way.")
}

func TestThePageSaysWhileItCannotReachTheShop(t *testing.T) {
	r := newRig(t)
	b := open(t, fmt.Sprintf("%s/?team=%d&sku=TEA-250", r.url, r.Buy(r.Create(tea()), 0).TeamID))
	for _, path := range []string{"/products", "", "/invitation", ""} {
		r.cutPath.Store(path)
		b.refresh()
		testenv.Until(t, "the notice follows the connection", func() bool {
			return b.eval("document.querySelector('#offline')?.checkVisibility()") == fmt.Sprint(path != "")
		})
	}
}

func TestTheStorefrontSaysInABuyersWordsWhyItRefuses(t *testing.T) {
	r := newRig(t)
	f := tea()
	f.NewBuyersOnly, f.Goods[0].Quota = new(true), 6
	p := r.Create(f)
	r.Buy(p, 0)
	b := open(t, r.url)
	b.sees("#TEA-250", "only new buyers can join")
	b.freeze()
	own := apptest.Checkout(p, 0)
	own.BuyerID = b.eval("sessionStorage.buyer")

	unpaid := r.Place(own)
	b.click(teamsOfTwo + ".open")
	b.hears("have not paid for it")
	r.Cancel(unpaid).Is(http.StatusOK)

	var confirmed event
	confirmed.Data.BuyerID = own.BuyerID
	r.shop.pack(confirmed)
	b.click("#TEA-250 .teams button")
	b.hears("Only new buyers can join this team.")

	r.Buy(p, 0)
	b.click(teamsOfThree + ".open")
	b.hears("Too few are left to open a new team")
	r.Jump(time.Second) // The stock in a lookup may be a second old.
	open(t, r.url).sees(teamsOfThree+".open:disabled", "Too few left")

	r.outrank()
	b.click(teamsOfTwo + ".open")
	b.hears("A bigger sale has just begun")

	b.eval(`void import("/buy.js").then(({ buy }) => buy({ promotion_id: 99, sku: "TEA-250" }))`) // as from a page whose campaign has been deleted
	b.hears("Sorry, we cannot take this order. You have not been charged.")
}
