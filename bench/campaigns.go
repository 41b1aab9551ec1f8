package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/promotion"
)

type campaign struct {
	ID       int64        `json:"id"`
	StartsAt instant.Time `json:"starts_at"`
}

func (c campaign) key() string { return strconv.FormatInt(c.ID, 10) }

// scatter gives n offsets at random over a span, the same for every entrant of a run.
func (t *trial) scatter(n int, span time.Duration) []time.Duration {
	random, offsets := rand.New(rand.NewPCG(1111, uint64(t.run))), make([]time.Duration, n)
	for i := range offsets {
		offsets[i] = time.Duration(random.Int64N(int64(span)))
	}
	return offsets
}

// create imports group-buys that start at offsets from zero.
func (t *trial) create(ctx context.Context, zero time.Time, offsets []time.Duration) ([]campaign, error) {
	return t.importRows(ctx, zero, len(offsets), "starts_at,ends_at,team_size,team_ttl_seconds", func(i int) string {
		starts := instant.Of(zero.Add(offsets[i]))
		return fmt.Sprintf("%s,%s,%d,%d", starts, starts+24*instant.Hour, teamSize, teamTTL)
	})
}

const rowsInSheet = 2000

// product is the one SKU of the ith campaign that has been imported. Each sheet is a merchant's.
func (t *trial) product(i int) storefront.Product {
	return storefront.Product{MerchantID: fmt.Sprint(t.name, "-", i/rowsInSheet), SKU: fmt.Sprint("TEA-", i)}
}

// importRows imports n campaigns before zero, with some columns besides their names and goods.
func (t *trial) importRows(ctx context.Context, zero time.Time, n int, columns string, cells func(i int) string) ([]campaign, error) {
	campaigns := make([]campaign, n)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2)
	for first := 0; first < n; first += rowsInSheet {
		group.Go(func() error {
			if time.Now().After(zero) {
				return errOverran
			}
			sheet := []byte("name,sku,price,list_price,quota," + columns + "\n")
			for i := first; i < min(first+rowsInSheet, n); i++ {
				sheet = fmt.Appendf(sheet, "Double 11 tea %d,%s,9.90,15.00,1000,%s\n", i, t.product(i).SKU, cells(i))
			}
			reply, err := ask[struct{ Items []campaign }](ctx, t.api, "POST /promotions/import?merchant_id="+t.product(first).MerchantID, sheet)
			copy(campaigns[first:], reply.Items)
			return err
		})
	}
	return campaigns, group.Wait()
}

// quiet waits until the feed and the broker have caught up with the set-up.
func (t *trial) quiet(ctx context.Context) error {
	armed := int64(-1)
	return errors.Join(t.awaitFeed(ctx), until(ctx, 250*time.Millisecond, func() (bool, error) {
		used, err := t.process.usage(ctx)
		still := used.Armed == armed
		armed = used.Armed
		return still, err
	}))
}

// setUp is a kind of preparation, to remember its length by.
type setUp struct{ scenario, contender, database string }

// ahead has prepare set some rows up for a whole second, by which it will have
// been done for a while, and returns shortly before that second.
func (t *trial) ahead(ctx context.Context, rows int, prepare func(zero time.Time) error) (time.Time, error) {
	kind, notice := setUp{t.scenario, t.Contender, t.Database}, max(peers[t.Contender].notice, 2*time.Second)
	guess := time.Second + time.Duration(rows)*t.flags.Pace
	if _, isPeer := peers[t.Contender]; isPeer { // which has its own scheduling to do
		guess += guess / 2
	}
	if known, ok := t.setUps[kind]; ok {
		guess = known + known/4
	}
	began := time.Now()
	zero := began.Add(guess + notice + time.Second).Truncate(time.Second)
	err := prepare(zero)
	t.setUps[kind] = time.Since(began)
	switch {
	case errors.Is(err, errOverran): // it broke off, and would have taken longer
		t.setUps[kind] *= 2
		return zero, err
	case err != nil:
		return zero, err
	case time.Until(zero) < notice*3/4:
		return zero, errOverran
	}
	if err := sleepUntil(ctx, zero.Add(-time.Second)); err != nil {
		return zero, err
	}
	return zero, t.profile(ctx)
}

// observe waits for campaigns to open, audits them, and sums up their lateness.
func (t *trial) observe(ctx context.Context, campaigns []campaign) (sample, error) {
	keys := make([]string, len(campaigns))
	for i, c := range campaigns {
		keys[i] = c.key()
	}
	firings, err := t.process.await(ctx, promotion.OpenExecutor, keys...)
	if err != nil {
		return nil, err
	}
	used, err := t.process.usage(ctx)
	if err != nil {
		return nil, err
	}
	got := summarize(firings)
	got[peakMemory] = used.PeakMB
	got[early], err = openedOnce(ctx, t.db, campaigns)
	return got, err
}

func summarize(firings []Firing) sample {
	got, late := sample{openings: float64(len(firings)), swept: 0}, make([]float64, len(firings))
	for i, f := range firings {
		late[i] = milliseconds(f.Lateness)
		if f.Swept {
			got[swept]++
		}
	}
	got[p50], got[p99], got[last] = percentile(late, 0.5), percentile(late, 0.99), percentile(late, 1)
	return got
}

// percentile sorts some values, and returns the least that a share of them do not exceed.
func percentile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[int(math.Ceil(share*float64(len(values))))-1]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// openedOnce requires of the database that each campaign is selling, and has opened
// once. It counts those that did so before their time.
func openedOnce(ctx context.Context, db *database.DB, campaigns []campaign) (early float64, err error) {
	ids := make([]int64, len(campaigns))
	for i, c := range campaigns {
		ids[i] = c.ID
	}
	type opening struct {
		ID, Openings       int64
		Status             string
		StartsAt, OpenedAt instant.Time
	}
	found, err := database.FindIn[opening](db.WithContext(ctx).Table("promotions").Select(`id, status, starts_at, opened_at,
		(SELECT COUNT(*) FROM events WHERE promotion_id = promotions.id AND type = ?) AS openings`, events.PromotionOpened), "id", ids)
	if err != nil {
		return 0, err
	}
	if len(found) != len(ids) {
		return 0, fmt.Errorf("the database has %d of %d campaigns", len(found), len(ids))
	}
	for _, c := range found {
		if c.Openings != 1 || c.Status != promotion.Selling.Status {
			return 0, fmt.Errorf("campaign %d is %s, and has opened %d times", c.ID, c.Status, c.Openings)
		}
		if c.OpenedAt < c.StartsAt {
			early++
		}
	}
	return early, nil
}
