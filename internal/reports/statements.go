package reports

import (
	"cmp"
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// Statement is what the platform owes one merchant in one currency, for a period. Its amounts are in minor units.
type Statement struct {
	MerchantID      string `json:"merchant_id"`
	Currency        string `json:"currency"`
	Orders          int64  `json:"orders" doc:"The orders that were confirmed in the period."`
	Sales           int64  `json:"sales" doc:"The sum of their amounts."`
	Subsidy         int64  `json:"subsidy" doc:"The sum of their platform_discount_amount."`
	Returns         int64  `json:"returns" doc:"The sum of the after-sale refunds that were requested in the period."`
	SubsidyReturned int64  `json:"subsidy_returned" doc:"The sum of those refunds' subsidy."`
	Payable         int64  `json:"payable" gorm:"-" doc:"sales + subsidy - returns - subsidy_returned. It can be below 0."`
}

// StatementFilter selects the lines of statements. A zero field selects all.
type StatementFilter struct {
	MerchantID, Currency string
	Period
}

const statementCursor = "%q %q"

// Cursor is the line's place in a list.
func (s Statement) Cursor() string { return writeCursor(statementCursor, s.MerchantID, s.Currency) }

// Statements returns a page of the lines that match f and the actor sees, by merchant and currency. A line exists only if it has
// an order or a return. final says that the page will never change. To promise that, Statements closes the period before it reads.
func (s *Service) Statements(ctx context.Context, by promotion.Actor, f StatementFilter, page CursorPage) (lines []Statement, final bool, err error) {
	var last Statement
	if err := readCursor(page.After, statementCursor, &last.MerchantID, &last.Currency); err != nil {
		return nil, false, err
	}
	if final, err = orders.CloseStatements(ctx, s.db, s.now(), f.To); err != nil {
		return nil, false, err
	}
	db := s.db.WithContext(ctx)
	currencies, err := f.currencies(db)
	if err != nil || len(currencies) == 0 {
		return nil, final, err
	}
	// The key of the entries begins with the merchant and the currency. A query that names both reads only the entries of the period.
	entries := f.Period.of(entriesByKey(db), "booked_at").Where("currency IN ?", padded(currencies)).
		Where("merchant_id > ? OR currency > ?", last.MerchantID, last.Currency).Session(&gorm.Session{})
	for from := last.MerchantID; len(lines) < page.Limit; {
		merchants, err := f.merchants(db, by, from)
		if err != nil || len(merchants) == 0 {
			return lines, final, err
		}
		more, err := sumEntries(entries.Where("merchant_id IN ?", padded(merchants)).Limit(page.Limit - len(lines)))
		if lines = append(lines, more...); err != nil || len(merchants) < merchantsAtOnce {
			return lines, final, err
		}
		from = merchants[len(merchants)-1] + "\x00" // the least id after it
	}
	return lines, final, nil
}

func entriesByKey(db *gorm.DB) *gorm.DB { return database.ByKey(db, "statement_entries") }

// padded adds a value that matches nothing. If an IN list has one value, MariaDB groups in a temporary table, and cannot stop when the page is full.
func padded(values []string) []string { return append([]string{""}, values...) }

const merchantsAtOnce = 200

// merchants returns the next merchants that match the filter and the actor sees, from an id on. Each merchant that has had a campaign has a row.
func (f StatementFilter) merchants(db *gorm.DB, by promotion.Actor, from string) (ids []string, err error) {
	switch one := cmp.Or(f.MerchantID, by.MerchantID); {
	case one == "":
		err = db.Table("merchants").Where("id >= ?", from).Order("id").Limit(merchantsAtOnce).Pluck("id", &ids).Error
	case by.Sees(one) && one >= from:
		ids = []string{one}
	}
	return ids, err
}

// currencies returns the filter's currency, or else those of all campaigns. It jumps from each to the next.
func (f StatementFilter) currencies(db *gorm.DB) (all []string, err error) {
	if f.Currency != "" {
		return []string{f.Currency}, nil
	}
	for last := ""; ; last = all[len(all)-1] {
		var next []string
		err := database.ByIndex(db, "promotions", "promotions_currency").Where("currency > ?", last).Order("currency").Limit(1).Pluck("currency", &next).Error
		if err != nil || len(next) == 0 {
			return all, err
		}
		all = append(all, next...)
	}
}

func sumEntries(entries *gorm.DB) (lines []Statement, err error) {
	err = entries.Select(`merchant_id, currency, SUM(refund_id = 0) AS orders,
		SUM(CASE WHEN refund_id = 0 THEN amount ELSE 0 END) AS sales, SUM(CASE WHEN refund_id = 0 THEN subsidy ELSE 0 END) AS subsidy,
		SUM(CASE WHEN refund_id = 0 THEN 0 ELSE amount END) AS returns, SUM(CASE WHEN refund_id = 0 THEN 0 ELSE subsidy END) AS subsidy_returned`).
		Group("merchant_id, currency").Order("merchant_id, currency").Find(&lines).Error
	for i, s := range lines {
		lines[i].Payable = s.Sales + s.Subsidy - s.Returns - s.SubsidyReturned
	}
	return lines, err
}
