package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/web"
)

type checkCmd struct{}

func (checkCmd) Run(ctx context.Context, cfg config.Config) error {
	return withServices(ctx, cfg, func(s web.Services) error {
		unsafe, err := database.NotDurable(ctx, s.DB)
		if err != nil {
			return err
		}
		for _, setting := range unsafe {
			fmt.Fprintf(os.Stderr, "The server's commits are not durable: with %s, a crash of its machine can lose orders and payments. Set it to 1.\n", setting)
		}
		breaches, err := invariants.Check(ctx, s.DB, time.Now())
		if err != nil {
			return err
		}
		for _, breach := range breaches {
			fmt.Println(breach)
		}
		if len(breaches) > 0 {
			return fmt.Errorf("breaches found: %d (at most %d of each kind are named)", len(breaches), invariants.Most)
		}
		fmt.Println("Every invariant holds.")
		return nil
	})
}
