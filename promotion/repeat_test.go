package promotion_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func repeat(c apptest.Client, p promotion.Promotion, body any) apptest.Reply {
	return c.Do(fmt.Sprintf("POST /promotions/%d/repeat", p.ID), body)
}

func campaignsIn(r apptest.Reply) []promotion.Promotion {
	return apptest.Read[apptest.Page[promotion.Promotion]](r).Items
}

func TestARepeatMakesAFreshCopyForEachFiringInItsZone(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		f := apptest.FlashSale(at(2*hour), at(3*hour)) // 10:00 in Shanghai
		f.TimeZone, f.AnnounceAt, f.Metadata, f.Goods[0].Quota = new("Asia/Shanghai"), new(at(hour)), new(promotion.Metadata(`{"a":1}`)), 5
		p := n.Create(f)
		n.At(2 * hour)
		n.Buy(p, 0)
		asked := promotion.Repeat{Cron: "0 10,14 * * *; 30 20 * * *", Until: at(day + 2*hour), DryRun: true}
		require.Len(t, campaignsIn(repeat(n.Client, p, asked)), 3)
		require.Len(t, apptest.All[promotion.Promotion](n.Client, "/promotions"), 1)
		require.Zero(t, n.Promotion(p.ID).SeriesID)

		asked.DryRun = false
		once := n.WithHeader("Idempotency-Key", "daily")
		copies := campaignsIn(repeat(once, p, asked).Is(http.StatusOK))
		assert.Equal(t, copies, campaignsIn(repeat(once, p, asked)))
		repeat(once, copies[0], asked).Refused(http.StatusUnprocessableEntity, "idempotency_key_reused")
		for i, start := range []time.Duration{6 * hour, 12*hour + 30*minute, day + 2*hour} {
			want := p.Terms
			want.AnnounceAt, want.StartsAt, want.EndsAt = at(start-hour), at(start), at(start+hour)
			assert.Equal(t, want, copies[i].Terms)
		}

		n.At(3 * day) // and a copy of a copy joins the series, from now on
		assert.Equal(t, at(3*day+2*hour), campaignsIn(repeat(n.Client, copies[2], promotion.Repeat{Cron: "0 10 * * *", Count: 1}))[0].StartsAt)
		create(n, 4*day, 5*day)
		assert.Len(t, apptest.All[promotion.Promotion](n.Client, fmt.Sprint("/promotions?series_id=", p.ID)), 5)
	})
}

func TestARepeatThatCannotBeWholeMakesNothing(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		p := create(n, hour, 2*hour)
		other := apptest.Campaign(at(2*day), at(3*day))
		other.Goods[0].SKU = p.Goods[0].SKU
		inTheWay := n.Create(other)
		for body, field := range map[string]string{
			`{"cron": "0 1 * * *"}`: "count", `{"cron": "0 1 * * *", "count": 1, "until": "2041-01-01T00:00:00Z"}`: "count",
			`{"cron": "0 1 * * *", "count": 1001}`: "count", `{"cron": "0 0 1 1 1 ? 2041", "count": 2}`: "count",
			`{"cron": "0 1 * * *", "until": "2045-01-01T00:00:00Z"}`: "until", `{"cron": "0 1 * * *", "until": "2040-11-11T05:00:00Z"}`: "until",
			`{"cron": "daily", "count": 1}`: "cron",
		} {
			assert.Equal(t, field, repeat(n.Client, p, body).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field, body)
		}
		cause := repeat(n.Client, p, promotion.Repeat{Cron: "0 1 * * *", Count: 3}).Refused(http.StatusConflict, "sku_conflict")[0]
		assert.Equal(t, [2]int64{2, inTheWay.ID}, [2]int64{int64(cause.Row), cause.ConflictsWith})
		repeat(n.Client, p, promotion.Repeat{Cron: "*/30 * * * *", Count: 3}).Refused(http.StatusConflict, "sku_conflict")
		repeat(n.As(auth.Merchant, "m-2"), p, promotion.Repeat{Cron: "0 1 * * *", Count: 1}).Refused(http.StatusNotFound, "not_found")
		edit(n, p, promotion.Fields{Description: new(strings.Repeat("茶", 10_000))})
		assert.Contains(t, repeat(n.Client, p, promotion.Repeat{Cron: "0 1 * * *", Count: 1000}).Refused(http.StatusUnprocessableEntity, "invalid")[0].Message, "of this size")
		assert.Len(t, apptest.All[promotion.Promotion](n.Client, "/promotions"), 2)
		assert.Zero(t, n.Promotion(p.ID).SeriesID)
	})
}

