package auth

import (
	"fmt"
	"net/netip"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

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

// attemptCount counts the failed attempts of one name, address or pair in one period. It is a row, so that the limits hold
// across nodes and restarts.
type attemptCount struct {
	Subject string       `gorm:"primaryKey;column:subject_hash"`
	EndsAt  instant.Time `gorm:"primaryKey"`
	Tries   int
	limit   int
}

func (attemptCount) TableName() string { return "sign_in_attempts" }

// attemptCounts holds the three counts that one attempt adds to.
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
	of := func(name, address string, limit int) attemptCount {
		// The subject is hashed, since people sometimes type their password as their name.
		return attemptCount{Subject: Hash(fmt.Sprintf("%q %q %d", name, address, limit)), EndsAt: now - now%period + period, Tries: 1, limit: limit}
	}
	name := a.Name + user.PasswordHash
	return attemptCounts{now, []attemptCount{of("", a.Address, perNameOrAddress), of(name, "", perNameOrAddress), of(name, a.Address, perPair)}}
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
