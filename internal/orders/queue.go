package orders

import (
	"slices"
	"sync"
)

// queues lets a campaign's orders that arrive while one transaction is under way
// share the next. A hot SKU's row is then locked, and the disk waited for, once
// for a crowd instead of once for each buyer. A lone order waits for nothing.
type queues struct {
	mu      sync.Mutex
	waiting map[int64][]*request // by campaign; the first is serving
}

// join returns once serve has been called with p, here or in another caller's
// goroutine: whoever is first in the queue serves those behind.
func (q *queues) join(p *request, serve func([]*request)) {
	const most = 200
	id := p.PromotionID
	p.first = make(chan bool, 1)

	q.mu.Lock()
	q.waiting[id] = append(q.waiting[id], p)
	if len(q.waiting[id]) == 1 {
		p.first <- true
	}
	q.mu.Unlock()
	if !<-p.first {
		return
	}

	q.mu.Lock()
	requests := slices.Clone(q.waiting[id][:min(most, len(q.waiting[id]))])
	q.mu.Unlock()
	defer func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		for _, served := range requests[1:] {
			served.first <- false
		}
		q.waiting[id] = q.waiting[id][len(requests):]
		if len(q.waiting[id]) > 0 {
			q.waiting[id][0].first <- true
		} else {
			delete(q.waiting, id)
		}
	}()
	serve(requests)
}
