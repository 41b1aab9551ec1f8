package api

import (
	"context"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/limits"
)

const (
	// scraperMemory is how long after its last scrape a key is trusted without the database.
	scraperMemory = 10 * instant.Minute
	// scraperPatience is how long such a key waits for the database. The rest of Prometheus's 10 s is for the metrics.
	scraperPatience = 2 * time.Second
)

// scrape serves the metrics to a viewer, ops or an admin.
func (s *server) scrape(w http.ResponseWriter, r *http.Request) {
	if err := s.admitScraper(r); err != nil {
		problemFor(w, err).write(w)
		return
	}
	s.Metrics.Handler().ServeHTTP(w, r)
}

// admitScraper checks the key on every scrape. Only if the database gives no answer does it admit
// a key for having scraped lately, since the metrics are how Prometheus learns of that outage.
func (s *server) admitScraper(r *http.Request) error {
	hash, now := auth.Hash(r.Header.Get("Authorization")), instant.Of(s.Engine.Now())
	r = r.Clone(context.WithoutCancel(r.Context()))
	checked := make(chan error, 1)
	go func() { // It ends by the check's own timeout. A late answer still counts for the next scrape.
		key, done, err := s.enter(r, roles{auth.Ops, auth.Viewer}, limits.Other, func() error { return nil })
		done()
		if err == nil {
			s.scrapers.remember(hash, scraper{seenAt: now, expiresAt: key.ExpiresAt})
		} else if causes := problem.Causes(err); causes != nil && causes.Main().Kind == problem.Unauthorized {
			s.scrapers.forget(hash)
		}
		checked <- err
	}()
	select {
	case err := <-checked:
		if err != nil && problem.Causes(err) == nil && s.scrapers.renew(hash, now) {
			return nil
		}
		return err
	case <-time.After(scraperPatience):
		if s.scrapers.renew(hash, now) {
			return nil
		}
		return <-checked
	}
}

// scrapers are the keys that have scraped this node lately. The zero value has none.
type scrapers struct {
	mu     sync.Mutex
	byHash map[string]scraper
}

type scraper struct{ seenAt, expiresAt instant.Time }

func (k scraper) trusted(now instant.Time) bool {
	return now-k.seenAt <= scraperMemory && (k.expiresAt == 0 || now < k.expiresAt)
}

func (s *scrapers) remember(hash string, k scraper) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byHash == nil {
		s.byHash = map[string]scraper{}
	}
	maps.DeleteFunc(s.byHash, func(_ string, old scraper) bool { return !old.trusted(k.seenAt) })
	s.byHash[hash] = k
}

func (s *scrapers) forget(hash string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byHash, hash)
}

// renew reports whether a key is trusted. If so, the scrape counts as its last, so the trust lasts through any outage.
func (s *scrapers) renew(hash string, now instant.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	k, known := s.byHash[hash]
	if !known || !k.trusted(now) {
		return false
	}
	s.byHash[hash] = scraper{seenAt: now, expiresAt: k.expiresAt}
	return true
}
