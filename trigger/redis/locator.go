package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// askTimeout is how long to wait for a silent server before asking another.
const askTimeout = time.Second

// master is the server that has all of a namespace's keys.
type master struct {
	client *redis.Client
	prefix string
}

func (m *master) waiting() string { return m.prefix + ":waiting" }
func (m *master) ready() string   { return m.prefix + ":ready" }
func (m *master) epoch() string   { return m.prefix + ":epoch" }

// locator finds the master, and finds it again after any failure. go-redis's ClusterClient is no use here, because it
// follows a failover only by silently retrying commands. All our keys are in one slot, so they need no other routing.
type locator struct {
	settings
	namespace string
	found     atomic.Pointer[master]
	calls     sync.WaitGroup

	mu      sync.Mutex
	peers   []string // the other servers that the last answer named
	turn    int
	clients map[string]*redis.Client // nil once closed
}

// do runs work on the master, or fails by the time ctx ends.
func (l *locator) do(ctx context.Context, work func(*master) error) error {
	// The client obeys a deadline, but does not notice a cancellation.
	done := make(chan error, 1)
	l.calls.Go(func() {
		m, err := l.locate(ctx)
		if err == nil {
			if err = work(m); err != nil {
				l.forget(m)
			}
		}
		done <- err
	})
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *locator) forget(m *master) { l.found.CompareAndSwap(m, nil) }

// locate asks the servers in turn. Each search starts at the next server, so that a silent or outdated one does not delay
// every search.
func (l *locator) locate(ctx context.Context) (*master, error) {
	if m := l.found.Load(); m != nil {
		return m, nil
	}
	l.mu.Lock()
	addrs := slices.Concat(l.seeds, l.peers)
	first := l.turn % len(addrs)
	l.turn++
	l.mu.Unlock()

	ask, timeout := l.askServer, stepTimeout
	if l.masterName != "" {
		ask = l.askSentinel
	}
	if len(addrs) > 1 {
		timeout = askTimeout
	}
	var failures error
	for _, addr := range slices.Concat(addrs[first:], addrs[:first]) {
		bounded, cancel := context.WithTimeout(ctx, timeout)
		m, err := ask(bounded, addr)
		cancel()
		if err == nil {
			l.found.Store(m)
			return m, nil
		}
		if failures = errors.Join(failures, fmt.Errorf("%s: %w", addr, err)); ctx.Err() != nil {
			break
		}
	}
	return nil, failures
}

// askServer asks a single server, or a node of a Cluster.
func (l *locator) askServer(ctx context.Context, addr string) (*master, error) {
	client, err := l.client(l.master, addr)
	if err != nil {
		return nil, err
	}
	ranges, err := client.ClusterSlots(ctx).Result() //nolint:staticcheck // its successor needs Redis 7
	// A server outside a Cluster refuses the command. So may its proxy, or the ACL of our user.
	refused := errors.As(err, new(redis.Error)) && (strings.HasPrefix(err.Error(), "ERR") || redis.IsPermissionError(err))
	if refused && len(l.seeds) == 1 && addr == l.seeds[0] {
		return &master{client, l.namespace}, nil
	} else if err != nil {
		return nil, err
	}
	tag := "{" + l.namespace + "}"
	slot, err := client.ClusterKeySlot(ctx, tag).Result()
	if err != nil {
		return nil, err
	}
	var owner string
	var peers []string
	asked, _, _ := net.SplitHostPort(addr)
	for _, r := range ranges {
		for i, node := range r.Nodes {
			host, port, _ := net.SplitHostPort(node.Addr)
			peer := net.JoinHostPort(cmp.Or(host, asked), port) // An empty host is the server that was asked.
			if peers = append(peers, peer); i == 0 && r.Start <= int(slot) && int(slot) <= r.End {
				owner = peer
			}
		}
	}
	if owner == "" {
		return nil, fmt.Errorf("no node of the Cluster serves slot %d", slot)
	}
	return l.learn(owner, tag, peers)
}

func (l *locator) askSentinel(ctx context.Context, addr string) (*master, error) {
	client, err := l.client(l.sentinel, addr)
	if err != nil {
		return nil, err
	}
	owner, err := client.Do(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", l.masterName).StringSlice()
	if unlessEmpty(err) != nil {
		return nil, err
	} else if len(owner) != 2 {
		return nil, errors.New("the sentinel knows no master by that master_name")
	}
	others := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", "SENTINELS", l.masterName)
	_ = client.Process(ctx, others) // If our user may not run this, the seeds are enough.
	peers := []string{addr}
	for _, other := range others.Val() {
		peers = append(peers, net.JoinHostPort(other["ip"], other["port"]))
	}
	return l.learn(net.JoinHostPort(owner[0], owner[1]), l.namespace, peers)
}

// learn remembers the servers that an answer named, and closes the clients of servers that have left.
func (l *locator) learn(owner, prefix string, peers []string) (*master, error) {
	slices.Sort(peers)
	l.mu.Lock()
	l.peers = slices.DeleteFunc(slices.Compact(peers), func(addr string) bool { return slices.Contains(l.seeds, addr) })
	for addr, client := range l.clients {
		if addr != owner && !slices.Contains(l.seeds, addr) && !slices.Contains(l.peers, addr) {
			_ = client.Close()
			delete(l.clients, addr)
		}
	}
	l.mu.Unlock()
	client, err := l.client(l.master, owner)
	return &master{client, prefix}, err
}

// client returns the client for an address. Clients are kept, so that a connection that was too slow for one call serves the
// next.
func (l *locator) client(options redis.Options, addr string) (*redis.Client, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clients == nil {
		return nil, redis.ErrClosed
	}
	if l.clients[addr] == nil {
		l.clients[addr] = newClient(options, addr)
	}
	return l.clients[addr], nil
}

func (l *locator) close() (err error) {
	defer l.calls.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, client := range l.clients {
		err = errors.Join(err, client.Close())
	}
	l.clients = nil
	return err
}
