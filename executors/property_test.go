package executors_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// campaign is the model of one: what the rules say that it should be by now.
type campaign struct {
	promotion.Promotion
	ordered bool
}

func (c *campaign) over(now instant.Time) bool { return c.State == promotion.Final || now >= c.EndsAt }

// tick does what is due.
func (c *campaign) tick(now instant.Time) {
	switch {
	case c.State == promotion.Final:
	case now >= c.EndsAt:
		c.State, c.ClosedAt = promotion.Final, now
	case now >= c.StartsAt && c.State == promotion.Scheduled:
		c.State, c.OpenedAt = promotion.Selling, now
	}
}

// onTime returns the campaign as a request finds it, however late its task.
func (c *campaign) onTime(now instant.Time) campaign {
	found := *c
	found.tick(now)
	return found
}

// world is a node, the model beside it, and the dice that drive both.
type world struct {
	*apptest.Node
	*rand.Rand
	t         *testing.T
	campaigns []*campaign
	orders    []orders.Order
	payments  map[string]int64
	wakeups   []trigger.Wakeup // of every task so far
}

func TestRandomHistoriesMatchTheModel(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for seed, store := range []string{"sqlite", "mysql", "sqlite"} {
		t.Run(fmt.Sprint("seed ", seed, " on ", store), func(t *testing.T) {
			t.Parallel()
			w := &world{Node: apptest.New(t, testenv.Stores[store](t)), Rand: rand.New(rand.NewPCG(uint64(seed), 11)), t: t, payments: map[string]int64{}}
			w.create()
			steps := []func(){
				w.create, w.move, w.move, w.act, w.remove, w.jump, w.jump, w.jump, w.wake, w.wake, w.wake, w.sweep, w.restart,
				w.order, w.order, w.order, w.order, w.order, w.order, w.pay, w.pay, w.pay, w.pay, w.pay, w.pay, w.cancel,
			}
			for step := range 160 {
				steps[w.IntN(len(steps))]()
				w.compare()
				if step%5 == 0 { // the invariants cost far more than a step, and a breach does not mend itself at once
					w.Sound()
				}
			}
			w.Clock.Advance(time.Hour)
			w.sweep()
			w.compare()
			w.Sound()
			w.auditEvents()
			w.auditMoney()
		})
	}
}

func (w *world) now() instant.Time { return instant.Of(w.Clock.Now()) }

// soon is in whole seconds, so that deadlines often tie with the clock and with each other.
func (w *world) soon(least, most int) instant.Time {
	return w.now() + instant.Time(least+w.IntN(most-least+1))*instant.Second
}

// recent picks one of the last few, since the older have mostly finished.
func recent[T any](w *world, all []T, few int) T { return all[len(all)-1-w.IntN(min(few, len(all)))] }

func (w *world) create() {
	f := apptest.Campaign(w.soon(0, 3), w.soon(4, 60))
	f.TeamSize, f.TeamTTLSeconds, f.PayTimeoutSeconds = new(2+w.Int64N(2)), new(10*w.Int64N(3)), new(1+w.Int64N(8))
	f.VirtualFillMin, f.LimitPerBuyer, f.Goods[0].Quota = new(w.Int64N(3)), new(3*w.Int64N(2)), 6*w.Int64N(3)
	w.campaigns = append(w.campaigns, &campaign{Promotion: w.Create(f)})
}

func (w *world) move() {
	c := recent(w, w.campaigns, 3)
	starts, ends := c.StartsAt, c.EndsAt
	if w.IntN(2) == 0 {
		starts = w.soon(0, 5)
	} else {
		ends = w.soon(0, 40)
	}
	found, same := c.onTime(w.now()), starts == c.StartsAt && ends == c.EndsAt
	allowed := same || !c.over(w.now()) && ends > max(starts, w.now()) && (starts == c.StartsAt || found.State == promotion.Scheduled)
	require.Equal(w.t, allowed, w.Edit(w.Promotion(c.ID), promotion.Fields{StartsAt: &starts, EndsAt: &ends}).OK())
	if allowed && !same {
		*c = found
		c.StartsAt, c.EndsAt = starts, ends
		c.tick(w.now())
	}
}

func (w *world) act() {
	stored, now := recent(w, w.campaigns, 3), w.now()
	c := stored.onTime(now)
	action, next := []promotion.Action{promotion.Start, promotion.Pause, promotion.Resume, promotion.Terminate}[w.IntN(4)], c
	switch {
	case c.over(now):
	case action == promotion.Start && c.State == promotion.Scheduled:
		next.State, next.StartsAt, next.OpenedAt = promotion.Selling, now, now
	case action == promotion.Pause && c.State == promotion.Selling:
		next.State = promotion.Paused
	case action == promotion.Resume && c.State == promotion.Paused:
		next.State = promotion.Selling
	case action == promotion.Terminate:
		next.State, next.ClosedAt = promotion.Final, now
	}
	require.Equal(w.t, next.State != c.State, w.Act(c.ID, action).OK())
	if next.State != c.State {
		*stored = next
	}
}

func (w *world) remove() {
	i := w.IntN(len(w.campaigns))
	c := w.campaigns[i].onTime(w.now())
	allowed := c.State == promotion.Scheduled || c.State == promotion.Final && !c.ordered
	require.Equal(w.t, allowed, w.Do(fmt.Sprintf("DELETE /promotions/%d", c.ID)).OK())
	if allowed {
		w.campaigns = slices.Delete(w.campaigns, i, i+1)
		w.create()
	}
}

// jump moves the clock, and loses every wake-up that it passes.
func (w *world) jump() { w.Clock.Set(w.soon(1, 3).Std()) }

