package webhook

import (
	"cmp"
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/chat"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/trigger"
)

const (
	// The next message waits for afterOne if the last reported one event, and for afterSeveral if it reported more.
	afterOne, afterSeveral = 5 * instant.Second, 20 * instant.Second
	// maxSpan limits the part of the feed that one message covers.
	maxSpan = 200_000
)

// chatRetry gives up after about 25 minutes, because later messages wait for the one that is being retried.
var chatRetry = trigger.RetryPolicy{Attempts: retry.Attempts, MaxBackoff: 2 * time.Minute}

// bot returns a chat's bot, or nil for a standard webhook.
func (w Webhook) bot() chat.Bot { return chat.Bots[string(w.Format)] }

// wanted narrows a query of the feed to a webhook's events.
func (w Webhook) wanted(q *gorm.DB) *gorm.DB {
	switch {
	case len(w.Events) > 0:
		return q.Where("type IN ?", w.Events)
	case w.bot() != nil:
		return chat.Trouble(q)
	}
	return q
}

// queueMessage makes one delivery of all the events that a chat has not been sent. It does nothing if a message is
// on its way or has just been sent. It reads the feed without a lock, and then stores the delivery only if no other node has moved the cursors.
func (s *Service) queueMessage(ctx context.Context, r row, chats map[int64]bool) error {
	var unsent int64
	if err := deliveries(s.db.WithContext(ctx), r.ID, Pending, Retrying).Count(&unsent).Error; err != nil || unsent > 0 || s.now() < r.NextMessageAt {
		return err
	}
	var (
		next    = r
		message chat.Message
		first   events.Event
	)
	err := s.db.Snapshot(ctx, func(tx *gorm.DB) error { // In one snapshot, no cursor can pass an event that the read did not see.
		end, err := events.End(tx)
		if err == nil {
			message, first, err = r.gather(r.wanted(next.nextSpan(tx, end)), chats)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		now, err := lock(tx, r.ID)
		if err != nil || now.ID == 0 || now.FeedCursor != r.FeedCursor || now.ReplayCursor != r.ReplayCursor {
			return err
		}
		if message.Count > 0 {
			next.NextMessageAt = s.now() + afterOne
			if message.Count > 1 {
				next.NextMessageAt = s.now() + afterSeveral
			}
			if err := s.send(tx, r.ID, &Delivery{EventID: first.ID, EventType: first.Type, Message: message.Text(r.Language, s.publicURL)}); err != nil {
				return err
			}
		}
		return tx.Select("feed_cursor", "replay_cursor", "next_message_at").Updates(&next).Error
	})
}

// nextSpan moves a cursor past the part of the feed that the next message covers, and starts a query of that part.
func (r *row) nextSpan(db *gorm.DB, end int64) *gorm.DB {
	cursor := &r.FeedCursor
	if r.replaying() {
		cursor, end, db = &r.ReplayCursor, min(end, r.ReplayEnd), db.Where("occurred_at >= ?", r.ReplaySince)
	}
	after := *cursor
	*cursor = max(after, min(end, after+maxSpan))
	return feed(db, after).Where("seq <= ?", *cursor)
}

// gather puts a query's events into a message. It leaves out the events about this chat itself.
// It also leaves out the death of any chat's delivery, because that message could die in turn, for ever.
func (r row) gather(q *gorm.DB, chats map[int64]bool) (message chat.Message, first events.Event, err error) {
	q = q.Session(&gorm.Session{})
	for after := int64(0); ; {
		var found []events.Event
		if err := q.Where("seq > ?", after).Limit(database.Chunk).Find(&found).Error; err != nil {
			return message, first, err
		}
		for _, e := range found {
			if e.Type == events.TaskDead && chats[IDOf(e.Executor())] || e.Webhook().ID == r.ID {
				continue
			}
			if message.Count == 0 {
				first = e
			}
			message.Add(e)
		}
		if len(found) < database.Chunk {
			return message, first, nil
		}
		after = found[len(found)-1].Seq
	}
}

// takeTurn claims a chat's next call, across all nodes. If the bot's pace allows no call yet, it returns the time when it will.
func (s *Service) takeTurn(ctx context.Context, r row) (wait instant.Time, err error) {
	return database.Change(ctx, s.db, func(tx *gorm.DB) (instant.Time, error) {
		var next []instant.Time
		if err := database.Exclusive.Rows(tx, "webhooks").Where("id = ?", r.ID).Pluck("next_call_at", &next).Error; err != nil || cmp.Or(next...) > s.now() {
			return cmp.Or(next...), err
		}
		return 0, s.holdOff(tx, r.ID, r.bot().Traits().Pace)
	})
}

// postMessage sends a text to a chat's bot.
func (s *Service) postMessage(ctx context.Context, r row, text string) (signed.Reply, error) {
	request := r.bot().Request(r.URL, r.BotSecret, text, time.Now()) // The bot compares the time with its own clock.
	request.Timeout = timeout
	reply, err := s.client.Post(ctx, request)
	if err == nil {
		err = r.bot().Refusal(reply.Body)
	}
	if err != nil {
		err = errors.New(withoutSecrets(err.Error(), request.URL))
	}
	return reply, err
}
