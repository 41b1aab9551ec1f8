// Package redis is a [trigger.Timer] and [trigger.Markers] on Redis 6.2 or later:
// a single server, a Cluster, or a master under Sentinel.
//
// Wake-ups wait in a sorted set, by due time. A script moves those that are near
// to a list, from which the nodes pop. Redis needs no persistence: the nodes
// notice when it has lost its data, and arm their tasks again.
//
// go-redis logs every failed dial through a logger of its own, which is global.
// The engine logs an outage once, so a program may want to disable that one.
package redis

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/wire"
)

// stepTimeout bounds a dial, and one step of a listener.
const stepTimeout = 3 * time.Second

// Timer keeps wake-ups in Redis. It can instead keep the markers for another timer.
type Timer struct{ locator locator }

// New returns a timer whose keys start with namespace, or in a Cluster with
// {namespace}. It connects when it is used, so a server that is down is no error here.
//
// The URL is as in redis://user:password@host:6379/0, for a single server or any
// node of a Cluster. Beside go-redis's parameters, it takes these:
//
//   - addr=host:port, which may be repeated, is another node or sentinel to ask.
//   - master_name says that the hosts are sentinels. The URL's user and password
//     serve the master too, unless username and password give it its own.
//   - cacertfile, certfile and keyfile are for the scheme rediss, which means TLS.
func New(url, namespace string) (*Timer, error) {
	s, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("redis: the URL %w; it must be as in redis://user:password@host:6379/0", err)
	}
	if namespace == "" {
		return nil, errors.New("redis: the namespace is empty")
	}
	return &Timer{locator{settings: s, namespace: namespace, clients: map[string]*redis.Client{}}}, nil
}

// Name is "redis".
func (*Timer) Name() string { return "redis" }

// Close closes the timer's connections. Call it once the engine has stopped.
func (t *Timer) Close() error { return t.locator.close() }

// Arm stores wake-ups. Equal ones, as from several nodes, are stored once while they wait.
func (t *Timer) Arm(ctx context.Context, wakeups []trigger.Wakeup) error {
	var near []any
	var far []redis.Z
	for _, w := range wakeups {
		if wire.Left(w) <= wire.Lead {
			near = append(near, wire.Encode(w))
		} else {
			far = append(far, redis.Z{Score: float64(w.Due), Member: wire.Encode(w)})
		}
	}
	if len(wakeups) == 0 {
		near, far = []any{wire.Probe()}, []redis.Z{{Member: wire.Probe()}}
	}
	return t.locator.do(ctx, func(m *master) error {
		pipe := m.client.Pipeline()
		if near != nil {
			pipe.RPush(ctx, m.ready(), near...)
		}
		if far != nil {
			pipe.ZAdd(ctx, m.waiting(), far...)
		}
		_, err := pipe.Exec(ctx)
		return err
	})
}
