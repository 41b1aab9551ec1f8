package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

const (
	teaHeader = "name,sku,price,quota,team_size,starts_at,ends_at\n"
	teaRow    = "Tea,T1,9.90,100,3,2031-11-11 10:00,2031-11-18 10:00\n"
	teaWeek   = "Tea 2031-11-11T02:00:00.000Z 2031-11-18T02:00:00.000Z 3"
	cleanTea  = teaWeek + " [T1 990 990 100]"
)

func TestACellThatWouldBeMisreadIsRefusedWithItsCause(t *testing.T) {
	n := reader(t)
	for file, want := range map[string]string{
		testdata(t, "dollar-format.xlsx"):        `row 2, column C: price is marked "$", but the campaign's currency is CNY`,
		testdata(t, "percent-format.xlsx"):       `row 2, column C: price is marked "%"`,
		testdata(t, "uncalculated-formula.xlsx"): "row 2, column D: quota has a formula with no saved result, =50*2",
		testdata(t, "a-range-in-one-cell.csv"):   "row 2, column F: starts_at has what could be a range of times",

		teaHeader + "Tea,T1,9.90,100,3,48163.41667,2031-11-18 10:00":                      "row 2, column F: starts_at is 48163.41667, the number by which a spreadsheet counts days",
		"name,Goods,Price (USD),quota,team_size,Time\n,sku,price,,,start,end\n" + teaRow:  `row 3, column C: price is marked "usd"`,
		"name,qouta,Goods,,team_size,ends_at\n,,sku,price\nTea,5,T1,1,2,2031-11-18 10:00": "row 2, column B: qouta is not a known column",
		strings.Replace(teaHeader, "price", "拼团价(必填)", 1) + ",,美元,件\n" + teaRow:           `row 3, column C: price is marked "美元"`,
		teaHeader + teaRow + "Example: tea week,EXAMPLE-TEA-250,1\n,T2,5":                 "row 4, column A: name is required",
		teaHeader + strings.Replace(teaRow, "11 10:00", "11 9点半-12:00", 1):                "row 2, column F: starts_at has what could be a range",
		teaHeader + teaRow + ",,9.90,100":                                                 "row 3: the row has values, but no name and no SKU",
		teaHeader + ",,分,件,人\n" + teaRow:                                                  `row 3, column C: price is marked "分" at the top of its column`,
		teaHeader + strings.Replace(teaRow, "9.90", "0", 1):                               "row 2, column C: price must be from 0.01 to 10000000000.00",
	} {
		refusedWith(t, n.Do(previewing, file), want)
	}
}

func TestALikelySlipIsImportedWithAWarning(t *testing.T) {
	n := reader(t)
	for _, c := range []struct{ file, result, warning string }{
		{testdata(t, "merged-quota-saved-as-csv.csv"), cleanTea + " [T2 500 500 0]", `row 3, column D: quota is empty, so "T2" sells with no limit`},
		{testdata(t, "date-only-end.xlsx"), strings.Replace(cleanTea, "18T02", "17T16", 1), "row 2, column G: ends_at is at 00:00"},
		{testdata(t, "hidden-row.xlsx"), cleanTea + " [OLD 990 990 100]", "row 3: the row is hidden"},
		{teaHeader + teaRow + "合计,,9.90,100", cleanTea, "row 3: the row is taken for totals"},
		{teaHeader + teaRow + "合计,1个SKU,,100,,,1", cleanTea, "row 3: the row is taken for totals"},
		{teaHeader + strings.Replace(teaRow, "11 10:00", "10 14:00:00-12:00", 1), cleanTea, "row 2, column F: starts_at is read as a time with its offset"},
		{"no," + teaHeader + "1," + teaRow + "Total:,,,,100", cleanTea, "row 3: the row is taken for totals"},
		{teaHeader + "必填,,（元）,件,人,yyyy-mm-dd hh:mm,\n" + teaRow, cleanTea, "row 2: the row is taken for the columns' units"},
		{"status," + teaHeader + "UNDERWAY," + teaRow, cleanTea, "row 2, column A: status is skipped"},
		{teaHeader + strings.Replace(teaRow, "11 10:00", "10 22:00-04:00", 1), cleanTea, "row 2, column F: starts_at is read as a time with its offset"},
	} {
		assert.Equal(t, []string{c.result}, summary(warnedWith(t, n.Do(previewing, c.file), c.warning)))
	}
}

