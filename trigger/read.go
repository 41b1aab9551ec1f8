package trigger

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"gorm.io/gorm"
)

// Get returns the unfinished task with a key, or else the latest task that had the key. It wraps [ErrNotFound].
func (t *TimeTrigger) Get(db *gorm.DB, executor, key string) (Task, error) {
	for _, live := range []string{"live = 1", "live IS NULL"} {
		var r row
		if err := db.Where("task_key = ? AND executor = ?", key, executor).Where(live).Order("id DESC").Limit(1).Find(&r).Error; err != nil {
			return Task{}, err
		}
		if r.ID != 0 {
			return r.task(), nil
		}
	}
	return Task{}, name{executor, key}.wrap(ErrNotFound)
}

// Filter selects tasks. A zero field selects all.
type Filter struct {
	ID       int64
	Executor string
	Keys     []string
	State    State
	// Overdue selects the tasks that still wait although their time has come, including those that wait for a retry.
	Overdue bool
	// AfterID and Limit page through the tasks.
	AfterID int64
	Limit   int
}

// List returns the tasks that match f, oldest first.
func (t *TimeTrigger) List(db *gorm.DB, f Filter) ([]Task, error) {
	q := db.Where(&row{ID: f.ID, Executor: f.Executor}).Where("id > ?", f.AfterID).Order("id")
	if f.Keys != nil {
		q = q.Where("task_key IN ?", f.Keys)
	}
	if f.State != "" {
		q = q.Where("state IN ?", f.State.stored())
	}
	if f.Overdue {
		q = q.Where("state = ? AND due_at <= ? OR state = ?", Scheduled, t.now(), retrying)
	}
	if f.Limit > 0 {
		q = q.Limit(f.Limit)
	}
	var rows []row
	var err error
	if f.Limit > 0 && f.ID == 0 && f.Keys == nil {
		rows, err = findPage(q, f)
	} else {
		err = q.Find(&rows).Error
	}
	return each(rows, row.task), err
}

// findPage runs the query of a list that no id or key narrows. It looks among the next few hundred tasks first. If those
// do not fill the page, it sorts the ids of the matching tasks, so that it never reads the rest of the table.
func findPage(q *gorm.DB, f Filter) (rows []row, err error) {
	q = q.Session(&gorm.Session{})
	all := q.Session(&gorm.Session{NewDB: true})
	var edge []int64
	if err := all.Table(byID(all)).Where("id > ?", f.AfterID).Order("id").Offset(250+5*f.Limit).Limit(1).Pluck("id", &edge).Error; err != nil {
		return nil, err
	}
	near := q.Table("trigger_tasks").Table(byID(q)) // gorm needs the plain name too, to qualify columns.
	if err := near.Where("id < ?", cmp.Or(cmp.Or(edge...), math.MaxInt64)).Find(&rows).Error; err != nil || len(rows) == f.Limit || len(edge) == 0 {
		return rows, err
	}
	states := slices.Concat(unfinished, []State{Done, Cancelled, Dead})
	if f.State != "" || f.Overdue {
		states = cmp.Or(f.State, Scheduled).stored()
	}
	// The index has the due times in order only within an executor.
	var executors []string
	for _, state := range states {
		names, err := executorsWith(all, state)
		if err != nil {
			return nil, err
		}
		executors = append(executors, names...)
	}
	executors = slices.DeleteFunc(executors, func(name string) bool { return name != cmp.Or(f.Executor, name) })
	// A task may cease to match between the two reads. Others then take its place, because a short page means the end of the list.
	rows = nil
	for after := f.AfterID; len(rows) < f.Limit; {
		var ids []int64
		matching := byDue(q.Table("trigger_tasks")).Where("state IN ? AND executor IN ? AND id > ?", states, executors, after)
		if err := matching.Pluck("id", &ids).Error; err != nil || len(ids) == 0 {
			return rows, err
		}
		var more []row
		err := q.Where("id IN ?", ids).Limit(f.Limit - len(rows)).Find(&more).Error
		if rows = append(rows, more...); err != nil || len(ids) < f.Limit {
			return rows, err
		}
		after = ids[len(ids)-1]
	}
	return rows, nil
}

