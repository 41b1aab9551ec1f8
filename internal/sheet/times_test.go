package sheet_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

const (
	tenOClock   = 48163 + 10.0/24 // on 2031-11-11, in a spreadsheet's count of days
	millisecond = 1.0 / 86_400_000
)

func teaBook(t *testing.T) book {
	return newBook(t, []any{"name", "sku", "price", "team_size", "starts_at", "ends_at", "announce_at"},
		[]any{"Tea", "T1", 9.9, 3, "2031-11-11 10:00", "2031-11-18 10:00", "2031-11-10 00:00"},
		[]any{"Tea", "T2", 9.9, 3, "2031-11-11 10:00", "2031-11-18 10:00", "2031-11-10 00:00"})
}

var bothTeas = []string{teaWeek + " [T1 990 990 0] [T2 990 990 0]"}

func TestATimeThatHasDriftedIsReadAsItIsShown(t *testing.T) {
	n := reader(t)
	for _, format := range []string{"yyyy-mm-dd hh:mm", "yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd hh:mm:ss.0", "General"} {
		for _, drift := range []float64{-5 * millisecond, 40 * millisecond} {
			b := teaBook(t)
			b.set("E3", tenOClock+drift, format)
			b.set("F3", tenOClock+7+drift, format)
			b.set("G3", 48162+drift, "yyyy-mm-dd")
			assert.Equal(t, bothTeas, summary(warnedWith(t, n.Do(previewing, b.bytes()))), format)
		}
	}
	b := teaBook(t)
	b.set("E2", tenOClock-5*millisecond, "yyyy-mm-dd hh:mm:ss.000")
	b.set("E3", tenOClock-5*millisecond, "yyyy-mm-dd hh:mm:ss.000")
	assert.Equal(t, "2031-11-11T01:59:59.995Z", items(n.Do(previewing, b.bytes()))[0].StartsAt.String())
}

func TestADateCellThatIsStoredAsTextIsReadLikeAnyOther(t *testing.T) {
	n := reader(t)
	withCell := func(ref, stored, format string) []byte {
		b := teaBook(t)
		b.set(ref, 77, format)
		return rewrite(t, b.bytes(), "><v>77<", fmt.Sprintf(` t="d"><v>%s<`, stored))
	}
	for _, c := range [][3]string{
		{"E3", "2031-11-11T09:59:59.99999979045242400", "yyyy-mm-dd hh:mm"},
		{"E3", "2031-11-11T10:00:00.00000020954757600", "General"},
		{"F3", "2031-11-18T09:59:59.995Z", "yyyy-mm-dd hh:mm:ss"},
		{"F3", "2031-11-18T11:00:00+09:00", "yyyy-mm-dd hh:mm"},
		{"G3", "2031-11-09T23:59:59.999", "yyyy-mm-dd"},
		{"G3", "2031-11-10", "General"},
	} {
		assert.Equal(t, bothTeas, summary(warnedWith(t, n.Do(previewing, withCell(c[0], c[1], c[2])))), c[1])
	}
	refusedWith(t, n.Do(previewing, withCell("F3", "2031-11-17T23:59:59.9999", "yyyy-mm-dd")), "row 3, column F: ends_at has no time of day")
	refusedWith(t, n.Do(previewing, withCell("B3", "2031-03-01T00:00:00", "d-mmm")), "row 3, column B: sku was turned into a date")
}

func TestAFormatThatHidesAStoredTimesMillisecondsIsNoEdit(t *testing.T) {
	n, start := reader(t), instant.Of(date(11, 11, 0, 0).Add(700*time.Millisecond))
	p := n.Create(apptest.Campaign(start, start+instant.Hour))
	b := newBook(t, []any{"id", "version", "starts_at"}, []any{p.ID, p.Version})
	b.set("C2", 48163+8.0/24+700*millisecond, "yyyy-mm-dd hh:mm:ss")
	assert.Equal(t, []string{"unchanged"}, effects(n.Do(previewing, b.bytes())))
}

func TestRowsThatNearlyAgreeDoNotSplitACampaign(t *testing.T) {
	n := reader(t)
	second := func(old, replacement string) string {
		return teaHeader + teaRow + strings.NewReplacer("T1", "T2", old, replacement).Replace(teaRow)
	}
	for file, want := range map[string]string{
		second("11 10:00", "11 09:59:59.995000"): "row 3, column F: starts_at is nearly the same as in row 2",
		second("18 10:00", "18 09:59:59"):        "row 3, column G: ends_at is nearly the same as in row 2",
		second("Tea", "TEA"):                     "row 3, column A: name is nearly the same as in row 2",
		second("Tea", "Ｔｅａ."):                    "row 3, column A: name is nearly the same as in row 2",
	} {
		refusedWith(t, n.Do(previewing, file), want)
	}
	assert.Len(t, items(warnedWith(t, n.Do(previewing, second("11 10:00", "11 09:59")), "row 3, column F: starts_at is nearly the same")), 2)
	assert.Len(t, items(warnedWith(t, n.Do(previewing, second("11 10:00", "11 10:02")))), 2)
	accents := strings.Replace(second("Tea", "Cafe\u0301"), "Tea", "Café", 1)
	assert.Len(t, items(n.Do(previewing, accents)), 1)

	items(n.Do(importing, teaHeader+teaRow))
	added := "id,version," + teaHeader + ",," + strings.NewReplacer("Tea", "tea", "T1", "T2").Replace(teaRow) + "1,1," + teaRow
	refusedWith(t, n.Do(previewing, added), "row 2, column C: name is nearly the same as in row 3")
}
