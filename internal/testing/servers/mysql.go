package servers

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/go-sql-driver/mysql"
)

// MySQL is a MariaDB or MySQL server, whichever's mysqld comes first on PATH.
// Its zone and character set are not the ones that
// pintuan needs, so that nothing comes to depend on them.
type MySQL struct {
	Server
	mariaDB bool
}

// StartMySQL starts a server in dir, creating its data unless dir has some. Its commits are durable.
func StartMySQL(dir string) (*MySQL, error) { return startMySQL("mysqld", "root", dir) }

// IDStep is how far apart a test server's ids are, as a cluster's may be.
const IDStep = 7

// StartTestMySQL is [StartMySQL] for tests, with ids that go up by [IDStep].
// Its commits outlast a kill, but wait for no disk.
func StartTestMySQL(dir string) (*MySQL, error) {
	return startMySQL("mysqld", "root", dir, forTests()...)
}

// StartTestMariaDB is [StartTestMySQL] for a test that needs MariaDB, whichever mysqld is first on PATH.
func StartTestMariaDB(dir string) (*MySQL, error) {
	return startMySQL("mariadbd", "root", dir, forTests()...)
}

func forTests(options ...string) []string {
	return append([]string{fmt.Sprint("--auto-increment-increment=", IDStep), "--max-connections=2000",
		"--innodb-flush-log-at-trx-commit=2", "--innodb-file-per-table=OFF", "--loose-debug-no-sync"}, options...)
}

// startMySQL starts a program, which becomes user if we are root.
func startMySQL(program, user, dir string, options ...string) (*MySQL, error) {
	mysqld, err := find(program, "/usr/sbin")
	if err != nil {
		return nil, err
	}
	version, err := exec.Command(mysqld, "--version").Output()
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}

	data := filepath.Join(dir, "data")
	fresh := data + ".new" // until it is whole, so that an interrupted start leaves no half
	common := []string{"--no-defaults", "--tmpdir=" + dir}
	if os.Geteuid() == 0 {
		common = append(common, "--user="+user)
	}
	create := exec.Command(mysqld, append(common, "--datadir="+fresh, "--initialize-insecure")...)
	flavour := []string{"--mysqlx=OFF", "--skip-log-bin"}
	mariaDB := bytes.Contains(version, []byte("MariaDB"))
	if mariaDB {
		create = exec.Command("mariadb-install-db", append(common, "--datadir="+fresh, "--auth-root-authentication-method=normal", "--skip-test-db")...)
		flavour = nil
	}
	if _, err := os.Stat(data); err != nil {
		if err := os.RemoveAll(fresh); err != nil {
			return nil, err
		}
		if said, err := create.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("create MySQL's data: %w\n%s", err, said)
		}
		if err := os.Rename(fresh, data); err != nil {
			return nil, err
		}
	}

	m := &MySQL{Server{Addr: "127.0.0.1:" + port, dir: dir}, mariaDB}
	m.argv = append(append([]string{mysqld}, common...), "--datadir="+data, "--bind-address=127.0.0.1", "--port="+port, "--socket=mysql.sock",
		"--innodb-buffer-pool-size=1G", "--max-connections=500", "--default-time-zone=-07:00", "--character-set-server=latin1")
	m.argv = slices.Concat(m.argv, flavour, options)
	m.ready = func(ctx context.Context) error { return m.Exec(ctx, "SELECT 1") }
	return m, m.Start()
}

// DSN returns the DSN of one of the server's databases.
func (m *MySQL) DSN(database string) string { return "root@tcp(" + m.Addr + ")/" + database }

// Exec runs statements, such as CREATE DATABASE, as root.
func (m *MySQL) Exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := m.row(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// row runs a statement as root, and returns its first row, if any, by column.
func (m *MySQL) row(ctx context.Context, statement string) (map[string]string, error) {
	cfg, err := mysql.ParseDSN(m.DSN(""))
	if err != nil {
		return nil, err
	}
	cfg.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	rows, err := db.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	if !rows.Next() {
		return nil, rows.Err()
	}
	columns, _ := rows.Columns() // Scan reports the same error
	values := make([]any, len(columns))
	for i := range values {
		values[i] = new(sql.NullString)
	}
	err = rows.Scan(values...)
	row := map[string]string{}
	for i, column := range columns {
		row[column] = values[i].(*sql.NullString).String
	}
	return row, err
}

// shows waits until a status variable has a value.
func (m *MySQL) shows(ctx context.Context, variable, value string) error {
	return await(ctx, func(ctx context.Context) error {
		row, err := m.row(ctx, "SHOW GLOBAL STATUS LIKE '"+variable+"'")
		if err == nil && row["Value"] != value {
			err = fmt.Errorf("%s of %s is %q, not %q", variable, m.Addr, row["Value"], value)
		}
		return err
	})
}
