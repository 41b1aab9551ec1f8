package console_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

var (
	figurePattern = regexp.MustCompile(`<a (?:class="[^"]*" )?(?:id="([\w-]+)" )?href="(/(?:payments|teams|sold-out|refusals)[^"]*)"[^>]*>(?:<rect[^>]*><title>[^<]*?· ([^ ]+) [^<]*|([^<]+))`)
	cellPattern   = regexp.MustCompile(`<td class="figure">([^<]+)</td>`)
	notDigit      = regexp.MustCompile(`\D`)
)

// digits reads a count, or an amount in minor units.
func digits(text string) int {
	n, _ := strconv.Atoi(notDigit.ReplaceAllString(html.UnescapeString(text), "")) // An empty text is 0.
	return n
}

// followFigures checks that each figure of a page is the count or the sum of the rows that it leads to. It returns how many figures there are.
func followFigures(v visitor, path string) (figures int) {
	for _, m := range figurePattern.FindAllStringSubmatch(v.get(path).is(http.StatusOK).main(), -1) {
		id, link, figure := m[1], html.UnescapeString(m[2]), m[3]+m[4]
		list, sum := v.get(link).is(http.StatusOK), 0
		rows := strings.Count(list.main(), "</tr>") - strings.Count(list.main(), "</thead>")
		for _, cell := range cellPattern.FindAllStringSubmatch(list.main(), -1) {
			sum += digits(cell[1])
		}
		switch id {
		case "average":
			continue
		case "orders", "forming", "succeeded", "sold-out-count":
			sum = rows
		}
		assert.Equal(v.t, digits(figure), sum, "%s leads to %s", path, link)
		if rows > 0 {
			assert.Contains(v.t, list.find(`(?s)id="totals">(.*?)</p>`), figure, link)
		}
		figures++
	}
	return figures
}

func TestEachLiveFigureLeadsToRowsThatAddUpToIt(t *testing.T) {
	testenv.Slow(t)
	eachSite(t, func(t *testing.T, s site) {
		terms := apptest.Sale(promotion.GroupBuy, apptest.T(15*time.Hour), apptest.T(20*time.Hour))
		terms.TimeZone = new("Europe/Paris")
		enrolment, dollars := apptest.Enrolment(s.CreateSale(terms).PlatformSale), apptest.FlashSale(apptest.T(0), apptest.T(day))
		dollars.MerchantID, dollars.Currency, dollars.Name, dollars.Goods[0].Quota = new("m-2"), new("USD"), new("Imported coffee"), 2
		enrolled, everyday, imported := s.Create(enrolment), s.Create(apptest.Campaign(apptest.T(0), apptest.T(day))), s.Create(dollars)
		for _, at := range []time.Duration{15*time.Hour + 50*time.Minute, 16 * time.Hour, 17*time.Hour + 30*time.Minute} { // The day in Shanghai begins at 16:00.
			s.At(at)
			s.Buy(enrolled, s.Buy(enrolled, 0).TeamID)
			s.Buy(everyday, 0)
		}
		s.Buy(imported, 0)
		s.Buy(imported, 0)
		s.Do("POST /orders", apptest.Checkout(imported, 0)).Refused(http.StatusConflict, "sold_out")
		s.Do("POST /orders", apptest.Checkout(enrolled, 999)).Refused(http.StatusConflict, "team_not_joinable")
		require.NoError(t, s.Live.StoreRefusals(t.Context()))

		inShanghai := func(v visitor) visitor {
			return v.with("Cookie", v.header.Get("Cookie")+"; pintuan_zone=Asia/Shanghai")
		}
		ops, merchant := inShanghai(s.signedIn(auth.Ops)), inShanghai(s.signedIn(auth.Merchant, "m-1"))
		ops.get("/").says("2040-11-12 · Asia/Shanghai", "Paid today CN¥59.40 $19.80 Orders: 2", "Teams forming 3 Teams succeeded 2", "Sold out 1 Imported coffee 01:30")
		assert.Equal(t, 13, followFigures(ops, "/"))
		assert.Equal(t, 11, followFigures(ops, "/wall?currency=USD"))
		assert.Equal(t, 11, followFigures(merchant, "/"))
		assert.Equal(t, 11, followFigures(merchant, "/platform-sales/1"))
		ops.get("/wall?platform_sale_id=1").says("Double 11", "Paid in this sale CN¥59.40", "Teams succeeded 3")
		ops.get("/wall?platform_sale_id=none").is(http.StatusNotFound)
		ops.get(fmt.Sprint("/campaigns/", imported.ID)).says("Sold out by admin", imported.Goods[0].SKU+" · Units: 2")
		for _, path := range []string{"/", "/?currency=USD", "/wall", "/sold-out", "/refusals", "/teams"} {
			assert.NotRegexp(t, `m-2|Imported|\$|sold_out`, merchant.get(path).is(http.StatusOK).text(), path)
		}
	})
}

var attentionPattern = regexp.MustCompile(`id="attention-(\w+)".*? href="([^"]+)">(\d+)<`)

