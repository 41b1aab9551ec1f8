package api_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// reader follows the feed.
type reader struct {
	*apptest.Node
	cursor string
	seen   []events.Event
}

// poll reports whether there was anything new.
func (r *reader) poll(t *testing.T) bool {
	require.NoError(t, r.Publish(t.Context()))
	page := apptest.Read[apptest.Page[events.Event]](r.Do("GET /events?limit=20&cursor=" + r.cursor))
	require.NotEmpty(t, page.NextCursor)
	r.cursor, r.seen = page.NextCursor, append(r.seen, page.Items...)
	return len(page.Items) > 0
}

func TestTheFeedWaitsForNoCommitAndMissesNone(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.MySQL(t)) // on SQLite, ids commit in order
	f := apptest.Campaign(apptest.T(time.Minute), apptest.T(time.Hour))
	f.MerchantID = new("slow")
	tx := n.DB.Begin()
	defer tx.Rollback()
	_, err := n.Promotions.Save(tx, promotion.Actor{}, promotion.Edit{Fields: f})
	require.NoError(t, err)
	n.Do("POST /promotions", tea).Is(http.StatusCreated)

	r := reader{Node: n}
	require.True(t, r.poll(t))
	require.NoError(t, tx.Commit().Error)
	require.True(t, r.poll(t))
	require.Len(t, r.seen, 2)
	assert.Greater(t, r.seen[0].ID, r.seen[1].ID)
}

func TestAReaderSeesEachObjectsEventsInOrderWhileTwoNodesWrite(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		const writers, orders = 4, 5
		n := apptest.New(t, store)
		nodes, p := []*apptest.Node{n, n.Peer()}, n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
		var wg sync.WaitGroup
		var finished atomic.Int64
		for i := range writers {
			wg.Go(func() {
				defer finished.Add(1)
				for range orders {
					nodes[i%2].Cancel(nodes[1-i%2].Buy(p, 0))
					assert.NoError(t, nodes[i%2].Publish(t.Context()))
				}
			})
		}
		r := reader{Node: n}
		testenv.Until(t, "the reader has caught up", func() bool {
			done := finished.Load() == writers
			return !r.poll(t) && done
		})
		wg.Wait()

		histories := map[string][]events.Type{}
		for _, e := range r.seen {
			if e.OrderNo != "" {
				histories[e.OrderNo] = append(histories[e.OrderNo], e.Type)
			}
		}
		assert.Len(t, histories, writers*orders)
		for _, history := range histories {
			assert.Equal(t, []events.Type{events.OrderPlaced, events.OrderPaid, events.OrderCancelled, events.RefundRequested}, history)
		}
		assert.Equal(t, n.Events(""), r.seen)
	})
}

func TestADeadTaskShowsInTheFeedTheListAndTheMetrics(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		n.Engine.Register("mail", trigger.External{
			Run:   func(context.Context, trigger.Task) error { return errors.New("no such mailbox") },
			Retry: trigger.RetryPolicy{Attempts: 1},
		})
		_, err := n.Engine.Add(n.DB.DB, trigger.Task{Executor: "mail", Key: "a/b"})
		require.NoError(t, err)
		n.At(0)

		dead := apptest.All[events.Task](n.Client, "/tasks?state=DEAD")
		require.Len(t, dead, 1)
		assert.Equal(t, "no such mailbox", dead[0].LastError)
		reported := n.Events("type=task.dead")
		require.Len(t, reported, 1)
		assert.Contains(t, string(reported[0].Data), `"key":"a/b"`)
		assert.Contains(t, n.Do("GET //metrics").Body.String(), `pintuan_tasks_dead{executor="mail"} 1`)
		assert.Equal(t, trigger.Scheduled, apptest.Read[events.Task](n.Do("POST /tasks/mail/a%2Fb/retry")).State)
	})
}

func TestALateOpeningShowsAsBacklogAndThenAsLateness(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		n.Create(apptest.Campaign(apptest.T(time.Second), apptest.T(time.Hour)))
		n.Jump(8 * time.Second)
		assert.Len(t, apptest.All[events.Task](n.Client, "/tasks?overdue=true"), 1)
		metrics := n.Do("GET //metrics").Body.String()
		assert.Contains(t, metrics, `pintuan_task_backlog{executor="promotion.open"} 1`)
		assert.Contains(t, metrics, `pintuan_task_oldest_overdue_seconds{executor="promotion.open"} 7`)

		n.At(8 * time.Second)
		metrics = n.Do("GET //metrics").Body.String()
		assert.Contains(t, metrics, `pintuan_task_backlog{executor="promotion.open"} 0`)
		assert.Contains(t, metrics, `pintuan_task_lateness_seconds_sum{executor="promotion.open"} 7`)
		assert.Contains(t, metrics, `pintuan_task_runs_total{executor="promotion.open",woken_by="timer"} 1`)

		opened := n.Events("type=promotion.opened")[0]
		assert.Equal(t, apptest.T(8*time.Second), opened.OccurredAt)
		assert.Equal(t, events.Origin{Actor: "system", ScheduledAt: apptest.T(time.Second), WokenBy: "timer"}, opened.Origin)
		var data promotion.Promotion
		require.NoError(t, json.Unmarshal(opened.Data, &data))
		assert.Equal(t, promotion.Selling, data.State)
	})
}
