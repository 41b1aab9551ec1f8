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

// Claim does what [Once] does, for work that runs its own transactions.
// The claim commits before the work begins, so the work is done at most once, even after a crash.
//
// A reply may hold a secret, so it is encrypted with the key. Only a hash of the key is stored.
type Claim[Reply any] struct {
	DB  *database.DB
	Key string
	// Life is the least time for which the claim is kept.
	Life instant.Time
}

// row returns the claim's row. [Prune] gives all rows the same lifetime, so CreatedAt is shifted to make this one last for Life.
func (c Claim[Reply]) row(reply []byte, now instant.Time) *kept {
	return &kept{ID: hash("claim %s", c.Key), Reply: reply, CreatedAt: now + c.Life - lifetime}
}

// pollEvery is how often a request that waits for another reads the claim.
const pollEvery = 100 * time.Millisecond

// ErrBrokenOff means that an earlier request began the work, but never stored its reply.
var ErrBrokenOff = errors.New("the first request broke off")

// Take returns nil to the first caller, which may then do the work. Any other caller waits for the first one's reply.
// longest is the most time that the work can take. After that, Take returns [ErrBrokenOff].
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
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return nil, ErrBrokenOff
		}
	}
}

// Await waits until no request is doing the claim's work, or until ctx ends.
func (c Claim[Reply]) Await(ctx context.Context) {
	for {
		if first, err := c.read(ctx); err != nil || first.ID == "" || len(first.Reply) > 0 {
			return
		}
		select {
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return
		}
	}
}

// Release makes the key unused again. Call it if the work has changed nothing.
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

// Reply returns the stored reply, or nil if there is none.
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
	block, _ := aes.NewCipher(key[:]) // Neither call fails with a key of this size.
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}
