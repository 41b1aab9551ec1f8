package sheet_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// asCSV has LibreOffice Calc save each worksheet of some workbooks as CSV, with the cells as they are shown.
// It returns the function that reads the file of a worksheet.
func asCSV(t *testing.T, books ...[]byte) func(book int, worksheet string) []byte {
	dir := t.TempDir()
	args := []string{"--headless", "-env:UserInstallation=file://" + filepath.Join(dir, "profile"),
		"--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true,false,false,-1", "--outdir", dir}
	for i, file := range books {
		args = append(args, filepath.Join(dir, fmt.Sprint(i, ".xlsx")))
		require.NoError(t, os.WriteFile(args[len(args)-1], file, 0o600))
	}
	calc := exec.CommandContext(t.Context(), "soffice", args...)
	calc.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	said, err := calc.CombinedOutput()
	require.NoError(t, err, "run LibreOffice, which `make deps` installs: %s", said)
	return func(book int, worksheet string) []byte {
		file, err := os.ReadFile(filepath.Join(dir, fmt.Sprintf("%d-%s.csv", book, worksheet)))
		require.NoError(t, err, "%s", said)
		return file
	}
}

// LibreOffice takes seconds to start, so this test also has it save an export.
func TestAWorkbookAndItsCSVGiveOneResultOrAMessageSaysWhyNot(t *testing.T) {
	testenv.Slow(t)
	n := reader(t)
	const (
		same    = "both give one result"
		refused = "both are refused"
		warned  = "the workbook gets a warning"
		unclear = "the CSV is refused"
	)
	type format struct {
		builtIn int
		code    string
	}
	of := func(code string) format { return format{code: code} }
	end, odd := date(12, 8, 21, 0), date(12, 8, 21, 0).Add(30*time.Second)
	cases := []struct {
		ref   string
		value any
		format
		want string
	}{
		{"C2", 19.99, of("General"), same}, {"C2", 19.99, format{builtIn: 2}, same}, {"C2", 1299.5, format{builtIn: 4}, same},
		{"C2", 19.99, of(`"¥"#,##0.00`), same}, {"C2", 1299.5, of(`[$¥-804]#,##0.00;[Red]\-#,##0.00`), same}, {"C2", 19.99, of(`0.00"元"`), same},
		{"C2", 19.99, of(`_ ￥* #,##0.00_ ;_ ￥* \-#,##0.00_ ;_ ￥* "-"??_ ;_ @_ `), same}, {"C2", 19.99, of(`[$CNY]\ 0.00`), same},
		{"C2", 19.99, of(`General"元"`), same}, {"C2", 19.9, of("0.##"), same}, {"C2", 0.5, of("#.00"), same},
		{"C2", 19.99, of("@"), same}, {"C2", 19.99, of(`[<1]0%;0.00`), same}, {"C2", 19.99, format{builtIn: 39}, same},
		{"C2", 19.99, of(`"$"#,##0.00`), refused}, {"C2", 19.99, of(`[$$-409]#,##0.00`), refused}, {"C2", 19.99, of(`#,##0.00\ [$€-407]`), refused},
		{"C2", 19.99, of(`\$0.00`), refused}, {"C2", 19.99, of(`0.00" USD"`), refused}, {"C2", 19.99, of(`0.00"美元"`), refused},
		{"C2", 19.99, of(`_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`), refused},
		{"C2", 0.8, format{builtIn: 9}, refused}, {"C2", 0.8, format{builtIn: 10}, refused}, {"C2", 80, of(`0"%"`), refused},
		{"C2", 19.99, format{builtIn: 1}, warned}, {"C2", 19.99, of("0.0"), warned}, {"C2", 1299.5, format{builtIn: 3}, warned},
		{"C2", 19.99, of(`"拼团价¥"0.00`), warned},
		{"C2", 1200, of("0.0,"), warned}, {"C2", 8, of(`0"折"`), warned}, {"C2", 19.99, of(`0.00"元/件"`), warned},
		{"C2", 19.99, format{builtIn: 11}, unclear}, {"C2", 19.5, format{builtIn: 12}, unclear}, {"C2", 19.99, of("0.000"), warned},

		{"E2", 1500, format{builtIn: 3}, same}, {"E2", 40, of(`0"件"`), same}, {"E2", 40, format{builtIn: 2}, same},
		{"E2", 1, format{builtIn: 9}, refused}, {"E2", 40, of(`0"箱"`), warned}, {"E2", 15000, of(`0"."0,"万"`), warned},

		{"B2", 123, of("00000"), same}, {"B2", 12, of(`"TEA-"000`), same}, {"B2", 1234567, of(`000\-0000`), same}, {"B2", 6901234567892, format{builtIn: 1}, same},
		{"B2", 0, of("00000"), same}, {"B2", 1, of(`"TEA-SUMMER-2031-"000`), same},
		{"B2", 12345, format{builtIn: 3}, warned}, {"B2", 1.1, format{builtIn: 2}, warned},

		{"H2", end, of("yyyy-mm-dd hh:mm"), same}, {"H2", end, of(`yyyy"年"m"月"d"日" h"时"mm"分"`), same}, {"H2", odd, of("yyyy/m/d h:mm:ss"), same},
		{"H2", end, of("dd.mm.yyyy hh:mm"), same}, {"H2", end, of("d mmm yyyy h:mm AM/PM"), same},
		{"H2", date(12, 8, 0, 0), of("yyyy-mm-dd"), refused},
		{"H2", end, of(`yyyy-mm-dd"T"hh:mm:ss"Z"`), warned},
		{"H2", odd, of("yyyy-mm-dd hh:mm"), warned}, {"H2", end, of("yyyy-mm-dd"), warned}, {"G2", date(12, 1, 9, 30), of("yyyy-mm-dd"), warned},
		{"H2", end, of("yyyy-mm-dd hh"), unclear}, {"H2", end, of("m/d/yy h:mm"), unclear}, {"H2", end, of(`m"月"d"日" h:mm`), unclear}, {"H2", 48190.875, of("General"), unclear},
	}
	b := newBook(t)
	for i, c := range cases {
		worksheet, style := fmt.Sprint("case", i), &excelize.Style{NumFmt: c.builtIn}
		if c.builtIn == 0 {
			style.CustomNumFmt = &c.code
		}
		id, err := b.NewStyle(style)
		require.NoError(t, err)
		b.fill(worksheet, seasonRows[0], []any{"Café week", "CAFE-1", 19.99, nil, 40, 2, "2031-12-01 09:30", "2031-12-08 21:00"})
		require.NoError(t, b.SetCellValue(worksheet, c.ref, c.value))
		require.NoError(t, b.SetCellStyle(worksheet, c.ref, c.ref, id))
	}
	halfHours := header
	for i := range 48 {
		halfHours += fmt.Sprintf("Tea %d,T%[1]d,9.90,,5,2,2031-11-11 %d:%d0,2031-11-13 00:00\n", i, i/2, i%2*3)
	}
	items(n.Do(importing, halfHours))
	workbook := b.bytes()
	saved := asCSV(t, workbook, export(n, "format=xlsx"))

	assert.Equal(t, slices.Repeat([]string{"unchanged"}, 48), effects(warnedWith(t, n.Do(previewing, saved(1, "Campaigns")))), "an export that is saved as CSV changes nothing")
	for i := range cases {
		worksheet := fmt.Sprint("case", i)
		csv := saved(0, worksheet)
		fromBook, fromCSV, got := n.Do(previewing+"&worksheet="+worksheet, workbook), n.Do(previewing, csv), "they differ in silence"
		switch {
		case !fromBook.OK() && !fromCSV.OK():
			got = refused
		case !fromBook.OK():
			got = "the workbook is refused"
		case warnings(fromBook) != nil:
			got = warned
		case !fromCSV.OK():
			got = unclear
		case assert.ObjectsAreEqual(summary(fromBook), summary(fromCSV)):
			got = same
		}
		assert.Equal(t, cases[i].want, got, "%v\n%s", cases[i], csv)
	}
}
