package trigger

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/go-sql-driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

const (
	// chunk bounds the rows that one statement names.
	chunk = 1000
	// databaseTimeout bounds each query or transaction of the engine, so that a silent server cannot block a worker for
	// ever.
	databaseTimeout = time.Minute
)

var unfinished = []State{Scheduled, retrying, Running, awaiting}

// Transact runs fn in a transaction. It runs fn again after a deadlock or a lock timeout, up to eight times in all. So fn
// must return a database error at once, and keep nothing from a failed run.
func Transact(ctx context.Context, db *gorm.DB, fn func(tx *gorm.DB) error) error {
	const tries = 8
	for try := 1; ; try++ {
		err := db.WithContext(ctx).Transaction(fn)
		if !lostLock(err) || try == tries || !sleep(ctx, rand.N(time.Millisecond<<try), nil) {
			return err
		}
	}
}

func lostLock(err error) bool {
	const recordChanged, lockWaitTimeout, deadlock = 1020, 1205, 1213
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && (e.Number == recordChanged || e.Number == lockWaitTimeout || e.Number == deadlock)
}

// join runs fn in the caller's transaction if db is one, or else in its own.
func join(db *gorm.DB, fn func(tx *gorm.DB) error) error {
	db = db.Session(&gorm.Session{NewDB: true})
	if _, ok := db.Statement.ConnPool.(gorm.TxCommitter); ok {
		return fn(db)
	}
	return Transact(db.Statement.Context, db, fn)
}

// transact is Transact for the engine's own work.
func (t *TimeTrigger) transact(ctx context.Context, fn func(tx *gorm.DB) error) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	return Transact(ctx, t.db, fn)
}

// query runs one of the engine's own reads, and notes whether the database answered.
func (t *TimeTrigger) query(ctx context.Context, fn func(db *gorm.DB) error) error {
	bounded, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	err := fn(t.db.WithContext(bounded))
	t.databaseOutage.report(ctx, reading, err)
	return err
}

func isDuplicate(db *gorm.DB, err error) bool {
	if translator, ok := db.Dialector.(gorm.ErrorTranslator); ok && err != nil {
		err = translator.Translate(err)
	}
	return errors.Is(err, gorm.ErrDuplicatedKey)
}

func isMySQL(db *gorm.DB) bool { return db.Name() == "mysql" }

// byID names the table with a hint to use its primary key. Without the hint, MySQL scans the whole of a small table, and it
// locks every row that it scans.
func byID(db *gorm.DB) string {
	if isMySQL(db) {
		return "trigger_tasks FORCE INDEX (PRIMARY)"
	}
	return "trigger_tasks"
}

// byDue starts a query that must use the index on state, executor and due time. The planner's statistics are wrong after a
// burst.
func byDue(db *gorm.DB) *gorm.DB {
	if isMySQL(db) {
		return db.Table("trigger_tasks FORCE INDEX (trigger_tasks_due)")
	}
	return db.Table("trigger_tasks INDEXED BY trigger_tasks_due")
}

// lock locks rows by id, in ascending order. Unless wait is set, it skips the rows that another transaction holds. Locking
// through another index could deadlock with a firing, which locks the row first and its index entries second.
func lock(tx *gorm.DB, ids []int64, wait bool) ([]row, error) {
	locking := clause.Locking{Strength: clause.LockingStrengthUpdate}
	if !wait {
		locking.Options = clause.LockingOptionsSkipLocked
	}
	var all []row
	for part := range slices.Chunk(slices.Sorted(slices.Values(ids)), chunk) {
		rows, err := scan(tx.Table(byID(tx)).Clauses(locking).Where("id IN ?", part))
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

// scan reads whole rows. It avoids gorm's own scan, which would take a sixth of the node's time in a burst.
func scan(q *gorm.DB) (all []row, err error) {
	rows, err := q.Select("id, executor, task_key, live, state, version, scheduled_at, due_at, params, failures, error, woken_by, node, started_at").Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var r row
	fields := []any{&r.ID, &r.Executor, &r.TaskKey, &r.Live, (*string)(&r.State), &r.Version, &r.ScheduledAt, &r.DueAt,
		&r.Params, &r.Failures, &r.Error, (*string)(&r.WokenBy), &r.Node, &r.StartedAt}
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, rows.Err()
}

// update applies an SQL assignment list to locked rows.
func update(tx *gorm.DB, rows []row, set string, args ...any) error {
	for part := range slices.Chunk(rows, chunk) {
		if err := tx.Exec("UPDATE "+byID(tx)+" SET "+set+" WHERE id IN ?", append(args, ids(part))...).Error; err != nil {
			return err
		}
	}
	return nil
}

// dueBetween reads the wake-ups of some executors' unfinished tasks that are due in (from, to]. A negative limit reads them all.
func (t *TimeTrigger) dueBetween(ctx context.Context, from, to int64, limit int, executors ...string) (due []Wakeup, err error) {
	err = t.query(ctx, func(db *gorm.DB) error {
		return byDue(db).Select(wakeupColumns).
			Where("state IN ? AND executor IN ? AND due_at > ? AND due_at <= ?", unfinished, executors, from, to).
			Limit(limit).Find(&due).Error
	})
	return due, err
}

const wakeupColumns = "id, version, due_at AS due, executor, task_key AS `key`"
