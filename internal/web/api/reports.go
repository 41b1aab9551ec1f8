package api

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet/money"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/web/limits"
)

func (s *server) reportRoutes() {
	handle(s, route{pattern: "GET /promotions/{id}/stats", summary: "Say how a campaign has sold", roles: everyone}, readByID(s.Reports.Stats))
	handle(s, route{pattern: "GET /search", summary: "Find campaigns, teams and orders", roles: everyone},
		func(ctx context.Context, in *struct {
			Text string `query:"q" required:"true" maxLength:"200" doc:"Words of a campaign's name or title, a SKU, or the id of a campaign, team, order, buyer or payment."`
		}) (reports.Found, error) {
			return s.Reports.Search(ctx, actor(ctx, ""), in.Text)
		})
	handle(s, route{pattern: "POST /offers/lookup", summary: "Say what is on offer for some products, now and next", roles: everyone, reads: true},
		func(ctx context.Context, in *struct{ Body storefront.Lookup }) (storefront.Offers, error) {
			return s.Storefront.LookUp(ctx, actor(ctx, ""), in.Body)
		})
}

// During is the query that bounds the time of orders, payments or refunds.
type During struct {
	From timeParam `query:"from" doc:"Placed, received or first requested at or after this time."`
	To   timeParam `query:"to" doc:"Placed, received or first requested before this time."`
}

// period checks the parameters from and to. A refusal puts the prefix before their names.
func period(prefix string, from, to timeParam) (reports.Period, error) {
	if to.Time != 0 && to.Time < from.Time {
		return reports.Period{}, problem.Field(prefix+"to", "must not be before %sfrom", prefix)
	}
	return reports.Period{From: from.Time, To: to.Time}, nil
}

// SharedFilter is the query that selects orders, payments or refunds.
type SharedFilter struct {
	During
	MerchantID     []string `query:"merchant_id,explode" maxLength:"128"`
	PromotionID    []int64  `query:"promotion_id,explode" minimum:"1"`
	PlatformSaleID []int64  `query:"platform_sale_id,explode" minimum:"1"`
	BuyerID        []string `query:"buyer_id,explode" maxLength:"128"`
	OrderNo        []string `query:"order_no,explode" maxLength:"128"`
	PaymentID      []string `query:"payment_id,explode" maxLength:"128"`
	Currency       []string `query:"currency,explode" pattern:"^[A-Z]{3}$" patternDescription:"an ISO 4217 code in capitals"`
	Newest         bool     `query:"newest" doc:"Newest first."`
}

// sharedFilters returns a copy of first for each combination of the query's values. shared returns the part of a filter that all three lists have.
func sharedFilters[F any](q SharedFilter, first F, shared func(*F) *reports.Filter) (all []F, err error) {
	shared(&first).Period, err = period("", q.From, q.To)
	all = perValue([]F{first}, q.MerchantID, func(f *F) *string { return &shared(f).MerchantID })
	all = perValue(all, q.PromotionID, func(f *F) *int64 { return &shared(f).PromotionID })
	all = perValue(all, q.PlatformSaleID, func(f *F) *int64 { return &shared(f).PlatformSaleID })
	all = perValue(all, q.BuyerID, func(f *F) *string { return &shared(f).BuyerID })
	all = perValue(all, q.OrderNo, func(f *F) *string { return &shared(f).OrderNo })
	all = perValue(all, q.PaymentID, func(f *F) *string { return &shared(f).PaymentID })
	return perValue(all, q.Currency, func(f *F) *string { return &shared(f).Currency }), err
}

// totalsRoute serves the count and the sum of a list, for the query that the list takes.
func totalsRoute[Query any, F reports.Summable](s *server, name string, filtersOf func(*Query) ([]F, error)) {
	r := route{pattern: "GET /totals/" + name, summary: "Count and add up " + name + ", with an item for each currency", roles: everyone}
	handle(s, r, func(ctx context.Context, in *Query) (totals list[reports.ListTotal], err error) {
		filters, err := filtersOf(in)
		if err != nil {
			return totals, err
		}
		summable := make([]reports.Summable, len(filters))
		for i, f := range filters {
			summable[i] = f
		}
		totals.Items, err = s.Reports.Totals(ctx, actor(ctx, ""), summable...)
		return totals, err
	})
}

// ExportFile is the query that chooses the file of an export of orders, payments or refunds.
type ExportFile struct {
	SheetFile
	TimeZone string `query:"time_zone" maxLength:"64" doc:"An IANA name, for the times. The default is UTC."`
}

func exportRoute(name string) route {
	return route{pattern: "GET /exports/" + name, summary: "Download " + name + " as a sheet", roles: everyone, work: limits.Sheet}
}

// exportList returns the reply of an [exportRoute].
func (s *server) exportList(ctx context.Context, name string, file ExportFile, newest bool, write func(money.Export, io.Writer) error) *huma.StreamResponse {
	e := money.Export{Service: s.Reports, By: actor(ctx, ""), Format: file.Format, Lang: file.Lang, TimeZone: file.TimeZone, Newest: newest}
	return download(name, file.Format, func(w io.Writer) error { return write(e, w) })
}
