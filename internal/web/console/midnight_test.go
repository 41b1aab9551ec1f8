package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

func TestADayWithNoMidnightOrTwoStartsAtItsFirstInstant(t *testing.T) {
	for zone, first := range map[string]string{"America/Santiago": "2041-09-08T01:00:00-03:00", "America/Havana": "2041-11-03T00:00:00-04:00"} {
		t.Run(zone, func(t *testing.T) {
			s := oneSite(t)
			start, err := time.Parse(time.RFC3339, first)
			require.NoError(t, err)
			date := func(after int) string { return start.AddDate(0, 0, after).Format(time.DateOnly) }
			since := start.Sub(apptest.Epoch)
			named := func(name string, from, to time.Duration) int64 {
				f := apptest.FlashSale(apptest.T(since+from), apptest.T(since+to))
				f.Name, f.TimeZone = &name, &zone
				return s.Create(f).ID
			}
			eve, morning := named("Eve", -30*time.Minute, 0), named("Morning", 0, 30*time.Minute)
			s.At(since - time.Millisecond)
			s.Buy(s.Promotion(eve), 0)
			s.At(since)
			s.Buy(s.Promotion(morning), 0)
			s.Buy(s.Promotion(morning), 0)
			v := s.signedIn(auth.Ops)
			v = v.with("Cookie", v.header.Get("Cookie")+"; pintuan_zone="+zone)

			for _, query := range []string{"", "?from=" + date(-1) + "&to=" + date(0)} {
				ledger := v.get("/ledger"+query).says("Total CNY CN¥29.70", date(0)+" CN¥19.80", date(-1)+" CN¥9.90")
				assert.Equal(t, 2, strings.Count(ledger.Body.String(), `<tr id="day-`))
			}
			for after, want := range map[int]struct {
				orders         int
				sum, in, other string
			}{-1: {1, "CN¥9.90", "Eve", "Morning"}, 0: {2, "CN¥19.80", "Morning", "Eve"}} {
				days := "?from=" + date(after) + "&to=" + date(after)
				v.get("/ledger" + days).is(http.StatusOK).says("Total CNY " + want.sum)
				v.get("/statements" + days).is(http.StatusOK).says(want.sum)
				assert.Equal(t, want.orders, strings.Count(v.get("/payments"+days).is(http.StatusOK).Body.String(), "<tr id="), days)
				assert.Equal(t, want.orders, strings.Count(v.get("/exports/orders"+days).is(http.StatusOK).Body.String(), "CNY"), days)
				for _, path := range []string{"/campaigns" + days, "/calendar?span=day&day=" + date(after)} {
					assert.NotContains(t, v.get(path).is(http.StatusOK).says(want.in).text(), want.other, path)
				}
			}
			v.get("/calendar?span=week&day="+date(0)).says(date(0)+" → "+date(6), "Sun "+date(0)[5:]+" Mon "+date(1)[5:])

			s.Jump(since - 3*day)
			original := named("Daily", -2*day, -2*day+time.Minute)
			v.post(fmt.Sprintf("/campaigns/%d/repeat", original), url.Values{"clock_times": {"23:30"}, "until": {date(0)}, "time_zone": {zone}}).
				is(http.StatusOK).says(date(0) + " 23:30")
		})
	}
}
