package orders

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// The ledger shows ledgerDays by default, and maxLedgerDays at most.
const (
	ledgerDays    = 31
	maxLedgerDays = 366
)

// ledgerRow is the balance of one currency, over some days.
type ledgerRow struct {
	reports.Balance
	From, To string // the first day and the last

	owner url.Values
}

// figure is a sum, and the address of the rows behind it.
type figure struct {
	Amount int64
	Path   string
}

// Figures returns the row's sums, in the order of the table's columns.
func (row ledgerRow) Figures() []figure {
	link := func(path, prefix, name, value string) string {
		query := maps.Clone(row.owner)
		maps.Copy(query, url.Values{prefix + "from": {row.From}, prefix + "to": {row.To}, name: {value}, "currency": {row.Currency}})
		return path + "?" + query.Encode()
	}
	payments := func(state reports.PaymentState) string { return link("/payments", "", "state", string(state)) }
	refunds := func(status orders.RefundStatus) string {
		return link("/refunds", "received_", "status", string(status))
	}
	return []figure{
		{row.Received, payments("")}, {row.Held, payments(reports.Held)}, {row.Earned, payments(reports.Earned)},
		{row.RefundPending, refunds(orders.RefundPending)}, {row.RefundFailed, refunds(orders.RefundFailed)}, {row.Refunded, refunds(orders.RefundSucceeded)},
	}
}

type ledger struct{ Days, Totals []ledgerRow }

// ledgerPage shows the days on which money was received, the latest first.
func (h pages) ledgerPage(r *page.Request) error {
	f := commonFilter(r)
	days := splitIntoDays(r, f.Period)
	if len(r.Causes) > 0 {
		return r.Show("ledger", ledger{})
	}
	balances, err := h.Reports.Ledger(r.Ctx, r.Actor(), reports.LedgerFilter{PromotionID: f.PromotionID, MerchantID: f.MerchantID}, days...)
	if err != nil {
		return err
	}
	var data ledger
	owner := url.Values{"merchant_id": {f.MerchantID}, "promotion_id": {page.Optional(f.PromotionID)}}
	for i, day := range days {
		for _, b := range balances[i] {
			data.Days = append(data.Days, ledgerRow{b, r.Date(day.From), r.Date(day.From), owner})
		}
	}
	for _, b := range reports.Total(slices.Concat(balances...)) {
		data.Totals = append(data.Totals, ledgerRow{b, r.Get("from"), r.Get("to"), owner})
	}
	return r.Show("ledger", data)
}

// splitIntoDays splits a period into days, the latest first. A missing bound gets its default, which is written into the form.
func splitIntoDays(r *page.Request, p reports.Period) (days []reports.Period) {
	zone := page.Location(r.Zone)
	year, month, last := cmp.Or(p.To, r.Now+1).Std().Add(-time.Millisecond).In(zone).Date()
	start := func(day int) instant.Time { return instant.DayStart(year, month, day, zone) }
	first := cmp.Or(p.From, start(last+1-ledgerDays))
	for day := last; start(day+1) > first; day-- {
		if len(days) == maxLedgerDays {
			r.Causes.Add(problem.Field("from", "must leave at most %d days", maxLedgerDays))
			break
		}
		days = append(days, reports.Period{From: start(day), To: start(day + 1)})
	}
	if len(r.Causes) == 0 {
		maps.Copy(r.Values, url.Values{"from": {r.Date(first)}, "to": {r.Date(start(last))}})
	}
	return days
}
