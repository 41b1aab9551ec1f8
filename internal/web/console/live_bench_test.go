package console_test

import (
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

var paidToday = flag.Int("paid", 1_000_000, "how many paid orders BenchmarkLive has")

// BenchmarkLive makes the live page at 22:00, from the request to the last byte of HTML. Before each
// refresh, three seconds pass, in which 4,500 more orders are paid. So no refresh is served from the last one's figures.
func BenchmarkLive(b *testing.B) {
	for _, database := range []string{"sqlite", "mysql"} {
		b.Run(database, func(b *testing.B) {
			d := &busyDay{site: newSite(b, testenv.Stores[database](b)), now: 22 * time.Hour}
			d.open()
			d.pay(*paidToday, 22*time.Hour)
			ops, merchant := d.signedIn(auth.Ops), d.signedIn(auth.Merchant, "m-1")
			b.Run("the first on a node", func(b *testing.B) {
				for b.Loop() {
					ops.console = siteOn(b, d.Peer()).console
					ops.get("/").is(http.StatusOK).says("Top campaigns Campaign")
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/page")
			})
			merchant.console = ops.console
			measure := func(name string, v visitor, path string) {
				b.Run(name, func(b *testing.B) {
					v.get(path).is(http.StatusOK)
					var worst time.Duration
					for b.Loop() {
						b.StopTimer()
						d.now += 3 * time.Second
						d.pay(4500, 3*time.Second)
						b.StartTimer()
						began := time.Now()
						v.get(path).is(http.StatusOK)
						worst = max(worst, time.Since(began))
					}
					b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/page")
					b.ReportMetric(worst.Seconds()*1000, "worst-ms")
				})
			}
			measure("ops", ops, "/")
			measure("a merchant", merchant, "/")
			measure("a platform sale", ops, "/platform-sales/1")
		})
	}
}

// busyDay has 5,000 campaigns of 500 merchants, in one platform sale. It has payments and teams but no orders, which a refresh never reads.
type busyDay struct {
	site
	now  time.Duration
	paid int
}

func (d *busyDay) exec(statements ...string) {
	for _, statement := range statements {
		require.NoError(d.t, d.DB.Exec(statement).Error, statement)
	}
}

func (d *busyDay) open() {
	sale := d.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(0), apptest.T(day)))
	d.exec("CREATE TABLE n (i BIGINT PRIMARY KEY)", "INSERT INTO n VALUES (0)")
	for have := 1; have < max(*paidToday, 5000); have *= 2 {
		d.exec(fmt.Sprintf("INSERT INTO n SELECT i + %d FROM n", have))
	}
	d.exec(fmt.Sprintf(`INSERT INTO promotions (id, version, merchant_id, name, folded_name, title, description, starts_at, ends_at, time_zone, team_size,
			team_ttl_seconds, pay_timeout_seconds, virtual_fill_min, limit_per_order, limit_per_buyer, currency,
			status, option_status, close_cause, created_at, opened_at, closed_at, platform_sale_id)
		SELECT 1 + i, 1, CONCAT('m-', i %% 500), CONCAT('Campaign ', i), '', '', '', %d, %d, 'UTC', 3, 0, 1800, 0, 0, 0, 'CNY',
			'UNDERWAY', 'CAN_CLOSE', '', %[1]d, %[1]d, 0, 1 FROM n WHERE i < 5000`, sale.StartsAt, sale.EndsAt))
}

// pay spreads payments over the time just past, with a team for every three. One team in ten is still forming.
func (d *busyDay) pay(payments int, over time.Duration) {
	words := strings.NewReplacer("$at", fmt.Sprintf("%d + ROUND(i * %f)", apptest.T(d.now-over), float64(over.Milliseconds())/float64(payments)),
		"$campaign", "1 + i * 7919 % 5000", "$merchant", "CONCAT('m-', i * 7919 % 500)", "$id", fmt.Sprint("i + ", 10_000_000+d.paid), "$payments", fmt.Sprint(payments))
	d.exec(words.Replace(`INSERT INTO payments (id, order_id, amount, received_at, promotion_id, merchant_id, currency)
		SELECT CONCAT('4200001234202711110', $id), $id, 990, $at, $campaign, $merchant, 'CNY' FROM n WHERE i < $payments`),
		words.Replace(`INSERT INTO teams (promotion_id, merchant_id, status, size, seats_taken, paid_count, virtual_count, deadline, created_at, finished_at)
		SELECT $campaign, $merchant, CASE WHEN i % 30 = 0 THEN 'FORMING' ELSE 'SUCCEEDED' END, 3, 3, 3, 0, 0, $at, ($at) * (i % 30 <> 0) FROM n WHERE i < $payments AND i % 3 = 0`))
	d.paid += payments
	d.Jump(d.now)
}
