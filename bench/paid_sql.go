package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
)

// ordersInSet is how many orders share a transaction in set-based SQL.
const ordersInSet = 64

// paidInSQL writes the rows that the release writes for a paid order, in the release's tables, with no HTTP.
// Hand-written SQL has a transaction for each order and one for its payment. Set-based SQL has the same two for many orders.
func (t *trial) paidInSQL(ctx context.Context, m mall, span time.Duration) (sample, error) {
	if err := t.process.stop(); err != nil {
		return nil, err
	}
	t.process = nil
	atOnce, connections := 1, t.flags.Connections
	if t.Contender == setSQL {
		atOnce, connections = ordersInSet, crowdOfBuyers/ordersInSet
	}
	var lastID atomic.Int64
	try := func() error {
		var set sqlOrders
		for len(set) < atOnce {
			o := m.any()
			if !slices.ContainsFunc(set, func(other sqlOrder) bool { return other.campaign == o.campaign }) {
				set = append(set, sqlOrder{o, lastID.Add(1), newID(), newID(), newID(), instant.Of(time.Now())})
			}
		}
		if err := t.transact(ctx, len(set), set.placing()); err != nil {
			return err
		}
		return t.transact(ctx, len(set), set.paying(instant.Of(time.Now())))
	}
	if _, _, err := rush(connections, try, t.lasting(ctx, time.Second)); err != nil {
		return nil, err
	}
	return t.metered(ctx, "", paidRate, func() (int64, error) {
		tries, _, err := rush(connections, try, t.lasting(ctx, span))
		return tries * int64(atOnce), err
	})
}

