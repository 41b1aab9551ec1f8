package live

import (
	"cmp"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/promotion"
)

const day = 24 * instant.Hour

// View is what one watcher looks at: a day or a platform sale, of one merchant or of all.
type View struct {
	window
	merchantID string
}

// Today returns the actor's view of the day that it is now in a zone.
func (s *Service) Today(by promotion.Actor, zone *time.Location) View {
	year, month, date := s.engine.Now().In(zone).Date()
	start := func(date int) instant.Time { return instant.DayStart(year, month, date, zone) }
	return View{window{Period: reports.Period{From: start(date), To: start(date + 1)}}, by.MerchantID}
}

// OfSale returns the actor's view of a whole platform sale.
func OfSale(by promotion.Actor, sale promotion.PlatformSale) View {
	from := minuteOf(sale.StartsAt)
	return View{window{reports.Period{From: from, To: max(cmp.Or(sale.TerminatedAt, sale.EndsAt), from+1)}, sale.ID}, by.MerchantID}
}

// narrow keeps the rows of the view's merchant and platform sale. The table must have the columns for both.
func (v View) narrow(q *gorm.DB, table string) *gorm.DB {
	if v.merchantID != "" {
		q = q.Where(table+".merchant_id = ?", v.merchantID)
	}
	if v.saleID != 0 {
		q = q.Where(table+".platform_sale_id = ?", v.saleID)
	}
	return q
}

// window is a day, or the time of a platform sale. A sale's figures also count what comes after its end, such as the last payments.
type window struct {
	reports.Period
	saleID int64
}

func minuteOf(t instant.Time) instant.Time { return t - t%instant.Minute }

// step returns the length of the steps in the chart of the whole window.
func (w window) step() instant.Time {
	const most = 48
	for _, step := range []instant.Time{5 * instant.Minute, 15 * instant.Minute, instant.Hour, 3 * instant.Hour, 6 * instant.Hour} {
		if w.To-w.From <= most*step {
			return step
		}
	}
	return (1 + (w.To-w.From-1)/(most*day)) * day
}

// stepOf returns the start of the step that a time is in. The last step also has what comes after the window.
func (w window) stepOf(t instant.Time) instant.Time {
	t = min(t, w.To-1)
	return t - (t-w.From)%w.step()
}

// firstMinute returns where the chart by the minute starts. It has the last hour so far, or else the window's first hour.
func (w window) firstMinute(now instant.Time) instant.Time {
	return max(w.From, minuteOf(min(now, w.To-1))+instant.Minute-instant.Hour)
}

// cut returns the end of the next stretch to read. Each stretch lies within one bar of each chart. The latest ones are short, so that an audit reads little.
func (w window) cut(from, now instant.Time) instant.Time {
	switch latest, first := minuteOf(now-auditReach), w.firstMinute(now); {
	case from >= latest, from >= first && from < first+instant.Hour:
		return minuteOf(from) + instant.Minute
	case from >= w.To:
		return latest
	default:
		return min(w.stepOf(from)+w.step(), first)
	}
}
