package idempotency

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"errors"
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
	// Life is how long it is kept, at least.
	Life instant.Time
}

// row is dated so that [Prune], which gives all rows one lifetime, deletes it when its own has passed.
func (c Claim[Reply]) row(reply []byte, now instant.Time) *kept {
	return &kept{ID: hash("claim %s", c.Key), Reply: reply, CreatedAt: now + c.Life - lifetime}
}

// ErrBrokenOff says that the work has been begun, and its reply never kept.
var ErrBrokenOff = errors.New("the first request broke off")

// Take gives nil to the one caller that may do the work. The others wait
// for its reply, until the longest that the work can take has passed.
func (c Claim[Reply]) Take(ctx context.Context, now func() time.Time, longest time.Duration) (*Reply, error) {
	for {
		taken, err := database.Change(ctx, c.DB, func(tx *gorm.DB) (bool, error) {
			result := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(c.row([]byte{}, instant.Of(now())))
			return result.RowsAffected == 1, result.Error
		})
		if taken || err != nil {
			return nil, err
		}
		switch first, err := c.read(ctx); {
		case err != nil:
			return nil, err
		case len(first.Reply) > 0:
			return c.open(first.Reply)
		case first.ID != "" && first.CreatedAt < c.row(nil, instant.Of(now().Add(-longest))).CreatedAt:
			return nil, ErrBrokenOff
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, ErrBrokenOff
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
func (c Claim[Reply]) Reply(ctx context.Context) (*Reply, error) {
	stored, err := c.read(ctx)
	if err != nil || len(stored.Reply) == 0 {
		return nil, err
	}
	return c.open(stored.Reply)
}

func (c Claim[Reply]) read(ctx context.Context) (*kept, error) {
	stored := new(kept)
	return stored, c.DB.WithContext(ctx).Where("id = ?", c.row(nil, 0).ID).Find(stored).Error
}

func (c Claim[Reply]) open(sealed []byte) (reply *Reply, err error) {
	plain, err := c.cipher().Open(nil, nil, sealed, nil)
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
