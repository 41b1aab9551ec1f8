package reports

import (
	"context"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/promotion"
)

// Agenda returns a page of campaigns in the order of their starts, or of their ends if f selects selling or paused ones.
// last is the last campaign of the page before, with the id and the times that it had then.
// Agenda is quick only if f bounds the times.
func (s *Service) Agenda(ctx context.Context, by promotion.Actor, f promotion.Filter, last promotion.Promotion, limit int) ([]promotion.Promotion, error) {
	db := s.db.WithContext(ctx)
	index, order, first, second, q := "promotions_start", "starts_at, ends_at, id", last.StartsAt, last.EndsAt, db
	if f.State == promotion.Selling || f.State == promotion.Paused {
		index, order, first, second = "promotions_end", "ends_at, starts_at, id", second, first
	}
	if by.MerchantID != "" || f.MerchantID != "" {
		index = "promotions_agenda"
	}
	if f.SeriesID != 0 {
		index = "promotions_series"
	}
	if f.SKU == "" { // a SKU selects fewer campaigns than any time does, so the database should start from that
		q = database.ByIndex(db, "promotions", index)
	}
	q = f.Narrow(q, by)
	if last.ID != 0 {
		q = q.Where("("+order+") > (?, ?, ?)", first, second, last.ID)
	}
	return s.promotions.Find(db, by, q.Order(order).Limit(limit))
}

var likeEscapes = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// Matching returns the Scope of a [promotion.Filter] for what a person has typed, in any letter case and width. That can be
// words which are all in a campaign's name or title, a SKU, or an id with or without a #. An empty text selects all.
func Matching(text string) func(*gorm.DB) *gorm.DB {
	if text == "" {
		return nil
	}
	return func(q *gorm.DB) *gorm.DB { return q.Where(matches(q, text)) }
}

func matches(db *gorm.DB, text string) clause.Expression {
	const mostWords = 10
	title := "title" // SQLite's LIKE ignores the case of A to Z
	if db.Name() == "mysql" {
		title += " COLLATE utf8mb4_general_ci"
	}
	text = strings.ToValidUTF8(text, " ")
	var words []clause.Expression
	for _, word := range strings.SplitN(strings.Join(strings.Fields(text), " "), " ", mostWords) {
		words = append(words, inEitherWidth(word, func(word string) clause.Expression {
			pattern := "%" + likeEscapes.Replace(word) + "%"
			return gorm.Expr("(folded_name LIKE ? ESCAPE '!' OR "+title+" LIKE ? ESCAPE '!')", strings.ToLower(pattern), pattern)
		}))
	}
	id, _ := strconv.ParseInt(strings.TrimPrefix(width.Fold.String(text), "#"), 10, 64) // 0 if the text is not a number
	return gorm.Expr("(id = ? OR ? OR ?)", id, clause.And(words...), hasSKU(text))
}

// inEitherWidth is the condition that a text matches as it was typed, or with its full-width characters made ordinary.
func inEitherWidth(text string, match func(string) clause.Expression) clause.Expression {
	if folded := width.Fold.String(text); folded != text {
		return gorm.Expr("(? OR ?)", match(text), match(folded))
	}
	return match(text)
}

// hasSKU is the condition that a campaign has a SKU, in any letter case and width.
func hasSKU(sku string) clause.Expression {
	return gorm.Expr("id IN (SELECT promotion_id FROM goods WHERE ?)", isSKU(sku))
}

// isSKU is that condition for a row of goods.
func isSKU(sku string) clause.Expression { return inEitherWidth(sku, skuInAnyCase) }

// skuInAnyCase matches a SKU in any mix of letter cases. It still uses the index, by reading one short
// range for each mix of the first five letters. For "teapots", one of the ranges goes from "TeaPoTS" to "TeaPots".
func skuInAnyCase(sku string) clause.Expression {
	const mostStarts = 32
	starts, rest := []string{""}, ""
	for i, r := range sku {
		if len(starts) == mostStarts {
			rest = sku[i:]
			break
		}
		var longer []string
		for _, start := range starts {
			longer = append(longer, start+string(unicode.ToLower(r)))
			if unicode.ToUpper(r) != unicode.ToLower(r) {
				longer = append(longer, start+string(unicode.ToUpper(r)))
			}
		}
		starts = longer
	}
	ranges := make([]clause.Expression, len(starts))
	for i, start := range starts {
		ranges[i] = gorm.Expr("sku BETWEEN ? AND ?", start+strings.ToUpper(rest), start+strings.ToLower(rest))
	}
	return gorm.Expr("((?) AND LOWER(CAST(sku AS CHAR)) = LOWER(?))", clause.Or(ranges...), strings.ToValidUTF8(sku, " "))
}
