package console

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

// request is a browser's, with the way to answer it. It is also what a template
// gets, with its page's own Data.
type request struct {
	w    http.ResponseWriter
	http *http.Request
	ctx  context.Context
	// streaming is set once the reply has begun, and its status cannot change.
	streaming bool

	form
	file []byte

	// Before is the outcome that has led here, and result this request's own.
	Before outcome
	result *outcome
	// Mark is for the forms of the page that is drawn. It is sentMark, which came with the form, unless they are new ones.
	Mark, sentMark string
	// Sent is set if a form with that mark has acted.
	Sent *receipt
	// subject is what a form is about, where its address does not say.
	subject url.Values
	// claimed is set once no twin of its form can act, and brokeOff if nobody knows whether the form has.
	claimed, brokeOff bool
	// state is that of what the page shows, for a notice to be held against.
	state string
	// page is where to come back to, if that is not where the form came from.
	page      string
	attention attention
	languages languages

	signIn string // its token
	User   auth.User
	Now    instant.Time
	// Zone is that of the page's times. It is the browser's, unless the page is about one campaign, platform sale or cron.
	Zone string
	Data any
}

// The limits on a request. A sheet's routes have larger ones.
const (
	maxForm        = 2 << 20
	requestTimeout = 30 * time.Second
)

const (
	htmlType = "text/html; charset=utf-8"
	// afterForm lets Back show the reply to a form. With no copy, a browser offers to send the form again.
	afterForm = "private, no-cache"
)

func (c *console) timeout(route route) time.Duration {
	return web.Timeout(c.db, route.work, requestTimeout)
}

func (c *console) handle(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, in *http.Request) {
		ctx, cancel := context.WithTimeout(in.Context(), c.timeout(route))
		defer cancel()
		r := &request{w: w, http: in, ctx: ctx, Now: instant.Of(c.now()), Zone: c.zone, attention: c.attention, languages: c.languages}
		r.Lang, r.signIn = c.languages[languageOf(r.cookie(languageCookie), in.Header.Get("Accept-Language"))], r.cookie(signInCookie)
		if zone, err := parse.Zone(r.cookie(zoneCookie)); err == nil {
			r.Zone = zone.String()
		}
		if err := c.serve(r, route); err != nil {
			c.fail(r, err)
		}
	}
}

func (c *console) serve(r *request, route route) (err error) {
	if r.signIn != "" {
		if r.User, err = c.users.SignedIn(r.ctx, r.signIn); err != nil {
			return err
		}
	}
	work := limits.Other
	if route.allows(r.User) {
		work = route.work
	}
	done, err := c.limits.Admit(r.ctx, r.User.Identity, work, func() error { return r.readForm(route) })
	defer done()
	r.sentMark = cmp.Or(r.http.PostForm.Get("once"), rand.Text())
	r.Mark = r.sentMark
	r.ctx = auditlog.By(r.ctx, auditlog.Author{Actor: r.User.Name, RequestID: r.ID()})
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
	if r.http.Method == http.MethodPost {
		return c.act(r, route)
	}
	return route.serve(r)
}

// readForm reads a file too, on the route that takes one, from someone who may send it.
func (r *request) readForm(route route) error {
	most, within, parse := int64(maxForm), requestTimeout, r.http.ParseForm
	upload := route.work == limits.Sheet && r.http.Method == http.MethodPost && route.allows(r.User)
	if upload {
		most, within = most+sheet.MaxBytes, web.SheetTimeout
		parse = func() error { return r.http.ParseMultipartForm(most) } // all in memory
		web.AllowReply(r.w)
	}
	r.allowBody(within)
	r.http.Body = http.MaxBytesReader(r.w, r.http.Body, most)
	err := parse()
	r.Values, r.filled = r.http.Form, !r.Fresh()
	switch _, large := errors.AsType[*http.MaxBytesError](err); {
	case large && upload:
		return problem.New(problem.TooLarge, "too_large", "the file is larger than %d MB: split it", sheet.MaxBytes>>20)
	case large:
		return problem.New(problem.TooLarge, "too_large", "the form is over %d MiB", maxForm>>20)
	case err != nil:
		return unreadable()
	case !upload:
		return nil
	}
	file, _, err := r.http.FormFile("file")
	if err != nil {
		return problem.Field("file", "is required")
	}
	defer file.Close()
	r.file, err = io.ReadAll(file)
	return err
}

