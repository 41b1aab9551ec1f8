package main

import (
	"context"
	"log"
	"slices"
	"time"
)

// keepRegistered tells pintuan where the courier job takes calls, until ctx
// ends. The executor lists no URL, so a new copy of the shop needs no set-up.
func (s *shop) keepRegistered(ctx context.Context, url string) {
	beat := func(ctx context.Context, leaving bool) error {
		heartbeat := struct {
			URL     string `json:"url"`
			Leaving bool   `json:"leaving"`
		}{url, leaving}
		return s.pintuan.post(ctx, "/executors/courier/heartbeat", heartbeat, &struct{}{})
	}
	for registered := false; ctx.Err() == nil; {
		err := beat(ctx, false)
		if err != nil {
			log.Printf("cannot register its courier job: %v", err)
		} else if !registered {
			log.Print("registers its courier job by heartbeat")
		}
		registered = err == nil
		select {
		case <-ctx.Done():
		case <-time.After(30 * time.Second): // pintuan remembers a heartbeat for 90 s.
		}
	}
	_ = beat(context.Background(), true) // If this fails, the last heartbeat expires by itself.
}

// sendParcels is the scheduled job. Like any job, it may be called twice for one firing. The second call then finds nothing
// to do.
func (s *shop) sendParcels(context.Context, []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var orders []string
	for orderNo, sent := range s.sent {
		if !sent {
			s.sent[orderNo], orders = true, append(orders, orderNo)
		}
	}
	slices.Sort(orders)
	if len(orders) > 0 {
		log.Printf("gives the courier %q, on pintuan's schedule", orders)
	}
	return nil
}
