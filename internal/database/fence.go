package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/pintuan/pintuan/trigger"
)

// errOutOfService wraps the reason why a running node may no longer use its database.
var errOutOfService = errors.New("this node is out of service")

// fence stops this release from using a database that a later release has begun to migrate. Each release adds its version to
// the table upgrades before it migrates.
type fence struct {
	// active is set once the table is known to exist. Another program's database has none.
	active atomic.Bool
	// closed holds the error that every query gets, if there is one.
	closed atomic.Pointer[error]
}

// activateFence makes every later use of the database pass the fence and reach the primary.
func activateFence(ctx context.Context, db *DB) (err error) {
	if db.pool.fence.active.Load() {
		return nil
	}
	if err := db.checking.Acquire(ctx, 1); err != nil {
		return err
	}
	defer db.checking.Release(1)
	if s := db.pool.server; s != nil {
		err = s.checkAtStart(ctx)
	} else {
		_, err = db.pool.ExecContext(ctx, "SELECT 1 FROM upgrades")
	}
	if err == nil || errors.Is(err, errReadOnly) {
		db.pool.fence.active.Store(true)
	}
	return err
}

func (f *fence) err() error {
	if err := f.closed.Load(); err != nil {
		return *err
	}
	return nil
}

func (f *fence) close(cause error) error {
	err := fmt.Errorf("%w: %w", errOutOfService, cause)
	f.closed.Store(&err)
	return err
}

// pass runs the first statement of every transaction that writes, and fails if a later release has begun to migrate. The
// statement is a DELETE so that a proxy also keeps the transaction on the primary. If it deletes a row, the caller rolls
// back.
func (f *fence) pass(ctx context.Context, tx *sql.Tx) error {
	if !f.active.Load() {
		return nil
	}
	result, err := tx.ExecContext(ctx, "DELETE FROM upgrades WHERE version > ?", knownVersion)
	if err != nil {
		return err
	}
	if later, err := result.RowsAffected(); err != nil || later == 0 {
		return err
	}
	return f.close(trigger.ErrNewerSchema)
}

// refresh closes the fence if a later release has begun to migrate, and otherwise opens it. So reads stop even if nothing
// writes.
func (f *fence) refresh(ctx context.Context, db *sql.DB) error {
	err := requireNoNewer(ctx, db)
	if errors.Is(err, trigger.ErrNewerSchema) {
		return f.close(err)
	}
	if err == nil {
		f.closed.Store(nil)
	}
	return err
}

func requireNoNewer(ctx context.Context, db *sql.DB) error {
	begun, err := begunVersion(ctx, db)
	if err != nil {
		return err
	}
	stored, err := storedVersion(ctx, db)
	if version := max(begun, stored); version > knownVersion {
		return newerSchema(version)
	}
	return err
}

func storedVersion(ctx context.Context, db *sql.DB) (int64, error) {
	return highest(ctx, db, "SELECT MAX(version_id) FROM migrations")
}

func begunVersion(ctx context.Context, db *sql.DB) (int64, error) {
	return highest(ctx, db, "SELECT MAX(version) FROM upgrades")
}

// highest runs a query for a version. It returns 0 if the table is empty or missing.
func highest(ctx context.Context, db *sql.DB, query string) (int64, error) {
	var version sql.NullInt64
	if err := db.QueryRowContext(ctx, query).Scan(&version); err != nil && !noTable(err) {
		return 0, err
	}
	return version.Int64, nil
}
