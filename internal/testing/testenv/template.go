package testenv

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/testing/servers"
)

// A package's tests migrate one database of each kind, the template. Each test then gets a copy of it.

// migrate runs every migration on an empty database, and returns the names of its tables.
func migrate(dsn, path string) (tables []string, err error) {
	db, err := database.Open(context.Background(), dsn, path)
	if err != nil {
		return nil, err
	}
	if err = db.Migrate(context.Background()); err == nil {
		tables, err = db.Migrator().GetTables()
	}
	return tables, errors.Join(err, db.Close())
}

// sqliteTemplate returns the bytes of a migrated file.
var sqliteTemplate = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "pintuan-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "template.db")
	if _, err := migrate("", path); err != nil {
		return nil, err
	}
	return os.ReadFile(path) // closing the database has moved its log into this file
})

// fillSQLite writes a copy of the template, unless the file exists.
func fillSQLite(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	template, err := sqliteTemplate()
	if err != nil {
		return err
	}
	return os.WriteFile(path, template, 0o600)
}

// mysqlTemplate holds the statements that copy a migrated database on the shared server.
var mysqlTemplate struct {
	sync.Once
	copy string
	err  error
}

// fillMySQL copies the template into a database of the shared server, unless that database has tables.
func fillMySQL(server *servers.MySQL, name string) error {
	mysqlTemplate.Do(func() { mysqlTemplate.copy, mysqlTemplate.err = newMySQLTemplate(server) })
	if mysqlTemplate.err != nil {
		return mysqlTemplate.err
	}
	db, err := sql.Open("mysql", server.DSN(name)+"?multiStatements=true")
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.QueryRow("SHOW TABLES").Scan(new(string)); !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	_, err = db.Exec(mysqlTemplate.copy)
	return err
}

// newMySQLTemplate migrates a new database, which lasts as long as the server, and returns the statements that copy it.
func newMySQLTemplate(server *servers.MySQL) (string, error) {
	name := databaseName()
	if err := server.Exec(context.Background(), "CREATE DATABASE "+name); err != nil {
		return "", err
	}
	tables, err := migrate(server.DSN(name), "")
	var statements strings.Builder
	for _, table := range tables {
		fmt.Fprintf(&statements, "CREATE TABLE `%s` LIKE %s.`%[1]s`; INSERT INTO `%[1]s` SELECT * FROM %[2]s.`%[1]s`;", table, name)
	}
	return statements.String(), err
}