func (w *world) restart() { w.Node = w.Peer() }

func (w *world) sweep() {
	require.NoError(w.t, w.Engine.RunDue(w.t.Context()))
	for _, c := range w.campaigns {
		c.tick(w.now())
	}
}

// wake delivers a wake-up that may be on time, early, late or a repeat.
func (w *world) wake() {
	tasks, err := w.Engine.List(w.DB.DB, trigger.Filter{State: trigger.Scheduled})
	require.NoError(w.t, err)
	current := map[int64]bool{}
	for _, task := range tasks {
		current[task.ID] = true
		if task.Executor == promotion.OpenExecutor || task.Executor == promotion.CloseExecutor || w.IntN(2) == 0 {
			w.wakeups = append(w.wakeups, trigger.Wakeup{ID: task.ID, Version: w.Int64N(3), Executor: task.Executor, Key: task.Key})
		}
	}
	for range min(4, len(w.wakeups)) {
		wakeup := recent(w, w.wakeups, 20)
		require.NoError(w.t, w.Engine.Deliver(w.t.Context(), wakeup, wakeup))
		for _, c := range w.campaigns {
			if next := c.NextTask(); current[wakeup.ID] && next.Executor == wakeup.Executor && next.Key == wakeup.Key {
				c.tick(w.now())
			}
		}
	}
}

func (w *world) order() {
	c, now := recent(w, w.campaigns, 3), w.now()
	checkout := apptest.Checkout(c.Promotion, 0)
	checkout.BuyerID, checkout.Quantity = fmt.Sprint(w.IntN(8)), 1+w.Int64N(2)
	if teams := apptest.All[orders.Team](w.Client, fmt.Sprintf("/teams?status=FORMING&promotion_id=%d", c.ID)); len(teams) > 0 && w.IntN(4) > 0 {
		checkout.TeamID = recent(w, teams, 2).ID
	}
	if !c.over(now) {
		c.tick(now) // an order opens a campaign whose task is late
	}
	reply := w.Do("POST /orders", checkout)
	switch code := reply.Problem().Code; {
	case c.over(now):
		require.Equal(w.t, "ended", code)
	case c.State == promotion.Scheduled:
		require.Equal(w.t, "not_started", code)
	case c.State == promotion.Paused:
		require.Equal(w.t, "paused", code)
	case reply.OK():
		c.ordered, w.orders = true, append(w.orders, apptest.Read[orders.Order](reply))
	default:
		require.Contains(w.t, []string{"sold_out", "join_only", "limit_exceeded", "team_full", "team_not_joinable", "already_in_team"}, code)
	}
}

// pay sends a notice that may be late, a repeat, a second payment or of the wrong amount.
func (w *world) pay() {
	if len(w.orders) == 0 {
		return
	}
	o := w.Order(recent(w, w.orders, 2))
	payment := orders.Payment{Amount: o.Amount - w.Int64N(8)/7}
	payment.PaymentID = fmt.Sprint(o.ID, payment.Amount, w.IntN(2))
	_, repeat := w.payments[payment.PaymentID]
	accepted := o.PaymentID == payment.PaymentID || !repeat && o.Status == orders.OrderUnpaid && w.now() < o.PayBy && payment.Amount == o.Amount
	receipt := apptest.Read[orders.Receipt](w.Do("POST /orders/"+o.OrderNo+"/payments", payment))
	require.Equal(w.t, accepted, receipt.Outcome == orders.Accepted)
	w.payments[payment.PaymentID] = payment.Amount
}

func (w *world) cancel() {
	if len(w.orders) > 0 {
		require.Contains(w.t, []string{"", "invalid_transition"}, w.Cancel(recent(w, w.orders, 4)).Problem().Code)
	}
}

func (w *world) compare() {
	summary := func(p promotion.Promotion) string {
		return fmt.Sprint(p.ID, p.State, " window ", p.StartsAt, p.EndsAt, " opened, closed ", p.OpenedAt, p.ClosedAt)
	}
	var want, got []string
	for _, c := range w.campaigns {
		want = append(want, summary(c.Promotion))
	}
	for _, p := range apptest.All[promotion.Promotion](w.Client, "/promotions") {
		got = append(got, summary(p))
	}
	require.Equal(w.t, want, got)
}

// auditEvents requires one opening at most and one close for each campaign, and nothing early.
func (w *world) auditEvents() {
	type happening struct {
		campaign int64
		what     events.Type
	}
	count := map[happening]int{}
	for _, e := range w.Events("") {
		count[happening{e.PromotionID, e.Type}]++
		require.GreaterOrEqual(w.t, e.OccurredAt, e.ScheduledAt)
	}
	for _, c := range w.campaigns {
		require.EqualValues(w.t, min(c.OpenedAt, 1), count[happening{c.ID, events.PromotionOpened}])
		require.Equal(w.t, 1, count[happening{c.ID, events.PromotionClosed}])
	}
}

// auditMoney requires that each payment has been confirmed or refunded, once and in full.
func (w *world) auditMoney() {
	settled, confirmed := map[string]int64{}, 0
	for _, o := range apptest.All[orders.Order](w.Client, "/orders") {
		if o.Status == orders.OrderConfirmed {
			settled[o.PaymentID] += o.Amount
			confirmed++
		} else {
			require.Equal(w.t, orders.OrderCancelled, o.Status)
		}
	}
	for _, r := range apptest.All[orders.Refund](w.Client, "/refunds") {
		settled[r.PaymentID] += r.Amount
	}
	require.Equal(w.t, w.payments, settled)
	require.True(w.t, 0 < confirmed && confirmed < len(settled), "the history must have both outcomes")
}
