package main

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pintuan/pintuan/promotion"
)

// lookups measures a crowd that only browses, then a few buyers, and then the buyers beside the crowd.
func lookups(ctx context.Context, t *trial) (sample, error) {
	const browsers, fewBuyers, span = 256, 16, 3 * time.Second
	m, err := t.openMall(ctx, t.size(5000), halfAnHour, promotion.FlashSale)
	if err != nil {
		return nil, err
	}
	browsing, buying := func() error { return t.lookUp(ctx, m.page()) }, t.paying(ctx, m)
	if err := t.warmUp(ctx, browsers, browsing); err != nil {
		return nil, err
	}
	got, err := t.metered(ctx, "", lookupRate, func() (int64, error) {
		tries, _, err := rush(browsers, browsing, t.lasting(ctx, span))
		return tries, err
	})
	if err := errors.Join(err, t.warmUp(ctx, fewBuyers, buying)); err != nil {
		return nil, err
	}
	alone, err := t.meteredRush(ctx, "buyers", paidAlone, fewBuyers, buying, span)
	if err != nil {
		return nil, err
	}
	var beside sample
	_, got[lookupsBeside], err = rush(browsers, browsing, func() (err error) {
		beside, err = t.meteredRush(ctx, "both", paidBeside, fewBuyers, buying, span)
		return err
	})
	got[paidAlone], got[paidBeside] = alone[paidAlone], beside[paidBeside]
	return got, errors.Join(err, t.sound(ctx))
}

// catalogue has buyers go twice through every page of a large mall, and pay for one offer on each page.
func catalogue(ctx context.Context, t *trial) (sample, error) {
	m, err := t.openMall(ctx, t.size(100_000), halfAnHour, promotion.FlashSale, promotion.GroupBuy)
	if err := errors.Join(err, t.profile(ctx)); err != nil {
		return nil, err
	}
	before, err := t.process.usage(ctx)
	if err != nil {
		return nil, err
	}
	pages := slices.Collect(slices.Chunk(m, productsOnPage))
	var turned atomic.Int64
	_, _, err = rush(crowdOfBuyers, func() error {
		page := pages[int(turned.Add(1))%len(pages)]
		return errors.Join(t.lookUp(ctx, page), t.paying(ctx, page)())
	}, func() error {
		return until(ctx, 100*time.Millisecond, func() (bool, error) { return int(turned.Load()) >= 2*len(pages), nil })
	})
	if err != nil {
		return nil, err
	}
	after, err := t.process.usage(ctx)
	return sample{setUpMemory: before.PeakMB, peakMemory: after.PeakMB}, errors.Join(err, t.sound(ctx))
}
