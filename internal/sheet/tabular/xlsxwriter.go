package tabular

import (
	"archive/zip"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// The number formats of cells that hold no plain number.
const (
	textFormat         = "@"
	secondsFormat      = `yyyy\-mm\-dd\ hh:mm:ss`
	millisecondsFormat = secondsFormat + ".000"
)

// MaxXLSXRows is how many rows a worksheet can hold below its header.
const MaxXLSXRows = excelize.TotalRows - 1

// TooManyRows is the refusal of an export with more than [MaxXLSXRows] rows.
func TooManyRows() error {
	return tooLarge("a worksheet holds at most %d rows: filter the export, or choose CSV", excelize.TotalRows)
}

// writeXLSX collects all the rows, and then sends the workbook. Beyond 16 MB, the rows wait in a temporary file.
func writeXLSX(w io.Writer, title string, columns []Column, rows Rows) error {
	x := &xlsxWriter{book: excelize.NewFile(), columns: columns, styles: map[string]int{}}
	defer x.book.Close()
	if err := x.begin(title); err != nil {
		return err
	}
	if err := rows(x.write); err != nil {
		return err
	}
	if err := x.rows.Flush(); err != nil {
		return err
	}
	// Left alone, excelize would put the whole archive in memory first.
	return x.book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) }).Write(io.Discard)
}

type xlsxWriter struct {
	book    *excelize.File
	rows    *excelize.StreamWriter
	columns []Column
	styles  map[string]int // by number format
	number  int            // of the last row
}

// begin sets up the worksheet, and writes the header.
func (x *xlsxWriter) begin(title string) (err error) {
	if err := x.book.SetSheetName(x.book.GetSheetName(0), title); err != nil {
		return err
	}
	if x.rows, err = x.book.NewStreamWriter(title); err != nil {
		return err
	}
	bold, err := x.book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	headers := make([]any, len(x.columns))
	for i, col := range x.columns {
		headers[i] = excelize.Cell{StyleID: bold, Value: col.Header}
		if err := x.layOut(i+1, col.Kind); err != nil {
			return err
		}
	}
	if err := x.rows.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return x.add(headers)
}

// layOut sets a column's format, which applies to cells that people add later. For example, a typed 00123 stays text.
func (x *xlsxWriter) layOut(number int, holds Kind) error {
	format, width := "General", 16.0
	switch holds {
	case Texts:
		format, width = textFormat, 20
	case Times:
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

func (x *xlsxWriter) write(row []Datum) (err error) {
	cells := make([]any, len(x.columns))
	for i, col := range x.columns {
		if row[i].Text == "" {
			continue
		}
		if cells[i], err = x.cell(row[i], col.Kind); err != nil {
			return err
		}
	}
	return x.add(cells)
}

func (x *xlsxWriter) cell(d Datum, holds Kind) (c excelize.Cell, err error) {
	var format string
	switch {
	case holds == Texts, holds == Times && parse.Repeated(d.Time): // a time that happens twice needs its offset, which a date cell lacks
		c.Value, format = forXLSX(d.Text), textFormat
	case d.Word: // not a text cell, so that a number typed over it is a number
		c.Value, format = d.Text, "General"
	case holds == Times:
		c.Value, format = daysOf(parse.OnClock(d.Time)), secondsFormat
		if d.Time.Nanosecond() != 0 {
			format = millisecondsFormat
		}
	default:
		if c.Value, err = strconv.ParseFloat(d.Text, 64); err != nil {
			return c, err
		}
		_, decimals, _ := strings.Cut(d.Text, ".")
		format = strconv.FormatFloat(0, 'f', len(decimals), 64)
	}
	c.StyleID, err = x.style(format)
	return c, err
}

// daysOf returns a time as a spreadsheet's count of days. It adds a tiny margin, because the number is cut
// to 15 digits, and LibreOffice would show a time just short of 10:00 as 09:59:59.
func daysOf(shown time.Time) float64 {
	const margin = 1e-9 // under a tenth of a millisecond
	days := float64(shown.Sub(epoch1900).Milliseconds()) / float64(24*instant.Hour)
	if days != math.Trunc(days) {
		days += margin
	}
	return days
}

func (x *xlsxWriter) add(cells []any) error {
	x.number++
	if x.number-1 > MaxXLSXRows {
		return TooManyRows()
	}
	return x.rows.SetRow("A"+strconv.Itoa(x.number), cells)
}
