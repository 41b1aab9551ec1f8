package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// fill makes a group-buy with n teams, each of one order. One goes through the API, and
// the rest are copies: placing them would take minutes. Nobody else may order meanwhile.
func (t *trial) fill(ctx context.Context, merchant string, n int, paid bool) (promotion.Promotion, error) {
	p, err := t.sell(ctx, promotion.GroupBuy, merchant)
	if err != nil {
		return p, err
	}
	orderNo, err := t.place(ctx, offerOf(p))
	if err != nil {
		return p, err
	}
	const id = "id + @copy"
	own := fmt.Sprint("promotion_id = ", p.ID)
	copies := []copying{
		{"teams", own, map[string]string{"id": id}},
		{"orders", own, map[string]string{
			"id": id, "team_id": "team_id + @copy", "order_no": "MD5(id + @copy)", "buyer_id": "MD5(-id - @copy)", "payment_id": "IF(paid_at, CONCAT('P', id + @copy), '')",
		}},
	}
	if paid {
		copies = append(copies, copying{"payments", own, map[string]string{"order_id": "order_id + @copy", "id": "CONCAT('P', order_id + @copy)"}})
		if err := t.pay(ctx, orderNo, accepted); err != nil {
			return p, err
		}
	}
	return p, errors.Join(copyAll(ctx, t.db, n, copies...), t.multiplyStock(ctx, n, p.ID))
}

// multiplyStock makes some campaigns count n copies of each of their orders and teams.
func (t *trial) multiplyStock(ctx context.Context, n int, campaigns ...int64) error {
	db := t.db.WithContext(ctx)
	if err := db.Exec("UPDATE goods SET taken = taken * ? WHERE promotion_id IN ?", n, campaigns).Error; err != nil || t.ofRelease { // The release holds no stock for teams.
		return err
	}
	return db.Exec(`UPDATE team_stock SET held_units = held_units * ?, free_seats = free_seats * ?,
		units_left = (SELECT SUM(quota - taken) FROM goods WHERE promotion_id = team_stock.id) WHERE id IN ?`, n, n, campaigns).Error
}

// copying is how to copy those rows of a table that meet a condition.
type copying struct {
	table, where string
	// changed are a copy's own values, as SQL in which @copy counts the copies from 1. A column that the table lacks is passed over.
	changed map[string]string
}

// copyAll copies rows until each is there n times.
func copyAll(ctx context.Context, db *database.DB, n int, all ...copying) error {
	var group errgroup.Group
	for _, c := range all {
		group.Go(func() error {
			statements, err := c.statements(ctx, db, n)
			if err != nil {
				return err
			}
			return errors.Join(onOneConnection(ctx, db, statements...), flush(ctx, db, c.table))
		})
	}
	return group.Wait()
}

func (c copying) statements(ctx context.Context, db *database.DB, n int) ([]string, error) {
	var columns []string
	err := db.WithContext(ctx).Raw(`SELECT column_name FROM information_schema.columns
		WHERE table_schema = DATABASE() AND table_name = ? AND COALESCE(generation_expression, '') = ''`, c.table).Scan(&columns).Error
	values := make([]string, len(columns))
	for i, column := range columns {
		values[i] = strings.ReplaceAll(cmp.Or(c.changed[column], column), "@copy", "nth")
	}
	statements := []string{
		fmt.Sprintf("CREATE TEMPORARY TABLE originals AS SELECT * FROM %s WHERE %s", c.table, c.where),
		"CREATE TEMPORARY TABLE thousand (k BIGINT PRIMARY KEY) WITH RECURSIVE r (k) AS (SELECT 0 UNION ALL SELECT k + 1 FROM r WHERE k < 999) SELECT k FROM r",
	}
	for first := 1; first < n; first += 1000 {
		statements = append(statements, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM (SELECT k + %d AS nth FROM thousand) copies STRAIGHT_JOIN originals WHERE nth < %d ORDER BY nth",
			c.table, strings.Join(columns, ", "), strings.Join(values, ", "), first, n))
	}
	return append(statements, "DROP TEMPORARY TABLE originals, thousand"), err
}

// addTasks adds n tasks through the library, and tells no node of them.
func addTasks(ctx context.Context, db *database.DB, n int, task func(i int) trigger.Task) error {
	const atOnce = 10_000
	engine := trigger.New(db.DB, trigger.Options{})
	var group errgroup.Group
	group.SetLimit(2)
	for first := 0; first < n; first += atOnce {
		group.Go(func() error {
			tasks := make([]trigger.Task, min(atOnce, n-first))
			for i := range tasks {
				tasks[i] = task(first + i)
			}
			_, err := engine.Add(db.WithContext(ctx), tasks...)
			return err
		})
	}
	return errors.Join(group.Wait(), flush(ctx, db, "trigger_tasks"))
}

// flush has MySQL write out what a set-up has put in a table, and look at it,
// which it would otherwise do during the measurement.
func flush(ctx context.Context, db *database.DB, table string) error {
	return onOneConnection(ctx, db, "ANALYZE TABLE "+table, "FLUSH TABLES "+table+" FOR EXPORT", "UNLOCK TABLES")
}

func onOneConnection(ctx context.Context, db *database.DB, statements ...string) error {
	pool, err := db.DB.DB()
	if err != nil {
		return err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, statement := range statements {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// sound stops the node, and requires what its own `pintuan check` does.
func (t *trial) sound(ctx context.Context) error {
	if t.process != nil {
		if err := t.process.stop(); err != nil {
			return err
		}
	}
	if t.ofRelease {
		return t.checkByRelease(ctx)
	}
	breaches, err := invariants.Check(ctx, t.db, time.Now())
	if len(breaches) > 0 {
		return fmt.Errorf("%d breaches of the invariants, such as: %s", len(breaches), breaches[0])
	}
	return err
}
