package page

import (
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/web"
)

// Exchange is the HTTP request and its reply: the address, the cookies and redirects.
type Exchange struct {
	HTTP   *http.Request
	Writer http.ResponseWriter
	// streaming is set once the reply has begun, and its status cannot change.
	streaming bool
}

// Param returns a wildcard of the path.
func (r *Exchange) Param(name string) string { return r.HTTP.PathValue(name) }

// Fresh reports whether loading the address again gives this page, as it will be then.
func (r *Exchange) Fresh() bool { return r.HTTP.Method == http.MethodGet }

// OwnPage returns an address if it is one of the console's, and else the first page's.
func OwnPage(address string) string {
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.ContainsFunc(address, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return "/"
	}
	return address
}

// With is the query of this list's first page, with an input set to a value.
func (r *Exchange) With(name, value string) string {
	query := r.HTTP.URL.Query()
	query.Del("after")
	query.Del("done")
	query.Set(name, value)
	return "?" + query.Encode()
}

const (
	SignInCookie   = "pintuan_sign_in"
	LanguageCookie = "pintuan_language"
	ZoneCookie     = "pintuan_zone" // the script sets it
)

// SetCookie keeps a cookie for a time, or with a negative one drops it.
func (r *Exchange) SetCookie(name, value string, life instant.Time) {
	http.SetCookie(r.Writer, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life / instant.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.HTTP.Header.Get("Origin"), "https:"), // the browser knows, even through a proxy
	})
}

func (r *Exchange) cookie(name string) string {
	if c, err := r.HTTP.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

// ID is the one in the path. What is no number stands for nothing.
func (r *Exchange) ID() int64 { return Integer(r.HTTP.PathValue("id")) }

// RequestID is the request's, as the log has it.
func (r *Exchange) RequestID() string { return web.RequestID(r.Writer) }

func (r *Exchange) Redirect(to string) error {
	http.Redirect(r.Writer, r.HTTP, to, http.StatusSeeOther)
	return nil
}

// allowBody bounds the time that a request's body may take to arrive.
func (r *Exchange) allowBody(d time.Duration) {
	if r.HTTP.Method == http.MethodPost {
		_ = http.NewResponseController(r.Writer).SetReadDeadline(time.Now().Add(d)) // only a real connection has one
	}
}

// SendAhead sends some HTML at once, before the page is ready.
func (r *Exchange) SendAhead(html string) {
	if !r.streaming {
		r.streaming = true
		r.Writer.Header().Set("Content-Type", htmlType)
		r.Writer.Header().Set("Cache-Control", afterForm)
		r.Writer.Header().Set("X-Accel-Buffering", "no") // or nginx would hold it back
	}
	_, _ = io.WriteString(r.Writer, html)
	_ = http.NewResponseController(r.Writer).Flush() // if the browser has gone, the context says so
}
