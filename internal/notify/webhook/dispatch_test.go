package webhook_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// queued returns the events of a webhook's deliveries, in the order of the log.
func (r *receiver) queued() (ids []int64) {
	for _, d := range r.log("") {
		ids = append(ids, d.EventID)
	}
	return ids
}

// catchUp marks all pending deliveries as succeeded. Thousands of real calls would take too long.
func catchUp(t *testing.T, n *apptest.Node) {
	require.NoError(t, n.DB.Table("deliveries").Where("status = ?", webhook.Pending).Update("status", webhook.Succeeded).Error)
}

func TestAWebhookGetsItsTypesFromItsCreationOn(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	n.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(2*time.Hour))) // committed, but not yet in the feed
	all, some := listen(t, n), listen(t, n, events.OrderConfirmed, events.RefundRequested)
	for _, what := range []events.Type{events.OrderConfirmed, events.OrderPlaced, events.RefundRequested} {
		emit(t, n, what, 1)
	}
	deliverAt(t, n, 0)
	deliverAt(t, n, time.Minute)
	feed := ids(n.Events(""))
	require.Equal(t, feed[1:], all.got())
	require.Equal(t, []int64{feed[1], feed[3]}, some.got())
}

func TestEachEventIsDispatchedOnceAcrossNodes(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		nodes := []*apptest.Node{n, n.Peer(), n.Peer()}
		for _, burst := range []int{1, 1, 1, 10, 300} {
			emit(t, n, events.OrderPlaced, burst)
			var wg sync.WaitGroup
			for _, node := range nodes {
				wg.Go(func() { assert.NoError(t, node.Webhooks.Dispatch(t.Context())) })
			}
			wg.Wait()
		}
		require.Equal(t, ids(n.Events("")), r.queued())
	})
}

func TestAnIdleNodeOnlyReadsTwice(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	listen(t, n)
	listen(t, n, events.OrderPaid)
	emit(t, n, events.OrderPlaced, 3)
	dispatch(t, n)

	var queries atomic.Int64 // a transaction of ours would begin with one too
	require.NoError(t, n.DB.Callback().Query().Register("count", func(*gorm.DB) { queries.Add(1) }))
	require.NoError(t, n.Webhooks.Dispatch(t.Context()))
	require.EqualValues(t, 2, queries.Load())
}

func TestABurstWaitsInTheFeedUntilItsReceiverHasRoom(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	r, other := listen(t, n), listen(t, n, events.OrderPaid)
	emit(t, n, events.OrderPlaced, 4100)
	emit(t, n, events.OrderPaid, 1)
	dispatch(t, n)
	dispatch(t, n)
	require.Len(t, r.queued(), 4000)
	require.Len(t, other.queued(), 1)

	catchUp(t, n)
	dispatch(t, n)
	require.Equal(t, ids(n.Events("")), r.queued())
}

func TestAReplaySendsTheEventsSinceATimeAgain(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		const since = 5 * time.Hour
		// The clocks of nodes differ, so the feed is not quite in the order of time.
		for _, at := range []time.Duration{0, time.Hour, since, since - time.Minute, since - time.Minute, since - time.Millisecond, since + time.Hour} {
			n.Jump(at)
			emit(t, n, events.OrderPaid, 1)
		}
		r, other := listen(t, n, events.OrderPaid), listen(t, n)
		emit(t, n, events.OrderPlaced, 1)
		emit(t, n, events.OrderPaid, 1)
		deliverAt(t, n, 7*time.Hour)
		emit(t, n, events.OrderPaid, 1) // not dispatched yet, so sent once

		require.True(t, r.replay(apptest.T(since)).Replaying)
		deliverAt(t, n, 7*time.Hour)
		paid := ids(n.Events("type=order.paid"))
		require.Equal(t, []int64{paid[2], paid[6], paid[7], paid[7], paid[8]}, r.got())
		require.Len(t, other.got(), 3)
		require.False(t, apptest.Read[webhook.Webhook](r.do("GET", "")).Replaying)
		require.False(t, r.replay(apptest.T(8*time.Hour)).Replaying, "older history is not even read")
	})
}

func TestALongReplayGivesWayToNewEventsAndResumesOnAnotherNode(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	emit(t, n, events.OrderPlaced, 1200)
	r := listen(t, n)
	r.replay(0)
	dispatch(t, n)
	emit(t, n, events.OrderPaid, 1)
	dispatch(t, n)
	feed := ids(n.Events(""))
	require.Equal(t, append(feed[:1000:1000], feed[1200]), r.queued())

	catchUp(t, n)
	dispatch(t, n.Peer())
	require.Equal(t, feed[1000:1200], r.queued()[1001:])
}
