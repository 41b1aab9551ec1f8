package sheet_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/promotion"
)

var downloads = []string{"format=csv", "format=xlsx", "format=csv&lang=zh", "format=xlsx&lang=zh"}

func export(n *apptest.Node, query string) []byte {
	return n.Do("GET /promotions/export?" + query).Is(http.StatusOK).Body.Bytes()
}

// awkward is text, and pieces of text, that a spreadsheet or an import would alter.
var awkward = []string{
	"=1+1", "+86", "-5", "@home", `="007"`, "00123", "123", "6.90123E+12", "690123456789012345", "1.10", "3/4", "MAR-1", "TRUE", "#N/A",
	"'", "'Tis", "'=x", " ", "\u3000", "\u200b", "\t", "\n", "\r\n", "\r", `"`, ",", ";", "<b>&amp;", "_x000D_", "_x", "\x01", "\ufffd", "\uffff", "茶🍵", "ＴＥＡ",
}

// awkwardCampaign is the nth of a series in which every field takes values that are hard to write.
func awkwardCampaign(random *rand.Rand, nth int) promotion.Fields {
	piece := func() string { return awkward[random.IntN(len(awkward))] }
	repeatedHour := instant.Of(time.Date(2031, 11, 2, 5, 0, 0, 0, time.UTC)) // in New York
	start := repeatedHour + instant.Time(random.Int64N(int64(3*instant.Hour)))
	f := apptest.Campaign(start, start+1)
	f.MerchantID, f.Name = new(fmt.Sprintf("%03d", nth)), new(piece()+"x"+piece())
	f.Title, f.Description = &awkward[nth%len(awkward)], new(piece()+piece()+piece())
	f.TimeZone, f.Currency = new([]string{"America/New_York", "Asia/Kolkata"}[nth%2]), new([]string{"CNY", "JPY", "KWD"}[nth%3])
	f.TeamTTLSeconds, f.PayTimeoutSeconds, f.VirtualFillMin = new(int64(60)), new(int64(5)), new(int64(1))
	f.LimitPerOrder, f.LimitPerBuyer = new(int64(3)), new(int64(4))
	f.Goods = []promotion.GoodsFields{
		{SKU: "z" + piece(), Name: piece() + piece(), Price: 1500, ListPrice: new(int64(1_000_000_000_000)), Quota: 7},
		{SKU: awkward[nth%14], Name: "'" + piece() + "'", Price: 1},
	}
	return f
}

func TestAnExportImportedAsItIsChangesNothing(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, random := newNode(t, store), rand.New(rand.NewPCG(1, 2))
		var terms []promotion.Terms
		for i := range awkward {
			terms = append(terms, n.Create(awkwardCampaign(random, i)).Terms)
		}
		var files [][]byte
		for _, query := range downloads {
			files = append(files, export(n, query))
		}
		runDue(n, time.Date(2031, 11, 2, 6, 30, 0, 0, time.UTC)) // so half of them are over, at a later version
		before := len(n.Events(""))
		for _, file := range files {
			assert.Equal(t, slices.Repeat([]string{"unchanged"}, len(terms)), effects(n.Do(importing, file)))
		}
		assert.Len(t, n.Events(""), before)

		// Without their ids, the rows make the same campaigns in another installation.
		empty := newNode(t, testenv.SQLite(t))
		fromCSV := items(empty.Do(previewing, bytes.Replace(files[0], []byte("id,"), []byte("#id,"), 1)))
		fromXLSX := items(empty.Do(previewing, rewrite(t, files[1], "<t>id</t>", "<t>#id</t>")))
		require.Len(t, fromCSV, len(terms))
		require.Len(t, fromXLSX, len(terms))
		beyondXML := strings.NewReplacer("\x01", "\ufffd", "\uffff", "\ufffd")
		for i, want := range terms {
			assert.Equal(t, want, fromCSV[i].Terms)
			assert.Equal(t, beyondXML.Replace(fmt.Sprint(want)), fmt.Sprint(fromXLSX[i].Terms))
		}
	})
}