// transact runs statements in one transaction. Each must count or change at least n rows.
func (t *trial) transact(ctx context.Context, n int, statements []string) error {
	tx, err := t.db.ConnPool.(gorm.TxBeginner).BeginTx(ctx, &sql.TxOptions{})
	if err != nil {
		return err
	}
	for _, statement := range statements {
		var rows int64
		var result sql.Result
		if strings.HasPrefix(statement, "SELECT") {
			err = tx.QueryRowContext(ctx, statement).Scan(&rows)
		} else if result, err = tx.ExecContext(ctx, statement); err == nil {
			rows, err = result.RowsAffected()
		}
		if err == nil && rows < int64(n) {
			err = fmt.Errorf("%d rows, not %d: %.200s", rows, n, statement)
		}
		if err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	return tx.Commit()
}

// sqlOrder is an order for one unit of a flash sale. None of its text needs escaping in SQL or in JSON.
type sqlOrder struct {
	offer
	id                     int64
	number, buyer, payment string
	createdAt              instant.Time
}

func (o sqlOrder) deadline() instant.Time { return instant.Of(o.createdAt.Std().Add(halfAnHour)) }

// event is a row of events. Its team is the one under which the release keeps the history of an order that has none.
func (o sqlOrder) event(what string, at instant.Time, status, payment, paidAt, finishedAt string) string {
	return fmt.Sprintf(`('%s',%d,'checkout','',0,'','%s',%d,%d,'%s',0,'{"id":%d,"order_no":"%[6]s","promotion_id":%[4]d,"merchant_id":"%[3]s","team_id":0,`+
		`"buyer_id":"%[8]s","sku":"%s","quantity":1,"goods_amount":%d,"shipping_amount":0,"discount_amount":0,"amount":%[10]d,"currency":"CNY","status":"%s",%s`+
		`"refunded_amount":0,"returned_quantity":0,"pay_by":"%s","created_at":"%s","paid_at":%s,"finished_at":%s,"metadata":{}}')`,
		what, at, o.MerchantID, o.campaign, -1-int64(crc32.ChecksumIEEE([]byte(o.number))), o.number, o.id,
		o.buyer, o.SKU, price, status, payment, o.deadline(), o.createdAt, paidAt, finishedAt)
}

const insertEvents = "INSERT INTO events (type, occurred_at, actor, reason, scheduled_at, woken_by, merchant_id, promotion_id, team_id, order_no, refund_id, data) VALUES "

// sqlOrders are each of a different campaign.
type sqlOrders []sqlOrder

func (set sqlOrders) each(separator string, text func(sqlOrder) string) string {
	texts := make([]string, len(set))
	for i, o := range set {
		texts[i] = text(o)
	}
	return strings.Join(texts, separator)
}

func (set sqlOrders) placing() []string {
	campaigns := set.each(",", func(o sqlOrder) string { return fmt.Sprint(o.campaign) })
	return []string{
		"SELECT COUNT(*) FROM promotions FORCE INDEX (PRIMARY) WHERE id IN (" + campaigns + ") AND status = 'UNDERWAY' LOCK IN SHARE MODE",
		`INSERT INTO orders (id, order_no, promotion_id, merchant_id, team_id, buyer_id, sku, quantity, amount, currency, status, cancel_reason,
		founder, leader, payment_id, deadline, created_at, paid_at, finished_at) VALUES ` + set.each(",", func(o sqlOrder) string {
			return fmt.Sprintf("(%d,'%s',%d,'%s',0,'%s','%s',1,%d,'CNY','UNPAID','',0,0,'',%d,%d,0,0)",
				o.id, o.number, o.campaign, o.MerchantID, o.buyer, o.SKU, price, o.deadline(), o.createdAt)
		}),
		insertEvents + set.each(",", func(o sqlOrder) string { return o.event("order.placed", o.createdAt, "UNPAID", "", "null", "null") }),
		`INSERT INTO trigger_tasks (executor, task_key, live, state, version, scheduled_at, due_at, params, failures, last_error, woken_by, node, started_at)
		VALUES ` + set.each(",", func(o sqlOrder) string {
			return fmt.Sprintf("('order.timeout','%d',1,'SCHEDULED',1,%d,%[2]d,'',0,'','','a-host-name:12345',0)", o.id, o.deadline())
		}),
		"UPDATE goods FORCE INDEX (PRIMARY) SET taken = taken + 1, ordered = 1 WHERE promotion_id IN (" + campaigns + ") AND taken < quota",
	}
}

func (set sqlOrders) paying(now instant.Time) []string {
	quoted := `"` + now.String() + `"`
	return []string{
		fmt.Sprintf("UPDATE orders FORCE INDEX (orders_no) SET status = 'CONFIRMED', paid_at = %d, finished_at = %[1]d, payment_id = CASE id %s END "+
			"WHERE order_no IN (%s) AND status = 'UNPAID' AND amount = %d AND deadline > %[1]d", now,
			set.each(" ", func(o sqlOrder) string { return fmt.Sprintf("WHEN %d THEN '%s'", o.id, o.payment) }),
			set.each(",", func(o sqlOrder) string { return "'" + o.number + "'" }), price),
		"INSERT INTO payments (id, order_id, amount, received_at, promotion_id, merchant_id, currency) VALUES " + set.each(",", func(o sqlOrder) string {
			return fmt.Sprintf("('%s',%d,%d,%d,%d,'%s','CNY')", o.payment, o.id, price, now, o.campaign, o.MerchantID)
		}),
		insertEvents + set.each(",", func(o sqlOrder) string {
			payment := `"payment_id":"` + o.payment + `",`
			return o.event("order.paid", now, "PAID", payment, quoted, "null") + "," + o.event("order.confirmed", now, "CONFIRMED", payment, quoted, quoted)
		}),
		fmt.Sprintf("UPDATE trigger_tasks FORCE INDEX (trigger_tasks_key) SET live = NULL, state = 'CANCELLED', version = version + 1, due_at = %d "+
			"WHERE task_key IN (%s) AND executor = 'order.timeout' AND live = 1", now, set.each(",", func(o sqlOrder) string { return fmt.Sprintf("'%d'", o.id) })),
	}
}
