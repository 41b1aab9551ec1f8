package trigger

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

//go:embed migrations
var embedded embed.FS

// ErrNewerSchema is wrapped by [Migrate] when a later release has migrated the database.
var ErrNewerSchema = errors.New("the database was written by a newer release")

// Migrations is a series of goose migrations. MySQL commits each DDL statement by itself, so each statement must be safe to
// run again after a crash.
type Migrations struct {
	// Table names the table that records the applied migrations.
	Table string
	// Files holds the migrations, in the folders "mysql" and "sqlite".
	Files fs.FS
}

// Migrate creates or upgrades the engine's tables, whose names start with "trigger_", and then applies the caller's own
// series. Each migration is applied once, even if several processes call Migrate together. On MySQL they take turns by a
// lock. A wait for the lock is logged to [slog.Default]. It fails after two minutes, or after the session's
// lock_wait_timeout if that is shorter.
func Migrate(ctx context.Context, db *gorm.DB, more ...Migrations) error {
	pool, err := db.DB()
	if err != nil {
		return err
	}
	if isMySQL(db) {
		unlock, err := lockSchema(ctx, pool)
		if err != nil {
			return fmt.Errorf("wait for the migration lock: %w", err)
		}
		defer unlock()
	}
	files, err := fs.Sub(embedded, "migrations")
	if err != nil {
		return err
	}
	for _, series := range append([]Migrations{{"trigger_migrations", files}}, more...) {
		if err := series.apply(ctx, db.WithContext(ctx), pool); err != nil {
			return fmt.Errorf("migrate %s: %w", series.Table, err)
		}
	}
	return nil
}

func (m Migrations) apply(ctx context.Context, db *gorm.DB, pool *sql.DB) error {
	dialect := goose.DialectSQLite3
	if isMySQL(db) {
		dialect = goose.DialectMySQL
		// A crash can leave goose's table without its first row, and goose would then refuse the database for ever.
		var versions int64
		if db.Migrator().HasTable(m.Table) && db.Table(m.Table).Count(&versions).Error == nil && versions == 0 {
			if err := db.Exec("INSERT INTO ? (version_id, is_applied) VALUES (0, TRUE)", clause.Table{Name: m.Table}).Error; err != nil {
				return err
			}
		}
	}
	files, err := fs.Sub(m.Files, db.Name())
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, files, goose.WithTableName(m.Table), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("%w: its schema is version %d, and this program knows up to %d", ErrNewerSchema, stored, known)
	}
	if isMySQL(db) {
		_, err = provider.Up(ctx)
		return err
	}

	// SQLite has no named locks, but it commits a migration together with its record. So if two processes race, this index
	// makes the second roll back.
	err = db.Exec("CREATE UNIQUE INDEX IF NOT EXISTS ? ON ? (version_id)", clause.Table{Name: m.Table + "_once"}, clause.Table{Name: m.Table}).Error
	if err != nil {
		return err
	}
	for {
		_, err := provider.Up(ctx)
		if err == nil {
			return nil
		}
		reached, unread := provider.GetDBVersion(ctx)
		if unread != nil || reached == stored { // No other process has made progress, so the error is real.
			return err
		}
		stored = reached
	}
}

// schemaLock names the lock. Such locks are server-wide, so the name includes the database.
const schemaLock = "CONCAT('trigger:', CRC32(DATABASE()))"

// lockSchema takes a lock that the server drops if this process dies.
func lockSchema(ctx context.Context, pool *sql.DB) (unlock func(), err error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	if err := awaitLock(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return func() {
		// This is a SELECT, so that a proxy sends it where it sent GET_LOCK.
		// It fails only on a broken connection, which has lost the lock anyway.
		_ = conn.QueryRowContext(context.WithoutCancel(ctx), "SELECT RELEASE_LOCK("+schemaLock+")").Scan(new(sql.NullBool))
		_ = conn.Close()
	}, nil
}

func awaitLock(ctx context.Context, conn *sql.Conn) error {
	const try = "SELECT GET_LOCK(" + schemaLock + ", 1), IS_USED_LOCK(" + schemaLock + "), LEAST(@@lock_wait_timeout, 120)"
	for seconds := 1; ; seconds++ {
		var (
			locked   bool
			holder   sql.NullInt64
			patience int
		)
		if err := conn.QueryRowContext(ctx, try).Scan(&locked, &holder, &patience); err != nil || locked {
			return err
		}
		if seconds == 1 {
			slog.InfoContext(ctx, "waiting for the migration lock", "held_by_connection", holder.Int64, "at_most_seconds", patience)
		}
		if seconds >= patience {
			return fmt.Errorf("the server's connection %d still holds it after %d s: try again when that migration has ended, or KILL %[1]d if its process is gone", holder.Int64, seconds)
		}
	}
}
