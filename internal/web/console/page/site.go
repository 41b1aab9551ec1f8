// Package page is what all the console's pages are built with: the request, its form, and the words of each language.
package page

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"html/template"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/limits"
)

// Site is the console's routes, and what every request needs before it reaches its page.
type Site struct {
	// Each group is for the roles that the function of the same name accepts.
	Anyone, Readers, Watchers, Managers, Operators, Admins Group
	// Patterns lists the routes that have been added.
	Patterns []string

	services  web.Services
	mux       *http.ServeMux
	languages Languages
	functions template.FuncMap
}

// NewSite adds the static files to a mux, with the page for any path that has no route. files holds those files and the templates.
func NewSite(mux *http.ServeMux, s web.Services, files fs.FS) *Site {
	c := &Site{services: s, mux: mux, functions: template.FuncMap{}}
	c.languages = newLanguages(s.Engine.Now, files, c.functions)
	group := func(allows audience) Group { return Group{site: c, allows: allows} }
	c.Anyone, c.Readers, c.Watchers, c.Managers, c.Operators, c.Admins = group(anyone), group(readers), group(watchers), group(managers), group(operators), group(admins)
	c.add("GET /static/{file}", http.FileServerFS(files))
	c.Anyone.add("/", func(*Request) error { return NotFound() })
	return c
}

// AddFuncs lets templates call more functions.
func (c *Site) AddFuncs(more template.FuncMap) { maps.Copy(c.functions, more) }

// Handler serves a page. If it returns an error that is not a refusal, the error is logged and its text is not shown.
type Handler func(*Request) error

// Group adds routes that have the same audience and do the same kind of work.
type Group struct {
	site   *Site
	allows audience
	work   limits.Work
}

type route struct {
	Group
	serve Handler
}

// Limit returns the group for routes that do a heavier kind of work.
func (g Group) Limit(work limits.Work) Group { g.work = work; return g }

// GET adds a page.
func (g Group) GET(path string, serve Handler) { g.add("GET "+path, serve) }

// POST adds the action of a form.
func (g Group) POST(path string, serve Handler) { g.add("POST "+path, serve) }

func (g Group) add(pattern string, serve Handler) {
	g.site.Patterns = append(g.site.Patterns, pattern)
	g.site.add(pattern, g.site.handle(route{g, serve}))
}

func (c *Site) add(pattern string, page http.Handler) {
	guard := http.NewCrossOriginProtection()
	guard.SetDenyHandler(c.handle(route{c.Anyone, crossSite}))
	guarded := guard.Handler(page)
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
}

// policy lets a page use our own files and nothing else, not even its own inline code.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func (c *Site) timeout(route route) time.Duration {
	return web.Timeout(c.services.DB, route.work, requestTimeout)
}

func (c *Site) handle(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, in *http.Request) {
		ctx, cancel := context.WithTimeout(in.Context(), c.timeout(route))
		defer cancel()
		r := &Request{Exchange: Exchange{HTTP: in, Writer: w}, Ctx: ctx, Now: instant.Of(c.services.Engine.Now()), Languages: c.languages, services: &c.services}
		r.Form = &Form{Zone: cmp.Or(c.services.Settings.TimeZone, "UTC")}
		r.Lang, r.Token = c.languages[LanguageOf(r.cookie(LanguageCookie), in.Header.Get("Accept-Language"))], r.cookie(SignInCookie)
		if zone, err := parse.Zone(r.cookie(ZoneCookie)); err == nil {
			r.Zone = zone.String()
		}
		if err := c.serve(r, route); err != nil {
			c.fail(r, err)
		}
	}
}

