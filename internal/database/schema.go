package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pressly/goose/v3"
	"gorm.io/gorm"

	migrations "github.com/pintuan/pintuan/sql"
	"github.com/pintuan/pintuan/trigger"
)

// knownVersion is the number of this release's last migration.
var knownVersion = func() int64 {
	files, _ := fs.Glob(migrations.Files, "sqlite/*.sql") // the pattern is sound
	version, _ := goose.NumericComponent(slices.Max(files))
	return version
}()

// stoppableVersion is the schema of the first release whose running nodes a migration can stop from writing.
const stoppableVersion = 10

// Migrate brings the engine's tables and the shop's up to date. Nodes of an
// earlier release that are still running can write nothing from then on.
func (db *DB) Migrate(ctx context.Context) error {
	return migrate(ctx, db, stoppableVersion, "stop them first, since that release is too old for a migration to stop its writes")
}

// migrate refuses, with a remedy, to run beside nodes whose schema is older than a version.
func migrate(ctx context.Context, db *DB, beside int64, remedy string) error {
	err := guard(ctx, db)
	if noTable(err) {
		// This table is no migration's, since the migrations themselves must be guarded.
		if _, err = db.pool.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS upgrades (version BIGINT NOT NULL PRIMARY KEY)"); err == nil {
			err = guard(ctx, db)
		}
	}
	if err != nil && !errors.Is(err, errReadOnly) { // with nothing to migrate, a node can start on a read-only server
		return err
	}
	stored, err := storedVersion(ctx, db.pool.DB)
	if err != nil {
		return err
	}
	begun, err := begunVersion(ctx, db.pool.DB)
	if err != nil {
		return err
	}
	if begun > knownVersion {
		return newerSchema(begun)
	}
	if stored > 0 && stored < beside && begun < knownVersion {
		running, err := olderNodesRun(ctx, db)
		if err != nil {
			return err
		}
		if running {
			return fmt.Errorf("the database must be migrated from version %d to %d, and nodes of an earlier release are running on it: %s", stored, knownVersion, remedy)
		}
	}
	if stored < knownVersion {
		if err := raiseFence(ctx, db); err != nil {
			return err
		}
	}
	return trigger.Migrate(ctx, db.DB, trigger.Migrations{Table: "migrations", Files: migrations.Files})
}

// raiseFence records that a migration has begun, and waits for the transactions that began before.
func raiseFence(ctx context.Context, db *DB) error {
	err := db.Write(ctx, func(tx *gorm.DB) error { return tx.Exec("REPLACE INTO upgrades VALUES (?)", knownVersion).Error })
	if err != nil || db.pool.server == nil { // SQLite has one writer at a time
		return err
	}
	// Each of those has used the table, and MySQL alters a table only once its users have ended.
	if _, err := db.pool.ExecContext(ctx, fmt.Sprintf("ALTER TABLE upgrades COMMENT = 'Migrations up to %d have begun.'", knownVersion)); err != nil {
		return fmt.Errorf("wait for the transactions of running nodes to end: %w", err)
	}
	return nil
}

// schemaVersion returns the number of the last migration that a database has had, or 0 if it has had none.
func schemaVersion(ctx context.Context, db *DB) (int64, error) {
	const denied = 1142 // an account that may only read can still check
	if err := guard(ctx, db); err != nil && !noTable(err) && !errors.Is(err, errReadOnly) && !mysqlError(err, denied) {
		return 0, err
	}
	return storedVersion(ctx, db.pool.DB)
}

// RequireSchema says what is missing, unless the database has this release's tables. It changes nothing.
func RequireSchema(ctx context.Context, db *DB) error {
	stored, err := schemaVersion(ctx, db)
	if err == nil && stored < knownVersion {
		err = fmt.Errorf("the database's schema is version %d, and this program needs %d: upgrade it with `pintuan migrate`, or use the release that its nodes run", stored, knownVersion)
	}
	if err != nil {
		return err
	}
	return requireNoNewer(ctx, db.pool.DB)
}

func newerSchema(version int64) error {
	return fmt.Errorf("%w: its schema is version %d, and this program knows up to %d", trigger.ErrNewerSchema, version, knownVersion)
}

func noTable(err error) bool { return mysqlError(err, 1146) || sqliteNoTable(err) }
