package servers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strconv"
)

const (
	shards        = 3
	slotsPerShard = 16384/shards + 1
)

// RedisCluster is three masters, each with a replica.
type RedisCluster struct {
	// pairs have the master first.
	pairs [shards][2]*Redis
}

// StartRedisCluster starts them in dir, and waits until they could fail over.
func StartRedisCluster(dir string) (*RedisCluster, error) {
	ctx, c := context.Background(), &RedisCluster{}
	var meet []any
	for i := range 2 * shards {
		bus, err := FreePort()
		if err != nil {
			return nil, err
		}
		start := func(dir string) (*Redis, error) {
			return startRedis(dir, slices.Concat(replicated, []string{"--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout", "2000"})...)
		}
		node := &c.pairs[i%shards][i/shards]
		if err := startIn(filepath.Join(dir, fmt.Sprint("node", i)), start, node); err != nil {
			return nil, err
		}
		if i == 0 {
			host, port, _ := net.SplitHostPort((*node).Addr)
			meet = []any{"CLUSTER", "MEET", host, port, bus}
		} else if _, err := (*node).ask(ctx, meet...); err != nil {
			return nil, err
		}
	}
	for i, pair := range c.pairs {
		id, err := pair[0].ask(ctx, "CLUSTER", "MYID")
		if err == nil {
			_, err = pair[0].ask(ctx, "CLUSTER", "ADDSLOTSRANGE", i*slotsPerShard, min((i+1)*slotsPerShard, 16384)-1)
		}
		if err == nil {
			err = pair[1].says(ctx, "OK", 1, "CLUSTER", "REPLICATE", id) // once it has heard of that master
		}
		if err != nil {
			return nil, err
		}
	}
	return c, c.whole(ctx)
}

func (c *RedisCluster) whole(ctx context.Context) (err error) {
	for _, pair := range c.pairs {
		err = errors.Join(err, pair[1].says(ctx, "master_link_status:up", 1, "INFO", "replication"))
		for _, node := range pair {
			err = errors.Join(err, node.says(ctx, "cluster_state:ok", 1, "CLUSTER", "INFO"), node.says(ctx, "127.0.0.1", 2*shards, "CLUSTER", "SLOTS"))
		}
	}
	return err
}

func (c *RedisCluster) pair(ctx context.Context, namespace string) (*[2]*Redis, error) {
	answer, err := c.pairs[0][0].ask(ctx, "CLUSTER", "KEYSLOT", namespace)
	if err != nil {
		return nil, err
	}
	slot, err := strconv.Atoi(answer)
	return &c.pairs[slot/slotsPerShard], err
}

// URL names one node only: the master that has a namespace's keys.
func (c *RedisCluster) URL(ctx context.Context, namespace string) (string, error) {
	pair, err := c.pair(ctx, namespace)
	if err != nil {
		return "", err
	}
	return "redis://:" + Password + "@" + pair[0].Addr, nil
}

// KillMaster kills the master that has a namespace's keys, and waits until its
// replica has taken its place. It returns a function to bring it back as a replica.
func (c *RedisCluster) KillMaster(ctx context.Context, namespace string) (mend func() error, err error) {
	pair, err := c.pair(ctx, namespace)
	if err != nil {
		return nil, err
	}
	slices.Reverse(pair[:])
	next, dead := pair[0], pair[1]
	dead.Kill()
	return func() error {
		if err := dead.Start(); err != nil {
			return err
		}
		return c.whole(ctx)
	}, next.says(ctx, "role:master", 1, "INFO", "replication")
}

// Kill ends them all.
func (c *RedisCluster) Kill() {
	for _, pair := range c.pairs {
		pair[0].Kill()
		pair[1].Kill()
	}
}
