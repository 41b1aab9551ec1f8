package auth

import (
	"context"
	"crypto/rand"
	"strings"

	"golang.org/x/crypto/bcrypt"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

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

// Attempt is a password offered for a name, from a network address.
type Attempt struct{ Name, Password, Address string }

func wrongPassword() error {
	return problem.New(problem.Unauthorized, "wrong_password", "the name or the password is wrong")
}

// Verify returns the user whose password an attempt has, unless too many have failed lately.
func (u Users) Verify(ctx context.Context, a Attempt) (User, error) {
	a.Name = strings.TrimSpace(a.Name)
	user, err := named(u.DB.WithContext(ctx), a.Name)
	if err != nil && problem.Causes(err) == nil {
		return User{}, err
	}
	// An attempt counts before it is judged, so that many at once cannot slip past the limit.
	charged := tallies(a, user, instant.Of(u.Now()))
	if err := u.DB.Write(ctx, charged.add); err != nil {
		return User{}, err
	}
	switch {
	case user.ID == 0:
		_, _ = u.hashPassword(NewPassword()) // to take as long as for a name that exists
		return User{}, wrongPassword()
	case bcrypt.CompareHashAndPassword([]byte(user.PasswordHash), []byte(a.Password)) != nil:
		return User{}, wrongPassword()
	}
	return user, u.DB.Write(ctx, charged.refund)
}

// SignIn returns a token that stands for the user whose password an attempt has.
func (u Users) SignIn(ctx context.Context, a Attempt) (token string, err error) {
	user, err := u.Verify(ctx, a)
	if err != nil {
		return "", err
	}
	token, now := rand.Text(), instant.Of(u.Now())
	return token, u.DB.Write(ctx, func(tx *gorm.DB) error {
		// A reset or a removal that came while the password was being checked wins.
		still, err := named(tx.Clauses(clause.Locking(database.Exclusive)), user.Name)
		if err != nil && problem.Causes(err) == nil {
			return err
		}
		if still != user {
			return wrongPassword()
		}
		if err := tx.Where("user_id = ? AND expires_at <= ?", user.ID, now).Delete(&signIn{}).Error; err != nil {
			return err
		}
		return tx.Create(&signIn{Hash(token), user.ID, now + SignInLife}).Error
	})
}

// SignedIn returns the user that a token stands for, or else one with no id.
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
