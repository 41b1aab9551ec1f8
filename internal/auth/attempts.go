package auth

import (
	"context"
	"fmt"
	"net/netip"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// These are the failed sign-ins allowed in each period. The tight limit is on a name and an address together, so that a
// stranger's guesses do not soon lock out the real user.
const (
	period           = 5 * instant.Minute
	perPair          = 10
	perNameOrAddress = 100
)

// loggedPerPeriod is how many failures the audit log records in each period for one user, or for the links of one merchant.
// Unknown names share one such count, and so do unknown links. So a flood of those hides no attack on a real user.
const loggedPerPeriod = 20

// attemptCount counts the failed attempts of one name, address or pair in one period. It is a row, so that the limits hold
// across nodes and restarts.
type attemptCount struct {
	Subject string       `gorm:"primaryKey;column:subject_hash"`
	EndsAt  instant.Time `gorm:"primaryKey"`
	Tries   int
	limit   int
}

func (attemptCount) TableName() string { return "sign_in_attempts" }

// countOf returns a count of the present period. The subject is hashed, since people sometimes type their password as their name.
func countOf(name, address string, limit int, now instant.Time) attemptCount {
	return attemptCount{Subject: Hash(fmt.Sprintf("%q %q %d", name, address, limit)), EndsAt: now - now%period + period, Tries: 1, limit: limit}
}

// attemptCounts holds the counts that one attempt adds to.
type attemptCounts struct {
	now  instant.Time
	rows []attemptCount
}

// countsOf returns the counts for an attempt. A name is counted together with its password's hash, so a new password resets
// its counts.
func countsOf(a Attempt, user User, now instant.Time) attemptCounts {
	if ip, err := netip.ParseAddr(a.Address); err == nil && ip.Unmap().Is6() {
		a.Address = netip.PrefixFrom(ip, 64).Masked().String() // One host often has a whole /64.
	}
	name := a.Name + user.PasswordHash
	return attemptCounts{now, []attemptCount{
		countOf("", a.Address, perNameOrAddress, now), countOf(name, "", perNameOrAddress, now), countOf(name, a.Address, perPair, now),
	}}
}

func (t attemptCount) row(tx *gorm.DB) *gorm.DB {
	return tx.Model(&attemptCount{}).Where("subject_hash = ? AND ends_at = ?", t.Subject, t.EndsAt)
}

// add counts the attempt, or refuses it if that goes past a limit.
func (c attemptCounts) add(tx *gorm.DB) error {
	// Deleting a range would also lock the live row after it. That breaks the lock order, and concurrent attempts would
	// deadlock.
	var past []instant.Time
	if err := tx.Model(&attemptCount{}).Where("ends_at <= ?", c.now).Distinct().Pluck("ends_at", &past).Error; err != nil {
		return err
	}
	if err := database.DeleteIn(tx, "sign_in_attempts", "ends_at", past); err != nil {
		return err
	}
	again := clause.OnConflict{DoUpdates: clause.Assignments(map[string]any{"tries": gorm.Expr("tries + 1")})}
	for _, t := range c.rows {
		if err := tx.Clauses(again).Create(&t).Error; err != nil {
			return err
		}
		if err := t.row(tx).Pluck("tries", &t.Tries).Error; err != nil {
			return err
		}
		if t.Tries > t.limit {
			wait := int64((t.EndsAt - c.now + instant.Minute - 1) / instant.Minute)
			return problem.Refuse("too_many_attempts", "too many attempts have failed; try again in %d min", wait)
		}
	}
	return nil
}

// undo takes an attempt that succeeded out of the counts.
func (c attemptCounts) undo(tx *gorm.DB) error {
	for _, t := range c.rows {
		if err := t.row(tx).Update("tries", gorm.Expr("tries - 1")).Error; err != nil {
			return err
		}
	}
	return nil
}

// recordFailure writes a failed sign-in to the audit log, unless its owner has had [loggedPerPeriod] of them.
// The owner is the user or the link's merchant, and is empty if there is none.
func recordFailure(ctx context.Context, db *database.DB, name, owner string, now instant.Time, a auditlog.Attempt) error {
	counts := attemptCounts{now, []attemptCount{countOf(owner, a.Method, loggedPerPeriod, now)}}
	err := db.Write(ctx, func(tx *gorm.DB) error {
		if err := counts.add(tx); err != nil {
			return err
		}
		return auditlog.RecordFailedSignIn(tx, name, now, a)
	})
	if problem.Causes(err).Has("too_many_attempts") { // The count is full.
		return nil
	}
	return err
}

// loggedAddress returns an address if it is an IP address. It may come from a header, which can hold any text.
func loggedAddress(address string) string {
	ip, err := netip.ParseAddr(address)
	if err != nil {
		return ""
	}
	return ip.WithZone("").String()
}
