package limits

import (
	"context"
	"runtime"
	"sync"
	"time"
)

const (
	// rush is the number of urgent requests in hand at which the other requests rest longest.
	rush = 16
	// window is how long a crowd of urgent requests still counts. A crowd that shares a transaction is answered all at once,
	// so the node has none of them in hand for a moment.
	window = 25 * time.Millisecond

	// A turn has up to readsPerCore reads or lists for each core. In a rush, the rest after it is as long as the turn.
	// Smaller turns or longer rests leave the machine idle when each buyer looks up offers before buying.
	readsPerCore = 32
	// The rest is twice as long while over swamped reads are waiting for each sale in hand. Most of those cannot be buyers'.
	swamped = 8
	// A list that takes over slowList keeps its place for up to slowListRest times the excess, and for longestListRest at most.
	slowList        = 50 * time.Millisecond
	slowListRest    = 9
	longestListRest = 2 * time.Second
	// crowd is the number of checkouts in hand above which they give way to payments, and the size of their turns.
	crowd = 300
)

// priority puts payments before checkouts, and both before reads and lists. Go has no priorities. So while
// urgent requests are in hand, the less urgent ones take turns, and the node rests from them after each turn.
type priority struct {
	payments, checkouts, sales inHand // A sale is a payment or a checkout.
	turns                      [kinds]*turns
	// lists has places for half of the connections, so that the other half are free for keys, lookups and checkouts.
	lists places
}

func newPriority(readers int) *priority {
	p := &priority{lists: make(places, max(1, readers/2))}
	for _, work := range []Work{Read, List, Page} { // They take separate turns, so that slow lists and pages cannot lengthen those of lookups.
		p.turns[work] = &turns{size: readsPerCore * runtime.GOMAXPROCS(0), rest: p.readRest}
	}
	p.turns[Checkout] = &turns{size: crowd, rest: func(int) float64 {
		if p.checkouts.add(0) <= crowd {
			return 0
		}
		return p.payments.pressure()
	}}
	return p
}

func (p *priority) readRest(waiting int) float64 {
	if waiting > swamped*p.sales.add(0) {
		return 2 * p.sales.pressure()
	}
	return p.sales.pressure()
}

// AwaitTurn waits until a request that has passed [Limits.Admit] may begin. Call done once, as soon as the
// reply is ready, even after an error.
func (l *Limits) AwaitTurn(ctx context.Context, work Work) (done func(), err error) {
	p := l.priority
	switch work {
	case Other, Edit, Sheet:
		return func() {}, nil
	case Payment:
		return p.countSale(&p.payments), nil
	case Checkout:
		uncount := p.countSale(&p.checkouts)
		leave, err := p.turns[work].join(ctx, longest[work])
		return func() { leave(); uncount() }, err
	}
	leave, err := p.turns[work].join(ctx, longest[work])
	if err != nil || work != List {
		return leave, err
	}
	if err := p.lists.take(ctx, longest[work]); err != nil {
		return leave, err
	}
	began := time.Now()
	return func() {
		leave()
		rest := float64(time.Since(began)-slowList) * slowListRest * p.sales.pressure()
		time.AfterFunc(min(time.Duration(rest), longestListRest), func() { <-p.lists })
	}, nil
}

func (p *priority) countSale(kind *inHand) (uncount func()) {
	kind.add(+1)
	p.sales.add(+1)
	return func() {
		kind.add(-1)
		p.sales.add(-1)
	}
}

// inHand counts the requests of one kind that a node is working on.
type inHand struct {
	mu    sync.Mutex
	count int
	// peak is the highest count in the window that began at since, and lastPeak the highest in the window before.
	peak, lastPeak int
	since          time.Time
}

// add changes the count, and returns the highest that it has been lately.
func (h *inHand) add(change int) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if passed := time.Since(h.since); passed >= window {
		h.lastPeak, h.peak, h.since = h.peak, h.count, time.Now()
		if passed >= 2*window {
			h.lastPeak = h.count
		}
	}
	h.count += change
	h.peak = max(h.peak, h.count)
	return max(h.peak, h.lastPeak)
}

// pressure is 0 if the node has had no such request in hand lately, and rises to 1 in a rush.
func (h *inHand) pressure() float64 { return float64(min(h.add(0), rush)) / rush }
