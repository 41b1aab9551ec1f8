package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// sale opens campaigns while buyers rush one SKU and another campaign's unpaid
// orders, all due at one instant, time out.
func sale(ctx context.Context, t *trial) (sample, error) {
	n, span := t.size(100_000), t.span(20*time.Second)
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	stale, err := t.fill(ctx, "full", n, false)
	if err != nil {
		return nil, err
	}
	selling, err := t.sell(ctx, promotion.GroupBuy, "hot")
	if err != nil {
		return nil, err
	}
	var campaigns []campaign
	zero, err := t.ahead(ctx, n, func(zero time.Time) (err error) {
		if campaigns, err = t.create(ctx, zero, t.bystanders(span)); err != nil {
			return err
		}
		if err := t.timeOutAt(ctx, zero, n); err != nil {
			return err
		}
		if _, err := t.startNode(ctx); err != nil { // to read the tasks that were added behind its back
			return err
		}
		return t.quiet(ctx)
	})
	if err != nil {
		return nil, err
	}

	var left int64
	var ended time.Time
	_, rate, err := rush(buyers, t.buying(ctx, selling, http.StatusCreated), func() error {
		return until(ctx, 100*time.Millisecond, func() (_ bool, err error) {
			left, err = t.taken(ctx, stale)
			ended = time.Now()
			return left == 0 || ended.Sub(zero) > span, err
		})
	})
	if err != nil {
		return nil, err
	}
	got, err := t.observe(ctx, dueBy(ended, campaigns))
	if err != nil {
		return nil, err
	}
	got[orderRate], got[timeoutRate] = rate, float64(int64(n)-left)/ended.Sub(zero).Seconds()
	return got, t.sound(ctx)
}

// timeOutAt moves the ends of the graces of the n orders that [trial.fill] made, with their tasks.
func (t *trial) timeOutAt(ctx context.Context, deadline time.Time, n int) error {
	const perTask = 10 // about as many as 32 buyers place in one transaction
	db := t.db.WithContext(ctx)
	err := errors.Join(
		t.process.stop(),
		db.Exec("DELETE FROM nodes").Error, // or the time that this takes would be an outage, and hold the timeouts
		db.Exec("UPDATE orders SET deadline = ? - grace, timeout_task = CEIL(id / ?)", instant.Of(deadline), perTask).Error,
		db.Exec("DELETE FROM trigger_tasks WHERE executor = ?", orders.TimeoutExecutor).Error)
	if err != nil {
		return err
	}
	return addTasks(ctx, t.db, (n+perTask-1)/perTask, func(i int) trigger.Task {
		return trigger.Task{Executor: orders.TimeoutExecutor, Key: strconv.Itoa(i + 1), Due: deadline}
	})
}

// settle ends an empty campaign, then one full of forming teams, and opens
// others until the last of those teams has been refunded and the feed shows it.
func settle(ctx context.Context, t *trial) (sample, error) {
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	full, err := t.fill(ctx, "full", t.size(100_000), true)
	if err != nil {
		return nil, err
	}
	empty, err := t.sell(ctx, promotion.GroupBuy, "empty")
	if err != nil {
		return nil, err
	}
	var campaigns []campaign
	offsets := t.bystanders(t.span(time.Minute))
	zero, err := t.ahead(ctx, len(offsets), func(zero time.Time) (err error) {
		campaigns, err = t.create(ctx, zero, offsets)
		return errors.Join(err,
			t.edit(ctx, empty, promotion.Fields{EndsAt: new(instant.Of(zero.Add(-time.Second / 2)))}),
			t.edit(ctx, full, promotion.Fields{EndsAt: new(instant.Of(zero))}),
			t.quiet(ctx))
	})
	if err != nil {
		return nil, err
	}

	err = until(ctx, 100*time.Millisecond, func() (bool, error) {
		left, err := t.taken(ctx, full)
		return left == 0, err
	})
	if err := errors.Join(err, t.awaitFeed(ctx)); err != nil {
		return nil, err
	}
	ended := time.Now()
	closes, err := t.process.await(ctx, promotion.CloseExecutor, strconv.FormatInt(full.ID, 10), strconv.FormatInt(empty.ID, 10))
	if err != nil {
		return nil, err
	}
	got, err := t.observe(ctx, dueBy(ended, campaigns))
	if err != nil {
		return nil, err
	}
	got[closeFull], got[closeEmpty] = milliseconds(closes[0].Lateness), milliseconds(closes[1].Lateness)
	got[settlement] = ended.Sub(zero).Seconds()
	return got, t.sound(ctx)
}

// bystanders are the offsets of openings at the steady scenario's pace, from the very start of the work.
func (t *trial) bystanders(span time.Duration) []time.Duration {
	return append(t.scatter(int(50*span.Seconds()), span), 0)
}

// dueBy leaves out the openings that came after the work, since those would flatter the figures.
func dueBy(end time.Time, campaigns []campaign) []campaign {
	return slices.DeleteFunc(campaigns, func(c campaign) bool { return c.StartsAt > instant.Of(end) })
}
