package dashboard

import (
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/live"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/console/plot"
	"github.com/pintuan/pintuan/promotion"
)

// A panel's cards have room for this many rows.
const topRows, cardRows = 7, 4

// Panel is a board as the template "panel" draws it, with the address of the rows behind each figure.
type Panel struct {
	live.Board
	// Sale is zero if the panel is of today.
	Sale promotion.PlatformSale
	// Shown is the currency of the large figures, the charts and the top campaigns. Others are the other currencies.
	Shown          live.Takings
	Others         []live.Takings
	Minutes, Steps plot.Chart
	// Causes has the most common refusals, and Refused counts all.
	Causes  []live.RefusalCount
	Refused int64
	Alerts  []alert

	r    *page.Request
	zone *time.Location
}

// alert is something that needs attention. It has no path if the user may not open its list.
type alert struct {
	Name, Path string
	Count      int64
}

// More reports whether the counting stopped at its limit.
func (a alert) More() bool { return a.Count >= live.MostAttention }

// Read returns the panel of a platform sale, or of today if the sale is zero.
func Read(r *page.Request, service *live.Service, sale promotion.PlatformSale) (*Panel, error) {
	b, err := service.Board(r.Ctx, viewOf(r, service, sale))
	if err != nil {
		return nil, err
	}
	p := &Panel{Board: b, Sale: sale, Causes: first(b.Refusals, cardRows), r: r, zone: page.Location(r.Zone)}
	if len(b.Currencies) > 0 {
		i := max(slices.IndexFunc(b.Currencies, func(k live.Takings) bool { return k.Currency == r.Get("currency") }), 0)
		p.Shown, p.Others = b.Currencies[i], slices.Concat(b.Currencies[:i], b.Currencies[i+1:])
		p.Minutes, p.Steps = p.minutesChart(), p.stepsChart()
	}
	p.Shown.TopCampaigns, p.SoldOut, p.Next = first(p.Shown.TopCampaigns, topRows), first(p.SoldOut, cardRows), first(p.Next, cardRows)
	for _, c := range b.Refusals {
		p.Refused += c.Checkouts
	}
	p.Alerts = p.alerts()
	return p, nil
}

func first[T any](all []T, n int) []T { return all[:min(len(all), n)] }

func (p *Panel) alerts() []alert {
	a, review, webhooks := p.Attention, p.Link("/campaigns", "state", "unfinished", "review", string(promotion.Pending)), ""
	if p.r.SeesOps() {
		review = p.Link("/review")
	}
	if p.r.Admin() {
		webhooks = "/webhooks"
	}
	return slices.DeleteFunc([]alert{
		{"refunds_failed", p.Link("/refunds", "status", "FAILED"), a.RefundsFailed},
		{"refunds_overdue", p.Link("/refunds", "status", "OVERDUE"), a.RefundsOverdue},
		{"failing_webhooks", webhooks, a.FailingWebhooks},
		{"dead_tasks", "/tasks?view=dead", a.DeadTasks},
		{"failing_schedules", "/schedules", a.FailingSchedules},
		{"missed", p.Link("/campaigns", "state", "missed", "from", p.r.Date(p.MissedSince())), a.Missed},
		{"awaiting_review", review, a.AwaitingReview},
	}, func(a alert) bool { return a.Count == 0 })
}

// Link returns the address of a page, for the panel's platform sale if it has one. It takes pairs of an input's name and its value.
func (p *Panel) Link(path string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(append(pairs, "platform_sale_id", page.Optional(p.Sale.ID)), 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// exact writes a time with its offset, since a list may be in another zone than a platform sale's page.
func (p *Panel) exact(t instant.Time) string {
	if t == 0 {
		return ""
	}
	return t.Std().In(p.zone).Format("2006-01-02 15:04 -07:00")
}

// during is [Panel.Link] for a list of the panel's whole period, which is added up however long it is.
func (p *Panel) during(path string, pairs ...string) string {
	if p.Sale.ID != 0 {
		return p.Link(path, append(pairs, "total", "all", "at_from", p.exact(p.From))...)
	}
	return p.Link(path, append(pairs, "total", "all", "from", p.r.Date(p.From), "to", p.r.Date(p.From))...)
}

// Payments returns the address of the period's payments in a currency.
func (p *Panel) Payments(currency string) string { return p.during("/payments", "currency", currency) }

// PaymentsOf returns the address of the period's payments in a campaign.
func (p *Panel) PaymentsOf(promotionID int64) string {
	return p.during("/payments", "promotion_id", fmt.Sprint(promotionID))
}

// PaymentsIn returns the address of the payments in a bar of a chart.
func (p *Panel) PaymentsIn(b live.Bar) string {
	return p.Link("/payments", "total", "all", "currency", p.Shown.Currency, "at_from", p.exact(b.From), "at_to", p.exact(b.To))
}

// Succeeded returns the address of the teams that have succeeded in the period.
func (p *Panel) Succeeded() string { return p.during("/teams", "status", "SUCCEEDED") }

// Clock writes a time of day in the page's zone.
func (p *Panel) Clock(t instant.Time) string { return t.Std().In(p.zone).Format("15:04") }

// ReadAt writes when the figures were read.
func (p *Panel) ReadAt() string { return p.AsOf.Std().In(p.zone).Format(time.TimeOnly) }

// HasTeams reports whether the panel's campaigns can have teams.
func (p *Panel) HasTeams() bool { return p.Sale.ID == 0 || p.Sale.Kind.HasTeams() }

// Average returns the amount of the average order.
func (p *Panel) Average() int64 { return (p.Shown.Amount + p.Shown.Orders/2) / max(p.Shown.Orders, 1) }

// Digits sorts the large amount by its length, so that the styles can make a long one fit.
func (p *Panel) Digits() string {
	if len(p.r.Lang.Money(p.Shown.Amount, p.Shown.Currency)) > 17 {
		return "many"
	}
	return "few"
}
