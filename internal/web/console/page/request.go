package page

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/promotion"
)

// Request is a browser's request, with the ways to answer it. A template gets it too, with the page's own values in Data.
type Request struct {
	exchange
	visitor
	*Form
	submission

	Ctx context.Context
	Now instant.Time
	// ReturnTo is the page to come back to, if that is not the page that the form came from.
	ReturnTo string
	// Wall is set for a page that fills a screen, and so has no menu.
	Wall bool
	Data any

	Languages languages
	services  *web.Services
}

const (
	htmlType = "text/html; charset=utf-8"
	// afterForm lets the browser store the reply to a form. Otherwise Back would offer to send the form again.
	afterForm = "private, no-cache"
)

func Unreadable() problem.Cause {
	return problem.New(problem.Unreadable, "unreadable", "the form could not be read; load the page again")
}

// Integer parses a number, and gives 0 for anything else.
func Integer(s string) int64 {
	n, _ := strconv.ParseInt(s, 10, 64)
	return n
}

func (r *Request) Actor() promotion.Actor {
	return promotion.Actor{Name: r.User.Name, MerchantID: r.User.MerchantID, Reason: r.Get("reason")}
}

// Spelled reads a filter's input of an order_no, a buyer_id, a payment_id, a merchant_id or a sku. It forgives what the search forgives.
func (r *Request) Spelled(name string) string {
	id, err := r.services.Reports.Spelled(r.Ctx, r.Actor(), name, r.Get(name))
	if err != nil { // The list then goes by what was typed, and its own query tells of an outage.
		r.services.Log.Warn("a filter's id is not looked up", "route", r.HTTP.Pattern, "error", err)
		return r.Trimmed(name)
	}
	return id
}

// Show draws a page's template. The status says whether the form has been refused.
func (r *Request) Show(page string, data any) error {
	switch {
	case len(r.Causes) == 0:
		return r.render(http.StatusOK, page, data)
	case r.Causes[0].Code == "too_many_attempts":
		return r.render(http.StatusTooManyRequests, page, data)
	case r.Causes[0].Code == "link_ended":
		return r.render(http.StatusGone, page, data)
	default:
		return r.render(http.StatusUnprocessableEntity, page, data)
	}
}

func (r *Request) render(status int, page string, data any) error {
	r.Data = data
	parsed, err := r.Lang.pages[page]()
	if err != nil {
		return err
	}
	var body strings.Builder
	if err := parsed.ExecuteTemplate(&body, "layout", r); err != nil {
		return err
	}
	if !r.streaming {
		if !r.Reloadable() {
			r.gin.Header("Cache-Control", afterForm)
		}
		r.gin.Header("Content-Type", htmlType)
		r.gin.Writer.WriteHeader(status)
	}
	_, _ = r.gin.Writer.WriteString(r.markForms(body.String())) // It fails only if the browser has gone.
	return nil
}

// fail shows an error on a page of its own. Only a refusal's text is shown.
func (r *Request) fail(err error) {
	status, causes := http.StatusBadRequest, web.Causes(r.gin.Writer, err)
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
		r.services.Log.Error("page failed", "route", r.HTTP.Pattern, "error", err)
	}
}

// Refuse shows a page again with the causes of err, if that is a refusal. If someone else has changed
// what the form edits, it merges the two first.
func (r *Request) Refuse(err error, again Handler) error {
	if other, ok := errors.AsType[changed](err); ok {
		err = r.mergeWith(other)
	}
	causes := problem.Causes(err)
	if causes == nil {
		return err
	}
	r.AddNew(causes...)
	return again(r)
}

// Here returns the address to come back to: this page, or the page that the form came from.
func (r *Request) Here() string {
	if !r.Reloadable() {
		return cmp.Or(r.ReturnTo, LocalPath(r.Get("page")))
	}
	query := r.HTTP.URL.Query()
	query.Del("done")
	return (&url.URL{Path: r.HTTP.URL.Path, RawQuery: query.Encode()}).RequestURI()
}

