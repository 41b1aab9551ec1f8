package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/database"
)

// Open opens the database that the settings name, and migrates it.
func Open(ctx context.Context, cfg config.Config) (*database.DB, error) {
	db, err := Connect(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if err := db.Migrate(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Connect opens the database that the settings name, as it is.
func Connect(ctx context.Context, cfg config.Config) (*database.DB, error) {
	db, err := database.Open(ctx, cfg.MySQLDSN, cfg.SQLitePath)
	switch {
	case err == nil:
		return db, nil
	case cfg.MySQLDSN != "":
		return nil, fmt.Errorf("PINTUAN_MYSQL_DSN: %w", err)
	default:
		return nil, fmt.Errorf("PINTUAN_SQLITE_PATH: %w", err)
	}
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
