package console

import (
	"net"
	"net/http"
	"net/netip"
	"strings"
	"unicode"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

const (
	signInCookie   = "pintuan_sign_in"
	languageCookie = "pintuan_language"
	zoneCookie     = "pintuan_zone" // the script sets it
)

// setCookie keeps a cookie for a time, or with a negative one drops it.
func (v *visit) setCookie(name, value string, life instant.Time) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life / instant.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(v.r.Header.Get("Origin"), "https:"), // the browser knows, even through a proxy
	})
}

// next is the page of ours to go on to.
func (v *visit) next() string {
	next := v.Get("next")
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsFunc(next, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return "/"
	}
	return next
}

// address is where a request comes from. A peer on a private network is taken
// for a proxy, or else everyone behind it would share one limit on attempts.
func (v *visit) address() string {
	host, _, _ := net.SplitHostPort(v.r.RemoteAddr) // the server wrote it
	peer, _ := netip.ParseAddr(host)
	forwarded := strings.Join(v.r.Header.Values("X-Forwarded-For"), ",")
	if forwarded != "" && (peer.IsLoopback() || peer.IsPrivate()) {
		return strings.TrimSpace(forwarded[strings.LastIndex(forwarded, ",")+1:])
	}
	return host
}

func (v *visit) signInPage() error {
	if v.User.ID != 0 && v.Fresh() {
		return v.redirect(v.next())
	}
	return v.show("signin", v.next())
}

func (v *visit) signIn() error {
	token, err := v.users.SignIn(v.ctx, auth.Attempt{Name: v.Get("user"), Password: v.Get("password"), Address: v.address()})
	if err != nil {
		return v.refuse(err, v.signInPage)
	}
	v.setCookie(signInCookie, token, auth.SignInLife)
	return v.redirect(v.next())
}

func (v *visit) signOut() error {
	if v.User.ID != 0 {
		if err := v.users.SignOut(v.ctx, v.cookie(signInCookie)); err != nil {
			return err
		}
	}
	v.setCookie(signInCookie, "", -day)
	return v.redirect("/sign-in")
}

func (v *visit) chooseLanguage() error {
	v.setCookie(languageCookie, languageOf(v.r.PathValue("tag"), ""), 365*day)
	return v.redirect(v.next())
}

func (v *visit) accountPage() error { return v.show("account", nil) }

func (v *visit) changePassword() error {
	_, err := v.users.Verify(v.ctx, auth.Attempt{Name: v.User.Name, Password: v.Get("current_password"), Address: v.address()})
	switch causes := problem.Causes(err); {
	case causes != nil && causes.Main().Kind == problem.Unauthorized:
		err = problem.Field("current_password", "is wrong")
	case err != nil:
	case v.Get("password") != v.Get("password_again"):
		err = problem.Field("password_again", "is not the same")
	default:
		err = v.users.SetPassword(v.ctx, v.User.Name, v.Get("password"))
	}
	return v.finish(err, "/sign-in", "password", v.accountPage)
}
