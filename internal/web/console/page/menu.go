package page

import (
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// alert is a count in the menu, and the list behind it.
type alert struct {
	Count int
	Path  string
}

const (
	mostAlerts = 10
	// missedFor is how long a missed campaign shows, unless it is deleted.
	missedFor = 7 * Day
)

// More reports whether there may be more than the count.
func (a alert) More() bool { return a.Count >= mostAlerts }

// alerts returns them by the name of their page. One that cannot be read is left out, as the page matters more.
func alerts(a *web.Services, r *Request) map[string]alert {
	db, page := a.DB.WithContext(r.Ctx), database.Page{Limit: mostAlerts, Newest: true}
	missed, _ := a.Promotions.List(db, r.Actor(), promotion.Filter{CloseCause: promotion.Missed, From: r.Now - missedFor}, page)
	all := map[string]alert{"campaigns": {len(missed), "/?state=missed"}}
	if r.Operator() {
		pending, _ := a.Promotions.List(db, r.Actor(), promotion.Filter{Review: promotion.Pending, Unfinished: true}, page)
		all["review"] = alert{len(pending), "/review"}
		dead, _ := a.Engine.Nearest(db, trigger.Filter{State: trigger.Dead, Limit: mostAlerts})
		failed, _ := a.Reports.Refunds(r.Ctx, r.Actor(), reports.RefundFilter{Status: orders.RefundFailed}, page)
		all["tasks"], all["refunds"] = alert{len(dead), "/tasks?view=dead"}, alert{len(failed), "/refunds?status=FAILED"}
		failing, _ := a.Schedules.Failing(r.Ctx, mostAlerts)
		all["schedules"] = alert{len(failing), "/schedules"}
	}
	if r.Admin() {
		failing, _ := a.Webhooks.Failing(r.Ctx)
		all["webhooks"] = alert{len(failing), "/webhooks"}
	}
	return all
}

// Hold returns the one in force, for every page to show. If it cannot be read it is left out, as the page matters more.
func (r *Request) Hold() (hold holds.DeadlineHold) {
	if r.User.ID != 0 {
		hold, _ = r.services.Holds.Current(r.Ctx)
	}
	return hold
}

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
func (r *Request) Menu() []section {
	here, _, _ := strings.Cut(r.HTTP.URL.Path[1:], "/")
	if parent := map[string]string{"": "campaigns", "teams": "campaigns", "order": "orders", "task": "tasks", "schedule": "schedules", "run": "schedules", "executor": "executors"}[here]; parent != "" {
		here = parent
	}
	alerts := alerts(r.services, r)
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
func (r *Request) Tabs(name, kind string, codes ...string) (tabs []link) {
	for _, c := range r.Lang.choices(kind, codes, Field{}).Choices {
		tabs = append(tabs, link{Name: c.Text, Path: r.With(name, c.Value), Current: c.Value == r.Get(name)})
	}
	return tabs
}
