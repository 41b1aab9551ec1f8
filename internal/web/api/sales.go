package api

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/search"
	"github.com/pintuan/pintuan/internal/sheet/money"
	"github.com/pintuan/pintuan/internal/web"
)

func (s *server) saleRoutes() {
	handle(s, route{pattern: "GET /promotions/{id}/stats", summary: "Say how a campaign has sold", roles: everyone},
		func(ctx context.Context, in *ByID) (orders.Stats, error) {
			return s.Orders.Stats(ctx, actor(ctx, ""), in.ID)
		})
	handle(s, route{pattern: "GET /search", summary: "Find campaigns, teams and orders", roles: everyone},
		func(ctx context.Context, in *struct {
			Text string `query:"q" required:"true" maxLength:"200" doc:"Words of a campaign's name or title, a SKU, or the id of a campaign, team, order, buyer or payment."`
		}) (search.Found, error) {
			return s.Search.Find(ctx, actor(ctx, ""), in.Text)
		})
	s.orderRoutes()
	s.teamRoutes()
	s.paymentRoutes()
	s.refundRoutes()
}

// LedgerFilter is the query that selects a ledger's payments.
type LedgerFilter struct {
	MerchantID  string    `query:"merchant_id" maxLength:"128"`
	PromotionID int64     `query:"promotion_id" minimum:"1"`
	From        timeParam `query:"from" doc:"Placed, received or first requested at or after this time."`
	To          timeParam `query:"to" doc:"The same, before this time."`
}

// period reads the parameters that bound one, whose names have a prefix.
func period(prefix string, from, to timeParam) (orders.Period, error) {
	if to.Time != 0 && to.Time < from.Time {
		return orders.Period{}, problem.Field(prefix+"to", "must not be before %sfrom", prefix)
	}
	return orders.Period{From: from.Time, To: to.Time}, nil
}

// SalesFilter is the query that selects orders, payments or refunds.
type SalesFilter struct {
	LedgerFilter
	BuyerID   string `query:"buyer_id" maxLength:"128"`
	OrderNo   string `query:"order_no" maxLength:"128"`
	PaymentID string `query:"payment_id" maxLength:"128"`
	Currency  string `query:"currency" pattern:"^[A-Z]{3}$" patternDescription:"an ISO 4217 code in capitals"`
	Newest    bool   `query:"newest" doc:"Newest first."`
}

func (f SalesFilter) filter() (orders.Filter, error) {
	during, err := period("", f.From, f.To)
	return orders.Filter{
		PromotionID: f.PromotionID, MerchantID: f.MerchantID, BuyerID: f.BuyerID, OrderNo: f.OrderNo, PaymentID: f.PaymentID, Currency: f.Currency, Period: during,
	}, err
}

// SalesFile is the query of an export of them.
type SalesFile struct {
	SheetFile
	TimeZone string `query:"time_zone" maxLength:"64" doc:"An IANA name, for the times. The default is UTC."`
}

func exportRoute(name string) route {
	return route{pattern: "GET /exports/" + name, summary: "Download " + name + " as a sheet", roles: everyone, timeout: web.SheetTimeout}
}

// exportSales answers an [exportRoute].
func (s *server) exportSales(ctx context.Context, name string, file SalesFile, newest bool, write func(money.Export, io.Writer) error) *huma.StreamResponse {
	e := money.Export{Service: s.Orders, By: actor(ctx, ""), Format: file.Format, Lang: file.Lang, TimeZone: file.TimeZone, Newest: newest}
	return s.download(exportRoute(name), name, file.Format, func(w io.Writer) error { return write(e, w) })
}

func (s *server) teamRoutes() {
	handle(s, route{pattern: "GET /teams", summary: "List teams", roles: everyone}, s.listTeams)
	handle(s, route{pattern: "GET /teams/{id}", summary: "Read a team", roles: everyone},
		func(ctx context.Context, in *ByID) (orders.Team, error) {
			return s.Orders.Team(ctx, actor(ctx, ""), in.ID)
		})
	handle(s, route{pattern: "POST /teams/{id}/complete", summary: "Make a forming team succeed", roles: roles{auth.Ops}},
		func(ctx context.Context, in *action) (orders.Team, error) {
			return s.Orders.CompleteTeam(ctx, actor(ctx, in.reason()), in.ID)
		})
	handle(s, route{pattern: "POST /teams/{id}/fail", summary: "Make a forming team fail", roles: roles{auth.Ops}},
		func(ctx context.Context, in *action) (orders.Team, error) {
			return s.Orders.FailTeam(ctx, actor(ctx, in.reason()), in.ID)
		})
}

func (s *server) listTeams(ctx context.Context, in *struct {
	Paging
	PromotionID int64             `query:"promotion_id" minimum:"1"`
	Status      orders.TeamStatus `query:"status" enum:"PENDING,FORMING,SUCCEEDED,FAILED,CANCELLED"`
	Joinable    string            `query:"joinable" enum:"true,false" doc:"Whether an order could take a seat in it now."`
}) (list[orders.Team], error) {
	f := orders.TeamFilter{PromotionID: in.PromotionID, Status: in.Status}
	if in.Joinable != "" {
		f.Joinable = new(in.Joinable == "true")
	}
	return listed(in.Paging, func(t orders.Team) int64 { return t.ID }, func(page database.Page) ([]orders.Team, error) {
		return s.Orders.Teams(ctx, actor(ctx, ""), f, page)
	})
}
