package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/pintuan/pintuan/promotion"
)

// nightPayTimeout is so short that the unpaid orders time out during the rush.
const nightPayTimeout = 2 * time.Second

// night is all the work of a sale at once: lookups, both kinds of campaign, orders that are never paid, and a webhook.
func night(ctx context.Context, t *trial) (sample, error) {
	m, err := t.openMall(ctx, t.size(5000), nightPayTimeout, promotion.FlashSale, promotion.GroupBuy)
	if err != nil {
		return nil, err
	}
	v := &visitors{trial: t, mall: m, seats: make(chan seat, 1<<16)}
	if err := t.warmUp(ctx, crowdOfBuyers, v.visiting(ctx, func() bool { return true })); err != nil {
		return nil, err
	}
	hook, err := t.addWebhook(ctx)
	if err != nil {
		return nil, err
	}

	// Those who never pay, a fifth of all, come early enough for their orders to time out before the rush ends.
	early := t.span(6 * time.Second)
	span := early + nightPayTimeout
	unpaidShare := 0.2 * span.Seconds() / early.Seconds()
	var began time.Time
	var duringRush float64
	got, err := t.metered(ctx, "", paidRate, func() (int64, error) {
		began = time.Now()
		v.paid.Store(0)
		pays := func() bool { return time.Since(began) > early || rand.Float64() >= unpaidShare }
		_, _, err := rush(crowdOfBuyers, v.visiting(ctx, pays), func() error { return sleepUntil(ctx, began.Add(span)) })
		if err != nil {
			return 0, err
		}
		duringRush = float64(v.paid.Load()) / time.Since(began).Seconds()
		if err := until(ctx, 50*time.Millisecond, func() (bool, error) { return t.listsNothing(ctx, "/orders?status=UNPAID") }); err != nil {
			return 0, err
		}
		return v.paid.Load(), hook.awaitAll(ctx, t.db)
	})
	if err != nil {
		return nil, err
	}
	got[rushRate] = duringRush
	got[lagP99], got[lagGrowth], err = hook.lag(began, span)
	return got, errors.Join(err, t.sound(ctx))
}

// visitors each look at a page of offers, order one, and perhaps pay.
type visitors struct {
	*trial
	mall mall
	// seats are those that the teams' leaders have passed on to their friends.
	seats chan seat
	paid  atomic.Int64
}

// seat is a place in a team, or with a teamID of "0", in none yet.
type seat struct {
	offer
	teamID string
}

func (v *visitors) visiting(ctx context.Context, pays func() bool) func() error {
	return func() error {
		page := v.mall.page()
		wanted := seat{page[0], "0"}
		if wanted.kind.HasTeams() {
			select {
			case wanted = <-v.seats:
				page[0] = wanted.offer
			default:
			}
		}
		if err := v.lookUp(ctx, page); err != nil {
			return err
		}
		orderNo, teamID := newID(), ""
		err := v.shop.post(ctx, "/orders", wanted.checkout(orderNo, wanted.teamID), http.StatusCreated, func(reply []byte) bool {
			teamID = valueOf("team_id", reply)
			return says(orderNo)(reply)
		})
		if err != nil || !pays() {
			return err
		}

		var inTime bool // A node that is slow enough can answer a checkout after its pay_by.
		err = v.pay(ctx, orderNo, func(reply []byte) bool {
			inTime = accepted(reply)
			return inTime || says(`"late_payment"`)(reply)
		})
		if !inTime {
			return err
		}
		v.paid.Add(1)
		if teamID != wanted.teamID {
			for range teamSize - 1 {
				v.seats <- seat{wanted.offer, teamID}
			}
		}
		return err
	}
}