func TestWhatASheetCannotKeepIsNoEdit(t *testing.T) {
	n, start := reader(t), instant.Of(date(11, 11, 0, 0))
	f := apptest.Campaign(start, start+1)
	f.MerchantID, f.Name = new("m\x011"), new("Green\u00a0tea")
	f.Goods = []promotion.GoodsFields{{SKU: "01\x1d10", Price: 990}, {SKU: "A\u00a0B", Price: 1}, {SKU: "A B", Price: 2}}
	n.Create(f)
	for _, query := range downloads {
		assert.Equal(t, []string{"unchanged"}, effects(n.Do(importing, export(n, query))), query)
	}
}

func TestExportedTextStaysTextInASpreadsheet(t *testing.T) {
	n, start := reader(t), instant.Of(date(11, 11, 0, 0))
	f := apptest.Campaign(start, start+1500)
	f.Name, f.Title, f.Description, f.TimeZone = new("=HYPERLINK(A1)"), new("-50%"), new("@all\r\nnow"), new("Asia/Shanghai")
	f.Goods = []promotion.GoodsFields{{SKU: "00123", Name: "+1", Price: 990}}
	n.Create(f)

	records, err := csv.NewReader(bytes.NewReader(export(n, ""))).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, "\ufeffid", records[0][0])
	assert.Equal(t, []string{
		"'=HYPERLINK(A1)", "'00123", "'+1", "9.90", "9.90", "unlimited", "CNY", "2",
		"2031-11-11T08:00:00+08:00", "2031-11-11T08:00:01.5+08:00", "Asia/Shanghai", "'-50%", "'@all\nnow",
	}, records[1][3:16])
	assert.Equal(t, []string{"unchanged"}, effects(n.Do(importing, bytes.ReplaceAll(export(n, ""), []byte("\r"), nil))))

	b := openBook(t, export(n, "format=xlsx"))
	for ref, want := range map[string]string{"D2": "=HYPERLINK(A1)", "E2": "00123", "G2": "9.90", "L2": "2031-11-11 08:00:00", "P2": "@all\r\nnow"} {
		shown, err := b.GetCellValue("Campaigns", ref)
		require.NoError(t, err)
		assert.Equal(t, want, shown)
		kind, err := b.GetCellType("Campaigns", ref)
		require.NoError(t, err)
		assert.Equal(t, ref != "G2" && ref != "L2", kind == excelize.CellTypeInlineString, ref)
	}
}

func TestAnExportCanBeEditedAndImported(t *testing.T) {
	n := reader(t)
	items(n.Do(importing, testdata(t, "clean.csv")))
	b := openBook(t, export(n, "format=xlsx"))
	require.NoError(t, b.SetCellValue("Campaigns", "G4", 18.5))
	require.NoError(t, b.SetCellValue("Campaigns", "M4", date(12, 9, 21, 0)))

	assert.Equal(t, []string{"unchanged", "changed"}, effects(n.Do("POST /promotions/import", b.bytes())))
	assert.Equal(t, []string{season[0], "Café week 2031-12-01T01:30:00.000Z 2031-12-09T13:00:00.000Z 2 [CAFE-1 1850 2500 40]"},
		summary(n.Do("GET /promotions")))
}

