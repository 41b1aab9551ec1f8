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

func newCSVWriter(w io.Writer, shown []column, lang Language) (*csvWriter, error) {
	c := &csvWriter{csv.NewWriter(w), shown, make([]string, len(shown))}
	for i, col := range shown {
		c.record[i] = col.header(lang)
	}
	c.record[0] = "\ufeff" + c.record[0] // or Excel would not read it as UTF-8
	return c, c.out.Write(c.record)
}

func (c *csvWriter) write(row *[columnCount]datum) error {
	for i, col := range c.shown {
		if c.record[i] = row[col].text; columns[col].kind == texts {
			c.record[i] = forCSV(row[col].text)
		}
	}
	return c.out.Write(c.record)
}

func (c *csvWriter) close() error {
	c.out.Flush()
	return c.out.Error()
}
