package sheet

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pintuan/pintuan/internal/problem"
)

// readXLSX reads the worksheet with a name, or with none, the one that holds campaigns.
func readXLSX(file []byte, name string, watch watcher) (*table, error) {
	b, err := openWorkbook(file, watch)
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(b.worksheets, func(w worksheet) bool {
		return name == "" && w.hidden || name != "" && !strings.EqualFold(w.name, name)
	})
	if len(candidates) == 0 && name != "" {
		return nil, problem.Field("worksheet", "is not in the workbook")
	}
	chosen, chosenName := &table{}, ""
	for _, w := range candidates {
		reader := worksheetReader{book: b, table: &table{epoch: b.epoch}}
		switch err := b.walk(w.part, reader.see); {
		case errors.Is(err, errHopeless):
		case err != nil:
			return nil, err
		case len(reader.rows) > 0 && len(chosen.rows) > 0:
			return nil, problem.Field("worksheet", "is required, as both %.40q and %.40q hold campaigns", chosenName, w.name)
		case len(reader.rows) > 0, chosen.headerRow == 0:
			chosen, chosenName = reader.table, w.name
		}
	}
	return chosen, nil
}

var errHopeless = errors.New("this worksheet has no header")

// worksheetReader fills a table from a worksheet's tags.
type worksheetReader struct {
	*table
	book *workbook

	// The row in hand.
	number int
	cells  []cell

	// The cell in hand.
	position             int32
	cellType, value      string
	style                int
	inline               richText
	hasFormula, hasValue bool

	merged int // cells that have been filled from another
}

func (w *worksheetReader) see(t tag) error {
	switch w.inline.see(t); {
	case t.opens("c"):
		if w.position++; t.attr("r") != "" {
			w.position, _ = coordinates(t.attr("r"))
		}
		w.cellType, w.style = t.attr("t"), atoi(t.attr("s"))
		w.value, w.hasFormula, w.hasValue = "", false, false
	case t.closes("v"):
		w.value, w.hasValue = string(t.text), true
	case t.opens("f"):
		w.hasFormula = true
	case t.closes("c"):
		return w.endCell()
	case t.opens("row"):
		number := cmp.Or(atoi(t.attr("r")), w.number+1)
		if number <= w.number {
			return damaged()
		}
		w.number, w.cells, w.position = number, w.cells[:0], -1
	case t.closes("row"):
		if w.hopeless() {
			return errHopeless
		}
		return w.add(w.number, w.cells)
	case t.opens("mergeCell"):
		return w.merge(t.attr("ref"))
	}
	return nil
}

func (w *worksheetReader) endCell() error {
	format := numberFormat{form: number}
	if w.style >= 0 && w.style < len(w.book.styles) {
		format = w.book.styles[w.style]
	}
	c := cell{text: w.value, position: w.position}
	switch {
	case w.position < 0:
		return damaged()
	case w.cellType == "inlineStr":
		c.text = w.inline.take()
	case w.cellType == "str" && w.hasValue:
		c.text = unescape(w.value)
	case w.cellType == "e", w.hasFormula && w.value == "":
		c.form = failed
	case w.value == "":
	case w.cellType == "s":
		i, err := strconv.Atoi(strings.TrimSpace(w.value))
		if err != nil || i < 0 || i >= len(w.book.texts) {
			return damaged()
		}
		c.text = w.book.texts[i]
	case w.cellType == "b":
		c.text = strings.ToUpper(strconv.FormatBool(w.value == "1"))
	case w.cellType == "d":
		if format.form == day {
			c.text = midnightPattern.ReplaceAllString(c.text, "")
		}
	default:
		n, err := strconv.ParseFloat(strings.TrimSpace(w.value), 64)
		if err != nil {
			return damaged()
		}
		c.text, c.form = digitsOf(n, int(format.digits)), format.form
	}
	if c.text = strings.TrimFunc(c.text, blank); c.text != "" || c.form == failed {
		w.cells = append(w.cells, c)
	}
	if len(w.cells) > maxCells && w.headerRow == 0 {
		return errHopeless
	} else if len(w.cells) > maxCells {
		return tooWide(w.number)
	}
	return nil
}

var midnightPattern = regexp.MustCompile(`T00:00:00(?:\.0+)?Z?$`)

// significant is how many digits of a number a spreadsheet keeps. The rest are
// the noise of binary fractions, as in 19.989999999999998.
const significant = 15

// digitsOf writes a number as a spreadsheet shows it, with zeros to make up a length.
func digitsOf(n float64, length int) string {
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', significant-1, 64), 64)
	digits := strconv.FormatFloat(n, 'f', -1, 64)
	return strings.Repeat("0", max(length-len(digits), 0)) + digits
}

// merge gives the first value of a merged range, such as A2:A5, to all its cells.
func (w *worksheetReader) merge(ref string) error {
	from, to, _ := strings.Cut(ref, ":")
	left, top := coordinates(from)
	right, bottom := coordinates(to)
	first, filled := slices.BinarySearchFunc(w.rows, top, func(r *row, number int) int { return cmp.Compare(r.number, number) })
	source, known := w.columnAt[left]
	if !filled || !known || source == skipped {
		return nil
	}
	for _, r := range w.rows[first:] {
		if r.number > bottom {
			break
		}
		if w.merged++; w.merged > len(w.rows)*int(skipped) { // so ranges overlap
			return damaged()
		}
		for col, h := range w.headings {
			if h.position < left || h.position > right {
				continue
			}
			if err := w.put(r, col, w.rows[first].cells[source]); err != nil {
				return err
			}
		}
	}
	return nil
}

// coordinates reads a reference such as B7. Without letters, the position is -1.
func coordinates(ref string) (position int32, number int) {
	for ; ref != "" && ref[0] >= 'A' && ref[0] <= 'Z'; ref = ref[1:] {
		position = position*26 + int32(ref[0]-'A'+1)
	}
	return position - 1, atoi(ref)
}
