package campaigns

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/console/plot"
	"github.com/pintuan/pintuan/promotion"
)

// calendar is a range of days, with a row for each campaign whose window overlaps them. The rows of platform sales come first.
type calendar struct {
	page.Listing[promotion.Promotion]
	Sales                 []saleRow
	Span                  string
	FirstDay, LastDay     string
	Earlier, Later, Today string
	Ticks                 []plot.Tick
	from, to, now         instant.Time
}

// saleRow is a platform sale, or the slots of a series that have one name.
type saleRow struct{ Slots []promotion.PlatformSale }

// saleRows returns the rows of the platform sales that run in the calendar's days, and whose names have all the words of the search.
func (h Pages) saleRows(r *page.Request, c calendar) (rows []saleRow, err error) {
	sales, err := h.Promotions.SalesBetween(h.DB.WithContext(r.Ctx), c.from, c.to)
	words := strings.Fields(parse.Plain(r.Get("q")))
	for _, s := range sales {
		ran := saleRun(s, r.Zone)
		if ran.Never() || ran.EndsAt <= c.from || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(parse.Plain(s.Name), word) }) {
			continue
		}
		s.EndsAt = ran.EndsAt
		i := slices.IndexFunc(rows, func(row saleRow) bool {
			return s.SeriesID != 0 && row.Slots[0].SeriesID == s.SeriesID && row.Slots[0].Name == s.Name
		})
		if i < 0 {
			i, rows = len(rows), append(rows, saleRow{})
		}
		rows[i].Slots = append(rows[i].Slots, s)
	}
	return rows, err
}

// Bar returns the position of a window or a stretch.
func (c calendar) Bar(from, to instant.Time) plot.Bar {
	from, to = max(from, c.from), min(to, c.to)
	thinnest := (c.to - c.from) / 200
	return plot.Bar{X: plot.Share(min(from, c.to-thinnest)-c.from, c.to-c.from), Width: plot.Share(max(to-from, thinnest), c.to-c.from)}
}

// Outranked returns the stretches of these days in which a platform sale comes before a campaign.
func (c calendar) Outranked(p promotion.Promotion) []promotion.Stretch {
	return slices.DeleteFunc(slices.Clone(p.OutrankedBy), func(s promotion.Stretch) bool { return s.EndsAt <= c.from || s.StartsAt >= c.to })
}

// Present returns the position of now, or "" if now is outside these days.
func (c calendar) Present() string {
	if c.now < c.from || c.now >= c.to {
		return ""
	}
	return plot.Share(c.now-c.from, c.to-c.from)
}

func (h Pages) calendarPage(r *page.Request) error {
	zone := page.Location(r.Zone)
	c := calendar{Span: r.Get("span"), now: r.Now}
	days, known := map[string]int{"day": 1, "week": 7, "month": 28}[c.Span]
	if !known {
		c.Span, days = "week", 7
	}
	r.Set("span", c.Span)
	c.Today = r.Now.Std().In(zone).Format(time.DateOnly)
	first, err := time.Parse(time.DateOnly, cmp.Or(r.Get("day"), c.Today))
	if err != nil {
		return page.NotFound()
	}
	date := func(after int) string { return first.AddDate(0, 0, after).Format(time.DateOnly) }
	c.FirstDay, c.LastDay, c.Earlier, c.Later = date(0), date(days-1), date(-days), date(days)
	c.from, c.to = instant.FirstAt(first, zone), instant.FirstAt(first.AddDate(0, 0, days), zone)

	for hour := 0; hour < 24*days; hour += map[int]int{1: 3, 7: 24, 28: 96}[days] {
		reached := instant.FirstAt(first.Add(time.Duration(hour)*time.Hour), zone)
		at := reached.OnClock(zone)
		t := plot.Tick{At: plot.Share(reached-c.from, c.to-c.from), Text: at.Format("15:04")}
		if days > 1 {
			t.Text, t.Note = at.Format("01-02"), r.Lang.Term("weekday.", at.Weekday())
		}
		c.Ticks = append(c.Ticks, t)
	}

	f := Filter(r)
	f.State, f.From, f.To = promotion.State{}, c.from, c.to
	if c.Listing, err = h.agenda(r, f); err != nil {
		return err
	}
	// A terminated campaign is drawn up to its termination. It is left out if it never ran, or did not run in these days.
	for i, p := range c.Items {
		c.Items[i].EndsAt = campaignRun(p, r.Zone).EndsAt
	}
	c.Items = slices.DeleteFunc(c.Items, func(p promotion.Promotion) bool { return p.EndsAt < p.StartsAt || p.EndsAt <= c.from })
	if c.First == "" { // Only the first page has them.
		if c.Sales, err = h.saleRows(r, c); err != nil {
			return err
		}
	}
	return r.Show("calendar", c)
}
