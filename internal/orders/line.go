package orders

import (
	"slices"
	"sync"
)

// lines lets a campaign's orders that arrive while one transaction is under way
// share the next. A hot SKU's row is then locked, and the disk waited for, once
// for a crowd instead of once for each buyer. A lone order waits for nothing.
type lines struct {
	mu      sync.Mutex
	waiting map[int64][]*placing // by campaign; the first is serving
}

// join returns once serve has been called with p, here or in another caller's
// goroutine: whoever is first in the line serves those behind.
func (l *lines) join(p *placing, serve func([]*placing)) {
	const most = 200
	id := p.PromotionID
	p.first = make(chan bool, 1)

	l.mu.Lock()
	if l.waiting[id] = append(l.waiting[id], p); len(l.waiting[id]) == 1 {
		p.first <- true
	}
	l.mu.Unlock()
	if !<-p.first {
		return
	}

	l.mu.Lock()
	batch := slices.Clone(l.waiting[id][:min(most, len(l.waiting[id]))])
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, served := range batch[1:] {
			served.first <- false
		}
		if l.waiting[id] = l.waiting[id][len(batch):]; len(l.waiting[id]) > 0 {
			l.waiting[id][0].first <- true
		} else {
			delete(l.waiting, id)
		}
	}()
	serve(batch)
}