// allowBody bounds the time that a request's body may take to arrive.
func (r *request) allowBody(d time.Duration) {
	if r.http.Method == http.MethodPost {
		_ = http.NewResponseController(r.w).SetReadDeadline(time.Now().Add(d)) // only a real connection has one
	}
}

func unreadable() problem.Cause {
	return problem.New(problem.Unreadable, "unreadable", "the form could not be read; load the page again")
}

func (r *request) cookie(name string) string {
	if c, err := r.http.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

// id is the one in the path. What is no number stands for nothing.
func (r *request) id() int64 { return integer(r.http.PathValue("id")) }

func integer(s string) int64 {
	n, _ := strconv.ParseInt(s, 10, 64)
	return n
}

func (r *request) actor() promotion.Actor {
	return promotion.Actor{Name: r.User.Name, MerchantID: r.User.MerchantID, Reason: r.Get("reason")}
}

func (r *request) grant() auth.Grant { return auth.Grant{Identity: r.User.Identity} }

func (r *request) show(page string, data any) error {
	switch {
	case len(r.causes) == 0:
		return r.render(http.StatusOK, page, data)
	case r.causes[0].Code == "too_many_attempts":
		return r.render(http.StatusTooManyRequests, page, data)
	default:
		return r.render(http.StatusUnprocessableEntity, page, data)
	}
}

func (r *request) render(status int, page string, data any) error {
	r.Data = data
	var html bytes.Buffer
	if err := r.Lang.execute(&html, page, r); err != nil {
		return err
	}
	if !r.streaming {
		if !r.Fresh() {
			r.w.Header().Set("Cache-Control", afterForm)
		}
		r.w.Header().Set("Content-Type", htmlType)
		r.w.WriteHeader(status)
	}
	_, _ = r.w.Write(r.markForms(html.Bytes())) // fails only if the browser has gone
	return nil
}

func (r *request) redirect(to string) error {
	http.Redirect(r.w, r.http, to, http.StatusSeeOther)
	return nil
}

// refuse shows a page again with the causes of err, if that is a refusal. If someone else has changed
// what the form edits, it merges the two first.
func (r *request) refuse(err error, again handler) error {
	if other, ok := errors.AsType[changed](err); ok {
		err = r.mergeWith(other)
	}
	causes := problem.Causes(err)
	if causes == nil {
		return err
	}
	r.addNew(causes...)
	return again(r)
}

// fail shows a refusal on a page of its own, and hides any other error's text.
func (c *console) fail(r *request, err error) {
	status, causes := http.StatusBadRequest, web.Causes(r.w, err)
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
	r.causes = nil
	if err := r.render(status, "failure", r.explain(causes)); err != nil {
		c.log.Error("page failed", "route", r.http.Pattern, "error", err)
	}
}

func (r *request) noSuchPage() error { return problem.NotFound("there is no such page") }

func (r *request) crossSite() error {
	return problem.New(problem.Forbidden, "forbidden", "this form came from another site")
}

// Operator reports whether the user may see the pages for ops.
func (r *request) Operator() bool { return watchers(r.User) }

// Acts reports whether the user may change anything that they see.
func (r *request) Acts() bool { return managers(r.User) }

// ID is the request's, as the log has it.
func (r *request) ID() string { return web.RequestID(r.w) }

// Admin reports whether the user may see the pages for admins.
func (r *request) Admin() bool { return admins(r.User) }
