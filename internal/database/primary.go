package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// bindToPrimary is a write that changes and locks no row. A proxy may send reads to a replica, which may lack a row that we
// have just committed. But it must keep a transaction on the primary once that has written. So unless a connection is known
// to be direct, each read runs in a transaction that begins with this write.
const bindToPrimary = "DELETE FROM upgrades WHERE version = 0 LIMIT 0"

var isRead = regexp.MustCompile(`(?i)^[\s(]*(SELECT|WITH)\b`)

// primaryConnector makes connections whose reads all reach the primary.
type primaryConnector struct {
	driver.Connector
	server *server
}

func (c primaryConnector) Connect(ctx context.Context) (driver.Conn, error) {
	var opened *socket
	conn, err := c.Connector.Connect(context.WithValue(ctx, socketKey{}, &opened))
	if err != nil {
		return nil, err
	}
	direct, err := isDirect(ctx, conn.(mysqlConn), opened)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &primaryConn{mysqlConn: conn.(mysqlConn), server: c.server, direct: direct}, nil
}

// isDirect reports whether a connection reaches the server without a proxy. It does if the server knows it by the id in its
// greeting and by our own port. A proxy's connection to the server differs in at least one of the two.
func isDirect(ctx context.Context, conn mysqlConn, s *socket) (bool, error) {
	rows, err := conn.QueryContext(ctx, "SELECT CONCAT(id, ' ', host) FROM information_schema.processlist WHERE id = CONNECTION_ID()", nil)
	if _, refused := errors.AsType[*mysql.MySQLError](err); refused {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	row := []driver.Value{nil}
	_ = rows.Next(row) // With no row, the connection is not direct. Close reports any failure.
	seen := fmt.Sprintf("%s", row[0])
	direct := strings.HasPrefix(seen, fmt.Sprintf("%d ", s.connectionID))
	if address, ok := s.LocalAddr().(*net.TCPAddr); ok {
		direct = direct && strings.HasSuffix(seen, fmt.Sprintf(":%d", address.Port))
	}
	return direct, rows.Close()
}

// mysqlConn is what the driver's connections can do.
type mysqlConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type primaryConn struct {
	mysqlConn
	server        *server
	direct        bool
	inTransaction bool
}

// binds reports whether reads must be bound to the primary. They are not on a read-only server, which would refuse the
// write. A stale read does no harm there, since no write can follow from it.
func (c *primaryConn) binds() bool {
	return (!c.direct || c.server.splits.Load()) && c.server.fence.active.Load() && !c.server.readOnly.Load()
}

func (c *primaryConn) BeginTx(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	binds := c.binds()
	opts.ReadOnly = opts.ReadOnly && !binds
	tx, err := c.mysqlConn.BeginTx(ctx, opts)
	if err != nil {
		return nil, err
	}
	if binds {
		if _, err := c.ExecContext(ctx, bindToPrimary, nil); err != nil {
			c.rollBack(ctx)
			return nil, err
		}
	}
	c.inTransaction = true
	return primaryTx{tx, c}, nil
}

// rollBack ends the transaction, and closes the connection if that fails.
func (c *primaryConn) rollBack(ctx context.Context) {
	c.inTransaction = false
	if _, err := c.ExecContext(ctx, "ROLLBACK", nil); err != nil {
		_ = c.Close() // the pool then drops it
	}
}

func (c *primaryConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if c.inTransaction || !c.binds() || !isRead.MatchString(query) {
		return c.mysqlConn.QueryContext(ctx, query, args)
	}
	if _, err := c.BeginTx(ctx, driver.TxOptions{}); err != nil {
		return nil, err
	}
	rows, err := c.mysqlConn.QueryContext(ctx, query, args)
	if err != nil {
		c.rollBack(ctx)
		return nil, err
	}
	return primaryRows{rows.(mysqlRows), func() { c.rollBack(ctx) }}, nil
}

type primaryTx struct {
	driver.Tx
	conn *primaryConn
}

func (t primaryTx) Commit() error {
	t.conn.inTransaction = false
	return t.Tx.Commit()
}

func (t primaryTx) Rollback() error {
	t.conn.inTransaction = false
	return t.Tx.Rollback()
}

// mysqlRows is what gorm asks of the driver's rows.
type mysqlRows interface {
	driver.RowsColumnTypeDatabaseTypeName
	driver.RowsColumnTypeNullable
	driver.RowsColumnTypePrecisionScale
	driver.RowsColumnTypeScanType
}

// primaryRows end the transaction that was begun for them.
type primaryRows struct {
	mysqlRows
	end func()
}

func (r primaryRows) Close() error {
	defer r.end()
	return r.mysqlRows.Close()
}
