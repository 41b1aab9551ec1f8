package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log"
	"strconv"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// startTTLQueue is the well-known recipe: each message expires into a second
// queue. It can do so only at the head of the first.
func startTTLQueue(ctx context.Context, s *shop, campaigns []campaign) error {
	conn, err := amqp.Dial(s.Server)
	if err != nil {
		return err
	}
	ch, err := conn.Channel()
	if err != nil {
		return err
	}
	waiting, ready := s.Name+".waiting", s.Name+".ready"
	_, readyErr := ch.QueueDeclare(ready, true, false, false, false, nil)
	_, waitingErr := ch.QueueDeclare(waiting, true, false, false, false, amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": ready})
	if err := cmp.Or(readyErr, waitingErr, ch.Qos(1000, 0, false), ch.Confirm(false)); err != nil {
		return err
	}

	for i, c := range campaigns {
		body, err := json.Marshal(c)
		if err != nil {
			return err
		}
		ttl := strconv.FormatInt(max(time.Until(c.StartsAt.Std()).Milliseconds(), 0), 10)
		confirm, err := ch.PublishWithDeferredConfirmWithContext(ctx, "", waiting, false, false,
			amqp.Publishing{Body: body, Expiration: ttl, DeliveryMode: amqp.Persistent})
		if err != nil {
			return err
		}
		// A TTL runs from its arrival, so a long line of unconfirmed messages would be late.
		if (i%200 == 0 || i == len(campaigns)-1) && !confirm.Wait() {
			return errors.New("RabbitMQ refused a message")
		}
	}

	deliveries, err := ch.Consume(ready, "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	for range 2 * s.Connections {
		go func() {
			for d := range deliveries {
				if err := cmp.Or(s.openEncoded(d.Body), d.Ack(false)); err != nil {
					log.Fatalf("%s: %v", s.Peer, err)
				}
			}
		}()
	}
	return nil
}
