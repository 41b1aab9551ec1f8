package database

import (
	"context"
	"fmt"
)

// NotDurable returns each setting by which the server can lose a commit that it has acknowledged,
// with its value, as in "sync_binlog = 0". The remedy for each is to set it to 1. SQLite has none.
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
