package limits_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/limits"
)

var shop = auth.Identity{Role: auth.Shop}

// crowd is clients that each send one request after another.
type crowd struct {
	clients int
	work    limits.Work
	takes   time.Duration
}

// atOnce runs crowds side by side on a node with ten connections for reading. For each
// crowd, it returns how many of its requests the node was working on, on average.
func atOnce(t *testing.T, span time.Duration, crowds ...crowd) []float64 {
	averages := make([]float64, len(crowds))
	synctest.Test(t, func(t *testing.T) {
		l, end, served := limits.New(1, 10), time.Now().Add(span), make([]atomic.Int64, len(crowds))
		var wg sync.WaitGroup
		for i, c := range crowds {
			for range c.clients {
				wg.Go(func() {
					for time.Now().Before(end) {
						if _, err := request(t, l, shop, c.work, 0, c.takes); err == nil && !time.Now().After(end) {
							served[i].Add(1)
						}
					}
				})
			}
		}
		wg.Wait()
		for i, c := range crowds {
			averages[i] = float64(served[i].Load()) * float64(c.takes) / float64(span)
		}
		time.Sleep(time.Minute)
	})
	return averages
}

func TestTheMoreSalesAreInHandTheLongerReadsRest(t *testing.T) {
	const takes = 10 * time.Millisecond
	turn := 32 * runtime.GOMAXPROCS(0)
	reads := crowd{3 * turn, limits.Read, takes}
	assert.EqualValues(t, 3*turn, atOnce(t, 10*takes, reads)[0], "an idle node holds up no read")
	for _, work := range []limits.Work{limits.Checkout, limits.Payment} {
		for _, c := range []struct {
			sales, reads int
			atOnce       float64
		}{{4, 1, 0.8}, {16, 1, 0.5}, {64, 1, 0.5}, {16, 3*turn + 8*16, float64(turn) / 3}} {
			got := atOnce(t, 4*time.Second, crowd{c.sales, work, 10 * takes}, crowd{c.reads, limits.Read, takes})
			assert.EqualValues(t, c.sales, got[0])
			assert.InEpsilon(t, c.atOnce, got[1], 0.2)
		}
	}
}

func TestSlowListsLeaveHalfTheConnectionsAndHoldUpNoLookup(t *testing.T) {
	lists, lookups := crowd{20, limits.List, 200 * time.Millisecond}, crowd{1, limits.Read, 10 * time.Millisecond}
	assert.Equal(t, []float64{5, 1}, atOnce(t, 2*time.Second, lists, lookups))
	got := atOnce(t, 30*time.Second, lists, lookups, crowd{16, limits.Checkout, time.Second})
	assert.InDelta(t, 0.65, got[0], 0.1)
	assert.InDelta(t, 0.5, got[1], 0.01)
}

func TestPagesGiveWayToSalesButNotToLists(t *testing.T) {
	lists, pages := crowd{20, limits.List, time.Second}, crowd{1, limits.Page, 10 * time.Millisecond}
	assert.EqualValues(t, 1, atOnce(t, 2*time.Second, pages, lists)[0])
	assert.InDelta(t, 0.5, atOnce(t, 4*time.Second, pages, lists, crowd{16, limits.Checkout, time.Second})[0], 0.05)
}

func TestOnlyACrowdOfCheckoutsGivesWayToPayments(t *testing.T) {
	const takes = 20 * time.Millisecond
	payments := crowd{16, limits.Payment, takes}
	assert.Equal(t, []float64{16, 300}, atOnce(t, 5*takes, payments, crowd{300, limits.Checkout, takes}))
	assert.Equal(t, []float64{900}, atOnce(t, 5*takes, crowd{900, limits.Checkout, takes}))
	got := atOnce(t, 100*takes, payments, crowd{900, limits.Checkout, takes})
	assert.EqualValues(t, 16, got[0])
	assert.InDelta(t, 150, got[1], 20)
}

func TestAReadThatHangsOrGivesUpHoldsUpNoOtherForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := limits.New(1, 2)
		for range 16 {
			go func() { _, _ = request(t, l, shop, limits.Checkout, 0, time.Minute) }()
		}
		synctest.Wait()
		for _, work := range []limits.Work{limits.Read, limits.List} {
			go func() { _, _ = request(t, l, shop, work, 0, time.Minute) }()
		}
		synctest.Wait()
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		done, err := l.AwaitTurn(gone, limits.Read)
		done()
		require.Equal(t, "busy", problem.Causes(err).Main().Code)

		waited, err := request(t, l, shop, limits.Read, 0, 0)
		require.NoError(t, err)
		assert.Equal(t, 200*time.Millisecond, waited)
		_, err = request(t, l, shop, limits.List, 0, 0)
		require.Equal(t, "busy", problem.Causes(err).Main().Code)
		time.Sleep(time.Minute)
		_, err = request(t, l, shop, limits.List, 0, 0)
		require.NoError(t, err)
		time.Sleep(time.Minute)
	})
}
