package sheet

import (
	"encoding/csv"
	"io"
)

type csvWriter struct {
	out    *csv.Writer
	shown  []column
	record []string
}

func newCSVWriter(w io.Writer, shown []column) *csvWriter {
	return &csvWriter{csv.NewWriter(w), shown, make([]string, len(shown))}
}

func (c *csvWriter) begin(lang Language) error {
	for i, col := range c.shown {
		c.record[i] = col.header(lang)
	}
	c.record[0] = "\ufeff" + c.record[0] // or Excel would not read it as UTF-8
	return c.out.Write(c.record)
}

func (c *csvWriter) write(row *[columnCount]datum) error {
	for i, col := range c.shown {
		if c.record[i] = row[col].text; columns[col].kind == texts {
			c.record[i] = forCSV(row[col].text)
		}
	}
	return c.out.Write(c.record)
}

func (c *csvWriter) finish() error {
	c.out.Flush()
	return c.out.Error()
}

func (*csvWriter) Close() error { return nil }
