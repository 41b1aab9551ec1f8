//go:build soak

package e2e

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// WeChat Pay repeats a notice after 15, 15, 30 and 180 seconds. The soak runs 15 times as fast, so the default grace of a minute is 4 s.
var retries = []time.Duration{time.Second, time.Second, 2 * time.Second, 12 * time.Second}

const soakGrace int64 = 4

// transit allows for a busy machine. The provider knows when it sent a notice, and not when a node saw it.
const transit = instant.Second

// charge is a payment that the provider has taken.
type charge struct {
	orderNo string
	orders.Payment
	// cameAt is when its notice was sent, on the attempt that was first answered.
	cameAt  instant.Time
	receipt orders.Receipt
}

func (c charge) cameInGrace() bool {
	return c.receipt.Outcome == orders.Accepted && c.receipt.Order.PayBy <= c.cameAt && c.cameAt < c.receipt.Order.GraceEndsAt
}

// payer buys through the provider from the campaigns that the other buyers use.
func (v *visitor) payer(ctx context.Context) {
	for v.pause(ctx, 150*time.Millisecond) {
		selling, _, _ := ask[apptest.Page[promotion.Promotion]](v, "GET /promotions?status=UNDERWAY&kind=group_buy&kind=flash_sale&limit=12")
		if len(selling.Items) > 0 {
			v.charge(v.place(selling.Items[v.IntN(len(selling.Items))]))
		}
	}
}

// crowd buys through the provider from flash sales of its own, so that every fault meets notices on their way.
func (v *visitor) crowd(ctx context.Context) {
	for ctx.Err() == nil {
		f := apptest.FlashSale(in(0), in(15*time.Second))
		f.MerchantID, f.PayTimeoutSeconds, f.PayGraceSeconds = new("m-crowd"), new(int64(2)), new(soakGrace)
		p, created, _ := ask[promotion.Promotion](v, "POST /promotions", f)
		if !created {
			continue
		}
		v.ledger.write(func() {
			v.ledger.campaigns = append(v.ledger.campaigns, &promise{p.ID, []window{{p.StartsAt, p.EndsAt}}})
		})
		for in(0) < p.EndsAt && v.pause(ctx, 70*time.Millisecond) {
			v.charge(v.order(p, apptest.Checkout(p, 0)))
		}
	}
}

// charge has the provider take an order's payment at any time before its pay_by.
func (v *visitor) charge(o orders.Order, placed bool) {
	if now := in(0); placed && now < o.PayBy {
		c := charge{orderNo: o.OrderNo, Payment: orders.Payment{PaymentID: v.name(), Amount: o.Amount, PaidAt: now + v.upTo(o.PayBy-now)}}
		provider := v.visitor(v.Uint64())
		v.notices.Go(func() { provider.notify(c) })
	}
}

// notify sends a notice until it is acknowledged. Some attempts never reach the shop,
// and some acknowledgements are lost, so notices come late, twice and out of order.
func (v *visitor) notify(c charge) {
	time.Sleep(time.Until(c.PaidAt.Std()))
	for attempt := 0; !v.t.Failed(); attempt++ {
		unlucky := attempt < len(retries)
		if !unlucky || v.chance(55) {
			if v.forward(&c) && (!unlucky || v.chance(80)) {
				v.ledger.write(func() { v.ledger.money, v.ledger.charges = v.ledger.money+c.Amount, append(v.ledger.charges, c) })
				return
			}
		}
		time.Sleep(retries[min(attempt, len(retries)-1)])
	}
}

// forward passes a notice on to a node that is running, and reports whether that has answered it.
func (v *visitor) forward(c *charge) bool {
	for _, i := range v.Perm(len(v.nodes)) {
		sentAt, reply := in(0), v.nodes[i].Load().Do("POST /orders/"+c.orderNo+"/payments", c.Payment)
		switch {
		case reply.Code == http.StatusBadGateway:
			continue
		case !reply.OK():
			assert.Equal(v.t, http.StatusServiceUnavailable, reply.Code, "%s", reply.Body)
		case c.cameAt == 0:
			c.cameAt, c.receipt = sentAt, apptest.Read[orders.Receipt](reply)
		default:
			assert.Equal(v.t, c.receipt.Outcome, apptest.Read[orders.Receipt](reply).Outcome, "the repeat of %+v", c)
		}
		return reply.OK()
	}
	return false
}

// holder is ops, who now and then hold the deadlines for a few seconds.
func (v *visitor) holder(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(between(v.Rand, 10*time.Second, 30*time.Second)):
		}
		if hold, _, _ := ask[holds.DeadlineHold](v, "GET /deadline-hold"); hold.Until == 0 {
			ask[holds.DeadlineHold](v, "PUT /deadline-hold", holds.Request{Until: in(4 * time.Second)})
		}
	}
}

// auditNotices requires that no payment was refunded as late that was made before pay_by, and whose notice came within the grace or a hold.
func (s *soak) auditNotices(db *database.DB) {
	var all []holds.DeadlineHold
	require.NoError(s.t, db.Order("started_at").Find(&all).Error)
	var inGrace, inHold, late, overtaken int
	for _, c := range s.ledger.charges {
		o := s.nodes[0].Load().Order(c.receipt.Order)
		limit := o.GraceEndsAt
		for _, h := range all {
			if o.CreatedAt <= h.Covers && h.StartedAt < limit {
				limit = max(limit, h.Until)
			}
		}
		switch accepted := c.receipt.Outcome == orders.Accepted; {
		case c.cameInGrace():
			inGrace++
		case accepted && c.cameAt >= o.GraceEndsAt:
			inHold++
		case accepted:
		case c.PaidAt >= o.PayBy, c.cameAt+transit >= limit: // the first, if the campaign's end has moved since
			late++
		default:
			overtaken++
			assert.True(s.t, o.CancelReason == orders.Terminated || s.lostItsTeam(db, o, c.cameAt), "a punctual payment was refunded: %+v, for %+v", c, o)
		}
	}
	assert.Positive(s.t, inGrace)
	if slices.ContainsFunc(s.periods, func(p period) bool { return p.fault == allRestarted }) {
		assert.Positive(s.t, inHold)
	}
	s.t.Logf("%d payments by the provider: %d accepted in the grace, %d in one of %d holds, %d late, and %d for a campaign that was stopped or a team that could not succeed",
		len(s.ledger.charges), inGrace, inHold, len(all), late, overtaken)
}

// lostItsTeam reports whether an order ended with its team, which the seats that could still be paid at a time could not have saved.
func (s *soak) lostItsTeam(db *database.DB, o orders.Order, at instant.Time) bool {
	if o.TeamID == 0 {
		return false
	}
	team, p := s.nodes[0].Load().Team(o.TeamID), s.nodes[0].Load().Promotion(o.PromotionID)
	if team.FinishedAt < team.ExpiresAt || team.Status == orders.TeamFailed && team.PaidCount == 0 {
		return o.CancelReason == orders.TeamFailure // its last paid member has left
	}
	payable := number(s.t, db, "SELECT COUNT(*) FROM orders WHERE team_id = ? AND payment_id = '' AND finished_at = ? AND (id = ? OR LEAST(deadline, ?) + grace > ?)",
		team.ID, team.FinishedAt, o.ID, p.EndsAt, at+transit)
	return o.FinishedAt == team.FinishedAt && team.PaidCount+int64(payable) < p.Needed(team.Size)
}
