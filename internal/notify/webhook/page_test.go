package webhook_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func (r *receiver) oneAtATime() { r.do("PATCH", "", `{"concurrency": 1}`).Is(http.StatusOK) }

func TestOnlyADeliveryThatFailsGetsATaskOfItsOwn(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r, other := listen(t, n), listen(t, n, events.OrderPaid)
		r.oneAtATime()
		r.refused.Store(events.OrderConfirmed)
		emit(t, n, events.OrderPaid, 20)
		emit(t, n, events.OrderConfirmed, 1)
		dispatch(t, n)
		n.Sound()
		n.At(0)
		require.Equal(t, ids(n.Events("")), r.got())
		require.Len(t, r.log(webhook.Succeeded), 20)
		require.Len(t, other.log(webhook.Succeeded), 20)
		require.Equal(t, 3, count(t, n, "trigger_tasks"), "a page for each webhook, and one retry")

		d := r.log(webhook.Retrying)[0]
		require.Equal(t, []any{1, http.StatusUnprocessableEntity, "HTTP 422"}, []any{d.Attempts, d.ResponseStatus, d.Error})
		require.InDelta(t, 1100, int64(d.RetryAt-d.AttemptedAt), 100)
		for ; d.RetryAt != 0; d = r.log("")[20] {
			n.At(d.RetryAt.Std().Sub(apptest.Epoch))
		}
		require.Equal(t, []any{webhook.Failed, 18}, []any{d.Status, d.Attempts})
		require.Greater(t, d.AttemptedAt, apptest.T(36*time.Hour))
	})
}

func TestEachDeliveryOfAPageShowsWhenItsOwnCallBegan(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		var calls atomic.Int64
		slow := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { n.Jump(time.Duration(calls.Add(1)/2) * time.Millisecond) }))
		defer slow.Close()
		r.do("PATCH", "", webhook.Fields{URL: &slow.URL, Concurrency: new(int64(1))}).Is(http.StatusOK)
		emit(t, n, events.OrderPaid, 5)
		deliverAt(t, n, 0)
		require.Len(t, r.log(webhook.Succeeded), 5)
		for i, d := range r.log("") {
			require.Equal(t, apptest.T(time.Duration(i/2)*time.Millisecond), d.AttemptedAt)
		}
	})
}

func TestACallThatHangsHoldsUpNeitherItsPageNorLaterOnes(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := running(t, testenv.AnyStore(t))
	r := listen(t, n)
	r.holdOnly.Store(events.OrderPlaced)
	r.hold.Lock()
	defer r.hold.Unlock()
	for page := 1; page <= 2; page++ {
		emit(t, n, events.OrderPlaced, 1)
		emit(t, n, events.OrderPaid, 20)
		testenv.Until(t, "the others have succeeded", func() bool { return len(r.log(webhook.Succeeded)) == 20*page })
	}
}

func TestAnotherNodeRepeatsOnlyTheCallsOfAPageThatHadNotEnded(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		r.holdOnly.Store(events.OrderPlaced)
		r.hold.Lock()
		release := sync.OnceFunc(r.hold.Unlock)
		defer release()
		emit(t, n, events.OrderPlaced, 1)
		emit(t, n, events.OrderPaid, 5)
		dispatch(t, n)
		ctx, crash := context.WithCancel(t.Context())
		var node sync.WaitGroup
		node.Go(func() { _ = n.Engine.RunDue(ctx) })
		testenv.Until(t, "the others are stored", func() bool { return len(r.log(webhook.Succeeded)) == 5 && r.calls() == 6 })
		crash()
		node.Wait()
		release()
		n.Sound()

		deliverAt(t, n.Peer(), time.Minute)
		feed := ids(n.Events(""))
		require.Equal(t, append(feed[:1:1], feed...), r.got())
		require.Len(t, r.log(webhook.Succeeded), 6)
	})
}

