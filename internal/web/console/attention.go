package console

import (
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// attention finds what someone has to deal with. Every page asks, so it goes by index, and stops counting early.
type attention struct {
	db         *database.DB
	engine     *trigger.TimeTrigger
	promotions *promotion.Service
	orders     *orders.Service
	webhooks   *webhook.Service
	schedules  *schedule.Service
	holds      *holds.Service
}

// alert is a count in the menu, and the list behind it.
type alert struct {
	Count int
	Path  string
}

const (
	mostAlerts = 10
	// missedFor is how long a missed campaign shows, unless it is deleted.
	missedFor = 7 * day
)

// More reports whether there may be more than the count.
func (a alert) More() bool { return a.Count >= mostAlerts }

// alerts returns them by the name of their page. One that cannot be read is left out, as the page matters more.
func (a attention) alerts(r *request) map[string]alert {
	db, page := a.db.WithContext(r.ctx), database.Page{Limit: mostAlerts, Newest: true}
	missed, _ := a.promotions.List(db, r.actor(), promotion.Filter{CloseCause: promotion.Missed, From: r.Now - missedFor}, page)
	all := map[string]alert{"campaigns": {len(missed), "/?state=missed"}}
	if r.Operator() {
		pending, _ := a.promotions.List(db, r.actor(), promotion.Filter{Review: promotion.Pending, Unfinished: true}, page)
		all["review"] = alert{len(pending), "/review"}
		dead, _ := a.engine.Nearest(db, trigger.Filter{State: trigger.Dead, Limit: mostAlerts})
		failed, _ := a.orders.Refunds(r.ctx, r.actor(), orders.RefundFilter{Status: orders.RefundFailed}, page)
		all["tasks"], all["refunds"] = alert{len(dead), "/tasks?view=dead"}, alert{len(failed), "/refunds?status=FAILED"}
		failing, _ := a.schedules.Failing(r.ctx, mostAlerts)
		all["schedules"] = alert{len(failing), "/schedules"}
	}
	if r.Admin() {
		failing, _ := a.webhooks.Failing(r.ctx)
		all["webhooks"] = alert{len(failing), "/webhooks"}
	}
	return all
}
