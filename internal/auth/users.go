package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/width"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// User is a person who signs in to the console. One who has come by a link is not stored, and has no ID.
type User struct {
	ID int64
	Identity
	CreatedAt    instant.Time
	PasswordHash string
	// GuestName is the name that was given with the link. It is empty for a user who has a password.
	GuestName string `gorm:"-"`
}

// Users keeps the console's users and their sign-ins.
type Users struct {
	DB  *database.DB
	Now func() time.Time
	// Cost is the bcrypt cost of new passwords. The default is 12.
	Cost int
}

// NewPassword returns a random password, of 100 bits.
func NewPassword() string {
	s := strings.ToLower(rand.Text())
	return s[:5] + "-" + s[5:10] + "-" + s[10:15] + "-" + s[15:20]
}

func (u Users) hashPassword(password string) (string, error) {
	const shortest, longest = 10, 72 // bcrypt reads no further
	if utf8.RuneCountInString(password) < shortest || len(password) > longest {
		return "", problem.Field("password", "must have at least %d characters and at most %d bytes", shortest, longest)
	}
	sum, err := bcrypt.GenerateFromPassword([]byte(password), cmp.Or(u.Cost, 12))
	return string(sum), err
}

func (u Users) newUser(who Identity, password string) (user User, err error) {
	if !who.Has(Ops, Viewer, Merchant) {
		return user, problem.Field("role", "must be admin, ops, viewer or merchant")
	}
	who.Name = strings.TrimSpace(who.Name) // as at sign-in
	if err := who.check().Err(); err != nil {
		return user, err
	}
	user = User{Identity: who, CreatedAt: instant.Of(u.Now())}
	user.PasswordHash, err = u.hashPassword(password)
	return user, err
}

// Create makes a user.
func (u Users) Create(ctx context.Context, who Identity, password string) (User, error) {
	user, err := u.newUser(who, password)
	if err != nil {
		return user, err
	}
	err = u.DB.Write(ctx, func(tx *gorm.DB) error {
		if taken, err := nameTaken(tx, user.Name); taken || err != nil {
			return cmp.Or[error](err, problem.Refuse("name_taken", "is taken").At("name"))
		}
		return u.insert(tx, &user)
	})
	return user, err
}

// nameTaken reports whether a user has a name, in any letter case or width. No other user can be made until tx ends.
// An index cannot check this, because stored users may have names that differ only in that way.
func nameTaken(tx *gorm.DB, name string) (bool, error) {
	var locked, names []string
	if err := tx.Clauses(clause.Locking(database.Exclusive)).Table("counters").Where("name = 'first_user'").Pluck("name", &locked).Error; err != nil {
		return false, err
	}
	err := tx.Model(&User{}).Pluck("name", &names).Error
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(width.Fold.String(other), width.Fold.String(name)) }), err
}

func (u Users) insert(tx *gorm.DB, user *User) error {
	if err := tx.Create(user).Error; err != nil {
		return err
	}
	return auditlog.Record(tx, u.subject(user.Name), nil, &user.Identity)
}

func (u Users) subject(name string) auditlog.Subject {
	return auditlog.Subject{Kind: auditlog.User, Name: name, At: instant.Of(u.Now())}
}

// CreateFirst makes the user "admin" the first time that any node calls it, unless that user exists. Otherwise it returns no
// password.
func (u Users) CreateFirst(ctx context.Context) (password string, err error) {
	return database.Change(ctx, u.DB, func(tx *gorm.DB) (string, error) {
		first := tx.Table("counters").Where("name = 'first_user' AND value = 0").Update("value", 1)
		if first.Error != nil || first.RowsAffected == 0 {
			return "", first.Error
		}
		if taken, err := nameTaken(tx, "admin"); taken || err != nil {
			return "", err
		}
		password := NewPassword()
		user, err := u.newUser(Identity{Name: "admin", Role: Admin}, password)
		if err != nil {
			return "", err
		}
		return password, u.insert(tx, &user)
	})
}

// List returns a page of the users.
func (u Users) List(ctx context.Context, page database.Page) (users []User, err error) {
	err = page.Of(u.DB.WithContext(ctx)).Find(&users).Error
	return users, err
}

// SetPassword replaces a user's password, and ends their sign-ins.
func (u Users) SetPassword(ctx context.Context, name, password string) error {
	sum, err := u.hashPassword(password)
	if err != nil {
		return err
	}
	return u.signOutAnd(ctx, name, auditlog.Rotated, func(user *gorm.DB) error { return user.Update("password_hash", sum).Error })
}

// Remove deletes a user, and ends their sign-ins.
func (u Users) Remove(ctx context.Context, name string) error {
	return u.signOutAnd(ctx, name, auditlog.Deleted, func(user *gorm.DB) error { return user.Delete(&User{}).Error })
}

func (u Users) signOutAnd(ctx context.Context, name string, action auditlog.Action, change func(user *gorm.DB) error) error {
	return u.DB.Write(ctx, func(tx *gorm.DB) error {
		user, err := findUser(tx.Clauses(clause.Locking(database.Exclusive)), name)
		if err != nil {
			return err
		}
		if err := tx.Where("user_id = ?", user.ID).Delete(&signIn{}).Error; err != nil {
			return err
		}
		if err := auditlog.RecordAction(tx, u.subject(name), action); err != nil {
			return err
		}
		return change(tx.Model(&User{}).Where("id = ?", user.ID))
	})
}

func findUser(db *gorm.DB, name string) (user User, err error) {
	err = db.Where("name = ?", name).Find(&user).Error
	if err == nil && user.ID == 0 {
		err = problem.NotFound("there is no user %q", name)
	}
	return user, err
}