func TestAPlatformSaleRepeatsWithoutItsEnrolments(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		f := apptest.Sale(promotion.FlashSale, at(10*hour), at(12*hour))
		f.AnnounceAt, f.EnrolUntil, f.MaxPricePercent = new(at(9*hour)), new(at(8*hour)), new(int64(80))
		sale := n.CreateSale(f)
		repeat(n.Client, n.Create(apptest.Enrolment(sale.PlatformSale)), promotion.Repeat{Cron: "0 10 * * *", Count: 1}).Refused(http.StatusConflict, "not_editable")
		n.Do("POST /platform-sales/1/repeat", promotion.Repeat{Cron: "0 10 * * *", Count: 2, DryRun: true}).Is(http.StatusOK)
		n.Do("POST /platform-sales/1/repeat", promotion.Repeat{Cron: "0 10 * * *", Count: 2}).Is(http.StatusOK)

		series := apptest.All[apptest.PlatformSale](n.Client, "/platform-sales?series_id=1")
		require.Len(t, series, 3)
		want := sale.SaleTerms
		want.EnrolUntil, want.AnnounceAt, want.StartsAt, want.EndsAt = at(2*day+8*hour), at(2*day+9*hour), at(2*day+10*hour), at(2*day+12*hour)
		assert.Equal(t, want, series[2].SaleTerms)
		assert.Equal(t, [2]int64{1, 0}, [2]int64{series[0].Campaigns.Total, series[2].Campaigns.Total})

		earlier := window(hour, 2*hour)
		earlier.Description = new(strings.Repeat("茶", 6000))
		assert.Equal(t, at(hour), apptest.Read[apptest.PlatformSale](moveSale(n, sale.ID, earlier)).EnrolUntil)
		cause := n.Do("POST /platform-sales/1/repeat", promotion.Repeat{Cron: "0 10 * * *", Count: 1000}).Refused(http.StatusUnprocessableEntity, "invalid")[0]
		assert.Contains(t, cause.Message, "of this size")
	})
}

type repeated struct {
	Items []struct {
		ID       int64
		StartsAt promotion.Time `json:"starts_at"`
		TimeZone string         `json:"time_zone"`
	}
	Skipped []promotion.Time
}

// eachRepeatable runs a test for campaigns and for platform sales. add creates one with some more fields, and returns its path.
func eachRepeatable(t *testing.T, test func(t *testing.T, n *apptest.Node, add func(c apptest.Client, fields string) string)) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		for path, own := range map[string]string{"/promotions": `"merchant_id": "m-1", `, "/platform-sales": ""} {
			test(t, n, func(c apptest.Client, fields string) string {
				reply := c.Do("POST "+path, fmt.Sprintf(`{"name": "Tea", "kind": "custom", %s%s}`, own, fields))
				return fmt.Sprint(path, "/", apptest.Read[struct{ ID int64 }](reply).ID)
			})
		}
	})
}

func TestARepeatAsksForAZoneIfTheTimesWereNotWrittenInTheDefault(t *testing.T) {
	const inBeijing = `"starts_at": "2040-11-11T10:00:00+08:00", "ends_at": "2040-11-11T11:00:00+08:00"`
	eachRepeatable(t, func(t *testing.T, n *apptest.Node, add func(apptest.Client, string) string) {
		ask := func(path, more string) apptest.Reply {
			return n.Do("POST "+path+"/repeat", `{"cron": "0 10,14,20 * * *", "count": 1`+more+`}`)
		}
		next := func(r apptest.Reply) string {
			first := apptest.Read[repeated](r).Items[0]
			return fmt.Sprint(first.StartsAt.Std().Format("15:04Z "), first.TimeZone)
		}
		path := add(n.Client, inBeijing)
		n.Do("PATCH "+path, `{"version": 1, "name": "Sent back", "time_zone": "UTC"}`).Is(http.StatusOK)
		assert.Equal(t, "time_zone", invalidField(ask(path, "")))
		assert.Equal(t, "time_zone", invalidField(ask(path, `, "time_zone": "Beijing"`)))
		assert.Equal(t, "06:00Z Asia/Shanghai", next(ask(path, `, "time_zone": "Asia/Shanghai", "dry_run": true`)))
		n.Do("PATCH "+path, `{"version": 2, "time_zone": "Asia/Shanghai"}`).Is(http.StatusOK)
		assert.Equal(t, "06:00Z Asia/Shanghai", next(ask(path, "")))

		assert.Equal(t, "06:00Z Asia/Shanghai", next(ask(add(n.Peer("time-zone", "Asia/Shanghai").Client, inBeijing), "")))
		assert.Equal(t, "time_zone", invalidField(ask(add(n.Peer("time-zone", "Asia/Tokyo").Client, inBeijing), "")))
		assert.Equal(t, "10:00Z UTC", next(ask(add(n.Client, inBeijing+`, "time_zone": "UTC"`), "")))
		assert.Equal(t, "10:00Z UTC", next(ask(add(n.Client, `"ends_at": "2040-11-11T03:00:00Z"`), "")))
	})
}

