package testenv

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/testing/servers"
)

var sharedMySQL = sharedByRun(servers.MySQLVariable, servers.StartTestMySQL, func(s servers.Server) *servers.MySQL { return &servers.MySQL{Server: s} })

// Store says where a database is, by either MySQLDSN or SQLitePath. A new one is empty until [Store.Open] or [Store.Fill].
type Store struct {
	MySQLDSN, SQLitePath string

	// fill copies in the migrated tables, if the database is still empty.
	fill func() error
	race *referee
}

// SQLite returns a new SQLite database.
func SQLite(t testing.TB) Store {
	path := filepath.Join(t.TempDir(), "pintuan.db")
	return Store{SQLitePath: path, fill: sync.OnceValue(func() error { return fillSQLite(path) }), race: new(referee)}
}

// MySQL returns a new database on the shared server.
func MySQL(t testing.TB) Store {
	t.Helper()
	server, name := sharedMySQL(t), databaseName()
	require.NoError(t, server.Exec(t.Context(), "CREATE DATABASE "+name))
	t.Cleanup(func() { require.NoError(t, server.Exec(context.Background(), "DROP DATABASE "+name)) })
	return Store{MySQLDSN: server.DSN(name), fill: sync.OnceValue(func() error { return fillMySQL(server, name) }), race: new(referee)}
}

// AnyStore returns a new database for a test whose SQL other tests already send to both kinds.
// It is SQLite, which is quicker. Under `make test-mysql` it is MySQL, so CI still runs the test on both.
func AnyStore(t testing.TB) Store {
	t.Helper()
	if os.Getenv("TEST_PREFER_MYSQL") != "" {
		return MySQL(t)
	}
	return SQLite(t)
}

func databaseName() string { return "t" + strings.ToLower(rand.Text()) }

// Stores are the kinds of database, by name.
var Stores = map[string]func(testing.TB) Store{"sqlite": SQLite, "mysql": MySQL}

// EachStore runs a test on each kind of database, in parallel with other tests.
func EachStore(t *testing.T, test func(t *testing.T, store Store)) {
	t.Parallel()
	for name, store := range Stores {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, store(t))
		})
	}
}

// Fill gives an empty database the tables of a migrated one, which is far quicker than migrating it.
func (s Store) Fill(t testing.TB) Store {
	t.Helper()
	if s.fill != nil {
		require.NoError(t, s.fill())
	}
	return s
}

// Open connects as one more node would. It fills an empty database, and migrates any other.
func (s Store) Open(t testing.TB) *database.DB {
	t.Helper()
	s.Fill(t)
	db, err := database.Open(t.Context(), s.MySQLDSN, s.SQLitePath)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, db.Migrate(t.Context()))
	if s.race != nil {
		require.NoError(t, s.race.watch(db.DB))
	}
	return db
}
