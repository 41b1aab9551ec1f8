package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// heading is a column's position in the header row, and the unit that the header gives.
type heading struct {
	position int32
	unit     string
}

func noHeader() problem.Cause {
	return problem.Value("no header row was found: the columns need names, such as name, sku, price, team_size, starts_at and ends_at")
}

// columnOf reads a cell as a header, and returns the column that it names.
func columnOf(c cell) (col column, known bool) {
	if len(c.Text) > maxHeader {
		return 0, false
	}
	col, _, known = readHeader(c.Text)
	return col, known
}

// headerScore returns how many columns the cells name, or 0 if they are not a header row. A header row
// needs three, because a title such as "Name: Tea, Version: 2" can name two.
func headerScore(cells []cell) int {
	has := columnsIn(cells)
	named := slices.DeleteFunc(slices.Clone(importedColumns), func(col column) bool { return !has(col) })
	if len(named) < 3 {
		return 0
	}
	return len(named)
}

// stacked merges a header of two rows into one. A cell of the upper row with nothing below it is a column's own
// heading. Any other is the heading of a group of columns, and its unit applies to the whole group.
func stacked(upper, lower []cell) []cell {
	all := slices.Clone(lower)
	for i, above := range upper {
		first := slices.IndexFunc(lower, func(c cell) bool { return c.Position == above.Position })
		if first < 0 {
			all = append(all, above)
			continue
		}
		m := bracketsPattern.FindStringSubmatch(width.Fold.String(above.Text))
		for j := first; m != nil && j < len(lower) && (i+1 == len(upper) || lower[j].Position < upper[i+1].Position); j++ {
			all[j] = withUnit(lower[j], m[2])
		}
	}
	slices.SortFunc(all, func(a, b cell) int { return cmp.Compare(a.Position, b.Position) })
	return all
}

// withUnit adds a unit to a heading, in brackets. A heading that already has a different unit gets both, so that its values are refused.
func withUnit(heading cell, unit string) cell {
	col, own, known := readHeader(heading.Text)
	if !known || !col.imported() || hintPattern.MatchString(parse.Plain(unit)) {
		return heading
	}
	if own != "" && !strings.EqualFold(own, unit) {
		unit = own + ", " + unit
	}
	heading.Text = col.String() + " (" + unit + ")"
	return heading
}

// missingColumns returns the required columns that a sheet lacks. If the sheet can set the kind or a platform sale, the
// columns that depend on the kind are not required here. Each campaign is checked for them later.
func missingColumns(has func(column) bool) []column {
	var needed []column
	if !has(colID) {
		needed = where(func(a columnInfo) bool {
			excused := has(colPlatformSale) && a.FromPlatformSale || (has(colKind) || has(colPlatformSale)) && (a.role == ofGoods || !a.In(promotion.Custom))
			return a.Required && !excused && a.Default == promotion.Value{} && a.Name != colMerchant.String()
		})
	}
	if slices.ContainsFunc(goodsColumns, has) && !slices.Contains(needed, colSKU) {
		needed = append(needed, colSKU)
	}
	return slices.DeleteFunc(needed, has)
}

// findHeader decides whether a row is the header or a title. It joins the row with the one above if that supplies missing columns.
func (t *table) findHeader(number int, cells []cell) {
	header := cells
	if t.aboveRow == number-1 && (headerScore(cells) > 0 || allHeadings(cells)) {
		own, both := columnsIn(cells), stacked(t.above, cells)
		if len(missingColumns(own)) > len(missingColumns(columnsIn(both))) {
			header, t.stacked = both, true
		}
	}
	if headerScore(header) > 0 {
		t.setHeader(number, header)
		return
	}
	t.titleRows, t.aboveRow, t.above = t.titleRows+1, number, slices.Clone(cells)
	if t.unsplitRow == 0 && holdsHeader(cells[0]) {
		t.unsplitRow = number
	}
}

// columnsIn returns a function that reports whether one of the cells names a column.
func columnsIn(cells []cell) func(column) bool {
	named := map[column]bool{}
	for _, c := range cells {
		if col, known := columnOf(c); known {
			named[col] = true
		}
	}
	return func(col column) bool { return named[col] }
}

// allHeadings reports whether a row holds several names of columns, and nothing else.
func allHeadings(cells []cell) bool {
	return len(cells) > 1 && !slices.ContainsFunc(cells, func(c cell) bool {
		_, known := columnOf(c)
		return !known || strings.HasPrefix(c.Text, "#")
	})
}

// allUnits reports whether a row holds only the columns' units, such as 元, 件 and 人.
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
		if at := slices.IndexFunc(units, func(c cell) bool { return c.Position == h.Position }); at >= 0 {
			header[i] = withUnit(h, unbracketed(units[at].Text))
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

// refuseUnknown refuses the first value in an unknown column. If such columns were ignored,
// a campaign with a misspelt "qouta" would sell without limit.
func (t *table) refuseUnknown(number int, c cell) {
	t.columnAt[c.Position] = skipped
	switch i := slices.IndexFunc(t.header, func(h cell) bool { return h.Position == c.Position }); {
	case i >= 0:
		cause := problem.Value("is not a known column: correct its header, or start it with # to have it skipped")
		t.addCause(tabular.InCell(t.headerRow, c.Position, cause.At(fmt.Sprintf("%.40s", t.header[i].Text))))
	case c.Position > t.header[0].Position: // cells to the left of the table are ignored, because they may number the rows
		t.addCause(tabular.InCell(number, c.Position, problem.Value("%.40q has no header above it; in CSV, a value that holds the separator needs quotes", c.Text)))
	}
}

func (t *table) has(c column) bool {
	_, has := t.headings[c]
	return has
}

// checkHeader refuses a sheet that has no header, or lacks a required column. enrols is set if the import names a platform sale.
func (t *table) checkHeader(enrols bool) error {
	if t.headerRow == 0 && t.unsplitRow != 0 {
		return tabular.InRow(t.unsplitRow, problem.Value("the whole header is in one cell: split the text into columns, or in CSV remove the quotes around the lines"))
	}
	if t.headerRow == 0 {
		return noHeader()
	}
	for _, c := range missingColumns(func(c column) bool { return t.has(c) || enrols && c == colPlatformSale }) {
		t.refuse(t.headerRow, c, problem.Value("is missing from the header"))
	}
	return t.refusal()
}
