package storefront

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
)

// stockLasts is how long a lookup may show the stock that an earlier one has read.
const stockLasts = instant.Second

// stock is how many units of a SKU were held at a time. The units that a checkout could free by cancelling overdue orders are not held.
type stock struct {
	held   int64
	readAt instant.Time
}

// needsStock reports whether the offer depends on a stock that was read too long ago.
func (l *listing) needsStock(now instant.Time) bool {
	return l.quota > 0 && !l.upcoming(now) && !l.over(now) && (now < l.readAt || now >= l.readAt+stockLasts)
}

// refreshStock reads the stock that is too old in the products' entries.
func (m *memory) refreshStock(ctx context.Context, now instant.Time, products []Product, entries []*entry) error {
	stale := map[orders.GoodsKey]*listing{}
	var ids []int64
	for i, e := range entries {
		for j := range e.listings {
			if l := &e.listings[j]; l.needsStock(now) {
				stale[orders.GoodsKey{PromotionID: l.terms.PromotionID, SKU: products[i].SKU}] = l
				ids = append(ids, l.terms.PromotionID)
			}
		}
	}
	if len(stale) == 0 {
		return nil
	}
	slices.Sort(ids)
	ids = slices.Compact(ids) // Many lookups of a batch may ask for the same products.
	var taken, freed map[orders.GoodsKey]int64
	read := func(db *gorm.DB) (err error) {
		if freed, err = m.orders.OverdueUnits(db, now, ids); err == nil {
			taken, err = readTaken(db, stale)
		}
		return err
	}
	err := read(m.db.WithContext(ctx))
	if err == nil && len(freed) > 0 { // A task may have cancelled those orders between the two queries.
		err = m.db.Snapshot(ctx, read)
	}
	if err != nil {
		return err
	}
	for key, l := range stale {
		l.stock = stock{taken[key] - freed[key], now}
	}
	return nil
}

// readTaken returns the units that are taken of some SKUs. It leaves out the SKUs that have none.
func readTaken(db *gorm.DB, listings map[orders.GoodsKey]*listing) (map[orders.GoodsKey]int64, error) {
	var ids []int64 // A list of ids costs the database far less than a list of pairs.
	var pairs []database.Pair
	for key, l := range listings {
		if l.onlySKU {
			ids = append(ids, key.PromotionID)
		} else {
			pairs = append(pairs, database.Pair{ID: key.PromotionID, Name: key.SKU})
		}
	}
	type goods struct {
		orders.GoodsKey
		Taken int64
	}
	ordered := func() *gorm.DB {
		return database.ByKey(db, "goods").Select("promotion_id, sku, taken").Where("taken > 0")
	}
	ofIDs, err := database.ScanIn[goods](ordered(), "promotion_id", ids)
	if err != nil {
		return nil, err
	}
	ofPairs, err := database.ScanPairs[goods](ordered(), "promotion_id = ? AND sku = ?", pairs)
	taken := make(map[orders.GoodsKey]int64, len(ofIDs)+len(ofPairs))
	for _, g := range slices.Concat(ofIDs, ofPairs) {
		taken[g.GoodsKey] = g.Taken
	}
	return taken, err
}
