// Stack serves pintuan on private instances of MySQL, RabbitMQ and Redis, until
// it is interrupted. It takes the folder to run in, where MySQL's data is kept
// for the next time. The other settings come from the environment.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/internal/testing/servers"
)

func main() {
	err := errors.New("usage: stack FOLDER")
	if len(os.Args) == 2 {
		err = run(os.Args[1])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "stack:", err)
		os.Exit(1)
	}
}

func run(dir string) error {
	if _, err := config.Load(nil, os.Environ()); err != nil { // before the slow part
		return err
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	lock, err := claim(dir)
	if err != nil {
		return err
	}
	defer lock.Close()

	// Until the signals are caught below, one ends this process, and its servers with it.
	fmt.Println("Starting MySQL, RabbitMQ and Redis in", dir)
	var (
		db       *servers.MySQL
		broker   *servers.RabbitMQ
		markers  *servers.Redis
		starting errgroup.Group
	)
	starting.Go(func() (err error) { db, err = servers.StartMySQL(filepath.Join(dir, "mysql")); return err })
	starting.Go(func() (err error) { broker, err = servers.StartRabbitMQ(filepath.Join(dir, "rabbitmq")); return err })
	starting.Go(func() (err error) { markers, err = servers.StartRedis(filepath.Join(dir, "redis")); return err })
	if err := starting.Wait(); err != nil {
		return err
	}
	defer db.Kill()
	defer broker.Kill()
	defer markers.Kill()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := db.Exec(ctx, "CREATE DATABASE IF NOT EXISTS pintuan"); err != nil {
		return err
	}
	flags := map[string]string{"mysql-dsn": db.DSN("pintuan"), "rabbitmq-url": broker.URL(), "redis-url": markers.URL()}
	cfg, err := config.Load(flags, os.Environ())
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "pintuan.yaml")
	settings := fmt.Appendf(nil, "mysql_dsn: %q\nrabbitmq_url: %q\nredis_url: %q\n", cfg.MySQLDSN, cfg.RabbitMQURL, cfg.RedisURL)
	if err := os.WriteFile(file, settings, 0o600); err != nil {
		return err
	}
	fmt.Println("For another command or node on these servers: pintuan --config", file)
	if cfg.AdminKey != "" {
		fmt.Println("Admin key:", cfg.AdminKey)
	}
	return app.Serve(ctx, cfg, os.Stdout, slog.New(slog.NewTextHandler(os.Stderr, nil)))
}

// claim keeps other stacks out of dir until the file is closed, and makes the
// servers' folders. RabbitMQ's is emptied, since it holds nothing that MySQL lacks.
func claim(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("another stack runs in %s: %w", dir, err), lock.Close())
	}
	err = os.RemoveAll(filepath.Join(dir, "rabbitmq"))
	for _, name := range []string{"mysql", "rabbitmq", "redis"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, name), 0o700))
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}
