package webhook_test

import (
	"testing"
	"time"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// BenchmarkBurst times a burst of events from their commit to their receiver.
// Give its size as in -benchtime 300000x.
func BenchmarkBurst(b *testing.B) {
	for name, store := range testenv.Stores {
		b.Run(name, func(b *testing.B) {
			n := running(b, store(b))
			r := listen(b, n)
			b.ResetTimer()
			for left := b.N; left > 0; left -= 1000 {
				emit(b, n, events.OrderConfirmed, min(left, 1000))
			}
			for r.calls() < b.N {
				time.Sleep(10 * time.Millisecond)
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "deliveries/s")
		})
	}
}

func (r *receiver) calls() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ids)
}
