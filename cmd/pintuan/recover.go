package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/nodes"
	"github.com/pintuan/pintuan/internal/restore"
	"github.com/pintuan/pintuan/internal/web"
)

type recoverCmd struct{}

func (recoverCmd) Run(ctx context.Context, cfg config.Config) error {
	return withServices(ctx, cfg, func(s web.Services) error {
		running, err := nodes.AnyRunning(s.DB.WithContext(ctx), instant.Of(time.Now()))
		if err != nil {
			return err
		}
		if running {
			return errors.New("nodes are running on this database: if it is the one that you have restored, stop them first")
		}
		if err := restore.Recover(ctx, s.DB, s.Holds, "command line", time.Now()); err != nil {
			return err
		}
		fmt.Println("The used ids are skipped, and deadlines are held. Start the nodes.")
		fmt.Println("Once the shop has sent again what happened after the backup, end the hold in the console, or with DELETE /api/v1/deadline-hold.")
		return nil
	})
}
