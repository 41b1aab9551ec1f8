package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"net/http"
	"time"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/promotion"
)

// history is a database full of orders, which all the runs of a scenario share.
// Campaign 1 is the merchant "flash"'s flash sale, and campaign 2 is the merchant "teams"'s group-buy.
type history struct {
	*trial
	// keys are by the name of their merchant. The merchant "idle" has nothing, and the key "" is the admin's.
	keys map[string]string
}

// tenOrders is how many orders of a history go through the API. The rest are copies of those.
const tenOrders = 10

// newHistory makes a history of n orders, and leaves its node stopped.
func (l *lab) newHistory(ctx context.Context, n int) (*history, error) {
	l.trials++
	h := &history{&trial{lab: l, entrant: ours("memory"), name: fmt.Sprintf("trial%d", l.trials)}, map[string]string{"": adminKey}}
	defer l.onClose(func() error { h.close(); return nil }) // once the server has started, so that this is undone before that
	began := time.Now()
	if err := h.begin(ctx); err != nil {
		return nil, err
	}
	for _, merchant := range []string{"flash", "teams", "idle"} {
		key, err := ask[auth.Key](ctx, h.api, "POST /keys", auth.Identity{Name: merchant, Role: auth.Merchant, MerchantID: merchant})
		if err != nil {
			return nil, err
		}
		h.keys[merchant] = key.Secret
	}
	if err := h.placeTen(ctx); err != nil {
		return nil, err
	}
	if err := errors.Join(h.awaitFeed(ctx), h.process.stop()); err != nil {
		return nil, err
	}
	err := h.multiply(ctx, max(n/tenOrders, 1))
	log.Printf("a history of %d orders took %.0f s", n, time.Since(began).Seconds())
	return h, err
}

// placeTen has ten buyers order. Each order's number, buyer and payment are its id, in ten digits.
func (h *history) placeTen(ctx context.Context) error {
	flash, flashErr := h.sell(ctx, promotion.FlashSale, "flash")
	teams, teamsErr := h.sell(ctx, promotion.GroupBuy, "teams")
	if err := errors.Join(flashErr, teamsErr); err != nil {
		return err
	}
	for i, o := range [tenOrders]struct {
		campaign, joins int64
		pays, cancels   bool
	}{
		{flash.ID, 0, true, false}, {flash.ID, 0, true, false}, {flash.ID, 0, true, false}, {flash.ID, 0, true, false}, {flash.ID, 0, false, true},
		{teams.ID, 0, true, false}, {teams.ID, 1, true, false}, {teams.ID, 1, true, false}, // a team that succeeds
		{teams.ID, 0, true, false}, // one that is forming
		{teams.ID, 0, true, true},  // one that fails, with a refund
	} {
		number := fmt.Sprintf("%010d", i+1)
		err := h.shop.post(ctx, "/orders", fmt.Appendf(nil, `{"order_no":%q,"buyer_id":%[1]q,"promotion_id":%d,"team_id":%d,"sku":%q,"quantity":1}`,
			number, o.campaign, o.joins, sku), http.StatusCreated, says(number))
		if err == nil && o.pays {
			err = h.shop.post(ctx, "/orders/"+number+"/payments", fmt.Appendf(nil, `{"payment_id":%q,"amount":%d}`, number, price), http.StatusOK, accepted)
		}
		if err == nil && o.cancels {
			err = h.shop.post(ctx, "/orders/"+number+"/cancel", nil, http.StatusOK, says("CANCELLED"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// multiply copies the ten orders, with their teams, payments, refund and events, until there are n tens. Each ten is a millisecond after the last.
func (h *history) multiply(ctx context.Context, n int) error {
	db := h.db.WithContext(ctx)
	var events int64
	if err := db.Raw("SELECT GREATEST(MAX(id), MAX(seq)) FROM events").Scan(&events).Error; err != nil {
		return err
	}
	// plus moves a column on by a step for each copy, unless it is 0.
	plus := func(column string, step int64) string {
		return fmt.Sprintf("IF(%s = 0, 0, %[1]s + @copy * %d)", column, step)
	}
	number := func(column string) string {
		return fmt.Sprintf("IF(%s = '', '', LPAD(CAST(%[1]s AS UNSIGNED) + @copy * %d, 10, '0'))", column, tenOrders)
	}
	const teams = 3
	with := func(own map[string]string) map[string]string {
		changed := map[string]string{"team_id": plus("team_id", teams), "order_id": plus("order_id", tenOrders), "timeout_task": plus("timeout_task", tenOrders)}
		for _, column := range []string{"order_no", "buyer_id", "payment_id"} {
			changed[column] = number(column)
		}
		for _, column := range []string{"created_at", "paid_at", "received_at", "finished_at", "occurred_at", "deadline"} {
			changed[column] = plus(column, 1)
		}
		maps.Copy(changed, own)
		return changed
	}
	err := copyAll(ctx, h.db, n,
		copying{"events", "order_no <> '' OR team_id > 0", with(map[string]string{
			"id": plus("id", events), "seq": plus("seq", events), "refund": plus("refund", 1),
			"team_id": fmt.Sprintf("IF(team_id > 0, %s, -1 - CAST(CRC32(%s) AS SIGNED))", plus("team_id", teams), number("order_no")),
		})},
		copying{"orders", "TRUE", with(map[string]string{"id": plus("id", tenOrders)})},
		copying{"payments", "TRUE", with(map[string]string{"id": number("id")})},
		copying{"teams", "TRUE", with(map[string]string{"id": plus("id", teams)})},
		copying{"refunds", "TRUE", with(map[string]string{"id": plus("id", 1)})})
	const marksMigration = 16 // It makes the feed's marks for the stored events, and any migration is safe to run again.
	return errors.Join(err,
		h.multiplyStock(ctx, n, 1, 2),
		db.Exec("UPDATE counters SET value = (SELECT MAX(seq) FROM events) WHERE name = 'events'").Error,
		db.Exec("DELETE FROM migrations WHERE version_id >= ?", marksMigration).Error,
		h.db.Migrate(ctx))
}
