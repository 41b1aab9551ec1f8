package main

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// riverNotice lets River elect its leader, whose scheduler then looks ahead every 5 s.
const riverNotice = 7 * time.Second

type riverSetUp river.QueueConfig

var (
	riverDefaults = riverSetUp{MaxWorkers: 100} // which has no default
	riverTuned    = riverSetUp{MaxWorkers: 2000, FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 10 * time.Millisecond}
)

type riverJob struct{ Campaign campaign }

func (riverJob) Kind() string { return "open" }

func (queue riverSetUp) start(ctx context.Context, s *shop, campaigns []campaign) error {
	pool, err := pgxpool.New(ctx, s.Server+"&pool_max_conns=16")
	if err != nil {
		return err
	}
	driver := riverpgxv5.New(pool)
	quiet := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[riverJob]) error {
		s.open(job.Args.Campaign)
		return nil
	}))
	client, err := river.NewClient(driver, &river.Config{
		Workers: workers, Logger: quiet, Queues: map[string]river.QueueConfig{river.QueueDefault: river.QueueConfig(queue)},
	})
	if err != nil {
		return err
	}
	jobs := make([]river.InsertManyParams, len(campaigns))
	for i, c := range campaigns {
		jobs[i] = river.InsertManyParams{Args: riverJob{c}, InsertOpts: &river.InsertOpts{ScheduledAt: c.StartsAt.Std()}}
	}
	if _, err := client.InsertManyFast(ctx, jobs); err != nil {
		return err
	}
	if _, err := pool.Exec(ctx, "ANALYZE"); err != nil { // as autovacuum would have, long before
		return err
	}
	return client.Start(ctx)
}
