package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/promotion"
)

const (
	buyers = 32
	sku    = "TEA"
	price  = 990
)

// stocked is a campaign's one SKU.
func stocked(quota int64) []promotion.GoodsFields {
	return []promotion.GoodsFields{{SKU: sku, Price: price, Quota: quota}}
}

// sell opens a campaign for a day, with more stock than will be sold.
func (t *trial) sell(ctx context.Context, kind promotion.Kind, merchant string) (promotion.Promotion, error) {
	f := promotion.Fields{
		MerchantID: &merchant, Kind: &kind, Name: new("Double 11 tea"), Goods: stocked(100_000_000), EndsAt: new(tomorrow()),
		PayTimeoutSeconds: new(int64(halfAnHour / time.Second)),
	}
	if kind.HasTeams() {
		f.TeamSize, f.TeamTTLSeconds = new(int64(teamSize)), new(int64(teamTTL))
	}
	return ask[promotion.Promotion](ctx, t.api, "POST /promotions", f)
}

func (t *trial) edit(ctx context.Context, p promotion.Promotion, fields promotion.Fields) error {
	_, err := ask[struct{}](ctx, t.api, fmt.Sprintf("PATCH /promotions/%d", p.ID), struct {
		Version int64 `json:"version"`
		promotion.Fields
	}{p.Version, fields})
	return err
}

// taken is how many units a campaign's live orders hold.
func (t *trial) taken(ctx context.Context, p promotion.Promotion) (units int64, err error) {
	err = t.db.WithContext(ctx).Table("goods").Where("promotion_id = ?", p.ID).Pluck("taken", &units).Error
	return units, err
}

// offerOf is the SKU of a campaign that [trial.sell] has opened.
func offerOf(p promotion.Promotion) offer {
	return offer{Product: storefront.Product{MerchantID: p.MerchantID, SKU: sku}, campaign: p.ID, kind: p.Kind}
}

// buying is one buyer's try, which must be placed, or with a status of 409, be told that there is no unit for it.
func (t *trial) buying(ctx context.Context, p promotion.Promotion, status int) func() error {
	o, check := offerOf(p), says(`"UNPAID"`)
	switch {
	case status != http.StatusConflict:
	case p.HeldUnits > 0:
		check = says(`"join_only"`)
	default:
		check = says(`"sold_out"`)
	}
	return func() error { return t.shop.post(ctx, "/orders", o.checkout(newID(), "0"), status, check) }
}

// hot sells one SKU as fast as it can, then with payments, and then goes on asking for it once no unit is spare.
func hot(kind promotion.Kind) func(context.Context, *trial) (sample, error) {
	return func(ctx context.Context, t *trial) (sample, error) {
		if err := t.begin(ctx); err != nil {
			return nil, err
		}
		p, err := t.sell(ctx, kind, "hot")
		if err != nil {
			return nil, err
		}
		var sold atomic.Int64
		counted := func(try func() error) func() error {
			return func() error { sold.Add(1); return try() }
		}
		unpaid, err := t.meteredRush(ctx, "orders", orderRate, buyers, counted(t.buying(ctx, p, http.StatusCreated)), 3*time.Second)
		if err != nil {
			return nil, err
		}
		got, err := t.meteredRush(ctx, "", paidRate, buyers, counted(t.paying(ctx, mall{offerOf(p)})), 5*time.Second)
		if err != nil {
			return nil, err
		}
		if p, err = ask[promotion.Promotion](ctx, t.api, fmt.Sprint("GET /promotions/", p.ID), nil); err != nil {
			return nil, err
		}
		if err := t.edit(ctx, p, promotion.Fields{Goods: stocked(sold.Load() + p.HeldUnits)}); err != nil {
			return nil, err
		}
		got[orderRate] = unpaid[orderRate]
		if _, got[refusalRate], err = rush(buyers, t.buying(ctx, p, http.StatusConflict), t.lasting(ctx, time.Second)); err != nil {
			return nil, err
		}
		taken, err := t.taken(ctx, p)
		if err == nil && taken != sold.Load() {
			err = fmt.Errorf("%d orders were accepted, and %d units taken", sold.Load(), taken)
		}
		return got, errors.Join(err, t.sound(ctx))
	}
}
