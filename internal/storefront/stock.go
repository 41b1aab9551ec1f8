package storefront

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// stockLasts is how long a lookup may show the stock that an earlier one has read.
const stockLasts = instant.Second

// stock is a SKU's units that were taken at a time, and its group-buy's stock as a whole.
// It counts the overdue orders as cancelled, because a checkout would cancel them.
type stock struct {
	taken  int64
	teams  promotion.TeamStock
	readAt instant.Time
}

// storedStock is what a query reads with stockColumns.
type storedStock struct {
	Taken, UnitsLeft, HeldUnits, FreeSeats int64
	Unlimited                              bool
}

const stockColumns = "taken, " + orders.TeamStockColumns

func (s storedStock) after(freed orders.Freed, key orders.GoodsKey, now instant.Time) stock {
	teams := promotion.TeamStock{Unlimited: s.Unlimited, UnitsLeft: s.UnitsLeft, HeldUnits: s.HeldUnits, FreeSeats: s.FreeSeats}
	teams.Add(freed.TeamStock[key.PromotionID])
	return stock{s.Taken - freed.Units[key], teams, now}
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
	var stored map[orders.GoodsKey]storedStock
	var freed orders.Freed
	read := func(db *gorm.DB) (err error) {
		if freed, err = m.orders.Overdue(db, now, ids); err == nil {
			stored, err = readStock(db, stale)
		}
		return err
	}
	err := read(m.db.WithContext(ctx))
	if err == nil && len(freed.Units) > 0 { // A task may have cancelled those orders between the two queries.
		err = m.db.Snapshot(ctx, read)
	}
	if err != nil {
		return err
	}
	for key, l := range stale {
		l.stock = stored[key].after(freed, key, now)
	}
	return nil
}

// readStock returns the stock of some SKUs. It leaves out a flash sale's SKU that has no unit taken.
func readStock(db *gorm.DB, listings map[orders.GoodsKey]*listing) (map[orders.GoodsKey]storedStock, error) {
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
		Stock storedStock `gorm:"embedded"`
	}
	ordered := func() *gorm.DB {
		return database.ByKey(db, "goods").Select("promotion_id, sku, " + stockColumns).Joins(orders.JoinTeamStock).Where("taken > 0 OR team_stock.id IS NOT NULL")
	}
	ofIDs, err := database.ScanIn[goods](ordered(), "promotion_id", ids)
	if err != nil {
		return nil, err
	}
	ofPairs, err := database.ScanPairs[goods](ordered(), "promotion_id = ? AND sku = ?", pairs)
	stored := make(map[orders.GoodsKey]storedStock, len(ofIDs)+len(ofPairs))
	for _, g := range slices.Concat(ofIDs, ofPairs) {
		stored[g.GoodsKey] = g.Stock
	}
	return stored, err
}
