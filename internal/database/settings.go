package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Settings say where the shop's database is: in MySQL if there is a DSN, and otherwise in the SQLite file.
type Settings struct {
	MySQLDSN         string
	MySQLConnections int
	SQLitePath       string
}

// Open opens the database for a node, and creates or migrates its tables.
// It refuses to migrate while nodes of an earlier release are running, since that would put them out of service.
func (s Settings) Open(ctx context.Context) (*DB, error) {
	db, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, db, knownVersion, "stop them and start this node again, or run `pintuan migrate`, which puts them out of service"); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Migrate creates or migrates the database. Running nodes of an earlier release go out of service.
func (s Settings) Migrate(ctx context.Context) error {
	db, err := s.connect(ctx)
	if err != nil {
		return err
	}
	return errors.Join(db.Migrate(ctx), db.Close())
}

// OpenExisting opens a database that any release has created. It migrates nothing.
func (s Settings) OpenExisting(ctx context.Context) (*DB, error) {
	const remedy = "give this command the settings of your nodes, or create a new database with `pintuan migrate`"
	name := "the database of PINTUAN_MYSQL_DSN"
	if s.MySQLDSN == "" {
		path, err := filepath.Abs(s.SQLitePath)
		if err == nil {
			_, err = os.Stat(path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no database at %s (PINTUAN_SQLITE_PATH), and PINTUAN_MYSQL_DSN is not set: %s", path, remedy)
		}
		name = path + " (PINTUAN_SQLITE_PATH)"
	}
	db, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	version, err := schemaVersion(ctx, db)
	if err == nil && version == 0 {
		err = fmt.Errorf("%s has none of pintuan's tables: %s", name, remedy)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// connect opens the database as it is. If the SQLite file is missing, it creates an empty one.
func (s Settings) connect(ctx context.Context) (db *DB, err error) {
	setting := "PINTUAN_MYSQL_DSN"
	if s.MySQLDSN == "" {
		setting = "PINTUAN_SQLITE_PATH"
		db, err = openSQLite(ctx, s.SQLitePath)
	} else if err = requireSupported(ctx, s.MySQLDSN); err == nil {
		db, err = openMySQL(ctx, s.MySQLDSN, s.MySQLConnections)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return db, nil
}
