package reports

import (
	"cmp"
	"context"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// Filter has the conditions that orders, payments and refunds share. A zero field selects all.
type Filter struct {
	PromotionID                                       int64
	MerchantID, BuyerID, OrderNo, PaymentID, Currency string
	// Period limits when an order was placed, a payment received, or a refund first requested.
	Period
}

// Period is the times in [From, To). A zero time sets no bound.
type Period struct{ From, To instant.Time }

func (p Period) bounded() bool { return p != Period{} }

func (p Period) of(q *gorm.DB, column string) *gorm.DB {
	if p.From != 0 {
		q = q.Where(column+" >= ?", p.From)
	}
	if p.To != 0 {
		q = q.Where(column+" < ?", p.To)
	}
	return q
}

// narrow keeps the rows that the actor sees, and that have the campaign, the currency and the merchant of the filter.
func (f Filter) narrow(q *gorm.DB, by promotion.Actor) *gorm.DB {
	if f.PromotionID != 0 {
		q = q.Where("promotion_id = ?", f.PromotionID)
	}
	if f.Currency != "" {
		q = q.Where("currency = ?", f.Currency)
	}
	switch merchantID := cmp.Or(f.MerchantID, by.MerchantID); {
	case !by.Sees(merchantID):
		return q.Where("FALSE")
	case merchantID != "":
		return q.Where("merchant_id = ?", merchantID)
	}
	return q
}

func (f Filter) oneMerchant(by promotion.Actor) bool {
	return f.MerchantID != "" || by.MerchantID != ""
}

// indexChoice is an index, and whether the filter can use it. The index's name leaves out the table's.
type indexChoice struct {
	used  bool
	index string
}

const primary = "" // names the primary key in an indexChoice

// byBestIndex starts a query on the first index that the filter can use. SQLite keeps no statistics,
// so by itself it might choose the index of statuses over that of order numbers.
func byBestIndex(db *gorm.DB, table string, choices ...indexChoice) *gorm.DB {
	for _, c := range choices {
		if c.used && c.index == primary {
			return database.InKeyOrder(db, table)
		} else if c.used {
			return database.ByIndex(db, table, table+"_"+c.index)
		}
	}
	return db.Table(table)
}

// narrowing adds conditions or an order to a query.
type narrowing = func(*gorm.DB) *gorm.DB

var errCursor error = problem.Field("cursor", "must be a next_cursor from this list")

// page returns what narrows a query to one page. With no period, the page is in the order of ids. With a period, it is in the order
// of the column's times, which is the order of the index. The two orders are nearly the same, but not quite.
func (p *Period) page(db *gorm.DB, table, column string, page database.Page) (narrowing, error) {
	if !p.bounded() {
		return page.Of, nil
	}
	var last instant.Time
	if page.After != 0 {
		if err := db.Table(table).Where("id = ?", page.After).Pluck(column, (*int64)(&last)).Error; err != nil || last == 0 {
			return nil, cmp.Or(err, errCursor)
		}
	}
	return p.after(last, gorm.Expr("(?, ?)", last, page.After), page, column, "id"), nil
}

// after returns what narrows a query to one page in the order of columns, starting after the row that has key in them.
// The first column is a time, and last is that row's. after also moves the period's bound to last, so that earlier pages are not scanned again.
func (p *Period) after(last instant.Time, key clause.Expr, page database.Page, columns ...string) narrowing {
	list := strings.Join(columns, ", ")
	order, beyond := list, ">"
	switch {
	case page.Newest:
		order, beyond = strings.Join(columns, " DESC, ")+" DESC", "<"
		if last != 0 {
			p.To = min(cmp.Or(p.To, last+1), last+1)
		}
	case last != 0:
		p.From = max(p.From, last)
	}
	return func(q *gorm.DB) *gorm.DB {
		if last != 0 {
			q = q.Where("("+list+") "+beyond+" ?", key)
		}
		return q.Order(order).Limit(page.Limit)
	}
}

// Selection is an [OrderFilter], a [PaymentFilter] or a [RefundFilter].
type Selection interface {
	of(db *gorm.DB, by promotion.Actor) *gorm.DB
}

// Exceeds reports whether more than n rows match, of those that the actor sees.
func (s *Service) Exceeds(ctx context.Context, by promotion.Actor, f Selection, n int) (bool, error) {
	var next []int
	err := f.of(s.db.WithContext(ctx), by).Select("1").Offset(n).Limit(1).Find(&next).Error
	return len(next) > 0, err
}

func directed[T any](backwards bool, compare func(a, b T) int) func(a, b T) int {
	if backwards {
		return func(a, b T) int { return compare(b, a) }
	}
	return compare
}
