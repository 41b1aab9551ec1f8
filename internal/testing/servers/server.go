// Package servers starts private instances of the servers that pintuan can run
// on. Each listens on loopback only, and lives in a folder of its own.
// After a failed start of a cluster, the servers that did start end with the process.
package servers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// Password is that of every broker started here. It guards nothing: it is there
// so that signing in is tried, and so that a test can look for it in a log.
const Password = "loopback-password"

// The variables that give tests the addresses of servers that their run has started.
const (
	MySQLVariable    = "TEST_MYSQL"
	RabbitMQVariable = "TEST_RABBITMQ"
	RedisVariable    = "TEST_REDIS"
)

// Server is a server process that can be killed and started again, at the same
// address and with the same data.
type Server struct {
	// Addr is its host and port.
	Addr string

	dir   string
	argv  []string
	env   []string
	ready func(context.Context) error

	lifeline io.Closer
	running  context.Context // ends with the process
}

// keeper runs a server, and kills its process group once the server ends or
// standard input closes. That happens however the parent ends, so no server
// outlives a crashed test.
const keeper = `("$@" </dev/null; kill -9 0) & read -r _; kill -9 0`

// Start starts the server and waits until it answers.
func (s *Server) Start() error {
	logPath := filepath.Join(s.dir, "server.log")
	log, err := os.Create(logPath)
	if err != nil {
		return err
	}
	cmd := exec.Command("sh", append([]string{"-c", keeper, "sh"}, s.argv...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, append(os.Environ(), s.env...), log, log
	// A session of its own, as a service has: Ctrl-C does not reach it, and Linux
	// schedules it apart from the tests, beside which Erlang would take minutes to boot.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if s.lifeline, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err = errors.Join(err, log.Close()); err != nil {
		return err
	}

	running, ended := context.WithCancel(context.Background())
	s.running = running
	go func() {
		defer ended()
		_ = cmd.Wait() // it reports the kill
	}()

	if err := await(running, s.ready); err != nil {
		s.Kill()
		said, _ := os.ReadFile(logPath) // only to explain the failure
		return fmt.Errorf("%s did not come up: %w\n%s", s.argv, err, said[max(0, len(said)-2000):])
	}
	return nil
}

// await tries until there is no error, or gives up with the last one.
func await(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for {
		if err := try(ctx); err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// listens is the readiness of a server that has nothing to load.
func (s *Server) listens(context.Context) error {
	conn, err := net.Dial("tcp", s.Addr)
	if err != nil {
		return err
	}
	return conn.Close()
}

// Kill ends the server as a crash would, if it runs, and waits for its port to close.
func (s *Server) Kill() {
	if s.running == nil {
		return
	}
	_ = s.lifeline.Close()
	<-s.running.Done()
	s.running = nil
	for range 500 {
		conn, err := net.Dial("tcp", s.Addr)
		if err != nil {
			return
		}
		_ = conn.Close()
		time.Sleep(10 * time.Millisecond)
	}
}

// reserved holds a UDP socket at each port that [FreePort] has returned. It keeps the tests
// of every process from choosing that port again, also while its server is down.
var reserved sync.Map

// FreePort returns a loopback port that nothing listens on, and reserves it until this process ends.
// The port is below those that the system gives to clients, so no client takes it either.
func FreePort() (port string, err error) {
	for range 100 {
		port = strconv.Itoa(10000 + rand.N(22000))
		var reservation net.PacketConn
		if reservation, err = net.ListenPacket("udp", "127.0.0.1:"+port); err != nil {
			continue
		}
		reserved.Store(port, reservation)
		var l net.Listener
		if l, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, l.Close()
		}
	}
	return "", err
}

// freePorts sets each of ports to a [FreePort].
func freePorts(ports ...*string) (err error) {
	for _, port := range ports {
		if *port, err = FreePort(); err != nil {
			return err
		}
	}
	return nil
}

// find looks for a program on PATH, and then in the given folders, where
// packages put what is not meant for every user.
func find(program string, folders ...string) (string, error) {
	for _, folder := range append([]string{""}, folders...) {
		if path, err := exec.LookPath(filepath.Join(folder, program)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed; `make deps` installs it", program)
}
