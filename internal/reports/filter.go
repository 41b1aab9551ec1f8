package reports

import (
	"cmp"
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// Filter has the conditions that orders, payments and refunds share. A zero field selects all.
type Filter struct {
	PromotionID, PlatformSaleID                       int64
	MerchantID, BuyerID, OrderNo, PaymentID, Currency string
	// Period limits when an order was placed, a payment received, or a refund first requested.
	Period
}

// Period is the times in [From, To). A zero time sets no bound.
type Period struct{ From, To instant.Time }

func (p Period) bounded() bool { return p != Period{} }

// since returns the part of the period from a time on.
func (p Period) since(at instant.Time) Period { return Period{max(p.From, at), p.To} }

// through returns the part of the period up to and including a time.
func (p Period) through(at instant.Time) Period { return Period{p.From, min(cmp.Or(p.To, at+1), at+1)} }

// ofKnown is [Period.of] for a column that is 0 if its time is unknown. Such a row is in no period that has a bound.
func (p Period) ofKnown(q *gorm.DB, column string) *gorm.DB {
	if !p.bounded() {
		return q
	}
	return p.since(1).of(q, column)
}

func (p Period) of(q *gorm.DB, column string) *gorm.DB {
	if p.From != 0 {
		q = q.Where(column+" >= ?", p.From)
	}
	if p.To != 0 {
		q = q.Where(column+" < ?", p.To)
	}
	return q
}

// InPlatformSale is the SQL condition that a row's campaign is in a platform sale. Unlike a join, it keeps the order of the row's index.
const InPlatformSale = "(SELECT platform_sale_id FROM promotions WHERE promotions.id = promotion_id) = ?"

// narrow keeps the rows that the actor sees, and that have the campaign, the platform sale, the currency and the merchant of the filter.
func (f Filter) narrow(q *gorm.DB, by promotion.Actor) *gorm.DB {
	if f.PromotionID != 0 {
		q = q.Where("promotion_id = ?", f.PromotionID)
	}
	if f.PlatformSaleID != 0 {
		q = q.Where(InPlatformSale, f.PlatformSaleID)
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

func (f Filter) owners(by promotion.Actor) owners {
	return owners{PromotionID: f.PromotionID, PlatformSaleID: f.PlatformSaleID, MerchantID: cmp.Or(f.MerchantID, by.MerchantID), Currency: f.Currency}
}

// picksCampaigns reports whether the filter has a condition that only an index of campaigns can answer.
func (f Filter) picksCampaigns() bool { return f.Currency != "" || f.PlatformSaleID != 0 }

// pinpoints reports whether the filter names a buyer, an order or a payment. Those have so few rows that a list can sort them all.
func (f Filter) pinpoints() bool { return f.BuyerID != "" || f.OrderNo != "" || f.PaymentID != "" }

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

// Selection is an [OrderFilter], a [PaymentFilter], a [RefundFilter], a [TeamFilter] or an [EntryFilter].
type Selection interface {
	of(db *gorm.DB, by promotion.Actor) *gorm.DB
}

// Exceeds reports whether more than n rows match, of those that the actor sees.
func (s *Service) Exceeds(ctx context.Context, by promotion.Actor, f Selection, n int) (bool, error) {
	return database.Exceeds(f.of(s.db.WithContext(ctx), by), n)
}
