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

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/promotion"
)

// visit is one request. It is also what a template gets, with its page's own Data.
type visit struct {
	*console
	w   http.ResponseWriter
	r   *http.Request
	ctx context.Context
	db  *gorm.DB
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
	maxForm  = 2 << 20
	requestTimeout = 30 * time.Second
)

const htmlType = "text/html; charset=utf-8"

func (c *console) handle(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		v := &visit{console: c, w: w, r: r, ctx: ctx, db: c.DB.WithContext(ctx), Now: instant.Of(c.Tasks.Now()), Zone: "UTC"}
		v.Lang = c.languages[languageOf(v.cookie(languageCookie), r.Header.Get("Accept-Language"))]
		if zone, err := sheet.ParseZone(v.cookie(zoneCookie)); err == nil {
			v.Zone = zone.String()
		}
		if err := v.serve(route); err != nil {
			v.fail(err)
		}
	}
}

func (v *visit) serve(route route) (err error) {
	if token := v.cookie(signInCookie); token != "" {
		if v.User, err = v.users.SignedIn(v.ctx, token); err != nil {
			return err
		}
	}
	switch {
	case route.allows(v.User):
	case v.User.ID == 0:
		return v.redirect("/sign-in?" + url.Values{"next": {v.Here()}}.Encode())
	default:
		return problem.New(problem.Forbidden, "forbidden", "your role may not do this")
	}
	if err := v.readForm(); err != nil {
		return err
	}
	return route.serve(v)
}

func (v *visit) readForm() error {
	body := v.r.Body
	v.allowBody(requestTimeout)
	v.r.Body = http.MaxBytesReader(v.w, body, maxForm)
	err := v.r.ParseForm() // which leaves an upload unread
	v.r.Body, v.Values = body, v.r.Form
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return problem.New(problem.TooLarge, "too_large", "the form is over %d MiB", maxForm>>20)
	} else if err != nil {
		return unreadable()
	}
	return nil
}

// allowBody bounds the time that a request's body may take to arrive.
func (v *visit) allowBody(d time.Duration) {
	if v.r.Method == http.MethodPost {
		_ = http.NewResponseController(v.w).SetReadDeadline(time.Now().Add(d)) // only a real connection has one
	}
}

func unreadable() problem.Cause {
	return problem.New(problem.Unreadable, "unreadable", "the form could not be read; load the page again")
}

func (v *visit) cookie(name string) string {
	if c, err := v.r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

// id is the one in the path. What is no number stands for nothing.
func (v *visit) id() int64 { return integer(v.r.PathValue("id")) }

func integer(s string) int64 {
	n, _ := strconv.ParseInt(s, 10, 64)
	return n
}

func (v *visit) actor() promotion.Actor {
	return promotion.Actor{Name: v.User.Name, MerchantID: v.User.MerchantID, Reason: v.Get("reason")}
}

func (v *visit) show(page string, data any) error {
	switch {
	case len(v.causes) == 0:
		return v.render(http.StatusOK, page, data)
	case v.causes[0].Code == "too_many_attempts":
		return v.render(http.StatusTooManyRequests, page, data)
	default:
		return v.render(http.StatusUnprocessableEntity, page, data)
	}
}

func (v *visit) render(status int, page string, data any) error {
	v.Data = data
	var html bytes.Buffer
	if err := v.Lang.execute(&html, page, v); err != nil {
		return err
	}
	if !v.streaming {
		v.w.Header().Set("Content-Type", htmlType)
		v.w.WriteHeader(status)
	}
	_, _ = html.WriteTo(v.w) // fails only if the browser has gone
	return nil
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// finish ends a change: on to the next page with a word of what was done, or
// back to the form with the causes of a refusal.
func (v *visit) finish(err error, next, done string, again func() error) error {
	if err != nil {
		return v.refuse(err, again)
	}
	if strings.Contains(next, "?") {
		return v.redirect(next + "&done=" + done)
	}
	return v.redirect(next + "?done=" + done)
}

// refuse shows a page again with the causes of err, if that is a refusal.
func (v *visit) refuse(err error, again func() error) error {
	causes := problem.Causes(err)
	if causes == nil {
		return err
	}
	v.causes.Add(causes...)
	return again()
}

// fail shows a refusal on a page of its own, and hides any other error's text.
func (v *visit) fail(err error) {
	status, causes := http.StatusBadRequest, problem.Causes(err)
	switch {
	case causes == nil && database.Unavailable(err):
		status = http.StatusServiceUnavailable
		causes.Add(problem.New(problem.Unavailable, "unavailable", "the database is unavailable; try again"))
	case causes == nil:
		v.Log.Error("page failed", "route", v.r.Pattern, "error", err)
		status = http.StatusInternalServerError
		causes.Add(problem.New(problem.Unavailable, "internal", "something went wrong, and is in the log"))
	case causes.Main().Kind == problem.Missing:
		status = http.StatusNotFound
	case causes.Main().Kind == problem.Forbidden:
		status = http.StatusForbidden
	}
	v.causes = nil
	if err := v.render(status, "failure", v.explain(causes)); err != nil {
		v.Log.Error("page failed", "route", v.r.Pattern, "error", err)
	}
}

func (v *visit) noSuchPage() error { return problem.NotFound("there is no such page") }

func (v *visit) crossSite() error {
	return problem.New(problem.Forbidden, "forbidden", "this form came from another site")
}

// Operator reports whether the user may see the pages for ops.
func (v *visit) Operator() bool { return operators(v.User) }

// Done says what the change that led here did.
func (v *visit) Done() string { return v.Lang.terms["done."+v.Get("done")] }
