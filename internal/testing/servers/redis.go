package servers

import (
	"context"
	"errors"
	"net"

	"github.com/redis/go-redis/v9"
)

// Redis is a server that keeps nothing over a restart.
type Redis struct{ Server }

// StartRedis starts a server in dir.
func StartRedis(dir string) (*Redis, error) {
	program, err := find("redis-server")
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	r := &Redis{Server{Addr: "127.0.0.1:" + port, dir: dir}}
	r.argv = []string{program, "--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", Password}
	r.ready = func(context.Context) error { // it has nothing to load, so it answers once it listens
		conn, err := net.Dial("tcp", r.Addr)
		if err != nil {
			return err
		}
		return conn.Close()
	}
	return r, r.Start()
}

// URL returns the URL of one of the server's databases, which is not the default one.
func (r *Redis) URL() string { return "redis://:" + Password + "@" + r.Addr + "/3" }

// Do runs a command, such as FLUSHALL, on that database.
func (r *Redis) Do(ctx context.Context, command ...any) error {
	options, err := redis.ParseURL(r.URL())
	if err != nil {
		return err
	}
	client := redis.NewClient(options)
	return errors.Join(client.Do(ctx, command...).Err(), client.Close())
}
