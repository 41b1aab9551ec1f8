package reports

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/promotion"
)

// mostFound is the most campaigns, and the most orders, that a search returns.
const mostFound = 20

// Found is what a search returns, newest first.
type Found struct {
	Promotions []promotion.Promotion `json:"promotions"`
	Teams      []orders.Team         `json:"teams"`
	Orders     []orders.Order        `json:"orders" doc:"By their number, their buyer, or any of their payments."`
}

// Search returns the campaigns, teams and orders that match a text, among those that the actor sees.
// It tries the text as an id first, which uses indexes. It scans the campaigns' names only if the text is not an id.
func (s *Service) Search(ctx context.Context, by promotion.Actor, text string) (Found, error) {
	found := Found{[]promotion.Promotion{}, []orders.Team{}, []orders.Order{}}
	text = strings.TrimFunc(text, parse.Blank)
	var causes problem.List
	causes.Required("q", text, 200)
	if causes != nil {
		return found, causes
	}
	db, page := s.db.WithContext(ctx), database.Page{Limit: mostFound, Newest: true}
	digits, marked := strings.CutPrefix(width.Fold.String(text), "#")
	for _, id := range slices.Compact([]string{text, digits, strings.ToUpper(digits), strings.ToLower(digits)}) {
		if id == "" || len(found.Orders) > 0 {
			break
		}
		for _, f := range []Filter{{OrderNo: id}, {PaymentID: id}, {BuyerID: id}} {
			more, err := s.Orders(ctx, by, OrderFilter{Filter: f}, page)
			if err != nil {
				return found, err
			}
			found.Orders = append(found.Orders, more...)
		}
	}

	id, _ := strconv.ParseInt(digits, 10, 64) // 0 if the text is not a number
	more, err := s.promotions.List(db, by, promotion.Filter{Scope: func(q *gorm.DB) *gorm.DB { return q.Where(hasSKU(text)) }}, page)
	isID := len(found.Orders) > 0 || marked && id > 0 || len(more) > 0 && strings.ContainsFunc(text, unicode.IsDigit) // a SKU with no digit, such as TEA, may also be in a name
	if err == nil && !isID {
		more, err = s.promotions.List(db, by, promotion.Filter{Scope: Matching(text)}, page)
	}
	if err != nil {
		return found, err
	}
	found.Promotions = append(found.Promotions, more...)
	if id > 0 {
		p, err := s.promotions.Get(db, by, id)
		if found.Promotions, err = prepend(found.Promotions, p, err); err != nil {
			return found, err
		}
		team, err := s.Team(ctx, by, id)
		if found.Teams, err = prepend(found.Teams, team, err); err != nil {
			return found, err
		}
	}
	found.Promotions = distinct(found.Promotions, func(p promotion.Promotion) int64 { return p.ID })
	found.Orders = distinct(found.Orders, func(o orders.Order) int64 { return o.ID })
	return found, nil
}

// prepend puts the result of a read by id at the front of a list. If the read found nothing, the list stays as it is.
func prepend[T any](all []T, read T, err error) ([]T, error) {
	if err == nil {
		return slices.Insert(all, 0, read), nil
	}
	if problem.Causes(err).Has("not_found") {
		err = nil
	}
	return all, err
}

func distinct[T any](all []T, id func(T) int64) []T {
	seen := map[int64]bool{}
	all = slices.DeleteFunc(all, func(item T) (twice bool) {
		twice, seen[id(item)] = seen[id(item)], true
		return twice
	})
	return all[:min(len(all), mostFound)]
}
