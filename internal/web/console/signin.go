package console

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// signInPages are those of signing in, and of one's own account.
type signInPages struct {
	users auth.Users
}

const (
	signInCookie   = "pintuan_sign_in"
	languageCookie = "pintuan_language"
	zoneCookie     = "pintuan_zone" // the script sets it
)

// setCookie keeps a cookie for a time, or with a negative one drops it.
func (r *request) setCookie(name, value string, life instant.Time) {
	http.SetCookie(r.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life / instant.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.http.Header.Get("Origin"), "https:"), // the browser knows, even through a proxy
	})
}

// next is the page to go on to.
func (r *request) next() string { return ownPage(r.Get("next")) }

// address is where a request comes from. A peer on a private network is taken
// for a proxy, or else everyone behind it would share one limit on attempts.
func (r *request) address() string {
	host, _, _ := net.SplitHostPort(r.http.RemoteAddr) // the server wrote it
	peer, _ := netip.ParseAddr(host)
	forwarded := strings.Join(r.http.Header.Values("X-Forwarded-For"), ",")
	if forwarded != "" && (peer.IsLoopback() || peer.IsPrivate()) {
		return strings.TrimSpace(forwarded[strings.LastIndex(forwarded, ",")+1:])
	}
	return host
}

// askToSignIn leads to the sign-in, and on from there to the page, with what had been typed.
func (c *console) askToSignIn(r *request) error {
	if r.Has("once") { // which may be the very form that ended the sign-in
		if first, err := c.outcomeOf(r, r.reference()); err != nil {
			return err
		} else if first.Next == "/sign-in" {
			return r.redirect(withOutcome(first.Next, r.reference()))
		}
	}
	typed := r.typed()
	if len(typed) == 0 && !r.http.PostForm.Has("once") {
		return r.redirect("/sign-in?" + url.Values{"next": {r.Here()}}.Encode())
	}
	r.Values = url.Values{"typed": {typed.Encode()}}
	return r.render(http.StatusForbidden, "signin", ownPage(r.http.PostForm.Get("page")))
}

func (h signInPages) signInPage(r *request) error {
	if r.User.ID != 0 && r.Fresh() {
		return r.redirect(r.next())
	}
	return r.show("signin", r.next())
}

func (h signInPages) signIn(r *request) error {
	if !r.Has("user") { // an open page has found its sign-in ended
		return h.signInPage(r)
	}
	token, err := h.users.SignIn(r.ctx, auth.Attempt{Name: r.Get("user"), Password: r.Get("password"), Address: r.address()})
	if err != nil {
		return r.refuse(err, h.signInPage)
	}
	r.setCookie(signInCookie, token, auth.SignInLife)
	if r.Has("typed") {
		r.signIn = token
		back := outcome{Next: r.next(), Mark: r.Mark, Typed: r.typed()}
		if len(back.Typed) > 0 {
			back.Notice = r.languages.t("What you had typed is back. It has not been saved yet.")
		}
		return r.done(back)
	}
	return r.redirect(r.next())
}

func (h signInPages) signOut(r *request) error {
	if r.User.ID != 0 {
		if err := h.users.SignOut(r.ctx, r.signIn); err != nil {
			return err
		}
	}
	r.setCookie(signInCookie, "", -day)
	return r.redirect("/sign-in")
}

func (h signInPages) chooseLanguage(r *request) error {
	r.setCookie(languageCookie, languageOf(r.http.PathValue("tag"), ""), 365*day)
	if r.Fresh() {
		return r.redirect(r.next())
	}
	return r.comeBack()
}

func (h signInPages) accountPage(r *request) error { return r.show("account", nil) }

func (h signInPages) changePassword(r *request) error {
	_, err := h.users.Verify(r.ctx, auth.Attempt{Name: r.User.Name, Password: r.Get("current_password"), Address: r.address()})
	switch causes := problem.Causes(err); {
	case causes != nil && causes.Main().Kind == problem.Unauthorized:
		err = problem.Field("current_password", "is wrong")
	case err != nil:
	case r.Get("password") != r.Get("password_again"):
		err = problem.Field("password_again", "is not the same")
	default:
		err = h.users.SetPassword(r.ctx, r.User.Name, r.Get("password"))
	}
	return r.finish(err, "/sign-in", "password", h.accountPage)
}
