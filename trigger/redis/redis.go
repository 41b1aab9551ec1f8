// Package redis is a [trigger.Timer] and [trigger.Markers] on Redis 6.2 or later.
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
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/wire"
)

// stepTimeout bounds a dial, and one step of a listener.
const stepTimeout = 3 * time.Second

// Timer keeps wake-ups in Redis. It can instead keep the markers for another timer.
type Timer struct {
	options redis.Options
	client  *redis.Client
	calls   sync.WaitGroup

	// The keys, and the markers' prefix.
	waiting, ready, epoch, probe, marker string
}

// New returns a timer whose keys start with namespace. It connects when it is
// used, so a server that is down is no error here.
//
// The URL is as in redis://user:password@host:6379/0. The scheme rediss means TLS.
func New(url, namespace string) (*Timer, error) {
	options, err := redis.ParseURL(url)
	if err != nil { // which may quote the password
		return nil, errors.New("redis: the URL must be as in redis://user:password@host:6379/0")
	}
	if namespace == "" {
		return nil, errors.New("redis: the namespace is empty")
	}
	// The engine must hear of every failure: a pop that was quietly tried again
	// would have lost what the first one took.
	options.MaxRetries, options.DialerRetries = -1, 1
	options.DialTimeout, options.ContextTimeoutEnabled = stepTimeout, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}

	t := &Timer{
		options: *options,
		waiting: namespace + ":waiting", ready: namespace + ":ready", epoch: namespace + ":epoch",
		probe: namespace + ":probe", marker: namespace + ":marker:",
	}
	t.client = t.newClient()
	return t, nil
}

func (t *Timer) newClient() *redis.Client { return redis.NewClient(new(t.options)) }

// Name is "redis".
func (*Timer) Name() string { return "redis" }

// Close closes the timer's connections. Call it once the engine has stopped.
func (t *Timer) Close() error {
	defer t.calls.Wait()
	return t.client.Close()
}

// Arm stores wake-ups. Equal ones, as from several nodes, wait as one.
func (t *Timer) Arm(ctx context.Context, wakeups []trigger.Wakeup) error {
	pipe := t.client.Pipeline()
	var near []any
	var far []redis.Z
	for _, w := range wakeups {
		if wire.Left(w) <= wire.Lead {
			near = append(near, wire.Encode(w))
		} else {
			far = append(far, redis.Z{Score: float64(w.Due), Member: wire.Encode(w)})
		}
	}
	if near != nil {
		pipe.RPush(ctx, t.ready, near...)
	}
	if far != nil {
		pipe.ZAdd(ctx, t.waiting, far...)
	}
	if len(wakeups) == 0 { // a server that is full, or a replica, would answer a ping
		pipe.Set(ctx, t.probe, "", time.Second)
	}

	// The client keeps to a deadline, but does not notice a cancellation.
	done := make(chan error, 1)
	t.calls.Go(func() {
		_, err := pipe.Exec(ctx)
		done <- err
	})
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
