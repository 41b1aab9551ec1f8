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

// rest is what is left to do for a delivery once its near wake-ups are handed over.
type rest struct {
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

	// Passing on waits for the broker's disk, so it runs beside the deliveries:
	// a wake-up that is due never queues behind it.
	rests := make(chan rest, prefetch)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return t.passOn(ctx, consumer, rests, l) })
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
				rests <- rest{d.DeliveryTag, handOver(ctx, wire.Decode(string(d.Body), l), l)} // prefetch leaves room
			}
		}
	})
	return group.Wait()
}

// whyEnded explains the end of the deliveries. On a channel that is still open,
// the broker has cancelled the consumer.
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
		// One that is hours away could go round for ever, so the engine must judge it.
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

// passOn sends wake-ups that are still far into their next delay, and only then
// acknowledges the messages that brought them.
func (t *Timer) passOn(ctx context.Context, consumer *link, rests <-chan rest, l trigger.Listener) error {
	for {
		var all rest
		select {
		case <-ctx.Done():
			return ctx.Err()
		case all = <-rests:
		}
		for len(rests) > 0 && len(all.far) < 10*perMessage {
			next := <-rests
			all = rest{next.tag, append(all.far, next.far...)}
		}
		if all.far != nil {
			bounded, cancel := context.WithTimeout(ctx, stepTimeout)
			err := t.Arm(bounded, all.far)
			cancel()
			if errors.Is(err, errNoQueue) {
				return err
			}
			if err != nil { // as during an alarm, when the engine can keep them all the way
				l.Wake(ctx, all.far)
			}
		}
		if err := consumer.Ack(all.tag, true); err != nil {
			return err
		}
	}
}
