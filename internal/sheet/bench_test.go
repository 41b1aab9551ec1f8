//go:build linux

package sheet_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// BenchmarkImport posts sheets with all of an export's columns and a campaign
// in every row, which is the most work that a row can be. It first makes the
// campaigns, and then moves the end of each.
func BenchmarkImport(b *testing.B) {
	for name, store := range testenv.Stores {
		for _, format := range []string{"csv", "xlsx"} {
			for _, rows := range []int{sheet.MaxRows / 10, sheet.MaxRows} {
				b.Run(fmt.Sprintf("%s/%s/%d", name, format, rows), func(b *testing.B) {
					for b.Loop() {
						n := newNode(b, store(b))
						plan, moved := exportOf(b, n, rows, format, "2031-11-12", ""), exportOf(b, n, rows, format, "2031-11-13", "1")
						measure(b, "create", n, plan, `"effect":"new"`, rows)
						measure(b, "edit", n, moved, `"effect":"changed"`, rows)
					}
					b.ReportMetric(0, "ns/op")
				})
			}
		}
	}
}

func TestTheBenchmarksSheetsCreateAndThenEdit(t *testing.T) {
	t.Parallel()
	const rows = 3
	for _, format := range []string{"csv", "xlsx"} {
		n := newNode(t, testenv.SQLite(t))
		created := n.Do(importing, exportOf(t, n, rows, format, "2031-11-12", "")).Is(http.StatusOK)
		require.Equal(t, rows, strings.Count(created.Body.String(), `"effect":"new"`), format)
		edited := n.Do(importing, exportOf(t, n, rows, format, "2031-11-13", "1")).Is(http.StatusOK)
		require.Equal(t, rows, strings.Count(edited.Body.String(), `"effect":"changed"`), format)
	}
}

// exportOf returns a sheet of new campaigns, or with a version, of edits to them.
func exportOf(t testing.TB, n *apptest.Node, rows int, format, lastDay, version string) []byte {
	var text strings.Builder
	text.WriteString("id,version,merchant_id,name,sku,goods_name,price,list_price,quota,currency,team_size,starts_at,ends_at,time_zone,title,description," +
		"team_ttl_seconds,pay_timeout_seconds,virtual_fill_min,limit_per_order,limit_per_buyer,status,option_status,taken," +
		"kind,platform_sale_id,announce_at,remind_seconds,team_remind_seconds,metadata,series_id,review,review_reason\n")
	for i := 1; i <= rows; i++ {
		if version != "" {
			fmt.Fprint(&text, n.ID(int64(i)))
		}
		fmt.Fprintf(&text, ",%s,m-%d,双11 茶叶 %d,TEA-%[3]d,Green tea %[3]d,9.90,15.00,100,CNY,3,2031-11-11 00:00,%s 00:00,Asia/Shanghai,"+
			"Fresh,From this spring,0,1800,0,0,0,WAIT,NOTHING,0,group_buy,,,0,0,,,APPROVED,\n", version, i%100, i, lastDay)
	}
	if format == "csv" {
		return []byte(text.String())
	}
	book := excelize.NewFile() // newBook would keep it, in the memory that is measured
	defer book.Close()
	out, err := book.NewStreamWriter("Sheet1")
	require.NoError(t, err)
	number := 0
	for line := range strings.Lines(text.String()) {
		var cells []any
		for field := range strings.SplitSeq(strings.TrimSpace(line), ",") {
			cells = append(cells, asEntered(field))
		}
		number++
		require.NoError(t, out.SetRow(fmt.Sprint("A", number), cells))
	}
	require.NoError(t, out.Flush())
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.Bytes()
}

// asEntered is the value that a spreadsheet makes of typed text.
func asEntered(text string) any {
	if t, err := time.Parse("2006-01-02 15:04", text); err == nil {
		return t
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return n
	}
	return text
}

// measure reports an import's time, and the most memory that the process held during it.
func measure(b *testing.B, name string, n *apptest.Node, file []byte, effect string, rows int) {
	var reply apptest.Reply
	defer reportHold(b, name, n)()
	b.ReportMetric(testenv.PeakMB(b, func() {
		began := time.Now()
		reply = n.Do(importing, file).Is(http.StatusOK)
		b.ReportMetric(time.Since(began).Seconds(), name+"-s")
	}), name+"-peak-MB")
	require.Equal(b, rows, strings.Count(reply.Body.String(), effect))
}

// reportHold writes beside an import, as a checkout would, until it is told to report the longest wait.
func reportHold(b *testing.B, name string, n *apptest.Node) (report func()) {
	var over atomic.Bool
	var writer sync.WaitGroup
	var longest time.Duration
	writer.Go(func() {
		for ; !over.Load(); time.Sleep(50 * time.Millisecond) {
			began := time.Now()
			assert.NoError(b, n.DB.Write(b.Context(), func(tx *gorm.DB) error {
				return tx.Exec("UPDATE counters SET value = 0 WHERE name = 'pruned_at'").Error
			}))
			longest = max(longest, time.Since(began))
		}
	})
	return func() {
		over.Store(true)
		writer.Wait()
		b.ReportMetric(longest.Seconds(), name+"-hold-s")
	}
}