func TestAReplyThatStopsAWebhookStopsTheRestOfItsPage(t *testing.T) {
	t.Parallel()
	for _, status := range []int64{http.StatusGone, http.StatusTooManyRequests} {
		n := apptest.New(t, testenv.AnyStore(t))
		r := listen(t, n, events.OrderPaid)
		r.oneAtATime()
		r.status.Store(status)
		emit(t, n, events.OrderPaid, 5)
		deliverAt(t, n, 0)
		require.Equal(t, 1, r.calls(), status)
		require.Len(t, r.log(webhook.Pending), 4)
		n.Sound()

		r.status.Store(http.StatusNoContent)
		r.do("PATCH", "", `{"disabled": false}`).Is(http.StatusOK)
		deliverAt(t, n, 5*time.Second)
		require.Len(t, r.log(webhook.Succeeded), 5)
		require.Equal(t, 6, r.calls())
	}
}

func TestASuccessLaterInAPageEndsItsTypesFailure(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	r := listen(t, n)
	r.oneAtATime()
	emit(t, n, events.OrderPaid, 3)
	r.refusedTo.Store(ids(n.Events(""))[0])
	during(t, n, 0, 3*time.Minute, time.Minute)
	require.Len(t, r.log(webhook.Retrying), 1)
	require.Empty(t, changes(n))
}

func TestAPageWithNoTaskIsFlaggedAndThenSent(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		for range 2 {
			emit(t, n, events.OrderConfirmed, 2)
			dispatch(t, n)
		}
		require.NoError(t, n.DB.Exec("UPDATE trigger_tasks SET state = 'DONE', live = NULL WHERE id = 1").Error)
		breaches, err := invariants.Check(t.Context(), n.DB, n.Engine.Now())
		require.NoError(t, err)
		require.Len(t, breaches, 2)

		repaired, err := n.Webhooks.Repair(t.Context())
		require.NoError(t, err)
		require.Equal(t, 2, repaired)
		n.At(0)
		require.Equal(t, ids(n.Events("")), r.got())
	})
}

func TestResendingAPendingDeliveryMakesItsPageDueAndAddsNoOther(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	r := listen(t, n)
	r.oneAtATime()
	r.status.Store(http.StatusTooManyRequests)
	r.retryAfter.Store(3600)
	emit(t, n, events.OrderPaid, 3)
	deliverAt(t, n, 0)
	r.status.Store(http.StatusNoContent)
	r.do("PATCH", "", webhook.Fields{URL: new(r.URL + "/new")}).Is(http.StatusOK)
	r.do("POST", "/deliveries/2/resend").Is(http.StatusOK)
	n.At(0)
	require.Len(t, r.log(webhook.Succeeded), 3)
	require.Len(t, r.log(""), 3)
}

func TestANodeThatIsStoppingStartsNoMoreOfAPagesCalls(t *testing.T) {
	t.Parallel()
	n := apptest.Wire(t, testenv.AnyStore(t), trigger.Options{Grace: time.Hour})
	r := listen(t, n)
	r.oneAtATime()
	r.hold.Lock()
	release := sync.OnceFunc(r.hold.Unlock)
	defer release()
	emit(t, n, events.OrderPaid, 5)
	dispatch(t, n)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var node sync.WaitGroup
	node.Go(func() { assert.NoError(t, n.Engine.Run(ctx)) })
	testenv.Until(t, "a call has arrived", func() bool { return r.calls() > 0 })
	stop()
	release()
	node.Wait()
	require.NotEmpty(t, r.log(webhook.Pending))
	require.Len(t, r.log(webhook.Pending), 5-r.calls())
	n.Sound()
}

func TestTheLagCountsEventsInTheFeedAndPendingDeliveries(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	listen(t, n)
	listen(t, n).do("PATCH", "", `{"disabled": true}`).Is(http.StatusOK)
	lags := func(seconds string) {
		t.Helper()
		require.Contains(t, n.Do("GET //metrics").Body.String(), "\npintuan_webhook_lag_seconds "+seconds+"\n")
	}
	emit(t, n, events.OrderPaid, 2)
	n.Jump(7 * time.Second)
	lags("7")
	dispatch(t, n)
	n.Jump(time.Minute)
	lags("53")
	n.At(time.Minute)
	lags("0")
}

