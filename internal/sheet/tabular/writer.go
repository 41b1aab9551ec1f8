package tabular

import (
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

// Writer writes a file of one format. It must be closed, even if Finish was not called.
type Writer interface {
	// Begin writes the header.
	Begin() error
	// Write takes a datum for each column.
	Write(row []Datum) error
	Finish() error
	io.Closer
}

// Writer returns a writer that has written nothing yet. The title names a workbook's one worksheet.
func (f Format) Writer(w io.Writer, title string, columns []Column) Writer {
	if f == XLSX {
		return newXLSXWriter(w, title, columns)
	}
	return newCSVWriter(w, columns)
}
