package console_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// BenchmarkMoney calls the API on the database of [BenchmarkPages]. A tenth of the orders came on
// 11.11, and a tenth of those are still held.
func BenchmarkMoney(b *testing.B) {
	for _, database := range []string{"sqlite", "mysql"} {
		b.Run(database, func(b *testing.B) {
			h := newSite(b, testenv.Stores[database](b)).stock("", 0)
			h.grow(*campaigns)
			require.NoError(b, h.DB.Exec("UPDATE orders SET status = 'PAID' WHERE promotion_id = 1 AND team_id >= 1000 AND team_id % 100 >= 90").Error)
			between := func(from, to time.Duration) string {
				return fmt.Sprintf("from=%s&to=%s", apptest.T(midnight+from), apptest.T(midnight+to))
			}
			busy, quiet, year := between(0, day), between(-100*day, -99*day), between(-365*day, day)
			read := func(name, path string) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						require.Contains(b, h.Do("GET "+path).Is(http.StatusOK).Body.String(), `"CNY"`)
					}
					b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/page")
				})
			}
			for _, list := range []string{"orders", "payments", "refunds"} {
				for _, f := range [][2]string{
					{"all", ""}, {"merchant", "merchant_id=tea-house"}, {"campaign", "promotion_id=1"}, {"buyer", "buyer_id=B-2000-1"},
					{"order", "order_no=O-2000-1"}, {"payment", "payment_id=P-2000-1"}, {"11.11", busy}, {"a quiet day", quiet}, {"a year", year},
					{"a merchant's year", "merchant_id=m-2&" + year}, {"a merchant's evening", "merchant_id=tea-house&" + between(20*time.Hour, day)},
					{"a campaign's evening", "promotion_id=1&" + between(20*time.Hour, day)},
				} {
					read(list+" of "+f[0], "/"+list+"?"+f[1])
					read(list+" of "+f[0]+", newest", "/"+list+"?newest=true&"+f[1])
				}
			}
			for _, page := range [][2]string{
				{"held on 11.11", "/payments?state=held&" + busy}, {"earned on 11.11", "/payments?state=earned&" + busy},
				{"refunds of what came on 11.11", "/refunds?status=SUCCEEDED&" + strings.NewReplacer("from", "received_from", "to=", "received_to=").Replace(busy)},
				{"ledger of a quiet day", "/ledger?" + quiet}, {"ledger of 11.11", "/ledger?" + busy},
				{"ledger of a merchant's 11.11", "/ledger?merchant_id=tea-house&" + busy}, {"ledger of all time", "/ledger"},
			} {
				read(page[0], page[1])
			}
			admin := h.signedIn(auth.Admin)
			b.Run("ledger's page", func(b *testing.B) {
				for b.Loop() {
					admin.get("/ledger").is(http.StatusOK)
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/page")
			})
			h.benchmarkExports(b)
		})
	}
}

func (h *shop) benchmarkExports(b *testing.B) {
	server := httptest.NewServer(h.Handler)
	defer server.Close()
	export := func(b *testing.B, path string, status int) {
		request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, server.URL+"/api/v1/exports/"+path, nil)
		require.NoError(b, err)
		request.Header.Set("Authorization", "Bearer "+apptest.AdminKey)
		reply, err := server.Client().Do(request)
		require.NoError(b, err)
		defer reply.Body.Close()
		size, err := io.Copy(io.Discard, reply.Body)
		require.NoError(b, err)
		require.Equal(b, status, reply.StatusCode)
		b.ReportMetric(float64(size>>20), "file-MB")
	}
	measure := func(path string, status int) {
		b.Run("export of "+path, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(testenv.PeakMB(b, func() { export(b, path, status) }), "peak-MB")
			}
		})
	}
	for _, path := range []string{"orders", "orders?format=xlsx", "payments", "refunds"} {
		measure(path, http.StatusOK)
	}
	if *campaigns >= 100_000 {
		require.NoError(b, h.DB.Exec(`INSERT INTO payments (id, order_id, amount, received_at, part, paid_at, promotion_id, merchant_id, currency)
			SELECT id, order_id, amount, received_at, 1, paid_at, promotion_id, merchant_id, currency FROM payments LIMIT 50000`).Error)
		measure("payments?format=xlsx", http.StatusRequestEntityTooLarge)
	}
}
