package xxlimport

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
)

func (g group) urls() (urls []string) {
	if g.AddressType == 0 { // Such a group's list only shows which instances have registered.
		return nil
	}
	for _, address := range split(g.AddressList) {
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		if !slices.Contains(urls, address) {
			urls = append(urls, address)
		}
	}
	return urls
}

func scheduleName(jobID int64) string { return remote.XXLPrefix + strconv.FormatInt(jobID, 10) }

var (
	routings = map[string]remote.Routing{
		"FIRST": remote.First, "LAST": remote.Last, "ROUND": remote.RoundRobin, "RANDOM": remote.Random, "CONSISTENT_HASH": remote.ConsistentHash,
		"FAILOVER": remote.Failover, "BUSYOVER": remote.Busyover, "SHARDING_BROADCAST": remote.Broadcast,
		"LEAST_FREQUENTLY_USED": remote.RoundRobin, "LEAST_RECENTLY_USED": remote.RoundRobin,
	}
	overlaps = map[string]schedule.Overlap{"SERIAL_EXECUTION": schedule.Queue, "DISCARD_LATER": schedule.SkipOverlap, "COVER_EARLY": schedule.Replace}
	misfires = map[string]schedule.Misfire{"DO_NOTHING": schedule.SkipMissed, "FIRE_ONCE_NOW": schedule.FireOnce}
)

// translate fills in the spec of a job's line, except for "then". An error says why the job cannot be moved.
func (m *move) translate(j job, l *Line) error {
	if j.GlueType != "BEAN" {
		return fmt.Errorf("its code is in the admin (%s), and pintuan sends none to run: make it an @XxlJob method", j.GlueType)
	}
	executor := m.executors[j.JobGroup]
	if executor == "" {
		return fmt.Errorf("its group, %d, has no executor here", j.JobGroup)
	}
	l.spec = schedule.Spec{
		Executor: executor, Description: j.JobDesc,
		Overlap: overlaps[cmp.Or(j.ExecutorBlockStrategy, "SERIAL_EXECUTION")], Misfire: misfires[cmp.Or(j.MisfireStrategy, "DO_NOTHING")],
		Options: remote.Options{
			Handler: remote.TrimHandler(j.ExecutorHandler), Routing: routings[j.ExecutorRouteStrategy],
			TimeoutSeconds: j.ExecutorTimeout, MaxAttempts: max(j.ExecutorFailRetryCount, 0) + 1,
		},
	}
	if j.ExecutorParam != "" {
		l.spec.Params, _ = json.Marshal(j.ExecutorParam) // It cannot fail.
	}
	switch {
	case l.spec.Handler == "":
		return errors.New("it has no handler")
	case l.spec.Routing == "":
		return fmt.Errorf("its route strategy, %q, is unknown", j.ExecutorRouteStrategy)
	case l.spec.Overlap == "":
		return fmt.Errorf("its block strategy, %q, is unknown", j.ExecutorBlockStrategy)
	case l.spec.Misfire == "":
		return fmt.Errorf("its misfire strategy, %q, is unknown", j.MisfireStrategy)
	}
	if err := m.time(j, l); err != nil {
		return err
	}
	l.noteDifferences(j)
	return l.spec.Check().Err()
}

func (m *move) time(j job, l *Line) error {
	conf := strings.TrimSpace(cmp.Or(j.ScheduleConf, j.JobCron))
	switch cmp.Or(j.ScheduleType, "CRON") { // Up to 2.2, a job has only a cron.
	case "NONE":
		l.spec.Manual = true
	case "FIX_RATE":
		seconds, err := strconv.ParseInt(conf, 10, 64)
		if err != nil || seconds < 1 {
			return fmt.Errorf("its fixed rate, %q, is no number of seconds", conf)
		}
		l.spec.FixedRateSeconds = seconds
	case "CRON":
		next, err := m.Schedules.Preview(conf, m.TimeZone, 0, 1)
		if err != nil {
			return fmt.Errorf("its cron %w", err)
		}
		if len(next) == 0 {
			l.spec.Manual = true
			l.differs("it is manual, as its cron %q has no firing left", conf)
		} else {
			l.spec.Cron, l.spec.TimeZone = conf, m.TimeZone
		}
	default:
		return fmt.Errorf("its schedule type, %q, is unknown", j.ScheduleType)
	}
	return nil
}

// noteDifferences notes how the schedule will differ from the job, and brings its numbers within our limits.
// A job with no timeout gets the longest, because our default would kill and rerun a job that has always run to its end.
func (l *Line) noteDifferences(j job) {
	if j.ExecutorTimeout <= 0 || j.ExecutorTimeout > remote.MaxTimeoutSeconds {
		l.spec.TimeoutSeconds = remote.MaxTimeoutSeconds
		l.differs("it times out after 24 hours, our longest")
	}
	if l.spec.MaxAttempts > remote.MaxAttempts {
		l.spec.MaxAttempts = remote.MaxAttempts
		l.differs("it has %d attempts, our most", remote.MaxAttempts)
	}
	if strings.HasPrefix(j.ExecutorRouteStrategy, "LEAST_") {
		l.differs("%s becomes round_robin", j.ExecutorRouteStrategy)
	}
	if l.spec.Overlap == schedule.Queue {
		l.differs("at most one firing waits for a run to end")
	}
	if j.AlarmEmail != "" {
		l.differs("its alarm goes to a webhook or a chat, not by email")
	}
}
