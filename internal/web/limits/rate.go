package limits

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/problem"
)

// knownKey is a key as this node last read it.
type knownKey struct {
	auth.Identity
	rate    int64 // A rate of 0 means no limit.
	limiter *rate.Limiter
}

func (k knownKey) take(now time.Time) error {
	if k.rate != 0 && !k.limiter.AllowN(now, 1) {
		return problem.New(problem.TooMany, "rate_limited", "this key may send %d requests a second to a node", k.rate)
	}
	return nil
}

// Take counts a request against its key's rate limit, and returns the key's owner. It uses only what this node
// remembers of the key. So a flood is refused, and a merchant's request waits for its turn, before either costs a query.
func (l *Limits) Take(hash string, now time.Time) (auth.Identity, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known := l.keys[hash]
	return known.Identity, known.take(now)
}

// Learn remembers a key that has been read from the database after [Limits.Take].
// If the key or its rate limit is new to this node, Learn counts the request against that limit.
func (l *Limits) Learn(key auth.Key, now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known, ok := l.keys[key.Hash]; ok && known.rate == key.RateLimit {
		return nil
	}
	known := knownKey{key.Identity, key.RateLimit, rate.NewLimiter(rate.Limit(key.RateLimit), int(key.RateLimit))}
	l.keys[key.Hash] = known
	return known.take(now)
}

// Forget drops a key that has been revoked or has expired, so that its requests take no more of its merchant's turns.
func (l *Limits) Forget(hash string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.keys, hash)
}
