package webhook_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

func TestADeliveryIsTheEventAsTheFeedShowsIt(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		p := n.Create(apptest.Campaign(apptest.T(time.Minute), apptest.T(time.Hour)))
		n.Edit(p, promotion.Fields{Name: new("<b>茶</b> & 🍵")}).Is(http.StatusOK)
		n.At(2 * time.Hour)
		deliverAt(t, n, 2*time.Hour)

		feed := apptest.All[json.RawMessage](n.Client, "/events")
		require.Len(t, feed, 3)
		require.Len(t, r.bodies, 3)
		for i, id := range r.got() {
			require.JSONEq(t, string(feed[i]), r.bodies[slices.Index(r.ids, id)])
		}
		require.Equal(t, webhook.Delivery{
			ID: 1, WebhookID: r.ID, EventID: r.got()[0], EventType: events.PromotionCreated, Status: webhook.Succeeded,
			CreatedAt: apptest.T(2 * time.Hour), Attempts: 1, AttemptedAt: apptest.T(2 * time.Hour), ResponseStatus: http.StatusNoContent,
		}, r.log("")[0])
	})
}

// exhaust moves the clock from one retry of a delivery to the next until there is
// none, and returns the waits.
func exhaust(n *apptest.Node, r *receiver) (waits []time.Duration) {
	for d := r.log("")[0]; d.RetryAt != 0; d = r.log("")[0] {
		waits = append(waits, d.RetryAt.Std().Sub(d.AttemptedAt.Std()))
		n.At(d.RetryAt.Std().Sub(apptest.Epoch))
	}
	return waits
}

// giveUp skips to the last attempt of a receiver's first delivery, and makes that attempt.
func giveUp(t *testing.T, n *apptest.Node, r *receiver) {
	require.NoError(t, n.DB.Exec("UPDATE trigger_tasks SET failures = 17 WHERE executor = ?", fmt.Sprint("webhook:", r.ID)).Error)
	require.Len(t, exhaust(n, r), 1)
}

func TestRetriesDoubleTheirWaitForOverADay(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		r.status.Store(http.StatusServiceUnavailable)
		emit(t, n, events.RefundRequested, 1)
		deliverAt(t, n, 0)
		require.Len(t, r.log(webhook.Retrying), 1)

		waits := exhaust(n, r)
		require.Less(t, waits[0], 5*time.Second)
		for i := range waits[1:] {
			require.InDelta(t, 2, float64(waits[i+1])/float64(waits[i]), 0.41)
		}
		require.Greater(t, n.Clock.Now().Sub(apptest.Epoch), 24*time.Hour)
		d := r.log(webhook.Failed)[0]
		require.Equal(t, slices.Repeat([]int64{d.EventID}, len(waits)+1), r.got())
		require.Equal(t, len(waits)+1, d.Attempts)
		require.Equal(t, http.StatusServiceUnavailable, d.ResponseStatus)
		require.Equal(t, "HTTP 503", d.Error)

		r.status.Store(http.StatusOK)
		dead, err := n.Engine.Get(n.DB.DB, "webhook:1", fmt.Sprint(d.ID))
		require.NoError(t, err)
		require.NoError(t, n.Engine.Retry(n.DB.DB, dead.ID))
		require.NoError(t, n.Engine.RunDue(t.Context()))
		require.Empty(t, r.log(webhook.Succeeded)[0].Error, "a retry by hand shows in the log")
	})
}

func TestADeadDeliveryCausesNoFurtherDelivery(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	down, watcher := listen(t, n), listen(t, n, events.TaskDead)
	down.status.Store(http.StatusInternalServerError)
	emit(t, n, events.OrderPaid, 1)
	deliverAt(t, n, 0)
	giveUp(t, n, down)
	watcher.replay(0)
	deliverAt(t, n, 100*time.Hour)
	require.Len(t, n.Events("type=task.dead"), 1)
	require.Len(t, down.log(""), 1)
	require.Empty(t, watcher.log(""))

	n.Engine.Register("doomed", trigger.Transactional{Run: func(*gorm.DB, []trigger.Task) error { return trigger.Abort(assert.AnError) }})
	_, err := n.Engine.Add(n.DB.DB, trigger.Task{Executor: "doomed"})
	require.NoError(t, err)
	n.At(100 * time.Hour)
	deliverAt(t, n, 100*time.Hour)
	require.Len(t, watcher.got(), 1, "any other task's death is sent")
}

