package web

import (
	"context"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/limits"
)

const (
	// scraperMemory is how long after its last scrape a key is trusted without the database.
	scraperMemory = 10 * instant.Minute
	// scraperPatience is how long a trusted key waits for the database. Prometheus allows 10 s, and the metrics need the rest.
	scraperPatience = 2 * time.Second
)

// RequireScraper is the middleware that lets a viewer, ops or an admin read the metrics. It checks the key on every scrape.
// If the database does not answer, a key that has scraped lately still passes, because the metrics are how Prometheus learns of the outage.
func (s *Services) RequireScraper() gin.HandlerFunc {
	recent := &scrapers{byHash: map[string]scraper{}}
	return func(c *gin.Context) {
		if err := s.checkScraper(c.Request, recent); err != nil {
			c.Abort()
			WriteProblem(c.Writer, err)
		}
	}
}

func (s *Services) checkScraper(r *http.Request, recent *scrapers) error {
	hash, now := auth.Hash(r.Header.Get("Authorization")), instant.Of(s.Engine.Now())
	r = r.Clone(context.WithoutCancel(r.Context()))
	checked := make(chan error, 1)
	go func() { // The check's own timeout ends this goroutine. A late answer still counts for the next scrape.
		key, pass, err := s.checkKeyAndWait(r, []auth.Role{auth.Ops, auth.Viewer}, limits.Other, func() error { return nil })
		pass.Done()
		if err == nil {
			recent.remember(hash, scraper{seenAt: now, expiresAt: key.ExpiresAt})
		} else if causes := problem.Causes(err); causes != nil && causes.Main().Kind == problem.Unauthorized {
			recent.forget(hash)
		}
		checked <- err
	}()
	select {
	case err := <-checked:
		if err != nil && problem.Causes(err) == nil && recent.renew(hash, now) {
			return nil
		}
		return err
	case <-time.After(scraperPatience):
		if recent.renew(hash, now) {
			return nil
		}
		return <-checked
	}
}

// scrapers are the keys that have scraped this node lately.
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
	maps.DeleteFunc(s.byHash, func(_ string, old scraper) bool { return !old.trusted(k.seenAt) })
	s.byHash[hash] = k
}

func (s *scrapers) forget(hash string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byHash, hash)
}

// renew reports whether a key is trusted. If it is, this scrape renews the trust, which therefore outlasts any outage.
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
