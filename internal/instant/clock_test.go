package instant_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/instant"
)

func TestADayStartsAtItsFirstInstant(t *testing.T) {
	for _, c := range []struct{ zone, day, want string }{
		{"Asia/Shanghai", "2040-12-31", "2040-12-31T00:00:00+08:00"},
		{"America/Santiago", "2026-09-06", "2026-09-06T01:00:00-03:00"}, // It has no 00:00.
		{"America/Santiago", "2026-04-05", "2026-04-05T00:00:00-04:00"}, // The day before has 23:00 twice.
		{"America/Santiago", "2041-09-08", "2041-09-08T01:00:00-03:00"}, // Zone files give a rule for such years, and no list.
		{"Asia/Beirut", "2026-03-29", "2026-03-29T01:00:00+03:00"},
		{"America/Havana", "2026-11-01", "2026-11-01T00:00:00-04:00"}, // It has 00:00 twice.
		{"Asia/Amman", "2021-10-29", "2021-10-29T00:00:00+03:00"},
		{"Pacific/Apia", "2011-12-30", "2011-12-31T00:00:00+14:00"}, // The whole day was skipped.
	} {
		zone, err := instant.Zone(c.zone)
		require.NoError(t, err)
		day, err := time.Parse(time.DateOnly, c.day)
		require.NoError(t, err)
		start := instant.DayStart(day.Year(), day.Month(), day.Day(), zone)
		assert.Equal(t, c.want, start.Std().In(zone).Format(time.RFC3339), c.zone)
		assert.True(t, (start - 1).OnClock(zone).Before(day), c.zone)
	}
}
