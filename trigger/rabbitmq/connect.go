package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/pintuan/pintuan/trigger/internal/brokerurl"
)

// brokers lists the nodes of a cluster, and remembers which of them a new connection tries first.
type brokers struct {
	urls    []*url.URL
	current atomic.Int64
}

// separator matches a comma only before a scheme, since a password may contain a comma.
var separator = regexp.MustCompile(`,\s*(amqps?://)`)

func parseURLs(list string) (*brokers, error) {
	var texts []string
	start := 0
	for _, at := range separator.FindAllStringSubmatchIndex(list, -1) {
		texts, start = append(texts, list[start:at[0]]), at[2]
	}
	b := &brokers{}
	for i, text := range append(texts, list[start:]) {
		u, err := brokerurl.Parse(text, "amqp", "amqps")
		if _, refusal := amqp.ParseURI(text); err == nil && refusal != nil { // The client's error may quote the password.
			err = errors.New("has a space, or a port or a parameter whose value is wrong")
		}
		if err != nil && texts == nil {
			return nil, fmt.Errorf("the URL %w", err)
		} else if err != nil {
			return nil, fmt.Errorf("URL %d %w", i+1, err)
		}
		b.urls = append(b.urls, u)
	}
	return b, nil
}

// leave moves on from a broker that has failed, unless another caller has done so.
func (b *brokers) leave(broker int) {
	b.current.CompareAndSwap(int64(broker), int64((broker+1)%len(b.urls)))
}

const (
	// stepTimeout bounds a connection's handshake, and one step of a listener.
	stepTimeout = 3 * time.Second
	// heartbeat is how a silent broker is noticed, unless the URL says otherwise.
	heartbeat = 5 * time.Second
)

// link is a connection with one channel, on which the queues have been declared. The client's calls take no context, and
// block if the broker is silent or has stopped reading. Only closing the socket ends them.
type link struct {
	*amqp.Channel
	conn   *amqp.Connection
	socket net.Conn
	broker int
}

// connect makes a link to the first broker that answers, and calls prepare on it. It fails by the time ctx ends.
func (t *Timer) connect(ctx context.Context, purpose string, prepare func(*link) error) (_ *link, failures error) {
	first := int(t.brokers.current.Load())
	for i := range t.brokers.urls {
		broker := (first + i) % len(t.brokers.urls)
		l, err := t.connectTo(ctx, broker, purpose, prepare)
		if err == nil {
			return l, nil
		}
		t.brokers.leave(broker)
		if failures = errors.Join(failures, fmt.Errorf("%s: %w", t.brokers.urls[broker].Host, err)); ctx.Err() != nil {
			break
		}
	}
	return nil, failures
}

func (t *Timer) connectTo(ctx context.Context, broker int, purpose string, prepare func(*link) error) (_ *link, err error) {
	l, unwatch := &link{broker: broker}, func() bool { return false }
	defer func() {
		unwatch()
		if err != nil && l.socket != nil {
			l.cut()
		}
	}()
	config := amqp.Config{Heartbeat: heartbeat, Properties: amqp.NewConnectionProperties()}
	config.Properties.SetClientConnectionName(t.namespace + " " + purpose)
	config.Dial = func(network, addr string) (_ net.Conn, err error) {
		dialer := net.Dialer{Deadline: time.Now().Add(stepTimeout)}
		if l.socket, err = dialer.DialContext(ctx, network, addr); err != nil {
			return nil, err
		}
		unwatch = context.AfterFunc(ctx, l.cut)
		return l.socket, l.socket.SetDeadline(dialer.Deadline) // the client clears it after the handshake
	}
	if l.conn, err = amqp.DialConfig(t.brokers.urls[broker].String(), config); err != nil {
		return nil, err
	}
	if l.Channel, err = l.conn.Channel(); err != nil {
		return nil, err
	}
	if err := t.declare(l.Channel); err != nil {
		return nil, err
	}
	return l, prepare(l)
}

func (l *link) cut() { _ = l.socket.Close() }

// close closes the connection politely, or cuts it if the broker takes over 200 ms.
func (l *link) close() {
	defer time.AfterFunc(200*time.Millisecond, l.cut).Stop()
	_ = l.conn.Close() // it is closed either way
}
