// Package access serves the pages for signing in, keys, users and the audit log.
package access

import (
	"fmt"
	"net/url"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

type pages struct{ web.Services }

func Routes(site *page.Site, s web.Services) {
	h := pages{s}
	site.Anyone.GET("/sign-in", h.signInPage)
	site.Anyone.POST("/sign-in", h.signIn)
	site.Anyone.GET("/sign-in/link", h.linkPage)
	site.Anyone.POST("/sign-in/link", h.signInByLink)
	site.Anyone.POST("/sign-out", h.signOut)
	site.Anyone.GET("/language/{tag}", h.chooseLanguage)
	site.Readers.POST("/language/{tag}", h.chooseLanguage)
	site.Readers.POST("/back", h.comeBack)
	site.Readers.GET("/account", h.accountPage)
	site.Readers.POST("/account", h.changePassword)
	site.Admins.GET("/audit-log", h.auditLogPage)
	site.Admins.GET("/keys", h.keysPage)
	site.Admins.POST("/keys", h.createKey)
	site.Admins.GET("/keys/{id}", h.keyPage)
	site.Admins.POST("/keys/{id}", h.limitKey)
	site.Admins.POST("/keys/{id}/revoke", h.revokeKey)
	site.Admins.GET("/users", h.usersPage)
	site.Admins.POST("/users", h.createUser)
	site.Admins.POST("/users/reset", h.resetUser)
	site.Admins.POST("/users/remove", h.removeUser)
}

func identity(r *page.Request) auth.Identity {
	return auth.Identity{Name: r.Get("name"), Role: auth.Role(r.Get("role")), MerchantID: r.Trimmed("merchant_id")}
}

func (h pages) keysPage(r *page.Request) error {
	keys, err := page.Paged(r, func(k auth.Key) int64 { return k.ID }, func(p database.Page) ([]auth.Key, error) { return h.Keys.List(r.Ctx, p) })
	if err != nil {
		return err
	}
	return r.Show("keys", keys)
}

func keyLimits(r *page.Request) auth.Limits {
	return auth.Limits{RateLimit: page.Read(r.Form, "rate_limit", parse.Count), ExpiresAt: r.LocalTime("expires_at"), SignInLinks: !r.Blank("sign_in_links")}
}

func (h pages) createKey(r *page.Request) error {
	grant := auth.Grant{Identity: identity(r), Executors: r.Lines("executors"), Limits: keyLimits(r)}
	if len(r.Causes) > 0 {
		return h.keysPage(r)
	}
	key, err := h.Keys.Create(r.Ctx, grant)
	return r.FinishWithSecret(err, "/keys", fmt.Sprintf("%s (#%d)", key.Name, key.ID), key.Secret, h.keysPage)
}

func keyInputs(r *page.Request, l auth.Limits) url.Values {
	in := url.Values{"rate_limit": {page.Optional(l.RateLimit)}, "expires_at": {""}, "sign_in_links": nil}
	if l.SignInLinks {
		in.Set("sign_in_links", "true")
	}
	if l.ExpiresAt != 0 {
		in.Set("expires_at", parse.FormatTime(l.ExpiresAt, page.Location(r.Zone)))
	}
	return in
}

func (h pages) keyPage(r *page.Request) error {
	key, err := h.Keys.Get(r.Ctx, r.ID())
	if err != nil {
		return err
	}
	r.FillToEdit(keyInputs(r, key.Limits))
	return r.Show("key", key)
}

func (h pages) limitKey(r *page.Request) error {
	if !r.ApplyChoices() {
		return h.keyPage(r)
	}
	typed := keyLimits(r)
	_, err := h.Keys.Limit(r.Ctx, r.ID(), func(old auth.Limits) (auth.Limits, error) {
		return typed, r.CheckUnchanged("rate_limit", keyInputs(r, old))
	})
	return r.Finish(err, "/keys", "saved", h.keyPage)
}

func (h pages) revokeKey(r *page.Request) error {
	return r.Finish(h.Keys.Revoke(r.Ctx, r.ID()), "/keys", "revoked", h.keysPage)
}

func (h pages) usersPage(r *page.Request) error {
	users, err := page.Paged(r, func(u auth.User) int64 { return u.ID }, func(p database.Page) ([]auth.User, error) { return h.Users.List(r.Ctx, p) })
	if err != nil {
		return err
	}
	return r.Show("users", users)
}

func (h pages) createUser(r *page.Request) error {
	password := auth.NewPassword()
	user, err := h.Users.Create(r.Ctx, identity(r), password)
	return r.FinishWithSecret(err, "/users", user.Name, password, h.usersPage)
}

func (h pages) resetUser(r *page.Request) error {
	name, password := r.Get("user"), auth.NewPassword()
	return r.FinishWithSecret(h.Users.SetPassword(r.Ctx, name, password), "/users", name, password, h.usersPage)
}

func (h pages) removeUser(r *page.Request) error {
	if r.Get("user") == r.User.Name { // This way one admin is always left.
		return r.Refuse(problem.Refuse("forbidden", "you cannot remove yourself"), h.usersPage)
	}
	return r.Finish(h.Users.Remove(r.Ctx, r.Get("user")), "/users", "removed", h.usersPage)
}

func (h pages) auditLogPage(r *page.Request) error {
	entries, err := page.Paged(r, func(e auditlog.Entry) int64 { return e.ID }, func(p database.Page) ([]auditlog.Entry, error) {
		return auditlog.List(h.DB.WithContext(r.Ctx), auditlog.Kind(r.Get("kind")), p)
	})
	if err != nil {
		return err
	}
	return r.Show("auditLog", entries)
}
