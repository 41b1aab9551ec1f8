package holds

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// List is some holds, in the order of their starts.
type List []DeadlineHold

// endingAfter reads the holds that end after a time. Only those can postpone a deadline from that time on.
func endingAfter(db *gorm.DB, since instant.Time) (all List, err error) {
	err = db.Where("ends_at > ?", since).Order("started_at, id").Find(&all).Error
	return all, err
}

// LockSince reads the holds that end after since, for a transaction that may postpone tasks to a hold's end.
// If a hold is in force, it takes a share lock. That hold cannot be cut short before the transaction
// commits, so [Service.Finish] sees every task that it must wake.
func LockSince(tx *gorm.DB, since, now instant.Time) (List, error) {
	all, err := endingAfter(tx, since)
	if err != nil || all.last().Until <= now {
		return all, err
	}
	if err := lock(tx, database.Shared); err != nil {
		return nil, err
	}
	return endingAfter(tx, since)
}

// Extend returns when a deadline really passes, for an order or a team that was made at createdAt.
// With a hold from 12:00 to 13:00, a deadline of 12:30 passes at 13:00, and one of 11:59 stays as it is.
func (l List) Extend(deadline, createdAt instant.Time) instant.Time {
	for _, h := range l {
		if createdAt <= h.Covers && h.StartedAt < deadline && deadline < h.Until {
			return l.Extend(h.Until, createdAt)
		}
	}
	return deadline
}

// Span sums up the holds in force as two times, for use in SQL. It counts the stored holds and those in more.
// No deadline up to from is held, and neither is an order or a team that was made after covers.
func Span(db *gorm.DB, now instant.Time, more List) (from, covers instant.Time, err error) {
	for from = now; ; {
		all, err := endingAfter(db, from)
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
