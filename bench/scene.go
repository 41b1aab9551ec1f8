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
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// fill makes a campaign with a database's first n teams, each of one order. One
// goes through the API, and the rest are copies: placing them would take minutes.
func (t *trial) fill(ctx context.Context, n int, paid bool) (promotion.Promotion, error) {
	p, err := t.sell(ctx, promotion.GroupBuy, "full")
	if err != nil {
		return p, err
	}
	orderNo, err := t.place(ctx, offerOf(p))
	if err != nil {
		return p, err
	}
	const id = "id + @by"
	copies := []copying{
		{"teams", "id", map[string]string{"id": id}},
		{"orders", "id", map[string]string{
			"id": id, "team_id": id, "order_no": "MD5(id + @by)", "buyer_id": "MD5(-id - @by)", "payment_id": "IF(paid_at, CONCAT('P', id + @by), '')",
		}},
	}
	if paid {
		copies = append(copies, copying{"payments", "order_id", map[string]string{"order_id": "order_id + @by", "id": "CONCAT('P', order_id + @by)"}})
		_, err = ask[struct{}](ctx, t.api, "POST /orders/"+orderNo+"/payments", orders.Payment{PaymentID: "P1", Amount: price})
		if err != nil {
			return p, err
		}
	}
	var group errgroup.Group
	for _, c := range copies {
		group.Go(func() error { return c.double(ctx, t.db, n) })
	}
	return p, errors.Join(group.Wait(), t.db.WithContext(ctx).Exec("UPDATE goods SET taken = ? WHERE promotion_id = ?", n, p.ID).Error)
}

// copying is how to copy the rows of a table, in which a column counts from 1.
type copying struct {
	table, counter string
	// changed are a copy's own values, as SQL in which @by is how far its counter is from the original's.
	changed map[string]string
}

// double copies a table's rows until there are n.
func (c copying) double(ctx context.Context, db *database.DB, n int) error {
	var values []string
	err := db.WithContext(ctx).Raw(`SELECT column_name FROM information_schema.columns
		WHERE table_schema = DATABASE() AND table_name = ? ORDER BY ordinal_position`, c.table).Scan(&values).Error
	for i, column := range values {
		values[i] = cmp.Or(c.changed[column], column)
	}
	for by := 1; by < n && err == nil; by *= 2 {
		selected := strings.ReplaceAll(strings.Join(values, ", "), "@by", fmt.Sprint(by))
		err = db.WithContext(ctx).Exec(fmt.Sprintf("INSERT INTO %s SELECT %s FROM %[1]s WHERE %[3]s <= ?", c.table, selected, c.counter), n-by).Error
	}
	return errors.Join(err, flush(ctx, db, c.table))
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
	pool, err := db.DB.DB()
	if err != nil {
		return err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, statement := range []string{"ANALYZE TABLE " + table, "FLUSH TABLES " + table + " FOR EXPORT", "UNLOCK TABLES"} {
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
