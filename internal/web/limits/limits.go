// Package limits shares a node among its callers, so that no caller can starve checkouts or tasks.
package limits

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/problem"
)

// Work is a kind of request.
type Work int

const (
	// Other is light work. Only a merchant waits for a place to do it, because nobody has vetted a merchant's scripts.
	Other Work = iota
	// Edit changes campaigns or platform sales. It may hold a database connection while it waits for locks.
	Edit
	// Sheet is an import or an export, which may take minutes and hundreds of megabytes.
	Sheet
	// Read is a lookup of offers, or a read of one object. It gives way to checkouts and payments.
	Read
	// List is a list or a report. It gives way as a read does, and it may hold a database connection for long.
	List
	// Page is a page of the console. It gives way as a read does. It needs no place among the lists, so that a flood
	// of those cannot keep anybody from pausing a campaign.
	Page
	// Checkout places orders. A crowd of checkouts gives way to payments.
	Checkout
	// Payment reports a payment. It never waits.
	Payment
	kinds
)

// heavyKinds counts the kinds of work for which each caller has places of its own. They come first.
const heavyKinds = Sheet + 1

// longest is how long each kind of work may wait for a place, or for a turn.
var longest = [kinds]time.Duration{
	Other: 5 * time.Second, Edit: 20 * time.Second, Sheet: 2 * time.Minute,
	Read: 10 * time.Second, List: 10 * time.Second, Page: 10 * time.Second, Checkout: 10 * time.Second,
}

func busy() error {
	return problem.New(problem.Unavailable, "busy", "too much work of this kind is in hand, and nothing was done; try again")
}

// flood is the most requests that a browser or a polite script sends at once. A merchant that sends more is slowed down.
const flood = 8

// places is a semaphore, which holds an item for each place that is taken. Waiting requests get places in turn.
type places chan struct{}

func (p places) take(ctx context.Context, patience time.Duration) error {
	select {
	case p <- struct{}{}:
		return nil
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return busy()
}

// Limits holds the places and the keys' rate limits of one node.
type Limits struct {
	places   [heavyKinds]places
	rooms    [rooms]*semaphore.Weighted
	priority *priority

	mu      sync.Mutex
	callers map[auth.Identity]*caller
	keys    map[string]knownKey // The map's key is the key's hash.
}

// caller holds the places of one caller. A request takes one of them before it waits for a place of the node's.
// So however many requests a caller sends, only a few are ahead of another caller's request.
type caller struct {
	requests int
	places   [heavyKinds]places
	// alone is a single place. During a flood, all of a merchant's requests need it, whatever their kind of work.
	alone places
}

// New returns a node's limits. writers and readers are how many database connections its requests can write and read on.
func New(writers, readers int) *Limits {
	return &Limits{
		priority: newPriority(readers),
		places:   [heavyKinds]places{Other: make(places, 4), Edit: make(places, max(1, writers/2)), Sheet: make(places, 4)},
		rooms:    newRooms(),
		callers:  map[auth.Identity]*caller{},
		keys:     map[string]knownKey{},
	}
}

// Pass holds the places of one request. A nil Pass holds none.
type Pass struct {
	limits *Limits
	who    auth.Identity
	caller *caller
	work   Work
	// own has the caller's places that the request holds, and shared is the node's.
	own    []places
	shared places
	began  time.Time
}

// Admit takes one of the caller's places for some work, and then one of the node's. Call [Pass.Done] to free them, even after an error.
// receive reads the request's body. A sender may be slow, so receive runs before the request takes a place of the node's.
func (l *Limits) Admit(ctx context.Context, who auth.Identity, work Work, receive func() error) (*Pass, error) {
	if work >= heavyKinds {
		work = Other
	}
	if who.Role == auth.Merchant {
		who.Name = "" // All the keys and users of a merchant count as one caller.
	} else if work == Other {
		return nil, receive()
	}
	c, requests := l.count(who, +1)
	pass := &Pass{limits: l, who: who, caller: c, work: work}
	needed := []places{c.places[work]}
	if who.Role == auth.Merchant && requests > flood {
		needed = append(needed, c.alone)
	}
	for _, own := range needed {
		if err := own.take(ctx, longest[work]); err != nil {
			return pass, err
		}
		pass.own, pass.began = append(pass.own, own), time.Now()
	}
	if err := receive(); err != nil {
		return pass, err
	}
	if err := l.places[work].take(ctx, longest[work]); err != nil {
		return pass, err
	}
	pass.shared, pass.began = l.places[work], time.Now()
	return pass, nil
}

// Replying frees the node's place, because the request has only its reply left to send. A sheet keeps the place,
// since its reply is made while it is sent, and needs much memory.
func (p *Pass) Replying() {
	if p != nil && p.work != Sheet {
		p.freeShared()
	}
}

// Done frees all the places.
func (p *Pass) Done() {
	if p == nil {
		return
	}
	p.freeShared()
	_, left := p.limits.count(p.who, -1)
	for _, own := range p.own {
		if own == p.caller.alone {
			time.AfterFunc(rest(time.Since(p.began), left), func() { <-own })
		} else {
			<-own
		}
	}
}

func (p *Pass) freeShared() {
	if p.shared != nil {
		<-p.shared
		p.shared = nil
	}
}

// rest is how long a flood pauses after each of its requests. A larger flood gets less of the node's time, down to a tenth.
// For example, with 24 requests waiting, one that took 100 ms is followed by a pause of 200 ms.
func rest(took time.Duration, requests int) time.Duration {
	return min(took*time.Duration(min(max(requests/flood-1, 0), 9)), 10*time.Second)
}

// count changes a caller's number of requests. It forgets a caller who has none left.
func (l *Limits) count(who auth.Identity, change int) (_ *caller, requests int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.callers[who]
	if c == nil {
		c = &caller{alone: make(places, 1)}
		for work, all := range l.places {
			share := max(1, cap(all)/2)
			if who.Role == auth.Merchant {
				share = 1
			}
			c.places[work] = make(places, share)
		}
		l.callers[who] = c
	}
	if c.requests += change; c.requests == 0 {
		delete(l.callers, who)
	}
	return c, c.requests
}
