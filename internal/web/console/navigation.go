package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"unicode"
)

type link struct {
	Name, Path string
	Current    bool
	Alert      alert
}

type section struct {
	Name  string
	Links []link
}

// Menu returns the pages that the user may open.
func (r *request) Menu() []section {
	here, _, _ := strings.Cut(r.http.URL.Path[1:], "/")
	if parent := map[string]string{"": "campaigns", "teams": "campaigns", "order": "orders", "task": "tasks", "schedule": "schedules", "run": "schedules", "executor": "executors"}[here]; parent != "" {
		here = parent
	}
	alerts := r.attention.alerts(r)
	group := func(name string, pages ...string) section {
		s := section{Name: name}
		for _, page := range pages {
			s.Links = append(s.Links, link{page, "/" + strings.TrimPrefix(page, "campaigns"), page == here, alerts[page]})
		}
		return s
	}
	sales := []string{"campaigns", "platform-sales", "calendar", "orders", "payments", "refunds", "ledger"}
	if r.Acts() {
		sales = append(sales, "import")
	}
	menu := []section{group("sales", sales...)}
	if r.Operator() {
		menu = append(menu, group("ops", "review", "health", "deadline-hold", "tasks", "schedules", "executors"))
	}
	if r.Admin() {
		menu = append(menu, group("admin", "keys", "users", "webhooks", "audit-log"))
	}
	return menu
}

// Tabs returns links that set an input to each of some codes, whose terms have a kind.
func (r *request) Tabs(name, kind string, codes ...string) (tabs []link) {
	for _, c := range r.Lang.choices(kind, codes, field{}).Choices {
		tabs = append(tabs, link{Name: c.Text, Path: r.With(name, c.Value), Current: c.Value == r.Get(name)})
	}
	return tabs
}

// Fresh reports whether loading the address again gives this page, as it will be then.
func (r *request) Fresh() bool { return r.http.Method == http.MethodGet }

// Here is where to come back to.
func (r *request) Here() string {
	if !r.Fresh() {
		return cmp.Or(r.page, ownPage(r.Get("page")))
	}
	query := r.http.URL.Query()
	query.Del("done")
	return (&url.URL{Path: r.http.URL.Path, RawQuery: query.Encode()}).RequestURI()
}

// ownPage returns an address if it is one of the console's, and else the first page's.
func ownPage(address string) string {
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.ContainsFunc(address, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return "/"
	}
	return address
}

// named is the address of a page that takes a name. It goes in the query, since one such as ".." cannot be in a path.
func named(path, name string) string { return path + "?name=" + url.QueryEscape(name) }

// With is the query of this list's first page, with an input set to a value.
func (r *request) With(name, value string) string {
	query := r.http.URL.Query()
	query.Del("after")
	query.Del("done")
	query.Set(name, value)
	return "?" + query.Encode()
}
