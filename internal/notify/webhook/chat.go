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
	// Events gather for this long after a message, and for longer after one that has told of several.
	afterOne, afterSeveral = 5 * instant.Second, 20 * instant.Second
	// stretch bounds the part of the feed that one message covers.
	stretch = 200_000
)

// chatRetry gives up after about 25 minutes, since later news waits meanwhile.
var chatRetry = trigger.RetryPolicy{Attempts: retry.Attempts, MaxBackoff: 2 * time.Minute}

// bot returns a chat's, or nil for a standard webhook.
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

// tell makes one delivery of all that a chat has not been told, unless it has just been told
// something or has a message on the way. The feed is read under no lock. The cursors then move
// with the delivery, and only if no other node has moved them.
func (s *Service) tell(ctx context.Context, r row, chats map[int64]bool) error {
	if busy, err := unfinished(s.db.WithContext(ctx), r.ID); busy || err != nil || s.now() < r.NextMessageAt {
		return err
	}
	var (
		next    = r
		message chat.Message
		first   events.Event
	)
	err := s.db.Snapshot(ctx, func(tx *gorm.DB) error { // so that no cursor passes an event that the reading could not see
		end, err := events.End(tx)
		if err == nil {
			message, first, err = r.gather(r.wanted(next.nextStretch(tx, end)), chats)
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

// nextStretch moves a cursor over the part of the feed that the next message covers, and starts a query of that.
func (r *row) nextStretch(db *gorm.DB, end int64) *gorm.DB {
	cursor := &r.FeedCursor
	if r.replaying() {
		cursor, end, db = &r.ReplayCursor, min(end, r.ReplayEnd), db.Where("occurred_at >= ?", r.ReplaySince)
	}
	after := *cursor
	*cursor = max(after, min(end, after+stretch))
	return feed(db, after).Where("seq <= ?", *cursor)
}

func unfinished(db *gorm.DB, webhookID int64) (bool, error) {
	var count int64
	err := deliveriesThatAre(db, webhookID, Pending, Retrying).Count(&count).Error
	return count > 0, err
}

// gather puts a query's events into a message. It leaves out the chat's own failing,
// and that a message to any chat was given up, which could go round for ever.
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

// takeTurn claims a chat's next call, for all nodes. If that is not due yet, it returns when it will be.
func (s *Service) takeTurn(ctx context.Context, r row) (wait instant.Time, err error) {
	return database.Change(ctx, s.db, func(tx *gorm.DB) (instant.Time, error) {
		var next []instant.Time
		if err := database.Exclusive.Rows(tx, "webhooks").Where("id = ?", r.ID).Pluck("next_call_at", &next).Error; err != nil || cmp.Or(next...) > s.now() {
			return cmp.Or(next...), err
		}
		return 0, s.holdOff(tx, r.ID, r.bot().Traits().Pace)
	})
}

func (s *Service) say(ctx context.Context, r row, text string) (signed.Reply, error) {
	request := r.bot().Request(r.URL, r.BotSecret, text, time.Now()) // not the engine's clock: the bot compares it with its own
	request.Timeout = timeout
	reply, err := s.client.Send(ctx, request)
	if err == nil {
		err = r.bot().Refusal(reply.Body)
	}
	if err != nil {
		err = errors.New(withoutSecrets(err.Error(), request.URL))
	}
	return reply, err
}
