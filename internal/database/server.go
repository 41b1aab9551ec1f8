package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pintuan/pintuan/internal/batch"
)

var (
	errReadOnly          = errors.New("the MySQL server is read-only")
	errSplitsTransaction = errors.New("a proxy sends reads to a replica even after their transaction has written: " +
		"have it keep each transaction on the primary, or put the primary's own address in PINTUAN_MYSQL_DSN, and start the node again")
)

// server tracks which MySQL server the address leads to.
//
// After a failover, the open connections still lead to the old server. It may answer reads with stale rows, take writes from
// a privileged user, or not answer at all.
type server struct {
	watcher  *sql.DB // one connection, which is replaced every 10 s
	fence    *fence
	checking *semaphore.Weighted                        // admits one call of check at a time
	readers  batch.Queues[struct{}, struct{}, struct{}] // the reads that wait in leaveIfDemoted
	seen     identity
	readOnly atomic.Bool
	// splits is set once a read on a connection that seemed direct has been answered by another server.
	splits atomic.Bool
	// unusable is never cleared, since a proxy that splits only some transactions could pass the next check.
	unusable bool

	mu      sync.Mutex
	sockets map[*socket]bool
}

type identity struct {
	name     string
	readOnly bool
}

const serverName = "CONCAT_WS(' ', @@server_id, @@hostname, @@port)"

// checkAtStart checks many times, since a proxy may send only some reads to a replica.
func (s *server) checkAtStart(ctx context.Context) error {
	const checks = 20
	for range checks {
		if err := s.check(ctx); err != nil {
			return err
		}
	}
	return nil
}

// checkInService is check for a running node. If a proxy has begun to split transactions, it takes the node out of service.
func (s *server) checkInService(ctx context.Context) error {
	err := s.check(ctx)
	if errors.Is(err, errSplitsTransaction) {
		return s.fence.close(err)
	}
	return err
}

// leaveIfDemoted runs before each read. A read-only server may have been replaced, and then lacks what other nodes have
// written since. So while the server is read-only, a read first checks where the address leads now.
func (s *server) leaveIfDemoted(ctx context.Context) error {
	if !s.readOnly.Load() {
		return nil
	}
	_, err := s.readers.Join(ctx, struct{}{}, struct{}{}, batch.Alike[struct{}](func(ctx context.Context) (struct{}, error) {
		time.Sleep(10 * time.Millisecond) // Each of these checks opens a connection, so a crowd of reads could use up the ports.
		return struct{}{}, s.checkInService(ctx)
	}))
	if errors.Is(err, errReadOnly) {
		return nil
	}
	return err
}

// check asks the server for its identity, and drops every connection if that has changed.
func (s *server) check(ctx context.Context) error {
	if err := s.checking.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.checking.Release(1)
	if s.unusable {
		return errSplitsTransaction
	}
	conn, err := s.watcher.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	now, err := identify(ctx, conn)
	if err == nil && !now.readOnly {
		err = s.noticeSplitting(ctx, conn, now)
	}
	if err != nil || now.readOnly {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // Drop the connection, so that the next check follows the address.
	}
	if err != nil {
		s.unusable = errors.Is(err, errSplitsTransaction)
		return err
	}
	if now != s.seen && s.seen != (identity{}) {
		s.dropAll()
	}
	s.readOnly.Store(now.readOnly) // after the drop, since reads stop checking once this is false
	s.seen = now
	if now.readOnly {
		return errReadOnly
	}
	return nil
}

// identify reads the server's identity together with an uncommitted row of its own, so only the primary can answer.
func identify(ctx context.Context, conn *sql.Conn) (who identity, err error) {
	mark := -1 - rand.Int64() // no release has such a version
	tx, err := conn.BeginTx(ctx, nil)
	if err == nil {
		defer func() { err = errors.Join(err, tx.Rollback()) }()
		_, err = tx.ExecContext(ctx, "INSERT INTO upgrades VALUES (?)", mark)
	}
	if mysqlError(err, readOnlyErrors...) {
		return identity{readOnly: true}, nil
	}
	if err != nil {
		return who, err
	}
	err = tx.QueryRowContext(ctx, "SELECT "+serverName+", CONCAT(@@read_only) NOT IN ('0', 'OFF') FROM upgrades WHERE version = ?", mark).Scan(&who.name, &who.readOnly)
	if errors.Is(err, sql.ErrNoRows) || noTable(err) {
		return who, errSplitsTransaction
	}
	return who, err
}

// noticeSplitting detects a proxy that [isDirect] misses, because it passes on both our port and the server's greeting.
func (s *server) noticeSplitting(ctx context.Context, conn *sql.Conn, primary identity) error {
	var name string
	err := conn.QueryRowContext(ctx, "SELECT "+serverName+", COUNT(*) FROM upgrades").Scan(&name, new(int))
	if err != nil && !noTable(err) { // a replica may not have the table yet
		return err
	}
	if name != primary.name && !s.splits.Swap(true) {
		slog.InfoContext(ctx, "a proxy sends reads to a replica, so this node binds each of its reads to the primary")
	}
	return nil
}
