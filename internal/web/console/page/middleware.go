package page

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/limits"
)

const (
	// maxForm and requestTimeout bound a request. The routes for sheets allow more.
	maxForm        = 4 << 20
	requestTimeout = 30 * time.Second
	// policy lets a page use only our own files. Even its own inline code is refused.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func setHeaders(c *gin.Context) {
	c.Header("Content-Security-Policy", policy)
	c.Header("Referrer-Policy", "strict-origin") // The address of a sign-in link is a secret. "no-referrer" would blank a form's Origin too.
	c.Header("Cache-Control", "no-store")
}

type requestKey struct{}

// newRequest makes the Request that the later middleware and the page's handler share.
func (s *Site) newRequest(c *gin.Context) {
	r := &Request{exchange: exchange{HTTP: c.Request, gin: c}, Ctx: c.Request.Context(), Now: instant.Of(s.services.Engine.Now()), Languages: s.languages, services: &s.services}
	r.Form = &Form{Lang: s.languages[LanguageOf(r.cookie(LanguageCookie), c.GetHeader("Accept-Language"))], Zone: cmp.Or(s.services.Settings.TimeZone, "UTC")}
	if zone, err := parse.Zone(r.cookie(zoneCookie)); err == nil {
		r.Zone = zone.String()
	}
	c.Set(requestKey{}, r)
}

// step makes a gin handler of a Handler. An error ends the request with the failure page.
func step(serve Handler) gin.HandlerFunc {
	return func(c *gin.Context) {
		r := c.MustGet(requestKey{}).(*Request)
		if err := serve(r); err != nil {
			r.fail(err)
			c.Abort()
		}
	}
}

func refuseOtherOrigins(r *Request) error {
	if new(http.CrossOriginProtection).Check(r.HTTP) != nil {
		return problem.New(problem.Forbidden, "forbidden", "this form came from another site")
	}
	return nil
}

// identify finds the user who is signed in, if there is one.
func identify(r *Request) (err error) {
	if r.Token = r.cookie(SignInCookie); auth.FromLink(r.Token) {
		r.User, err = r.services.Links.SignedIn(r.Ctx, r.Token)
	} else if r.Token != "" {
		r.User, err = r.services.Users.SignedIn(r.Ctx, r.Token)
	}
	r.Ctx = auditlog.By(r.Ctx, auditlog.Author{Actor: r.User.Name, RequestID: r.RequestID()})
	return err
}

// admit waits for the user's turn under the node's limits, and reads the form.
// A user who may not use the route counts as light work, and cannot upload a file.
func admit(allows audience, routeWork limits.Work) gin.HandlerFunc {
	return step(func(r *Request) error {
		work := limits.Other
		if allows(r.User) {
			work = routeWork
		}
		room := limits.Callers
		if work == limits.Sheet {
			room = limits.Uploads
		} else if !r.SignedIn() {
			room = limits.Strangers
		}
		defer r.services.Limits.Count(r.HTTP, room)()
		pass, err := r.services.Limits.Admit(r.Ctx, r.User.Identity, work, func() error { return readForm(r, work) })
		defer pass.Done()
		turn := work
		if work == limits.Other && r.HTTP.Method != http.MethodPost && r.SignedIn() { // Strangers must not fill the turns.
			turn = limits.Page
		}
		if err == nil {
			err = r.services.AwaitTurn(r.gin, pass, turn)
		}
		r.sentMark = cmp.Or(r.HTTP.PostForm.Get("once"), rand.Text())
		r.Mark = r.sentMark
		if err == nil {
			r.gin.Next()
		}
		return err
	})
}

func readForm(r *Request, work limits.Work) error {
	most, parse := int64(maxForm), func() error { return parseForm(r.HTTP) }
	upload := work == limits.Sheet && r.HTTP.Method == http.MethodPost
	if upload {
		most += sheet.MaxBytes
		parse = func() error { return r.HTTP.ParseMultipartForm(most) } // This keeps the whole file in memory.
		web.AllowUpload(r.gin.Writer)
	}
	r.HTTP.Body = http.MaxBytesReader(r.gin.Writer, r.HTTP.Body, most)
	err := parse()
	if err == nil { // The server would wait for the rest before it sends the reply, when the request holds a place of the node's.
		_, err = io.Copy(io.Discard, r.HTTP.Body)
	}
	r.Values, r.Filled = r.HTTP.Form, !r.Reloadable()
	switch _, large := errors.AsType[*http.MaxBytesError](err); {
	case large && upload:
		return problem.New(problem.TooLarge, "too_large", "the file is larger than %d MB: split it", sheet.MaxBytes>>20)
	case large:
		return problem.New(problem.TooLarge, "too_large", "the form is over %d MiB", maxForm>>20)
	case problem.Causes(err) != nil:
		return problem.Causes(err)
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

func requireRole(allows audience) gin.HandlerFunc {
	return step(func(r *Request) error {
		switch {
		case allows(r.User):
			return nil
		case r.SignedIn():
			return problem.New(problem.Forbidden, "forbidden", "your role may not do this")
		}
		r.gin.Abort()
		return askToSignIn(r)
	})
}

// askToSignIn shows the sign-in page, which leads back to this page with what had been typed.
func askToSignIn(r *Request) error {
	if r.Has("once") { // This may be a second click on the form that ended the sign-in, such as a change of password.
		ctx, cancel := context.WithTimeout(r.Ctx, keepTimeout)
		defer cancel()
		receiptOf(r).Await(ctx) // The first click stores its outcome just after the sign-in has ended.
		if first, err := outcomeOf(r, r.reference()); err != nil {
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
	return r.render(http.StatusForbidden, "signin", LocalPath(r.HTTP.PostForm.Get("page")))
}
