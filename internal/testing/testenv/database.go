package testenv

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/testing/servers"
)

var sharedMySQL = sharedByRun(servers.MySQLVariable, servers.StartTestMySQL, func(s servers.Server) *servers.MySQL { return &servers.MySQL{Server: s} })

// Store is where an empty database is. One of its fields is set.
type Store struct{ MySQLDSN, SQLitePath string }

// SQLite returns a new SQLite database.
func SQLite(t testing.TB) Store { return Store{SQLitePath: filepath.Join(t.TempDir(), "pintuan.db")} }

// MySQL returns a new database on the shared server.
func MySQL(t testing.TB) Store {
	t.Helper()
	server, name := sharedMySQL(t), "t"+strings.ToLower(rand.Text())
	require.NoError(t, server.Exec(t.Context(), "CREATE DATABASE "+name))
	t.Cleanup(func() { require.NoError(t, server.Exec(context.Background(), "DROP DATABASE "+name)) })
	return Store{MySQLDSN: server.DSN(name)}
}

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

// Open connects as one more node would, and migrates.
func (s Store) Open(t testing.TB) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), s.MySQLDSN, s.SQLitePath)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, db.Migrate(t.Context()))
	return db
}
