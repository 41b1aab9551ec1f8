package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestAServerThatIsTooOldOrLocksDifferentlyIsRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	server := testenv.Own(t, servers.StartTestMariaDB) // MySQL cannot be told which version to report
	require.NoError(t, server.Exec(t.Context(), "CREATE DATABASE shop"))
	s := newSite(t, testenv.Store{MySQLDSN: server.DSN("shop")})
	for _, version := range []string{"5.7.44", "8.0.16", "10.5.27-MariaDB"} {
		require.NoError(t, server.Restart("--version="+version))
		require.Contains(t, s.run("serve").fails(), "version "+version+", and pintuan needs MySQL 8.0.17 or MariaDB 10.6")
	}
	for name, version := range map[string]string{"TiDB": "8.0.11-TiDB-v8.5.0", "OceanBase": "8.0.30-OceanBase_CE-v4.3.5.0"} {
		require.NoError(t, server.Restart("--version="+version))
		require.Contains(t, s.run("serve").fails(), "the server is "+name+", whose row locks differ")
	}
	require.ErrorContains(t, server.Exec(t.Context(), "SELECT 1 FROM shop.migrations"), "doesn't exist")
}

func TestAServerThatLogsStatementsIsRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	server := testenv.PrivateMySQL(t, "--log-bin=log", "--binlog-format=STATEMENT")
	require.NoError(t, server.Exec(t.Context(), "CREATE DATABASE shop"))
	s := newSite(t, testenv.Store{MySQLDSN: server.DSN("shop")})
	require.Regexp(t, "binlog_format=STATEMENT.*set binlog_format=ROW", s.run("serve").fails())
	require.ErrorContains(t, server.Exec(t.Context(), "SELECT 1 FROM shop.migrations"), "doesn't exist")

	require.NoError(t, server.Exec(t.Context(), "SET GLOBAL binlog_format = MIXED"))
	s.serve().campaign(0)
}
