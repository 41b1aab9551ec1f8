package sheet

import (
	"cmp"
	"slices"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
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
func read[T any](v *values, e *entry, col column, parse func(cell) (T, error)) *T {
	switch c := e.cells[col]; {
	case !e.filled(col):
	case c.form == failed && c.text == "":
		v.reject(e, col, invalid("has a formula with no saved result: open the file in a spreadsheet, and save it again"))
	case c.form == failed, slices.Contains(formulaErrors, c.text):
		v.reject(e, col, invalid("has the spreadsheet's error %.40s", c.text))
	default:
		value, err := parse(c)
		if err == nil {
			return &value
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
	if e.id = read(v, e, colID, v.count); e.id != nil && *e.id == 0 {
		v.reject(e, colID, invalid("must be a campaign's id, or empty for a new campaign"))
	}
	e.version = read(v, e, colVersion, v.count)
	e.MerchantID = read(v, e, colMerchant, v.identifier)
	e.Name = read(v, e, colName, v.words)
	e.Title = read(v, e, colTitle, v.words)
	e.Description = read(v, e, colDescription, v.words)
	e.Currency = read(v, e, colCurrency, v.currency)
	e.StartsAt = read(v, e, colStart, func(c cell) (instant.Time, error) { return v.instant(c, colStart, zone) })
	e.EndsAt = read(v, e, colEnd, func(c cell) (instant.Time, error) { return v.instant(c, colEnd, zone) })
	e.TeamSize = read(v, e, colTeamSize, v.count)
	e.PayTimeoutSeconds = read(v, e, colPayTimeout, v.count)
	e.TeamTTLSeconds = read(v, e, colTeamTTL, v.limit)
	e.VirtualFillMin = read(v, e, colVirtualFill, v.limit)
	e.LimitPerOrder = read(v, e, colOrderLimit, v.limit)
	e.LimitPerBuyer = read(v, e, colBuyerLimit, v.limit)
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