func TestEachCountOfWhatNeedsAttentionLeadsToItsRows(t *testing.T) {
	testenv.Slow(t)
	eachSite(t, func(t *testing.T, s site) {
		sale, later := s.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(0), apptest.T(5*day))), s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(5*day), apptest.T(6*day)))
		enrolled, everyday, missed := apptest.Enrolment(sale.PlatformSale), apptest.Campaign(apptest.T(0), apptest.T(5*day)), apptest.Campaign(apptest.T(time.Hour), apptest.T(2*time.Hour))
		everyday.MerchantID, missed.MerchantID = new("m-2"), new("m-2")
		for _, p := range []promotion.Promotion{s.Create(enrolled), s.Create(everyday), s.Create(apptest.Campaign(apptest.T(0), apptest.T(5*day)))} {
			s.Cancel(s.Buy(p, 0)).Is(http.StatusOK)
		}
		s.Do("POST /refunds/1/result", `{"succeeded": false}`).Is(http.StatusOK)
		s.Create(missed)
		s.As(auth.Merchant, "m-1").Create(apptest.Enrolment(later.PlatformSale))
		s.At(2 * day)
		s.killTask("restock", "TEA", s.receiver()+"/broken")

		counts := func(v visitor, path string) map[string]int {
			all := map[string]int{}
			for _, m := range attentionPattern.FindAllStringSubmatch(v.get(path).main(), -1) {
				all[m[1]] = digits(m[3])
				assert.Equal(t, all[m[1]], strings.Count(v.get(html.UnescapeString(m[2])).main(), "<tr id="), m[2])
			}
			return all
		}
		ops := s.signedIn(auth.Viewer)
		assert.Equal(t, map[string]int{"refunds_failed": 1, "refunds_overdue": 2, "missed": 1, "awaiting_review": 1, "dead_tasks": 1}, counts(ops, "/"))
		assert.Equal(t, map[string]int{"refunds_failed": 1}, counts(ops, "/platform-sales/1"))
		assert.Equal(t, map[string]int{"refunds_failed": 1, "refunds_overdue": 1, "awaiting_review": 1}, counts(s.signedIn(auth.Merchant, "m-1"), "/"))
		assert.Equal(t, map[string]int{"refunds_overdue": 1, "missed": 1}, counts(s.signedIn(auth.Merchant, "m-2"), "/"))
	})
}

func TestTheLastBarOfARunningSaleIsPale(t *testing.T) {
	s := oneSite(t)
	p := s.Create(apptest.Enrolment(s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(time.Hour))).PlatformSale))
	s.At(59 * time.Minute)
	s.Buy(p, 0)
	v := s.signedIn(auth.Viewer)
	assert.Equal(t, 2, strings.Count(v.get("/platform-sales/1").main(), "unfinished"), "one in each chart")
	s.At(time.Hour)
	assert.NotContains(t, v.get("/platform-sales/1").main(), "unfinished")
}

func TestOldWaysToTheCampaignsStillLeadToThem(t *testing.T) {
	s := oneSite(t)
	s.teas()
	v := s.signedIn(auth.Ops)
	v.get("/").says("Nothing has been paid yet", "Nothing needs attention")
	v.next(v.get("/?state=scheduled&q=tea")).says("Campaigns", "Tea #1")
	v.get(v.get("/campaigns/new").find(`href="([^"]*)">Cancel<`)).says("Tea #1")
}

func TestALongListIsAddedUpOnlyOnRequest(t *testing.T) {
	s := oneSite(t)
	s.Buy(s.Create(apptest.FlashSale(apptest.T(0), apptest.T(day))), 0)
	require.NoError(t, s.DB.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
		INSERT INTO payments (id, order_id, amount, received_at, promotion_id, merchant_id, currency)
		SELECT i, order_id, 10, received_at, promotion_id, merchant_id, currency FROM payments, n`).Error)
	v := s.signedIn(auth.Ops)
	v.get("/orders").says("Rows: 1 · CN¥9.90", "#1 · m-1")
	v.get("/payments?payment_id=7").says("Rows: 1 · CN¥0.10")
	link := v.get("/payments").says("added up only when you ask").find(`id="add-up" href="(.*?)"`)
	assert.NotContains(t, v.get("/payments"+link).says("Rows: 5,001 · CN¥509.90").main(), `id="live"`)
}

func TestAWallUpdatesInPlaceAndWarnsWhileItCannot(t *testing.T) {
	s := slowSite(t)
	p := s.Create(apptest.FlashSale(apptest.T(0), apptest.T(day)))
	s.Buy(p, 0)
	b := s.browseAs(s.user("wall", auth.Viewer))
	b.open("/wall")
	eval[bool](b, `window.first = document.getElementById("amount"), window.answer = fetch, window.fetch = () => Promise.reject(), true`)
	b.comesToSee(".pulse", "Not updating")
	b.sees("#stale", "stopped updating")

	s.Buy(p, 0)
	s.Jump(time.Minute)
	eval[bool](b, `window.fetch = answer, true`)
	b.comesToSee("#amount", "19.80")
	b.until(`document.getElementById("stale").hidden && first.isConnected`)
}
