package campaigns

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/console/plot"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// Heading is the top of each of a campaign's pages.
type Heading struct {
	promotion.Promotion
	Tab                  string
	Editable, Reviewable bool
	// CanChange is false for a viewer, who gets no buttons.
	CanChange bool
	// Actions holds the actions that can work now. Blocked says why the campaign cannot start.
	Actions []promotion.Action
	Blocked []page.Complaint
	// Sale is the platform sale that the campaign is enrolled in, if any.
	Sale promotion.PlatformSale
}

// Tabs are the pages that the campaign's kind has.
func (h Heading) Tabs() []string {
	tabs := []string{"overview"}
	if h.Kind.HasTeams() {
		tabs = append(tabs, "teams")
	}
	if h.Kind.Sells() {
		tabs = append(tabs, "orders", "payments", "refunds")
	}
	return tabs
}

// TeamSizes is for templates, which cannot call a method of a pointer on a value.
func (h Heading) TeamSizes() []int64 { return h.Terms.TeamSizes() }

func (h Pages) Heading(r *page.Request, tab string) (Heading, error) {
	p, err := h.Find(r, r.ID())
	if err != nil {
		return Heading{}, err
	}
	r.State = stateOf(p, r.Now)
	top := Heading{Promotion: p, Tab: tab, Editable: !p.Over(r.Now), Reviewable: !p.Over(r.Now) && r.SeesOps(), CanChange: r.CanChange()}
	if p.PlatformSaleID != 0 {
		if top.Sale, err = h.Promotions.GetSale(h.DB.WithContext(r.Ctx), p.PlatformSaleID); err != nil {
			return top, err
		}
	}
	for _, action := range append(slices.Clone(p.AllowedActions), Deletion) {
		err := h.obstacle(r, p, action)
		switch causes := problem.Causes(err); {
		case err == nil:
			top.Actions = append(top.Actions, action)
		case causes == nil:
			return top, err
		case action == promotion.Start:
			top.Blocked = r.Explain(causes[:1])
		}
	}
	return top, nil
}

type overview struct {
	Heading
	Stats   reports.Stats
	Refunds StuckRefunds
	// Earned is the address of the payments that add up to the revenue.
	Earned  string
	Teams   []teamCount
	Decided bool
	Plot    plot.Chart
	Facts   []history.Fact
	Next    events.Task
	// WaitsFor says what must happen before the campaign can open.
	WaitsFor []string
	Timeline page.Listing[history.Entry]
	// Buttons has an item for each of the goods.
	Buttons []goodsButtons
}

// StuckRefunds counts the refunds that need someone's attention, and links to their list.
type StuckRefunds struct {
	reports.Stuck
	Path string
}

type teamCount struct {
	Status orders.TeamStatus
	Count  int64
}

func (h Pages) campaignPage(r *page.Request) (err error) {
	var data overview
	if data.Heading, err = h.Heading(r, "overview"); err != nil {
		return err
	}
	p := data.Promotion
	data.Buttons = h.buttons(r, p)
	var placed plot.Chart
	var reading errgroup.Group // The plot and the stats each read all the campaign's orders, so they run together.
	reading.Go(func() (err error) {
		if p.OpenedAt != 0 {
			placed, err = h.ordersPlot(r, p)
		}
		return err
	})
	data.Stats, err = h.Reports.Stats(r.Ctx, r.Actor(), p.ID)
	if err := cmp.Or(reading.Wait(), err); err != nil {
		return err
	}
	data.Refunds = StuckRefunds{data.Stats.Stuck, fmt.Sprintf("/campaigns/%d/refunds", p.ID)}
	data.Earned = Path(p.ID) + "/payments?state=earned&total=all"
	var teams int64
	for _, status := range []orders.TeamStatus{orders.TeamSucceeded, orders.TeamForming, orders.TeamPending, orders.TeamFailed, orders.TeamCancelled} {
		data.Teams, teams = append(data.Teams, teamCount{status, data.Stats.Teams[status]}), teams+data.Stats.Teams[status]
	}
	data.Decided = data.Stats.Teams[orders.TeamSucceeded]+data.Stats.Teams[orders.TeamFailed] > 0
	if teams > 0 || data.Stats.Units > 0 {
		data.Plot = placed
	}
	if data.Timeline, err = history.Timeline(r, h.DB.WithContext(r.Ctx), p, events.Subject{}); err != nil {
		return err
	}
	if data.Next, err = h.nextTask(r, p); err != nil {
		return err
	}
	if p.State == promotion.Scheduled && p.Held() { // Its open task is due at its end, and would then close it.
		if p.Over(r.Now) {
			data.Next.Executor = promotion.CloseExecutor
		} else {
			data.Next.RunAt, data.WaitsFor = p.StartsAt, waitsFor(r, p)
		}
	}
	data.Facts = history.UnderHeading(r.Lang, history.Describe(r.Lang, p.Terms, p.TimeZone), p.CloseCause == promotion.Terminated)
	return r.Show("campaign", data)
}

