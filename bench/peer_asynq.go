package main

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hibiken/asynq"
	"golang.org/x/sync/errgroup"
)

type asynqSetUp asynq.Config

// asynq drops the fraction of a second from a due time. Tuned, it therefore
// hands a task over early, to one of many workers, which waits out the rest.
var (
	asynqDefaults = asynqSetUp{}
	asynqTuned    = asynqSetUp{Concurrency: 200, TaskCheckInterval: 10 * time.Millisecond, DelayedTaskCheckInterval: 10 * time.Millisecond}
)

func (cfg asynqSetUp) start(_ context.Context, s *shop, campaigns []campaign) error {
	redis, err := asynq.ParseRedisURI(s.Server)
	if err != nil {
		return err
	}
	cfg.Queues, cfg.LogLevel = map[string]int{s.Name: 1}, asynq.WarnLevel
	err = asynq.NewServer(redis, asynq.Config(cfg)).Start(asynq.HandlerFunc(func(_ context.Context, t *asynq.Task) error {
		return s.openEncoded(t.Payload())
	}))
	if err != nil {
		return err
	}

	client := asynq.NewClient(redis)
	defer client.Close()
	var group errgroup.Group
	group.SetLimit(8)
	for _, c := range campaigns {
		group.Go(func() error {
			payload, err := json.Marshal(c)
			if err == nil {
				_, err = client.Enqueue(asynq.NewTask("open", payload), asynq.Queue(s.Name), asynq.ProcessAt(c.StartsAt.Std()))
			}
			return err
		})
	}
	return group.Wait()
}
