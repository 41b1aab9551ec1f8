package webhook

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// rush is an automatic limit that always has calls waiting, on a clock of its own.
type rush struct {
	autoLimit
	now time.Time
}

// rounds makes as many calls as the limit allows, n times, and returns the limit after each.
func (r *rush) rounds(n int, reply func(call int) (status int, took time.Duration)) (limits []int) {
	for range n {
		began := r.now
		r.round = round{full: true}
		for call := range r.limit {
			status, took := reply(call)
			r.learn(outcome{began, began.Add(took), status})
		}
		r.now, limits = began.Add(time.Minute), append(limits, r.limit)
	}
	return limits
}

func always(status int, took time.Duration) func(int) (int, time.Duration) {
	return func(int) (int, time.Duration) { return status, took }
}

const usual = 100 * time.Millisecond

func grown() *rush {
	r := &rush{autoLimit: newAutoLimit()}
	r.rounds(4, always(http.StatusOK, usual))
	return r
}

func TestTheLimitDoublesWhileTheReceiverAnswersWell(t *testing.T) {
	r := rush{autoLimit: newAutoLimit()}
	require.Equal(t, []int{32, 64, 128, 256, 512, 1000, 1000}, r.rounds(7, always(http.StatusOK, usual)))
}

func TestTheLimitGrowsOnlyIfCallsWaitForIt(t *testing.T) {
	var l limiter
	for range 100 {
		require.NoError(t, l.acquire(t.Context()))
		l.learn(outcome{time.Time{}, time.Time{}.Add(usual), http.StatusOK})
		l.release()
	}
	require.Equal(t, firstLimit, l.auto.limit)
}

func TestTheLimitHalvesInTroubleAndComesBackSlowly(t *testing.T) {
	for name, trouble := range map[string]func(int) (int, time.Duration){
		"failures": always(http.StatusServiceUnavailable, time.Millisecond),
		"no reply": always(0, timeout),
		"slowness": always(http.StatusOK, 4*usual),
		"one 429": func(call int) (int, time.Duration) {
			return map[bool]int{true: http.StatusTooManyRequests, false: http.StatusOK}[call == 0], usual
		},
	} {
		r := grown()
		require.Equal(t, []int{128, 64, 32, 16, 8}, r.rounds(5, trouble), name)
		require.Equal(t, []int{9, 11, 15, 23}, r.rounds(4, always(http.StatusOK, usual)), name)
	}
}

func TestAFewRefusedOrSlowEventsDoNotCutTheLimit(t *testing.T) {
	require.Equal(t, []int{512}, grown().rounds(1, func(call int) (int, time.Duration) {
		return []int{http.StatusInternalServerError, http.StatusOK, http.StatusOK}[call%3], []time.Duration{usual, usual, 3 * time.Second}[call%3]
	}))
}

func TestAReceiverThatHasBecomeSlowerForGoodGetsAHighLimitAgain(t *testing.T) {
	r := grown()
	r.rounds(20, always(http.StatusOK, time.Second))
	require.Equal(t, MaxConcurrency, r.limit)
}

func TestACallerThatGivesUpTakesNoRoom(t *testing.T) {
	var l limiter
	l.fix(1)
	require.NoError(t, l.acquire(t.Context()))
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	require.Error(t, l.acquire(gone))
	l.release()
	require.Zero(t, l.running)
}
