package promotion

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// Agenda is [Service.List] in the order of time: by start, or by end if f selects
// campaigns that have opened. It is quick only if f bounds the times.
func (s *Service) Agenda(db *gorm.DB, by Actor, f Filter, page Page) ([]Promotion, error) {
	index, order, q := "promotions_start", "starts_at, ends_at, id", db
	if f.State == Selling || f.State == Paused {
		index, order = "promotions_end", "ends_at, starts_at, id"
	}
	if by.MerchantID != "" || f.MerchantID != "" {
		index = "promotions_agenda"
	}
	if f.SKU == "" { // which narrows it further than any time
		q = database.ByIndex(db, "promotions", index)
	}
	q = f.narrow(q, by)
	if page.After != 0 {
		if _, err := s.Get(db, by, page.After); err != nil {
			return nil, err
		}
		q = q.Where("("+order+") > (SELECT "+order+" FROM promotions WHERE id = ?)", page.After)
	}
	return s.find(db, q.Order(order).Limit(page.Limit))
}
