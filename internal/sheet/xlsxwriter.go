package sheet

import (
	"archive/zip"
	"bytes"
	"embed"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pintuan/pintuan/internal/instant"
)

// fixedParts are all of a workbook but its one worksheet.
//
//go:embed all:xlsx
var fixedParts embed.FS

// The styles, in the order of styles.xml.
const (
	generalStyle = iota
	headerStyle
	textStyle
	secondsStyle
	millisecondsStyle
	decimalsStyle // with none, and after it those with one to four
)

// mostWorksheetRows is where spreadsheets stop.
const mostWorksheetRows = 1 << 20

// xlsxWriter sends rows on as they come. excelize would hold the whole file first.
type xlsxWriter struct {
	archive *zip.Writer
	sheet   io.Writer
	shown   []column
	number  int          // of the row in hand
	row     bytes.Buffer // its XML
}

func newXLSXWriter(w io.Writer, shown []column, lang Language) (*xlsxWriter, error) {
	x := &xlsxWriter{archive: zip.NewWriter(w), shown: shown, number: 1}
	err := fs.WalkDir(fixedParts, "xlsx", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fixedParts.ReadFile(name)
		if err != nil {
			return err
		}
		part, err := x.archive.Create(strings.TrimPrefix(name, "xlsx/"))
		if err == nil {
			_, err = part.Write(content)
		}
		return err
	})
	if err == nil {
		x.sheet, err = x.archive.Create("xl/worksheets/sheet1.xml")
	}
	if err != nil {
		return nil, err
	}

	x.row.WriteString(xml.Header + `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetViews>` +
		`<sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
	for i, col := range shown { // a column's style is for what people add, so that a typed 00123 stays text
		style, width := generalStyle, max(len(col.header(lang))+2, 12)
		switch columns[col].kind {
		case texts:
			style, width = textStyle, 20
		case times:
			style, width = secondsStyle, 24
		}
		fmt.Fprintf(&x.row, `<col min="%d" max="%[1]d" width="%d" style="%d" customWidth="1"/>`, i+1, width, style)
	}
	x.row.WriteString(`</cols><sheetData><row r="1">`)
	for i, col := range shown {
		x.textCell(i, headerStyle, col.header(lang))
	}
	return x, x.flush(`</row>`)
}

func (x *xlsxWriter) write(row *[columnCount]datum) error {
	if x.number++; x.number > mostWorksheetRows {
		return tooLarge("a worksheet holds at most %d rows: filter the export, or choose CSV", mostWorksheetRows)
	}
	fmt.Fprintf(&x.row, `<row r="%d">`, x.number)
	for i, col := range x.shown {
		switch d, kind := row[col], columns[col].kind; {
		case d.text == "":
		case kind == texts, kind == times && repeated(d.time): // a date cell has no offset to tell the two apart
			x.textCell(i, textStyle, forXLSX(d.text))
		case kind == times:
			x.timeCell(i, d.time)
		default:
			_, decimals, _ := strings.Cut(d.text, ".")
			x.numberCell(i, decimalsStyle+len(decimals), d.text)
		}
	}
	return x.flush(`</row>`)
}

func (x *xlsxWriter) close() error {
	if err := x.flush(`</sheetData></worksheet>`); err != nil {
		return err
	}
	return x.archive.Close()
}

func (x *xlsxWriter) flush(closing string) error {
	x.row.WriteString(closing)
	_, err := x.row.WriteTo(x.sheet)
	return err
}

func (x *xlsxWriter) numberCell(position, style int, digits string) {
	fmt.Fprintf(&x.row, `<c r="%s%d" s="%d"><v>%s</v></c>`, letters(position), x.number, style, digits)
}

func (x *xlsxWriter) timeCell(position int, t time.Time) {
	style := secondsStyle
	if t.Nanosecond() != 0 {
		style = millisecondsStyle
	}
	days := float64(onClock(t).Sub(epoch1900).Milliseconds()) / float64(24*instant.Hour)
	x.numberCell(position, style, strconv.FormatFloat(days, 'f', -1, 64))
}

// unsafePattern is what XML cannot hold, and what looks like xlsx's way to spell that.
var unsafePattern = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}`)

func (x *xlsxWriter) textCell(position, style int, text string) {
	text = unsafePattern.ReplaceAllStringFunc(text, func(unsafe string) string {
		first, size := utf8.DecodeRuneInString(unsafe)
		return fmt.Sprintf("_x%04X_%s", first, unsafe[size:])
	})
	fmt.Fprintf(&x.row, `<c r="%s%d" s="%d" t="inlineStr"><is><t>`, letters(position), x.number, style)
	_ = xml.EscapeText(&x.row, []byte(text)) // a buffer takes all
	x.row.WriteString(`</t></is></c>`)
}
