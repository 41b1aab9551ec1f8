package promotion

import (
	"slices"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// assumesZone reports whether new terms have a zone that nobody named, and that is not the one of their times.
// offset is what those were written with. Programs write UTC wherever they are, so that tells nothing.
func (t *Terms) assumesZone(named *string, offset int) bool {
	if named != nil || offset == 0 {
		return false
	}
	zone, err := time.LoadLocation(t.TimeZone)
	return err != nil || !slices.ContainsFunc([]Time{t.StartsAt, t.EndsAt}, func(at Time) bool {
		_, own := at.Std().In(zone).Zone()
		return own == offset
	})
}

// zone returns the one that the cron is read in. An offset cannot stand in for it, since the clocks may change.
func (r Repeat) zone(original string, assumed bool) (string, error) {
	switch {
	case r.TimeZone != "":
		if err := instant.CheckNewZone(r.TimeZone); err != nil {
			return "", problem.At("time_zone", err)
		}
		return r.TimeZone, nil
	case assumed:
		return "", problem.Field("time_zone", "is required, since the original may have %s only by default: name the zone of the cron's hours, such as Asia/Shanghai", original)
	}
	return original, nil
}
