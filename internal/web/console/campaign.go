package console

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// campaignPages are those of campaigns, and of what they have sold.
type campaignPages struct {
	db         *database.DB
	engine     *trigger.TimeTrigger
	promotions *promotion.Service
	orders     *orders.Service
}

// heading is the top of each of a campaign's pages.
type heading struct {
	promotion.Promotion
	Tab                  string
	Editable, Reviewable bool
	// Acts is false for a viewer, who gets no buttons.
	Acts bool
	// Actions are those that can work now. Blocked says why starting cannot.
	Actions []promotion.Action
	Blocked []complaint
	// Sale is the platform sale that it is enrolled in, if any.
	Sale promotion.PlatformSale
}

// Tabs are the pages that the campaign's kind has.
func (h heading) Tabs() []string {
	tabs := []string{"overview"}
	if h.Kind.HasTeams() {
		tabs = append(tabs, "teams")
	}
	if h.Kind.Sells() {
		tabs = append(tabs, "orders", "payments", "refunds")
	}
	return tabs
}

// stateOf differs once anything has happened to a campaign.
func stateOf(p promotion.Promotion, now instant.Time) string {
	return fmt.Sprint(p.Version, phase(p, now))
}

func (h campaignPages) heading(r *request, tab string) (heading, error) {
	p, err := h.campaign(r)
	if err != nil {
		return heading{}, err
	}
	r.state = stateOf(p, r.Now)
	top := heading{Promotion: p, Tab: tab, Editable: !p.Over(r.Now), Reviewable: !p.Over(r.Now) && r.Operator(), Acts: r.Acts()}
	if p.PlatformSaleID != 0 {
		if top.Sale, err = h.promotions.GetSale(h.db.WithContext(r.ctx), p.PlatformSaleID); err != nil {
			return top, err
		}
	}
	for _, action := range append(slices.Clone(p.AllowedActions), deletion) {
		err := h.obstacle(r, p, action)
		switch causes := problem.Causes(err); {
		case err == nil:
			top.Actions = append(top.Actions, action)
		case causes == nil:
			return top, err
		case action == promotion.Start:
			top.Blocked = r.explain(causes[:1])
		}
	}
	return top, nil
}

type overview struct {
	heading
	Stats   orders.Stats
	Refunds stuck
	// Ledger is the address of the days up to its end.
	Ledger   string
	Teams    []teamCount
	Decided  bool
	Plot     plot
	Facts    []fact
	Next     events.Task
	Timeline listing[entry]
}

type teamCount struct {
	Status orders.TeamStatus
	Count  int64
}

func (h campaignPages) campaignPage(r *request) (err error) {
	var page overview
	if page.heading, err = h.heading(r, "overview"); err != nil {
		return err
	}
	p := page.Promotion
	var placed plot
	var reading errgroup.Group // each of these reads all the campaign's orders
	reading.Go(func() (err error) {
		if p.OpenedAt != 0 {
			placed, err = h.ordersPlot(r, p)
		}
		return err
	})
	page.Stats, err = h.orders.Stats(r.ctx, r.actor(), p.ID)
	if err := cmp.Or(reading.Wait(), err); err != nil {
		return err
	}
	page.Refunds = stuck{page.Stats.Stuck, fmt.Sprintf("/campaigns/%d/refunds", p.ID)}
	page.Ledger = fmt.Sprint("/ledger?promotion_id=", p.ID)
	if last := p.EndsAt + 2*day; last < r.Now { // which leaves a day for late payments, in any zone
		page.Ledger += "&to=" + r.date(last)
	}
	var teams int64
	for _, status := range []orders.TeamStatus{orders.TeamSucceeded, orders.TeamForming, orders.TeamPending, orders.TeamFailed, orders.TeamCancelled} {
		page.Teams, teams = append(page.Teams, teamCount{status, page.Stats.Teams[status]}), teams+page.Stats.Teams[status]
	}
	page.Decided = page.Stats.Teams[orders.TeamSucceeded]+page.Stats.Teams[orders.TeamFailed] > 0
	if teams > 0 || page.Stats.Units > 0 {
		page.Plot = placed
	}
	if page.Timeline, err = r.timeline(h.db.WithContext(r.ctx), p, events.Subject{}); err != nil {
		return err
	}
	if page.Next, err = h.nextTask(r, p); err != nil {
		return err
	}
	page.Facts = slices.DeleteFunc(r.Lang.describe(p.Terms, p.TimeZone), func(f fact) bool { return f.Name == "name" || f.Text == "" })
	return r.show("campaign", page)
}

// nextTask is the stored task that opens, closes or settles a campaign, if there is one.
func (h campaignPages) nextTask(r *request, p promotion.Promotion) (events.Task, error) {
	next := p.NextTask()
	if p.State == promotion.Final {
		next.Executor = promotion.SettleExecutor
	}
	stored, err := h.engine.Get(h.db.WithContext(r.ctx), next.Executor, next.Key)
	if errors.Is(err, trigger.ErrNotFound) {
		return events.Task{}, nil
	}
	return events.TaskOf(stored), err
}

// ordersPlot covers the time that a campaign has sold, in steps that are round on its clock.
func (h campaignPages) ordersPlot(r *request, p promotion.Promotion) (plot, error) {
	const fewest, most = 24, 60
	from, to := min(p.StartsAt, p.OpenedAt), min(p.EndsAt-1, cmp.Or(p.ClosedAt, r.Now))
	var step instant.Time
	for _, seconds := range []instant.Time{1, 5, 15, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 86400, 7 * 86400, 70 * 86400} {
		step = seconds * instant.Second
		if (to-from)/step < most {
			break
		}
	}
	zone := location(p.TimeZone)
	_, offset := from.Std().In(zone).Zone()
	from -= (from + instant.Time(offset)*instant.Second) % min(step, day)
	counts, err := h.orders.OrdersOverTime(r.ctx, p.ID, from, step, max(int((to-from)/step)+1, fewest))
	if err != nil {
		return plot{}, err
	}

	layout := "15:04"
	switch {
	case step < instant.Minute:
		layout = time.TimeOnly
	case step >= day:
		layout = time.DateOnly
	case step >= instant.Hour:
		layout = "01-02 15:04"
	}
	columns := make([]column, len(counts))
	for i, count := range counts {
		at := from + instant.Time(i)*step
		columns[i] = column{count, at.Std().In(zone).Format(layout), when(at, p.TimeZone) + " · " + r.Lang.number(count)}
	}
	title := r.Lang.t("Orders placed per %s", r.Lang.length(int64(step/instant.Second)))
	return newPlot(title, columns, linear(slices.Max(counts)), func(n int64) string { return r.Lang.number(n) }), nil
}

// unfinished is what an end cuts short, ready to show.
type unfinished struct {
	orders.Unfinished
	End      instant.Time
	Currency string
	HasTeams bool
}

func (h campaignPages) unfinished(r *request, p promotion.Promotion, end instant.Time) (*unfinished, error) {
	s, err := h.orders.Unfinished(r.ctx, p.ID, end)
	return &unfinished{s, end, p.Currency, p.Kind.HasTeams()}, err
}
