package trigger

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"
)

const (
	// maxNotes bounds the notes that wait for the armer, and those it watches.
	maxNotes = 8192
	// longestCommit is how long a transaction may stay open after writing a task
	// and still have it armed. After that, the task is left to the sweep.
	longestCommit = time.Minute
	// armPatience bounds one call to the timer.
	armPatience = 3 * time.Second
)

// note says that a transaction, which may yet roll back, has written some
// tasks. gorm has no commit hook, so the armer watches for the first of them to
// show, and then reads them all.
type note struct {
	first   edition
	ids     []int64
	written time.Time
	look    time.Time // when to look next
}

// note tells the armer of those rows that are near, whose versions the caller's
// transaction raises by raise. It never blocks.
//
// Near reaches past the window by the length of a commit. So a task that the
// loader's pass could not see yet has been noted, and passes need not overlap.
func (t *TimeTrigger) note(rows []row, raise int64) {
	near := t.now() + (t.opt.Window + longestCommit).Milliseconds()
	n := note{written: time.Now()}
	for _, r := range rows {
		if r.DueAt > near && r.Live != nil {
			continue
		}
		if n.ids == nil {
			n.first = edition{r.ID, r.Version + raise}
		}
		n.ids = append(n.ids, r.ID)
	}
	if n.ids == nil {
		return
	}
	n.look = n.written.Add(time.Millisecond)
	select {
	case t.notes <- n:
	default:
		t.window.rewind()
	}
}

// armNotes arms noted tasks as their transactions commit.
func (t *TimeTrigger) armNotes(ctx context.Context) {
	var watched []note
	for {
		var next <-chan time.Time
		if len(watched) > 0 {
			soonest := slices.MinFunc(watched, func(a, b note) int { return a.look.Compare(b.look) })
			next = time.After(time.Until(soonest.look))
		}
		select {
		case <-ctx.Done():
			return
		case <-next:
			watched = t.armCommitted(ctx, watched)
		case n := <-t.notes:
			watched = append(watched, n)
			for len(t.notes) > 0 {
				watched = append(watched, <-t.notes)
			}
			if len(watched) > maxNotes {
				watched = nil
				t.window.rewind()
			}
		}
	}
}

// armCommitted looks at the notes whose turn it is, arms those that have
// committed, and returns those to go on watching.
func (t *TimeTrigger) armCommitted(ctx context.Context, notes []note) (watched []note) {
	now := time.Now()
	var turn []note
	for _, n := range notes {
		if n.look.After(now) {
			watched = append(watched, n)
			continue
		}
		n.look = now.Add(min(max(now.Sub(n.written)/4, time.Millisecond), 100*time.Millisecond))
		turn = append(turn, n)
	}

	rows, err := t.read(ctx, each(turn, func(n note) int64 { return n.first.id }))
	if err != nil {
		return append(watched, turn...)
	}
	shown := make(map[int64]row, len(rows))
	for _, r := range rows {
		shown[r.ID] = r
	}
	var committed []row
	var rest []int64
	for _, n := range turn {
		if r := shown[n.first.id]; r.Version >= n.first.version {
			committed, rest = append(committed, r), append(rest, n.ids[1:]...)
		} else if now.Sub(n.written) < longestCommit {
			watched = append(watched, n)
		}
	}
	if rows, err = t.read(ctx, rest); err != nil {
		t.window.rewind()
	}

	// A task that was cancelled or moved far away only has its marker raised.
	var near, gone []Wakeup
	horizon := t.now() + (t.opt.Window + longestCommit).Milliseconds()
	for _, r := range append(committed, rows...) {
		if r.Live != nil && r.DueAt <= horizon {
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

// arm gives committed tasks to the timer. From a failure until the loader finds
// the timer working again it drops them, as the loader then rereads the window.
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
	ctx, cancel := context.WithTimeout(ctx, armPatience)
	defer cancel()
	return t.opt.Timer.Arm(ctx, wakeups)
}
