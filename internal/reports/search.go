package reports

import (
	"cmp"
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
	Orders     []orders.Order        `json:"orders" doc:"By their number, their buyer, any of their payments, or the refund_no of a return."`
	// Matched has the buyer and the payment that the text names, if any. Either may have more orders than a search returns.
	Matched Filter `json:"-"`
}

// Search returns the campaigns, teams and orders that match a text, among those that the actor sees.
func (s *Service) Search(ctx context.Context, by promotion.Actor, text string) (Found, error) {
	found := Found{Promotions: []promotion.Promotion{}, Teams: []orders.Team{}, Orders: []orders.Order{}}
	text = strings.TrimFunc(text, parse.Blank)
	var causes problem.List
	causes.Required("q", text, 200)
	if causes != nil {
		return found, causes
	}
	for _, id := range spellings(text) {
		if err := s.searchOrders(ctx, by, id, &found); err != nil {
			return found, err
		} else if len(found.Orders) > 0 {
			break
		}
	}

	number, isTeam := CutTeam(text)
	number, marked := strings.CutPrefix(width.Fold.String(number), "#")
	id, _ := strconv.ParseInt(number, 10, 64) // 0 if the text is not a number
	db := s.db.WithContext(ctx)
	withSKU, err := s.promotions.List(db, by, promotion.Filter{Scope: func(q *gorm.DB) *gorm.DB { return q.Where(hasSKU(text)) }}, searchPage)
	var named []promotion.Promotion
	onlyID := marked && id > 0 || len(found.Orders)+len(withSKU) > 0 && isCode(text)
	if err == nil && !onlyID { // This may read the names of all campaigns.
		named, err = s.promotions.List(db, by, promotion.Filter{Scope: Matching(text)}, searchPage)
	}
	if err != nil {
		return found, err
	}
	found.Promotions = append(append(found.Promotions, withSKU...), named...)
	if id > 0 && !isTeam {
		p, err := s.promotions.Get(db, by, id)
		if found.Promotions, err = prepend(found.Promotions, p, err); err != nil {
			return found, err
		}
	}
	if id > 0 {
		team, err := s.Team(ctx, by, id)
		if found.Teams, err = prepend(found.Teams, team, err); err != nil {
			return found, err
		}
	}
	found.Promotions = distinct(found.Promotions, func(p promotion.Promotion) int64 { return p.ID })
	found.Orders = distinct(found.Orders, func(o orders.Order) int64 { return o.ID })
	return found, nil
}

// isCode reports whether a text looks like an id that a program has made, and unlike a word in a name, such as 618, TEA or 双11.
func isCode(text string) bool {
	const shortest = 7
	text = width.Fold.String(text)
	return len(text) >= shortest && strings.ContainsFunc(text, unicode.IsDigit) && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

var searchPage = database.Page{Limit: mostFound, Newest: true}

// searchOrders adds the orders that have an id as their number, a return's number, a payment or their buyer.
func (s *Service) searchOrders(ctx context.Context, by promotion.Actor, id string, found *Found) error {
	returned, err := orderOfReturn(s.db.WithContext(ctx), id)
	if err != nil {
		return err
	}
	for _, f := range []Filter{{OrderNo: id}, {OrderNo: returned}, {PaymentID: id}, {BuyerID: id}} {
		if !f.pinpoints() {
			continue
		}
		more, err := s.Orders(ctx, by, OrderFilter{Filter: f}, searchPage)
		if err != nil {
			return err
		}
		if found.Orders = append(found.Orders, more...); len(more) > 0 {
			found.Matched.PaymentID, found.Matched.BuyerID = cmp.Or(f.PaymentID, found.Matched.PaymentID), f.BuyerID
		}
	}
	return nil
}

// orderOfReturn returns the number of the order that has a refund_no, or "" if none has. No index of refunds begins with
// that column, so it goes through an index that contains it, and only for a number that is known to be in use.
func orderOfReturn(db *gorm.DB, refundNo string) (orderNo string, err error) {
	if used, err := database.Exceeds(db.Table("refund_numbers").Where("refund_no = ?", refundNo), 0); !used {
		return "", err
	}
	err = database.ByIndex(db, "refunds", "refunds_part").Select("order_no").Where("refund_no = ?", refundNo).Limit(1).Scan(&orderNo).Error
	return orderNo, err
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
