package database

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"log/slog"
	"net"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/trigger"
)

// CheckEvery is how often a node calls [Check].
const CheckEvery = 500 * time.Millisecond

// Heartbeat runs a node's regular write, by which [Check] learns of an outage even if the node is idle.
// Unlike [DB.Write], it does not wait behind requests. Give ctx a deadline, after which the write counts as failed.
func Heartbeat(ctx context.Context, db *DB, write func(tx *gorm.DB) error) error {
	note := func(err error) {
		if err != nil && !errors.Is(err, context.Canceled) {
			db.writeFailed.Store(true)
		}
	}
	// A commit ignores its context. It can wait for ever, as when the binary log's disk is full or no replica acknowledges it.
	defer context.AfterFunc(ctx, func() { note(ctx.Err()) })()
	err := trigger.Transact(ctx, db.DB, write)
	note(err)
	return err
}

// Check returns an error if the database takes no writes. It may still answer reads then, as it does when
// it is demoted, full or migrated by a later release. After a failover, Check also drops the connections to the old server.
func Check(ctx context.Context, db *DB) error {
	const timeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := db.checking.Acquire(ctx, 1); err != nil {
		return err
	}
	defer db.checking.Release(1)
	if db.pool.server != nil {
		if err := db.pool.server.checkInService(ctx); err != nil {
			return err
		}
	}
	if err := db.pool.fence.refresh(ctx, db.pool.watcher); err != nil || !db.writeFailed.Load() {
		return err
	}
	err := probe(db.WithContext(ctx))
	db.writeFailed.Store(err != nil)
	return err
}

// probe writes a row, and deletes it. The row is large, since a full disk may have room for a small one.
func probe(db *gorm.DB) error {
	err := db.Transaction(func(tx *gorm.DB) error {
		return tx.Exec("INSERT INTO probes (id, ballast) VALUES (?, ?)", rand.Text(), make([]byte, 256<<10)).Error
	})
	if err != nil {
		return err
	}
	return db.Transaction(func(tx *gorm.DB) error { return tx.Exec("DELETE FROM probes").Error })
}

// Unavailable reports whether err means that the database is down, overloaded, read-only or full, so the request may work
// later.
func Unavailable(err error) bool {
	for _, away := range []error{driver.ErrBadConn, sql.ErrConnDone, sql.ErrTxDone, io.EOF, io.ErrUnexpectedEOF, context.Canceled, errReadOnly, errOutOfService} {
		if errors.Is(err, away) {
			return true
		}
	}
	_, network := errors.AsType[net.Error](err) // A deadline that has passed is a net.Error too.
	return network || mysqlUnavailable(err) || sqliteUnavailable(err)
}

// WaitFor repeats a step of a node's start for as long as the database is [Unavailable].
func WaitFor(ctx context.Context, log *slog.Logger, step func() error) error {
	for first := true; ; first = false {
		err := step()
		if !Unavailable(err) || ctx.Err() != nil {
			return err
		}
		if first {
			log.Error("waiting for the database", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(500 * time.Millisecond):
		}
	}
}
