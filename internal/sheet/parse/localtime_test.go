package parse_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	z, err := parse.Zone(name)
	require.NoError(t, err)
	return z
}

func TestTimesAreReadAsPeopleWriteThem(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2031-12-08T13:30:00.000Z": {
			"2031-12-08 21:30", "2031-12-08T21:30", "2031/12/8 21:30:00", "2031.12.08 21.30", "２０３１－１２－０８　２１：３０",
			"2031年12月8日 21:30", "2031年12月8日21时30分", "2031年12月8号 晚上9点半", "2031年12月8日（周一）下午9:30", "2031/12/8 星期一 21:30",
			"08.12.2031 21:30", "8. 12. 2031, 21:30 Uhr", "2031-12-08 9:30 PM", "2031-12-08 9:30\u202fp.m.", "2031-12-08 21h30",
			"8 Dec 2031 21:30", "08-Dec-31 21:30", "Monday, December 8th, 2031 at 9:30pm", "Mon, 08 Dec 2031 13:30:00 GMT", "2031-Dec-08 21:30",
			"20311208T213000", "203112082130", "2031-12-08T13:30:00Z", "2031-12-08 08:30 -05:00", "2031-12-08 19:00:00+0530",
			"2031-12-08 22:30 (UTC+9)", "2031-12-08 13:30:00+00", "2031-12-08 13:00-00:30",
		},
		"2031-11-24T16:00:00.000Z": {"2031-11-25", "2031-11-24 24:00", "2031-11-25 12:00 AM", "25/11/2031", "11/25/2031 0:00", "25-11-2031", "20311125", "25 Nov 2031", "2031年11月25日0点"},
		"2031-11-11T04:00:00.000Z": {"11/11/2031 12 PM", "2031-11-11 noon", "2031-11-11 11:59:59.99999979045242400", "2031-11-11 12:00:00.000003", "2031-11-11 中午12点"},
		"2031-11-11T04:00:00.124Z": {"2031-11-11 12:00:00.124", "2031-11-11 12:00:00,1231"},
	} {
		for _, text := range spellings {
			got, err := parse.Time(text, zone(t, "Asia/Shanghai"))
			assert.NoError(t, err, text)
			assert.Equal(t, want, got.String(), text)
		}
	}
}

func TestADoubtfulTimeIsRefusedWithItsCause(t *testing.T) {
	for cause, spellings := range map[string][]string{
		"day or the month first":         {"03/04/2031 09:30", "03-04-2031 09:30"},
		"any part could be the year":     {"11/12/31 09:30", "31-11-12 09:30"},
		"a date that does not exist":     {"2031-02-29 09:30", "2031-13-01 09:30", "11.25.2031 09:30", "8 Foo 2031 09:30"},
		"a spreadsheet counts days":      {"48163.5", "48163"},
		"could be a range of times":      {"2031-11-11 10:00-12:00", "2031年11月11日 9点-12", "2031/11/11 08:00-09:30"},
		"must be a date and time":        {"", "tomorrow", "11月11日 09:30", "09:30", "8 Dec 21:30"},
		"could mean the day's start":     {"2031-12-08"},
		"does not exist in America/New":  {"2031-03-09 02:30"},
		"add -04:00 for the first time ": {"2031-11-02 01:30"},
		"no clear time of day": {
			"2031-12-08 24:01", "2031-12-08 9:60", "2031-12-08 13:00 AM", "2031-12-08 9", "2031-12-08 09:30 CST",
			"2031-12-08 晚上12点", "2031-12-08 midnight", "2031-12-08 09:00-18:00-19:00", "2031-12-08 09:00-18:00",
		},
	} {
		for _, text := range spellings {
			_, err := parse.End(text, zone(t, "America/New_York"))
			assert.ErrorContains(t, err, cause, text)
		}
	}
	_, err := parse.Time("2031-12-08 09:30", nil)
	assert.ErrorContains(t, err, "needs a time zone")
}

func TestAFormattedTimeIsReadBackThroughEveryChangeOfTheClocks(t *testing.T) {
	start := instant.Of(time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC))
	require.Equal(t, "2031-01-01 08:00", parse.FormatTime(start, zone(t, "Asia/Shanghai")))
	for _, name := range []string{"America/New_York", "Australia/Lord_Howe", "America/Santiago", "Pacific/Chatham"} {
		z, change := zone(t, name), start.Std()
		for range 2 {
			_, change = change.In(z).ZoneBounds()
			for d := -2 * time.Hour; d < 2*time.Hour; d += 10 * time.Minute {
				for _, at := range []instant.Time{instant.Of(change.Add(d)), instant.Of(change.Add(d)) - 1} {
					got, err := parse.End(parse.FormatTime(at, z), z)
					require.NoError(t, err)
					require.Equal(t, at, got, name)
				}
			}
		}
	}
}

func TestAZoneGetsItsIANAName(t *testing.T) {
	for text, want := range map[string]string{"Europe/Paris": "Europe/Paris", "utc": "UTC", "UTC+8": "Etc/GMT-8", "-05:00": "Etc/GMT+5", "北京时间": "Asia/Shanghai"} {
		assert.Equal(t, want, zone(t, text).String())
	}
	for _, text := range []string{"", "Local", "CST", "+05:30"} {
		_, err := parse.Zone(text)
		assert.Error(t, err, text)
	}
}

func TestADayStartsAtItsFirstInstantEvenIfTheClocksChangeAtMidnight(t *testing.T) {
	for _, c := range [][3]string{
		{"America/Santiago", "2026-09-06", "2026-09-06T04:00:00.000Z"},
		{"America/Santiago", "2026-09-06 00:00", "2026-09-06T04:00:00.000Z"},
		{"America/Santiago", "2026-09-05 24:00", "2026-09-06T04:00:00.000Z"},
		{"Asia/Beirut", "2026-03-29", "2026-03-28T22:00:00.000Z"},
		{"America/Havana", "2025-11-02", "2025-11-02T04:00:00.000Z"}, // it has 00:00 twice
		{"America/Havana", "2025-11-01 24:00", "2025-11-02T04:00:00.000Z"},
	} {
		got, err := parse.Time(c[1], zone(t, c[0]))
		assert.NoError(t, err, c)
		assert.Equal(t, c[2], got.String(), c)
	}
	_, err := parse.Time("2026-09-06 00:30", zone(t, "America/Santiago"))
	assert.ErrorContains(t, err, "the clocks skip it")
}
