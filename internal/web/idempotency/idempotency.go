// Package idempotency stores replies, so that a repeated request gets its first reply again and has no second effect.
package idempotency

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

const (
	table    = "idempotent_replies"
	lifetime = 24 * instant.Hour
)

type kept struct {
	ID, Request string
	Reply       []byte
	CreatedAt   instant.Time
}

func (kept) TableName() string { return table }

// Once calls do and stores its reply. If the key already has a reply to the same request, Once returns that instead.
// The reply commits together with the effect, so a crash keeps both or neither, and a refusal leaves the key unused.
// The operation's name is part of what is stored, so never change one.
func Once[Request, Reply any](tx *gorm.DB, now instant.Time, key, operation string, request Request, do func() (Reply, error)) (reply Reply, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	asked := kept{ID: hash("%s", key), Request: hash("%s %s", operation, body), Reply: []byte{}, CreatedAt: now}

	// This insert makes a second request with the same key wait for this transaction.
	if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(new(asked)).Error; err != nil {
		return reply, err
	}
	var first kept
	if err := tx.Where("id = ?", asked.ID).Take(&first).Error; err != nil {
		return reply, err
	}
	if len(first.Reply) > 0 && now < first.CreatedAt+lifetime {
		if first.Request != asked.Request {
			return reply, problem.New(problem.Invalid, "idempotency_key_reused", "has been used for another request").At("Idempotency-Key")
		}
		err = json.Unmarshal(first.Reply, &reply)
		return reply, err
	}

	if reply, err = do(); err != nil {
		return reply, err
	}
	if asked.Reply, err = json.Marshal(reply); err != nil {
		return reply, err
	}
	return reply, tx.Updates(&asked).Error
}

func hash(format string, args ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, format, args...)))
}

// Prune deletes the replies that have expired.
func Prune(ctx context.Context, db *database.DB, now instant.Time) error {
	expired := clause.Lte{Column: "created_at", Value: now - lifetime}
	for {
		var ids []string
		if err := db.WithContext(ctx).Table(table).Where(expired).Limit(200).Pluck("id", &ids).Error; err != nil || len(ids) == 0 {
			return err
		}
		if err := db.Write(ctx, func(tx *gorm.DB) error { return tx.Where("id IN ?", ids).Where(expired).Delete(&kept{}).Error }); err != nil {
			return err
		}
	}
}
