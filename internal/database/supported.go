package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// requireSupported refuses a server on which our SQL would fail, or would not hold its locks. It connects without our
// session settings, which such a server may not know.
func requireSupported(ctx context.Context, dsn string) error {
	cfg, err := mysqlConfig(dsn)
	if err != nil {
		return err
	}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return err
	}
	db := connections(connector, 1)
	defer db.Close()

	var version, comment string
	if err := db.QueryRowContext(ctx, "SELECT VERSION(), @@version_comment").Scan(&version, &comment); err != nil {
		return err
	}
	for _, name := range []string{"TiDB", "OceanBase"} {
		if strings.Contains(strings.ToLower(version+" "+comment), strings.ToLower(name)) {
			return fmt.Errorf("the server is %s, whose row locks differ from MySQL's, so that stock could be sold twice: use MySQL or MariaDB", name)
		}
	}
	has, needed := make([]int, 3), []int{8, 0, 17}
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &has[0], &has[1], &has[2]) // what is missing is 0
	if strings.Contains(version, "MariaDB") {
		needed = []int{10, 6, 0}
	}
	if slices.Compare(has, needed) < 0 {
		return fmt.Errorf("the server is version %s, and pintuan needs MySQL 8.0.17 or MariaDB 10.6, or later", version)
	}

	var logsStatements bool
	if err := db.QueryRowContext(ctx, "SELECT @@log_bin AND @@binlog_format = 'STATEMENT'").Scan(&logsStatements); err != nil {
		return err
	}
	if logsStatements {
		return errors.New("the server has binlog_format=STATEMENT, with which it refuses every write at READ COMMITTED: set binlog_format=ROW")
	}
	return nil
}

// NotDurable returns each setting that lets the server lose an acknowledged commit, as in "sync_binlog = 0". The remedy for
// each is to set it to 1. SQLite has no such settings.
func NotDurable(ctx context.Context, db *DB) (settings []string, err error) {
	if db.pool.server == nil {
		return nil, nil
	}
	var flush, sync int64
	var logs bool
	err = db.pool.QueryRowContext(ctx, "SELECT @@innodb_flush_log_at_trx_commit, @@sync_binlog, @@log_bin").Scan(&flush, &sync, &logs)
	if err != nil {
		return nil, err
	}
	if flush != 1 && flush != 3 { // MariaDB's 3 flushes more often than 1
		settings = append(settings, fmt.Sprint("innodb_flush_log_at_trx_commit = ", flush))
	}
	if logs && sync != 1 { // recovery undoes a commit that the binary log has lost
		settings = append(settings, fmt.Sprint("sync_binlog = ", sync))
	}
	return settings, nil
}
