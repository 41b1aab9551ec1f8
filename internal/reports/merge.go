package reports

import (
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// A status has an index only within each campaign, and a currency is a campaign's. More indexes would slow every sale.
// So a list that spans campaigns finds those that can have its rows, and merges the first rows of each.

// shortlist keeps the first rows of a list, out of those that have been read so far.
type shortlist[T any] struct {
	rows    []T
	limit   int
	compare func(a, b T) int
}

func (s *shortlist[T]) add(rows []T) {
	s.rows = append(s.rows, rows...)
	slices.SortFunc(s.rows, s.compare)
	s.rows = slices.CompactFunc(s.rows, func(a, b T) bool { return s.compare(a, b) == 0 })
	s.rows = s.rows[:min(len(s.rows), s.limit)]
}

// last returns the last row of a full shortlist. No row after it need be read.
func (s *shortlist[T]) last() (row T, full bool) {
	if len(s.rows) < s.limit {
		return row, false
	}
	return s.rows[s.limit-1], true
}

// skim reads at least the first limit rows of each campaign, and skips the rest of a large one. read returns up to n rows
// of some campaigns, sorted by campaign in the order given. It should leave out the rows that can no longer make the page.
func skim[T any](campaigns []int64, limit int, campaignOf func(T) int64, read func(some []int64, n int) ([]T, error)) error {
	// The database plans a range for each campaign that it is given. So a read is given about as many as it is likely to get through.
	const fewest, most = 8, 200
	for atOnce := 2 * fewest; len(campaigns) > 0; {
		some := campaigns[:min(len(campaigns), atOnce)]
		n := limit * min(len(some), 2)
		rows, err := read(some, n)
		if err != nil {
			return err
		}
		done := len(some)
		if len(rows) == n {
			cutOff := campaignOf(rows[n-1])
			if done = slices.Index(some, cutOff); campaignOf(rows[n-limit]) == cutOff {
				done++
			}
		}
		campaigns, atOnce = campaigns[done:], min(max(2*done, fewest), most)
	}
	return nil
}

// owners selects campaigns by what each passes on to all its orders, payments and refunds. A zero field selects all.
type owners struct {
	PromotionID, PlatformSaleID int64
	MerchantID, Currency        string
	// SKU selects the campaigns that sell it. Their orders may be for other SKUs too.
	SKU string
}

// of starts a query for the ids of the campaigns.
func (o owners) of(db *gorm.DB) *gorm.DB {
	return o.narrow(byBestIndex(db, "promotions",
		indexChoice{o.PromotionID != 0 || o.SKU != "", primary}, indexChoice{o.PlatformSaleID != 0, "sale"},
		indexChoice{o.Currency != "", "currency"}, indexChoice{o.MerchantID != "", "merchant"}))
}

func (o owners) narrow(q *gorm.DB) *gorm.DB {
	if o.PromotionID != 0 {
		q = q.Where("id = ?", o.PromotionID)
	}
	if o.PlatformSaleID != 0 {
		q = q.Where("platform_sale_id = ?", o.PlatformSaleID)
	}
	if o.SKU != "" {
		q = q.Where("id IN (SELECT promotion_id FROM goods WHERE sku = ?)", o.SKU)
	}
	if o.MerchantID != "" {
		q = q.Where("merchant_id = ?", o.MerchantID)
	}
	if o.Currency != "" {
		q = q.Where("currency = ?", o.Currency)
	}
	return q.Select("id")
}

// exist reports whether a list can have any row. It asks only if the list's own index would not tell at once.
func (o owners) exist(db *gorm.DB) (bool, error) {
	if o.Currency == "" && o.PlatformSaleID == 0 && o.SKU == "" && (o.PromotionID == 0 || o.MerchantID == "") {
		return true, nil
	}
	return database.Exceeds(o.of(db), 0)
}

// all returns the ids of the campaigns.
func (o owners) all(db *gorm.DB) (ids []int64, err error) {
	if o.PromotionID != 0 {
		return []int64{o.PromotionID}, nil
	}
	err = o.of(db).Find(&ids).Error
	return ids, err
}

// having returns the ids of the campaigns that may have orders or teams in a status. live says that the status is not final.
// A final status is in most campaigns of all history, unless it is rare. So then the merchant or the currency selects fewer.
func (o owners) having(db *gorm.DB, table, status string, live bool, budget int) ([]int64, error) {
	if o.PromotionID != 0 {
		return o.all(db)
	}
	if o != (owners{}) && !live {
		if common, err := database.Exceeds(database.ByIndex(db, table, table+"_status").Where("status = ?", status), budget); err != nil {
			return nil, err
		} else if common {
			return o.all(db)
		}
	}
	ids, err := campaignsWith(db, table, status, math.MaxInt32)
	if err != nil || o == (owners{}) {
		return ids, err
	}
	return database.FindIn[int64](o.narrow(database.InKeyOrder(db, "promotions")), "id", ids)
}

// campaignsWith returns the ids of up to limit of the campaigns that have orders or teams in a status.
func campaignsWith(db *gorm.DB, table, status string, limit int) ([]int64, error) {
	return database.Distinct(db, table, table+"_status", "status", status, "promotion_id", limit)
}
