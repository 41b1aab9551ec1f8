package sheet_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestASheetReadsTheSameHoweverItWasSaved(t *testing.T) {
	n, clean := reader(t), testdata(t, "clean.csv")
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t", "\n", "\r\n"))
	require.NoError(t, err)
	lines := strings.SplitAfter(clean, "\n")

	for name, file := range map[string]string{
		"clean":             clean,
		"Chinese, titled":   testdata(t, "chinese-titled.csv"),
		"semicolons":        testdata(t, "semicolons.csv"),
		"typed":             testdata(t, "typed.csv"),
		"Unicode text":      utf16,
		"sep line":          "\ufeffsep=~\r\n" + swap(",", "~"),
		"bars":              swap(",", " | "),
		"full-width commas": swap(",", "，"),
		"CR line ends":      swap("\n", "\r"),
		"all quoted":        `"` + strings.TrimSuffix(swap(",", `" , "`, "\n", "\"\n\""), "\n\""),
		"margins":           "," + swap("\n", ",,\n7,", ",sku,", ",sku,,", ",00123,", ",00123,,", "-500,", "-500,,", "E-1,", "E-1,,"),
		"titles":            "\"Plan\" for 27\" screens; draft\nName:,November,Version:,2\n\n" + clean,
		"header repeated":   lines[0] + lines[1] + lines[2] + lines[0] + lines[3],
		"rows apart":        lines[0] + lines[1] + lines[3] + lines[2],
		"merged cells":      swap("双11 茶叶,TEA-500,1299.50,1500.00,unlimited,3,"+window, ",TEA-500,1299.50,1500.00,不限"),
		"notes":             swap("ends_at\n", "ends_at,备注,# owner\n", "21:00\n", "21:00,ask first,buying\n"),
		"other headers":     swap(header, "活动名称 (name),ＳＫＵ *,拼团价（元）,ListPrice,Stock,team-size,Start (UTC+8),End time (yyyy-mm-dd hh:mm)\n"),
		"protected zeros":   swap("00123", `"=""00123"""`),
		"invisible marks":   swap("00123", "\u202d00123\u202c\u00a0"),
		"a no-break space":  strings.Replace(clean, "双11 ", "双11\u00a0", 1),
		"exponents":         swap("9.90", "9.90E+00", "1299.50", "1.29950E+03", ",100,", ",1.000E+02,"),
		"month first":       swap("2031-11-11 00:00", "11/11/2031", "2031-11-12 00:00", "11/12/2031 0:00", "2031-12-01 09:30", "11/30/2031 17:30 -08:00", "2031-12-08", "12/8/2031"),
		"decimal commas":    strings.Replace(testdata(t, "semicolons.csv"), "1299,50;1500,00", "1.299,50;1.500", 1),
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, season, summary(n.Do(previewing, file))) })
	}
	assert.Equal(t, season, summary(n.Do(previewing+"&encoding=GBK", testdata(t, "chinese-gbk.csv"))))
}