func TestAWebhooksConcurrencyCoversItsPagesAndItsRetries(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const concurrency, sent = 20, 60
	var running, calls atomic.Int64
	full := make(chan struct{})
	reached := sync.OnceFunc(func() { close(full) })
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		now := running.Add(1)
		defer running.Add(-1)
		assert.LessOrEqual(t, now, int64(concurrency))
		if now == concurrency {
			reached()
		}
		select {
		case <-full:
		case <-call.Context().Done():
		}
		time.Sleep(5 * time.Millisecond) // so that calls beyond the limit would overlap
		if calls.Add(1) <= sent/2 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer shop.Close()
	n := apptest.Wire(t, testenv.AnyStore(t), trigger.Options{})
	n.Do("POST /webhooks", webhook.Fields{URL: &shop.URL, Concurrency: new(int64(concurrency))}).Is(http.StatusCreated)
	emit(t, n, events.OrderPaid, sent)
	n.Start()
	testenv.Until(t, "each has arrived", func() bool {
		return len(apptest.All[webhook.Delivery](n.Client, "/webhooks/1/deliveries?status=SUCCEEDED")) == sent
	})
}

// down makes a receiver refuse order.paid, and gives it as many waiting retries as make it be probed. Real calls would take too long.
func down(t *testing.T, n *apptest.Node, r *receiver) {
	r.refused.Store(events.OrderPaid)
	emit(t, n, events.OrderPaid, 1)
	deliverAt(t, n, 0)
	emit(t, n, events.OrderPaid, 999)
	dispatch(t, n)
	require.NoError(t, n.DB.Exec("UPDATE deliveries SET status = 'RETRYING' WHERE id > 0").Error)
	require.NoError(t, n.DB.Exec("UPDATE trigger_tasks SET due_at = ? WHERE id > 0", apptest.T(day)).Error)
}

func TestTheEventsOfAReceiverThatIsDownWaitInTheFeed(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		down(t, n, r)
		emit(t, n, events.OrderPaid, 10)
		during(t, n, 0, 5*time.Second, time.Second)
		require.Equal(t, 1002, count(t, n, "deliveries"), "one probe every five seconds")

		r.refused.Store(events.Type("none"))
		during(t, n, 10*time.Second, 11*time.Second, time.Second)
		require.Equal(t, 1010, count(t, n, "deliveries"))
		require.Subset(t, r.got(), ids(n.Events("type=order.paid"))[1000:])
	})
}

func TestALongRunOfARefusedTypeHoldsUpNoOtherType(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	r := listen(t, n)
	down(t, n, r)
	emit(t, n, events.OrderPaid, 10)
	emit(t, n, events.OrderConfirmed, 2)
	during(t, n, 0, time.Millisecond, time.Millisecond)
	for _, id := range ids(n.Events("type=order.confirmed")) {
		require.True(t, slices.Contains(r.got(), id))
	}
}

func TestAReplayProbesAReceiverThatWasDown(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	r := listen(t, n)
	down(t, n, r)
	r.replay(0)
	during(t, n, 0, 5*time.Second, time.Second)
	require.Equal(t, 1002, count(t, n, "deliveries"))
}

func TestAPageQueuesBehindOnlyOneOfTheDeliveriesThatHaveTheirOwnTasks(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const crowd = 10
	n := apptest.Wire(t, testenv.AnyStore(t), trigger.Options{})
	r := listen(t, n)
	r.oneAtATime()
	r.hold.Lock()
	defer r.hold.Unlock()
	for range crowd {
		emit(t, n, events.OrderPaid, 1)
		dispatch(t, n)
	}
	n.Start()
	testenv.Until(t, "all have begun", func() bool {
		return r.calls() > 0 && len(apptest.All[events.Task](n.Client, "/tasks?state=SCHEDULED&executor=webhook:1")) < crowd/2
	})
	require.LessOrEqual(t, n.Webhooks.WaitingCalls(r.ID), 1)
}
