package compat

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// A database is stored as SQL, which can be reviewed, and which any version of a server loads.
const statementEnd = ";\n\n"

func tables(t *testing.T, db *database.DB) []string {
	t.Helper()
	names, err := db.Migrator().GetTables()
	require.NoError(t, err)
	return slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return strings.HasPrefix(name, "sqlite_") })
}

// dump returns the statements that make a database again.
func dump(t *testing.T, db *database.DB) string {
	t.Helper()
	var statements []string
	for _, table := range tables(t, db) {
		statements = append(statements, definition(t, db, table)...)
		if rows := literals(t, db, table); len(rows) > 0 {
			statements = append(statements, fmt.Sprintf("INSERT INTO %s VALUES\n(%s)", table, strings.Join(rows, "),\n(")))
		}
	}
	return strings.Join(statements, statementEnd) + ";\n"
}

func definition(t *testing.T, db *database.DB, table string) (statements []string) {
	t.Helper()
	if db.Name() == "mysql" {
		var create string
		require.NoError(t, db.Raw("SHOW CREATE TABLE "+table).Row().Scan(&table, &create))
		return []string{create}
	}
	require.NoError(t, db.Raw("SELECT sql FROM sqlite_schema WHERE tbl_name = ? AND sql IS NOT NULL ORDER BY rowid", table).Scan(&statements).Error)
	return statements
}

// literals returns each of a table's rows, as the database itself quotes it.
func literals(t *testing.T, db *database.DB, table string) (rows []string) {
	t.Helper()
	none, err := db.Table(table).Where("1 = 0").Rows()
	require.NoError(t, err)
	columns, err := none.Columns()
	require.NoError(t, err)
	require.NoError(t, none.Close())
	if db.Name() != "mysql" { // This leaves out generated columns, which are invisible on MySQL.
		require.NoError(t, db.Raw("SELECT name FROM pragma_table_info(?)", table).Scan(&columns).Error)
	}
	query := fmt.Sprintf("SELECT CONCAT_WS(', ', QUOTE(`%s`)) FROM %s", strings.Join(columns, "`), QUOTE(`"), table)
	require.NoError(t, db.Raw(query).Scan(&rows).Error)
	return rows
}

// load runs a dump in an empty database, and migrates nothing.
func load(t testing.TB, store testenv.Store, dump string) {
	t.Helper()
	db, err := database.Open(t.Context(), store.MySQLDSN, store.SQLitePath)
	require.NoError(t, err)
	for statement := range strings.SplitSeq(dump, statementEnd) {
		_, err := db.ConnPool.ExecContext(t.Context(), statement)
		require.NoError(t, err, "%.200s", statement)
	}
	require.NoError(t, db.Close())
}
