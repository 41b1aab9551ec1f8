// Package serve owns a node as a process: its listener, its start and its stop.
package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pintuan/pintuan"
	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/internal/web/api"
)

// stopWithin is when a stopping node gives up on what no context can end, such
// as a commit on a connection that has gone silent.
const stopWithin = app.Grace + 2*time.Second

// Run runs a node until ctx ends. It listens at once, and waits for its
// database for as long as it takes. What the operator must see, and no log may
// hold, goes to out.
func Run(ctx context.Context, cfg config.Config, out io.Writer) error {
	log := slog.Default()
	done := make(chan error, 1)
	go func() { done <- serve(ctx, cfg, out, log) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		log.Info("stopping")
	}
	select {
	case err := <-done:
		return err
	case <-time.After(stopWithin):
		return fmt.Errorf("gave up after %v on work that has not ended; the database will commit or undo it whole", stopWithin)
	}
}

func serve(ctx context.Context, cfg config.Config, out io.Writer, log *slog.Logger) error {
	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return fmt.Errorf("PINTUAN_LISTEN: %w", err)
	}
	fmt.Fprintf(out, "Listening on http://%s\n", listener.Addr())

	var node atomic.Pointer[pintuan.Service]
	server := &http.Server{
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if service := node.Load(); service != nil {
				service.Handler().ServeHTTP(w, r)
			} else {
				api.Starting(w, r)
			}
		}),
	}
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

	var service *pintuan.Service
	group.Go(func() error {
		err := app.WaitForDatabase(stopping, log, func() (err error) {
			service, err = pintuan.Open(stopping, cfg)
			return err
		})
		if err != nil {
			return err
		}
		if err := app.WaitForDatabase(stopping, log, func() error { return welcome(stopping, service.DB(), cfg, out) }); err != nil {
			return err
		}
		node.Store(service)
		health := service.Engine().Health()
		log.Info("serving", "database", service.DB().Name(), "timer", health.Timer, "markers", health.Markers)
		return service.Run(stopping)
	})

	err = group.Wait()
	if ctx.Err() != nil { // told to stop, maybe while starting
		err = nil
	}
	if service != nil {
		err = errors.Join(err, service.Close())
	}
	return err
}
