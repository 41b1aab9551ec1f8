package cron

import "time"

// The search uses two kinds of time. An instant is in Unix seconds. A reading is what the zone's clocks show, counted in
// seconds as if it were UTC. While a zone keeps one offset, reading = instant + offset. Readings have no gaps and no
// repeats, so the fields are matched against them.

// Quartz's years. They bound every search.
const (
	firstYear = 1970
	lastYear  = 2199
)

const (
	// maxShift exceeds the difference between any two offsets of one zone. The largest is a day, in zones that have crossed
	// the date line.
	maxShift int64 = 2 * 24 * 60 * 60

	// horizon is an instant after lastYear has ended everywhere.
	horizon int64 = (lastYear + 1 - firstYear) * 366 * 24 * 60 * 60

	// never is a reading that lies past the horizon in every zone.
	never = horizon + maxShift
)

// Next returns the first firing strictly later than after, as a whole second in
// the schedule's zone. It reports false if there is none; firings lie in the
// years 1970 to 2199.
//
// Times that the clocks skip fire once, at the end of the gap. A time that the
// clocks repeat fires at its first occurrence only, unless the hour field has every hour.
func (s *Schedule) Next(after time.Time) (time.Time, bool) {
	earliest := min(max(after.Unix(), -maxShift), horizon) + 1

	// Walk the periods in which the zone keeps one offset, starting early enough
	// to see whether the clocks have just been put back.
	start := earliest - maxShift
	unseen := start - maxShift // the first reading that the clocks have yet to show
	for start < horizon {
		offset, end := period(s.zone, start)
		resume := end
		if end > earliest {
			from := max(start, earliest) + offset
			skipped := unseen < from && start >= earliest
			repeated := unseen > from && !s.everyHour
			if skipped || repeated {
				from = unseen
			}
			// A skipped reading gives an instant before the period's start. It fires at that start, which is the end of the
			// gap.
			firing := max(s.nextReading(from)-offset, start)
			if firing < end {
				return time.Unix(firing, 0).In(s.zone), true
			}
			// Once no change of offset can bring back a reading before from,
			// only the periods around the match matter.
			if end > earliest+maxShift {
				resume = max(end, firing-maxShift)
			}
		}
		start, unseen = resume, max(unseen, end+offset)
	}
	return time.Time{}, false
}

// period returns the zone's offset at an instant, and a later instant up to
// which that offset holds.
func period(zone *time.Location, instant int64) (offset, end int64) {
	t := time.Unix(instant, 0).In(zone)
	_, seconds := t.Zone()
	_, bound := t.ZoneBounds()
	switch {
	case bound.IsZero():
		end = horizon
	case bound.After(t):
		end = bound.Unix()
	default:
		// Past a zone's listed changes, ZoneBounds ends each year after 365
		// days, so on the last day of a leap year its bound is not ahead.
		end = instant + 24*60*60
	}
	return int64(seconds), min(end, horizon)
}

// nextReading returns the first reading at or after from that matches every field, or never.
func (s *Schedule) nextReading(from int64) int64 {
	t := time.Unix(max(from, 0), 0).UTC()
	for {
		year, month, day := t.Date()
		switch {
		case year > lastYear:
			return never
		case !s.years.has(year):
			t = time.Date(year+1, time.January, 1, 0, 0, 0, 0, time.UTC)
		case !s.months.has(int(month)):
			t = time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
		default:
			if s.days(t) {
				if clock, ok := s.nextClock(t.Clock()); ok {
					return time.Date(year, month, day, 0, 0, clock, 0, time.UTC).Unix()
				}
			}
			t = time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC)
		}
	}
}

// nextClock returns the first matching time of day at or after the given one, in seconds since midnight.
func (s *Schedule) nextClock(hour, minute, second int) (int, bool) {
	for ; hour < 24; hour, minute, second = hour+1, 0, 0 {
		for ; minute < 60 && s.hours.has(hour); minute, second = minute+1, 0 {
			for ; second < 60 && s.minutes.has(minute); second++ {
				if s.seconds.has(second) {
					return (hour*60+minute)*60 + second, true
				}
			}
		}
	}
	return 0, false
}
