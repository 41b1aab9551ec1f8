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
)

var (
	errReadOnly          = errors.New("the MySQL server is read-only")
	errSplitsTransaction = errors.New("a proxy sends reads to a replica even after their transaction has written: " +
		"have it keep each transaction on the primary, or put the primary's own address in PINTUAN_MYSQL_DSN, and start the node again")
)

// server is whichever MySQL server the address leads to.
//
// After a failover, connections that were open still lead to the old one. That may
// answer reads with stale rows, take writes from a privileged user, or say nothing.
type server struct {
	watcher  *sql.DB // one connection, which does not last
	fence    *fence
	seen     identity
	readOnly atomic.Bool
	// splits is set once a read on a connection that seemed direct has been answered by another server.
	splits atomic.Bool
	// unusable is set for good, since a proxy that splits only some transactions would pass the next look.
	unusable bool

	mu      sync.Mutex
	sockets map[*socket]bool
}

type identity struct {
	name     string
	readOnly bool
}

const serverName = "CONCAT_WS(' ', @@server_id, @@hostname, @@port)"

// examine looks many times at the start, since a proxy may send only some reads to a replica.
func (s *server) examine(ctx context.Context) error {
	const looks = 20
	for range looks {
		if err := s.look(ctx); err != nil {
			return err
		}
	}
	return nil
}

// look asks the server who it is, and drops every connection if that has changed. Calls must not overlap.
func (s *server) look(ctx context.Context) error {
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
		_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // so that the next look follows the address
	}
	if err != nil {
		s.unusable = errors.Is(err, errSplitsTransaction)
		return err
	}
	s.readOnly.Store(now.readOnly)
	if now != s.seen && s.seen != (identity{}) {
		s.dropAll()
	}
	s.seen = now
	if now.readOnly {
		return errReadOnly
	}
	return nil
}

// identify asks of a row that it has written and never commits, so only the primary can answer.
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

// noticeSplitting is the net under [isDirect], for a proxy that passes on both our port and the server's greeting.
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
