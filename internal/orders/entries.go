package orders

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// Each confirmation and each return books an entry, and statements are sums of entries. The counter statements_closed
// keeps a final statement from changing. A transaction books no entry before the counter's time, and shares the counter's
// lock until it commits. So once the counter has been raised, every entry before its time has been committed.

// FinalAfter is how long after its end a period can be closed. It leaves time for slow transactions and slow clocks to book in their own period.
const FinalAfter = 2 * instant.Minute

const closedCounter = "name = 'statements_closed'"

// writeEntries books the change's confirmations and returns. It is the change's last step, so that it shares the counter's lock only briefly.
func (c *change) writeEntries() error {
	var confirmed, returns []int64
	for _, id := range keys(c.changed) {
		if c.changed[id].Status == OrderConfirmed {
			confirmed = append(confirmed, id)
		}
	}
	for _, r := range c.refunds {
		if r.Reason == AfterSale {
			returns = append(returns, r.ID)
		}
	}
	if err := c.book("orders", "0, id, amount, platform_discount_amount", confirmed); err != nil {
		return err
	}
	return c.book("refunds", "id, 0, amount, subsidy", returns)
}

// book copies some rows of a table into entries. values selects an entry's refund_id, order_id, amount and subsidy.
func (c *change) book(table, values string, ids []int64) error {
	for part := range slices.Chunk(ids, database.Chunk) {
		bookedAt := database.Shared.Rows(c.tx, "counters").Select("CASE WHEN value > ? THEN value ELSE ? END", c.now, c.now).Where(closedCounter)
		err := c.tx.Exec("INSERT INTO statement_entries (merchant_id, currency, booked_at, refund_id, order_id, amount, subsidy) "+
			"SELECT merchant_id, currency, (?), "+values+" FROM "+database.Keyed(c.tx, table)+" WHERE id IN ?", bookedAt, part).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// CloseStatements makes sure that no more entries are booked before to, and reports whether that is so. It is not so until [FinalAfter]
// has passed, while a stalled transaction is still committing its entries, or if the period is open and the database takes no writes.
func CloseStatements(ctx context.Context, db *database.DB, now, to instant.Time) (closed bool, err error) {
	const patience, pause = 2 * time.Second, 10 * time.Millisecond
	if to == 0 || now < to+FinalAfter {
		return false, nil
	}
	for began := time.Now(); time.Since(began) < patience; time.Sleep(pause) {
		if closed, err = database.Exceeds(db.WithContext(ctx).Table("counters").Where(closedCounter).Where("value >= ?", to), 0); closed || err != nil {
			return closed, err
		}
		closed, err = database.Change(ctx, db, func(tx *gorm.DB) (bool, error) { return raiseClosed(tx, to) })
		if database.Unavailable(err) {
			return false, ctx.Err()
		} else if closed || err != nil {
			return closed, err
		}
	}
	return false, nil
}

// raiseClosed raises the counter, unless it is locked. It never waits for the lock, because every payment would queue behind that wait.
func raiseClosed(tx *gorm.DB, to instant.Time) (raised bool, err error) {
	var locked []int64
	if err := database.Exclusive.Waiting(false).Rows(tx, "counters").Where(closedCounter).Pluck("value", &locked).Error; err != nil || len(locked) == 0 {
		return false, err
	}
	return true, database.ByKey(tx, "counters").Where(closedCounter).Update("value", max(locked[0], int64(to))).Error
}
