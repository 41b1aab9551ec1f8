package sheet

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/pintuan/pintuan/internal/instant"
)

const worksheetName = "Campaigns"

// The number formats of cells that hold no plain number.
const (
	textFormat         = "@"
	secondsFormat      = `yyyy\-mm\-dd\ hh:mm:ss`
	millisecondsFormat = secondsFormat + ".000"
)

// xlsxWriter gathers rows, past 16 MB in a temporary file, and sends the workbook when it is whole.
type xlsxWriter struct {
	out    io.Writer
	book   *excelize.File
	rows   *excelize.StreamWriter
	shown  []column
	styles map[string]int // by number format
	number int            // of the last row
}

func newXLSXWriter(w io.Writer, shown []column) *xlsxWriter {
	return &xlsxWriter{out: w, book: excelize.NewFile(), shown: shown, styles: map[string]int{}}
}

func (x *xlsxWriter) begin(lang Language) (err error) {
	if err := x.book.SetSheetName(x.book.GetSheetName(0), worksheetName); err != nil {
		return err
	}
	if x.rows, err = x.book.NewStreamWriter(worksheetName); err != nil {
		return err
	}
	bold, err := x.book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	headers := make([]any, len(x.shown))
	for i, col := range x.shown {
		headers[i] = excelize.Cell{StyleID: bold, Value: col.header(lang)}
		if err := x.layOut(i+1, columns[col].kind); err != nil {
			return err
		}
	}
	if err := x.rows.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return x.add(headers)
}

// layOut formats a column for what people add to it, so that a typed 00123 stays text.
func (x *xlsxWriter) layOut(number int, holds kind) error {
	format, width := "General", 16.0
	switch holds {
	case texts:
		format, width = textFormat, 20
	case times:
		format, width = secondsFormat, 24
	}
	style, err := x.style(format)
	if err != nil {
		return err
	}
	return errors.Join(x.rows.SetColStyle(number, number, style), x.rows.SetColWidth(number, number, width))
}

func (x *xlsxWriter) style(format string) (id int, err error) {
	id, known := x.styles[format]
	if !known {
		id, err = x.book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		x.styles[format] = id
	}
	return id, err
}

func (x *xlsxWriter) write(row *[columnCount]datum) (err error) {
	cells := make([]any, len(x.shown))
	for i, col := range x.shown {
		if row[col].text == "" {
			continue
		}
		if cells[i], err = x.cell(row[col], columns[col].kind); err != nil {
			return err
		}
	}
	return x.add(cells)
}

func (x *xlsxWriter) cell(d datum, holds kind) (c excelize.Cell, err error) {
	var format string
	switch {
	case holds == texts, holds == times && repeated(d.time): // a date cell has no offset to tell the two apart
		c.Value, format = forXLSX(d.text), textFormat
	case holds == times:
		c.Value, format = float64(onClock(d.time).Sub(epoch1900).Milliseconds())/float64(24*instant.Hour), secondsFormat
		if d.time.Nanosecond() != 0 {
			format = millisecondsFormat
		}
	default:
		if c.Value, err = strconv.ParseFloat(d.text, 64); err != nil {
			return c, err
		}
		_, decimals, _ := strings.Cut(d.text, ".")
		format = strconv.FormatFloat(0, 'f', len(decimals), 64)
	}
	c.StyleID, err = x.style(format)
	return c, err
}

func (x *xlsxWriter) add(cells []any) error {
	if x.number++; x.number > excelize.TotalRows {
		return tooLarge("a worksheet holds at most %d rows: filter the export, or choose CSV", excelize.TotalRows)
	}
	return x.rows.SetRow("A"+strconv.Itoa(x.number), cells)
}

func (x *xlsxWriter) finish() error {
	if err := x.rows.Flush(); err != nil {
		return err
	}
	return x.book.Write(x.out)
}

func (x *xlsxWriter) Close() error { return x.book.Close() }
