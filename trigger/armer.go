package trigger

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"
)

const (
	// maxUncommitted bounds both the queue of writes for the armer, and the writes that it is watching.
	maxUncommitted = 8192
	// longestCommit is how long the armer waits for a write to commit. A task that commits later is left to the sweep.
	longestCommit = time.Minute
	// armTimeout bounds one call to the timer.
	armTimeout = 3 * time.Second
)

// uncommitted holds the tasks that a transaction has written and may still roll back. gorm has no commit hook, so the armer
// polls until the first task is visible, and then reads them all.
type uncommitted struct {
	first   taskVersion
	ids     []int64
	written time.Time
	look    time.Time // when to look next
}

// near reports whether a task that is being written is due soon enough to be armed when it commits. The limit is the window
// plus longestCommit, because the loader reads each period only once, and cannot see an uncommitted task.
func (t *TimeTrigger) near(dueAt, now int64) bool {
	return dueAt <= now+(t.opt.Window+longestCommit).Milliseconds()
}

// armOnCommit tells the armer to watch the rows that are near. raise is what the caller's transaction adds to their
// versions. It never blocks.
func (t *TimeTrigger) armOnCommit(rows []row, raise int64) {
	w, now := uncommitted{written: time.Now()}, t.now()
	for _, r := range rows {
		if !t.near(r.DueAt, now) && r.Live != nil {
			continue
		}
		if w.ids == nil {
			w.first = taskVersion{r.ID, r.Version + raise}
		}
		w.ids = append(w.ids, r.ID)
	}
	if w.ids == nil {
		return
	}
	w.look = w.written.Add(time.Millisecond)
	select {
	case t.uncommitted <- w:
	default:
		t.window.armAgain()
	}
}

// armWrites arms tasks as their transactions commit.
func (t *TimeTrigger) armWrites(ctx context.Context) {
	var watched []uncommitted
	for {
		var next <-chan time.Time
		if len(watched) > 0 {
			soonest := slices.MinFunc(watched, func(a, b uncommitted) int { return a.look.Compare(b.look) })
			next = time.After(time.Until(soonest.look))
		}
		select {
		case <-ctx.Done():
			return
		case <-next:
			watched = t.armCommitted(ctx, watched)
		case w := <-t.uncommitted:
			watched = append(watched, w)
			for len(t.uncommitted) > 0 {
				watched = append(watched, <-t.uncommitted)
			}
			if len(watched) > maxUncommitted {
				watched = nil
				t.window.armAgain()
			}
		}
	}
}

// armCommitted polls the writes that are due for a look, and arms those that have committed. It returns the others.
func (t *TimeTrigger) armCommitted(ctx context.Context, writes []uncommitted) (watched []uncommitted) {
	now := time.Now()
	var turn []uncommitted
	for _, w := range writes {
		if w.look.After(now) {
			watched = append(watched, w)
			continue
		}
		w.look = now.Add(min(max(now.Sub(w.written)/4, time.Millisecond), 100*time.Millisecond))
		turn = append(turn, w)
	}

	rows, err := t.read(ctx, each(turn, func(w uncommitted) int64 { return w.first.id }))
	if err != nil {
		return append(watched, turn...)
	}
	shown := make(map[int64]row, len(rows))
	for _, r := range rows {
		shown[r.ID] = r
	}
	var committed []row
	var rest []int64
	for _, w := range turn {
		if r := shown[w.first.id]; r.Version >= w.first.version {
			committed, rest = append(committed, r), append(rest, w.ids[1:]...)
		} else if now.Sub(w.written) < longestCommit {
			watched = append(watched, w)
		}
	}
	rows, err = t.read(ctx, rest)
	if err != nil {
		t.window.armAgain()
	}

	// A task that was cancelled or moved far away is not armed. Its marker is raised, so that its old wake-up is dropped.
	var near, gone []Wakeup
	for _, r := range append(committed, rows...) {
		if r.Live != nil && t.near(r.DueAt, t.now()) {
			near = append(near, r.wakeup())
		} else {
			gone = append(gone, r.wakeup())
		}
	}
	t.arm(ctx, near)
	for part := range slices.Chunk(gone, chunk) {
		if t.marking() {
			t.mark(ctx, part)
		}
	}
	return watched
}

// read returns the committed rows among ids, without their payloads.
func (t *TimeTrigger) read(ctx context.Context, ids []int64) (all []row, err error) {
	for part := range slices.Chunk(ids, chunk) {
		var rows []row
		err := t.query(ctx, func(db *gorm.DB) error {
			return db.Select("id, executor, task_key, live, version, due_at").Where("id IN ?", part).Find(&rows).Error
		})
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

// arm gives committed tasks to the timer. While the timer is failing, it drops them, because the loader arms the whole
// window again when the timer is back.
func (t *TimeTrigger) arm(ctx context.Context, wakeups []Wakeup) {
	for part := range slices.Chunk(wakeups, chunk) {
		if t.timerOutage.has(writing) {
			return
		}
		if err := t.tryArm(ctx, part); err != nil {
			t.timerOutage.report(ctx, writing, err)
		} else if t.marking() {
			t.mark(ctx, part)
		}
	}
}

func (t *TimeTrigger) tryArm(ctx context.Context, wakeups []Wakeup) error {
	ctx, cancel := context.WithTimeout(ctx, armTimeout)
	defer cancel()
	return protect(func() error { return t.opt.Timer.Arm(ctx, wakeups) })
}
