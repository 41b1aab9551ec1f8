package console

import (
	"net/http"
	"net/url"
	"strings"
)

type link struct {
	Name, Path string
	Current    bool
}

type section struct {
	Name  string
	Links []link
}

// Menu returns the pages that the user may open.
func (r *request) Menu() []section {
	here, _, _ := strings.Cut(r.http.URL.Path[1:], "/")
	if parent := map[string]string{"": "campaigns", "teams": "campaigns", "schedule": "schedules"}[here]; parent != "" {
		here = parent
	}
	group := func(name string, pages ...string) section {
		s := section{Name: name}
		for _, page := range pages {
			s.Links = append(s.Links, link{page, "/" + strings.TrimPrefix(page, "campaigns"), page == here})
		}
		return s
	}
	menu := []section{group("sales", "campaigns", "calendar", "import")}
	if r.Operator() {
		menu = append(menu, group("ops", "health", "tasks", "schedules", "executors", "refunds"))
	}
	if admins(r.User) {
		menu = append(menu, group("admin", "keys", "users", "webhooks"))
	}
	return menu
}

// Tabs returns links that set an input to each of some codes, whose terms have a kind.
func (r *request) Tabs(name, kind string, codes ...string) (tabs []link) {
	for _, c := range r.Lang.choices(kind, codes, field{}).Choices {
		tabs = append(tabs, link{c.Text, r.With(name, c.Value), c.Value == r.Get(name)})
	}
	return tabs
}

// Fresh reports whether loading the address again gives this page, as it will be then.
func (r *request) Fresh() bool { return r.http.Method == http.MethodGet }

// Here is where to come back to.
func (r *request) Here() string {
	if r.Fresh() {
		return r.http.URL.RequestURI()
	}
	if from, err := url.Parse(r.http.Referer()); err == nil && from.Path != "" {
		return from.RequestURI()
	}
	return "/"
}

// With is the query of this list's first page, with an input set to a value.
func (r *request) With(name, value string) string {
	query := r.http.URL.Query()
	query.Del("after")
	query.Del("done")
	query.Set(name, value)
	return "?" + query.Encode()
}
