package cron_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // for machines that have no zone database

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/trigger/cron"
)

func location(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	return zone
}

func instant(t testing.TB, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return at
}

func parse(t testing.TB, expression, zone string) *cron.Schedule {
	t.Helper()
	schedule, err := cron.Parse(expression, location(t, zone))
	require.NoError(t, err, expression)
	return schedule
}

// firings returns the next n firings, or as many as are left.
func firings(schedule *cron.Schedule, after time.Time, n int) []time.Time {
	var times []time.Time
	for range n {
		next, ok := schedule.Next(after)
		if !ok {
			break
		}
		times, after = append(times, next), next
	}
	return times
}

func formatUTC(layout string, times []time.Time) string {
	var texts []string
	for _, t := range times {
		texts = append(texts, t.UTC().Format(layout))
	}
	return strings.Join(texts, " ")
}

// clockChanges returns instants, each in its zone, at which clocks jump.
func clockChanges(t testing.TB) []time.Time {
	t.Helper()
	var changes []time.Time
	for _, c := range []struct{ zone, times string }{
		{"America/New_York", "2027-03-14T07:00:00Z 2027-11-07T06:00:00Z"},
		{"Europe/Berlin", "2027-03-28T01:00:00Z 2027-10-31T01:00:00Z"},
		{"America/Santiago", "2027-04-04T03:00:00Z 2027-09-05T04:00:00Z"},    // at midnight
		{"Australia/Lord_Howe", "2027-04-03T15:00:00Z 2027-10-02T15:30:00Z"}, // by half an hour
		{"Antarctica/Troll", "2024-03-31T01:00:00Z 2024-10-27T01:00:00Z"},    // by two hours
		{"America/St_Johns", "2010-11-07T02:31:00Z"},                         // back into yesterday
		{"Africa/Monrovia", "1972-01-07T00:44:30Z"},                          // by 44 minutes 30 seconds
		{"Pacific/Apia", "2011-12-30T10:00:00Z"},                             // over a whole day
	} {
		for text := range strings.FieldsSeq(c.times) {
			at := instant(t, text).In(location(t, c.zone))
			_, before := at.Add(-time.Second).Zone()
			_, after := at.Zone()
			require.NotEqual(t, before, after, "the clocks of %s do not change at %s", c.zone, text)
			changes = append(changes, at)
		}
	}
	return changes
}
