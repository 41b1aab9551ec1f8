package remote

import (
	"context"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
)

const (
	// maxInstances bounds an executor's listed instances, and again those that register themselves.
	maxInstances  = 100
	heartbeatLife = 90 * instant.Second
)

// lingers is how long an instance may go on reporting after it has left. XXL-JOB's gives its jobs five seconds more.
var lingers = map[Protocol]time.Duration{XXLJob: 6 * time.Second}

// Instance is one running copy of a remote executor.
type Instance struct {
	URL       string       `json:"url"`
	ExpiresAt instant.Time `json:"expires_at" doc:"When its last heartbeat lapses. Null for one that is listed in urls."`
}

// live returns the instances in an order that every node agrees on.
func (x stored) live(now instant.Time) []Instance {
	live := []Instance{}
	for _, url := range x.URLs {
		live = append(live, Instance{URL: url})
	}
	if x.Protocol == XXLJob && len(x.URLs) > 0 { // where entered addresses are a way to keep other instances out
		return live
	}
	for _, url := range slices.Sorted(maps.Keys(x.Heartbeats)) {
		if now < x.Heartbeats[url] && !slices.Contains(x.URLs, url) {
			live = append(live, Instance{url, x.Heartbeats[url]})
		}
	}
	return live
}

// Heartbeat is an instance's word that it is there, or is going.
type Heartbeat struct {
	URL     string `json:"url" maxLength:"2000" doc:"Where it takes calls."`
	Leaving bool   `json:"leaving,omitempty"`
}

// Beat counts an instance as live for the next 90 seconds, or as gone. It must have come in its
// executor's protocol, or one's credentials would draw calls that carry the other's.
func (s *Service) Beat(ctx context.Context, protocol Protocol, name string, beat Heartbeat) (Instance, error) {
	if err := signed.CheckURL("url", beat.URL).Err(); err != nil {
		return Instance{}, err
	}
	if err := s.RefuseBuiltIn(name); err != nil {
		return Instance{}, err
	}
	return database.Change(ctx, s.db, func(tx *gorm.DB) (Instance, error) {
		x, err := lock(tx, name)
		if err != nil {
			return Instance{}, err
		}
		if x.Protocol != protocol {
			return Instance{}, problem.Refuse("wrong_protocol", "the executor %q has the protocol %s, and its instances must register in that", name, x.Protocol)
		}
		now := s.now()
		instance := Instance{beat.URL, now + heartbeatLife}
		if beat.Leaving {
			instance.ExpiresAt = now
			if err := s.addDeparture(tx, name, beat.URL, lingers[protocol]); err != nil {
				return Instance{}, err
			}
		}
		x.Heartbeats[beat.URL] = instance.ExpiresAt
		maps.DeleteFunc(x.Heartbeats, func(_ string, expiresAt instant.Time) bool { return expiresAt <= now })
		if len(x.Heartbeats) > maxInstances {
			return Instance{}, problem.Refuse("too_many_instances", "%d instances have registered already", maxInstances)
		}
		return instance, tx.Select("registered").Updates(&x).Error
	})
}
