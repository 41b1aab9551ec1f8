package servers

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// MySQLPair is a primary and its semi-synchronous replica: no commit shows, or
// is acknowledged, until the replica has it.
type MySQLPair struct {
	Primary *MySQL
	// other is the replica, or after a promotion the old primary.
	other   *MySQL
	dir     string
	started int
}

// pairOptions are for both flavours: MariaDB passes over the loose ones.
var pairOptions = []string{
	"--log-bin=log", "--relay-log=relay", "--binlog-format=ROW", "--sync-binlog=0", "--log-slave-updates", "--read-only",
	"--loose-gtid-mode=ON", "--loose-enforce-gtid-consistency=ON",
}

// StartMySQLPair starts them in dir.
func StartMySQLPair(dir string) (*MySQLPair, error) {
	ctx, p := context.Background(), &MySQLPair{dir: dir}
	if err := p.startOther(ctx); err != nil {
		return nil, err
	}
	p.Primary, p.other = p.other, nil
	if err := p.Primary.Exec(ctx, "SET GLOBAL read_only = OFF"); err != nil {
		return nil, err
	}
	return p, p.Mend(ctx)
}

// StartLaggingPair is [StartMySQLPair] with a replica that applies each commit only after a lag.
func StartLaggingPair(dir string, lag time.Duration) (*MySQLPair, error) {
	p, err := StartMySQLPair(dir)
	if err != nil {
		return nil, err
	}
	delay := p.other.words(fmt.Sprint("CHANGE REPLICATION SOURCE TO SOURCE_DELAY = ", int(lag.Seconds())))
	return p, p.other.Exec(context.Background(), "STOP REPLICA", delay, "START REPLICA")
}

// startOther starts an empty server, read-only to all but root.
func (p *MySQLPair) startOther(ctx context.Context) error {
	p.started++
	start := func(dir string) (*MySQL, error) {
		return startMySQL("mysqld", "root", dir, forTests(append([]string{fmt.Sprint("--server-id=", p.started)}, pairOptions...)...)...)
	}
	if err := startIn(filepath.Join(p.dir, fmt.Sprint(p.started)), start, &p.other); err != nil {
		return err
	}
	// A primary with no replica, as after a promotion, commits alone.
	waits := "SET GLOBAL rpl_semi_sync_source_wait_point = AFTER_SYNC, GLOBAL rpl_semi_sync_source_timeout = 3600000, " +
		"GLOBAL rpl_semi_sync_source_wait_no_replica = OFF, GLOBAL rpl_semi_sync_replica_enabled = ON"
	if !p.other.mariaDB {
		if err := p.other.Exec(ctx, "INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'", "INSTALL PLUGIN rpl_semi_sync_replica SONAME 'semisync_replica.so'"); err != nil {
			return err
		}
	}
	return p.other.Exec(ctx, p.other.words(waits))
}

// words rewrites MySQL's names for the primary and the replica, if the server is MariaDB.
func (m *MySQL) words(text string) string {
	if !m.mariaDB {
		return text
	}
	return strings.NewReplacer("_source_", "_master_", "_replica", "_slave", "REPLICATION SOURCE", "MASTER",
		"SOURCE_AUTO_POSITION = 1", "MASTER_USE_GTID = slave_pos", "SOURCE_", "MASTER_", "WAIT_FOR_EXECUTED_GTID_SET", "MASTER_GTID_WAIT").Replace(text)
}

// Demote makes the primary read-only. It goes on running, and its connections stay open.
func (p *MySQLPair) Demote(ctx context.Context) error {
	return p.Primary.Exec(ctx, "SET GLOBAL read_only = ON")
}

// Promote makes the replica the primary, once it has applied all that it has received.
func (p *MySQLPair) Promote(ctx context.Context) error {
	p.Primary, p.other = p.other, p.Primary
	if err := p.Primary.Exec(ctx, "STOP REPLICA IO_THREAD"); err != nil {
		return err
	}
	status, err := p.Primary.row(ctx, "SHOW REPLICA STATUS")
	if err != nil {
		return err
	}
	if err := p.Primary.applies(ctx, status["Gtid_IO_Pos"]+status["Retrieved_Gtid_Set"]); err != nil {
		return err
	}
	return p.Primary.Exec(ctx, "STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF")
}

func (m *MySQL) applies(ctx context.Context, transactions string) error {
	row, err := m.row(ctx, m.words("SELECT WAIT_FOR_EXECUTED_GTID_SET('"+transactions+"', 600) AS failed"))
	if err == nil && row["failed"] != "0" {
		status, _ := m.row(ctx, "SHOW REPLICA STATUS") // only to explain the failure
		err = fmt.Errorf("the replica has not applied %s: %v", transactions, status)
	}
	return err
}

// Mend gives the primary a new replica, which replays its whole log. The old
// primary will not do, since it may hold commits that it never acknowledged.
func (p *MySQLPair) Mend(ctx context.Context) error {
	if p.other != nil {
		p.other.Kill()
		if err := os.RemoveAll(p.other.dir); err != nil {
			return err
		}
	}
	if err := p.startOther(ctx); err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(p.Primary.Addr)
	source := fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %s, SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1", host, port)
	if err := p.other.Exec(ctx, p.other.words(source), "START REPLICA"); err != nil {
		return err
	}
	err := p.CatchUp(ctx)
	if err == nil {
		err = p.Primary.Exec(ctx, p.Primary.words("SET GLOBAL rpl_semi_sync_source_enabled = ON"))
	}
	if err == nil {
		err = p.Primary.shows(ctx, p.Primary.words("Rpl_semi_sync_source_clients"), "1")
	}
	if err == nil {
		err = p.Primary.shows(ctx, p.Primary.words("Rpl_semi_sync_source_status"), "ON")
	}
	return err
}

// CatchUp waits until the replica has applied all that the primary has committed so far.
func (p *MySQLPair) CatchUp(ctx context.Context) error {
	done, err := p.Primary.row(ctx, map[bool]string{true: "SELECT @@gtid_binlog_pos AS done", false: "SELECT @@gtid_executed AS done"}[p.Primary.mariaDB])
	if err != nil {
		return err
	}
	return p.other.applies(ctx, done["done"])
}

// Replica returns the server that is not the primary.
func (p *MySQLPair) Replica() *MySQL { return p.other }

// Kill ends them both.
func (p *MySQLPair) Kill() {
	p.Primary.Kill()
	if p.other != nil {
		p.other.Kill()
	}
}
