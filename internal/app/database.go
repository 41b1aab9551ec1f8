package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/database"
)

// Open opens the database that the settings name, for a node. It creates or
// migrates the tables, unless nodes of an earlier release are running on them.
func Open(ctx context.Context, cfg config.Config) (*database.DB, error) {
	db, err := connect(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if err := database.MigrateAlone(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Migrate creates or migrates the database that the settings name, which puts the nodes of an earlier release out of service.
func Migrate(ctx context.Context, cfg config.Config) error {
	db, err := connect(ctx, cfg)
	if err != nil {
		return err
	}
	return errors.Join(db.Migrate(ctx), db.Close())
}

// OpenExisting opens the database that the settings name, which some release must have created. It migrates nothing.
func OpenExisting(ctx context.Context, cfg config.Config) (*database.DB, error) {
	const remedy = "give this command the settings of your nodes, or create a new database with `pintuan migrate`"
	name := "the database of PINTUAN_MYSQL_DSN"
	if cfg.MySQLDSN == "" {
		path, err := filepath.Abs(cfg.SQLitePath)
		if err == nil {
			_, err = os.Stat(path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no database at %s (PINTUAN_SQLITE_PATH), and PINTUAN_MYSQL_DSN is not set: %s", path, remedy)
		}
		name = path + " (PINTUAN_SQLITE_PATH)"
	}
	db, err := connect(ctx, cfg)
	if err != nil {
		return nil, err
	}
	version, err := database.Version(ctx, db)
	if err == nil && version == 0 {
		err = fmt.Errorf("%s has none of pintuan's tables: %s", name, remedy)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// connect opens the database that the settings name, as it is. It creates a SQLite file that is missing.
func connect(ctx context.Context, cfg config.Config) (*database.DB, error) {
	if cfg.MySQLDSN == "" {
		db, err := database.Open(ctx, "", cfg.SQLitePath)
		if err != nil {
			return nil, fmt.Errorf("PINTUAN_SQLITE_PATH: %w", err)
		}
		return db, nil
	}
	if err := database.CheckServer(ctx, cfg.MySQLDSN); err != nil {
		return nil, fmt.Errorf("PINTUAN_MYSQL_DSN: %w", err)
	}
	db, err := database.OpenMySQL(ctx, cfg.MySQLDSN, cfg.MySQLConnections)
	if err != nil {
		return nil, fmt.Errorf("PINTUAN_MYSQL_DSN: %w", err)
	}
	return db, nil
}

// WaitForDatabase repeats a step of the start for as long as the database is away.
func WaitForDatabase(ctx context.Context, log *slog.Logger, step func() error) error {
	for first := true; ; first = false {
		err := step()
		if !database.Unavailable(err) || ctx.Err() != nil {
			return err
		}
		if first {
			log.Error("waiting for the database", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(500 * time.Millisecond):
		}
	}
}
