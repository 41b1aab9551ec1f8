package orders

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// rowKind is a kind of row that a request may have to wait for. The kinds are in the order of their locks.
type rowKind int

const (
	unopenedRow rowKind = iota + 1 // a campaign, which is locked exclusively to open it
	campaignRow                    // a campaign and its platform sale, which are shared
	teamRow
	orderRow
	teamStockRow
	goodsRow
)

var tables = map[rowKind]string{unopenedRow: "promotions", campaignRow: "promotions", teamRow: "teams", orderRow: "orders", teamStockRow: "team_stock"}

// row names a row by its id. A row of goods is named by its campaign's id and its SKU.
type row struct {
	kind rowKind
	database.Pair
}

func (k rowKind) of(id int64) row { return row{k, database.Pair{ID: id}} }

func (r row) compare(other row) int {
	return cmp.Or(cmp.Compare(r.kind, other.kind), r.Compare(other.Pair))
}

// busyRows are the rows that a transaction has skipped, because other transactions have locked them.
type busyRows map[row]bool

// among returns those of the rows that are busy, or nil if none is.
func (b busyRows) among(rows ...row) (busy []row) {
	for _, r := range rows {
		if b[r] {
			busy = append(busy, r)
		}
	}
	return busy
}

// noteSkipped adds to busy the rows that exist, although a read that skips locked rows has not returned them.
// It sends no query if that read has returned all that it was asked for.
func noteSkipped[T any](tx *gorm.DB, busy busyRows, kind rowKind, asked []int64, got map[int64]*T) error {
	missing := slices.DeleteFunc(slices.Clone(asked), func(id int64) bool { return got[id] != nil })
	skipped, err := database.FindIn[int64](tx.Table(tables[kind]).Select("id"), "id", missing)
	for _, id := range skipped {
		busy[kind.of(id)] = true
	}
	return err
}

// await locks rows in the order given, and waits for those that are busy.
func await(tx *gorm.DB, rows []row) (err error) {
	for _, r := range rows {
		switch r.kind {
		case campaignRow:
			_, err = lockCampaigns(tx, []int64{r.ID}, true)
		case goodsRow:
			err = database.Exclusive.Rows(tx, "goods").Where(oneSKU, r.ID, r.Name).Pluck("taken", new([]int64)).Error
		default:
			err = database.Exclusive.Rows(tx, tables[r.kind]).Where("id = ?", r.ID).Pluck("id", new([]int64)).Error
		}
		if err != nil {
			return err
		}
	}
	return nil
}
