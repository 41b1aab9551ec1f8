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
	"golang.org/x/sync/semaphore"
	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"
	"gorm.io/gorm/clause"
)

// These are the least and the default number of a node's connections. A node uses fewer than the default if its server
// allows no more.
const (
	LeastConnections   = 8
	defaultConnections = 44
)

func mysqlConfig(dsn string) (*mysql.Config, error) {
	cfg, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	cfg.InterpolateParams = true // one round trip for a statement, not three
	cfg.MaxAllowedPacket = 0     // ask the server
	cfg.RejectReadOnly = false   // The watcher must see the read-only error.
	cfg.ClientFoundRows = false
	cfg.ParseTime = true // for the migrations' own table
	cfg.Timeout = cmp.Or(cfg.Timeout, 3*time.Second)
	cfg.Logger = &mysql.NopLogger{}
	return cfg, cfg.Apply(mysql.Charset("utf8mb4", "utf8mb4_bin"))
}

// openMySQL opens a database with up to most connections. 0 means the default.
func openMySQL(ctx context.Context, dsn string, most int) (*DB, error) {
	cfg, err := mysqlConfig(dsn)
	if err != nil {
		return nil, err
	}
	s := &server{fence: new(fence), checking: semaphore.NewWeighted(1), sockets: map[*socket]bool{}}
	cfg.DialFunc = s.dial
	watcher, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	s.watcher = connections(primaryConnector{sessionConnector{watcher, session}, s}, 1)
	s.watcher.SetConnMaxLifetime(10 * time.Second) // The address may move to another server while the old one keeps answering.
	cfg.RejectReadOnly = true                      // after a failover, reconnect to find the new primary
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}

	var version string
	var allowed int
	err = s.watcher.QueryRowContext(ctx, "SELECT VERSION(), LEAST(@@max_connections, COALESCE(NULLIF(@@max_user_connections, 0), @@max_connections))").Scan(&version, &allowed)
	if err != nil {
		return nil, errors.Join(err, s.watcher.Close())
	}
	const forPeople = 2
	most = cmp.Or(most, max(LeastConnections, min(defaultConnections, allowed-forPeople)))
	readers := max(3, most/4)
	// If a node's machine dies, its connections stay open and keep their row locks for hours. So the server drops a writer
	// that has been silent for 60 s, and we close an idle one before that.
	writers := connections(sessionConnector{connector, session + ", wait_timeout = CAST(LEAST(@@wait_timeout, 60) AS UNSIGNED)"}, most-readers-1)
	writers.SetConnMaxIdleTime(50 * time.Second)
	p := pool{DB: connections(primaryConnector{sessionConnector{connector, session}, s}, readers), writers: writers, watcher: s.watcher, fence: s.fence, server: s}

	db, err := open(gormmysql.New(gormmysql.Config{Conn: p, SkipInitializeWithVersion: true}), p, (most-readers-1)/2)
	if err != nil || !strings.Contains(version, "MariaDB") {
		return db, err
	}
	db.ClauseBuilders["FOR"] = mariaDBLocking
	return db, allowReturning(db.DB)
}

// allowReturning lets an insert ask MariaDB for its ids. gorm's own option would make every insert ask.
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
		_, _ = b.WriteString("LOCK IN SHARE MODE " + locking.Options) // A strings.Builder cannot fail.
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

// session holds the settings of every connection.
//
// sql_safe_updates would refuse a migration that updates every row. lock_wait_timeout ends a migration's wait for a table,
// which by default lasts a day or more. The collation is for MySQL, which compares two values for one binary column by it:
// under utf8mb4_bin, `id = 'a' AND id = 'a '` finds 'a'. MariaDB needs no such setting, and skips the comment.
const session = "SET SESSION innodb_lock_wait_timeout = 5, autocommit = 1, sql_safe_updates = 0, " +
	"lock_wait_timeout = CAST(LEAST(@@lock_wait_timeout, 120) AS UNSIGNED) /*!80017 , collation_connection = utf8mb4_0900_bin */"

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

// outages are the errors after which the same statement may work later.
var outages = []uint16{
	1040, 1203, 1226, 1135, 1041, // too many connections or requests, or no thread or memory
	1047, 1053, 1317, 1927, 4031, // no quorum in Galera, shutting down, interrupted, killed, dropped as idle
	1205, 1213, 1020, 1180, 3101, // a lock or a commit was lost
	3, 1021, 1026, 1030, 1114, 1598, // the disk is full, or has failed
}

var readOnlyErrors = []uint16{1290, 1792, 1836}

// LockTimedOut reports whether a statement has given up waiting for a row that another transaction has locked.
func LockTimedOut(err error) bool { return mysqlError(err, 1205) }

func mysqlUnavailable(err error) bool {
	// If a connection is closed during its handshake, the driver returns an error that it does not export.
	unsent := err != nil && strings.HasSuffix(err.Error(), "bad connection")
	return unsent || errors.Is(err, mysql.ErrInvalidConn) || mysqlError(err, outages...) || mysqlError(err, readOnlyErrors...)
}

// mysqlError reports whether err is from the server, and has one of the numbers.
func mysqlError(err error, numbers ...uint16) bool {
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, e.Number)
}
