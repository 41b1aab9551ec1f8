package rabbitmq

import (
	"context"
	"errors"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/errgroup"

	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/wire"
)

// prefetch bounds the messages that a node holds unacknowledged.
const prefetch = 128

// remainder is the work left for a delivery once its near wake-ups are handed over: pass on the far ones, and acknowledge
// it.
type remainder struct {
	tag uint64
	far []trigger.Wakeup
}

// Listen consumes the ready queue until the connection fails or a queue is deleted.
func (t *Timer) Listen(ctx context.Context, l trigger.Listener) error {
	var deliveries <-chan amqp.Delivery
	var closed chan *amqp.Error
	starting, cancel := context.WithTimeout(ctx, 30*time.Second) // making quorum queues can take a cluster a while
	defer cancel()
	consumer, err := t.connect(starting, "listener", func(c *link) (err error) {
		closed = c.NotifyClose(make(chan *amqp.Error, 1))
		if err = c.Qos(prefetch, 0, false); err == nil {
			deliveries, err = c.Consume(t.queue(0), "", false, false, false, false, nil)
		}
		return err
	})
	if err != nil {
		return err
	}
	l.Connected()

	// Passing on waits for the broker's disk. It has its own goroutine, so that a due wake-up never waits for it.
	remainders := make(chan remainder, prefetch)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return t.passOn(ctx, consumer, remainders, l) })
	group.Go(func() error {
		defer consumer.close()
		for {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case d, open := <-deliveries:
				if !open {
					return whyEnded(closed)
				}
				remainders <- remainder{d.DeliveryTag, handOver(ctx, wire.Decode(string(d.Body), l), l)} // This never blocks, because of prefetch.
			}
		}
	})
	return group.Wait()
}

// whyEnded says why the deliveries ended. If the channel is still open, the broker has cancelled the consumer of a deleted
// queue.
func whyEnded(closed <-chan *amqp.Error) error {
	if len(closed) > 0 {
		return <-closed
	}
	return errNoQueue
}

// handOver gives the engine the wake-ups that are near, and returns the others.
func handOver(ctx context.Context, wakeups []trigger.Wakeup, l trigger.Listener) (far []trigger.Wakeup) {
	var near []trigger.Wakeup
	for _, w := range wakeups {
		// A wake-up that is hours away is garbled, and could be passed on for ever. The engine decides whether to drop it.
		if delayFor(w) == 0 || wire.Left(w) > time.Hour {
			near = append(near, w)
		} else {
			far = append(far, w)
		}
	}
	if near != nil {
		l.Wake(ctx, near)
	}
	return far
}

// passOn sends the far wake-ups to their next delay queue, and only then acknowledges the messages that brought them.
func (t *Timer) passOn(ctx context.Context, consumer *link, remainders <-chan remainder, l trigger.Listener) error {
	for {
		var all remainder
		select {
		case <-ctx.Done():
			return ctx.Err()
		case all = <-remainders:
		}
		for len(remainders) > 0 && len(all.far) < 10*perMessage {
			next := <-remainders
			all = remainder{next.tag, append(all.far, next.far...)}
		}
		if all.far != nil {
			bounded, cancel := context.WithTimeout(ctx, stepTimeout)
			err := t.Arm(bounded, all.far)
			cancel()
			if errors.Is(err, errNoQueue) {
				return err
			}
			if err != nil { // This happens during an alarm. The engine then holds the wake-ups until they are due.
				l.Wake(ctx, all.far)
			}
		}
		if err := consumer.Ack(all.tag, true); err != nil {
			return err
		}
	}
}
