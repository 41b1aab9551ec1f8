package idempotency

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// Claim is [Once] for work that has transactions of its own. The claim commits
// before the work, so after a crash that is done at most once.
//
// A reply may hold a secret, so it is sealed with the key, of which only a hash is stored.
type Claim[Reply any] struct {
	DB  *database.DB
	Key string
}

func (c Claim[Reply]) row(reply []byte, now instant.Time) *kept {
	return &kept{ID: hash("claim %s", c.Key), Reply: reply, CreatedAt: now}
}

// Take gives nil to the one caller that may do the work. The others wait, and get its reply.
func (c Claim[Reply]) Take(ctx context.Context, now instant.Time) (*Reply, error) {
	for {
		taken, err := database.Change(ctx, c.DB, func(tx *gorm.DB) (bool, error) {
			result := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(c.row([]byte{}, now))
			return result.RowsAffected == 1, result.Error
		})
		if taken || err != nil {
			return nil, err
		}
		if reply, err := c.Reply(ctx); reply != nil || err != nil {
			return reply, err
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Release leaves the key unused, for work that has changed nothing.
func (c Claim[Reply]) Release(ctx context.Context) error {
	return c.DB.Write(ctx, func(tx *gorm.DB) error { return tx.Delete(c.row(nil, 0)).Error })
}

// Keep stores the work's reply.
func (c Claim[Reply]) Keep(ctx context.Context, now instant.Time, reply Reply) error {
	plain, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	sealed := c.row(c.cipher().Seal(nil, nil, plain, nil), now)
	return c.DB.Write(ctx, func(tx *gorm.DB) error { return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(sealed).Error })
}

// Reply returns the one that is kept, or nil.
func (c Claim[Reply]) Reply(ctx context.Context) (reply *Reply, err error) {
	stored := c.row(nil, 0)
	if err := c.DB.WithContext(ctx).Find(stored).Error; err != nil || len(stored.Reply) == 0 {
		return nil, err
	}
	plain, err := c.cipher().Open(nil, nil, stored.Reply, nil)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(plain, &reply)
	return reply, err
}

func (c Claim[Reply]) cipher() cipher.AEAD {
	key := sha256.Sum256([]byte("seal " + c.Key))
	block, _ := aes.NewCipher(key[:]) // neither fails with a key of this size
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}
