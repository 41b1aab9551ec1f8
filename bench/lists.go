package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"strings"
	"time"
)

// firstPages are the lists of a [history] that are timed, each after the name of the merchant whose key asks, if any.
// Those of the first kind have rows, and those of the second have none.
func firstPages() (full, empty []string) {
	const never = "2001-01-01T00:00:00Z"
	for _, list := range []string{"/orders?", "/payments?", "/refunds?"} {
		for _, order := range []string{"newest=false", "newest=true"} {
			list := list + order
			full = append(full, list, "teams"+list, list+"&promotion_id=2", list+"&merchant_id=teams", list+"&currency=CNY", list+"&from="+never,
				list+"&buyer_id=0000000010", list+"&order_no=0000000010", list+"&payment_id=0000000010")
			empty = append(empty, "idle"+list, list+"&currency=USD", "teams"+list+"&currency=USD", list+"&promotion_id=2&currency=USD",
				list+"&promotion_id=99", list+"&merchant_id=teams&promotion_id=1", list+"&buyer_id=nobody", list+"&to="+never)
		}
	}
	full = append(full,
		"/orders?status=CONFIRMED", "/orders?status=PAID&newest=true", "/orders?status=CANCELLED&promotion_id=1", "teams/orders?status=PAID", "/orders?team_id=1",
		"/payments?state=held", "/payments?state=earned", "/refunds?status=PENDING",
		"/teams?", "teams/teams?", "/teams?promotion_id=2", "/teams?status=FORMING", "/teams?buyer_id=0000000009", "/teams?sort=seats_left", "/teams?sort=expires_at",
		"/teams?joinable=true", "/teams?joinable=false", "/teams?joinable=true&sort=seats_left", "/teams?joinable=true&sort=expires_at",
		"/teams?promotion_id=2&joinable=true&sort=seats_left", "teams/teams?joinable=true&sort=seats_left",
		"/events?", "teams/events?", "/events?type=order.confirmed", "/events?type=promotion.opened", "/events?promotion_id=2", "/events?team_id=1", "/events?order_no=0000000001")
	empty = append(empty,
		"/orders?status=UNPAID", "/orders?status=PAID&promotion_id=1", "flash/orders?status=PAID", "/orders?status=CONFIRMED&currency=USD",
		"flash/payments?state=held", "/payments?state=held&promotion_id=1", "/refunds?status=FAILED", "teams/refunds?status=FAILED", "/refunds?received_to="+never,
		"idle/teams?", "idle/teams?joinable=true&sort=seats_left", "/teams?status=PENDING", "teams/teams?status=PENDING", "/teams?promotion_id=1&joinable=true",
		"idle/events?", "/events?type=refund.failed", "teams/events?type=refund.failed", "flash/events?type=team.failed", "/events?promotion_id=2&type=refund.failed")
	return full, empty
}

// newHistories makes one of 100,000 orders and one of a million. Only the first is checked, since both are made alike.
func (l *lab) newHistories(ctx context.Context) (both [2]*history, err error) {
	for i, orders := range []int{100_000, 1_000_000} {
		if both[i], err = l.newHistory(ctx, l.size(orders)); err != nil {
			return both, err
		}
	}
	defer flushDisk()
	return both, both[0].sound(ctx)
}

// lists times the first page of each list in a history, and in one that is ten times as long.
func lists(ctx context.Context, t *trial) (sample, error) {
	both, err := t.histories()
	if err != nil {
		return nil, err
	}
	for _, h := range both {
		if _, err := h.startNode(ctx); err != nil {
			return nil, err
		}
		t.onClose(h.process.stop)
	}
	full, empty := firstPages()
	var ratios []float64
	got := sample{listCount: float64(len(full) + len(empty))}
	for i, list := range append(full, empty...) {
		short, long, err := timePage(ctx, both, list, i >= len(full))
		if err != nil {
			return nil, err
		}
		if long > 1.5*short {
			log.Printf("%s grows from %s ms to %s ms", list, figure(short), figure(long))
		}
		ratios, got[slowestShort], got[slowestLong] = append(ratios, long/short), max(got[slowestShort], short), max(got[slowestLong], long)
	}
	got[medianGrowth], got[worstGrowth] = percentile(ratios, 0.5), percentile(ratios, 1)
	return got, nil
}

// timePage returns a list's median milliseconds in each history. The two take turns, for 11 rounds or until a second has passed.
func timePage(ctx context.Context, both [2]*history, list string, empty bool) (short, long float64, err error) {
	merchant, path, _ := strings.Cut(list, "/")
	var took [2][]float64
	for began := time.Now(); len(took[0]) < 11 && time.Since(began) < time.Second; {
		for i, h := range both {
			caller, asked := h.api, time.Now()
			caller.key = h.keys[merchant]
			status, reply, err := caller.send(ctx, "GET /api/v1/"+path, nil)
			took[i] = append(took[i], milliseconds(time.Since(asked)))
			if err != nil || status != http.StatusOK || says(`"items":[]`)(reply) != empty {
				return 0, 0, errors.Join(err, fmt.Errorf("%s got an unexpected answer: %d %.200s", list, status, reply))
			}
		}
	}
	return percentile(took[0], 0.5), percentile(took[1], 0.5), nil
}