func TestAnExportEndsWithTheStateAndImportsWithOrWithoutIt(t *testing.T) {
	n := reader(t)
	made := items(n.Do(importing, header+"Tea,A,5,,,2,"+window+"\nRice,B,5,,,2,"+window))
	n.Act(made[1].ID, promotion.Start).Is(http.StatusOK)
	n.Act(made[1].ID, promotion.Pause).Is(http.StatusOK)
	for query, want := range map[string][]string{"": {"state", "scheduled", "paused"}, "lang=zh&state=paused": {"当前状态", "已暂停"}} {
		file := export(n, query)
		records, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
		require.NoError(t, err)
		var states []string
		var older bytes.Buffer
		for _, record := range records {
			last := len(record) - 1
			states = append(states, record[last])
			fmt.Fprintln(&older, strings.Join(record[:last], ","))
		}
		assert.Equal(t, want, states)
		for _, file := range [][]byte{file, older.Bytes()} {
			assert.Equal(t, slices.Repeat([]string{"unchanged"}, len(want)-1), effects(warnedWith(t, n.Do(importing, file))))
		}
	}
}

func TestAnExportHoldsEveryMatchAndNoOther(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, file := newNode(t, store), header+"Other,X,1,,,2,"+window
		for i := range 201 { // more than one page
			file += fmt.Sprintf("\nTea %d,%[1]d,1,,,2,%s", i, window)
		}
		all := summary(n.Do(importing, file))
		assert.Equal(t, all[1:], summary(n.Do(previewing, export(n, "q=tea"))))
		assert.Empty(t, summary(n.Do(previewing, export(n, "q=rice&format=xlsx"))))
	})
}

func TestTheTemplatesExampleCannotBeSoldAndRowsTypedOverItAreInTheUsersZone(t *testing.T) {
	n := reader(t)
	for _, query := range downloads {
		reply := n.Do("GET /promotions/template?" + query).Is(http.StatusOK)
		assert.Contains(t, reply.Header().Get("Content-Disposition"), "template."+query[len("format="):][:3])
		assert.Empty(t, items(warnedWith(t, n.Do(previewing, reply.Body.Bytes()), "row 2: the row is the template's example", "row 3")))
	}
	assert.Contains(t, n.Do("GET /promotions/template?lang=zh").Body.String(), "活动名称,商品编码")

	for query, start := range map[string]string{"": "02:00", "?time_zone=Asia/Tokyo": "01:00"} {
		renamed := strings.ReplaceAll(n.Do("GET /promotions/template"+query).Body.String(), "Example: tea week", "Tea")
		refusedWith(t, n.Do(previewing, renamed), "row 2, column B: sku is the template's example", "row 3")
		assert.Contains(t, summary(n.Do(previewing, strings.ReplaceAll(renamed, "EXAMPLE-", "")))[0], "Tea 2030-12-11T"+start)
	}
}

func TestADateTypedAloneIntoTheTemplateStaysADate(t *testing.T) {
	b := openBook(t, reader(t).Do("GET /promotions/template?format=xlsx").Body.Bytes())
	headers, err := b.GetRows("Campaigns")
	require.NoError(t, err)
	letters := tabular.Letters(slices.Index(headers[0], "ends_at"))
	for _, ref := range []string{letters + "2", letters + "9"} {
		id, err := b.GetCellStyle("Campaigns", ref)
		require.NoError(t, err)
		style, err := b.GetStyle(id)
		require.NoError(t, err)
		assert.Equal(t, "@", *style.CustomNumFmt, "a text cell, which a spreadsheet leaves as it is typed")
	}
}

func TestAFailedExportIsNotTakenForAFile(t *testing.T) {
	n := reader(t)
	require.NoError(t, n.DB.Close())
	for _, query := range downloads {
		reply := n.Do("GET /promotions/export?" + query)
		assert.NotEmpty(t, reply.Problem().Code, query)
		assert.Empty(t, reply.Header().Get("Content-Disposition"), query)
	}

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = web.Download(w, "half", tabular.CSV, func(file io.Writer) error {
			_, _ = io.WriteString(file, strings.Repeat(header, 1000))
			return io.ErrClosedPipe
		})
	}))
	defer server.Close()
	half, err := server.Client().Get(server.URL)
	require.NoError(t, err)
	defer half.Body.Close()
	_, err = io.ReadAll(half.Body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
