package promotion

import (
	"reflect"
	"slices"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// zoneConflictsWithOffset reports whether a zone is the default one, but does not have the offset that the times were written with. For
// example, the zone is UTC and a time was written with +08:00. An offset of 0 proves nothing, because programs everywhere write UTC.
func (s *Service) zoneConflictsWithOffset(name string, offset int, times ...Time) bool {
	if offset == 0 || name != s.settings.TimeZone {
		return false
	}
	zone, err := time.LoadLocation(name)
	return err != nil || !slices.ContainsFunc(times, func(at Time) bool {
		_, own := at.Std().In(zone).Zone()
		return own == offset
	})
}

// assumesZone returns the value of ZoneAssumed after an edit that does not confirm the zone.
func (s *Service) assumesZone(assumed bool, old, next *Terms, offset int) bool {
	moved := next.StartsAt != old.StartsAt || next.EndsAt != old.EndsAt
	return next.TimeZone == old.TimeZone && (assumed || moved && s.zoneConflictsWithOffset(next.TimeZone, offset, next.StartsAt, next.EndsAt))
}

// confirmsZone reports whether an edit sets the zone and nothing else. A zone that comes with other fields, or in
// a sheet, confirms nothing, because the client may only be sending back what it read.
func (e Edit) confirmsZone() bool {
	return e.Row == 0 && e.TimeZone != nil && reflect.DeepEqual(e.Fields, Fields{TimeZone: e.TimeZone})
}

// repeatZone returns the zone that a repeat's cron is read in. An offset would not do, because of daylight saving time.
func (s *Service) repeatZone(r Repeat, original string, assumed bool) (string, error) {
	switch {
	case r.TimeZone != "":
		if err := instant.CheckNewZone(r.TimeZone); err != nil {
			return "", problem.At("time_zone", err)
		}
		return r.TimeZone, nil
	case assumed, s.zoneConflictsWithOffset(original, r.UTCOffset, r.Until):
		return "", problem.Field("time_zone", "is required, since the original may have %s only by default: name the zone of the cron's hours, such as Asia/Shanghai", original)
	}
	return original, nil
}
