package schedule

import (
	"cmp"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger/cron"
)

const maxPeriod = 10 * 366 * 24 * 60 * 60 // seconds

// Timing says when a schedule fires: by cron, at a fixed rate, after a fixed delay, or only when asked.
type Timing struct {
	Cron              string `json:"cron,omitempty" maxLength:"1000" doc:"Six or seven fields as in Quartz, or five as in a crontab."`
	TimeZone          string `json:"time_zone,omitempty" maxLength:"64" doc:"An IANA name, for cron. The default is PINTUAN_TIME_ZONE."`
	FixedRateSeconds  int64  `json:"fixed_rate_seconds,omitempty" minimum:"1" maximum:"316224000" doc:"From one firing to the next."`
	FixedDelaySeconds int64  `json:"fixed_delay_seconds,omitempty" minimum:"1" maximum:"316224000" doc:"From the end of one run to the next firing."`
	Manual            bool   `json:"manual,omitempty" doc:"It runs only by hand, or after another."`
}

func (t Timing) checkTiming() (causes problem.List) {
	var given []string
	if t.Cron != "" {
		given = append(given, "cron")
	} else if t.TimeZone != "" {
		causes.Add(problem.Field("time_zone", "goes only with cron"))
	}
	period := func(field string, seconds int64) {
		if seconds != 0 {
			given = append(given, field)
			causes.Range(field, seconds, 1, maxPeriod)
		}
	}
	period("fixed_rate_seconds", t.FixedRateSeconds)
	period("fixed_delay_seconds", t.FixedDelaySeconds)
	if t.Manual {
		given = append(given, "manual")
	}
	if len(given) == 0 {
		causes.Add(problem.Field("cron", "is required, unless there is fixed_rate_seconds, fixed_delay_seconds or manual"))
	} else if len(given) > 1 {
		causes.Add(problem.Field(given[1], "cannot go with %s", given[0]))
	}
	return causes
}

func (t Timing) delay() instant.Time { return instant.Time(t.FixedDelaySeconds) * instant.Second }

// A nextFiring gives the first firing after an instant, or 0 if none is known.
type nextFiring func(after instant.Time) instant.Time

// nextFiringOf returns the nextFiring of a timing. A fixed rate counts from anchor, and must not be asked about earlier instants.
// For a fixed delay or a manual schedule, the answer is always 0.
func (s *Service) nextFiringOf(t Timing, anchor instant.Time) (nextFiring, error) {
	switch period := instant.Time(t.FixedRateSeconds) * instant.Second; {
	case t.Cron != "":
		return s.parse("cron", t.Cron, t.TimeZone)
	case period != 0:
		return func(after instant.Time) instant.Time { return after + period - (after-anchor)%period }, nil
	default:
		return func(instant.Time) instant.Time { return 0 }, nil
	}
}

func (s *Service) parse(field, expression, zoneName string) (nextFiring, error) {
	zone, ok := s.zones.Load(zoneName)
	if !ok {
		var err error
		if zone, err = instant.Zone(zoneName); err != nil {
			return nil, problem.At("time_zone", err)
		}
		s.zones.Store(zoneName, zone)
	}
	parsed, err := cron.Parse(expression, zone.(*time.Location))
	if err != nil {
		return nil, problem.Field(field, "is wrong: %v", err)
	}
	return func(after instant.Time) instant.Time {
		next, _ := parsed.Next(after.Std()) // If no firing is left, next is the zero time.
		return instant.Of(next)
	}, nil
}

// from lists up to count firings, starting with the one given.
func (next nextFiring) from(first instant.Time, count int) []instant.Time {
	firings := []instant.Time{}
	for at := first; at != 0 && len(firings) < count; at = next(at) {
		firings = append(firings, at)
	}
	return firings
}

// Preview lists up to count firings of a cron expression. An empty zone means the default zone, and a zero after means now.
func (s *Service) Preview(expression, zone string, after instant.Time, count int) ([]instant.Time, error) {
	zone = cmp.Or(zone, s.defaultZone)
	if err := instant.CheckNewZone(zone); err != nil {
		return nil, problem.At("time_zone", err)
	}
	next, err := s.parse("expression", expression, zone)
	if err != nil {
		return nil, err
	}
	return next.from(next(cmp.Or(after, s.now())), count), nil
}
