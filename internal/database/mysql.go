package database

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"
	"gorm.io/gorm/clause"
)

func openMySQL(ctx context.Context, dsn string) (*DB, error) {
	cfg, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	cfg.InterpolateParams = true // one round trip for a statement, not three
	cfg.MaxAllowedPacket = 0     // ask the server
	cfg.RejectReadOnly = true    // after a failover, reconnect to find the new primary
	cfg.ClientFoundRows = false
	cfg.ParseTime = true // for the migrations' own table
	cfg.Timeout = cmp.Or(cfg.Timeout, 3*time.Second)
	cfg.Logger = &mysql.NopLogger{}
	if err := cfg.Apply(mysql.Charset("utf8mb4", "utf8mb4_bin")); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	// A node whose machine dies closes no connection, and would keep its row locks
	// for hours. So the server drops a silent writer, and we drop an idle one first.
	writers := connections(sessionConnector{connector, session + ", wait_timeout = CAST(LEAST(@@wait_timeout, 60) AS UNSIGNED)"}, 32)
	writers.SetConnMaxIdleTime(50 * time.Second)
	p := pool{connections(sessionConnector{connector, session}, 12), writers}

	var version string
	if err := p.QueryRowContext(ctx, "SELECT VERSION()").Scan(&version); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	db, err := open(gormmysql.New(gormmysql.Config{Conn: p, SkipInitializeWithVersion: true}), p, 16)
	if err != nil || !strings.Contains(version, "MariaDB") {
		return db, err
	}
	db.ClauseBuilders["FOR"] = mariaDBLocking
	return db, allowReturning(db.DB)
}

// allowReturning lets an insert ask MariaDB for its ids. gorm's own way would have every insert ask.
func allowReturning(db *gorm.DB) error {
	create := db.Callback().Create()
	create.Clauses = append(create.Clauses, returning)
	plain, asking := create.Get("gorm:create"), callbacks.Create(&callbacks.Config{CreateClauses: create.Clauses})
	return create.Replace("gorm:create", func(tx *gorm.DB) {
		if _, asks := tx.Statement.Clauses[returning]; asks {
			asking(tx)
		} else {
			plain(tx)
		}
	})
}

// mariaDBLocking spells a share lock as MariaDB does. gorm's own spelling drops SKIP LOCKED.
func mariaDBLocking(c clause.Clause, b clause.Builder) {
	if locking, ok := c.Expression.(clause.Locking); ok && locking.Strength == clause.LockingStrengthShare {
		_, _ = b.WriteString("LOCK IN SHARE MODE " + locking.Options) // into a strings.Builder
		return
	}
	c.Build(b)
}

// sessionConnector sets up each new connection. The isolation level can't go in
// the DSN, since MySQL and MariaDB name its variable differently.
type sessionConnector struct {
	driver.Connector
	set string
}

// MySQL compares two values asked of one binary column by the connection's collation,
// so under utf8mb4_bin `id = 'a' AND id = 'a '` finds 'a'. MariaDB doesn't, and skips the comment.
const session = "SET SESSION innodb_lock_wait_timeout = 5, autocommit = 1 /*!80017 , collation_connection = utf8mb4_0900_bin */"

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, setting := range []string{"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", c.set} {
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, setting, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

func mysqlUnavailable(err error) bool {
	const tooManyConnections, shuttingDown, lockWaitTimeout, deadlock, interrupted, killed = 1040, 1053, 1205, 1213, 1317, 1927
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return errors.Is(err, mysql.ErrInvalidConn) ||
		ok && slices.Contains([]uint16{tooManyConnections, shuttingDown, lockWaitTimeout, deadlock, interrupted, killed}, e.Number)
}
