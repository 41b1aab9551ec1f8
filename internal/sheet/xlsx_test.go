package sheet_test

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func date(month time.Month, day, hour, minute int) time.Time {
	return time.Date(2031, month, day, hour, minute, 0, 0, time.UTC)
}

var seasonRows = [][]any{
	{"name", "sku", "price", "list_price", "quota", "team_size", "starts_at", "ends_at"},
	{"双11 茶叶", "00123", 9.9, 15, 100, 3, date(11, 11, 0, 0), "2031-11-11 24:00"},
	{"双11 茶叶", "TEA-500", 1299.5, "1,500", nil, 3, date(11, 11, 0, 0), "2031-11-12 00:00"},
	{"Café week", "CAFE-1", 19.99, 25, 40, 2, date(12, 1, 9, 30), date(12, 8, 21, 0)},
}

// rewrite returns a workbook in which text of its worksheet's XML is replaced.
func rewrite(t *testing.T, file []byte, old, replacement string) []byte {
	return rewritePart(t, file, "sheet1.xml", old, replacement)
}

func rewritePart(t *testing.T, file []byte, name, old, replacement string) []byte {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	var result bytes.Buffer
	out := zip.NewWriter(&result)
	for _, part := range archive.File {
		if !strings.HasSuffix(part.Name, name) {
			require.NoError(t, out.Copy(part))
			continue
		}
		r, err := part.Open()
		require.NoError(t, err)
		content, err := io.ReadAll(r)
		require.NoError(t, err)
		require.Contains(t, string(content), old)
		w, err := out.CreateHeader(&zip.FileHeader{Name: part.Name})
		require.NoError(t, err)
		_, err = io.WriteString(w, strings.Replace(string(content), old, replacement, 1))
		require.NoError(t, err)
	}
	require.NoError(t, out.Close())
	return result.Bytes()
}

func TestAWorkbookReadsAsItIsShown(t *testing.T) {
	n := reader(t)
	for name, change := range map[string]func(book){
		"as it is":               func(book) {},
		"a SKU filled to length": func(b book) { b.set("B2", 123, "00000") },
		"money formats":          func(b book) { b.set("C3", 1299.5, `[$¥-804]#,##0.00_);[Red]\(0.00" dm"\)`) },
		"a start with no time":   func(b book) { b.set("G2", date(11, 11, 0, 0), `yyyy"年"m"月"d"日"`) },
		"an end at midnight":     func(b book) { b.set("H2", date(11, 12, 0, 0), "d/m/yy h:mm AM/PM") },
		"a time that is hidden":  func(b book) { b.set("H4", date(12, 8, 21, 0), "yyyy-mm-dd") },
		"the 1904 system": func(b book) {
			require.NoError(t, b.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
			b.fill("Sheet1", seasonRows...)
		},
		"merged cells": func(b book) {
			b.fill("Sheet1", seasonRows[0], seasonRows[1], []any{nil, "TEA-500", 1299.5, 1500, nil, nil, nil, "2031-11-12 00:00"})
			require.NoError(t, b.MergeCell("Sheet1", "A2", "A3"))
			require.NoError(t, b.MergeCell("Sheet1", "G2", "G3"))
		},
		"a title and a margin": func(b book) {
			require.NoError(t, b.InsertRows("Sheet1", 1, 2))
			require.NoError(t, b.InsertCols("Sheet1", "A", 30))
			b.set("A1", "Plan", "@")
			require.NoError(t, b.MergeCell("Sheet1", "A1", "AH1"))
		},
		"rich text": func(b book) {
			require.NoError(t, b.SetCellRichText("Sheet1", "A4", []excelize.RichTextRun{{Text: "Café "}, {Text: "week", Font: &excelize.Font{Bold: true}}}))
		},
		"other worksheets": func(b book) {
			b.fill("Notes", []any{"Fill in the other sheet"})
			b.fill("Empty", seasonRows[0])
			b.fill("Last year", seasonRows[:2]...)
			require.NoError(t, b.MoveSheet("Notes", "Sheet1"))
			require.NoError(t, b.SetSheetVisible("Last year", false))
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBook(t, seasonRows...)
			change(b)
			assert.Equal(t, season, summary(n.Do(previewing, b.bytes())))
		})
	}

	const price = `<c r="C4"><v>19.99</v></c>`
	for _, same := range []string{
		`<c r="C4"><f>D4-5.01</f><v>19.990000000000002</v></c>`,
		`<c r="C4" t="str"><f>"19"&amp;".99"</f><v>19.99</v></c>`,
		`<c t="inlineStr"><is><t>19_x002E_99</t><rPh><t>0</t></rPh></is></c>`,
	} {
		assert.Equal(t, season, summary(n.Do(previewing, rewrite(t, newBook(t, seasonRows...).bytes(), price, same))), same)
	}
}