// OverdueAt starts a query for the keys of the executors' tasks that will be overdue at a time, unless they run first. It
// defines overdue as [Filter.Overdue] does, and uses an index.
func (t *TimeTrigger) OverdueAt(db *gorm.DB, at time.Time, executors ...string) *gorm.DB {
	return byDue(db).Select("task_key").
		Where("state = ? AND executor IN ? AND due_at <= ? OR state = ? AND executor IN ?", Scheduled, executors, at.UnixMilli(), retrying, executors)
}

// Backlog is the work that one executor is behind on.
type Backlog struct {
	Executor string
	// Overdue counts the tasks that [Filter.Overdue] selects. Oldest is the due time of the earliest.
	Overdue int
	Oldest  time.Time
	Dead    int
}

// Backlogs reports on every executor that is registered here or has waiting or dead tasks, sorted by name. Tasks that are
// not due yet do not slow it.
func (t *TimeTrigger) Backlogs(db *gorm.DB) ([]Backlog, error) {
	all := map[string]Backlog{}
	for _, l := range t.allLanes() {
		all[l.executor] = Backlog{Executor: l.executor}
	}
	for _, state := range []State{Scheduled, retrying, Dead} {
		executors, err := executorsWith(db, state)
		if err != nil {
			return nil, err
		}
		for _, executor := range executors {
			q := byDue(db).Where("state = ? AND executor = ?", state, executor)
			if state == Scheduled {
				q = q.Where("due_at <= ?", t.now()).Select("COUNT(*) AS count, MIN(due_at) AS oldest")
			} else {
				q = q.Select("COUNT(*) AS count, MIN(scheduled_at) AS oldest")
			}
			var found struct {
				Count  int
				Oldest int64
			}
			if err := q.Find(&found).Error; err != nil {
				return nil, err
			}
			b := all[executor]
			b.Executor = executor
			if state == Dead {
				b.Dead = found.Count
			} else if found.Count > 0 {
				if oldest := instant(found.Oldest); b.Overdue == 0 || oldest.Before(b.Oldest) {
					b.Oldest = oldest
				}
				b.Overdue += found.Count
			}
			all[executor] = b
		}
	}
	return each(slices.Sorted(maps.Keys(all)), func(executor string) Backlog { return all[executor] }), nil
}

// executorsWith names the executors that have tasks in a state. It reads one index entry for each, where a GROUP BY would
// read them all.
func executorsWith(db *gorm.DB, state State) ([]string, error) {
	var names []string
	for after := ""; ; after = names[len(names)-1] {
		var next []string
		err := byDue(db).Where("state = ? AND executor > ?", state, after).Order("executor").Limit(1).Pluck("executor", &next).Error
		if err != nil || len(next) == 0 {
			return names, err
		}
		names = append(names, next[0])
	}
}

// Nearest returns up to f.Limit tasks in f.State: the earliest of the unfinished ones, or the latest of the finished ones.
// For Scheduled, it returns only overdue tasks if f.Overdue is set, and otherwise only the others. It ignores f.ID, f.Keys
// and f.AfterID. Unlike List, it does not get slower as the table grows.
func (t *TimeTrigger) Nearest(db *gorm.DB, f Filter) ([]Task, error) {
	states, order, sign := f.State.stored(), "due_at", 1
	if f.State == Scheduled && !f.Overdue { // A task that waits for a retry is always overdue.
		states = []State{Scheduled}
	}
	if !slices.Contains(unfinished, f.State) {
		order, sign = "due_at DESC", -1
	}
	var all []row
	for _, state := range states {
		executors := []string{f.Executor}
		if f.Executor == "" {
			var err error
			if executors, err = executorsWith(db, state); err != nil {
				return nil, err
			}
		}
		for _, executor := range executors {
			q := byDue(db).Where("state = ? AND executor = ?", state, executor)
			if state == Scheduled && f.Overdue {
				q = q.Where("due_at <= ?", t.now())
			} else if state == Scheduled {
				q = q.Where("due_at > ?", t.now())
			}
			var rows []row
			if err := q.Order(order).Limit(f.Limit).Find(&rows).Error; err != nil {
				return nil, err
			}
			all = append(all, rows...)
		}
	}
	slices.SortStableFunc(all, func(a, b row) int { return sign * cmp.Compare(a.DueAt, b.DueAt) })
	return each(all[:min(len(all), f.Limit)], row.task), nil
}
