package console

import (
	"strings"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
)

// secret is shown once, in the reply to the form that made it.
type secret struct{ Of, Value string }

// secrets is a list, and the secret of an item that has just been given one.
type secrets[T any] struct {
	stretch[T]
	Secret secret
}

func (v *visit) identity() auth.Identity {
	return auth.Identity{Name: v.Get("name"), Role: auth.Role(v.Get("role")), MerchantID: strings.TrimSpace(v.Get("merchant_id"))}
}

// reveal shows a page with a new secret and an empty form.
func (v *visit) reveal(s secret, page func(secret) error) error {
	clear(v.Values)
	return page(s)
}

func (v *visit) keysPage() error { return v.showKeys(secret{}) }

func (v *visit) showKeys(s secret) error {
	keys, err := paged(v, func(k auth.Key) int64 { return k.ID }, func(p database.Page) ([]auth.Key, error) { return v.Keys.List(v.ctx, p) })
	if err != nil {
		return err
	}
	return v.show("keys", secrets[auth.Key]{keys, s})
}

func (v *visit) createKey() error {
	key, err := v.Keys.Create(v.ctx, v.identity())
	if err != nil {
		return v.refuse(err, v.keysPage)
	}
	return v.reveal(secret{key.Name, key.Secret}, v.showKeys)
}

func (v *visit) revokeKey() error {
	return v.finish(v.Keys.Revoke(v.ctx, v.id()), "/keys", "revoked", v.keysPage)
}

func (v *visit) usersPage() error { return v.showUsers(secret{}) }

func (v *visit) showUsers(s secret) error {
	users, err := paged(v, func(u auth.User) int64 { return u.ID }, func(p database.Page) ([]auth.User, error) { return v.users.List(v.ctx, p) })
	if err != nil {
		return err
	}
	return v.show("users", secrets[auth.User]{users, s})
}

func (v *visit) createUser() error {
	password := auth.NewPassword()
	user, err := v.users.Create(v.ctx, v.identity(), password)
	if err != nil {
		return v.refuse(err, v.usersPage)
	}
	return v.reveal(secret{user.Name, password}, v.showUsers)
}

func (v *visit) resetUser() error {
	s := secret{v.Get("user"), auth.NewPassword()}
	if err := v.users.SetPassword(v.ctx, s.Of, s.Value); err != nil {
		return v.refuse(err, v.usersPage)
	}
	return v.reveal(s, v.showUsers)
}

func (v *visit) removeUser() error {
	if v.Get("user") == v.User.Name { // so an admin is always left
		return v.refuse(problem.Refuse("forbidden", "you cannot remove yourself"), v.usersPage)
	}
	return v.finish(v.users.Remove(v.ctx, v.Get("user")), "/users", "removed", v.usersPage)
}
