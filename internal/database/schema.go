package database

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pressly/goose/v3"

	migrations "github.com/pintuan/pintuan/sql"
	"github.com/pintuan/pintuan/trigger"
)

// knownVersion is the number of this release's last migration.
var knownVersion = func() int64 {
	files, _ := fs.Glob(migrations.Files, "sqlite/*.sql") // the pattern is sound
	version, _ := goose.NumericComponent(slices.Max(files))
	return version
}()

// Migrate brings the engine's tables and the shop's up to date.
func (db *DB) Migrate(ctx context.Context) error {
	return trigger.Migrate(ctx, db.DB, trigger.Migrations{Table: "migrations", Files: migrations.Files})
}

// Version returns the number of the last migration that a database has had, or 0 if it has had none.
func Version(ctx context.Context, db *DB) (version int64, err error) {
	err = db.pool.QueryRowContext(ctx, "SELECT COALESCE(MAX(version_id), 0) FROM migrations").Scan(&version)
	if noTable(err) {
		return 0, nil
	}
	return version, err
}

func noTable(err error) bool { return mysqlError(err, 1146) || sqliteNoTable(err) }

// RequireSchema says what is missing, unless the database has this release's tables. It changes nothing.
func RequireSchema(ctx context.Context, db *DB) error {
	switch stored, err := Version(ctx, db); {
	case err != nil:
		return err
	case stored < knownVersion:
		return fmt.Errorf("the database's schema is version %d, and this program needs %d: upgrade it with `pintuan migrate`, or use the release that its nodes run", stored, knownVersion)
	case stored > knownVersion:
		return newerSchema(stored)
	}
	return nil
}

func newerSchema(version int64) error {
	return fmt.Errorf("%w: its schema is version %d, and this program knows up to %d", trigger.ErrNewerSchema, version, knownVersion)
}
