package webhook

import (
	"context"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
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
	require.Equal(t, leastLimit, l.auto.limit)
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
		require.Equal(t, []int{128, 64, 32, 16}, r.rounds(4, trouble), name)
		require.Equal(t, []int{17, 19, 23, 31}, r.rounds(4, always(http.StatusOK, usual)), name)
	}
}

func TestAReceiverThatAlwaysTakesOverFiveSecondsKeepsSixteenCalls(t *testing.T) {
	r := rush{autoLimit: newAutoLimit()}
	require.Equal(t, []int{16, 16}, r.rounds(2, always(http.StatusOK, 6*time.Second)))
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

func TestBusyWebhooksShareANodesCallsEqually(t *testing.T) {
	var node shares
	// fill makes a webhook want as many calls as it may have, and returns how many it gets.
	fill := func(l *limiter) int {
		l.running, l.waiting = 0, nil
		for range MaxConcurrency {
			l.waiting = append(l.waiting, make(chan struct{}))
		}
		l.fix(MaxConcurrency)
		return l.running
	}
	hooks := make([]limiter, maxWebhooks)
	for i := range hooks {
		hooks[i].shares = &node
		require.Equal(t, min(MaxConcurrency, sharedCalls/(i+1)), fill(&hooks[i]))
	}
	require.Equal(t, sharedCalls/maxWebhooks, fill(&hooks[0]))
	require.Equal(t, sharedCalls, node.claim(&hooks[0], time.Now().Add(2*forgetAfter)), "the others are no longer busy")
}

func TestOnlyATypeThatFailsAmongSuccessesCountsAsRefused(t *testing.T) {
	h := Health{Outages: map[events.Type]outage{events.OrderPaid: {Since: 1}}}
	require.True(t, h.refuses(events.OrderPaid, 1+refusedAfter))
	require.False(t, h.refuses(events.OrderPaid, refusedAfter), "it may have failed by chance")
	require.False(t, h.refuses(events.OrderPlaced, 1+refusedAfter))
	h.FailingSince = 1
	require.False(t, h.refuses(events.OrderPaid, 1+refusedAfter), "the whole receiver is failing")
}

func TestATransactionAddsAChunkOfRetriesAtMost(t *testing.T) {
	failure, success := &attempt{inPage: true, failure: errNoEvent}, &attempt{inPage: true}
	require.Equal(t, pageSize, oneTransaction(slices.Repeat([]*attempt{success}, pageSize)))
	require.Equal(t, 2*chunk, oneTransaction(slices.Repeat([]*attempt{failure, success}, pageSize/2)))
}
