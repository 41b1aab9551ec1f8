package page

import (
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// Days reads the inputs prefix+"from" and prefix+"to". It returns the start of the first day and the end of the last.
func (f *Form) Days(prefix string) (from, to instant.Time) {
	from, _ = f.DayBounds(prefix + "from")
	last, to := f.DayBounds(prefix + "to")
	if last != 0 && last < from {
		f.Causes.Add(problem.Field(prefix+"to", "must not be before the first day"))
	}
	return from, to
}

// DayBounds reads a date in the page's zone. It returns the first instant of that day, and that of the next.
// If the input has a time of day too, both bounds are at that time.
func (f *Form) DayBounds(name string) (start, end instant.Time) {
	zone := Location(f.Zone)
	if day, err := parse.DateOrders(0).WallTime(f.Get(name)); err == nil && day.DayOnly {
		return instant.FirstAt(day.Shown, zone), instant.FirstAt(day.Shown.AddDate(0, 0, 1), zone)
	}
	if start = f.LocalTime(name); start == 0 {
		return 0, 0
	}
	return start, instant.FirstAt(start.OnClock(zone).AddDate(0, 0, 1), zone)
}
