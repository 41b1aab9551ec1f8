package xxlimport

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/problem"
)

// Import moves a [Source] into a service.
type Import struct {
	Executors *remote.Service
	Schedules *schedule.Service
	// TimeZone is the zone of the admin's process, in which XXL-JOB reads its cron expressions.
	TimeZone string
	// Resume starts the schedules whose jobs are running in XXL-JOB. Without it, new schedules are paused and the others stay as they are.
	Resume bool
	DryRun bool
}

// Effect is what an import does with a group or a job.
type Effect string

// Same means that an earlier import has moved it already. Left means that it cannot be moved.
const (
	Moved   Effect = "moved"
	Updated Effect = "updated"
	Same    Effect = "the same"
	Left    Effect = "left"
)

// Line reports what happens to one group or job.
type Line struct {
	// Of is its name in XXL-JOB, and Name is its name in pintuan.
	Of, Name string
	Effect   Effect
	Resumed  bool
	// Notes say how it will behave differently, or why it is left.
	Notes []string

	spec    schedule.Spec
	visited bool
}

func (l *Line) differs(format string, args ...any) {
	l.Notes = append(l.Notes, fmt.Sprintf(format, args...))
}

func (l *Line) leave(why error) { l.Effect, l.Notes = Left, []string{why.Error()} }

func (l Line) String() string {
	if l.Effect == Left {
		return fmt.Sprintf("%s: left, as %s", l.Of, l.Notes[0])
	}
	text := fmt.Sprintf("%s: %s as %q", l.Of, l.Effect, l.Name)
	if l.Resumed {
		text += " and started"
	}
	if len(l.Notes) > 0 {
		text += ", with a difference: " + strings.Join(l.Notes, "; ")
	}
	return text
}

// move is one run of an import.
type move struct {
	Import
	executors map[int64]string // by group id
	jobs      map[int64]job
	lines     map[int64]*Line // by job id
}

// Run imports the source, and returns a line for each group and each job.
// Each is stored in its own transaction, so if the database fails, another Run does the rest.
func (i Import) Run(ctx context.Context, source Source) (groups, jobs []Line, err error) {
	if instant.CheckNewZone(i.TimeZone) != nil || i.TimeZone == "" {
		return nil, nil, errors.New("--time-zone must name the zone of XXL-JOB's admin, as in Asia/Shanghai, since it reads its crons in that")
	}
	m := &move{Import: i, executors: map[int64]string{}, jobs: map[int64]job{}, lines: map[int64]*Line{}}
	for n, g := range source.groups {
		l := Line{Of: fmt.Sprintf("group %d", g.ID), Name: g.AppName}
		if err := m.moveGroup(ctx, g, source.groups[:n], &l); err != nil {
			return nil, nil, err
		}
		groups = append(groups, l)
	}
	for _, j := range source.jobs {
		l := &Line{Of: fmt.Sprintf("job %d %q", j.ID, j.JobDesc), Name: scheduleName(j.ID)}
		if why := m.translate(j, l); why != nil {
			l.leave(why)
		}
		m.jobs[j.ID], m.lines[j.ID] = j, l
	}
	for _, j := range source.jobs {
		if err := m.moveJob(ctx, j.ID); err != nil {
			return nil, nil, err
		}
		jobs = append(jobs, *m.lines[j.ID])
	}
	return groups, jobs, nil
}

// moveGroup makes an executor of a group. If the executor exists, only its URLs change.
func (m *move) moveGroup(ctx context.Context, g group, earlier []group, l *Line) error {
	x, err := m.Executors.Get(ctx, g.AppName)
	if err != nil && problem.Causes(err) == nil {
		return err
	}
	exists, same := err == nil, slices.Equal(x.URLs, g.urls())
	twin := slices.IndexFunc(earlier, func(other group) bool { return other.AppName == g.AppName })
	settings := x.Settings
	settings.Protocol, settings.URLs = remote.XXLJob, g.urls()
	switch refusal := m.Executors.Check(g.AppName, settings); {
	case exists && x.Protocol != remote.XXLJob:
		l.leave(fmt.Errorf("another kind of executor is named %q", g.AppName))
	case refusal != nil:
		l.leave(fmt.Errorf("its %w", refusal))
	case twin >= 0 && !slices.Equal(earlier[twin].urls(), g.urls()):
		l.leave(fmt.Errorf("group %d has its app name, and other addresses", earlier[twin].ID))
	case twin >= 0, exists && same:
		l.Effect = Same
	case exists:
		l.Effect = Updated
	default:
		l.Effect = Moved
	}
	if l.Effect != Left {
		m.executors[g.ID] = g.AppName
	}
	if m.DryRun || l.Effect == Left || l.Effect == Same {
		return nil
	}
	_, err = m.Executors.Put(ctx, g.AppName, settings)
	return err
}

// moveJob makes a schedule of a job. It moves the job's children first, because "then" can name only schedules that exist.
func (m *move) moveJob(ctx context.Context, id int64) error {
	l := m.lines[id]
	if l.Effect != "" || l.visited {
		return nil
	}
	l.visited = true
	for _, text := range split(m.jobs[id].ChildJobid) {
		childID, _ := strconv.ParseInt(text, 10, 64) // Anything but a number gives 0, which no job has.
		child := m.lines[childID]
		if child == nil {
			l.differs("its child %s does not exist", text)
			continue
		}
		if err := m.moveJob(ctx, childID); err != nil {
			return err
		}
		switch {
		case child.Effect == "":
			l.differs("its child %s is not run, as that would make a cycle", text)
		case child.Effect == Left:
			l.differs("its child %s is not run, as that is left", text)
		case !slices.Contains(l.spec.Then, child.Name):
			l.spec.Then = append(l.spec.Then, child.Name)
		}
	}
	err := m.store(ctx, l, m.Resume && m.jobs[id].TriggerStatus == 1)
	if refusal := problem.Causes(err); refusal != nil {
		l.leave(refusal)
		err = nil
	}
	return err
}

func (m *move) store(ctx context.Context, l *Line, start bool) error {
	old, err := m.Schedules.Get(ctx, l.Name)
	switch {
	case problem.Causes(err) != nil:
		l.Effect, l.Resumed, l.spec.Pause = Moved, start, new(!start)
	case err != nil:
		return err
	case old.Executor != l.spec.Executor:
		l.leave(fmt.Errorf("the schedule %s has another executor, %q: delete it, unless it came from another admin", l.Name, old.Executor))
		return nil
	case reflect.DeepEqual(old.Spec, l.spec):
		l.Effect = Same
	default:
		l.Effect = Updated
	}
	if old.Paused && start {
		l.Resumed, l.spec.Pause = true, new(false)
	}
	if m.DryRun || l.Effect == Same && !l.Resumed {
		return nil
	}
	_, _, err = m.Schedules.Put(ctx, l.Name, l.spec)
	return err
}
