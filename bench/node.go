package main

import (
	"context"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/trigger"
)

// Node starts the product, wired as `pintuan serve` wires it, and answers with its address.
func (c *Child) Node(settings map[string]string, addr *string) error {
	ctx := context.Background()
	cfg, err := config.Load(settings, nil)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	db, err := app.Database(cfg).Open(ctx)
	if err != nil {
		return err
	}
	engine, _, err := app.Timer(cfg)
	if err != nil {
		return err
	}
	if engine.Timer != nil {
		engine.Timer = countingTimer{engine.Timer, c}
	}
	engine.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	engine.OnFire = func(f trigger.Firing) {
		if f.Err == nil {
			c.record(f.Executor, f.Key, Firing{f.Lateness, f.WokenBy == trigger.BySweep})
		}
	}
	node := app.New(db, cfg, engine)
	c.node = node
	go func() {
		release := app.PadHeap()
		err := node.Run(ctx)
		release()
		log.Fatal(err)
	}()
	go func() { log.Fatal(http.Serve(listener, node.Handler)) }()
	*addr = listener.Addr().String()
	return nil
}

// countingTimer counts the load on a broker.
type countingTimer struct {
	trigger.Timer
	child *Child
}

func (t countingTimer) Arm(ctx context.Context, wakeups []trigger.Wakeup) error {
	defer t.child.armed.Add(int64(len(wakeups)))
	return t.Timer.Arm(ctx, wakeups)
}
