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
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(url)))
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

	stranger := open(t, r.url)
	stranger.sees(teamsOfThree+".any", "Join any team")
	stranger.click(teamsOfThree + ".any")
	stranger.hears("Paid ¥15.90 with shipping. It ships when team 1 is full.")

	r.outrank()
	friend := open(t, leader.eval("document.querySelector('#TEA-250 .share a').href"))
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
	b.sees("#said", "Paid ¥17.90")
	b.sees(teamsOfTwo, "Join any team")
	b.click(teamsOfTwo + ".any") // a second click that comes after the answer
	require.Equal(t, "undefined", b.eval("sessionStorage.purchase"))
	require.Len(t, apptest.All[orders.Order](r.Client, "/orders"), 1)
	require.EqualValues(t, 1790, r.Ledger("")[0].Received)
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
}