func (c *Site) serve(r *Request, route route) (err error) {
	if r.Token != "" {
		if r.User, err = c.services.Users.SignedIn(r.Ctx, r.Token); err != nil {
			return err
		}
	}
	work := limits.Other
	if route.allows(r.User) {
		work = route.work
	}
	done, err := c.services.Limits.Admit(r.Ctx, r.User.Identity, work, func() error { return r.readForm(route) })
	defer done()
	r.sentMark = cmp.Or(r.HTTP.PostForm.Get("once"), rand.Text())
	r.Mark = r.sentMark
	r.Ctx = auditlog.By(r.Ctx, auditlog.Author{Actor: r.User.Name, RequestID: r.RequestID()})
	switch {
	case err != nil:
		return err
	case !route.allows(r.User) && r.User.ID == 0:
		return c.askToSignIn(r)
	case !route.allows(r.User):
		return problem.New(problem.Forbidden, "forbidden", "your role may not do this")
	}
	if err := c.recall(r); err != nil {
		return err
	}
	if r.HTTP.Method == http.MethodPost {
		return c.act(r, route)
	}
	return route.serve(r)
}

// readForm reads a file too, on the route that takes one, from someone who may send it.
func (r *Request) readForm(route route) error {
	most, within, parse := int64(maxForm), requestTimeout, r.HTTP.ParseForm
	upload := route.work == limits.Sheet && r.HTTP.Method == http.MethodPost && route.allows(r.User)
	if upload {
		most, within = most+sheet.MaxBytes, web.SheetTimeout
		parse = func() error { return r.HTTP.ParseMultipartForm(most) } // all in memory
		web.AllowReply(r.Writer)
	}
	r.allowBody(within)
	r.HTTP.Body = http.MaxBytesReader(r.Writer, r.HTTP.Body, most)
	err := parse()
	r.Values, r.Filled = r.HTTP.Form, !r.Fresh()
	switch _, large := errors.AsType[*http.MaxBytesError](err); {
	case large && upload:
		return problem.New(problem.TooLarge, "too_large", "the file is larger than %d MB: split it", sheet.MaxBytes>>20)
	case large:
		return problem.New(problem.TooLarge, "too_large", "the form is over %d MiB", maxForm>>20)
	case err != nil:
		return Unreadable()
	case !upload:
		return nil
	}
	file, _, err := r.HTTP.FormFile("file")
	if err != nil {
		return problem.Field("file", "is required")
	}
	defer file.Close()
	r.File, err = io.ReadAll(file)
	return err
}

func crossSite(*Request) error {
	return problem.New(problem.Forbidden, "forbidden", "this form came from another site")
}

// fail shows a refusal on a page of its own, and hides any other error's text.
func (c *Site) fail(r *Request, err error) {
	status, causes := http.StatusBadRequest, web.Causes(r.Writer, err)
	switch {
	case causes == nil:
		status = http.StatusInternalServerError
		causes.Add(problem.New(problem.Unavailable, "internal", "something went wrong, and is in the log"))
	case causes.Main().Kind == problem.Unavailable:
		status = http.StatusServiceUnavailable
	case causes.Main().Kind == problem.Missing:
		status = http.StatusNotFound
	case causes.Main().Kind == problem.Forbidden:
		status = http.StatusForbidden
	}
	r.Causes = nil
	if err := r.render(status, "failure", r.Explain(causes)); err != nil {
		c.services.Log.Error("page failed", "route", r.HTTP.Pattern, "error", err)
	}
}

// askToSignIn leads to the sign-in, and on from there to the page, with what had been typed.
func (c *Site) askToSignIn(r *Request) error {
	if r.Has("once") { // which may be the very form that ended the sign-in
		if first, err := c.outcomeOf(r, r.reference()); err != nil {
			return err
		} else if first.Next == "/sign-in" {
			return r.Redirect(withOutcome(first.Next, r.reference()))
		}
	}
	typed := r.Typed()
	if len(typed) == 0 && !r.HTTP.PostForm.Has("once") {
		return r.Redirect("/sign-in?" + url.Values{"next": {r.Here()}}.Encode())
	}
	r.Values = url.Values{"typed": {typed.Encode()}}
	return r.render(http.StatusForbidden, "signin", OwnPage(r.HTTP.PostForm.Get("page")))
}
