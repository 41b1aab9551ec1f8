package compat

import (
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

var orderCount = flag.Int("orders", 1_000_000, "the orders in the database that BenchmarkMigration migrates")

// BenchmarkMigration times the migration of a large database of release 8c5c5a6. Run it with -benchtime 1x.
func BenchmarkMigration(b *testing.B) {
	for _, engine := range []string{"sqlite", "mysql"} {
		b.Run(engine, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				db := grown(b, engine, *orderCount)
				b.StartTimer()
				require.NoError(b, db.Migrate(b.Context()))
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/migration")
		})
	}
}

func TestTheBenchmarksDatabaseMigratesWithAllItsOrders(t *testing.T) {
	t.Parallel()
	for engine := range testenv.Stores {
		t.Run(engine, func(t *testing.T) {
			db := grown(t, engine, 200)
			require.NoError(t, db.Migrate(t.Context()))
			var orders int64
			require.NoError(t, db.Table("orders").Where("id >= 1000").Count(&orders).Error)
			require.EqualValues(t, 200, orders)
		})
	}
}

// grown returns a database of 8c5c5a6 with so many more orders, in teams of two, each with its
// timeout task and three events. One in a hundred is unpaid, and one in ten has been refunded.
func grown(t testing.TB, engine string, orders int) *database.DB {
	store := testenv.Stores[engine](t)
	load(t, store, read(t, "testdata/8c5c5a6/"+engine+".sql"))
	db, err := database.Open(t.Context(), store.MySQLDSN, store.SQLitePath)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })

	statements := []string{"CREATE TABLE n (i BIGINT PRIMARY KEY)", "INSERT INTO n VALUES (0)"}
	for have := 1; have < orders; have *= 2 {
		statements = append(statements, fmt.Sprintf("INSERT INTO n SELECT i + %d FROM n WHERE i + %[1]d < %d", have, orders))
	}
	statements = append(statements, `
		INSERT INTO teams (id, promotion_id, merchant_id, status, size, seats_taken, paid_count, virtual_count, deadline, created_at, finished_at)
		SELECT 1000 + i, 1, 'm-1', 'SUCCEEDED', 2, 2, 2, 0, 0, i, i FROM n WHERE i % 2 = 0`, `
		INSERT INTO orders (id, order_no, promotion_id, merchant_id, team_id, buyer_id, sku, quantity, amount, currency, status, cancel_reason,
			founder, leader, payment_id, deadline, created_at, paid_at, finished_at)
		SELECT 1000 + i, CONCAT('grown-', i), 1, 'm-1', 1000 + i - i % 2, CONCAT('buyer-', i), 'TEA', 1, 990, 'CNY',
			CASE WHEN i % 100 = 1 THEN 'UNPAID' WHEN i % 10 = 0 THEN 'CANCELLED' ELSE 'CONFIRMED' END, '', 0, 0, CONCAT('paid-', i), i, i, i + 1, i FROM n`, `
		INSERT INTO payments (id, order_id, amount, received_at, promotion_id, merchant_id, currency)
		SELECT payment_id, id, amount, paid_at, promotion_id, merchant_id, currency FROM orders WHERE id >= 1000 AND status <> 'UNPAID'`, `
		INSERT INTO refunds (payment_id, order_no, promotion_id, merchant_id, team_id, amount, currency, reason, status, attempt, detail, created_at, finished_at, received_at)
		SELECT payment_id, order_no, promotion_id, merchant_id, team_id, amount, currency, 'team_failed', 'SUCCEEDED', 1, '', finished_at, finished_at, paid_at
		FROM orders WHERE id >= 1000 AND status = 'CANCELLED'`, `
		INSERT INTO trigger_tasks (executor, task_key, state, version, scheduled_at, due_at, params, failures, last_error, woken_by, node, started_at)
		SELECT 'order.timeout', 1000 + i, 'CANCELLED', 2, i, i, '', 0, '', '', 'node-1', 0 FROM n`, `
		INSERT INTO events (seq, type, occurred_at, actor, reason, scheduled_at, woken_by, merchant_id, promotion_id, team_id, order_no, refund_id, data)
		SELECT 3 * o.id + step.i, e.type, o.created_at, e.actor, '', 0, '', o.merchant_id, o.promotion_id, o.team_id, o.order_no, 0, e.data
		FROM orders o, n step, (SELECT type, actor, data FROM events WHERE type = 'order.placed' LIMIT 1) e WHERE o.id >= 1000 AND step.i < 3`)
	for _, statement := range statements {
		require.NoError(t, db.Exec(statement).Error, statement)
	}
	return db
}
