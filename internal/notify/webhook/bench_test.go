package webhook_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// BenchmarkRush commits 4,000 events a second, and measures their lag at a receiver that takes 100 ms.
// Give the number of events as in -benchtime 40000x.
func BenchmarkRush(b *testing.B) {
	const atOnce, every = 200, 50 * time.Millisecond
	data := map[string]string{"as long as an order": strings.Repeat("x", 600)}
	for name, store := range testenv.Stores {
		b.Run(name, func(b *testing.B) {
			var mu sync.Mutex
			var lags []time.Duration
			arrived := make(chan struct{})
			shop := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, call *http.Request) {
				body, _ := io.ReadAll(call.Body)
				_, rest, _ := strings.Cut(string(body), `"occurred_at":`)
				var at time.Time
				_ = json.Unmarshal([]byte(rest[:strings.Index(rest, ",")]), &at)
				time.Sleep(100 * time.Millisecond)
				mu.Lock()
				defer mu.Unlock()
				if lags = append(lags, time.Since(at)); len(lags) == b.N {
					close(arrived)
				}
			}))
			defer shop.Close()
			n := running(b, store(b))
			n.Do("POST /webhooks", webhook.Fields{URL: &shop.URL}).Is(http.StatusCreated)
			b.ResetTimer()
			for sent, began := 0, time.Now(); sent < b.N; sent += atOnce {
				time.Sleep(time.Until(began.Add(time.Duration(sent/atOnce) * every)))
				var log events.Log
				for i := range min(atOnce, b.N-sent) {
					log.Add(events.OrderPaid, instant.Of(time.Now()), events.Origin{Actor: "shop"}, events.Subject{PromotionID: 1, OrderNo: fmt.Sprint(sent + i)}, data)
				}
				require.NoError(b, n.DB.Write(b.Context(), func(tx *gorm.DB) error { return log.Write(tx) }))
			}
			<-arrived
			b.StopTimer()
			mu.Lock()
			defer mu.Unlock()
			slices.Sort(lags)
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "deliveries/s")
			b.ReportMetric(lags[len(lags)*99/100].Seconds(), "p99-lag-s")
		})
	}
}
