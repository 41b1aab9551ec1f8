// Package page is what all the console's pages are built with: the middleware, the request, forms and languages.
package page

import (
	"html/template"
	"io/fs"
	"maps"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/limits"
)

// Site is the console on the gin engine. Each area adds its routes to the groups, which are named for who may use them.
type Site struct {
	Anyone, Readers, Watchers, Managers, Operators, Admins Group

	root      web.Group
	services  web.Services
	languages languages
	functions template.FuncMap
}

// NewSite adds the static files, and the page for a path that has no route. files holds the static files and the templates.
func NewSite(root web.Group, services web.Services, files fs.FS) *Site {
	s := &Site{root: root.Group(setHeaders), services: services, functions: template.FuncMap{}}
	s.languages = newLanguages(services.Engine.Now, files, s.functions)
	s.Anyone, s.Readers, s.Watchers = s.group(anyone, limits.Other), s.group(readers, limits.Other), s.group(watchers, limits.Other)
	s.Managers, s.Operators, s.Admins = s.group(managers, limits.Other), s.group(operators, limits.Other), s.group(admins, limits.Other)
	s.root.Handle("GET /static/{file}", func(c *gin.Context) { http.ServeFileFS(c.Writer, c.Request, files, "static/"+c.Param("file")) })
	s.Anyone.routes.NoRoute("/", step(func(*Request) error { return NotFound() }))
	return s
}

// AddFuncs lets templates call more functions.
func (s *Site) AddFuncs(more template.FuncMap) { maps.Copy(s.functions, more) }

// Handler serves a page. If it returns an error that is not a refusal, the error is logged and its text is not shown.
type Handler func(*Request) error

// Group is a gin group of routes that have the same audience and do the same kind of work.
type Group struct {
	site    *Site
	routes  web.Group
	allows  audience
	timeout time.Duration
}

func (s *Site) group(allows audience, work limits.Work) Group {
	timeout := web.Timeout(s.services.DB, work, requestTimeout)
	routes := s.root.Group(web.Deadline(timeout), s.newRequest, step(refuseOtherOrigins), step(identify), admit(allows, work), requireRole(allows), step(recall))
	return Group{s, routes, allows, timeout}
}

// Limit returns a group with the same audience, for routes that do a heavier kind of work.
func (g Group) Limit(work limits.Work) Group { return g.site.group(g.allows, work) }

// GET adds a page.
func (g Group) GET(path string, serve Handler) { g.routes.Handle("GET "+path, step(serve)) }

// POST adds the action of a form. The form takes effect once, however often it is sent.
func (g Group) POST(path string, serve Handler) {
	g.routes.Handle("POST "+path, step(func(r *Request) error { return g.serveOnce(r, serve) }))
}

// visitor is the person behind a request. User is zero if they have not signed in.
type visitor struct {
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

// SignedIn reports whether the visitor has signed in, with a password or by a link.
func (v visitor) SignedIn() bool { return v.User.Role != "" }

// SeesOps reports whether the user may see the pages for ops. A viewer may.
func (v visitor) SeesOps() bool { return watchers(v.User) }

// CanChange reports whether the user may make changes. A viewer may not.
func (v visitor) CanChange() bool { return managers(v.User) }

// Admin reports whether the user may see the pages for admins.
func (v visitor) Admin() bool { return admins(v.User) }

func (v visitor) Grant() auth.Grant { return auth.Grant{Identity: v.User.Identity} }
