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

// The failed sign-ins allowed in each period. The tight limit is on a name and an
// address together, so that a stranger's guesses don't soon shut the owner out.
const (
	period         = 5 * instant.Minute
	perPair        = 10
	perNameOrPlace = 100
)

// tally counts one subject's failed attempts in one period. It is a row, so
// that the limits hold across nodes and restarts.
type tally struct {
	Subject string       `gorm:"primaryKey;column:subject_hash"`
	EndsAt  instant.Time `gorm:"primaryKey"`
	Tries   int
	limit   int
}

func (tally) TableName() string { return "sign_in_attempts" }

// charge is the tallies that one attempt counts in.
type charge struct {
	now     instant.Time
	tallies []tally
}

// tallies counts a name with its password, so that a new password starts afresh.
func tallies(a Attempt, user User, now instant.Time) charge {
	if ip, err := netip.ParseAddr(a.Address); err == nil && ip.Unmap().Is6() {
		a.Address = netip.PrefixFrom(ip, 64).Masked().String() // one host commonly has them all
	}
	of := func(name, address string, limit int) tally {
		// Hashed, since a password is sometimes typed for a name.
		return tally{Subject: Hash(fmt.Sprintf("%q %q %d", name, address, limit)), EndsAt: now - now%period + period, Tries: 1, limit: limit}
	}
	name := a.Name + user.PasswordHash
	return charge{now, []tally{of("", a.Address, perNameOrPlace), of(name, "", perNameOrPlace), of(name, a.Address, perPair)}}
}

func (t tally) row(tx *gorm.DB) *gorm.DB {
	return tx.Model(&tally{}).Where("subject_hash = ? AND ends_at = ?", t.Subject, t.EndsAt)
}

// add counts the attempt, or refuses it if that goes past a limit.
func (c charge) add(tx *gorm.DB) error {
	// Deleting a range would also lock the live row after it, out of order, and deadlock attempts that come together.
	var past []instant.Time
	if err := tx.Model(&tally{}).Where("ends_at <= ?", c.now).Distinct().Pluck("ends_at", &past).Error; err != nil {
		return err
	}
	if err := database.DeleteIn(tx, "sign_in_attempts", "ends_at", past); err != nil {
		return err
	}
	again := clause.OnConflict{DoUpdates: clause.Assignments(map[string]any{"tries": gorm.Expr("tries + 1")})}
	for _, t := range c.tallies {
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

// refund takes back the count of an attempt that succeeded.
func (c charge) refund(tx *gorm.DB) error {
	for _, t := range c.tallies {
		if err := t.row(tx).Update("tries", gorm.Expr("tries - 1")).Error; err != nil {
			return err
		}
	}
	return nil
}
