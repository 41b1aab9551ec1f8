package servers

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RabbitMQCluster is several nodes.
type RabbitMQCluster struct {
	Nodes []*RabbitMQ
	// mapper is how they find each other, so it must outlive any of them.
	mapper Server
}

// StartRabbitMQCluster starts three nodes in dir, which keep their quorum if one dies.
func StartRabbitMQCluster(dir string) (*RabbitMQCluster, error) { return startRabbitMQNodes(dir, 3) }

// StartRabbitMQPair starts two nodes in dir, which lose their quorum if one dies.
func StartRabbitMQPair(dir string) (*RabbitMQCluster, error) { return startRabbitMQNodes(dir, 2) }

func startRabbitMQNodes(dir string, count int) (*RabbitMQCluster, error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	c := &RabbitMQCluster{mapper: Server{Addr: "127.0.0.1:" + port, dir: dir, argv: []string{"epmd", "-address", "127.0.0.1", "-port", port}}}
	c.Nodes = make([]*RabbitMQ, count)
	c.mapper.ready = c.mapper.listens
	if err := c.mapper.Start(); err != nil {
		return nil, err
	}
	cookie, peers := []byte(rand.Text()), "cluster_formation.peer_discovery_backend = classic_config\n"
	for i := range c.Nodes {
		name := fmt.Sprintf("pintuan%d@localhost", i)
		peers += fmt.Sprintf("cluster_formation.classic_config.nodes.%d = %s\n", i+1, name)
		start := func(dir string) (*RabbitMQ, error) {
			if err := os.WriteFile(filepath.Join(dir, ".erlang.cookie"), cookie, 0o600); err != nil {
				return nil, err
			}
			node, err := newRabbitMQ(dir, name, port, peers)
			if err != nil {
				return nil, err
			}
			return node, node.Start()
		}
		if err := startIn(filepath.Join(dir, name), start, &c.Nodes[i]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// URL is every node's, with commas between them.
func (c *RabbitMQCluster) URL() string {
	var urls []string
	for _, node := range c.Nodes {
		urls = append(urls, node.URL())
	}
	return strings.Join(urls, ",")
}

// ByConnections returns the nodes, from the one with the fewest connections to the one with the most.
func (c *RabbitMQCluster) ByConnections(ctx context.Context) ([]*RabbitMQ, error) {
	pids, err := c.Nodes[0].ctl(ctx, "list_connections", "pid")
	return slices.SortedFunc(slices.Values(c.Nodes), func(a, b *RabbitMQ) int { return strings.Count(pids, a.node) - strings.Count(pids, b.node) }), err
}

// Lead makes a node the leader of every queue.
func (r *RabbitMQ) Lead(ctx context.Context) error {
	const transfer = `Move = fun(Q) -> ra:transfer_leadership(amqqueue:get_pid(Q), {element(1, amqqueue:get_pid(Q)), node()}) end,
		[_|_] = Queues = rabbit_amqqueue:list(),
		[] = [Result || Result <- lists:map(Move, Queues), Result =/= already_leader].`
	return await(ctx, func(ctx context.Context) error { return r.Ctl(ctx, "eval", transfer) })
}

// Kill ends them all.
func (c *RabbitMQCluster) Kill() {
	for _, node := range c.Nodes {
		node.Kill()
	}
	c.mapper.Kill()
}
