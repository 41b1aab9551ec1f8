package sheet

import (
	"cmp"
	"slices"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// entry is a row, and what it says of its campaign. Its goods are read later,
// when the campaign's currency is known.
type entry struct {
	*row
	id, version *int64
	promotion.Fields
	spoiled bool // by a refusal
}

// reject notes what is wrong with one of an entry's cells.
func (t *table) reject(e *entry, c column, err error) {
	e.spoiled = true
	t.refuse(e.number, c, err)
}

// read returns the value of an entry's cell, or nil if it is empty or refused.
func read[T any](v *values, e *entry, col column, value func(cell) (T, error)) *T {
	switch c := e.cells[col]; {
	case !e.filled(col):
	case c.Form == tabular.Failed && c.Text == "":
		v.reject(e, col, problem.Value("has a formula with no saved result: open the file in a spreadsheet, and save it again"))
	case c.Form == tabular.Failed, tabular.IsFormulaError(c.Text):
		v.reject(e, col, problem.Value("has the spreadsheet's error %.40s", c.Text))
	default:
		got, err := value(c)
		if err == nil {
			return &got
		}
		v.reject(e, col, err)
	}
	return nil
}

// entry reads a row, whose times are in a zone unless it names its own.
func (v *values) entry(r *row, zone *time.Location) *entry {
	e := &entry{row: r}
	if own := read(v, e, colZone, v.zone); own != nil {
		zone, e.TimeZone = *own, new((*own).String())
	} else if e.spoiled { // so that its times are not refused for that too
		zone = time.UTC
	}
	e.id = read(v, e, colID, v.count)
	if e.id != nil && *e.id == 0 {
		v.reject(e, colID, problem.Value("must be a campaign's id, or empty for a new campaign"))
	}
	e.version = read(v, e, colVersion, v.count)
	for _, col := range termColumns {
		if col == colZone {
			continue
		}
		if value := read(v, e, col, func(c cell) (promotion.Value, error) { return v.term(c, col, zone) }); value != nil {
			columns[col].Set(&e.Fields, *value)
		}
	}
	return e
}

// continues reports whether the row only adds goods to the campaign above it,
// which is also how merged cells look in CSV.
func (e *entry) continues() bool {
	return e.filled(colSKU) && !slices.ContainsFunc([]column{colID, colName, colStart, colEnd}, e.filled)
}

// identity is what the rows of one new campaign have in common.
type identity struct {
	merchantID, name string
	startsAt, endsAt instant.Time
}

func (e *entry) identity(merchantID string) identity {
	return identity{cmp.Or(orZero(e.MerchantID), merchantID), orZero(e.Name), orZero(e.StartsAt), orZero(e.EndsAt)}
}

// orZero returns what p points to, if anything.
func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