// waitsFor says what keeps a scheduled campaign from opening.
func waitsFor(r *page.Request, p promotion.Promotion) (all []string) {
	switch p.Review {
	case promotion.Pending:
		all = append(all, r.Lang.T("It waits for ops to approve it."))
	case promotion.Rejected:
		all = append(all, r.Lang.T("It waits for its merchant to edit it, and for ops to approve it."))
	}
	if p.PlatformSalePaused {
		all = append(all, r.Lang.T("It waits for its platform sale to resume."))
	}
	if p.StartsAt <= r.Now {
		all = append(all, r.Lang.T("Its start has passed, so it will then open at once."))
	}
	return all
}

// nextTask returns the stored task that opens, closes or settles a campaign, if there is one.
func (h Pages) nextTask(r *page.Request, p promotion.Promotion) (events.Task, error) {
	next := p.NextTask()
	if p.State == promotion.Final {
		next.Executor = promotion.SettleExecutor
	}
	stored, err := h.Engine.Get(h.DB.WithContext(r.Ctx), next.Executor, next.Key)
	if errors.Is(err, trigger.ErrNotFound) {
		return events.Task{}, nil
	}
	return events.TaskOf(stored), err
}

// ordersPlot plots the orders since a campaign opened. Each step begins at a round time in the campaign's zone.
func (h Pages) ordersPlot(r *page.Request, p promotion.Promotion) (plot.Chart, error) {
	const fewest, most = 24, 60
	from, to := min(p.StartsAt, p.OpenedAt), min(p.EndsAt-1, cmp.Or(p.ClosedAt, r.Now))
	var step instant.Time
	for _, seconds := range []instant.Time{1, 5, 15, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 86400, 7 * 86400, 70 * 86400} {
		step = seconds * instant.Second
		if (to-from)/step < most {
			break
		}
	}
	zone := page.Location(p.TimeZone)
	clock := instant.Of(from.OnClock(zone))
	past := clock % min(step, page.Day)
	var bounds []instant.Time
	for i := instant.Time(0); i <= fewest || bounds[i-1] <= to; i++ {
		at := from - past + i*step
		if step > instant.Hour { // Such steps follow the clock, so one of them is longer or shorter when the clocks change.
			at = instant.FirstAt((clock - past + i*step).Std(), zone)
		}
		bounds = append(bounds, at)
	}
	counts, err := h.ordersBetween(r, p.ID, bounds)
	if err != nil {
		return plot.Chart{}, err
	}

	layout := "15:04"
	switch {
	case step < instant.Minute:
		layout = time.TimeOnly
	case step >= page.Day:
		layout = time.DateOnly
	case step >= instant.Hour:
		layout = "01-02 15:04"
	}
	columns := make([]plot.Column, len(counts))
	for i, count := range counts {
		at := bounds[i]
		columns[i] = plot.Column{Value: count, Label: at.Std().In(zone).Format(layout), Title: page.When(at, p.TimeZone) + " · " + r.Lang.Number(count)}
	}
	title := r.Lang.T("Orders placed per %s", r.Lang.Length(int64(step/instant.Second)))
	return plot.New(title, columns, plot.Linear(slices.Max(counts)), func(n int64) string { return r.Lang.Number(n) }), nil
}

// ordersBetween counts a campaign's orders from each bound to the next. Neighbouring periods of one length share a query.
func (h Pages) ordersBetween(r *page.Request, id int64, bounds []instant.Time) (counts []int64, err error) {
	for len(bounds) > 1 {
		n, length := 1, bounds[1]-bounds[0]
		for n+1 < len(bounds) && bounds[n+1]-bounds[n] == length {
			n++
		}
		some, err := h.Reports.OrdersOverTime(r.Ctx, id, bounds[0], length, n)
		if err != nil {
			return nil, err
		}
		counts, bounds = append(counts, some...), bounds[n:]
	}
	return counts, nil
}

// unfinished counts the teams and orders that an earlier end would cut short.
type unfinished struct {
	reports.Unfinished
	End      instant.Time
	Currency string
}

func (h Pages) unfinished(r *page.Request, p promotion.Promotion, end instant.Time) (*unfinished, error) {
	s, err := h.Reports.Unfinished(r.Ctx, p.ID, end)
	return &unfinished{s, end, p.Currency}, err
}

func percent(fraction float64) string { return strconv.FormatFloat(100*fraction, 'f', 0, 64) + "%" }
