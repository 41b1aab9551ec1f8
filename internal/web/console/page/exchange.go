package page

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/web"
)

// Exchange is the HTTP request and its reply: the address, the cookies and redirects.
type Exchange struct {
	HTTP *http.Request
	gin  *gin.Context
	// streaming is set once the reply has begun, and its status cannot change.
	streaming bool
}

// Param returns a wildcard of the path.
func (r *Exchange) Param(name string) string { return r.gin.Param(name) }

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
	zoneCookie     = "pintuan_zone" // the script sets it
)

// SetCookie keeps a cookie for a time, or with a negative one drops it.
func (r *Exchange) SetCookie(name, value string, life instant.Time) {
	http.SetCookie(r.gin.Writer, &http.Cookie{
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
func (r *Exchange) ID() int64 { return Integer(r.gin.Param("id")) }

// RequestID is the request's, as the log has it.
func (r *Exchange) RequestID() string { return web.RequestID(r.gin.Writer) }

func (r *Exchange) Redirect(to string) error {
	http.Redirect(r.gin.Writer, r.HTTP, to, http.StatusSeeOther)
	return nil
}

// SendAhead sends some HTML at once, before the page is ready.
func (r *Exchange) SendAhead(html string) {
	if !r.streaming {
		r.streaming = true
		r.gin.Header("Content-Type", htmlType)
		r.gin.Header("Cache-Control", afterForm)
		r.gin.Header("X-Accel-Buffering", "no") // or nginx would hold it back
	}
	_, _ = r.gin.Writer.WriteString(html) // If the browser has gone, the context says so.
	r.gin.Writer.Flush()
}

// Typed is what the form holds that is worth carrying to another page.
func (r *Exchange) Typed() url.Values {
	typed := maps.Clone(r.HTTP.PostForm)
	if typed.Has("typed") { // by the script, from all of a page's forms
		typed, _ = url.ParseQuery(typed.Get("typed")) // which keeps what it can read
	}
	maps.DeleteFunc(typed, func(name string, _ []string) bool {
		return name == "once" || name == "page" || strings.Contains(name, "password")
	})
	return typed
}
