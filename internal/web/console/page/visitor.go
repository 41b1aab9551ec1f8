package page

import "github.com/pintuan/pintuan/internal/auth"

// Visitor is the person behind a request. One who has not signed in has a zero User.
type Visitor struct {
	User auth.User
	// Token is the secret of the sign-in, from its cookie.
	Token string
}

// audience is who may use a route.
type audience func(auth.User) bool

func anyone(auth.User) bool      { return true }
func readers(u auth.User) bool   { return u.Has(auth.Ops, auth.Viewer, auth.Merchant) }
func watchers(u auth.User) bool  { return u.Has(auth.Ops, auth.Viewer) }
func managers(u auth.User) bool  { return u.Has(auth.Ops, auth.Merchant) }
func operators(u auth.User) bool { return u.Has(auth.Ops) }
func admins(u auth.User) bool    { return u.Has() }

// Operator reports whether the user may see the pages for ops.
func (v Visitor) Operator() bool { return watchers(v.User) }

// Acts reports whether the user may change anything that they see.
func (v Visitor) Acts() bool { return managers(v.User) }

// Admin reports whether the user may see the pages for admins.
func (v Visitor) Admin() bool { return admins(v.User) }

func (v Visitor) Grant() auth.Grant { return auth.Grant{Identity: v.User.Identity} }
