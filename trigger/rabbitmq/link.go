package rabbitmq

import (
	"context"
	"net"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	// stepTimeout bounds a connection's handshake, and one step of a listener.
	stepTimeout = 3 * time.Second
	// heartbeat is how a silent broker is noticed, unless the URL says otherwise.
	heartbeat = 5 * time.Second
)

// link is a connection with one channel, on which the queues have been declared.
// The client's calls take no context, and block on a broker that is silent or
// has stopped reading. Closing the socket is the one way to end them.
type link struct {
	*amqp.Channel
	conn   *amqp.Connection
	socket net.Conn
}

// connect makes a link and has prepare finish it, or fails by the time ctx ends.
func (t *Timer) connect(ctx context.Context, purpose string, prepare func(*link) error) (_ *link, err error) {
	l, unwatch := &link{}, func() bool { return false }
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
	if l.conn, err = amqp.DialConfig(t.url, config); err != nil {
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

// close says goodbye, if the broker is quick to hear it.
func (l *link) close() {
	defer time.AfterFunc(200*time.Millisecond, l.cut).Stop()
	_ = l.conn.Close() // it is closed either way
}
