package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// The limits of an import.
const (
	MaxBytes = 20 << 20
	MaxRows  = 50_000 // that are filled, below the header

	maxTitleRows = 50  // that are filled, above the header
	maxHeader    = 200 // bytes
	// maxText bounds the cells' text in all. In xlsx, any number of cells can share one long text.
	maxText = 2 * MaxBytes
	// maxCauses is as many as anyone mends in one go.
	maxCauses = 1000
)

type cell = tabular.Cell

// row is a filled row below the header.
type row struct {
	number int    // as a spreadsheet shows it
	cells  []cell // by column
}

func (r *row) filled(c column) bool { return r.cells[c] != cell{} }

// heading is a column's place in the header.
type heading struct {
	position int32
	unit     string
}

// table is a sheet's rows, with their cells sorted into columns, and what has
// been found wrong with them.
type table struct {
	headerRow int // 0 until it is found
	header    []cell
	headings  map[column]heading
	columnAt  map[int32]column
	rows      []*row
	epoch     time.Time // from which xlsx counts days
	causes    problem.List
	// semicolons part the cells, as they do where the comma is the decimal mark.
	semicolons bool

	titleRows, textBytes int
	merged               int // cells that have been filled from another
}

func tooLarge(format string, args ...any) problem.Cause {
	return problem.New(problem.TooLarge, "too_large", format, args...)
}

func unreadable(format string, args ...any) problem.Cause {
	return problem.New(problem.Unreadable, "unreadable", format, args...)
}

func noHeader() problem.Cause {
	return problem.Value("no header row was found: the columns need names, such as name, sku, price, team_size, starts_at and ends_at")
}

// headerScore is how many columns the cells name, or 0 if they are no header.
// A title such as "Name: Tea, Version: 2" can name two.
func headerScore(cells []cell) int {
	named := map[column]bool{}
	for _, c := range cells {
		if len(c.Text) > maxHeader {
			continue
		}
		if col, _, known := readHeader(c.Text); known && col != skipped {
			named[col] = true
		}
	}
	if len(named) < 3 {
		return 0
	}
	return len(named)
}

var errHopeless = errors.New("the header should have come by now")

// add takes the file's next row. It does not keep the slice.
func (t *table) add(number int, cells []cell) error {
	switch {
	case t.titleRows > maxTitleRows:
		return errHopeless
	case len(cells) == 0, slices.Equal(cells, t.header): // sheets that are pasted together repeat it
	case t.headerRow == 0 && headerScore(cells) == 0:
		t.titleRows++
	case t.headerRow == 0:
		t.setHeader(number, cells)
	default:
		return t.addRow(number, cells)
	}
	return nil
}

func (t *table) setHeader(number int, cells []cell) {
	t.headerRow, t.header = number, slices.Clone(cells)
	t.headings, t.columnAt = map[column]heading{}, map[int32]column{}
	for _, c := range cells {
		col, unit, known := readHeader(c.Text[:min(len(c.Text), maxHeader)])
		if first, twice := t.headings[col]; known && twice {
			cause := problem.Value("is also in column %s", tabular.Letters(int(first.position)))
			t.addCause(tabular.InCell(number, c.Position, cause.At(col.String())))
			col = skipped
		}
		if known {
			t.columnAt[c.Position] = col
		}
		if known && col != skipped {
			t.headings[col] = heading{c.Position, unit}
		}
	}
}

func (t *table) addRow(number int, cells []cell) error {
	r := &row{number, make([]cell, len(columns))}
	for _, c := range cells {
		if col, known := t.columnAt[c.Position]; !known {
			t.refuseUnknown(number, c)
		} else if err := t.put(r, col, c); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(r.cells, func(c cell) bool { return c != cell{} }) {
		return nil
	}
	t.rows = append(t.rows, r)
	if len(t.rows) > MaxRows {
		return tooLarge("the sheet has more than %d rows: split it", MaxRows)
	}
	return nil
}

func (t *table) put(r *row, col column, c cell) error {
	if col == skipped {
		return nil
	}
	r.cells[col] = c
	t.textBytes += len(c.Text)
	if t.textBytes > maxText {
		return tooLarge("the sheet's cells hold more than %d MB of text: split it", maxText>>20)
	}
	return nil
}

// refuseUnknown refuses the first value in a column that means nothing. Were it passed
// over, a misspelt "qouta" would sell without limit.
func (t *table) refuseUnknown(number int, c cell) {
	t.columnAt[c.Position] = skipped
	switch i := slices.IndexFunc(t.header, func(h cell) bool { return h.Position == c.Position }); {
	case i >= 0:
		cause := problem.Value("is not a known column: correct its header, or start it with # to have it skipped")
		t.addCause(tabular.InCell(t.headerRow, c.Position, cause.At(fmt.Sprintf("%.40s", t.header[i].Text))))
	case c.Position > t.header[0].Position: // a margin on the left may number the rows
		t.addCause(tabular.InCell(number, c.Position, problem.Value("%.40q has no header above it; in CSV, a value that holds the separator needs quotes", c.Text)))
	}
}

func (t *table) has(c column) bool {
	_, has := t.headings[c]
	return has
}

// checkHeader returns what keeps the rows from being read at all.
func (t *table) checkHeader() error {
	if t.headerRow == 0 {
		return noHeader()
	}
	var needed []column
	if !t.has(colID) {
		needed = where(func(a about) bool {
			return a.Required && a.Default == promotion.Value{} && a.Name != colMerchant.String()
		})
	} else if slices.ContainsFunc(where(func(a about) bool { return a.role == ofGoods }), t.has) {
		needed = []column{colSKU}
	}
	for _, c := range needed {
		if !t.has(c) {
			t.refuse(t.headerRow, c, problem.Value("is missing from the header"))
		}
	}
	return t.refusal()
}

// refuse notes what is wrong with a row's value in a column.
func (t *table) refuse(number int, c column, err error) {
	t.place(number, c, problem.Causes(err)[0].At(c.String()))
}

// place notes a cause whose message is complete but for its row and column.
func (t *table) place(number int, c column, cause problem.Cause) {
	cause.Field = c.String()
	if t.has(c) {
		t.addCause(tabular.InCell(number, t.headings[c].position, cause))
	} else {
		t.addCause(tabular.InRow(number, cause))
	}
}

func (t *table) addCause(cause problem.Cause) {
	if len(t.causes) < maxCauses {
		t.causes.Add(cause)
	}
}

// refusal returns the causes so far, from the top of the sheet down, or nil.
func (t *table) refusal() error {
	slices.SortStableFunc(t.causes, func(a, b problem.Cause) int { return cmp.Compare(a.Row, b.Row) })
	return t.causes.Err()
}
