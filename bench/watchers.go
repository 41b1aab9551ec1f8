package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/live"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/promotion"
)

const (
	watcherCount = 20
	// slice is how often a browser asks for the live page, and also how long a node serves the same figures.
	// So a watched slice has one refresh by each watcher, and one read of the figures.
	slice = 3 * time.Second
)

// watchers has a crowd buy without a pause, while twenty watchers of the live page come and go.
// The slices go off, on, on, off, so that a drift in the machine's speed falls on both kinds alike.
func watchers(ctx context.Context, t *trial) (sample, error) {
	m, err := t.openBusyDay(ctx)
	if err != nil {
		return nil, err
	}
	a, err := t.newAudience(ctx)
	if err != nil {
		return nil, err
	}
	if err := a.refresh(ctx, 0); err != nil {
		return nil, err
	}
	got, buy := sample{firstRefresh: a.took[0]}, t.paying(ctx, m)
	a.took = nil
	var paid atomic.Int64
	var rates [2][]float64 // unwatched, and watched
	_, _, err = rush(crowdOfBuyers, func() error { defer paid.Add(1); return buy() }, func() error {
		var refreshes errgroup.Group
		err := sleepUntil(ctx, time.Now().Add(slice))
		for i := 0; i < 4*max(t.size(6), 1) && err == nil; i++ {
			watched, began, before := (i+1)/2%2, time.Now(), paid.Load()
			if watched == 1 {
				err = a.watch(ctx, &refreshes, began.Add(slice))
			}
			err = errors.Join(err, sleepUntil(ctx, began.Add(slice)))
			rates[watched] = append(rates[watched], float64(paid.Load()-before)/time.Since(began).Seconds())
		}
		return errors.Join(err, refreshes.Wait())
	})
	if err != nil {
		return nil, err
	}
	got[paidUnwatched], got[paidWatched] = mean(rates[0]), mean(rates[1])
	got[watchersCost] = 100 * (1 - got[paidWatched]/got[paidUnwatched])
	got[refreshP50], got[refreshP99] = percentile(a.took, 0.5), percentile(a.took, 0.99)
	return got, t.requireTrueFigures(ctx, a.zone)
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}

// openBusyDay opens 5,000 flash sales of 50 merchants, with a million paid orders in the last ten hours. Each campaign's first order goes through the API.
func (t *trial) openBusyDay(ctx context.Context) (m mall, err error) {
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	const merchants = 50
	sheet := []byte("merchant_id,name,kind,sku,price,ends_at\n")
	for i := range max(t.size(5000), merchants) {
		sheet = fmt.Appendf(sheet, "m-%d,Double 11 tea %d,flash_sale,TEA-%[2]d,9.90,%s\n", i%merchants, i, tomorrow())
	}
	imported, err := ask[struct{ Items []campaign }](ctx, t.api, "POST /promotions/import", sheet)
	if err != nil {
		return nil, err
	}
	var buyers errgroup.Group
	buyers.SetLimit(crowdOfBuyers)
	for i, c := range imported.Items {
		o := offer{campaign: c.ID, kind: promotion.FlashSale}
		o.SKU = fmt.Sprint("TEA-", i)
		m = append(m, o)
		buyers.Go(t.paying(ctx, mall{o}))
	}
	if err := buyers.Wait(); err != nil {
		return nil, err
	}
	const copies = 200
	numbered := func(column string) string { return "CONCAT('~', LPAD(@copy, 3, '0'), " + column + ")" }
	earlier := func(column string) string {
		return fmt.Sprintf("%s - (%d - @copy) * %d", column, copies, 10*instant.Hour/copies)
	}
	id := func(column string) string { return fmt.Sprintf("%s + @copy * %d", column, 10*len(m)) }
	err = copyAll(ctx, t.db, copies,
		copying{"orders", "TRUE", map[string]string{
			"id": id("id"), "order_no": numbered("order_no"), "buyer_id": numbered("buyer_id"), "payment_id": numbered("payment_id"),
			"created_at": earlier("created_at"), "paid_at": earlier("paid_at"), "finished_at": earlier("finished_at"), "timeout_task": "0",
		}},
		copying{"payments", "TRUE", map[string]string{"id": numbered("id"), "order_id": id("order_id"), "received_at": earlier("received_at")}})
	return m, errors.Join(err, t.awaitFeed(ctx))
}

// audience is the watchers: ten of ops, and ten merchants. They are in a zone where it is about noon.
type audience struct {
	api     client
	zone    string
	signIns []string
	turn    int

	mu   sync.Mutex
	took []float64
}

func (t *trial) newAudience(ctx context.Context) (*audience, error) {
	a := &audience{api: t.api, zone: fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)}
	users := auth.Users{DB: t.db, Now: time.Now, Cost: 4}
	for i := range watcherCount {
		who := auth.Identity{Name: fmt.Sprint("watcher-", i), Role: auth.Ops}
		if i%2 == 1 {
			who.Role, who.MerchantID = auth.Merchant, fmt.Sprint("m-", i)
		}
		if _, err := users.Create(ctx, who, adminKey); err != nil {
			return nil, err
		}
		token, err := users.SignIn(ctx, auth.Attempt{Name: who.Name, Password: adminKey})
		if err != nil {
			return nil, err
		}
		a.signIns = append(a.signIns, token)
	}
	return a, nil
}

// watch has the watchers take turns to refresh, at an even pace, until a time.
func (a *audience) watch(ctx context.Context, refreshes *errgroup.Group, until time.Time) error {
	for due := time.Now(); due.Before(until); due = due.Add(slice / watcherCount) {
		if err := sleepUntil(ctx, due); err != nil {
			return err
		}
		watcher := a.turn % watcherCount
		a.turn++
		refreshes.Go(func() error { return a.refresh(ctx, watcher) })
	}
	return nil
}

func (a *audience) refresh(ctx context.Context, watcher int) error {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+a.api.addr+"/", nil)
	if err != nil {
		return err
	}
	r.Header.Set("Cookie", "pintuan_sign_in="+a.signIns[watcher]+"; pintuan_zone="+a.zone)
	began := time.Now()
	response, err := a.api.http.Do(r)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if !bytes.Contains(page, []byte(`id="amount"`)) {
		return errors.Join(err, fmt.Errorf("the live page has no amount: %d", response.StatusCode))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.took = append(a.took, milliseconds(time.Since(began)))
	return err
}

// requireTrueFigures requires that the figures which the node has kept through the rush are the ledger's.
func (t *trial) requireTrueFigures(ctx context.Context, zone string) error {
	if err := sleepUntil(ctx, time.Now().Add(slice)); err != nil {
		return err
	}
	board, boardErr := ask[live.Board](ctx, t.api, "GET /live?time_zone="+url.QueryEscape(zone), nil)
	ledger, ledgerErr := ask[struct{ Items []reports.Balance }](ctx, t.api, "GET /ledger", nil)
	if err := errors.Join(boardErr, ledgerErr); err != nil {
		return err
	}
	if shown, received := board.Currencies[0].Amount, ledger.Items[0].Received; shown != received {
		return fmt.Errorf("the live page shows %d, but the ledger has %d", shown, received)
	}
	return nil
}
