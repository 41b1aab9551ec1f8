package reports

import (
	"cmp"
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// EntryKind says whether an entry adds to what its merchant is owed, or takes from it.
type EntryKind string

// A sale is a confirmed order, and a return is an after-sale refund.
const (
	SaleEntry   EntryKind = "sale"
	ReturnEntry EntryKind = "return"
)

// StatementEntry is one of the rows that a [Statement] sums.
type StatementEntry struct {
	MerchantID string       `json:"merchant_id"`
	Currency   string       `json:"currency"`
	BookedAt   instant.Time `json:"booked_at" doc:"When the order was confirmed or the return requested. If that period was final already, it is the start of the next."`
	Kind       EntryKind    `json:"kind" enum:"sale,return"`
	OrderNo    string       `json:"order_no"`
	RefundNo   string       `json:"refund_no,omitempty" doc:"Of a return."`
	Amount     int64        `json:"amount" doc:"It counts in sales, or in returns."`
	Subsidy    int64        `json:"subsidy" doc:"It counts in subsidy, or in subsidy_returned."`

	RefundID int64 `json:"-"`
	OrderID  int64 `json:"-"`
}

const entryCursor = "%d %d %d"

// Cursor is the entry's place in a list.
func (e StatementEntry) Cursor() string {
	return writeCursor(entryCursor, e.BookedAt, e.RefundID, e.OrderID)
}

// EntryFilter selects the entries of one line of a statement. It needs the currency, and the merchant unless the actor is one.
type EntryFilter struct {
	StatementFilter
	Kind EntryKind
}

func (f EntryFilter) check(by promotion.Actor) error {
	var causes problem.List
	if cmp.Or(f.MerchantID, by.MerchantID) == "" {
		causes.Add(problem.Field("merchant_id", "is required"))
	}
	if f.Currency == "" {
		causes.Add(problem.Field("currency", "is required"))
	}
	if f.Kind != "" {
		causes.Add(problem.OneOf("kind", f.Kind, SaleEntry, ReturnEntry)...)
	}
	return causes.Err()
}

// matching starts a query of the filter, apart from its period.
func (f EntryFilter) matching(db *gorm.DB, by promotion.Actor) *gorm.DB {
	merchantID := cmp.Or(f.MerchantID, by.MerchantID)
	q := entriesByKey(db).Where("merchant_id = ? AND currency = ? AND ?", merchantID, f.Currency, by.Sees(merchantID))
	if f.Kind != "" {
		q = q.Where("(refund_id = 0) = ?", f.Kind == SaleEntry)
	}
	return q
}

func (f EntryFilter) of(db *gorm.DB, by promotion.Actor) *gorm.DB {
	return f.Period.of(f.matching(db, by), "booked_at")
}

// StatementEntries returns a page of the entries that match f and the actor sees, oldest first.
func (s *Service) StatementEntries(ctx context.Context, by promotion.Actor, f EntryFilter, page CursorPage) ([]StatementEntry, error) {
	var last StatementEntry
	if err := cmp.Or(f.check(by), readCursor(page.After, entryCursor, &last.BookedAt, &last.RefundID, &last.OrderID)); err != nil {
		return nil, err
	}
	order := timeOrder[StatementEntry]{columns: []string{"booked_at", "refund_id", "order_id"}}
	p := order.pageAfter(last.BookedAt, gorm.Expr("(?, ?, ?)", last.BookedAt, last.RefundID, last.OrderID), f.Period, database.Page{Limit: page.Limit})
	return p.read(f.matching(s.db.WithContext(ctx), by).Select(`statement_entries.*, CASE WHEN refund_id = 0 THEN 'sale' ELSE 'return' END AS kind,
		COALESCE((SELECT order_no FROM orders WHERE id = order_id), (SELECT order_no FROM refunds WHERE id = refund_id), '') AS order_no,
		COALESCE((SELECT refund_no FROM refunds WHERE id = refund_id), '') AS refund_no`))
}
