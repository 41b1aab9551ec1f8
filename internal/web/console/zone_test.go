package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

// export is what a list's button for a CSV file gives, with the filter as the page has filled it in.
func (v visitor) export(list reply) string {
	v.t.Helper()
	filter := list.form()
	filter.Set("format", "csv")
	return v.get(list.find(`id="export-csv" formaction="([^"]+)"`) + "?" + filter.Encode()).is(http.StatusOK).Body.String()
}

func TestACampaignsTabsShowFilterAndExportInItsZone(t *testing.T) {
	s := oneSite(t)
	s.trade() // at 15:00 and 17:00 in the campaign's UTC, which in Shanghai are on two days
	v := s.signedIn(auth.Ops).inShanghai()
	for tab, rows := range map[string]int{"orders": 5, "payments": 4, "refunds": 4} {
		list := v.get("/campaigns/1/"+tab+"?from=2040-11-11&to=2040-11-11").says("Times are in UTC.", "2040-11-11 17:00")
		assert.Equal(t, rows, strings.Count(list.Body.String(), "<tr id="), tab)
		v.get("/campaigns/1/" + tab + "?from=2040-11-12").says("No " + tab + " here")
		assert.Equal(t, rows, strings.Count(v.export(list), ",UTC"), tab)
	}
}

func TestAListOfManyCampaignsHasOneZone(t *testing.T) {
	s := oneSite(t)
	f := apptest.Campaign(apptest.T(20*time.Hour), apptest.T(22*time.Hour))
	f.TimeZone = new("America/New_York")
	s.Create(f)
	s.Do("POST /platform-sales", fmt.Sprintf(`{"name": "Evening", "kind": "flash_sale", "time_zone": "America/New_York", "starts_at": %q, "ends_at": %q}`,
		f.StartsAt.Std().Format(time.RFC3339), f.EndsAt.Std().Format(time.RFC3339))).Is(http.StatusCreated)
	v := s.signedIn(auth.Ops).inShanghai()
	for _, path := range []string{"/campaigns?from=2040-11-12&to=2040-11-12", "/search?find=tea", "/campaigns/shift?id=1", "/review?campaign=1", "/platform-sales"} {
		page := v.get(path).says("2040-11-12 04:00", "Times are in Asia/Shanghai.")
		assert.NotContains(t, page.text(), "15:00", path)
	}
}

func TestAScheduleAndItsRunsAreInTheZoneOfItsCron(t *testing.T) {
	s := oneSite(t)
	s.Do("PUT /executors/reports", fmt.Sprintf(`{"urls": [%q]}`, s.receiver())).Is(http.StatusCreated)
	s.Do("PUT /schedules/daily", `{"executor": "reports", "cron": "30 9 * * *", "time_zone": "Europe/London"}`).Is(http.StatusCreated)
	s.At(10 * time.Hour)
	v := s.signedIn(auth.Ops).inShanghai()
	page := v.get("/schedule?name=daily").says("Next firings 2040-11-12 09:30", "Times are in Europe/London.")
	v.get(page.find(`href="(/run\?[^"]+)"`)).says("Planned 2040-11-11 09:30", "Times are in Europe/London.")
}

func TestAnExportObeysAFilterThatIsTypedAndNotYetApplied(t *testing.T) {
	s := slowSite(t)
	for _, merchant := range []string{"m-1", "m-2"} {
		f := apptest.Campaign(apptest.T(0), apptest.T(day))
		f.MerchantID = &merchant
		s.Cancel(s.Buy(s.Create(f), 0)).Is(http.StatusOK)
	}
	b := s.browseAs(s.user("ops", auth.Ops))
	for _, list := range []string{"/campaigns", "/orders", "/payments", "/refunds"} {
		b.open(list)
		b.fill("merchant_id", "m-1")
		sheet := b.download("#export-csv")
		assert.Contains(t, sheet, "m-1", list)
		assert.NotContains(t, sheet, "m-2", list)
	}

	// What a link has filtered by counts too, and Enter still filters.
	b.open("/campaigns?" + url.Values{"sku": {"none"}}.Encode())
	require.NotContains(t, b.download("#export-csv"), "m-1")
	b.click(input("q"))
	b.load(chromedp.KeyEvent(kb.Enter))
	b.sees("main", "No campaigns here")
}
