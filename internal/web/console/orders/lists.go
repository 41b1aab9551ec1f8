package orders

import (
	"cmp"
	"io"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/sheet/money"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/web/console/campaigns"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// list is a page of teams, orders, payments or refunds.
type list[T any] struct {
	campaigns.Heading // The campaign is set if the list is one of its tabs.
	List              page.Listing[T]
	// Export is the path of the whole list as a sheet.
	Export string
	// Totals adds up all the pages. If that is Slow, it is done only for a first page that asks for it.
	Totals []reports.ListTotal
	Slow   bool
	// Net has the same sums less returns, for a list of earned payments.
	Net []reports.ListTotal
}

// showList shows a list, either as a tab of the campaign in the path or on its own. It reads the campaign
// first, since the days in a tab's filter are in the campaign's zone.
func showList[T any, F reports.Summable](h pages, r *page.Request, name string, filter func(*page.Request) F, read func(F) (page.Listing[T], error)) (err error) {
	data := list[T]{Heading: campaigns.Heading{Tab: name}, Export: "/exports/" + name}
	if r.Param("id") != "" {
		if data.Heading, err = h.campaigns.Heading(r, name); err != nil {
			return err
		}
		data.Export = campaigns.Path(data.ID) + data.Export
	}
	f := filter(r)
	if data.List, err = read(f); err != nil {
		return err
	}
	if len(data.List.Items) > 0 {
		data.Slow, err = h.Reports.SlowToTotal(r.Ctx, r.Actor(), f)
		if err == nil && (!data.Slow || r.Get("total") == "all" && r.Blank("after")) {
			data.Totals, err = h.Reports.Totals(r.Ctx, r.Actor(), f)
		}
		if paid, ok := reports.Summable(f).(reports.PaymentFilter); ok && paid.State == reports.Earned && len(data.Totals) > 0 {
			data.Net, err = h.Reports.Totals(r.Ctx, r.Actor(), reports.AfterReturns{PaymentFilter: paid})
		}
		if err != nil {
			return err
		}
	}
	return r.Show(name, data)
}

// commonFilter reads the inputs that orders, payments and refunds share.
func commonFilter(r *page.Request) reports.Filter {
	f := reports.Filter{
		PromotionID: cmp.Or(r.ID(), page.Read(r.Form, "promotion_id", page.ParseID)),
		MerchantID:  r.Spelled("merchant_id"), BuyerID: r.Spelled("buyer_id"), OrderNo: r.Spelled("order_no"), PaymentID: r.Spelled("payment_id"),
		Currency: readCurrency(r), PlatformSaleID: page.Read(r.Form, "platform_sale_id", page.ParseID),
	}
	f.From, f.To = r.Days("")
	// The links of the live page select exact times, besides or in place of days.
	f.From = max(f.From, r.LocalTime("at_from"))
	if to := r.LocalTime("at_to"); to != 0 {
		f.To = min(cmp.Or(f.To, to), to)
	}
	return f
}

func readCurrency(r *page.Request) string { return strings.ToUpper(parse.Plain(r.Get("currency"))) }

// parseTeam reads a team's id, or its name as the pages write it.
func parseTeam(text string) (int64, error) {
	number, _ := reports.CutTeam(text)
	return page.ParseID(number)
}

func orderFilter(r *page.Request) reports.OrderFilter {
	return reports.OrderFilter{
		Filter: commonFilter(r), Identity: r.Trimmed("identity"), SKU: r.Spelled("sku"), TeamID: page.Read(r.Form, "team_id", parseTeam), Status: orders.OrderStatus(r.Get("status")),
	}
}

func paymentFilter(r *page.Request) reports.PaymentFilter {
	f := reports.PaymentFilter{Filter: commonFilter(r), State: reports.PaymentState(r.Get("state"))}
	f.Paid.From, f.Paid.To = r.Days("paid_")
	return f
}

func refundFilter(r *page.Request) reports.RefundFilter {
	f := reports.RefundFilter{Filter: commonFilter(r), Status: orders.RefundStatus(r.Get("status"))}
	f.Received.From, f.Received.To = r.Days("received_")
	f.Finished.From, f.Finished.To = r.Days("finished_")
	switch f.Status {
	case "OWED":
		f.Status, f.Owed = "", true
	case "OVERDUE":
		f.Status, f.To = orders.RefundPending, min(cmp.Or(f.To, r.Now), r.Now-reports.RefundTime)
	}
	return f
}

func (h pages) ordersPage(r *page.Request) error {
	return showList(h, r, "orders", orderFilter, func(f reports.OrderFilter) (page.Listing[orders.Order], error) {
		return page.Paged(r, func(o orders.Order) int64 { return o.ID }, func(p database.Page) ([]orders.Order, error) {
			return h.Reports.Orders(r.Ctx, r.Actor(), f, p)
		})
	})
}

func (h pages) paymentsPage(r *page.Request) error {
	return showList(h, r, "payments", paymentFilter, func(f reports.PaymentFilter) (page.Listing[reports.Received], error) {
		return page.PagedBy(r, reports.Received.Cursor, func(after string, limit int) ([]reports.Received, error) {
			return h.Reports.Payments(r.Ctx, r.Actor(), f, reports.PaymentPage{After: after, Limit: limit, Newest: true})
		})
	})
}

func (h pages) refundsPage(r *page.Request) error {
	return showList(h, r, "refunds", refundFilter, func(f reports.RefundFilter) (page.Listing[orders.Refund], error) {
		return page.Paged(r, func(r orders.Refund) int64 { return r.ID }, func(p database.Page) ([]orders.Refund, error) {
			return h.Reports.Refunds(r.Ctx, r.Actor(), f, p)
		})
	})
}

func (h pages) retryRefund(r *page.Request) error {
	_, err := h.Orders.RetryRefund(r.Ctx, r.Actor(), page.Integer(r.Get("refund")))
	return r.FinishHere(err, "requested")
}

// export returns an export in the page's language and zone.
func (h pages) export(r *page.Request, format tabular.Format) money.Export {
	return money.Export{Service: h.Reports, By: r.Actor(), Format: format, Lang: sheet.Language(r.Lang.Tag), TimeZone: r.Zone, Newest: true}
}

// exportList sends all the pages of a list of orders, payments or refunds as a sheet, in the list's zone.
func (h pages) exportList(r *page.Request) error {
	if r.Param("id") != "" {
		if _, err := h.campaigns.Find(r, r.ID()); err != nil {
			return err
		}
	}
	name, placed, paid, refunded := r.Param("list"), orderFilter(r), paymentFilter(r), refundFilter(r)
	if len(r.Causes) > 0 {
		return r.Causes[0]
	}
	return r.Download(name, func(w io.Writer, format tabular.Format) error {
		e := h.export(r, format)
		switch name {
		case "orders":
			return e.Orders(r.Ctx, w, placed)
		case "payments":
			return e.Payments(r.Ctx, w, paid)
		case "refunds":
			return e.Refunds(r.Ctx, w, refunded)
		}
		return page.NotFound()
	})
}

// searchPage shows the results of the search box that is on every page.
func (h pages) searchPage(r *page.Request) (err error) {
	var found reports.Found
	if !r.Blank("find") {
		if found, err = h.Reports.Search(r.Ctx, r.Actor(), r.Get("find")); err != nil {
			return err
		}
	}
	return r.Show("search", found)
}
