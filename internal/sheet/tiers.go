package sheet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/promotion"
)

// tierColumn names the column of a field of tier n of [promotion.Tiers]. People count the SKU's own price as tier 1.
func tierColumn(n int, field string) string { return fmt.Sprintf("tier%d_%s", n+2, field) }

// tierColumns has the columns of each tier after the first.
var tierColumns = func() (all [promotion.MaxTiers]struct{ size, price, leaderPrice column }) {
	for n := range all {
		all[n].size, all[n].price, all[n].leaderPrice = named(tierColumn(n, "team_size")), named(tierColumn(n, "price")), named(tierColumn(n, "leader_price"))
	}
	return all
}()

// tier is one of a campaign's tiers after the first. n is its index in tierColumns, which counts any empty tiers before it.
type tier struct {
	n        int
	teamSize int64
}

// tiers reads the sizes of a campaign's tiers, which all its rows share. If the sheet lacks a size's column, the stored size stays.
func (v *cellReader) tiers(c campaign, old []promotion.Goods) (all []tier) {
	for n, cols := range tierColumns {
		size := commonValue(v.table, c, cols.size, func(e *entry) *int64 { return read(v, e, cols.size, v.count) })
		if !v.has(cols.size) && len(old) > 0 && n < len(old[0].Tiers) {
			size = &old[0].Tiers[n].TeamSize
		}
		priced := slices.IndexFunc(c, func(e *entry) bool { return e.filled(cols.price) || e.filled(cols.leaderPrice) })
		if size != nil {
			all = append(all, tier{n, *size})
		} else if priced >= 0 && !c.refused(cols.size) {
			v.reject(c[priced], cols.size, problem.Value("is required, since the tier has a price: to remove a tier, empty its prices too"))
		}
	}
	return all
}

// tierPrices reads a SKU's prices in each of the tiers. If the sheet lacks a column, the price in had stays.
func (v *cellReader) tierPrices(e *entry, tiers []tier, had promotion.Tiers, currencyCode string) (all promotion.Tiers) {
	for _, t := range tiers {
		var was promotion.Tier
		if t.n < len(had) {
			was = had[t.n]
		}
		all = append(all, promotion.Tier{
			TeamSize:    t.teamSize,
			Price:       v.requiredPrice(e, tierColumns[t.n].price, was.Price, currencyCode),
			LeaderPrice: v.leaderPrice(e, tierColumns[t.n].leaderPrice, was.LeaderPrice, currencyCode),
		})
	}
	return all
}

// leaderPrice returns nil if the cell is empty or says that there is no such price. If the sheet lacks the column, it returns had.
func (v *cellReader) leaderPrice(e *entry, col column, had *int64, currencyCode string) *int64 {
	switch text := parse.Plain(e.cells[col].Text); {
	case !v.has(col):
		return had
	case text == "none", text == "无":
		return nil
	case text == "free", text == "免单", text == "免费":
		return new(int64(0))
	case slices.Contains(nothing, text): // The accounting format shows 0 as a dash.
		v.reject(e, col, problem.Value("could mean free or no leader's price: write 0 for free, or leave it empty"))
		return nil
	}
	price := v.readPrice(e, col, currencyCode)
	if price != nil && *price == 0 && *cmp.Or(had, new(int64(-1))) != 0 {
		v.warnOnce(e.number, col, warning("free_leader", "is 0, so a leader gets one unit free: for no leader's price, leave it empty, here and below"))
	}
	return price
}
