package console

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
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
	User auth.User
	Now  instant.Time
	// Zone is the browser's, for the times that belong to no campaign.
	Zone string
	Data any
}

// The limits on a request. A sheet's routes have their own.
const (
	maxForm        = 2 << 20
	requestTimeout = 30 * time.Second
)

const htmlType = "text/html; charset=utf-8"

func (c *console) handle(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, in *http.Request) {
		ctx, cancel := context.WithTimeout(in.Context(), requestTimeout)
		defer cancel()
		r := &request{w: w, http: in, ctx: ctx, Now: instant.Of(c.now()), Zone: "UTC"}
		r.Lang = c.languages[languageOf(r.cookie(languageCookie), in.Header.Get("Accept-Language"))]
		if zone, err := parse.Zone(r.cookie(zoneCookie)); err == nil {
			r.Zone = zone.String()
		}
		if err := c.serve(r, route); err != nil {
			c.fail(r, err)
		}
	}
}

func (c *console) serve(r *request, route route) (err error) {
	if token := r.cookie(signInCookie); token != "" {
		if r.User, err = c.users.SignedIn(r.ctx, token); err != nil {
			return err
		}
	}
	switch {
	case route.allows(r.User):
	case r.User.ID == 0:
		return r.redirect("/sign-in?" + url.Values{"next": {r.Here()}}.Encode())
	default:
		return problem.New(problem.Forbidden, "forbidden", "your role may not do this")
	}
	if err := r.readForm(); err != nil {
		return err
	}
	return route.serve(r)
}

func (r *request) readForm() error {
	body := r.http.Body
	r.allowBody(requestTimeout)
	r.http.Body = http.MaxBytesReader(r.w, body, maxForm)
	err := r.http.ParseForm() // which leaves an upload unread
	r.http.Body, r.Values = body, r.http.Form
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return problem.New(problem.TooLarge, "too_large", "the form is over %d MiB", maxForm>>20)
	} else if err != nil {
		return unreadable()
	}
	return nil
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
		r.w.Header().Set("Content-Type", htmlType)
		r.w.WriteHeader(status)
	}
	_, _ = html.WriteTo(r.w) // fails only if the browser has gone
	return nil
}

func (r *request) redirect(to string) error {
	http.Redirect(r.w, r.http, to, http.StatusSeeOther)
	return nil
}

// finish ends a change: on to the next page with a word of what was done, or
// back to the form with the causes of a refusal.
func (r *request) finish(err error, next, done string, again handler) error {
	if err != nil {
		return r.refuse(err, again)
	}
	if strings.Contains(next, "?") {
		return r.redirect(next + "&done=" + done)
	}
	return r.redirect(next + "?done=" + done)
}

// refuse shows a page again with the causes of err, if that is a refusal.
func (r *request) refuse(err error, again handler) error {
	causes := problem.Causes(err)
	if causes == nil {
		return err
	}
	r.causes.Add(causes...)
	return again(r)
}

// fail shows a refusal on a page of its own, and hides any other error's text.
func (c *console) fail(r *request, err error) {
	status, causes := http.StatusBadRequest, problem.Causes(err)
	switch {
	case causes == nil && database.Unavailable(err):
		status = http.StatusServiceUnavailable
		causes.Add(problem.New(problem.Unavailable, "unavailable", "the database is unavailable; try again"))
	case causes == nil:
		c.log.Error("page failed", "route", r.http.Pattern, "error", err)
		status = http.StatusInternalServerError
		causes.Add(problem.New(problem.Unavailable, "internal", "something went wrong, and is in the log"))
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
func (r *request) Operator() bool { return operators(r.User) }

// Done says what the change that led here did.
func (r *request) Done() string { return r.Lang.lookUp("done."+r.Get("done"), nil) }
