package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/wire"
)

// perMessage bounds the wake-ups in one message. A burst then needs few messages, but still spreads over the nodes.
const perMessage = 500

var errNoQueue = errors.New("one of the queues has been deleted")

// message is a body for a queue.
type message struct {
	queue string
	body  []byte
}

// messages packs wake-ups by queue. With no wake-ups, it returns a probe for every queue, since each can lose its quorum
// separately.
func (t *Timer) messages(wakeups []trigger.Wakeup) (all []message) {
	if len(wakeups) == 0 {
		for _, delay := range append([]time.Duration{0}, delays[:]...) {
			all = append(all, message{t.queue(delay), wire.Probe()})
		}
		return all
	}
	byDelay := map[time.Duration][]trigger.Wakeup{}
	for _, w := range wakeups {
		delay := delayFor(w)
		byDelay[delay] = append(byDelay[delay], w)
	}
	for delay, group := range byDelay {
		for part := range slices.Chunk(group, perMessage) {
			all = append(all, message{t.queue(delay), wire.Encode(part...)})
		}
	}
	return all
}

// publisher has a connection of its own. During an alarm the broker stops reading a connection that publishes, so the
// listener's acknowledgements would be stuck on a shared one.
type publisher struct {
	*link
	returned chan amqp.Return
	blocked  chan amqp.Blocking
}

func (t *Timer) newPublisher(ctx context.Context) (*publisher, error) {
	l, err := t.connect(ctx, "publisher", func(l *link) error { return l.Confirm(false) })
	if err != nil {
		return nil, err
	}
	// The client blocks if one of these channels is full, so they are large.
	return &publisher{l, l.NotifyReturn(make(chan amqp.Return, prefetch)), l.conn.NotifyBlocked(make(chan amqp.Blocking, 8))}, nil
}

// publish sends messages and waits for their confirmations. After an error, the publisher cannot be used again.
func (p *publisher) publish(ctx context.Context, messages []message) error {
	defer context.AfterFunc(ctx, p.cut)()
	confirmations := make([]*amqp.DeferredConfirmation, len(messages))
	for i, m := range messages {
		var err error
		confirmations[i], err = p.PublishWithDeferredConfirm(amqp.DefaultExchange, m.queue, true, false,
			amqp.Publishing{DeliveryMode: amqp.Persistent, ContentType: "text/plain", Body: m.body})
		if err != nil {
			return err
		}
	}
	for _, c := range confirmations {
		select {
		case <-c.Done():
		case b, open := <-p.blocked:
			if open {
				return fmt.Errorf("the broker blocks publishers: %s", b.Reason)
			}
		}
		if !c.Acked() {
			return errors.New("the broker did not confirm a message")
		}
		if len(p.returned) > 0 { // a message that no queue took is returned, and then confirmed
			return errNoQueue
		}
	}
	return nil
}
