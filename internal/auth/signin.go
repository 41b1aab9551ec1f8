package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"golang.org/x/crypto/bcrypt"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// SignInLife is how long a sign-in lasts.
const SignInLife = 7 * 24 * instant.Hour

// signIn is a browser that has given a user's password. Only its token's hash is stored.
type signIn struct {
	TokenHash string
	UserID    int64
	ExpiresAt instant.Time
}

// Attempt is one try at signing in: a name, a password and the caller's network address.
type Attempt struct{ Name, Password, Address string }

func wrongPassword() error {
	return problem.New(problem.Unauthorized, "wrong_password", "the name or the password is wrong")
}

// Verify checks an attempt's name and password, and returns the user. It refuses if too many attempts have failed lately.
func (u Users) Verify(ctx context.Context, a Attempt) (User, error) {
	a.Name = strings.TrimSpace(a.Name)
	user, err := findUser(u.DB.WithContext(ctx), a.Name)
	if err != nil && problem.Causes(err) == nil {
		return User{}, err
	}
	// The attempt is counted before its password is checked, so that concurrent attempts cannot exceed the limit.
	counts := countsOf(a, user, instant.Of(u.Now()))
	if err := u.DB.Write(ctx, counts.add); err != nil {
		return User{}, err
	}
	switch {
	case user.ID == 0:
		_, _ = u.hashPassword(NewPassword()) // Take as long as for a name that exists.
		return User{}, wrongPassword()
	case bcrypt.CompareHashAndPassword([]byte(user.PasswordHash), []byte(a.Password)) != nil:
		return User{}, wrongPassword()
	}
	return user, u.DB.Write(ctx, counts.undo)
}

// SignIn verifies an attempt, and returns a token that stands for its user. The audit log records the outcome.
func (u Users) SignIn(ctx context.Context, a Attempt) (token string, err error) {
	logged := auditlog.Attempt{Method: "password", Address: loggedAddress(a.Address)}
	token, refusal := u.admit(ctx, a, logged)
	causes := problem.Causes(refusal)
	if causes == nil {
		return token, refusal
	}
	// Only a user's name is recorded, since people sometimes type their password as their name.
	user, err := findUser(u.DB.WithContext(ctx), strings.TrimSpace(a.Name))
	if err != nil && problem.Causes(err) == nil {
		return "", err
	}
	logged.Reason = causes.Main().Code
	return "", cmp.Or(recordFailure(ctx, u.DB, cmp.Or(user.Name, auditlog.Unknown), user.Name, instant.Of(u.Now()), logged), refusal)
}

func (u Users) admit(ctx context.Context, a Attempt, logged auditlog.Attempt) (token string, err error) {
	user, err := u.Verify(ctx, a)
	if err != nil {
		return "", err
	}
	token, now := rand.Text(), instant.Of(u.Now())
	return token, u.DB.Write(ctx, func(tx *gorm.DB) error {
		// Refuse if the user was removed, or the password was reset, while the password was being checked.
		still, err := findUser(tx.Clauses(clause.Locking(database.Exclusive)), user.Name)
		if err != nil && problem.Causes(err) == nil {
			return err
		}
		if still != user {
			return wrongPassword()
		}
		if err := tx.Where("user_id = ? AND expires_at <= ?", user.ID, now).Delete(&signIn{}).Error; err != nil {
			return err
		}
		if err := tx.Create(&signIn{Hash(token), user.ID, now + SignInLife}).Error; err != nil {
			return err
		}
		return auditlog.RecordSignIn(tx, user.Name, user.Name, now, logged)
	})
}

// SignedIn returns the user that a token stands for. For an unknown or expired token, it returns the zero User.
func (u Users) SignedIn(ctx context.Context, token string) (user User, err error) {
	err = u.DB.WithContext(ctx).
		Where("id = (SELECT user_id FROM sign_ins WHERE token_hash = ? AND expires_at > ?)", Hash(token), instant.Of(u.Now())).
		Find(&user).Error
	return user, err
}

// SignOut ends a token at once, on every node.
func (u Users) SignOut(ctx context.Context, token string) error {
	return u.DB.Write(ctx, func(tx *gorm.DB) error { return tx.Where("token_hash = ?", Hash(token)).Delete(&signIn{}).Error })
}
