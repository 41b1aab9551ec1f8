package console_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/promotion"
)

var pictures = flag.String("pictures", "", "a `folder` for a picture of every page, in each language and at each width")

// tour shows every page in a browser, and those that only a form leads to.
func (h *shop) tour(b browser, look func(name string)) {
	for _, page := range h.pages() {
		if status := b.open(page[1]); page[0] != "failure" {
			require.Equal(h.t, http.StatusOK, status, page[1])
		}
		look(page[0])
	}

	b.open("/campaigns")
	b.click(`[name=id][value="1"]`)
	b.click(`[name=id][value="6"]`)
	b.follow(".selected button")
	b.fill("by", "90", "reason", "Stock is late"+h.mark)
	b.follow("#preview")
	look("shift")
	h.Do("POST /promotions/shift", `{"ids": [1], "ends_by_seconds": -1}`).Is(http.StatusOK)
	b.follow("#preview")
	look("overtaken")

	b.open("/order/return?no=" + url.QueryEscape(h.returned))
	b.fill("amount", "0.01")
	b.loseReply("#save")
	b.back()
	b.until(`!!document.getElementById("sent")`)
	look("sent")

	b.open("/campaigns/7/edit")
	b.fill("starts_at", "2027-11-11 23:00", "goods[0].quota", "0")
	require.Equal(h.t, http.StatusUnprocessableEntity, b.follow("#save"))
	look("refused")

	b.open("/campaigns/6/edit")
	theirs := h.Promotion(h.ID(6))
	h.Edit(theirs, promotion.Fields{Title: new(fmt.Sprint("Harvest ", theirs.Version))}).Is(http.StatusOK)
	b.fill("title", "New rice"+h.mark)
	b.follow("#save")
	look("clash")

	quoted := func(text string) string { return `"` + strings.ReplaceAll(text+h.mark, `"`, `""`) + `"` }
	const header = "id,version,merchant_id,name,sku,price,team_size,starts_at,ends_at\n"
	b.open("/import")
	b.preview(header + fmt.Sprintf("6,%d,,", theirs.Version+1) + quoted("五常大米, 新米") + "," + quoted("RICE-10") + ",95,,,\n" +
		",," + quoted("orchard") + "," + quoted("Winter pears") + "," + quoted("PEAR-3") + ",19.90,2,2027-12-01 10:00,2027-12-08 10:00\n")
	require.True(h.t, eval[bool](b, `!!document.getElementById("confirm")`), b.text("#outcome"))
	look("preview")
	b.preview(header + ",,orchard,Pears,PEAR-3," + quoted("cheap") + ",2,03/04/2028 10:00,2028-05-01 10:00\n")
	look("cellErrors")

	b.menu(`[action="/sign-out"] button`)
	look("sign-in")
}

func TestTheTourMissesNoPage(t *testing.T) {
	s, missed := oneSite(t), routes(t)
	for _, page := range new(shop).pages() {
		seen := httptest.NewRequest(http.MethodGet, page[1], nil)
		s.Handler.ServeHTTP(httptest.NewRecorder(), seen) // This sets its Pattern. The node's own handler also shows that the API hides no page.
		missed = slices.DeleteFunc(missed, func(pattern string) bool { return pattern == seen.Pattern || !strings.HasPrefix(pattern, "GET") })
	}
	require.ElementsMatch(t, []string{"GET /sign-in", "GET /sign-in/link", "GET /language/{tag}", "GET /campaigns/shift", "GET /campaigns/{id}/exports/{list}", "GET /exports/{list}",
		"GET /exports/statements", "GET /exports/statement-entries", "GET /import/template", "GET /export"}, missed)
}

// One tour in each language serves all three checks, since loading the pages is what takes the time.
func TestEveryPageFitsItsScreenNamesItsControlsAndShowsMarkupAsText(t *testing.T) {
	t.Parallel()
	for language, mark := range map[string]string{"en": `'"></title></textarea><i class=leak>&lt;`, "zh": ""} {
		t.Run(language, func(t *testing.T) {
			teams := 0
			if *pictures != "" {
				mark, teams = "", 84
			}
			h := slowSite(t).stock(mark, teams)
			b := h.browseAs(h.user("admin"+mark, auth.Admin))
			b.setCookie("pintuan_language", language)
			widths := []int64{1280, 360}
			h.tour(b, func(page string) {
				assert.Empty(t, eval[[]string](b, `[...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
					.filter(e => !e.labels.length && !e.ariaLabel).map(e => e.name)`), "%s has inputs with no label", page)
				if mark != "" {
					b.showsAsText(mark, page)
				}
				for i, width := range widths {
					if i > 0 {
						b.do(chromedp.EmulateViewport(width, 800))
						b.until(fmt.Sprint("innerWidth === ", width))
					}
					assert.Empty(t, eval[[]string](b, `[...document.querySelectorAll("html, .card")]
						.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.className || e.tagName)`), "%s scrolls sideways at %d", page, width)
					if *pictures != "" {
						b.photograph(fmt.Sprintf("%s-%d-%s", language, width, page), (language == "en") == (width == 360))
					}
				}
				slices.Reverse(widths) // The next page loads at the width at which this one ended.
			})
		})
	}
}

// showsAsText checks that the markup in the shop's names has made no element, and that a page with such names shows it.
func (b browser) showsAsText(mark, page string) {
	assert.Zero(b.t, eval[int](b, `document.querySelectorAll(".leak").length`), page)
	if !slices.Contains([]string{"health", "tasks", "webhooks", "account", "import", "failure", "cellErrors", "sign-in", "ledger", "sold out", "refusals", "new platform sale", "chat"}, page) {
		shown := eval[string](b, `[document.querySelector("main").innerText, ...[...document.querySelectorAll("input")].map(i => i.value)].join()`)
		assert.Contains(b.t, shown, mark, page)
	}
}

func (b browser) photograph(name string, dark bool) {
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if dark {
		scheme.Value = "dark"
	}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme}})
	require.NoError(b.t, err)
	require.NoError(b.t, os.WriteFile(filepath.Join(*pictures, name+".png"), run(b, chromedp.FullScreenshot(100)), 0o600))
}
