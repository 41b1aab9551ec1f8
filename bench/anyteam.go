package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// anyTeam has buyers ask for any team: first in a group-buy that has 100 forming teams, and then in one that has 100,000.
func anyTeam(ctx context.Context, t *trial) (sample, error) {
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	few, err := t.rushAnyTeam(ctx, "few", 100)
	if err != nil {
		return nil, err
	}
	got, err := t.rushAnyTeam(ctx, "many", t.size(100_000))
	if err != nil {
		return nil, err
	}
	got[paidAmongFew], got[ordersAmongFew], got[searchesAmongFew] = few[paidRate], few[orderRate], few[searchRate]
	return got, t.sound(ctx)
}

// rushAnyTeam opens a group-buy with some forming teams. Its buyers first only find seats, and then order and pay as those of [hot] do.
func (t *trial) rushAnyTeam(ctx context.Context, merchant string, teams int) (sample, error) {
	p, err := t.fill(ctx, merchant, teams, true)
	if err != nil {
		return nil, err
	}
	o := offerOf(p)
	o.anyTeam = true

	// Orders fill 100 teams in a moment. A dry run finds a seat and takes none, so the number of teams stays as it is.
	searching := func() error {
		return t.shop.post(ctx, "/carts?dry_run=true", fmt.Appendf(nil, `{"orders":[%s]}`, o.checkout(newID(), "0")), http.StatusOK, func(reply []byte) bool {
			return valueOf("team_id", reply) != "0"
		})
	}
	if err := t.warmUp(ctx, buyers, searching); err != nil {
		return nil, err
	}
	searches, err := t.meteredRush(ctx, merchant+"-searches", searchRate, buyers, searching, 2*time.Second)
	if err != nil {
		return nil, err
	}
	unpaid, err := t.meteredRush(ctx, merchant+"-orders", orderRate, buyers, func() error { _, err := t.place(ctx, o); return err }, 3*time.Second)
	if err != nil {
		return nil, err
	}
	got, err := t.meteredRush(ctx, merchant, paidRate, buyers, t.paying(ctx, mall{o}), 5*time.Second)
	if err != nil {
		return nil, err
	}
	got[searchRate], got[orderRate] = searches[searchRate], unpaid[orderRate]
	return got, nil
}
