package auth

import (
	"context"
	"crypto/subtle"
	"sync"
	"time"

	"github.com/pintuan/pintuan/internal/batch"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// trustFor is how long a node relies on a key that it has read. A revocation or a new limit is answered only this long
// after its commit, so it holds on every node from the moment that it is answered.
const trustFor = 50 * time.Millisecond

// recentKeys has the keys that a node has read, and the reads that are running. Both are by the hash of the secret.
type recentKeys struct {
	read    sync.Map // of trustedKey
	reading batch.Queues[string, struct{}, Key]
}

type trustedKey struct {
	Key
	until time.Time
}

// Check returns the key that has a secret.
func (k Keys) Check(ctx context.Context, secret string) (Key, error) {
	hash := Hash(secret)
	key, err := k.withHash(ctx, hash)
	key.Hash = hash
	if err == nil && key.Role == "" {
		err = problem.New(problem.Unauthorized, "unauthorized", "the key is unknown or has been revoked")
	} else if err == nil && key.expired(k.now()) {
		err = problem.New(problem.Unauthorized, "unauthorized", "the key expired at %s", key.ExpiresAt)
	}
	return key, err
}

// withHash returns a stored key or the admin key of the settings. It returns the zero key if neither has the hash.
func (k Keys) withHash(ctx context.Context, hash string) (Key, error) {
	if subtle.ConstantTimeCompare([]byte(hash), []byte(k.adminHash)) == 1 {
		return Key{Grant: Grant{Identity: Identity{Name: "admin", Role: Admin}}}, nil
	}
	return k.read(ctx, hash)
}

// Trusted returns a key that [Keys.Check] would admit without a query, if there is one with the hash.
func (k Keys) Trusted(hash string) (Key, bool) {
	known, ok := k.recent.read.Load(hash)
	if !ok {
		return Key{}, false
	}
	t := known.(*trustedKey)
	return t.Key, time.Now().Before(t.until) && !t.expired(k.now())
}

func (k Key) expired(now instant.Time) bool { return k.ExpiresAt != 0 && k.ExpiresAt <= now }

// read returns a stored key, or the zero key if there is none. Concurrent requests with one key share a query.
func (k Keys) read(ctx context.Context, hash string) (Key, error) {
	if key, ok := k.Trusted(hash); ok {
		return key, nil
	}
	return k.recent.reading.Join(ctx, hash, struct{}{}, batch.Alike[struct{}](func(ctx context.Context) (Key, error) {
		found := &trustedKey{until: time.Now().Add(trustFor)}
		err := k.db.WithContext(ctx).Where("hash = ?", hash).Find(&found.Key).Error
		if err == nil && found.ID != 0 {
			k.recent.read.Store(hash, found)
		} else {
			k.recent.read.Delete(hash)
		}
		return found.Key, err
	}))
}
