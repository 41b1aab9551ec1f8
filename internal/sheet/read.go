package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
)

func readTable(file []byte, o Options, watch watcher) (*table, error) {
	progress := func(done, total int) error { return watch(Reading, done, total) }
	switch {
	case len(file) > MaxBytes:
		return nil, tooLarge("the file is larger than %d MB: split it", MaxBytes>>20)
	case bytes.HasPrefix(file, []byte("PK\x03\x04")):
		return readXLSX(file, o.Worksheet, progress)
	case bytes.HasPrefix(file, []byte("\xd0\xcf\x11\xe0")):
		return nil, unreadable("the file is an old xls workbook, or has a password: save it as xlsx with none")
	case bytes.HasPrefix(file, []byte("--")) && bytes.Contains(file[:min(len(file), 200)], []byte("\nContent-Disposition:")):
		return nil, unreadable("the body is a form: send the file itself, as curl --data-binary does")
	default:
		return readCSV(file, o.Encoding, progress)
	}
}

func readCSV(file []byte, encoding string, progress tabular.Progress) (*table, error) {
	csv, err := tabular.OpenCSV(file, encoding, maxTitleRows+1, headerScore)
	if err != nil {
		return nil, err
	}
	t := newTable()
	t.semicolons = csv.Separator == ";"
	if err := csv.Read(t.add, progress); !errors.Is(err, errNoHeader) {
		return t, err
	}
	return t, nil
}

// readXLSX reads the named worksheet. If name is empty, it reads the only visible worksheet that holds campaigns.
func readXLSX(file []byte, name string, progress tabular.Progress) (*table, error) {
	b, err := tabular.OpenWorkbook(file, progress)
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(b.Worksheets, func(w tabular.Worksheet) bool {
		return name == "" && w.Hidden || name != "" && !strings.EqualFold(w.Name, name)
	})
	if len(candidates) == 0 && name != "" {
		return nil, problem.Field("worksheet", "is not in the workbook")
	}
	chosen, chosenName := newTable(), ""
	for _, w := range candidates {
		t := newTable()
		t.epoch = b.Epoch
		err := b.Read(w, t.add, t.merge)
		_, wide := errors.AsType[tabular.WideRow](err)
		switch {
		case errors.Is(err, errNoHeader), wide && t.headerRow == 0, err == nil && t.headerRow == 0:
			chosen.unsplitRow = cmp.Or(chosen.unsplitRow, t.unsplitRow)
		case err != nil:
			return nil, err
		case len(t.rows) > 0 && len(chosen.rows) > 0:
			return nil, problem.Field("worksheet", "is required, as both %.40q and %.40q hold campaigns", chosenName, w.Name)
		case len(t.rows) > 0, chosen.headerRow == 0:
			chosen, chosenName = t, w.Name
		}
	}
	return chosen, nil
}

// merge gives the first value of a merged range to all its cells.
func (t *table) merge(merged tabular.Range) error {
	first, filled := slices.BinarySearchFunc(t.rows, merged.Top, func(r *row, number int) int { return cmp.Compare(r.number, number) })
	source, known := t.columnAt[merged.Left]
	if !filled || !known || source == skipped {
		return nil
	}
	for _, r := range t.rows[first:] {
		if r.number > merged.Bottom {
			break
		}
		t.merged++
		if t.merged > len(t.rows)*len(columns) { // only overlapping ranges can fill more cells than there are
			return tabular.Damaged()
		}
		for col, h := range t.headings {
			if h.position < merged.Left || h.position > merged.Right {
				continue
			}
			if err := t.put(r, col, t.rows[first].cells[source]); err != nil {
				return err
			}
		}
	}
	return nil
}
