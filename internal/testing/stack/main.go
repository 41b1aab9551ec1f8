// Stack serves pintuan on private instances of MySQL, RabbitMQ and Redis, until
// it is interrupted. It runs the pintuan binary that is in its own folder.
// Its argument is the folder to run in, where MySQL's data is kept for the next time.
// The other settings come from the environment.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/pintuan/pintuan/config"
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
	cfg, err := config.Load(nil, os.Environ()) // before the slow part
	if err != nil {
		return err
	}
	dir, err = filepath.Abs(dir)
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
	all, err := servers.StartAll(dir, servers.StartMySQL)
	if err != nil {
		return err
	}
	defer all.Kill()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := all.MySQL.Exec(ctx, "CREATE DATABASE IF NOT EXISTS pintuan"); err != nil {
		return err
	}
	dsn, rabbitMQ, redis := all.MySQL.DSN("pintuan"), all.RabbitMQ.URL(), all.Redis.URL()
	file := filepath.Join(dir, "pintuan.yaml")
	settings := fmt.Appendf(nil, "mysql_dsn: %q\nrabbitmq_url: %q\nredis_url: %q\n", dsn, rabbitMQ, redis)
	if err := os.WriteFile(file, settings, 0o600); err != nil {
		return err
	}
	fmt.Println("For another command or node on these servers: pintuan --config", file)
	if cfg.AdminKey != "" {
		fmt.Println("Admin key:", cfg.AdminKey)
	}
	return serve(ctx, "PINTUAN_MYSQL_DSN="+dsn, "PINTUAN_RABBITMQ_URL="+rabbitMQ, "PINTUAN_REDIS_URL="+redis)
}

// serve runs `pintuan serve` until ctx ends. The node is told to stop when its
// standard input closes, which also happens if this process is killed.
func serve(ctx context.Context, settings ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	node := exec.CommandContext(ctx, "sh", "-c", `exec 3<&0; (read -r _ <&3; kill $$) 2>/dev/null & exec "$0" serve`, filepath.Join(filepath.Dir(self), "pintuan"))
	node.Env, node.Stdout, node.Stderr = append(os.Environ(), settings...), os.Stdout, os.Stderr
	node.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // or Ctrl-C would be a second signal, at which the node drops its work
	input, err := node.StdinPipe()
	if err != nil {
		return err
	}
	node.Cancel = input.Close
	if err := node.Run(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// claim keeps other stacks out of dir until the file is closed.
// RabbitMQ's folder is emptied, since it holds nothing that MySQL lacks.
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
	if err := os.RemoveAll(filepath.Join(dir, "rabbitmq")); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}
