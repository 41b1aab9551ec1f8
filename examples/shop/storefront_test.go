package main

import (
	"fmt"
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

func TestTheStorefrontChangesItsPriceByItselfAndOffersTeamsToJoin(t *testing.T) {
	r := newRig(t)
	window, closeWindow := chromedp.NewContext(chromium.Context(t), chromedp.WithNewBrowserContext())
	defer closeWindow()
	sees := func(id, text string) {
		t.Helper()
		testenv.Until(t, id+" says "+text, func() bool {
			seen, err := chromedp.Run(window, chromedp.Evaluate[bool](fmt.Sprintf("document.getElementById(%q)?.innerText.includes(%q) === true", id, text)))
			require.NoError(t, err)
			return seen
		})
	}
	click := func(selector string) {
		_, err := chromedp.Run(window, chromedp.Evaluate[bool](fmt.Sprintf("(document.querySelector(%q).click(), true)", selector)))
		require.NoError(t, err)
	}
	teams, quick := apptest.Campaign(apptest.T(0), apptest.T(time.Hour)), apptest.FlashSale(apptest.T(4*time.Second), apptest.T(time.Hour))
	teams.Goods[0].SKU, teams.Name = "TEA-250", new("<i>Tea</i>")
	quick.Goods, quick.AnnounceAt = []promotion.GoodsFields{{SKU: "GAIWAN", Price: 5900, Quota: 1}}, new(apptest.T(0))
	leader := r.Buy(r.Create(teams), 0)
	r.Create(quick)

	require.NoError(t, chromedp.Do(window, chromedp.Navigate(r.url)))
	sees("GAIWAN", "¥129.00\n\n¥59.00 in 00:00:0")
	r.lost.Store(1000) // so that no answer brings the new price
	sees("GAIWAN", "¥59.00 ¥129.00")
	r.Jump(4 * time.Second)
	r.lost.Store(0)
	click("#GAIWAN .buy")
	sees("said", "Paid ¥67.00 with shipping. It is on its way.")
	r.Jump(5 * time.Second) // The stock in a lookup may be a second old.
	sees("GAIWAN", "sold out")

	sees("TEA-250", "<i>Tea</i>")
	sees("TEA-250", "Join team 1 · needs 1")
	click("#TEA-250 .teams button")
	sees("said", "when team 1 is full")
	require.Equal(t, orders.OrderConfirmed, r.Order(leader).Status)
}
