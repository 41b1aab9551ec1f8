package sheet_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	importing  = "POST /promotions/import?merchant_id=m-1&time_zone=Asia/Shanghai"
	previewing = importing + "&dry_run=true"

	header = "name,sku,price,list_price,quota,team_size,starts_at,ends_at\n"
	window = "2031-11-11 00:00,2031-11-12 00:00"
)

// season is what the sheets in testdata hold.
var season = []string{
	"双11 茶叶 2031-11-10T16:00:00.000Z 2031-11-11T16:00:00.000Z 3 [00123 990 1500 100] [TEA-500 129950 150000 0]",
	"Café week 2031-12-01T01:30:00.000Z 2031-12-08T13:00:00.000Z 2 [CAFE-1 1999 2500 40]",
}

// newNode returns a node in the year before the season.
func newNode(t testing.TB, store testenv.Store) *apptest.Node {
	n := apptest.New(t, store)
	n.Clock.Set(time.Date(2030, 11, 11, 0, 0, 0, 0, time.UTC))
	return n
}

// reader returns a node on SQLite, for a test of how a sheet is read.
func reader(t *testing.T) *apptest.Node {
	t.Parallel()
	return newNode(t, testenv.SQLite(t))
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	file, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(file)
}

type item struct {
	promotion.Promotion
	Row    int
	Effect string
}

func items(r apptest.Reply) []item { return apptest.Read[apptest.Page[item]](r).Items }

func effects(r apptest.Reply) (all []string) {
	for _, it := range items(r) {
		all = append(all, it.Effect)
	}
	return all
}

// summary gives a line for each campaign in a reply.
func summary(r apptest.Reply) (lines []string) {
	for _, p := range items(r) {
		line := fmt.Sprint(p.Name, " ", p.StartsAt, " ", p.EndsAt, " ", p.TeamSize)
		for _, g := range p.Goods {
			line += fmt.Sprintf(" [%s %d %d %d]", g.SKU, g.Price, g.ListPrice, g.Quota)
		}
		lines = append(lines, line)
	}
	return lines
}

// refusedWith requires that the causes' messages start as given, in order.
func refusedWith(t *testing.T, r apptest.Reply, starts ...string) []problem.Cause {
	t.Helper()
	causes := r.Problem().Errors
	require.Len(t, causes, len(starts), "%.2000s", r.Body)
	for i, cause := range causes {
		assert.True(t, strings.HasPrefix(cause.Message, starts[i]), "%q does not start with %q", cause.Message, starts[i])
	}
	return causes
}

// book builds a workbook with excelize, which shares no code with the import.
type book struct {
	*excelize.File
	t testing.TB
}

func newBook(t testing.TB, rows ...[]any) book {
	b := book{excelize.NewFile(), t}
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	b.fill("Sheet1", rows...)
	return b
}

func openBook(t testing.TB, file []byte) book {
	f, err := excelize.OpenReader(bytes.NewReader(file))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	return book{f, t}
}

func (b book) fill(worksheet string, rows ...[]any) {
	_, err := b.NewSheet(worksheet)
	require.NoError(b.t, err)
	for i, row := range rows {
		require.NoError(b.t, b.SetSheetRow(worksheet, fmt.Sprint("A", i+1), &row))
	}
}

func (b book) set(ref string, value any, format string) {
	require.NoError(b.t, b.SetCellValue("Sheet1", ref, value))
	style, err := b.NewStyle(&excelize.Style{CustomNumFmt: new(cmp.Or(format, "General"))})
	require.NoError(b.t, err)
	require.NoError(b.t, b.SetCellStyle("Sheet1", ref, ref, style))
}

func (b book) bytes() []byte {
	file, err := b.WriteToBuffer()
	require.NoError(b.t, err)
	return file.Bytes()
}

// warnings returns the messages of an import's.
func warnings(r apptest.Reply) (messages []string) {
	for _, w := range apptest.Read[struct{ Warnings []problem.Cause }](r).Warnings {
		if w.Code != "new_merchant" {
			messages = append(messages, w.Message)
		}
	}
	return messages
}

// warnedWith requires that an import passes, with warnings that start as given, in order.
func warnedWith(t *testing.T, r apptest.Reply, starts ...string) apptest.Reply {
	t.Helper()
	got := warnings(r)
	require.Len(t, got, len(starts), "%q", got)
	for i, message := range got {
		assert.True(t, strings.HasPrefix(message, starts[i]), "%q does not start with %q", message, starts[i])
	}
	return r
}
