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

// Column is one to write.
type Column struct {
	Header string
	Kind   Kind
}

// Datum is a cell to write, as text and, in a column of times, as a time.
type Datum struct {
	Text string
	Time time.Time
	// Word is set for a text in a column of numbers.
	Word bool
}

// TimeIn is the datum of a time, or of none. Its text is RFC 3339, which a
// spreadsheet leaves alone. It would drop a local time's seconds.
func TimeIn(t instant.Time, zone *time.Location) Datum {
	if t == 0 {
		return Datum{}
	}
	local := t.Std().In(zone)
	return Datum{Text: local.Format("2006-01-02T15:04:05.999Z07:00"), Time: local}
}

// Writer writes a file of one format. It must be closed, finished or not.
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
