package reports_test

import (
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

var ordersOfTheDay = flag.Int("orders", 1_000_000, "how many orders BenchmarkStatements has on its day")

const day = 24 * time.Hour

// bookEntries books orders on the day that starts at the epoch. A tenth are the merchant m-0's, and the others are spread evenly.
// Each has a like order on one of the 100 days before, and another on one of the 100 days after. One order in 50 has a return.
func bookEntries(t testing.TB, n *apptest.Node, merchants, orders int) {
	for _, currency := range []string{"CNY", "USD"} {
		f := apptest.FlashSale(apptest.T(0), apptest.T(day))
		f.MerchantID, f.Currency = new("m-0"), &currency
		n.Create(f)
	}
	statements := []string{"CREATE TABLE n (i BIGINT PRIMARY KEY)", "INSERT INTO n VALUES (1)"}
	for have := 1; have < orders; have *= 2 {
		statements = append(statements, fmt.Sprintf("INSERT INTO n SELECT i + %d FROM n WHERE i + %[1]d <= $orders", have))
	}
	statements = append(statements, "INSERT INTO merchants SELECT CONCAT('m-', i) FROM n WHERE i < $merchants", `
		INSERT INTO statement_entries (merchant_id, currency, booked_at, refund_id, order_id, amount, subsidy)
		SELECT CONCAT('m-', CASE WHEN i * 10 <= $orders THEN 0 ELSE i % $merchants END) AS merchant_id, 'CNY',
			$epoch + i * 7919 % $day + side * (1 + i % 101 % 100) * $day AS booked_at, returned * (3 * i + side), (1 - returned) * (3 * i + side), 990, 100
		FROM n CROSS JOIN (SELECT -1 AS side UNION ALL SELECT 0 UNION ALL SELECT 1) sides CROSS JOIN (SELECT 0 AS returned UNION ALL SELECT 1) kinds
		WHERE returned = 0 OR i % 50 = 0 ORDER BY merchant_id, booked_at`)
	if n.DB.Name() == "mysql" { // as it would by itself, in time
		statements = append(statements, "ANALYZE TABLE merchants, statement_entries")
	}
	words := strings.NewReplacer("$orders", fmt.Sprint(orders), "$merchants", fmt.Sprint(merchants), "$epoch", fmt.Sprint(apptest.Epoch.UnixMilli()), "$day", fmt.Sprint(day.Milliseconds()))
	for _, statement := range statements {
		require.NoError(t, n.DB.Exec(words.Replace(statement)).Error, statement)
	}
	n.Jump(200 * day)
}

// BenchmarkStatements reads one day's statements through the API.
func BenchmarkStatements(b *testing.B) {
	const merchants = 3000
	for _, database := range []string{"sqlite", "mysql"} {
		b.Run(database, func(b *testing.B) {
			n := apptest.New(b, testenv.Stores[database](b))
			bookEntries(b, n, merchants, *ordersOfTheDay)
			measure := func(name string, read func(b *testing.B)) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						read(b)
					}
					b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms")
				})
			}
			for _, limit := range []int{50, 1000} {
				measure(fmt.Sprint("all pages of ", limit), func(b *testing.B) {
					var lines, sold int64
					for cursor := "0"; cursor != ""; {
						page := apptest.Read[apptest.Page[reports.Statement]](n.Do(fmt.Sprintf("GET /statements?%s&limit=%d&cursor=%s", between(0, day), limit, cursor)))
						for _, line := range page.Items {
							lines, sold = lines+1, sold+line.Orders
						}
						cursor = page.NextCursor
					}
					require.Equal(b, []int64{merchants, int64(*ordersOfTheDay)}, []int64{lines, sold})
				})
			}
			for _, read := range [][2]string{
				{"export", "/exports/statements?"}, {"export as xlsx", "/exports/statements?format=xlsx&"},
				{"one merchant", "/statements?merchant_id=m-7&"}, {"the largest merchant", "/statements?merchant_id=m-0&"},
			} {
				measure(read[0], func(*testing.B) { n.Do("GET " + read[1] + between(0, day)).Is(http.StatusOK) })
			}
		})
	}
}

func TestAStatementReadsNoEntryOfAnotherDayOrALaterPage(t *testing.T) {
	t.Parallel()
	const orders = 3000
	c := &crowds{Node: apptest.New(t, testenv.MySQL(t))}
	c.callers = map[string]apptest.Client{"": c.Client}
	bookEntries(t, c.Node, 30, orders)
	readers, err := c.DB.DB.DB()
	require.NoError(t, err)
	readers.SetMaxOpenConns(1) // so that one session has all the counts

	// The first page has m-0, with 13% of the day's orders, and three merchants with 3% each. The other days have twice as many.
	for _, query := range []string{"", "&currency=CNY", "&merchant_id=m-0"} {
		assert.Less(t, c.rowsRead(t, "statements", between(0, day)+query), int64(orders/3), query)
	}
	assert.Less(t, c.rowsRead(t, "statement-entries", between(0, day)+"&merchant_id=m-0&currency=CNY"), int64(100))
}
