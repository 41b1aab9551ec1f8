package cron_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/trigger/cron"
)

func FuzzFiringsAdvance(f *testing.F) {
	changes := clockChanges(f)
	for i, expression := range []string{
		"* * * * * ?", "0 30 2 * * ?", "0 0 9 * * mon-fri", "*/7 50-10/3 22-2 1,15 nov-feb ? 2027/2",
		"0 0 0 L-30W * ?", "0 0 0 31W * ?", "0 0 0 LW 2 ?", "0 0 0 ? 2 2#5", "0 0 0 ? * 6L 2199",
		"30 4 1,15 * 5-7", "0 0 0 30 2 ?", "0 0 0 5C * ?", "",
	} {
		f.Add(expression, uint8(i), int64(-1))
	}

	// Offsets count from a change of the clocks, so that small ones land where
	// the search is hardest.
	f.Fuzz(func(t *testing.T, expression string, pick uint8, offset int64) {
		change := changes[int(pick)%len(changes)]
		schedule, err := cron.Parse(expression, change.Location())
		if err != nil {
			require.Regexp(t, `^((second|minute|hour|day|month|weekday|year) field "|the expression )`, err.Error())
			return
		}
		_, ok := schedule.Next(time.Time{})
		require.True(t, ok, "an accepted expression never fires")

		last := time.Unix(change.Unix()+offset, 0)
		for _, firing := range firings(schedule, last, 5) {
			require.Greater(t, firing.Unix(), last.Unix())
			again, _ := schedule.Next(firing.Add(-time.Nanosecond))
			require.Equal(t, firing, again, "the firing depends on where the search starts")
			last = firing
		}
	})
}
