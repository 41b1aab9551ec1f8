package main

import (
	"context"
	"time"
)

func steady(ctx context.Context, t *trial) (sample, error) {
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	return t.open(ctx, t.steadyOffsets())
}

func (t *trial) steadyOffsets() []time.Duration {
	return t.scatter(t.size(500), t.span(10*time.Second))
}

func burst(n int) func(context.Context, *trial) (sample, error) {
	return func(ctx context.Context, t *trial) (sample, error) {
		if err := t.begin(ctx); err != nil {
			return nil, err
		}
		return t.open(ctx, make([]time.Duration, t.size(n)))
	}
}

// open has the product create campaigns, and the entrant open them.
func (t *trial) open(ctx context.Context, offsets []time.Duration) (_ sample, err error) {
	peer, isPeer := peers[t.Contender]
	var server string
	if peer.server != nil {
		if server, err = peer.server(t, ctx); err != nil {
			return nil, err
		}
	}

	var campaigns []campaign
	_, err = t.ahead(ctx, len(offsets), func(zero time.Time) (err error) {
		if campaigns, err = t.create(ctx, zero, offsets); err != nil {
			return err
		}
		if err := t.quiet(ctx); err != nil || !isPeer {
			return err
		}
		return t.startPeer(ctx, server, campaigns)
	})
	if err != nil {
		return nil, err
	}
	return t.observe(ctx, campaigns)
}
