package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/api"
)

// stopWithin is how long a stopping node waits before it exits anyway. A context cannot end all work, since a commit hangs
// if its connection has gone silent.
const stopWithin = app.Grace + 2*time.Second

type serveCmd struct{}

// Run runs a node until ctx ends.
func (serveCmd) Run(ctx context.Context, cfg config.Config) error {
	done := make(chan error, 1)
	go func() { done <- serve(ctx, cfg) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		slog.Info("stopping")
	}
	select {
	case err := <-done:
		return err
	case <-time.After(stopWithin):
		return fmt.Errorf("gave up after %v on work that has not ended; the database will commit or undo it whole", stopWithin)
	}
}

// serve listens at once, and then waits for the database for as long as that takes.
func serve(ctx context.Context, cfg config.Config) error {
	defer app.PadHeap()()
	log := slog.Default()
	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return fmt.Errorf("PINTUAN_LISTEN: %w", err)
	}
	fmt.Printf("Listening on http://%s\n", listener.Addr())

	var ready atomic.Pointer[app.App]
	server := web.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if node := ready.Load(); node != nil {
			node.Handler.ServeHTTP(w, r)
		} else {
			api.Starting(w, r)
		}
	}), log)
	group, stopping := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-stopping.Done()
		grace, cancel := context.WithTimeout(context.Background(), app.Grace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			return server.Close()
		}
		return nil
	})

	var node *app.App
	group.Go(func() error {
		err := database.WaitFor(stopping, log, func() (err error) {
			node, err = app.Open(stopping, cfg)
			return err
		})
		if err != nil {
			return err
		}
		if err := database.WaitFor(stopping, log, func() error { return welcome(stopping, node) }); err != nil {
			return err
		}
		ready.Store(node)
		health := node.Engine.Health()
		log.Info("serving", "database", node.DB.Name(), "timer", health.Timer, "markers", health.Markers)
		return node.Run(stopping)
	})

	err = group.Wait()
	if ctx.Err() != nil { // The node was told to stop, maybe while it was starting.
		err = nil
	}
	if node != nil {
		err = errors.Join(err, node.Close())
	}
	return err
}

// welcome tells the operator how to get in. It prints to standard output, since no log may hold a secret.
// If the admin key is set it prints no secret at all, because a service manager may be keeping the output.
func welcome(ctx context.Context, node *app.App) error {
	const makeUser = "To make a console user: pintuan user create --name NAME --role admin"
	if node.Settings.AdminKey != "" {
		fmt.Println(makeUser)
		return nil
	}
	secret, err := node.Keys.CreateFirst(ctx)
	if err != nil {
		return err
	}
	if secret != "" {
		fmt.Printf("Admin key, shown only this once: %s\n", secret)
	} else {
		fmt.Println("To make another admin key: pintuan key create --name NAME --role admin")
	}
	password, err := node.Users.CreateFirst(ctx)
	if err != nil {
		return err
	}
	if password != "" {
		fmt.Printf("Console password of the user admin, shown only this once: %s\n", password)
	} else {
		fmt.Println(makeUser)
	}
	return nil
}
