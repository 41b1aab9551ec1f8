package servers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// replicated has a server follow a master, or be followed, without delay.
var replicated = []string{"--masterauth", Password, "--repl-diskless-sync-delay", "0", "--repl-ping-replica-period", "1"}

// RedisSentinel is a master and its replica, under three sentinels that call them "shop".
type RedisSentinel struct {
	Servers   [2]*Redis
	Sentinels [3]*Redis
}

// StartRedisSentinel starts them in dir, and waits until they could fail over.
func StartRedisSentinel(dir string) (*RedisSentinel, error) {
	ctx, s := context.Background(), &RedisSentinel{}
	for i := range s.Servers {
		start := func(dir string) (*Redis, error) { return startRedis(dir, replicated...) }
		if err := startIn(filepath.Join(dir, fmt.Sprint("server", i)), start, &s.Servers[i]); err != nil {
			return nil, err
		}
	}
	if err := follow(ctx, s.Servers[1], s.Servers[0]); err != nil {
		return nil, err
	}
	settings := fmt.Appendf(nil, `sentinel monitor shop %s 2
sentinel auth-pass shop %s
sentinel down-after-milliseconds shop 2000
sentinel failover-timeout shop 5000
`, strings.Replace(s.Servers[0].Addr, ":", " ", 1), Password)
	for i := range s.Sentinels {
		start := func(dir string) (*Redis, error) {
			if err := os.WriteFile(filepath.Join(dir, "sentinel.conf"), settings, 0o600); err != nil {
				return nil, err
			}
			return startRedis(dir, "sentinel.conf", "--sentinel")
		}
		if err := startIn(filepath.Join(dir, fmt.Sprint("sentinel", i)), start, &s.Sentinels[i]); err != nil {
			return nil, err
		}
	}
	return s, s.whole(ctx)
}

func follow(ctx context.Context, replica, master *Redis) error {
	host, port, _ := net.SplitHostPort(master.Addr)
	if _, err := replica.ask(ctx, "REPLICAOF", host, port); err != nil {
		return err
	}
	return replica.says(ctx, "master_link_status:up", 1, "INFO", "replication")
}

func (s *RedisSentinel) whole(ctx context.Context) (err error) {
	for _, sentinel := range s.Sentinels {
		err = errors.Join(err, sentinel.says(ctx, "slaves=1,sentinels=3", 1, "INFO", "sentinel"),
			sentinel.says(ctx, "master-link-status:ok", 1, "SENTINEL", "REPLICAS", "shop"))
	}
	return err
}

// URL names the first sentinel only.
func (s *RedisSentinel) URL() string { return s.Sentinels[0].URL() + "?master_name=shop" }

// KillMaster kills the master, and waits until the replica has taken its place.
// It returns a function to bring it back as a replica.
func (s *RedisSentinel) KillMaster(ctx context.Context) (mend func() error, err error) {
	slices.Reverse(s.Servers[:])
	next, dead := s.Servers[0], s.Servers[1]
	dead.Kill()
	return func() error {
		if err := dead.Start(); err != nil {
			return err
		}
		return errors.Join(follow(ctx, dead, next), s.whole(ctx))
	}, next.says(ctx, "role:master", 1, "INFO", "replication")
}

// Kill ends them all.
func (s *RedisSentinel) Kill() {
	for _, r := range slices.Concat(s.Sentinels[:], s.Servers[:]) {
		r.Kill()
	}
}