// Download sends a sheet, in the format that the request asks for.
func (r *Request) Download(name string, write func(io.Writer, tabular.Format) error) (err error) {
	format := tabular.CSV
	if r.Get("format") == string(tabular.XLSX) {
		format = tabular.XLSX
	}
	r.streaming, err = web.Download(r.gin.Writer, name, format, func(w io.Writer) error { return write(w, format) })
	return err
}

// NotFound is the refusal of an address that has no page.
func NotFound() error { return problem.NotFound("there is no such page") }

// exchange is the HTTP side of a Request: the address, the cookies and redirects.
type exchange struct {
	HTTP *http.Request
	gin  *gin.Context
	// streaming is set once the reply has begun. Its status cannot change after that.
	streaming bool
}

// Param returns a wildcard of the path.
func (r *exchange) Param(name string) string { return r.gin.Param(name) }

// Reloadable reports whether loading the address again gives this page. The reply to a form is not reloadable.
func (r *exchange) Reloadable() bool { return r.HTTP.Method == http.MethodGet }

// LocalPath returns an address if it is on this site, and "/" if it is not.
func LocalPath(address string) string {
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.ContainsFunc(address, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return "/"
	}
	return address
}

// With returns the query for the first page of this list, with one input set to a value.
func (r *exchange) With(name, value string) string {
	query := r.HTTP.URL.Query()
	query.Del("after")
	query.Del("done")
	query.Set(name, value)
	return "?" + query.Encode()
}

const (
	SignInCookie   = "pintuan_sign_in"
	LanguageCookie = "pintuan_language"
	zoneCookie     = "pintuan_zone" // forms.js sets it.
	// ByLinkCookie outlasts a sign-in by link, so that the sign-in page knows to ask for no password.
	ByLinkCookie = "pintuan_by_link"
)

// CameByLink reports whether this browser's last sign-in was by a link.
func (r *exchange) CameByLink() bool { return r.cookie(ByLinkCookie) != "" }

// SetCookie sets a cookie that lasts for life. A negative life deletes the cookie.
func (r *exchange) SetCookie(name, value string, life instant.Time) {
	http.SetCookie(r.gin.Writer, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life / instant.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.HTTP.Header.Get("Origin"), "https:"), // The browser knows the scheme, even behind a proxy.
	})
}

func (r *exchange) cookie(name string) string {
	if c, err := r.HTTP.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

// ID returns the id in the path, or 0 if that is not a number.
func (r *exchange) ID() int64 { return Integer(r.gin.Param("id")) }

// RequestID returns the id that the request has in the log.
func (r *exchange) RequestID() string { return web.RequestID(r.gin.Writer) }

func (r *exchange) Redirect(to string) error {
	http.Redirect(r.gin.Writer, r.HTTP, to, http.StatusSeeOther)
	return nil
}

// SendAhead sends some HTML at once, before the page is ready.
func (r *exchange) SendAhead(html string) {
	if !r.streaming {
		r.streaming = true
		r.gin.Header("Content-Type", htmlType)
		r.gin.Header("Cache-Control", afterForm)
		r.gin.Header("X-Accel-Buffering", "no") // or nginx would hold it back
	}
	_, _ = r.gin.Writer.WriteString(html) // If the browser has gone, the context says so.
	_ = http.NewResponseController(r.gin.Writer).Flush()
}

// Typed returns the form's inputs to carry to another page. It leaves out the mark and passwords.
func (r *exchange) Typed() url.Values {
	typed := maps.Clone(r.HTTP.PostForm)
	if typed.Has("typed") { // typed.js has collected the inputs of all the page's forms.
		typed, _ = parseInputs(typed.Get("typed")) // Keep whatever can be read.
	}
	maps.DeleteFunc(typed, func(name string, _ []string) bool {
		return name == "once" || name == "page" || strings.Contains(name, "password")
	})
	return typed
}
