// Package tabular reads and writes CSV and xlsx files as rows of cells. It does not know what the cells mean.
package tabular

import (
	"fmt"
	"strconv"

	"github.com/pintuan/pintuan/internal/problem"
)

// maxCells is the most filled cells that one row may have.
const maxCells = 256

// Form is how a cell holds its value. Every cell of a CSV file is Typed, which means plain text.
type Form uint8

// The forms.
const (
	Typed        Form = iota
	Number            // in digits, with a point for any decimals
	Day               // a number that is shown as a date
	Moment            // a number that is shown with a time of day
	Failed            // a formula with an error
	Uncalculated      // a formula with no result
)

// Cell is one cell of a row. The zero value stands for an empty cell.
type Cell struct {
	Text     string
	Format   *NumberFormat // nil unless the cell is a number with a format
	Position int32         // from 0
	Form     Form

	HiddenRow, HiddenColumn bool
}

// RowFunc takes a file's next row, numbered as a spreadsheet shows it. It must not keep the slice.
type RowFunc func(number int, cells []Cell) error

// Progress is told how much of a file has been read. If it returns an error, reading stops.
type Progress func(done, total int) error

func tooLarge(format string, args ...any) problem.Cause {
	return problem.New(problem.TooLarge, "too_large", format, args...)
}

func unreadable(format string, args ...any) problem.Cause {
	return problem.New(problem.Unreadable, "unreadable", format, args...)
}

// WideRow is the refusal of a row with too many cells.
type WideRow struct{ problem.Cause }

func (w WideRow) Unwrap() error { return w.Cause }

func tooWide(number int) error {
	return WideRow{InRow(number, tooLarge("a row may have at most %d filled cells", maxCells))}
}

// InRow sets a cause's row, and puts the row's number at the start of its message.
func InRow(number int, cause problem.Cause) problem.Cause {
	cause.Row, cause.Message = number, fmt.Sprintf("row %d: %s", number, cause.Message)
	return cause
}

// InCell is InRow for one cell.
func InCell(number int, position int32, cause problem.Cause) problem.Cause {
	cause.Row, cause.Message = number, fmt.Sprintf("row %d, column %s: %s", number, Letters(int(position)), cause.Message)
	return cause
}

// Letters names a position as spreadsheets do: 0 is A, and 26 is AA.
func Letters(position int) string {
	if position < 26 {
		return string(rune('A' + position))
	}
	return Letters(position/26-1) + Letters(position%26)
}

// atoi reads a number from the file's markup. It returns 0 for anything else.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
