package limits_test

import (
	"fmt"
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

func merchant(id int) auth.Identity {
	return auth.Identity{Role: auth.Merchant, MerchantID: fmt.Sprint(id)}
}

// request takes so long to arrive, and so long to serve. It returns how long it waited.
func request(t *testing.T, l *limits.Limits, who auth.Identity, work limits.Work, arrives, takes time.Duration) (time.Duration, error) {
	began := time.Now()
	pass, err := l.Admit(t.Context(), who, work, func() error { time.Sleep(arrives); return nil })
	defer pass.Done()
	if err == nil {
		var done func()
		done, err = l.AwaitTurn(t.Context(), work)
		defer done()
	}
	waited := time.Since(began) - arrives
	if err == nil {
		time.Sleep(takes)
	}
	return waited, err
}

func TestAFloodPutsOneRequestBeforeAnotherMerchantsAndNoneBeforeACheckout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := limits.New(1, 1)
		var refused atomic.Int64
		for range 8 {
			go func() {
				if _, err := request(t, l, merchant(1), limits.Edit, 0, 4*time.Second-time.Millisecond); err != nil {
					assert.Equal(t, "busy", problem.Causes(err).Main().Code)
					refused.Add(1)
				}
			}()
		}
		synctest.Wait()
		waited, err := request(t, l, auth.Identity{Role: auth.Shop}, limits.Other, 0, 0)
		require.NoError(t, err)
		require.Zero(t, waited)
		waited, err = request(t, l, merchant(2), limits.Edit, 0, 0)
		require.NoError(t, err)
		require.Equal(t, 4*time.Second-time.Millisecond, waited)

		time.Sleep(time.Minute)
		require.EqualValues(t, 2, refused.Load(), "six begin within 20 s")
	})
}

func TestASlowSenderHoldsUpNobodyElsesEdit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := limits.New(1, 1)
		go func() { _, _ = request(t, l, merchant(1), limits.Edit, 10*time.Second, 0) }()
		synctest.Wait()
		waited, err := request(t, l, merchant(2), limits.Edit, 0, time.Minute)
		require.NoError(t, err)
		require.Zero(t, waited)
	})
}

func TestOnlyAFewSheetsAreWorkedOnOrSentAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := limits.New(100, 1)
		var admitted atomic.Int64
		for id := range 12 {
			go func() {
				pass, err := l.Admit(t.Context(), merchant(id), limits.Sheet, func() error { return nil })
				defer pass.Done()
				assert.NoError(t, err)
				admitted.Add(1)
				pass.Replying()
				time.Sleep(10 * time.Second)
			}()
		}
		synctest.Wait()
		require.EqualValues(t, 4, admitted.Load())
		time.Sleep(time.Minute)
		require.EqualValues(t, 12, admitted.Load())
	})
}

func TestTheLargerAFloodTheLessOfTheNodesTimeItGets(t *testing.T) {
	for connections, cores := range map[int]float64{6: 3, 12: 1, 42: 0.2, 255: 0.1} {
		synctest.Test(t, func(t *testing.T) {
			const takes, span = time.Millisecond, 4 * time.Second
			l, end := limits.New(100, 1), time.Now().Add(span)
			var served atomic.Int64
			for i := range connections {
				go func() {
					for time.Now().Before(end) {
						_, err := request(t, l, merchant(1), limits.Work(i%3), 0, takes)
						assert.NoError(t, err)
						served.Add(1)
					}
				}()
			}
			time.Sleep(span)
			assert.InEpsilon(t, cores, float64(served.Load())*takes.Seconds()/span.Seconds(), 0.05, connections)
			time.Sleep(time.Minute)
		})
	}
}
