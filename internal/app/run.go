package app

import (
	"context"
	"sync"
	"time"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/housekeeping"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/live"
	"github.com/pintuan/pintuan/internal/loop"
	"github.com/pintuan/pintuan/internal/nodes"
	"github.com/pintuan/pintuan/internal/offerlog"
)

// Run runs the engine and the node's loops until ctx ends.
func (a *App) Run(ctx context.Context) error {
	for _, step := range []func(context.Context) error{a.Node.Heartbeat, a.Prepare, a.Node.Watch} {
		if err := database.WaitFor(ctx, a.Log, func() error { return step(ctx) }); err != nil && ctx.Err() == nil {
			return err
		}
	}
	var wg sync.WaitGroup
	defer wg.Wait()
	repeat := func(what string, every time.Duration, work func(context.Context) error) {
		wg.Go(func() { loop.Run(ctx, a.Log, what, every, work) })
	}
	wg.Go(func() {
		loop.Run(ctx, a.Log, "writing the heartbeat", nodes.HeartbeatEvery, a.Node.Heartbeat)
		_ = a.Node.Stop(ctx) // if this fails, the other nodes wait a few seconds for this one
	})
	wg.Go(func() {
		loop.Run(ctx, a.Log, "storing the counts of refusals", live.StoreEvery, a.Live.StoreRefusals)
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = a.Live.StoreRefusals(last) // if this fails, the live figures lack this node's last refusals
	})
	repeat("watching for pauses", nodes.WatchEvery, a.Node.Watch)
	repeat("writing to the database", database.CheckEvery, func(ctx context.Context) error { return database.Check(ctx, a.DB) })
	repeat("publishing events", events.PublishEvery, a.Publish)
	repeat("dispatching webhooks", events.PublishEvery, a.Webhooks.Dispatch)
	repeat("numbering the changes of offers", offerlog.NumberEvery, func(ctx context.Context) error { return offerlog.Number(ctx, a.DB) })
	repeat("reading remote executors", time.Second, a.Executors.Sync)
	repeat("watching remote calls", remote.WatchEvery, a.Executors.Watch)
	repeat("repairing schedules", time.Minute, a.Schedules.Repair)
	return a.Engine.Run(ctx)
}

// Prepare creates the built-in schedules and registers the remote executors. [App.Run] begins with it.
func (a *App) Prepare(ctx context.Context) error {
	if err := housekeeping.Install(ctx, a.Schedules); err != nil {
		return err
	}
	return a.Executors.Sync(ctx)
}

// Publish puts committed events into the feed.
func (a *App) Publish(ctx context.Context) error {
	return events.Publish(ctx, a.DB, a.Metrics.Published)
}
