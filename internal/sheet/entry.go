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

// entry is a row with the campaign's terms read from it. Its goods are read later, when the campaign's currency is known.
type entry struct {
	*row
	id, version *int64
	promotion.Fields
	// refused lists the columns in which this row's cell has been refused.
	refused []column
	// endsAtMidnight is set for a date cell that may have been typed with no time of day.
	endsAtMidnight bool
}

// reject notes what is wrong with one of an entry's cells.
func (t *table) reject(e *entry, c column, err error) {
	if slices.Contains(e.refused, c) {
		return
	}
	e.refused = append(e.refused, c)
	t.refuse(e.number, c, err)
}

// read returns the value of an entry's cell, or nil if it is empty or refused.
func read[T comparable](v *cellReader, e *entry, col column, value func(cell) (T, error)) *T {
	switch c := e.cells[col]; {
	case !e.filled(col):
	case c.Form == tabular.Uncalculated:
		v.reject(e, col, problem.Value("has a formula with no saved result, %.40s: recalculate the file in a spreadsheet, and save it again", c.Text))
	case c.Form == tabular.Failed, tabular.IsFormulaError(c.Text):
		v.reject(e, col, problem.Value("has the spreadsheet's error %.40s", c.Text))
	default:
		got, err := value(c)
		if err != nil {
			v.reject(e, col, err)
			return nil
		}
		// Warn if the cell shows a different value than it holds. A person sees the shown value, and a CSV of the sheet would contain it.
		if shown, differs := v.shown(c, col); differs {
			if seen, err := value(shown); err != nil || seen != got {
				v.warn(e.number, col, warning("shown_otherwise", "is shown as %.40s, but holds %.40s, which is what counts", shown.Text, v.held(c)))
			}
		}
		return &got
	}
	return nil
}

// entry reads a row. Its times are in the given zone, unless the row names its own.
func (v *cellReader) entry(r *row, zone *time.Location) *entry {
	e := &entry{row: r}
	if own := read(v, e, colZone, v.zone); own != nil {
		zone, e.TimeZone = *own, new((*own).String())
	} else if e.refused != nil { // the zone was refused; use any zone, so that the times are not refused as well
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
		if value := read(v, e, col, func(c cell) (promotion.Value, error) { return v.term(e, c, col, zone) }); value != nil {
			columns[col].Set(&e.Fields, *value)
		}
	}
	if end := r.cells[colEnd]; e.EndsAt != nil && end.Form == tabular.Moment {
		w, _ := v.wallTime(end) // this cell has just been read without an error
		e.endsAtMidnight = w.Shown.Equal(w.Shown.Truncate(24 * time.Hour))
	}
	if r.note { // if it were skipped, so would be a campaign that someone has not finished
		e.refused = importedColumns
		v.addCause(tabular.InRow(r.number, problem.Value("the row has only the text %.40q: delete it if it is a note, or fill in its other columns", r.cells[colName].Text+r.cells[colSKU].Text)))
	} else if !slices.ContainsFunc([]column{colID, colName, colSKU, colStart, colEnd}, r.filled) {
		e.refused = importedColumns
		v.addCause(tabular.InRow(r.number, problem.Value("the row has values, but no name and no SKU: delete it if it holds totals or notes")))
	}
	return e
}

// continues reports whether the row only adds a SKU to the campaign above it. Merged cells also look like this in CSV.
func (e *entry) continues() bool {
	return e.filled(colSKU) && !slices.ContainsFunc([]column{colID, colName, colStart, colEnd}, e.filled)
}

// identity is what the rows of one new campaign have in common.
type identity struct {
	merchantID, name string
	platformSaleID   int64
	startsAt, endsAt instant.Time
}

func (e *entry) identity(merchantID string) identity {
	return identity{cmp.Or(orZero(e.MerchantID), merchantID), orZero(e.Name), orZero(e.PlatformSaleID), orZero(e.StartsAt), orZero(e.EndsAt)}
}

// orZero returns *p, or the zero value if p is nil.
func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
