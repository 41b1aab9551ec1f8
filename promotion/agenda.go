package promotion

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// Agenda is [Service.List] in the order of time: by start, or by end if f selects
// campaigns that have opened. It is quick only if f bounds the times.
func (s *Service) Agenda(db *gorm.DB, by Actor, f Filter, page Page) ([]Promotion, error) {
	var last Promotion
	if page.After != 0 {
		var err error
		if last, err = s.Get(db, by, page.After); err != nil {
			return nil, err
		}
	}
	return s.AgendaAfter(db, by, f, last, page.Limit)
}

// AgendaAfter is [Service.Agenda] from past the id and the times that the last
// campaign of a page had, whatever has become of it since.
func (s *Service) AgendaAfter(db *gorm.DB, by Actor, f Filter, last Promotion, limit int) ([]Promotion, error) {
	index, order, first, second, q := "promotions_start", "starts_at, ends_at, id", last.StartsAt, last.EndsAt, db
	if f.State == Selling || f.State == Paused {
		index, order, first, second = "promotions_end", "ends_at, starts_at, id", second, first
	}
	if by.MerchantID != "" || f.MerchantID != "" {
		index = "promotions_agenda"
	}
	if f.SeriesID != 0 {
		index = f.index()
	}
	if f.SKU == "" { // which narrows it further than any time
		q = database.ByIndex(db, "promotions", index)
	}
	q = f.narrow(q, by)
	if last.ID != 0 {
		q = q.Where("("+order+") > (?, ?, ?)", first, second, last.ID)
	}
	return s.find(db, by, q.Order(order).Limit(limit))
}
