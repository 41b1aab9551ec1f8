// Package database connects to MySQL or SQLite, and hides the few differences in their SQL.
package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/pintuan/pintuan/trigger"
)

// DB is an open database. Everything but the task engine writes through [DB.Write].
type DB struct {
	*gorm.DB
	pool pool
	// gate admits fewer writers than there are connections for transactions. On SQLite, which has one such connection, it
	// admits one. Tasks do not pass the gate, so a due task never queues behind a crowd of requests.
	gate chan struct{}
	// express admits a few more, for [DB.WriteShared] alone. It is nil if the connections are too few to spare any.
	express chan struct{}
	// checking lets one caller at a time run [Check], or activate the fence.
	checking *semaphore.Weighted
	// writeFailed is set from a failed write until a probe succeeds. The success of another
	// write proves nothing, since a full disk still takes the writes that need no more room.
	writeFailed atomic.Bool
}

// Open opens MySQL if there is a DSN, and otherwise the SQLite file. Unlike [Settings.Open], it checks and migrates nothing.
func Open(ctx context.Context, mysqlDSN, sqlitePath string) (*DB, error) {
	if mysqlDSN != "" {
		return openMySQL(ctx, mysqlDSN, 0)
	}
	return openSQLite(ctx, sqlitePath)
}

func open(dialector gorm.Dialector, p pool, writers int) (*DB, error) {
	db, err := gorm.Open(dialector, &gorm.Config{
		SkipDefaultTransaction: true, DisableAutomaticPing: true, TranslateError: true, CreateBatchSize: insertChunk, Logger: logger.Discard,
	})
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	opened := &DB{DB: db, pool: p, gate: make(chan struct{}, writers), checking: semaphore.NewWeighted(1)}
	if writers >= 4 {
		opened.express = make(chan struct{}, 2)
	}
	return opened, nil
}

// Write runs fn in a transaction, and runs it again after a deadlock.
func (db *DB) Write(ctx context.Context, fn func(tx *gorm.DB) error) error {
	return db.write(ctx, nil, fn)
}

// WriteShared is [DB.Write] for a transaction that many requests share. It does not queue behind requests that wait for locks.
func (db *DB) WriteShared(ctx context.Context, fn func(tx *gorm.DB) error) error {
	return db.write(ctx, db.express, fn)
}

func (db *DB) write(ctx context.Context, express chan struct{}, fn func(tx *gorm.DB) error) error {
	select {
	case db.gate <- struct{}{}:
		defer func() { <-db.gate }()
	case express <- struct{}{}:
		defer func() { <-express }()
	case <-ctx.Done():
		return ctx.Err()
	}
	err := trigger.Transact(ctx, db.DB, fn)
	if Unavailable(err) && !errors.Is(err, context.Canceled) {
		db.writeFailed.Store(true)
	}
	return err
}

// Writers returns how many calls of [DB.Write] can run at once.
func Writers(db *DB) int { return cap(db.gate) }

// Readers returns how many reads can run at once.
func Readers(db *DB) int { return db.pool.Stats().MaxOpenConnections }

// Change is [DB.Write] for a function with a result.
func Change[T any](ctx context.Context, db *DB, fn func(tx *gorm.DB) (T, error)) (result T, err error) {
	err = db.Write(ctx, func(tx *gorm.DB) error {
		result, err = fn(tx)
		return err
	})
	return result, err
}

// Snapshot runs reads that all see the database at one moment, and block no writer.
func (db *DB) Snapshot(ctx context.Context, fn func(tx *gorm.DB) error) error {
	return db.WithContext(ctx).Transaction(fn, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
}

// Close closes every connection.
func (db *DB) Close() error { return db.pool.Close() }

// pool keeps the connections for writing apart from those for reading, so that reads cannot take the one that a due task
// needs.
type pool struct {
	*sql.DB
	writers *sql.DB
	watcher *sql.DB // for [Check], which must not wait behind reads or writes
	fence   *fence
	server  *server // nil for SQLite
}

func connections(connector driver.Connector, n int) *sql.DB {
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(n)
	db.SetMaxIdleConns(n)
	return db
}

func (p pool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := p.beforeRead(ctx); err != nil {
		return nil, err
	}
	return p.DB.QueryContext(ctx, query, args...)
}

func (p pool) beforeRead(ctx context.Context) error {
	if err := p.fence.err(); err != nil || p.server == nil {
		return err
	}
	return p.server.leaveIfDemoted(ctx)
}

func (p pool) BeginTx(ctx context.Context, opts *sql.TxOptions) (*sql.Tx, error) {
	if opts != nil && opts.ReadOnly {
		if err := p.beforeRead(ctx); err != nil {
			return nil, err
		}
		return p.DB.BeginTx(ctx, opts)
	}
	if err := p.fence.err(); err != nil {
		return nil, err
	}
	if p.server != nil && p.server.readOnly.Load() { // The server itself would let a privileged user write.
		return nil, errReadOnly
	}
	tx, err := p.writers.BeginTx(ctx, opts)
	if err != nil {
		return nil, err
	}
	if err := p.fence.pass(ctx, tx); err != nil {
		_ = tx.Rollback() // if this fails, the connection is closed
		return nil, err
	}
	return tx, nil
}

func (p pool) GetDBConn() (*sql.DB, error) { return p.DB, nil }

func (p pool) Close() error {
	err := errors.Join(p.DB.Close(), p.writers.Close(), p.watcher.Close())
	if p.server == nil {
		return err
	}
	return nil // MySQL's driver fails only if the connection is broken already, as after a failover.
}
