package console_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

func (b browser) comesToHave(name, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.querySelector(%q)?.value === %q`, input(name), value))
}

func TestWhatAScriptFillsInComesBackToo(t *testing.T) {
	s := slowSite(t)
	b := s.browseAs(s.user("merchant", auth.Merchant, "m-1"))
	b.open("/campaigns/new")
	b.fill("name", "Tea", "ends_at", "2041-01-02 10:00", "goods[0].sku", "TEA", "goods[0].price", "9.90")
	eval[bool](b, `{
		const picker = document.querySelector("[name=starts_at] + .picker");
		picker.value = "2041-01-01T10:00";
		picker.dispatchEvent(new Event("change", { bubbles: true })) }`)
	b.open("/account")
	b.back()
	b.comesToHave("starts_at", "2041-01-01 10:00")
	b.follow("#save")
	require.Equal(t, "2041-01-01T02:00:00.000Z", s.Promotion(1).StartsAt.String())

	// On a phone, the list has "Select all", and its filters unfold.
	s.Create(apptest.Campaign(apptest.T(day), apptest.T(2*day)))
	b.do(chromedp.EmulateViewport(360, 800))
	b.open("/campaigns")
	require.False(t, eval[bool](b, `document.querySelector("[name=from]").checkVisibility()`))
	b.click(".unfold")
	require.True(t, eval[bool](b, `document.querySelector("[name=from]").checkVisibility()`))
	b.click("[data-all]")
	b.open("/account")
	b.back()
	b.until(`document.querySelectorAll("[name=id]:checked").length === 2`)
}

func TestBackBringsTheFormAsTypedAfterTheNetworkFails(t *testing.T) {
	s := slowSite(t)
	var down atomic.Bool
	console := s.console
	s.console = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		console.ServeHTTP(w, r)
	})
	b := s.browseAs(s.user("merchant", auth.Merchant, "m-1"))
	failToSave := func(name string) {
		b.fill("name", name)
		down.Store(true)
		b.click("#save")
		b.until(`location.protocol === "chrome-error:"`)
		down.Store(false)
		b.back()
		b.comesToHave("name", name)
	}
	b.open("/campaigns/new")
	b.fill("ends_at", "next week", "goods[0].sku", "TEA", "goods[0].price", "9.90")
	failToSave("An hour's work")

	// The form is refused, and its correction then fails to arrive.
	require.Equal(t, http.StatusUnprocessableEntity, b.follow("#save"))
	b.fill("ends_at", "2041-01-01 10:00")
	failToSave("Two hours' work")
	b.follow("#save")
	require.Equal(t, "Two hours' work", s.Promotion(1).Name)
}
