package promotion

import (
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// Agenda is [Service.List] in the order of time: by start, or by end if f selects
// campaigns that have opened. It is quick only if f bounds the times.
func (s *Service) Agenda(db *gorm.DB, by Actor, f Filter, page database.Page) ([]Promotion, error) {
	index, order, q := "promotions_start", "starts_at, ends_at, id", db
	if f.State == Selling || f.State == Paused {
		index, order = "promotions_end", "ends_at, starts_at, id"
	}
	if by.MerchantID == "" && f.MerchantID == "" && f.SKU == "" {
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

// narrow keeps the campaigns that match f and the actor sees.
func (f Filter) narrow(q *gorm.DB, by Actor) *gorm.DB {
	q = q.Where(&Promotion{State: f.State, Terms: Terms{MerchantID: f.MerchantID}})
	if by.MerchantID != "" {
		q = q.Where("merchant_id = ?", by.MerchantID)
	}
	if f.SKU != "" {
		q = q.Where("id IN (SELECT promotion_id FROM goods WHERE sku = ?)", f.SKU)
	}
	if f.NameHas != "" {
		q = q.Where("INSTR(folded_name, ?) > 0", strings.ToLower(f.NameHas))
	}
	for _, bound := range []struct {
		sql string
		at  instant.Time
	}{{"ends_at > ?", f.From}, {"starts_at < ?", f.To}, {"starts_at >= ?", f.StartsFrom}, {"starts_at < ?", f.StartsTo}} {
		if bound.at != 0 {
			q = q.Where(bound.sql, bound.at)
		}
	}
	return q
}