func TestABarcodeInANumberCellKeepsItsDigits(t *testing.T) {
	b := newBook(t, seasonRows...)
	b.set("B4", 6901234567892, "General")
	assert.Equal(t, "6901234567892", items(reader(t).Do(previewing, b.bytes()))[1].Goods[0].SKU)
}

func TestADoubtfulCellIsRefused(t *testing.T) {
	n := reader(t)
	for want, change := range map[string]func(book){
		"row 4, column B: sku is 690123456789012000, a number that": func(b book) { b.set("B4", 690123456789012000, "0") },
		"row 4, column B: sku was turned into a date":               func(b book) { b.set("B4", date(3, 1, 0, 0), "d-mmm") },
		"row 4, column C: price was turned into a date":             func(b book) { b.set("C4", date(9, 1, 0, 0), "mmm yy") },
		"row 4, column C: price must have at most 2 decimals":       func(b book) { b.set("C4", 19.995, "0.00") },
		"row 4, column H: ends_at has no time of day":               func(b book) { b.set("H4", date(12, 8, 0, 0), "yyyy-mm-dd") },
		"row 4, column H: ends_at must be a date and time":          func(b book) { b.set("H4", 0.875, "h:mm") },
		"row 3, column E: quota has a formula with no saved result": func(b book) { require.NoError(t, b.SetCellFormula("Sheet1", "E3", "E2*2")) },
	} {
		b := newBook(t, seasonRows...)
		change(b)
		refusedWith(t, n.Do(previewing, b.bytes()), want)
	}
	failed := rewrite(t, newBook(t, seasonRows...).bytes(), `<c r="E4"><v>40</v>`, `<c r="E4" t="e"><f>A:A</f><v>#SPILL!</v>`)
	refusedWith(t, n.Do(previewing, failed), "row 4, column E: quota has the spreadsheet's error #SPILL!")
}

func TestOneOfSeveralWorksheetsOfCampaignsMustBeChosen(t *testing.T) {
	n, b := reader(t), newBook(t, seasonRows...)
	b.fill("December", seasonRows[0], seasonRows[3])
	refusedWith(t, n.Do(previewing, b.bytes()), `worksheet is required, as both "Sheet1" and "December" hold campaigns`)
	refusedWith(t, n.Do(previewing+"&worksheet=May", b.bytes()), "worksheet is not in the workbook")
	assert.Equal(t, season[1:], summary(n.Do(previewing+"&worksheet=december", b.bytes())))
}

func TestADamagedWorkbookIsNotReadInPart(t *testing.T) {
	n, whole := reader(t), newBook(t, seasonRows...).bytes()
	for _, file := range [][]byte{
		whole[:len(whole)/2],
		rewrite(t, whole, "</sheetData></worksheet>", ""),
		rewrite(t, whole, `<row r="4"`, `<row r=4"`),
		rewrite(t, whole, `<c r="A4" t="s"><v>`, `<c r="A4" t="s"><v>99`),
	} {
		n.Do(previewing, file).Refused(http.StatusBadRequest, "unreadable")
	}
}

func TestASmallWorkbookCannotGrowWithoutBound(t *testing.T) {
	testenv.Slow(t)
	n, whole := reader(t), newBook(t, seasonRows...).bytes()
	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "_rels/.rels", Method: zip.Deflate, UncompressedSize64: 129 << 20})
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	repeating := newBook(t, seasonRows[0], []any{strings.Repeat("x", 30_000)}).bytes()

	for cause, file := range map[string][]byte{
		"unpacks to more than 128 MB": huge.Bytes(),
		"holds too much":              rewrite(t, whole, `<row r="4"`, "<row"+strings.Repeat(` a=""`, 250_000)),
		"more than 40 MB of text":     rewrite(t, repeating, "</sheetData>", strings.Repeat(`<row><c t="s"><v>8</v></c></row>`, 1500)+"</sheetData>"),
	} {
		assert.Contains(t, n.Do(previewing, file).Refused(http.StatusRequestEntityTooLarge, "too_large")[0].Message, cause)
	}
}
