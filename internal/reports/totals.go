package reports

import (
	"context"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// ListTotal is the count and the sum of a list's rows in one currency. Teams have only a count.
type ListTotal struct {
	Currency string `json:"currency"`
	Count    int64  `json:"count"`
	Amount   int64  `json:"amount" doc:"In the currency's minor units."`
}

// Summable is a filter whose rows can be added up.
type Summable interface {
	Selection
	// summed returns the columns that tell the rows apart, and their currency and amount.
	summed() string
	// scanned returns the entries of the index that the filter's query goes through, whether or not they match.
	scanned(db *gorm.DB, by promotion.Actor) *gorm.DB
}

// Totals adds up the rows that match any of the filters and that the actor sees. It reads them all.
func (s *Service) Totals(ctx context.Context, by promotion.Actor, filters ...Summable) ([]ListTotal, error) {
	db, totals := s.db.WithContext(ctx), []ListTotal{}
	queries := make([]any, len(filters))
	for i, f := range filters {
		q := f.of(db, by).Select(f.summed())
		if q.Error != nil { // The filter is not for this actor. gorm would lose the error of a subquery.
			return nil, q.Error
		}
		queries[i] = q
	}
	rows := "?" + strings.Repeat(" UNION ?", len(filters)-1)
	err := db.Raw("SELECT currency, COUNT(*) AS count, SUM(amount) AS amount FROM ("+rows+") listed GROUP BY currency ORDER BY currency", queries...).Scan(&totals).Error
	return totals, err
}

// SlowToTotal reports whether [Service.Totals] would read more than a few thousand rows. It reads no more than that itself.
func (s *Service) SlowToTotal(ctx context.Context, by promotion.Actor, f Summable) (bool, error) {
	return database.Exceeds(f.scanned(s.db.WithContext(ctx), by), 5000)
}

// indexed returns the conditions that the indexes of orders, payments and refunds answer.
func (f Filter) indexed() Filter {
	return Filter{PromotionID: f.PromotionID, MerchantID: f.MerchantID, Period: f.Period}
}

func (OrderFilter) summed() string { return "id, currency, amount" }

func (f OrderFilter) scanned(db *gorm.DB, by promotion.Actor) *gorm.DB {
	switch {
	case f.pinpoints():
		return f.of(db, by)
	case f.live() && f.PromotionID == 0: // This index has the orders of all merchants.
		return OrderFilter{Status: f.Status}.of(db, promotion.Actor{})
	case f.PromotionID != 0:
		return OrderFilter{Filter: f.indexed(), Status: f.Status}.of(db, by)
	}
	return OrderFilter{Filter: f.indexed()}.of(db, by)
}

func (PaymentFilter) summed() string { return "id, part, currency, amount" }

func (f PaymentFilter) scanned(db *gorm.DB, by promotion.Actor) *gorm.DB {
	switch {
	case f.pinpoints():
		return f.of(db, by)
	case f.Paid.bounded(): // This index has the payments of all merchants.
		return PaymentFilter{Paid: f.Paid}.of(db, promotion.Actor{})
	}
	return PaymentFilter{Filter: f.indexed()}.of(db, by)
}

// AfterReturns adds up payments less their orders' after-sale refunds. For earned payments, that is the net revenue.
type AfterReturns struct{ PaymentFilter }

func (AfterReturns) summed() string {
	return "id, part, currency, amount - (SELECT refunded_amount FROM orders WHERE orders.id = order_id) AS amount"
}

func (RefundFilter) summed() string { return "id, currency, amount" }

func (f RefundFilter) scanned(db *gorm.DB, by promotion.Actor) *gorm.DB {
	switch {
	case f.pinpoints():
		return f.of(db, by)
	case f.Finished.bounded(): // This index and the next have the refunds of all merchants.
		return RefundFilter{Finished: f.Finished}.of(db, promotion.Actor{})
	case f.Received.bounded():
		return RefundFilter{Received: f.Received}.of(db, promotion.Actor{})
	}
	return RefundFilter{Filter: f.indexed(), Status: f.Status, Owed: f.Owed}.of(db, by)
}

func (TeamFilter) summed() string { return "id, '' AS currency, 0 AS amount" }

func (f TeamFilter) scanned(db *gorm.DB, _ promotion.Actor) *gorm.DB {
	if f.Finished.bounded() {
		return f.finished(db)
	}
	statuses := teamStatuses
	if f.Status != "" {
		statuses = []orders.TeamStatus{f.Status}
	}
	return Filter{PromotionID: f.PromotionID}.narrow(database.ByIndex(db, "teams", "teams_status").Where("status IN ?", statuses), promotion.Actor{})
}

// of serves the console's list of teams, which filters neither by buyer nor by whether a team is joinable.
func (f TeamFilter) of(db *gorm.DB, by promotion.Actor) *gorm.DB {
	return f.matching(f.scanned(db, by), by, 0)
}