func TestARepeatAsksForAZoneIfLaterTimesAreNotWrittenInTheDefault(t *testing.T) {
	const inUTC, until = `"starts_at": "2040-11-11T10:00:00Z", "ends_at": "2040-11-11T11:00:00Z"`, `"until": "2040-11-12T23:59:59+08:00"`
	eachRepeatable(t, func(t *testing.T, n *apptest.Node, add func(apptest.Client, string) string) {
		ask := func(path, end string) apptest.Reply {
			return n.Do("POST "+path+"/repeat", `{"cron": "0 10 * * *", "dry_run": true, `+end+`}`)
		}
		path, chosen := add(n.Client, inUTC), add(n.Client, inUTC+`, "time_zone": "Asia/Tokyo"`)
		assert.Equal(t, "time_zone", invalidField(ask(path, until)))
		ask(path, until+`, "time_zone": "UTC"`).Is(http.StatusOK)

		for _, edited := range []string{path, chosen} {
			n.Do("PATCH "+edited, `{"version": 1, "ends_at": "2040-11-11T20:00:00+08:00"}`).Is(http.StatusOK)
		}
		assert.Equal(t, "time_zone", invalidField(ask(path, `"count": 1`)))
		ask(chosen, until).Is(http.StatusOK)
	})
}

func TestAnEditOfTheZoneAloneConfirmsIt(t *testing.T) {
	eachRepeatable(t, func(t *testing.T, n *apptest.Node, add func(apptest.Client, string) string) {
		path, daily := add(n.Client, `"ends_at": "2040-11-11T11:00:00+08:00"`), promotion.Repeat{Cron: "@daily", Count: 1}
		sendBack(t, n, path)("").Is(http.StatusOK)
		assert.Equal(t, "time_zone", invalidField(n.Do("POST "+path+"/repeat", daily)))
		version := apptest.Read[struct{ Version int64 }](n.Do("GET " + path)).Version
		n.Do("PATCH "+path, fmt.Sprintf(`{"version": %d, "time_zone": "UTC"}`, version)).Is(http.StatusOK)
		n.Do("POST "+path+"/repeat", daily).Is(http.StatusOK)
	})
}

func TestAnExportDoesNotMakeUTCAChosenZone(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		p := campaignIn(n.Do("POST /promotions", `{"merchant_id": "m-1", "name": "Tea", "kind": "custom", "ends_at": "2040-11-11T11:00:00+08:00"}`))
		file := n.Do("GET /promotions/export").Body.String()
		n.Do("POST /promotions/import", file).Is(http.StatusOK)
		copied := campaignsIn(n.Do("POST /promotions/import", strings.Replace(file, "id,", "#id,", 1)))[0]
		for _, original := range []promotion.Promotion{p, copied} {
			assert.Equal(t, "time_zone", invalidField(repeat(n.Client, original, promotion.Repeat{Cron: "0 10 * * *", Count: 1})))
		}
	})
}

func TestARepeatAsksForAZoneIfASheetGaveOnlyOffsets(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		p := campaignsIn(n.Do("POST /promotions/import?merchant_id=m-1", "name,sku,price,team_size,ends_at\nTea,T,1,2,2040-11-11T11:00:00+08:00"))[0]
		assert.Equal(t, "time_zone", invalidField(repeat(n.Client, p, promotion.Repeat{Cron: "0 10 * * *", Count: 1})))
	})
}

func TestARepeatSkipsTheStartsThatItsSeriesHas(t *testing.T) {
	eachRepeatable(t, func(t *testing.T, n *apptest.Node, add func(apptest.Client, string) string) {
		path := add(n.Client, fmt.Sprintf(`"ends_at": %q`, at(hour)))
		ask := func(count int64, dryRun bool) repeated {
			return apptest.Read[repeated](n.Do("POST "+path+"/repeat", promotion.Repeat{Cron: "@daily", Count: count, DryRun: dryRun}))
		}
		var twins [2]repeated
		together(func() { twins[0] = ask(2, false) }, func() { twins[1] = ask(2, false) })
		assert.ElementsMatch(t, [][]promotion.Time{{}, {at(day), at(2 * day)}}, [][]promotion.Time{twins[0].Skipped, twins[1].Skipped})
		assert.Len(t, append(twins[0].Items, twins[1].Items...), 2)
		for _, dryRun := range []bool{true, false} {
			more := ask(3, dryRun)
			require.Len(t, more.Items, 1)
			assert.Equal(t, []promotion.Time{at(day), at(2 * day), at(3 * day)}, append(more.Skipped, more.Items[0].StartsAt))
		}
		assert.Contains(t, n.Do("POST "+path+"/repeat", `{"cron": "@daily", "count": 3}`).Body.String(), `"items":[]`)
	})
}
