package console

import (
	"strings"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
)

// accessPages are those of keys and users.
type accessPages struct {
	keys  auth.Keys
	users auth.Users
}

// secret is shown once, in the reply to the form that made it.
type secret struct{ Of, Value string }

// secrets is a list, and the secret of an item that has just been given one.
type secrets[T any] struct {
	listing[T]
	Secret secret
}

func (r *request) identity() auth.Identity {
	return auth.Identity{Name: r.Get("name"), Role: auth.Role(r.Get("role")), MerchantID: strings.TrimSpace(r.Get("merchant_id"))}
}

// reveal shows a page with a new secret and an empty form.
func (r *request) reveal(s secret, page func(*request, secret) error) error {
	clear(r.Values)
	return page(r, s)
}

func (h accessPages) keysPage(r *request) error { return h.showKeys(r, secret{}) }

func (h accessPages) showKeys(r *request, s secret) error {
	keys, err := paged(r, func(k auth.Key) int64 { return k.ID }, func(p database.Page) ([]auth.Key, error) { return h.keys.List(r.ctx, p) })
	if err != nil {
		return err
	}
	return r.show("keys", secrets[auth.Key]{keys, s})
}

func (h accessPages) createKey(r *request) error {
	key, err := h.keys.Create(r.ctx, r.identity())
	if err != nil {
		return r.refuse(err, h.keysPage)
	}
	return r.reveal(secret{key.Name, key.Secret}, h.showKeys)
}

func (h accessPages) revokeKey(r *request) error {
	return r.finish(h.keys.Revoke(r.ctx, r.id()), "/keys", "revoked", h.keysPage)
}

func (h accessPages) usersPage(r *request) error { return h.showUsers(r, secret{}) }

func (h accessPages) showUsers(r *request, s secret) error {
	users, err := paged(r, func(u auth.User) int64 { return u.ID }, func(p database.Page) ([]auth.User, error) { return h.users.List(r.ctx, p) })
	if err != nil {
		return err
	}
	return r.show("users", secrets[auth.User]{users, s})
}

func (h accessPages) createUser(r *request) error {
	password := auth.NewPassword()
	user, err := h.users.Create(r.ctx, r.identity(), password)
	if err != nil {
		return r.refuse(err, h.usersPage)
	}
	return r.reveal(secret{user.Name, password}, h.showUsers)
}

func (h accessPages) resetUser(r *request) error {
	s := secret{r.Get("user"), auth.NewPassword()}
	if err := h.users.SetPassword(r.ctx, s.Of, s.Value); err != nil {
		return r.refuse(err, h.usersPage)
	}
	return r.reveal(s, h.showUsers)
}

func (h accessPages) removeUser(r *request) error {
	if r.Get("user") == r.User.Name { // so an admin is always left
		return r.refuse(problem.Refuse("forbidden", "you cannot remove yourself"), h.usersPage)
	}
	return r.finish(h.users.Remove(r.ctx, r.Get("user")), "/users", "removed", h.usersPage)
}
