package promotion

import (
	"cmp"
	"math"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger/cron"
)

// timetable is a repeat's cron expressions in their zone. It gives copies the local times of their original.
type timetable struct {
	zone      *time.Location
	schedules []*cron.Schedule
	// readings has the same expressions in UTC. They fire at readings of the clock, even those that the zone skips.
	readings []*cron.Schedule
}

// mover returns the function that moves each of an original's times to a copy. Each time keeps its distance from the start
// on the clock, so a copy of 00:00 to 24:00 has 23 or 25 hours on the day when the clocks change. An unset time stays unset.
func (t timetable) mover(oldStart, oldEnd, start Time) func(Time) Time {
	byLength := func(at Time) Time { return shiftTime(at, start-oldStart) }
	from, to := t.reading(oldStart), t.reading(start)
	byClock := func(at Time) Time {
		distance := t.reading(at).Sub(from)
		if at == 0 || cmp.Compare(distance, 0) != cmp.Compare(at, oldStart) { // The clocks went back between the two.
			return byLength(at)
		}
		return instant.FirstAt(to.Add(distance), t.zone)
	}
	// The clock cannot tell the times of a copy that lies in a skipped hour, or that starts in the second run of a repeated one.
	// Nor may a repeated hour stretch a copy over the start of the next.
	end, next := byClock(oldEnd), firstFiring(t.schedules, start)
	if end <= start || byClock(oldStart) != start || byLength(oldEnd) <= next && next < end {
		return byLength
	}
	return func(at Time) Time {
		if at > oldEnd {
			return byClock(at)
		}
		return min(byClock(at), end)
	}
}

// reading returns the time on the clock that an instant stands for. The end of a gap stands for every time in the gap.
// It is taken for the last of those at which the cron fires, or else for a midnight that the gap has.
func (t timetable) reading(at Time) time.Time {
	before, shown := instant.Of((at - 1).OnClock(t.zone)), at.OnClock(t.zone)
	if before+1 >= instant.Of(shown) {
		return shown
	}
	meant := shown
	if midnight := shown.Truncate(24 * time.Hour); instant.Of(midnight) > before {
		meant = midnight
	}
	for firing := firstFiring(t.readings, before); firing <= instant.Of(shown); firing = firstFiring(t.readings, firing) {
		meant = firing.Std()
	}
	return meant
}

// firstFiring returns the schedules' first firing after a time. If they have none, it returns the latest Time.
func firstFiring(schedules []*cron.Schedule, after Time) Time {
	first := Time(math.MaxInt64)
	for _, schedule := range schedules {
		if next, fires := schedule.Next(after.Std()); fires {
			first = min(first, instant.Of(next))
		}
	}
	return first
}
