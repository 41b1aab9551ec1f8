// Package rabbitmq is a [trigger.Timer] on RabbitMQ 3.10 or later. It needs no plugin.
//
// A message expires only at the head of its queue, so different delays cannot share a queue. Each of a few queues therefore
// has one fixed delay, and dead-letters into a ready queue that all nodes share. A wake-up takes the longest delay that
// fits, and is passed on to further delays until it is nearly due.
package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/wire"
)

// delays are the queues' delays, longest first. A queue's name includes its delay, so a new delay never conflicts with an
// existing queue.
var delays = [...]time.Duration{64 * time.Second, 16 * time.Second, 4 * time.Second, time.Second}

// Timer keeps wake-ups in RabbitMQ.
type Timer struct {
	brokers   *brokers
	namespace string
	// idle holds the publisher while no call is using it. It holds nil if there is no connection.
	idle chan *publisher
}

// New returns a timer whose queues' names start with namespace. It connects
// when it is used, so a broker that is down is no error here.
//
// The URL is as in amqp://user:password@host:5672/vhost. The scheme amqps means
// TLS, with the parameters cacertfile, certfile, keyfile and server_name_indication.
// Several URLs with commas between them are the nodes of one cluster: the timer
// uses the first, and moves on to the next whenever one fails.
func New(url, namespace string) (*Timer, error) {
	brokers, err := parseURLs(url)
	if err != nil {
		return nil, fmt.Errorf("rabbitmq: %w; it must be as in amqp://user:password@host:5672/vhost", err)
	}
	if namespace == "" || strings.HasPrefix(namespace+".", "amq.") {
		return nil, errors.New("rabbitmq: the namespace is empty, or amq, which the broker keeps for itself")
	}
	t := &Timer{brokers: brokers, namespace: namespace, idle: make(chan *publisher, 1)}
	t.idle <- nil
	return t, nil
}

// Name is "rabbitmq".
func (*Timer) Name() string { return "rabbitmq" }

// Close closes the timer's connection. Call it once the engine has stopped.
func (t *Timer) Close() error {
	if p := <-t.idle; p != nil {
		p.close()
	}
	t.idle <- nil
	return nil
}

// queue returns the name of the queue with a delay. The delay 0 means the ready queue.
func (t *Timer) queue(delay time.Duration) string {
	if delay == 0 {
		return t.namespace + ".ready"
	}
	return fmt.Sprintf("%s.delay.%ds", t.namespace, delay/time.Second)
}

// delayFor returns the longest delay after which a wake-up still has two seconds left, or 0 if there is none.
func delayFor(w trigger.Wakeup) time.Duration {
	left := wire.Left(w)
	for _, delay := range delays {
		if left-delay >= wire.Lead-time.Second {
			return delay
		}
	}
	return 0
}

// declare makes the queues that are missing. They are quorum queues, which are durable and survive the loss of a cluster's
// node.
func (t *Timer) declare(ch *amqp.Channel) error {
	for _, delay := range append([]time.Duration{0}, delays[:]...) {
		args := amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum}
		if delay > 0 {
			args[amqp.QueueMessageTTLArg] = delay.Milliseconds()
			args["x-dead-letter-exchange"], args["x-dead-letter-routing-key"] = amqp.DefaultExchange, t.queue(0)
		}
		if _, err := ch.QueueDeclare(t.queue(delay), true, false, false, false, args); err != nil {
			return fmt.Errorf("declare %s: %w", t.queue(delay), err)
		}
	}
	return nil
}

// Arm publishes wake-ups, and waits for the broker to confirm them.
func (t *Timer) Arm(ctx context.Context, wakeups []trigger.Wakeup) (err error) {
	var p *publisher
	select {
	case p = <-t.idle:
		defer func() { t.idle <- p }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if p != nil && p.IsClosed() {
		p.close()
		p = nil
	}
	if p == nil {
		if p, err = t.newPublisher(ctx); err != nil {
			return err
		}
	}
	if err = p.publish(ctx, t.messages(wakeups)); err != nil {
		p.close() // The next publisher declares the queues again.
		t.brokers.leave(p.broker)
		p = nil
	}
	return err
}
