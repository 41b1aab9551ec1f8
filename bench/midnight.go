package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/promotion"
)

// midnight opens a platform sale under its buyers, has them come again a minute later, and then has them only order.
func midnight(ctx context.Context, t *trial) (sample, error) {
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	var campaigns []campaign
	zero, err := t.ahead(ctx, t.size(100_000), func(zero time.Time) error {
		sale, err := ask[promotion.PlatformSale](ctx, t.api, "POST /platform-sales", promotion.SaleFields{
			Name: new("Double 11"), Kind: new(promotion.FlashSale), StartsAt: new(instant.Of(zero)), EndsAt: new(instant.Of(zero) + 24*instant.Hour),
		})
		if err != nil {
			return err
		}
		campaigns, err = t.importRows(ctx, zero, t.size(100_000), "platform_sale_id", func(int) string { return fmt.Sprint(sale.ID) })
		return errors.Join(err, t.quiet(ctx))
	})
	if err != nil {
		return nil, err
	}

	first := &crowd{trial: t, campaigns: campaigns, from: zero}
	_, _, err = rush(buyers, first.shopping(ctx), func() error {
		return until(ctx, 250*time.Millisecond, func() (bool, error) {
			var waiting []string
			err := t.db.WithContext(ctx).Table("trigger_tasks").Where("state = 'SCHEDULED' AND executor = ?", promotion.OpenExecutor).Limit(1).Pluck("state", &waiting).Error
			return len(waiting) == 0, err
		})
	})
	if err != nil {
		return nil, err
	}
	got := sample{allOpen: time.Since(zero).Seconds(), lookupsAtMidnight: percentile(first.lookups, 0.99), ordersAtMidnight: percentile(first.orders, 0.99)}
	second := &crowd{trial: t, campaigns: campaigns, from: zero.Add(t.span(time.Minute))}
	if err := errors.Join(t.quiet(ctx), sleepUntil(ctx, second.from.Add(-time.Second))); err != nil {
		return nil, err
	}
	if _, _, err := rush(buyers, second.shopping(ctx), t.lasting(ctx, 11*time.Second)); err != nil {
		return nil, err
	}
	got[lookupsLater], got[ordersLater] = percentile(second.lookups, 0.99), percentile(second.orders, 0.99)
	if _, got[spreadRate], err = rush(buyers, func() error { return second.order(ctx, mathrand.IntN(len(campaigns))) }, t.lasting(ctx, 5*time.Second)); err != nil {
		return nil, err
	}
	got[misled] = first.misled + second.misled
	got[early], err = openedOnce(ctx, t.db, campaigns)
	return got, errors.Join(err, t.sound(ctx))
}

// crowd is buyers who look at a page of products, and order one of those.
type crowd struct {
	*trial
	campaigns []campaign
	// from is the first instant at which a request counts. The buyers are there before it.
	from time.Time

	mu              sync.Mutex
	lookups, orders []float64
	misled          float64
}

func (c *crowd) shopping(ctx context.Context) func() error {
	return func() error {
		var page storefront.Lookup
		var chosen int
		for range 50 {
			chosen = mathrand.IntN(len(c.campaigns))
			page.Items = append(page.Items, c.product(chosen))
		}
		type offer struct{ Current *struct{ Price int64 } }
		began := time.Now()
		shown, err := ask[struct{ Items []offer }](ctx, c.shop, "POST /offers/lookup", page)
		if err != nil {
			return err
		}
		c.count(&c.lookups, began, slices.ContainsFunc(shown.Items, func(o offer) bool { return o.Current == nil || o.Current.Price != price }))
		return c.order(ctx, chosen)
	}
}

func (c *crowd) order(ctx context.Context, i int) error {
	began := time.Now()
	status, reply, err := c.shop.send(ctx, "POST /api/v1/orders", orders.Checkout{
		OrderNo: rand.Text(), PromotionID: c.campaigns[i].ID, SKU: c.product(i).SKU, Quantity: 1, BuyerID: rand.Text(),
	})
	if err == nil && status != http.StatusCreated && status != http.StatusConflict {
		err = fmt.Errorf("an order got %d: %.500s", status, reply)
	}
	c.count(&c.orders, began, status != http.StatusCreated)
	return err
}

func (c *crowd) count(times *[]float64, began time.Time, misled bool) {
	took := milliseconds(time.Since(began))
	c.mu.Lock()
	defer c.mu.Unlock()
	if began.Before(c.from) {
		return
	}
	*times = append(*times, took)
	if misled {
		c.misled++
	}
}
