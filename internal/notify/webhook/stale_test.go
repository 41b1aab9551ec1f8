package webhook_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// lag imitates a replica that lags, with a copy of a node's SQLite database as it is now.
// Between start and end, reads of the tables go to that copy, unless they are in a transaction.
func lag(t *testing.T, n *apptest.Node, tables ...string) (start func(), end func()) {
	store := testenv.SQLite(t)
	require.NoError(t, n.DB.Exec("VACUUM INTO ?", store.SQLitePath).Error)
	replica, lagging := store.Open(t), false
	divert := func(db *gorm.DB) {
		if _, inTransaction := db.Statement.ConnPool.(*sql.Tx); lagging && !inTransaction && slices.Contains(tables, db.Statement.Table) {
			db.Statement.ConnPool = replica.ConnPool
		}
	}
	require.NoError(t, n.DB.Callback().Query().Before("gorm:query").Register("lag", divert))
	require.NoError(t, n.DB.Callback().Row().Before("gorm:row").Register("lag", divert))
	return func() { lagging = true }, func() { lagging = false }
}

func TestADeliveryOrAnEventThatCannotBeFoundYetIsSentLater(t *testing.T) {
	for _, table := range []string{"deliveries", "events"} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			n := apptest.New(t, testenv.SQLite(t))
			r := listen(t, n)
			emit(t, n, events.OrderConfirmed, 1)
			dispatch(t, n)
			hideOrShow := fmt.Sprintf("UPDATE %s SET id = -id WHERE id <> 0", table)
			require.NoError(t, n.DB.Exec(hideOrShow).Error)
			n.At(0)
			require.Empty(t, r.got())

			require.NoError(t, n.DB.Exec(hideOrShow).Error)
			n.At(2 * time.Second)
			require.Len(t, r.log(webhook.Succeeded), 1)
		})
	}
}

func TestAPageOrAWebhookThatAReplicaLacksDoesNotCountAsDone(t *testing.T) {
	for _, table := range []string{"deliveries", "webhooks"} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			n := apptest.New(t, testenv.SQLite(t))
			start, end := lag(t, n, table)
			r := listen(t, n)
			emit(t, n, events.OrderConfirmed, 2)
			dispatch(t, n)
			start()
			n.At(0)
			end()
			n.At(2 * time.Second)
			require.Len(t, r.log(webhook.Succeeded), 2)
		})
	}
}

func TestADeliveryWhoseEventIsGoneForGoodEndsAsFailed(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	r := listen(t, n)
	emit(t, n, events.OrderConfirmed, 1)
	dispatch(t, n)
	require.NoError(t, n.DB.Exec("DELETE FROM events").Error)
	n.At(0)
	giveUp(t, n, r)
	require.Contains(t, r.log(webhook.Failed)[0].Error, "event cannot be found")
	require.Len(t, n.Events("type=task.dead"), 1)
}

func TestAChatMissesNoEventThatAReplicaLacks(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	b := newBot(t, n, "slack", "")
	start, end := lag(t, n, "events")
	emit(t, n, events.RefundFailed, 1)
	start()
	require.NoError(t, n.Webhooks.Dispatch(t.Context()))
	end()
	deliverAt(t, n, time.Minute)
	texts, _ := b.heard()
	require.Len(t, texts, 1)
}

func TestNoEventIsPrunedForADeliveryThatAReplicaLacks(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	listen(t, n)
	emit(t, n, events.OrderConfirmed, 1)
	start, _ := lag(t, n, "deliveries")
	dispatch(t, n)
	start()
	pruned, err := n.Webhooks.PruneEvents(t.Context(), apptest.Epoch.Add(day))
	require.NoError(t, err)
	require.Zero(t, pruned)
}

func TestADeliveryThatAReplicaShowsAsFailedIsNotPrunedOnceItIsRetried(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	r := listen(t, n)
	r.status.Store(http.StatusServiceUnavailable)
	emit(t, n, events.OrderConfirmed, 1)
	deliverAt(t, n, 0)
	giveUp(t, n, r)
	start, end := lag(t, n, "deliveries")
	n.Do("POST /tasks/webhook:1/1/retry").Is(http.StatusOK)
	n.At(10 * day)
	start()
	require.NoError(t, n.Webhooks.Prune(t.Context(), apptest.Epoch.Add(9*day)))
	end()
	require.Len(t, r.log(webhook.Retrying), 1)
}

func TestADeliveryWithNoTaskIsFlaggedAndThenSent(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		r.status.Store(http.StatusServiceUnavailable)
		emit(t, n, events.OrderConfirmed, 1)
		deliverAt(t, n, 0)
		emit(t, n, events.OrderConfirmed, 1)
		dispatch(t, n)
		require.NoError(t, n.DB.Exec("UPDATE trigger_tasks SET state = 'DONE', live = NULL WHERE id > 0").Error)
		emit(t, n, events.OrderConfirmed, 1)
		dispatch(t, n)
		breaches, err := invariants.Check(t.Context(), n.DB, n.Engine.Now())
		require.NoError(t, err)
		require.ElementsMatch(t, []string{
			"delivery 1 has yet to reach webhook 1, but has no task to send it",
			n.IDs("delivery {2} has yet to reach webhook 1, but has no task to send it"),
		}, breaches)

		r.status.Store(http.StatusNoContent)
		require.NoError(t, n.Prepare(t.Context()))
		n.At(6 * time.Minute)
		require.Len(t, r.log(webhook.Succeeded), 3)
		require.Contains(t, n.Do("GET //metrics").Body.String(), "\npintuan_reconciler_repairs_total 2\n")
		n.Sound()
	})
}