func TestARefusalNamesTheRowTheColumnAndTheCause(t *testing.T) {
	n := reader(t)
	for _, c := range []struct {
		file string
		want []string
	}{
		{testdata(t, "refused-damaged-sku.csv"), []string{"row 2, column B: sku is 6.90123E+12, a number that the spreadsheet has rounded"}},
		{testdata(t, "refused-no-time-of-day.csv"), []string{"row 2, column H: ends_at has no time of day"}},
		{testdata(t, "refused-day-or-month.csv"), []string{`row 2, column G: starts_at is "03/04/2031 09:30", which could have the day or the month first`, "row 2, column H"}},
		{testdata(t, "chinese-gbk.csv"), []string{"row 1: the file is not UTF-8 text"}},
		{header + "A,A,1,,,2,13/11/2031,11/14/2031 0:00\nB,B,1,,,2,2031-11-11,12/11/2031 0:00", []string{"row 3, column H: ends_at is \"12/11/2031 0:00\", which could"}},
		{header + "A,A,\"9,90\",\"1,500\",,2," + window, []string{`row 2, column D: list_price is "1,500", which could have decimals or thousands`}},
		{"name;sku;price;team_size;ends_at\nA;A;1,500;2;2031-11-11 0:00", []string{`row 2, column C: price is "1,500", which could`}},
		{header + "A,A,1.30E+03,,1.5E+00,2," + window, []string{"row 2, column C: price must be an amount", "row 2, column E: quota must be a whole number"}},
		{"id,version,name\n,,Tea", []string{"row 2: ends_at is required", "row 2: team_size must be", "row 2: goods must have"}},
		{header + "A,#N/A,$5,,,2," + window, []string{"row 2, column B: sku has the spreadsheet's error #N/A", `row 2, column C: price is marked "$"`}},
		{header + "\n\"Two\nlines\",A,1,,,2," + window + "\n\nB,B,,,,2," + window, []string{"row 5, column C: price is required"}},
		{header + "A,A,1,,,2," + window + "\nA,B,1,,,3," + window, []string{"row 3, column F: team_size differs from row 2"}},
		{header + "A,A,1,,,2," + window + "\nA,B,1,,,2,,2031-11-12 00:00", []string{"row 3, column G: starts_at is empty"}},
		{header + ",A,1,,,2," + window + "\n,B,1,,,3," + window, []string{"row 2, column A: name is required", "row 3, column A: name is required"}},
		{header + "A,A,1,,,2," + window + ",x", []string{`row 2, column I: "x" has no header`}},
		{header + "A,A,1,,,2," + window + "\nB,\"B,1,,,2," + window, []string{"row 3, column B: a quote opens here and never closes"}},
		{strings.Replace(header, "quota", "qouta", 1) + "A,A,1,,5,2," + window, []string{"row 1, column E: qouta is not a known column"}},
		{strings.Replace(header, "quota", "pay_timeout_seconds (min)", 1) + "A,A,1,,5,2," + window, []string{"row 1, column E: pay_timeout_seconds (min) is not"}},
		{strings.Replace(header, ",price", ",价格(分)", 1) + "A,A,990,,5,2," + window, []string{`row 2, column C: price is marked "分"`}},
		{strings.Replace(header, "quota", "拼团价", 1), []string{"row 1, column E: price is also in column C"}},
		{"name,sku,price,team_size\n", []string{"row 1: ends_at is missing from the header"}},
		{"id,version,quota\n1,1,5", []string{"row 1: sku is missing from the header"}},
		{"id,version,name\n0,1,A\n7,1,B", []string{"row 2, column A: id must be a campaign's id", "row 3, column A: there is no campaign 7"}},
		{`{"name": "Tea"}`, []string{"no header row was found"}},
		{"\xd0\xcf\x11\xe0", []string{"the file is an old xls workbook"}},
		{"--x\r\nContent-Disposition: form-data\r\n\r\n" + header, []string{"the body is a form"}},
	} {
		refusedWith(t, n.Do(previewing, c.file), c.want...)
	}
}

func TestTheRulesOfCampaignsAreToldAtTheirCellsAlongWithBadValues(t *testing.T) {
	file := "sku,name,goods_name,price,list_price,team_size,starts_at,ends_at\n" +
		"A,Tea,,1,2,," + window + "\n" +
		"X,Rice,,one,2,2," + window + "\n" +
		"B,Tea,,3,2,1," + window + "\n" +
		"A,Tea," + strings.Repeat("x", 201) + ",1,2,," + window + "\n"
	causes := refusedWith(t, reader(t).Do(previewing, file),
		"row 3, column D: price must be an amount",
		"row 4, column F: team_size must be from 2",
		"row 4, column D: price must not be above the list price",
		"row 5, column A: sku is in the campaign twice",
		"row 5, column C: goods_name must have at most 200")
	assert.Equal(t, 4, causes[2].Row)
	assert.Equal(t, "price", causes[2].Field)
}

func TestARowsOwnZoneAndCurrencyComeFirst(t *testing.T) {
	n := reader(t)
	file := "name,sku,price,currency,team_size,ends_at,time_zone\n" +
		"A,A,\"1,500\",jpy,2,2031-11-11 09:00,Asia/Tokyo\nA,B,990,,2,2031-11-11 09:00,Asia/Tokyo\nC,C,1.25,KWD,2,2031-11-11 08:00,\n"
	reply := n.Do(previewing, file)
	assert.Equal(t, []string{
		"A 2030-11-11T00:00:00.000Z 2031-11-11T00:00:00.000Z 2 [A 1500 1500 0] [B 990 990 0]",
		"C 2030-11-11T00:00:00.000Z 2031-11-11T00:00:00.000Z 2 [C 1250 1250 0]",
	}, summary(reply))
	assert.Equal(t, "Asia/Tokyo", items(reply)[0].TimeZone)
	assert.Equal(t, "Asia/Shanghai", items(reply)[1].TimeZone)

	refusedWith(t, n.Do("POST /promotions/import?merchant_id=m-1", file), "row 4, column F: ends_at has no offset, so it needs a time zone")
	refusedWith(t, n.Do("POST /promotions/import?time_zone=Mars", file), "time_zone must be an IANA name")
	refusedWith(t, n.Do(previewing+"&encoding=morse", file), "encoding must name an encoding")
}

func TestASheetPastTheLimitsIsRefused(t *testing.T) {
	testenv.Slow(t)
	n := reader(t)
	for cause, file := range map[string]string{
		"more than 50000 rows":     header + strings.Repeat("A\n\n", sheet.MaxRows+1),
		"at most 256 filled cells": header + strings.Repeat("x,", 257),
		fmt.Sprint(sheet.MaxBytes): strings.Repeat("\n", sheet.MaxBytes+1),
	} {
		assert.Contains(t, n.Do(previewing, file).Refused(http.StatusRequestEntityTooLarge, "too_large")[0].Message, cause)
	}
}
