package main

import (
	"context"
	"errors"
	"time"

	"github.com/pintuan/pintuan/promotion"
)

// paid has a crowd order and pay over many flash sales.
func paid(ctx context.Context, t *trial) (sample, error) {
	const span = 5 * time.Second
	inSQL := t.Contender == handwritten || t.Contender == setSQL
	t.ofRelease = t.ofRelease || inSQL
	m, err := t.openMall(ctx, max(t.size(5000), ordersInSet), halfAnHour, promotion.FlashSale)
	if err != nil {
		return nil, err
	}
	var got sample
	if inSQL {
		got, err = t.paidInSQL(ctx, m, span)
	} else if err = t.warmUp(ctx, crowdOfBuyers, t.paying(ctx, m)); err == nil {
		got, err = t.meteredRush(ctx, "", paidRate, crowdOfBuyers, t.paying(ctx, m), span)
	}
	return got, errors.Join(err, t.sound(ctx))
}

// lone has one buyer at a time order and pay, so that no request has another to share with or to wait for.
func lone(ctx context.Context, t *trial) (sample, error) {
	m, err := t.openMall(ctx, t.size(500), halfAnHour, promotion.FlashSale)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(t.warmUp(ctx, 1, t.paying(ctx, m)), t.profile(ctx)); err != nil {
		return nil, err
	}
	var checkouts, payments []float64
	_, _, err = rush(1, func() error {
		began := time.Now()
		orderNo, err := t.place(ctx, m.any())
		placed := time.Now()
		if err == nil {
			err = t.pay(ctx, orderNo, accepted)
		}
		checkouts, payments = append(checkouts, milliseconds(placed.Sub(began))), append(payments, milliseconds(time.Since(placed)))
		return err
	}, t.lasting(ctx, 3*time.Second))
	if err != nil {
		return nil, err
	}
	return sample{
		checkoutP50: percentile(checkouts, 0.5), checkoutP99: percentile(checkouts, 0.99), paymentP50: percentile(payments, 0.5),
	}, t.sound(ctx)
}
