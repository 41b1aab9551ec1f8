package sheet

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
)

// The limits of an import.
const (
	MaxBytes = 20 << 20
	MaxRows  = 50_000 // filled rows below the header

	maxTitleRows = 50  // filled rows above the header
	maxHeader    = 200 // bytes
	// maxText limits the total text of all cells. The file's size does not, because in xlsx many cells can share one long text.
	maxText = 2 * MaxBytes
	// maxCauses limits a refusal. Nobody fixes more than this at once.
	maxCauses = 1000
	// maxWarnings limits the warnings of each code.
	maxWarnings = 200
)

type cell = tabular.Cell

// row is a filled row below the header.
type row struct {
	number int    // as a spreadsheet shows it
	cells  []cell // by column
	note   bool   // the row is probably a line of prose
}

func (r *row) filled(c column) bool { return r.cells[c] != cell{} }

// table holds a sheet's rows, with their cells sorted into columns, and the faults found so far.
type table struct {
	headerRow        int // 0 until it is found
	header           []cell
	headings         map[column]heading
	columnAt         map[int32]column
	rows             []*row
	epoch            time.Time // the day from which an xlsx file counts dates
	causes, warnings problem.List
	leftOut          map[int64]bool // the ids of the campaigns that have too many faults to check further
	warned           map[columnWarning]bool
	warningCounts    map[string]int // by code
	// semicolons is set if they separate the cells, as is usual where the comma is the decimal mark.
	semicolons bool

	// above is the last filled row before the header. stacked is set if the header takes two rows.
	above    []cell
	aboveRow int
	stacked  bool
	// inExample is set while the last campaign is the template's example.
	inExample bool
	// afterFence is set from the fence that closes a pasted table to the one that opens the next.
	afterFence bool
	// unsplitRow is a row that has the whole header in one cell, or 0.
	unsplitRow int

	titleRows, textBytes int
	merged               int // cells that have been filled from another
}

func newTable() *table {
	return &table{leftOut: map[int64]bool{}, warned: map[columnWarning]bool{}, warningCounts: map[string]int{}}
}

// isExport reports whether the sheet began as an export. Only an export has the option_status column.
func (t *table) isExport() bool { return t.has(colOptionStatus) }

func tooLarge(format string, args ...any) problem.Cause {
	return problem.New(problem.TooLarge, "too_large", format, args...)
}

func unreadable(format string, args ...any) problem.Cause {
	return problem.New(problem.Unreadable, "unreadable", format, args...)
}

var errNoHeader = errors.New("the header should have come by now")

// add takes the file's next row. It does not keep the slice.
func (t *table) add(number int, cells []cell) error {
	switch {
	case t.titleRows > maxTitleRows:
		return errNoHeader
	case isFence(cells):
		t.afterFence = t.headerRow != 0 && !t.afterFence
	case isRule(cells), slices.Equal(cells, t.header): // sheets that were pasted together repeat the header
	case t.headerRow == 0:
		t.findHeader(number, cells)
	case t.afterFence:
		t.refuseAfterFence(number)
	case number == t.headerRow+1 && !t.stacked && allHeadings(cells):
		t.stacked = true
		t.setHeader(number, stacked(t.header, cells))
	case number == t.headerRow+1 && t.allUnits(cells):
		t.addUnits(number, cells)
	case t.isTotals(cells):
		t.warnOfRow(number, warning("skipped_row", "the row is taken for totals, and skipped"))
	default:
		return t.addRow(number, cells)
	}
	return nil
}

var totalsPattern = regexp.MustCompile(`^(?:(?:grand |sub ?)?totals?|sum|合 ?计|总 ?计|小 ?计|汇总|合計|總計) ?:?$`)

// isTotals reports whether a row is labelled as a sum, and has no date of its own.
func (t *table) isTotals(cells []cell) bool {
	const longest, shortestDate = 20, 5
	return len(cells[0].Text) < longest && totalsPattern.MatchString(parse.Plain(cells[0].Text)) && !slices.ContainsFunc(cells[1:], func(c cell) bool {
		col, known := t.columnAt[c.Position]
		return known && col.kind() == tabular.Times && len(c.Text) >= shortestDate
	})
}

func (t *table) addRow(number int, cells []cell) error {
	r := &row{number: number, cells: make([]cell, len(columns))}
	for _, c := range cells {
		if col, known := t.columnAt[c.Position]; !known {
			t.refuseUnknown(number, c)
		} else if err := t.put(r, col, c); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(importedColumns, r.filled) || t.skipsExample(r) {
		return nil
	}
	t.warnIfHidden(r)
	r.note = t.isNote(cells)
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

// refuse notes what is wrong with a row's value in a column.
func (t *table) refuse(number int, c column, err error) {
	t.addCause(t.located(number, c, problem.At(c.String(), err)))
}

// located adds a row and a column to a cause and its message.
func (t *table) located(number int, c column, cause problem.Cause) problem.Cause {
	cause.Field = c.String()
	if t.has(c) {
		return tabular.InCell(number, t.headings[c].position, cause)
	}
	return tabular.InRow(number, cause)
}

func (t *table) addCause(cause problem.Cause) {
	if len(t.causes) < maxCauses {
		t.causes.Add(cause)
	}
}

// refusal returns the causes so far, or nil.
func (t *table) refusal() error { return sortedByRow(t.causes).Err() }

func sortedByRow(causes problem.List) problem.List {
	slices.SortStableFunc(causes, func(a, b problem.Cause) int { return cmp.Compare(a.Row, b.Row) })
	return causes
}
