package access

import (
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// linkPage asks whether to use a sign-in link. It never sends its form by itself. Otherwise a preview
// that runs scripts would use the link up, and another site could replace a sign-in unnoticed.
func (h pages) linkPage(r *page.Request) error {
	guest, err := h.Links.Preview(r.Ctx, r.Get("token"))
	if err != nil {
		return r.Refuse(err, showEndedLink)
	}
	return showLink(r, guest)
}

func showEndedLink(r *page.Request) error { return showLink(r, auth.User{}) }

// showLink draws the page as for a stranger. The menu's scripts would have the server keep the page's address, which has the token.
func showLink(r *page.Request, guest auth.User) error {
	data := struct{ Guest, Present auth.User }{guest, r.User}
	r.User = auth.User{}
	return r.Show("link", data)
}

func (h pages) signInByLink(r *page.Request) error {
	cookie, err := h.Links.SignIn(r.Ctx, r.Get("token"), clientAddress(r))
	if err != nil {
		return r.Refuse(err, showEndedLink)
	}
	r.SetCookie(page.SignInCookie, cookie, auth.LinkSignInLife)
	r.SetCookie(page.ByLinkCookie, "true", 365*page.Day)
	if err := h.endSignIn(r); err != nil {
		return err
	}
	return r.Redirect("/")
}
