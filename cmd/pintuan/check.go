package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/internal/audit"
)

type checkCmd struct{}

// Run neither creates nor migrates a database, so a mistyped path cannot pass as a sound one.
func (checkCmd) Run(ctx context.Context, cfg config.Config) error {
	if _, err := os.Stat(cfg.SQLitePath); err != nil && cfg.MySQLDSN == "" {
		return fmt.Errorf("PINTUAN_SQLITE_PATH: %w", err)
	}
	db, err := app.Connect(ctx, cfg)
	if err != nil {
		return err
	}
	breaches, err := audit.Check(ctx, db, time.Now())
	if err := errors.Join(err, db.Close()); err != nil {
		return fmt.Errorf("read the database, which must have been migrated: %w", err)
	}
	for _, breach := range breaches {
		fmt.Println(breach)
	}
	if len(breaches) > 0 {
		return fmt.Errorf("breaches found: %d (at most %d of each kind are named)", len(breaches), audit.Most)
	}
	fmt.Println("Every invariant holds.")
	return nil
}
