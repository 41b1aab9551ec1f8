package sheet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
)

// A table that is pasted from a chat, a README or a terminal brings lines with it that are not rows.

var (
	fencePattern = regexp.MustCompile("^(?:`{3,}|~{3,4}|'{3}) ?\\w*$")
	// rulePattern matches a part of a line that is drawn across a table. It also matches Ctrl-Z, with which old programs end a file.
	rulePattern = regexp.MustCompile(`^[-=_*~+:|— \x{2500}-\x{257f}\x1a]+$`)
)

func isFence(cells []cell) bool { return len(cells) == 1 && fencePattern.MatchString(cells[0].Text) }

func isRule(cells []cell) bool {
	return !slices.ContainsFunc(cells, func(c cell) bool { return !rulePattern.MatchString(c.Text) })
}

// isNote reports whether a row has only a text in the table's first column, and so lacks the price or the end that the other rows have.
func (t *table) isNote(cells []cell) bool {
	col, known := t.columnAt[cells[0].Position]
	return len(cells) == 1 && known && cells[0].Position == t.header[0].Position &&
		(col == colName && t.has(colEnd) || (col == colName || col == colSKU) && t.has(colPrice))
}

func (t *table) refuseAfterFence(number int) {
	t.addCause(tabular.InRow(number, problem.Value("the row comes after the fence that closes the pasted table: delete the row, or the fence")))
}

// holdsHeader reports whether a cell holds a whole header line, as when CSV text is pasted into one column of a spreadsheet.
func holdsHeader(c cell) bool {
	const longest = 2000
	return tabular.HasHeader(strings.Trim(c.Text[:min(len(c.Text), longest)], `"`), maxTitleRows, headerScore)
}
