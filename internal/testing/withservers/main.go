// Withservers runs a command, such as `go test`, beside one private MySQL,
// RabbitMQ and Redis, which the tests of all its packages then share.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"

	"github.com/pintuan/pintuan/internal/testing/servers"
)

func main() {
	err := errors.New("usage: withservers COMMAND [ARGUMENTS]")
	if len(os.Args) > 1 {
		err = run(os.Args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "withservers:", err)
		os.Exit(1)
	}
}

func run(argv []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C ends the command, and then this cleans up
	dir, err := os.MkdirTemp("", "pintuan-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	all, err := servers.StartAll(dir, servers.StartTestMySQL)
	if err != nil {
		return err
	}
	defer all.Kill()

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(),
		servers.MySQLVariable+"="+all.MySQL.Addr, servers.RabbitMQVariable+"="+all.RabbitMQ.Addr, servers.RedisVariable+"="+all.Redis.Addr)
	return cmd.Run()
}
