package instant

import "time"

// OnClock returns what the clocks of a zone show at t, as if in UTC. Every day of such a reading has 24 hours.
func (t Time) OnClock(zone *time.Location) time.Time { return t.Std().Add(offsetAt(t.Std(), zone)) }

// FirstAt returns the first instant at which a zone's clocks reach a reading, which is given as if in UTC.
// If the clocks skip the reading, that is the end of the gap. [time.Date] may give a time before the gap instead.
func FirstAt(reading time.Time, zone *time.Location) Time {
	const day = 24 * time.Hour
	before, after := offsetAt(reading.Add(-day), zone), offsetAt(reading.Add(day), zone)
	for _, offset := range []time.Duration{before, after} {
		if at := reading.Add(-offset); offsetAt(at, zone) == offset {
			return Of(at)
		}
	}
	changed, _ := reading.Add(-before).In(zone).ZoneBounds()
	return Of(changed)
}

// DayStart returns the first instant of a day in a zone. In America/Santiago, 6 September 2026 starts at 01:00.
// A day outside its month counts on into the next month or back into the last, as in [time.Date].
func DayStart(year int, month time.Month, day int, zone *time.Location) Time {
	return FirstAt(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), zone)
}

func offsetAt(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}
