package dashboard

import (
	"cmp"
	"math"
	"time"

	"github.com/bojanz/currency"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/live"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/console/plot"
)

func (p *Panel) minutesChart() plot.Chart {
	title := p.r.Lang.T("Paid by the minute")
	return p.chart(title, p.Shown.Minutes, "15:04", func(_ int, at time.Time) bool { return at.Minute()%10 == 0 })
}

func (p *Panel) stepsChart() plot.Chart {
	steps, layout := p.Shown.Steps, "15:04"
	title := p.r.Lang.T("Today by the hour")
	if p.Sale.ID != 0 {
		title = p.r.Lang.T("The whole sale")
	}
	if p.To-p.From > page.Day+2*instant.Hour {
		layout = "01-02 15:04"
	}
	every := (len(steps) + 5) / 6
	return p.chart(title, steps, layout, func(i int, _ time.Time) bool { return i%every == 0 })
}

// chart draws the amounts of some bars, each of which leads to its payments. labelled chooses the bars whose times go on the axis.
func (p *Panel) chart(title string, bars []live.Bar, layout string, labelled func(i int, at time.Time) bool) plot.Chart {
	l, code := p.r.Lang, p.Shown.Currency
	columns, across := make([]plot.Column, len(bars)), []plot.Tick{}
	var highest int64
	for i, b := range bars {
		at := b.From.Std().In(p.zone)
		if labelled(i, at) {
			across = append(across, plot.Tick{At: plot.Share(int64(2*i+1), int64(2*len(bars))), Text: at.Format(layout)})
		}
		if b.Amount > 0 {
			highest = max(highest, b.Amount)
			columns[i] = plot.Column{
				Value: b.Amount, Link: p.PaymentsIn(b), Unfinished: b.From <= p.AsOf && p.AsOf < cmp.Or(b.To, p.To),
				Title: at.Format(layout) + " · " + l.Money(b.Amount, code) + " · " + l.T("Orders: %s", l.Number(b.Orders)),
			}
		}
	}
	digits, _ := currency.GetDigits(code) // The currency was checked before it was stored.
	major := int64(math.Pow10(int(digits)))
	levels := plot.Linear((highest + major - 1) / major) // The axis is in whole major units.
	for i := range levels {
		levels[i] *= major
	}
	chart := plot.New(title, columns, levels, func(level int64) string { return l.Number(level / major) })
	chart.Across = across
	return chart
}
