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

// stoppableVersion is the schema version of the first release whose running nodes stop writing when a migration begins.
const stoppableVersion = 10

// Migrate brings the engine's and the shop's tables up to date. Running nodes of an earlier release can write nothing
// afterwards.
func (db *DB) Migrate(ctx context.Context) error {
	return migrate(ctx, db, stoppableVersion, "stop them first, since that release is too old for a migration to stop its writes")
}

// migrate migrates the database. It refuses, and names the remedy, if nodes are running on a schema version below beside.
func migrate(ctx context.Context, db *DB, beside int64, remedy string) error {
	err := activateFence(ctx, db)
	if noTable(err) {
		// No migration creates this table, because the fence must exist before the migrations run.
		if _, err = db.pool.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS upgrades (version BIGINT NOT NULL PRIMARY KEY)"); err == nil {
			err = activateFence(ctx, db)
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
	// Each earlier transaction has used this table, and MySQL alters a table only once those transactions have ended.
	if _, err := db.pool.ExecContext(ctx, fmt.Sprintf("ALTER TABLE upgrades COMMENT = 'Migrations up to %d have begun.'", knownVersion)); err != nil {
		return fmt.Errorf("wait for the transactions of running nodes to end: %w", err)
	}
	return nil
}

// schemaVersion returns the number of the last migration that a database has had, or 0 if it has had none.
func schemaVersion(ctx context.Context, db *DB) (int64, error) {
	const denied = 1142 // An account that may only read can still run `pintuan check`.
	if err := activateFence(ctx, db); err != nil && !noTable(err) && !errors.Is(err, errReadOnly) && !mysqlError(err, denied) {
		return 0, err
	}
	return storedVersion(ctx, db.pool.DB)
}

// RequireSchema returns an error unless the database has exactly this release's schema. It changes nothing.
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
