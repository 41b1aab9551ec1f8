package app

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

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/web/api"
)

const (
	// Grace is how long a stopping node gives the requests and tasks in hand.
	Grace = 10 * time.Second
	// stopWithin is when it gives up on what no context can end, such as a
	// commit on a connection that has gone silent.
	stopWithin = Grace + 2*time.Second
)

// Serve runs a node until ctx ends. It listens at once, and waits for its
// database for as long as it takes. What the operator must see, and no log may
// hold, goes to out.
func Serve(ctx context.Context, cfg config.Config, out io.Writer, log *slog.Logger) error {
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
	engine, closeTimer, err := Timer(cfg)
	if err != nil {
		return err
	}
	defer closeTimer() //nolint:errcheck // a broker holds nothing that the database lacks
	engine.Logger = log

	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return fmt.Errorf("PINTUAN_LISTEN: %w", err)
	}
	fmt.Fprintf(out, "Listening on http://%s\n", listener.Addr())

	var node atomic.Pointer[App]
	server := &http.Server{
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if a := node.Load(); a != nil {
				a.Handler.ServeHTTP(w, r)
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
		grace, cancel := context.WithTimeout(context.Background(), Grace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			return server.Close()
		}
		return nil
	})

	var db *database.DB
	group.Go(func() error {
		err := waitForDatabase(stopping, log, func() (err error) {
			db, err = Open(stopping, cfg)
			return err
		})
		if err != nil {
			return err
		}
		a := New(db, cfg, engine)
		if err := waitForDatabase(stopping, log, func() error { return a.welcome(stopping, out) }); err != nil {
			return err
		}
		node.Store(a)
		log.Info("serving", "database", db.Name(), "timer", a.Tasks.Health().Timer, "markers", engine.Markers != nil)
		return a.Run(stopping)
	})

	if err = group.Wait(); ctx.Err() != nil { // told to stop, maybe while starting
		err = nil
	}
	if db != nil {
		err = errors.Join(err, db.Close())
	}
	return err
}

// Open opens the database that the settings name, and migrates it.
func Open(ctx context.Context, cfg config.Config) (*database.DB, error) {
	db, err := Connect(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if err := db.Migrate(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Connect opens the database that the settings name, as it is.
func Connect(ctx context.Context, cfg config.Config) (*database.DB, error) {
	db, err := database.Open(ctx, cfg.MySQLDSN, cfg.SQLitePath)
	switch {
	case err == nil:
		return db, nil
	case cfg.MySQLDSN != "":
		return nil, fmt.Errorf("PINTUAN_MYSQL_DSN: %w", err)
	default:
		return nil, fmt.Errorf("PINTUAN_SQLITE_PATH: %w", err)
	}
}

// waitForDatabase repeats a step of the start for as long as the database is away.
func waitForDatabase(ctx context.Context, log *slog.Logger, step func() error) error {
	for first := true; ; first = false {
		err := step()
		if !database.Unavailable(err) || ctx.Err() != nil {
			return err
		}
		if first {
			log.Error("waiting for the database", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(500 * time.Millisecond):
		}
	}
}
