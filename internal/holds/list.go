package holds

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// List is some holds, in the order of their starts.
type List []DeadlineHold

// Since reads the holds that can put off a deadline at or after a time.
func Since(db *gorm.DB, since instant.Time) (all List, err error) {
	err = db.Where("ends_at > ?", since).Order("started_at, id").Find(&all).Error
	return all, err
}

// LockSince is [Since] for a transaction that may make tasks wait for a hold's end. No hold
// that is in force can then be cut short until it commits, so the waking of tasks misses none.
func LockSince(tx *gorm.DB, since, now instant.Time) (List, error) {
	all, err := Since(tx, since)
	if err != nil || all.last().Until <= now {
		return all, err
	}
	if err := lock(tx, database.Shared); err != nil {
		return nil, err
	}
	return Since(tx, since)
}

// Extend returns when a deadline passes, for an order or a team that was made at a time. One that
// falls within a hold passes when the hold ends. One that had passed when a hold started stays passed.
func (l List) Extend(deadline, createdAt instant.Time) instant.Time {
	for _, h := range l {
		if createdAt <= h.Covers && h.StartedAt < deadline && deadline < h.Until {
			return l.Extend(h.Until, createdAt)
		}
	}
	return deadline
}

// Span bounds what is held now, by the stored holds and any more. No deadline up to from is held, and nothing that was made after covers.
func Span(db *gorm.DB, now instant.Time, more List) (from, covers instant.Time, err error) {
	for from = now; ; {
		all, err := Since(db, from)
		earliest := from
		for _, h := range append(all, more...) {
			earliest, covers = min(earliest, h.StartedAt), max(covers, h.Covers)
		}
		if err != nil || earliest == from {
			return from, covers, err
		}
		from = earliest // an earlier hold may have led into that one
	}
}

// Restoring reports whether the hold that follows a restore is in force.
func (l List) Restoring(now instant.Time) bool {
	return l.last().Cause == Restore && now < l.last().Until
}

// last returns the hold that ends last.
func (l List) last() (last DeadlineHold) {
	for _, h := range l {
		if h.Until >= last.Until {
			last = h
		}
	}
	return last
}
