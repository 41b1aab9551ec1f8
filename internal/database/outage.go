package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"log/slog"
	"net"
	"time"
)

// Unavailable reports whether err means that the database is away, overloaded,
// read-only or full, so that the same request may work later.
func Unavailable(err error) bool {
	for _, away := range []error{driver.ErrBadConn, sql.ErrConnDone, sql.ErrTxDone, io.EOF, io.ErrUnexpectedEOF, context.Canceled, errReadOnly, errOutOfService} {
		if errors.Is(err, away) {
			return true
		}
	}
	_, network := errors.AsType[net.Error](err) // which a passed deadline is too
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
