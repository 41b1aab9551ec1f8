package parse

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// Time reads a time as people write it, in the zone unless it has an
// offset. A date alone is that day's start.
func Time(text string, zone *time.Location) (instant.Time, error) {
	w, err := DateOrders(0).WallTime(text)
	if err != nil {
		return 0, err
	}
	return w.Start(zone)
}

// End is [Time] for the end of a window, which needs a time of day.
func End(text string, zone *time.Location) (instant.Time, error) {
	w, err := DateOrders(0).WallTime(text)
	if err != nil {
		return 0, err
	}
	return w.End(zone)
}

// FormatTime writes t in a zone, in the shortest form that [Time] reads back exactly.
func FormatTime(t instant.Time, zone *time.Location) string {
	local, layout := t.Std().In(zone), "2006-01-02 15:04"
	if t%instant.Minute != 0 {
		layout += ":05.999"
	}
	if Repeated(local) {
		layout += " -07:00"
	}
	return local.Format(layout)
}

var wholeHoursPattern = regexp.MustCompile(`^(?:utc|gmt)? ?([+-])0?(\d\d?)(?::?00)?$`)

// Zone reads an IANA name, or another spelling of a zone, such as UTC+8. The result's String method gives the IANA name.
func Zone(name string) (*time.Location, error) {
	iana, spelled := name, Plain(name)
	switch m := wholeHoursPattern.FindStringSubmatch(spelled); {
	case m != nil: // in these names the sign is the other way round
		iana = fmt.Sprintf("Etc/GMT%+d", -atoi(m[1]+m[2]))
	case spelled == "北京时间", spelled == "beijing time":
		iana = "Asia/Shanghai"
	case spelled == "utc":
		iana = "UTC"
	}
	return instant.Zone(iana)
}

// WallTime is a date and time as a calendar and a clock show them. It needs a zone to become an instant.
type WallTime struct {
	Shown   time.Time      // as if in UTC
	DayOnly bool           // no time of day was given
	dayEnd  bool           // the time of day was 24:00
	zone    *time.Location // set if the text had an offset
	// until is set if the offset could instead be the end of a range of times. likeRange is set if the text
	// is also written as a range is, with no seconds and no space: 10:00-12:00.
	until     time.Duration
	likeRange bool
}

// End returns the instant as the end of a window, which needs a time of day.
func (w WallTime) End(zone *time.Location) (instant.Time, error) {
	if w.DayOnly {
		day := w.Shown.Format(time.DateOnly)
		return 0, problem.Value("has no time of day, so it could mean the day's start or its end: write %s 00:00 or %s 24:00", day, day)
	}
	return w.Start(zone)
}

// Start returns the instant. It uses the text's own offset if there was one, and otherwise the given zone.
func (w WallTime) Start(zone *time.Location) (instant.Time, error) {
	if w.likeRange && w.MayBeRange(zone) && w.Shown.Truncate(24*time.Hour).Add(w.until).After(w.Shown) {
		return 0, problem.Value("has what could be a range of times or an offset: give the start and the end each a place of their own, or write UTC before an offset")
	}
	if w.zone != nil {
		zone = w.zone
	}
	if zone == nil {
		return 0, problem.Value("has no offset, so it needs a time zone: choose a time_zone, or add a column of that name")
	}
	found := instants(w.Shown, zone)
	if len(found) == 1 {
		return instant.Of(found[0]), nil
	}
	if w.DayOnly || w.dayEnd || len(found) == 0 && w.Shown.Equal(w.Shown.Truncate(24*time.Hour)) { // the clocks change as the day starts
		return instant.FirstAt(w.Shown, zone), nil
	}
	shown := strings.TrimSuffix(w.Shown.Format(time.DateTime), ":00")
	if len(found) == 0 {
		return 0, problem.Value("is %s, which does not exist in %s, as the clocks skip it", shown, zone.String())
	}
	return 0, problem.Value("is %s, which happens twice in %s: add %s for the first time or %s for the second",
		shown, zone.String(), found[0].Format("-07:00"), found[1].Format("-07:00"))
}

// MayBeRange reports whether the offset might be the end of a range of times. An offset that matches the zone is not in doubt.
func (w WallTime) MayBeRange(zone *time.Location) bool {
	return w.until != 0 && (zone == nil || !slices.ContainsFunc(instants(w.Shown, zone), w.Shown.Add(w.until).Equal))
}

// instants returns the moments, in order, at which a zone's clocks show a time.
func instants(shown time.Time, zone *time.Location) (found []time.Time) {
	for _, away := range []time.Duration{-24 * time.Hour, 24 * time.Hour} { // to either side of any change
		_, offset := shown.Add(away).In(zone).Zone()
		t := shown.Add(-time.Duration(offset) * time.Second).In(zone)
		if OnClock(t).Equal(shown) && !slices.ContainsFunc(found, t.Equal) {
			found = append(found, t)
		}
	}
	return found
}

// OnClock returns what the clocks of t's zone show at t, as if in UTC.
func OnClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// Repeated reports whether t's local time happens twice, as it does when the clocks go back.
func Repeated(t time.Time) bool { return len(instants(OnClock(t), t.Location())) > 1 }
