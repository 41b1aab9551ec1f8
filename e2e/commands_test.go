package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

const (
	firstKey      = `Admin key, shown only this once: (\S+)`
	firstPassword = `user admin, shown only this once: (\S+)`
)

func TestServeNeedsNoOtherServerAndShowsItsSecretsOnce(t *testing.T) {
	t.Parallel()
	n := listening(spawn(t, nil, "", "pintuan", "serve", "--listen", "127.0.0.1:0")).healthy()
	require.Equal(t, readiness{Ready: true, Database: component{"sqlite", true}, Timer: component{"memory", true}}, n.readiness())
	key, password := n.printed(firstKey), n.printed(firstPassword)
	n.Client = n.WithKey(key)
	n.punctual()
	p := n.Create(apptest.Campaign(in(time.Second), in(2*time.Second)))
	n.kill()

	again := newSite(t, testenv.Store{SQLitePath: filepath.Join(n.cmd.Dir, "pintuan.db")}).with(settings{"ADMIN_KEY": ""}).serve()
	testenv.Until(t, "the campaign ends", func() bool { return again.WithKey(key).Promotion(p.ID).State == promotion.Final })
	again.stop()
	require.Contains(t, again.out.String(), "pintuan key create")
	for _, secret := range []string{key, password} {
		require.NotContains(t, n.log.String()+again.out.String()+again.log.String(), secret)
	}
}

func TestVersionTellsTheBuild(t *testing.T) {
	t.Parallel()
	require.Regexp(t, `^pintuan \S+, built with `+runtime.Version(), spawn(t, nil, "", "pintuan", "version").succeeds())
}

func TestOnlyServeAndMigrateCreateOrMigrateTheDatabase(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		s := emptySite(t, store)
		allSay := func(pattern string) {
			for _, command := range []string{"check", "key list", "key create --name x --role ops", "user create --name x --role ops", "import xxl-job --from x"} {
				require.Regexp(t, pattern, s.run(strings.Fields(command)...).fails(), command)
			}
		}
		if store.SQLitePath != "" {
			allSay("there is no database at " + store.SQLitePath + ".*pintuan migrate")
			require.NoFileExists(t, store.SQLitePath)
			require.NoError(t, os.WriteFile(store.SQLitePath, nil, 0o600))
		}
		allSay("PINTUAN_.* has none of pintuan's tables.*pintuan migrate")

		db := store.Open(t)
		require.NoError(t, db.Exec("DELETE FROM migrations WHERE version_id > 9").Error)
		allSay("schema is version 9, .*pintuan migrate")
		require.Equal(t, 9, number(t, db, "SELECT MAX(version_id) FROM migrations"))

		require.NoError(t, db.Exec("INSERT INTO migrations (version_id, is_applied) VALUES (9999, TRUE)").Error)
		allSay("newer release: its schema is version 9999")
		require.Zero(t, number(t, db, "SELECT (SELECT COUNT(*) FROM api_keys) + (SELECT COUNT(*) FROM users)"))
	})
}

// requirePrivate requires that only their owner can read the files that a pattern matches, and that there are so many.
func requirePrivate(t *testing.T, pattern string, count int) (files []string) {
	t.Helper()
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.Len(t, files, count)
	for _, file := range files {
		info, err := os.Stat(file)
		require.NoError(t, err)
		require.EqualValues(t, 0o600, info.Mode(), file)
	}
	return files
}

func TestOnlyItsOwnerCanReadTheSQLiteDatabase(t *testing.T) {
	t.Parallel()
	s := emptySite(t, testenv.SQLite(t))
	n := s.serve()
	files := requirePrivate(t, s.store.SQLitePath+"*", 3)
	n.kill() // which leaves the side files
	for _, file := range files {
		require.NoError(t, os.Chmod(file, 0o644)) // as an earlier release made them
	}
	s.serve()
	requirePrivate(t, s.store.SQLitePath+"*", 3)
}

func TestBackupCopiesALiveSQLiteDatabaseToANewPrivateFile(t *testing.T) {
	t.Parallel()
	s, file := emptySite(t, testenv.SQLite(t)), filepath.Join(t.TempDir(), "it's a copy.db")
	require.Contains(t, s.run("backup", file).fails(), "there is no database at")
	require.Contains(t, s.with(settings{"MYSQL_DSN": "root@tcp(127.0.0.1:1)/shop"}).run("backup", file).fails(), "mysqldump")

	n := s.serve()
	p := n.Create(apptest.FlashSale(in(0), in(time.Hour)))
	before := n.Buy(p, 0)
	s.run("backup", file).succeeds()
	after := n.Buy(p, 0)
	for _, taken := range []string{file, s.store.SQLitePath} {
		require.Contains(t, s.run("backup", taken).fails(), "exists already")
	}
	require.Contains(t, s.run("backup", filepath.Join(file+"s", "copy.db")).fails(), "no such file or directory")
	requirePrivate(t, filepath.Join(filepath.Dir(file), "*"), 1)

	copied := newSite(t, testenv.Store{SQLitePath: file})
	copied.sound()
	restored := copied.serve()
	require.Equal(t, before, restored.Order(before))
	restored.Do("GET /orders/" + after.OrderNo).Is(http.StatusNotFound)
}

func TestCheckReportsEachSettingByWhichCommitsAreNotDurable(t *testing.T) {
	t.Parallel()
	server := testenv.PrivateMySQL(t, "--log-bin=log", "--sync-binlog=0")
	require.NoError(t, server.Exec(t.Context(), "CREATE DATABASE shop"))
	s := newSite(t, testenv.Store{MySQLDSN: server.DSN("shop")})
	s.run("migrate").succeeds()
	reported := func() string {
		check := s.run("check")
		check.succeeds()
		return check.log.String()
	}
	require.Regexp(t, "not durable: with innodb_flush_log_at_trx_commit = 2.*\n.*not durable: with sync_binlog = 0", reported())
	require.NoError(t, server.Exec(t.Context(), "SET GLOBAL innodb_flush_log_at_trx_commit = 1, GLOBAL sync_binlog = 1"))
	require.Empty(t, reported())
}

