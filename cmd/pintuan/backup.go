package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/internal/database"
)

type backupCmd struct {
	File string `arg:"" help:"The copy, which must not exist yet."`
}

// Run accepts a database of any release, since an upgrade begins with a backup.
func (c backupCmd) Run(ctx context.Context, cfg config.Config) error {
	if cfg.MySQLDSN != "" {
		return errors.New(`backup copies only SQLite, and PINTUAN_MYSQL_DSN is set: use mysqldump, as docs/backup.md shows`)
	}
	db, err := app.Database(cfg).OpenExisting(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(database.Backup(ctx, db, c.File), db.Close()); err != nil {
		return err
	}
	fmt.Printf("%s is a copy of %s.\n", c.File, cfg.SQLitePath)
	return nil
}
