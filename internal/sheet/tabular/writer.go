package tabular

import (
	"encoding/csv"
	"io"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
)

// Format is a kind of file, and its extension.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// ContentType is the format's media type.
func (f Format) ContentType() string {
	if f == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}

// Kind is what a column holds.
type Kind int

// The kinds.
const (
	Texts Kind = iota
	Numbers
	Times
)

// Column describes a column to write.
type Column struct {
	Header string
	Kind   Kind
}

// Datum is a cell to write. Text is always set, and Time is also set in a column of times.
type Datum struct {
	Text string
	Time time.Time
	// Word is set for a text in a column of numbers.
	Word bool
}

// TimeIn returns the cell for a time, which is empty if t is 0. The text is RFC 3339, because a
// spreadsheet leaves that alone, whereas it would drop the seconds of a local time.
func TimeIn(t instant.Time, zone *time.Location) Datum {
	if t == 0 {
		return Datum{}
	}
	local := t.Std().In(zone)
	return Datum{Text: local.Format("2006-01-02T15:04:05.999Z07:00"), Time: local}
}

// Rows produces the rows of a file. It calls add for each row, with a datum for each column.
type Rows func(add func(row []Datum) error) error

// Write writes a file with a header and the given rows. The title names a workbook's one worksheet.
// The header waits in a buffer, so nothing reaches w if rows fails before its first row.
func (f Format) Write(w io.Writer, title string, columns []Column, rows Rows) error {
	if f == XLSX {
		return writeXLSX(w, title, columns, rows)
	}
	return writeCSV(w, columns, rows)
}

func writeCSV(w io.Writer, columns []Column, rows Rows) error {
	out, record := csv.NewWriter(w), make([]string, len(columns))
	for i, col := range columns {
		record[i] = col.Header
	}
	record[0] = "\ufeff" + record[0] // without this mark, Excel would not read the file as UTF-8
	if err := out.Write(record); err != nil {
		return err
	}
	err := rows(func(row []Datum) error {
		for i, col := range columns {
			record[i] = row[i].Text
			if col.Kind == Texts {
				record[i] = forCSV(row[i].Text)
			}
		}
		return out.Write(record)
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}
