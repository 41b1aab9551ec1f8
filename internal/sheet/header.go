package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// heading is a column's place in the header.
type heading struct {
	position int32
	unit     string
}

func noHeader() problem.Cause {
	return problem.Value("no header row was found: the columns need names, such as name, sku, price, team_size, starts_at and ends_at")
}

// columnOf returns the column that a cell names as a header, if it does.
func columnOf(c cell) (col column, known bool) {
	if len(c.Text) > maxHeader {
		return 0, false
	}
	col, _, known = readHeader(c.Text)
	return col, known
}

// headerScore is how many columns the cells name, or 0 if they are no header.
// A title such as "Name: Tea, Version: 2" can name two.
func headerScore(cells []cell) int {
	named := map[column]bool{}
	for _, c := range cells {
		if col, known := columnOf(c); known && col.imported() {
			named[col] = true
		}
	}
	if len(named) < 3 {
		return 0
	}
	return len(named)
}

// stacked returns the header that two rows make, where the upper one has headings
// over groups of columns, and those of the columns that have none in the lower.
// Left of the margin stand titles, and no optional column.
func stacked(upper, lower []cell, margin int32) []cell {
	all := slices.Clone(lower)
	for _, c := range upper {
		col, known := columnOf(c)
		taken := slices.ContainsFunc(lower, func(l cell) bool {
			below, named := columnOf(l)
			return l.Position == c.Position || named && below == col
		})
		inMargin := c.Position < margin && (!col.imported() || !columns[col].Required && columns[col].role != key)
		if known && !taken && !inMargin {
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b cell) int { return cmp.Compare(a.Position, b.Position) })
	return all
}

// allHeadings reports whether a row holds several names of columns, and nothing else.
func allHeadings(cells []cell) bool {
	return len(cells) > 1 && !slices.ContainsFunc(cells, func(c cell) bool {
		_, known := columnOf(c)
		return !known || strings.HasPrefix(c.Text, "#")
	})
}

// allUnits reports whether a row only says what the columns hold, as in 元, 件 and 人.
func (t *table) allUnits(cells []cell) (found bool) {
	for _, c := range cells {
		col, known := t.columnAt[c.Position]
		switch hint := hintPattern.MatchString(parse.Plain(unbracketed(c.Text))); {
		case !known, col == skipped:
		case !hint && (col == colName || col == colSKU || strings.ContainsFunc(c.Text, unicode.IsDigit)):
			return false
		case col.kind() != tabular.Texts:
			found = true
		}
	}
	return found
}

func unbracketed(text string) string { return strings.Trim(text, "()（）[]【】") }

// addUnits reads a row of units as if each stood in its column's heading.
func (t *table) addUnits(number int, units []cell) {
	header := slices.Clone(t.header)
	for i, h := range header {
		if at := slices.IndexFunc(units, func(c cell) bool { return c.Position == h.Position }); at >= 0 && !bracketsPattern.MatchString(h.Text) {
			header[i].Text += " (" + unbracketed(units[at].Text) + ")"
		}
	}
	t.setHeader(t.headerRow, header)
	t.warnOfRow(number, warning("skipped_row", "the row is taken for the columns' units, and not for a SKU"))
}

func (t *table) setHeader(number int, cells []cell) {
	t.headerRow, t.header = number, slices.Clone(cells)
	t.headings, t.columnAt, t.causes = map[column]heading{}, map[int32]column{}, nil
	for _, c := range cells {
		col, unit, known := readHeader(c.Text[:min(len(c.Text), maxHeader)])
		if first, twice := t.headings[col]; known && twice {
			if col.imported() {
				cause := problem.Value("is also in column %s", tabular.Letters(int(first.position)))
				t.addCause(tabular.InCell(number, c.Position, cause.At(col.String())))
			}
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
