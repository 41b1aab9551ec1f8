package trigger

import (
	"slices"

	"gorm.io/gorm"
)

// claim holds some calls, sorted by the state of their tasks' rows.
type claim struct {
	due   []row    // locked, and stamped with this attempt
	early []Wakeup // not due yet, and to be held until they are
	busy  []call   // locked by someone else
}

// claim locks the tasks that the calls name, and sorts them by their rows. It ignores a call's own version and time, so a
// stale, early or forged call does no harm.
func (t *TimeTrigger) claim(tx *gorm.DB, calls []call, wait bool) (claim, error) {
	rows, err := lock(tx, each(calls, func(c call) int64 { return c.ID }), wait)
	if err != nil {
		return claim{}, err
	}
	unseen := make(map[int64]call, len(calls))
	for _, c := range calls {
		unseen[c.ID] = c
	}
	var found claim
	now := t.now()
	for _, r := range rows {
		c := unseen[r.ID]
		delete(unseen, r.ID)
		switch {
		case r.Live == nil || r.name() != name{c.Executor, c.Key}:
		case r.DueAt <= now && r.State == awaiting:
			r.resumed = true
			found.due = append(found.due, r)
		case r.DueAt <= now:
			r.WokenBy, r.Node, r.StartedAt = c.by, t.opt.Node, now
			found.due = append(found.due, r)
		case r.DueAt <= now+t.opt.Window.Milliseconds():
			found.early = append(found.early, r.wakeup())
		}
	}
	if !wait { // After a wait, a missing row has been deleted, and is not busy.
		found.busy = slices.DeleteFunc(slices.Clone(calls), func(c call) bool { _, ok := unseen[c.ID]; return !ok })
	}
	return found, nil
}

// begin applies the assignments in set to claimed rows. It also stores the new attempt on each row that is not resuming one.
func begin(tx *gorm.DB, rows []row, set string, args ...any) error {
	if err := update(tx, slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !r.resumed }), set, args...); err != nil {
		return err
	}
	for _, by := range []Source{ByTimer, BySweep} {
		woken := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.WokenBy != by || r.resumed })
		if len(woken) == 0 {
			continue
		}
		err := update(tx, woken, set+", woken_by = ?, node = ?, started_at = ?", append(args, by, woken[0].Node, woken[0].StartedAt)...)
		if err != nil {
			return err
		}
	}
	return nil
}
