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

// alert is a count in the menu, with the address of the list that it counts.
type alert struct {
	Name  string // Its title is the term alert.Name.
	Count int
	Path  string
}

const (
	mostAlerts = 10
	// missedFor is how long the menu counts a missed campaign that has not been deleted.
	missedFor = 7 * Day
)

// More reports whether the counting stopped at its limit.
func (a alert) More() bool { return a.Count >= mostAlerts }

// alerts returns the menu's alerts by the name of their page. It ignores errors, so that the page is still shown.
func alerts(a *web.Services, r *Request) map[string][]alert {
	db, page := a.DB.WithContext(r.Ctx), database.Page{Limit: mostAlerts, Newest: true}
	missed, _ := a.Promotions.List(db, r.Actor(), promotion.Filter{CloseCause: promotion.Missed, From: r.Now - missedFor}, page)
	all := map[string][]alert{"campaigns": {{"campaigns", len(missed), "/campaigns?state=missed"}}}
	if r.SeesOps() {
		pending, _ := a.Promotions.List(db, r.Actor(), promotion.Filter{Review: promotion.Pending, Unfinished: true}, page)
		all["review"] = []alert{{"review", len(pending), "/review"}}
		dead, _ := a.Engine.Nearest(db, trigger.Filter{State: trigger.Dead, Limit: mostAlerts})
		all["tasks"] = []alert{{"tasks", len(dead), "/tasks?view=dead"}}
		failed, _ := a.Reports.Refunds(r.Ctx, r.Actor(), reports.RefundFilter{Status: orders.RefundFailed}, page)
		old := reports.Filter{Period: reports.Period{To: r.Now - reports.RefundTime}}
		overdue, _ := a.Reports.Refunds(r.Ctx, r.Actor(), reports.RefundFilter{Filter: old, Status: orders.RefundPending}, page)
		all["refunds"] = []alert{{"overdue", len(overdue), "/refunds?status=OVERDUE"}, {"refunds", len(failed), "/refunds?status=FAILED"}}
		failing, _ := a.Schedules.Failing(r.Ctx, mostAlerts)
		all["schedules"] = []alert{{"schedules", len(failing), "/schedules"}}
	}
	if r.Admin() {
		failing, _ := a.Webhooks.Failing(r.Ctx)
		all["webhooks"] = []alert{{"webhooks", len(failing), "/webhooks"}}
	}
	return all
}

// Hold returns the deadline hold in force, which every page shows. It ignores an error, so that the page is still shown.
func (r *Request) Hold() (hold holds.DeadlineHold) {
	if r.SignedIn() {
		hold, _ = r.services.Holds.Current(r.Ctx)
	}
	return hold
}

type link struct {
	Name, Path string
	Current    bool
	Alerts     []alert
}

type section struct {
	Name  string
	Links []link
}

// Menu returns the pages that the user may open.
func (r *Request) Menu() []section {
	here, _, _ := strings.Cut(r.HTTP.URL.Path[1:], "/")
	if parent := map[string]string{"": "live", "sold-out": "live", "refusals": "live", "teams": "campaigns", "order": "orders", "task": "tasks", "schedule": "schedules", "run": "schedules", "executor": "executors"}[here]; parent != "" {
		here = parent
	}
	alerts := alerts(r.services, r)
	group := func(name string, pages ...string) section {
		s := section{Name: name}
		for _, page := range pages {
			s.Links = append(s.Links, link{page, "/" + strings.TrimPrefix(page, "live"), page == here, alerts[page]})
		}
		return s
	}
	sales := []string{"live", "campaigns", "platform-sales", "calendar", "orders", "payments", "refunds", "ledger", "statements"}
	if r.CanChange() {
		sales = append(sales, "import")
	}
	menu := []section{group("sales", sales...)}
	if r.SeesOps() {
		menu = append(menu, group("ops", "review", "health", "deadline-hold", "tasks", "schedules", "executors"))
	}
	if r.Admin() {
		menu = append(menu, group("admin", "keys", "users", "webhooks", "erase-buyer", "audit-log"))
	}
	return menu
}

// Tabs returns a link for each code, which sets the named input to that code. A link's text is the term kind.code.
func (r *Request) Tabs(name, kind string, codes ...string) (tabs []link) {
	for _, c := range r.Lang.Choices(kind, codes, Field{}).Choices {
		tabs = append(tabs, link{Name: c.Text, Path: r.With(name, c.Value), Current: c.Value == r.Get(name)})
	}
	return tabs
}
