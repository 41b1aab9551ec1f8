package tabular

import (
	"encoding/csv"
	"io"
)

type csvWriter struct {
	out     *csv.Writer
	columns []Column
	record  []string
}

func newCSVWriter(w io.Writer, columns []Column) *csvWriter {
	return &csvWriter{csv.NewWriter(w), columns, make([]string, len(columns))}
}

func (c *csvWriter) Begin() error {
	for i, col := range c.columns {
		c.record[i] = col.Header
	}
	c.record[0] = "\ufeff" + c.record[0] // or Excel would not read it as UTF-8
	return c.out.Write(c.record)
}

func (c *csvWriter) Write(row []Datum) error {
	for i, col := range c.columns {
		c.record[i] = row[i].Text
		if col.Kind == Texts {
			c.record[i] = forCSV(row[i].Text)
		}
	}
	return c.out.Write(c.record)
}

func (c *csvWriter) Finish() error {
	c.out.Flush()
	return c.out.Error()
}

func (*csvWriter) Close() error { return nil }
