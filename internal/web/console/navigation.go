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
func (v *visit) Menu() []section {
	here, _, _ := strings.Cut(v.r.URL.Path[1:], "/")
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
	if v.Operator() {
		menu = append(menu, group("ops", "health", "tasks", "schedules", "executors", "refunds"))
	}
	if admins(v.User) {
		menu = append(menu, group("admin", "keys", "users", "webhooks"))
	}
	return menu
}

// Tabs returns links that set an input to each of some codes, whose terms have a kind.
func (v *visit) Tabs(name, kind string, codes ...string) (tabs []link) {
	for _, c := range v.Lang.choices(kind, codes, field{}).Choices {
		tabs = append(tabs, link{c.Text, v.With(name, c.Value), c.Value == v.Get(name)})
	}
	return tabs
}

// Fresh reports whether loading the address again gives this page, as it will be then.
func (v *visit) Fresh() bool { return v.r.Method == http.MethodGet }

// Here is where to come back to.
func (v *visit) Here() string {
	if v.Fresh() {
		return v.r.URL.RequestURI()
	}
	if from, err := url.Parse(v.r.Referer()); err == nil && from.Path != "" {
		return from.RequestURI()
	}
	return "/"
}

// With is the query of this page's first stretch, with an input set to a value.
func (v *visit) With(name, value string) string {
	query := v.r.URL.Query()
	query.Del("after")
	query.Del("done")
	query.Set(name, value)
	return "?" + query.Encode()
}
