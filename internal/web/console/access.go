package console

import (
	"fmt"
	"net/url"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// accessPages are those of keys, users and the audit log.
type accessPages struct {
	db    *database.DB
	keys  auth.Keys
	users auth.Users
}

func (r *request) identity() auth.Identity {
	return auth.Identity{Name: r.Get("name"), Role: auth.Role(r.Get("role")), MerchantID: r.word("merchant_id")}
}

// reveal is finish for a change that makes a secret.
func (r *request) reveal(err error, next string, s secret, again handler) error {
	if err != nil {
		return r.refuse(err, again)
	}
	return r.done(outcome{Next: next, Secret: s})
}

func (h accessPages) keysPage(r *request) error {
	keys, err := paged(r, func(k auth.Key) int64 { return k.ID }, func(p database.Page) ([]auth.Key, error) { return h.keys.List(r.ctx, p) })
	if err != nil {
		return err
	}
	return r.show("keys", keys)
}

func (r *request) keyLimits() auth.Limits {
	return auth.Limits{RateLimit: read(&r.form, "rate_limit", parse.Count), ExpiresAt: r.localTime("expires_at")}
}

func (h accessPages) createKey(r *request) error {
	grant := auth.Grant{Identity: r.identity(), Executors: r.lines("executors"), Limits: r.keyLimits()}
	if len(r.causes) > 0 {
		return h.keysPage(r)
	}
	key, err := h.keys.Create(r.ctx, grant)
	return r.reveal(err, "/keys", secret{fmt.Sprintf("%s (#%d)", key.Name, key.ID), key.Secret}, h.keysPage)
}

func (r *request) keyInputs(l auth.Limits) url.Values {
	in := url.Values{"rate_limit": {optional(l.RateLimit)}, "expires_at": {""}}
	if l.ExpiresAt != 0 {
		in.Set("expires_at", parse.FormatTime(l.ExpiresAt, location(r.Zone)))
	}
	return in
}

func (h accessPages) keyPage(r *request) error {
	key, err := h.keys.Get(r.ctx, r.id())
	if err != nil {
		return err
	}
	r.fillToEdit(r.keyInputs(key.Limits))
	return r.show("key", key)
}

func (h accessPages) limitKey(r *request) error {
	if !r.settle() {
		return h.keyPage(r)
	}
	typed := r.keyLimits()
	_, err := h.keys.Limit(r.ctx, r.id(), func(old auth.Limits) (auth.Limits, error) { return typed, r.unchanged("rate_limit", r.keyInputs(old)) })
	return r.finish(err, "/keys", "saved", h.keyPage)
}

func (h accessPages) revokeKey(r *request) error {
	return r.finish(h.keys.Revoke(r.ctx, r.id()), "/keys", "revoked", h.keysPage)
}

func (h accessPages) usersPage(r *request) error {
	users, err := paged(r, func(u auth.User) int64 { return u.ID }, func(p database.Page) ([]auth.User, error) { return h.users.List(r.ctx, p) })
	if err != nil {
		return err
	}
	return r.show("users", users)
}

func (h accessPages) createUser(r *request) error {
	password := auth.NewPassword()
	user, err := h.users.Create(r.ctx, r.identity(), password)
	return r.reveal(err, "/users", secret{user.Name, password}, h.usersPage)
}

func (h accessPages) resetUser(r *request) error {
	s := secret{r.Get("user"), auth.NewPassword()}
	return r.reveal(h.users.SetPassword(r.ctx, s.Of, s.Value), "/users", s, h.usersPage)
}

func (h accessPages) removeUser(r *request) error {
	if r.Get("user") == r.User.Name { // so an admin is always left
		return r.refuse(problem.Refuse("forbidden", "you cannot remove yourself"), h.usersPage)
	}
	return r.finish(h.users.Remove(r.ctx, r.Get("user")), "/users", "removed", h.usersPage)
}

func (h accessPages) auditLogPage(r *request) error {
	entries, err := paged(r, func(e auditlog.Entry) int64 { return e.ID }, func(p database.Page) ([]auditlog.Entry, error) {
		return auditlog.List(h.db.WithContext(r.ctx), auditlog.Kind(r.Get("kind")), p)
	})
	if err != nil {
		return err
	}
	return r.show("auditLog", entries)
}
