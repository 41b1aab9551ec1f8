package schedule

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

const (
	// thenExecutor runs a schedule after another's run has succeeded. Doing that in a task of its own keeps
	// the first run's transaction from locking schedules out of order. The task's key is the ids of the
	// schedule to run and of the run that succeeded. Its params are the name of that run's schedule.
	thenExecutor = "pintuan:schedule.then"
	maxThen      = 100
)

// chains holds each schedule's "then" list, by the schedule's name.
type chains map[string][]string

// lockChains reads all the chains, and keeps them from growing until tx ends.
func lockChains(tx *gorm.DB) (chains, error) {
	if err := database.Exclusive.Rows(tx, "counters").Where("name = 'schedule_chains'").Pluck("value", new([]int64)).Error; err != nil {
		return nil, err
	}
	var found []Schedule
	err := tx.Select("name, successors").Where("successors IS NOT NULL").Find(&found).Error
	all := chains{}
	for _, sch := range found {
		all[sch.Name] = sch.Then
	}
	return all, err
}

// path returns a way from one schedule to another, including both, or nil. It deletes from c the schedules that it has visited.
func (c chains) path(from, to string) []string {
	if from == to {
		return []string{to}
	}
	then := c[from]
	delete(c, from)
	for _, next := range then {
		if rest := c.path(next, to); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}

// checkChain refuses a "then" that names a schedule which does not exist, or that makes a cycle.
func checkChain(tx *gorm.DB, name string, then []string) error {
	if len(then) == 0 {
		return nil
	}
	all, err := lockChains(tx)
	if err != nil {
		return err
	}
	existing, err := database.FindIn[string](tx.Model(&Schedule{}).Select("name"), "name", then)
	if err != nil {
		return err
	}
	var causes problem.List
	for i, next := range then {
		switch field, back := fmt.Sprintf("then[%d]", i), all.path(next, name); {
		case back != nil:
			causes.Add(problem.Field(field, "makes a cycle: %.1000s", name+" → "+strings.Join(back, " → ")))
		case slices.Contains(then[:i], next):
			causes.Add(problem.Field(field, "is in the list twice"))
		case !slices.Contains(existing, next):
			causes.Add(problem.Field(field, "must be a schedule that exists"))
		}
	}
	return causes.Err()
}

// refuseChained returns a refusal if another schedule's "then" names this one.
func refuseChained(tx *gorm.DB, name string) error {
	all, err := lockChains(tx)
	for _, before := range slices.Sorted(maps.Keys(all)) {
		if slices.Contains(all[before], name) {
			return problem.Refuse("schedule_in_use", "the schedule %q runs this one after itself", before)
		}
	}
	return err
}

// addSuccessors adds a task for each schedule in the "then" of a schedule whose run has succeeded.
func (b *batch) addSuccessors(sch *Schedule, runID int64) error {
	if len(sch.Then) == 0 {
		return nil
	}
	ids, err := database.FindIn[int64](b.tx.Model(&Schedule{}).Select("id"), "name", sch.Then)
	if err != nil {
		return err
	}
	name, _ := json.Marshal(sch.Name) // It cannot fail.
	tasks := make([]trigger.Task, len(ids))
	for i, id := range ids {
		tasks[i] = trigger.Task{Executor: thenExecutor, Key: fmt.Sprintf("%d:%d", id, runID), Params: name}
	}
	_, err = b.tasks.Add(b.tx, tasks...)
	return err
}

func (s *Service) runSuccessors(tx *gorm.DB, tasks []trigger.Task) error {
	b, err := s.lockWithoutOrphans(tx, scheduleIDs(tasks))
	if err != nil {
		return err
	}
	for _, task := range tasks {
		i := slices.IndexFunc(b.schedules, func(sch *Schedule) bool { return sch.ID == scheduleID(task.Key) })
		if i < 0 {
			continue
		}
		if err := json.Unmarshal(task.Params, &b.offer(b.schedules[i], b.now).Follows); err != nil {
			return err
		}
		if err := b.writeRuns(); err != nil { // The next task's run may replace this one, so it must be stored.
			return err
		}
	}
	return nil
}