func TestWhatIsPlainlyMeantGetsNoWarning(t *testing.T) {
	n := reader(t)
	for _, file := range []string{
		teaHeader + teaRow,
		testdata(t, "two-row-header.xlsx"),
		"活动名称,商品,,,成团人数,活动时间\n,商品编码,拼团价,活动库存,,开始时间,结束时间\n" + teaRow,
		"name,quota,Goods,,team_size,Time (UTC)\n,,sku,price,,start,end\nTea,100,T1,9.90,3,2031-11-11 02:00,2031-11-18 02:00",
		"Version,2,,,,,,,Merchant,m-9\n," + teaHeader + "1," + teaRow,
		"name,sku,price,quota,team_size,window\n,,,,,start,end\n" + teaRow,
		"活动名称,商品编码,拼团价,活动库存,成团人数,开始时间,结束时间\n" + teaHeader + teaRow,
		teaHeader + strings.Replace(teaRow, "11 10:00", "10T14:00-12:00", 1),
	} {
		assert.Equal(t, []string{cleanTea}, summary(warnedWith(t, n.Do(previewing, file))))
	}
	warnedWith(t, n.Do(previewing, teaHeader+teaRow+",T2,5,不限"))
	warnedWith(t, n.Do(previewing, "time_zone,"+teaHeader+"America/New_York,Tea,T1,1,2,2,2031-11-02 01:30-05:00,2031-11-18 10:00"))

	items(n.Do(importing, testdata(t, "clean.csv"))) // with a SKU that has no limit, and an end at midnight
	for _, query := range downloads {
		warnedWith(t, n.Do(previewing, export(n, query)))
	}
}

func TestAWarningForAWholeColumnIsGivenOnce(t *testing.T) {
	b := newBook(t, seasonRows[0], seasonRows[3], seasonRows[3])
	b.set("B3", "CAFE-2", "@")
	b.set("G2", date(12, 1, 9, 30), "yyyy-mm-dd hh:mm")
	b.set("G3", date(12, 1, 9, 30), "yyyy-mm-dd hh:mm")
	for _, ref := range []string{"H2", "H3"} {
		b.set(ref, date(12, 8, 0, 0), "yyyy-mm-dd hh:mm")
	}
	require.NoError(t, b.SetColVisible("Sheet1", "D", false))
	warnedWith(t, reader(t).Do(previewing, b.bytes()), "row 2, column D: list_price is a hidden column", "row 2, column H: ends_at is at 00:00")
}

func TestOpsAreWarnedOfAMerchantThatHasNoCampaign(t *testing.T) {
	n := reader(t)
	codes := func(r apptest.Reply) (all []string) {
		for _, w := range apptest.Read[struct{ Warnings []problem.Cause }](r).Warnings {
			all = append(all, fmt.Sprint(w.Row, w.Field, w.Code))
		}
		return all
	}
	assert.Empty(t, codes(n.As(auth.Merchant, "m-1").Do(importing, teaHeader+teaRow)))
	assert.Equal(t, []string{"3merchant_idnew_merchant"},
		codes(n.Do(previewing, "merchant,"+teaHeader+"m-1,"+strings.Replace(teaRow, "T1", "T2", 1)+"M-1,"+teaRow)))
}

func TestAClashIsToldAlongWithBadCells(t *testing.T) {
	n := reader(t)
	items(n.Do(importing, teaHeader+teaRow))
	refusedWith(t, n.Do(previewing, teaHeader+strings.NewReplacer("Tea", "Rice", "9.90", "cheap").Replace(teaRow)),
		"row 2, column C: price must be an amount", `row 2, column B: sku "T1" is in campaign 1`)
	refusedWith(t, n.Do(previewing, teaHeader+teaRow+"Oil,OIL,1,1,2,2031-11-11,someday"),
		`row 2, column B: sku "T1" is in campaign 1`, "row 3, column G: ends_at must be a date")
}

func TestAnEditKeepsWhatItsSheetDoesNotName(t *testing.T) {
	n := reader(t)
	want := items(n.Do(importing, "description,"+teaHeader+"Fresh,"+strings.Replace(teaRow, "T1", "00123", 1)))[0].Terms
	want.Goods[0].Price = 880
	b := newBook(t, []any{"Plan", nil, nil, nil, "Description", "a lower price"}, []any{"id", "version", "sku", "price"}, []any{1, 1, nil, 8.8})
	b.set("C3", 123, "00000")
	assert.Equal(t, want, items(warnedWith(t, n.Do(importing, b.bytes())))[0].Terms)
}

func TestAPriceInTheReadersOwnCurrencySignGetsAWarning(t *testing.T) {
	b := newBook(t, seasonRows[0], []any{"Tea", "T1", nil, nil, nil, 2, nil, "2031-12-08 21:00"})
	b.set("C2", 9.9, "0.0")
	file := rewritePart(t, b.bytes(), "styles.xml", `<xf numFmtId="164"`, `<xf numFmtId="7"`)
	warnedWith(t, reader(t).Do(previewing, file), "row 2, column C: price is shown with the sign of whatever country")
}