func TestRetriesFollowAChangeOfURLAndSurviveARestart(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	r := listen(t, n)
	r.do("PATCH", "", webhook.Fields{URL: new("http://" + testenv.Refusing(t) + "/?token=hush")}).Is(http.StatusOK)
	emit(t, n, events.OrderPaid, 1)
	deliverAt(t, n, 0)
	d := r.log(webhook.Retrying)[0]
	require.Zero(t, d.ResponseStatus)
	require.NotEmpty(t, d.Error)
	require.NotContains(t, d.Error, "hush")

	r.do("PATCH", "", webhook.Fields{URL: &r.URL}).Is(http.StatusOK)
	deliverAt(t, n.Peer(), time.Minute)
	require.Equal(t, []int64{d.EventID}, r.got())
}

func TestEveryEventArrivesAfterTheReceiverWasDown(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		nodes := []*apptest.Node{running(t, store), running(t, store)}
		r := listen(t, nodes[0])
		r.status.Store(http.StatusServiceUnavailable)
		const writers, each = 4, 3
		var wg sync.WaitGroup
		for i := range writers {
			wg.Go(func() {
				for range each {
					emit(t, nodes[i%2], events.OrderPlaced, 1)
				}
			})
		}
		wg.Wait()
		testenv.Until(t, "each has failed", func() bool { return len(r.log(webhook.Retrying)) == writers*each })

		r.status.Store(http.StatusOK)
		testenv.Until(t, "each has arrived", func() bool { return len(r.log(webhook.Succeeded)) == writers*each })
		require.Equal(t, ids(nodes[0].Events("")), slices.Compact(r.got()))
		require.Len(t, r.log(""), writers*each)
	})
}

func TestAHungReceiverDelaysNeitherAnotherNorACampaign(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := running(t, testenv.AnyStore(t))
	hung, healthy := listen(t, n), listen(t, n, events.PromotionOpened)
	hung.hold.Lock()
	defer hung.hold.Unlock()
	emit(t, n, events.OrderPlaced, 200) // With 10 s for each call, these would outlast the test's own timeout.
	testenv.Until(t, "all its workers hang", func() bool { return len(hung.got()) >= 16 })

	now := instant.Of(time.Now())
	n.Create(apptest.Campaign(now+100, now+instant.Hour))
	testenv.Until(t, "the other hears of the opening", func() bool { return len(healthy.got()) == 1 })
	require.NotEmpty(t, hung.log(webhook.Pending))
}

func TestPruningTakesOnlyOldFinishedDeliveries(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		emit(t, n, events.OrderPaid, 900)
		dispatch(t, n)
		age := func(where string, status webhook.Status, at time.Duration) {
			require.NoError(t, n.DB.Table("deliveries").Where(n.IDs(where)).Updates(webhook.Delivery{Status: status, AttemptedAt: apptest.T(at)}).Error)
		}
		age("id BETWEEN {2} AND {300}", webhook.Retrying, 0)
		age("id BETWEEN {301} AND {800}", webhook.Succeeded, 0)
		age("id BETWEEN {801} AND {898}", webhook.Failed, time.Hour-time.Millisecond)
		age("id > {898}", webhook.Succeeded, time.Hour)
		// The first of those that have failed has a task, as one does that someone has retried.
		_, err := n.Engine.Add(n.DB.DB, trigger.Task{Executor: "webhook:1", Key: n.IDs("{801}")})
		require.NoError(t, err)

		require.NoError(t, n.Webhooks.Prune(t.Context(), apptest.Epoch.Add(time.Hour)))
		for status, left := range map[webhook.Status]int{webhook.Pending: 1, webhook.Retrying: 299, webhook.Succeeded: 2, webhook.Failed: 1} {
			require.Len(t, r.log(status), left, status)
		}
	})
}

func TestAnOutageOfTheDatabaseCostsNoAttempt(t *testing.T) {
	t.Parallel()
	store, proxy := testenv.MySQL(t).Proxied(t)
	n := apptest.New(t, store)
	r := listen(t, n)
	emit(t, n, events.OrderPaid, 1)
	lost := proxy.LoseReply("event_type, message, created_at FROM deliveries")
	deliverAt(t, n, 0)
	testenv.Receive(t, lost)

	deliverAt(t, n, time.Second)
	require.Len(t, r.got(), 1)
	task, err := n.Engine.Get(n.DB.DB, "webhook:1", "1")
	require.NoError(t, err)
	require.Zero(t, task.Failures)
}
