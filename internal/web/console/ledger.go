package console

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
)

// The days that a ledger's page has, unless it is given a first, and at most.
const (
	ledgerDays    = 31
	maxLedgerDays = 366
)

// ledgerRow is the balance of one currency, over some days.
type ledgerRow struct {
	orders.Balance
	From, To string // the first day and the last

	owner url.Values
}

// figure is a sum, and the address of the rows behind it.
type figure struct {
	Amount int64
	Path   string
}

// Figures returns the row's, in the order of the table's columns.
func (row ledgerRow) Figures() []figure {
	list := func(path, prefix, name, value string) string {
		query := maps.Clone(row.owner)
		maps.Copy(query, url.Values{prefix + "from": {row.From}, prefix + "to": {row.To}, name: {value}, "currency": {row.Currency}})
		return path + "?" + query.Encode()
	}
	payments := func(state orders.PaymentState) string { return list("/payments", "", "state", string(state)) }
	refunds := func(status orders.RefundStatus) string {
		return list("/refunds", "received_", "status", string(status))
	}
	return []figure{
		{row.Received, payments("")}, {row.Held, payments(orders.Held)}, {row.Earned, payments(orders.Earned)},
		{row.RefundPending, refunds(orders.RefundPending)}, {row.RefundFailed, refunds(orders.RefundFailed)}, {row.Refunded, refunds(orders.RefundSucceeded)},
	}
}

type ledger struct{ Days, Totals []ledgerRow }

// ledgerPage has the days on which money came, the latest first.
func (h campaignPages) ledgerPage(r *request) error {
	f := r.salesFilter()
	days := r.ledgerDays(f.Period)
	if len(r.causes) > 0 {
		return r.show("ledger", ledger{})
	}
	balances, err := h.orders.Ledger(r.ctx, r.actor(), orders.LedgerFilter{PromotionID: f.PromotionID, MerchantID: f.MerchantID}, days...)
	if err != nil {
		return err
	}
	var page ledger
	owner := url.Values{"merchant_id": {f.MerchantID}, "promotion_id": {optional(f.PromotionID)}}
	for i, day := range days {
		for _, b := range balances[i] {
			page.Days = append(page.Days, ledgerRow{b, r.date(day.From), r.date(day.From), owner})
		}
	}
	for _, b := range orders.Total(slices.Concat(balances...)) {
		page.Totals = append(page.Totals, ledgerRow{b, r.Get("from"), r.Get("to"), owner})
	}
	return r.show("ledger", page)
}

// ledgerDays splits a period, whose bounds may be left out, and puts those in the form.
func (r *request) ledgerDays(p orders.Period) (days []orders.Period) {
	zone := location(r.Zone)
	year, month, last := cmp.Or(p.To, r.Now+1).Std().Add(-time.Millisecond).In(zone).Date()
	start := func(day int) instant.Time { return instant.Of(time.Date(year, month, day, 0, 0, 0, 0, zone)) }
	first := cmp.Or(p.From, start(last+1-ledgerDays))
	for day := last; start(day+1) > first; day-- {
		if len(days) == maxLedgerDays {
			r.causes.Add(problem.Field("from", "must leave at most %d days", maxLedgerDays))
			break
		}
		days = append(days, orders.Period{From: start(day), To: start(day + 1)})
	}
	if len(r.causes) == 0 {
		maps.Copy(r.Values, url.Values{"from": {r.date(first)}, "to": {r.date(start(last))}})
	}
	return days
}

func (r *request) date(t instant.Time) string {
	return t.Std().In(location(r.Zone)).Format(time.DateOnly)
}