func TestCheckNeedsOnlyAnAccountThatReads(t *testing.T) {
	t.Parallel()
	store := testenv.MySQL(t)
	db, name := store.Open(t), path.Base(store.MySQLDSN)
	require.NoError(t, db.Exec("CREATE USER "+name+"@'127.0.0.1'").Error)
	require.NoError(t, db.Exec("GRANT SELECT ON "+name+".* TO "+name+"@'127.0.0.1'").Error)
	proxied, _ := testenv.Store{MySQLDSN: strings.Replace(store.MySQLDSN, "root", name, 1)}.Proxied(t)
	newSite(t, proxied).sound()
}

func TestCheckNamesEachBreach(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		s := emptySite(t, store)
		for range 2 {
			require.Equal(t, "The database is up to date.", s.run("migrate").succeeds())
			s.sound()
		}
		p := s.serve().campaign(time.Minute)
		require.NoError(t, store.Open(t).Exec("UPDATE goods SET taken = 3").Error)
		require.Contains(t, s.run("check").fails(), fmt.Sprintf("campaign %d, SKU %q: 3 units are taken", p.ID, p.Goods[0].SKU))
	})
}

func TestAKeyFromTheCommandLineWorksUntilItIsRevoked(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		s := newSite(t, store)
		n := s.serve()
		key := s.run("key", "create", "--name", "tea shop", "--role", "merchant", "--merchant-id", "m-1").succeeds()
		n.WithKey(key).Do("GET /promotions").Is(http.StatusOK)
		n.WithKey(key).Do("GET /keys").Is(http.StatusForbidden)

		list := s.run("key", "list").succeeds()
		require.Regexp(t, `\n1 +"tea shop" +merchant +"m-1"`, list)
		require.NotContains(t, list, key)

		mall := s.run("key", "create", "--name", "mall", "--role", "shop", "--sign-in-links").succeeds()
		n.WithKey(mall).Do("POST /sign-in-links", `{"merchant_id": "m-1", "name": "Mei"}`).Is(http.StatusCreated)

		s.run("key", "revoke", "1").succeeds()
		n.WithKey(key).Do("GET /promotions").Is(http.StatusUnauthorized)
		require.Contains(t, s.run("key", "revoke", "7").fails(), "key")
		require.Contains(t, s.run("key", "create", "--name", "x", "--role", "king").fails(), "role")
		require.Contains(t, s.run("key", "create", "--name", "x", "--role", "merchant").fails(), "merchant_id")
	})
}

func TestABadSettingStopsTheStartWithItsNameAndWithoutItsValue(t *testing.T) {
	t.Parallel()
	s := emptySite(t, testenv.SQLite(t))
	for name, value := range map[string]string{
		"LISTEN": "hunter2", "MYSQL_DSN": "root:hunter2", "RABBITMQ_URL": "hunter2", "REDIS_URL": "hunter2", "NAMESPACE": "hunter2 *",
		"SWEEP_INTERVAL": "hunter2", "RETENTION": "hunter2", "ADMIN_KEY": "hunter2", "MYSQL_DNS": "hunter2",
	} {
		said := s.with(settings{name: value}).run("serve").fails()
		require.Contains(t, said, "PINTUAN_"+name)
		require.NotContains(t, said, "hunter2")
	}
	require.Contains(t, s.run("serve", "--sweep-interval", "25h").fails(), "--sweep-interval")
	require.Contains(t, s.run("serve", "--sweep", "1s").fails(), "--sweep")

	file := filepath.Join(t.TempDir(), "pintuan.yaml")
	require.NoError(t, os.WriteFile(file, []byte("retension: 1h\n"), 0o600))
	require.Contains(t, s.run("serve", "--config", file).fails(), "retension in "+file)
	require.NoFileExists(t, s.store.SQLitePath)
}

func TestASettingThatCannotWorkStopsTheStartWithItsName(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.MySQL(t))
	for _, c := range []struct {
		name  string
		given settings
	}{
		{"LISTEN", settings{"LISTEN": testenv.Redis(t).Addr}},
		{"SQLITE_PATH", settings{"MYSQL_DSN": "", "SQLITE_PATH": t.TempDir()}},
		{"MYSQL_DSN", settings{"MYSQL_DSN": s.store.MySQLDSN + "_missing"}},
		{"MYSQL_DSN", settings{"MYSQL_DSN": strings.Replace(s.store.MySQLDSN, "root", "root:hunter2", 1)}},
	} {
		said := s.with(c.given).run("serve").fails()
		require.Contains(t, said, "PINTUAN_"+c.name)
		require.NotContains(t, said, "hunter2")
	}
}

func TestABrokerThatRefusesThePasswordShowsWithoutIt(t *testing.T) {
	t.Parallel()
	wrong := timers["rabbitmq"](t)
	for name, url := range wrong {
		wrong[name] = strings.Replace(url, servers.Password, "hunter2", 1)
	}
	n := listening(newSite(t, testenv.SQLite(t)).with(wrong).run("serve"))
	n.logs("timer is unavailable")
	n.logs("marker store is unavailable")
	n.opening(n.campaign(0))
	shown := n.metrics() + n.Do("GET //readyz").Body.String()
	n.stop()
	require.NotRegexp(t, "hunter2|"+apptest.AdminKey, shown+n.out.String()+n.log.String())
}
