package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// checkServer refuses a server on which our SQL would fail, or would not hold its locks.
// It connects with none of our session's settings, which such a server may not know.
func checkServer(ctx context.Context, dsn string) error {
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
