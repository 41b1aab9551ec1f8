package promotion

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/trigger"
)

// schedule adds, moves and cancels tasks to match the stored revisions. It skips the open task of a
// campaign whose start has come, so the caller must call [Service.openDue] afterwards.
func (s *Service) schedule(tx *gorm.DB, now Time, revisions []*revision) error {
	var added, moved, dropped []trigger.Task
	var extended []int64
	for _, r := range revisions {
		if r.extends && r.next.Kind.HasTeams() && r.next.State != Scheduled && r.next.State != Final {
			extended = append(extended, r.next.ID)
		}
		switch task := r.next.NextTask(); {
		case r.next.State == Final:
			dropped = append(dropped, r.old.NextTask())
		case r.next.DueToOpen(now):
		case r.old == nil:
			added = append(added, task)
		case task.Executor != r.old.NextTask().Executor: // the campaign opened while it caught up with its platform sale
			moved, dropped = append(moved, task), append(dropped, r.old.NextTask())
		case !task.Due.Equal(r.old.NextTask().Due):
			moved = append(moved, task)
		}
		set, unset := r.reminders()
		moved, dropped = append(moved, set...), append(dropped, unset...)
	}
	if err := s.tasks.Set(tx, moved...); err != nil {
		return err
	}
	if _, err := s.tasks.Add(tx, added...); err != nil {
		return err
	}
	// The params make the task of an earlier move start again, since the teams that it has passed may need tasks now.
	if err := s.addTaskIfOrdered(tx, trigger.Task{Executor: PlanTeamsExecutor, Params: json.RawMessage("0")}, extended); err != nil {
		return err
	}
	return s.cancelTasks(tx, dropped...)
}

// openDue opens each of the locked campaigns whose start has come, without waiting for its open task.
func (s *Service) openDue(tx *gorm.DB, now Time, campaigns []*Promotion) error {
	var due []Step
	for _, p := range campaigns {
		if p.DueToOpen(now) {
			due = append(due, Step{p, Origin{Actor: events.System, ScheduledAt: p.StartsAt}})
		}
	}
	return s.OpenNow(tx, now, due...)
}

// runLateTask opens or closes a locked campaign whose task is late.
func (s *Service) runLateTask(tx *gorm.DB, now Time, p *Promotion) error {
	if p.State == Final || !p.Over(now) {
		return s.openDue(tx, now, []*Promotion{p})
	}
	if err := s.unschedule(tx, now, p); err != nil {
		return err
	}
	return s.Close(tx, now, Step{p, Origin{Actor: events.System, ScheduledAt: p.EndsAt}})
}

// cancelTasks cancels tasks, and ignores those that are not scheduled.
func (s *Service) cancelTasks(tx *gorm.DB, tasks ...trigger.Task) error {
	keys := map[string][]string{}
	for _, task := range tasks {
		keys[task.Executor] = append(keys[task.Executor], task.Key)
	}
	for _, executor := range slices.Sorted(maps.Keys(keys)) {
		if err := s.tasks.Delete(tx, executor, keys[executor]...); err != nil && !errors.Is(err, trigger.ErrNotFound) {
			return err
		}
	}
	return nil
}

// unschedule cancels the tasks of a campaign that is about to turn final or be deleted.
func (s *Service) unschedule(tx *gorm.DB, now Time, p *Promotion) error {
	final := *p
	final.State = Final
	return s.schedule(tx, now, []*revision{{at: now, old: p, next: &final}})
}
