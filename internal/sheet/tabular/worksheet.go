package tabular

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// Range is a block of cells. Its bounds are inclusive.
type Range struct {
	Left, Right int32
	Top, Bottom int
}

// Read calls row for each of a worksheet's rows, and then calls merged for each range of merged cells.
func (b *Workbook) Read(w Worksheet, row RowFunc, merged func(Range) error) error {
	reader := worksheetReader{book: b, row: row, merged: merged}
	return b.walk(w.part, reader.see)
}

// worksheetReader turns a worksheet's XML tags into rows.
type worksheetReader struct {
	book   *Workbook
	row    RowFunc
	merged func(Range) error

	hiddenColumns [1024]bool

	// The row that is being read.
	number int
	cells  []Cell
	hidden bool

	// The cell that is being read.
	position                 int32
	cellType, value, formula string
	style                    int
	inline                   richText
	hasFormula, hasValue     bool
}

func (w *worksheetReader) see(t tag) error {
	switch w.inline.see(t); {
	case t.opens("c"):
		w.position++
		if t.attr("r") != "" {
			w.position, _ = coordinates(t.attr("r"))
		}
		w.cellType, w.style = t.attr("t"), atoi(t.attr("s"))
		w.value, w.hasFormula, w.hasValue = "", false, false
	case t.closes("v"):
		w.value, w.hasValue = string(t.text), true
	case t.closes("f"):
		w.formula, w.hasFormula = string(t.text), true
	case t.opens("col") && t.is("hidden"):
		for i := max(atoi(t.attr("min")), 1); i <= min(atoi(t.attr("max")), len(w.hiddenColumns)); i++ {
			w.hiddenColumns[i-1] = true
		}
	case t.closes("c"):
		return w.endCell()
	case t.opens("row"):
		number := cmp.Or(atoi(t.attr("r")), w.number+1)
		if number <= w.number {
			return Damaged()
		}
		w.number, w.cells, w.position, w.hidden = number, w.cells[:0], -1, t.is("hidden")
	case t.closes("row"):
		return w.row(w.number, w.cells)
	case t.opens("mergeCell"):
		return w.merged(rangeOf(t.attr("ref")))
	}
	return nil
}

func (w *worksheetReader) endCell() error {
	var format *NumberFormat
	if w.style >= 0 && w.style < len(w.book.styles) {
		format = w.book.styles[w.style]
	}
	c := Cell{Text: w.value, Position: w.position, HiddenRow: w.hidden}
	switch {
	case w.position < 0:
		return Damaged()
	case w.cellType == "inlineStr":
		c.Text = w.inline.take()
	case w.cellType == "str" && w.hasValue:
		c.Text = unescape(w.value)
	case w.cellType == "e":
		c.Form = Failed
	case w.hasFormula && (w.value == "" || w.value == "0" && w.book.uncalculated):
		c.Text, c.Form = "="+w.formula, Uncalculated
	case w.value == "":
	case w.cellType == "s":
		i, err := strconv.Atoi(strings.TrimSpace(w.value))
		if err != nil || i < 0 || i >= len(w.book.texts) {
			return Damaged()
		}
		c.Text = w.book.texts[i]
	case w.cellType == "b":
		c.Text = strings.ToUpper(strconv.FormatBool(w.value == "1"))
	case w.cellType == "d":
		c = w.book.asDays(c, format)
	default:
		n, err := strconv.ParseFloat(strings.TrimSpace(w.value), 64)
		if err != nil {
			return Damaged()
		}
		c.Text, c.Form, c.Format = digitsOf(n), Number, format
		if format != nil {
			c.Form = format.form
		}
	}
	c.HiddenColumn = int(w.position) < len(w.hiddenColumns) && w.hiddenColumns[w.position]
	c.Text = strings.TrimFunc(c.Text, parse.Blank)
	if c.Text != "" || c.Form == Failed {
		w.cells = append(w.cells, c)
	}
	if len(w.cells) > maxCells {
		return tooWide(w.number)
	}
	return nil
}

// asDays turns a date that is stored as ISO 8601 text into the count of days that other date cells hold. A spreadsheet
// ignores a closing Z, and shows the time as it is written. Any other text, such as a time with an offset, stays text.
func (b *Workbook) asDays(c Cell, format *NumberFormat) Cell {
	for layout, form := range map[string]Form{time.DateOnly: Day, "2006-01-02T15:04": Moment, "2006-01-02T15:04:05": Moment} {
		shown, err := time.Parse(layout, strings.TrimSuffix(strings.TrimSpace(c.Text), "Z"))
		if err != nil {
			continue
		}
		c.Text, c.Form = digitsOf(float64(shown.UnixMicro()-b.Epoch.UnixMicro())/float64((24*time.Hour).Microseconds())), form
		if format != nil && format.form != Number {
			c.Form, c.Format = format.form, format
		}
		break
	}
	return c
}

func rangeOf(ref string) (r Range) {
	from, to, _ := strings.Cut(ref, ":")
	r.Left, r.Top = coordinates(from)
	r.Right, r.Bottom = coordinates(to)
	return r
}

// coordinates reads a reference such as B7. Without letters, the position is -1.
func coordinates(ref string) (position int32, number int) {
	for ; ref != "" && ref[0] >= 'A' && ref[0] <= 'Z'; ref = ref[1:] {
		position = position*26 + int32(ref[0]-'A'+1)
	}
	return position - 1, atoi(ref)
}
