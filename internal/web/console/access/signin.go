package access

import (
	"crypto/rand"
	"net"
	"net/netip"
	"strings"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// nextPage returns the page to go on to.
func nextPage(r *page.Request) string { return page.LocalPath(r.Get("next")) }

// clientAddress returns where a request comes from. A peer on a private network is assumed to be
// a proxy. Otherwise everyone behind a proxy would share one limit on attempts.
func clientAddress(r *page.Request) string {
	host, _, _ := net.SplitHostPort(r.HTTP.RemoteAddr) // net/http wrote it, so it is valid.
	peer, _ := netip.ParseAddr(host)
	forwarded := strings.Join(r.HTTP.Header.Values("X-Forwarded-For"), ",")
	if forwarded != "" && (peer.IsLoopback() || peer.IsPrivate()) {
		return strings.TrimSpace(forwarded[strings.LastIndex(forwarded, ",")+1:])
	}
	return host
}

func (h pages) signInPage(r *page.Request) error {
	if r.SignedIn() && r.Reloadable() {
		return r.Redirect(nextPage(r))
	}
	return r.Show("signin", nextPage(r))
}

func (h pages) signIn(r *page.Request) error {
	switch {
	case r.Has("user"):
	case r.SignedIn() && r.Has("typed") && !r.Has("with_password"): // The person has come in again in another tab.
		return goOn(r)
	default: // An open page has found that its sign-in has ended.
		return h.signInPage(r)
	}
	token, err := h.Users.SignIn(r.Ctx, auth.Attempt{Name: r.Get("user"), Password: r.Get("password"), Address: clientAddress(r)})
	if err != nil {
		return r.Refuse(err, h.signInPage)
	}
	r.SetCookie(page.SignInCookie, token, auth.SignInLife)
	if r.CameByLink() {
		r.SetCookie(page.ByLinkCookie, "", -page.Day)
	}
	r.Token = token
	return goOn(r)
}

// goOn leads a person who has signed in to the page that they wanted, with what they had typed there.
func goOn(r *page.Request) error {
	if r.Has("typed") {
		back := page.Outcome{Next: nextPage(r), Mark: r.Mark, Typed: r.Typed()}
		if len(back.Typed) > 0 {
			back.Message = r.Languages.T("What you had typed is back. It has not been saved yet.")
		}
		return r.Done(back)
	}
	return r.Redirect(nextPage(r))
}

// endSignIn ends the sign-in that the request came with, if there is one.
func (h pages) endSignIn(r *page.Request) error {
	switch {
	case !r.SignedIn():
		return nil
	case auth.FromLink(r.Token):
		return h.Links.SignOut(r.Ctx, r.Token)
	}
	return h.Users.SignOut(r.Ctx, r.Token)
}

func (h pages) signOut(r *page.Request) error {
	if err := h.endSignIn(r); err != nil {
		return err
	}
	r.SetCookie(page.SignInCookie, "", -page.Day)
	return r.Redirect("/sign-in")
}

func (h pages) chooseLanguage(r *page.Request) error {
	r.SetCookie(page.LanguageCookie, page.LanguageOf(r.Param("tag"), ""), 365*page.Day)
	if r.Reloadable() {
		return r.Redirect(nextPage(r))
	}
	return h.comeBack(r)
}

func (h pages) accountPage(r *page.Request) error { return r.Show("account", nil) }

func (h pages) changePassword(r *page.Request) error {
	if auth.FromLink(r.Token) {
		return problem.New(problem.Forbidden, "forbidden", "you have come in by a link, and have no password here")
	}
	_, err := h.Users.Verify(r.Ctx, auth.Attempt{Name: r.User.Name, Password: r.Get("current_password"), Address: clientAddress(r)})
	switch causes := problem.Causes(err); {
	case causes != nil && causes.Main().Kind == problem.Unauthorized:
		err = problem.Field("current_password", "is wrong")
	case err != nil:
	case r.Get("password") != r.Get("password_again"):
		err = problem.Field("password_again", "is not the same")
	default:
		err = h.Users.SetPassword(r.Ctx, r.User.Name, r.Get("password"))
	}
	return r.Finish(err, "/sign-in", "password", h.accountPage)
}

// comeBack draws a page again for typed.js. With "afresh" the page gets a new mark, so that its forms can act again.
func (h pages) comeBack(r *page.Request) error {
	if r.Has("afresh") {
		r.Mark = rand.Text()
	}
	return r.BackTo(nextPage(r))
}
