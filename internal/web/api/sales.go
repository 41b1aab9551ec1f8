package api

import (
	"context"
	"net/http"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/search"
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
	s.refundRoutes()
}

// ByOrderNo is the path of an order.
type ByOrderNo struct {
	OrderNo string `path:"order_no" maxLength:"128"`
}

func (s *server) orderRoutes() {
	shop := roles{auth.Shop}
	register(s, route{pattern: "POST /orders", summary: "Place an order; a repeat answers 200", roles: shop, status: http.StatusCreated}, s.placeOrder)
	handle(s, route{pattern: "GET /orders", summary: "List orders", roles: everyone}, s.listOrders)
	handle(s, route{pattern: "GET /orders/{order_no}", summary: "Read an order", roles: everyone},
		func(ctx context.Context, in *ByOrderNo) (orders.Order, error) {
			return s.Orders.Order(ctx, actor(ctx, ""), in.OrderNo)
		})
	handle(s, route{pattern: "POST /orders/{order_no}/payments", summary: "Record a payment", roles: shop}, s.payOrder)
	handle(s, route{pattern: "POST /orders/{order_no}/cancel", summary: "Cancel an order", roles: shop}, s.cancelOrder)
}

func (s *server) placeOrder(ctx context.Context, in *struct{ Body orders.Checkout }) (*reply[orders.Order], error) {
	order, created, err := s.Orders.Place(ctx, actor(ctx, ""), in.Body)
	if created {
		return &reply[orders.Order]{http.StatusCreated, order}, err
	}
	return &reply[orders.Order]{http.StatusOK, order}, err
}

func (s *server) listOrders(ctx context.Context, in *struct {
	Paging
	PromotionID int64              `query:"promotion_id" minimum:"1"`
	TeamID      int64              `query:"team_id" minimum:"1"`
	BuyerID     string             `query:"buyer_id" maxLength:"128"`
	Status      orders.OrderStatus `query:"status" enum:"UNPAID,PAID,CONFIRMED,CANCELLED"`
}) (list[orders.Order], error) {
	f := orders.OrderFilter{PromotionID: in.PromotionID, TeamID: in.TeamID, BuyerID: in.BuyerID, Status: in.Status}
	return listed(in.Paging, func(o orders.Order) int64 { return o.ID }, func(page database.Page) ([]orders.Order, error) {
		return s.Orders.Orders(ctx, actor(ctx, ""), f, page)
	})
}

func (s *server) payOrder(ctx context.Context, in *struct {
	ByOrderNo
	Body orders.Payment
}) (orders.Receipt, error) {
	return s.Orders.Pay(ctx, actor(ctx, ""), in.OrderNo, in.Body)
}

func (s *server) cancelOrder(ctx context.Context, in *struct {
	ByOrderNo
	Reasoned
}) (orders.Order, error) {
	return s.Orders.Cancel(ctx, actor(ctx, in.reason()), in.OrderNo)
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

func (s *server) refundRoutes() {
	payers := roles{auth.Ops, auth.Shop}
	handle(s, route{pattern: "GET /refunds", summary: "List refunds", roles: everyone}, s.listRefunds)
	handle(s, route{pattern: "GET /refunds/{id}", summary: "Read a refund", roles: everyone},
		func(ctx context.Context, in *ByID) (orders.Refund, error) {
			return s.Orders.Refund(ctx, actor(ctx, ""), in.ID)
		})
	handle(s, route{pattern: "POST /refunds/{id}/result", summary: "Report how a refund went", roles: payers}, s.reportRefund)
	handle(s, route{pattern: "POST /refunds/{id}/retry", summary: "Request a failed refund again", roles: payers},
		func(ctx context.Context, in *action) (orders.Refund, error) {
			return s.Orders.RetryRefund(ctx, actor(ctx, in.reason()), in.ID)
		})
}

func (s *server) listRefunds(ctx context.Context, in *struct {
	Paging
	PromotionID int64               `query:"promotion_id" minimum:"1"`
	OrderNo     string              `query:"order_no" maxLength:"128"`
	Status      orders.RefundStatus `query:"status" enum:"PENDING,SUCCEEDED,FAILED"`
}) (list[orders.Refund], error) {
	f := orders.RefundFilter{PromotionID: in.PromotionID, OrderNo: in.OrderNo, Status: in.Status}
	return listed(in.Paging, func(r orders.Refund) int64 { return r.ID }, func(page database.Page) ([]orders.Refund, error) {
		return s.Orders.Refunds(ctx, actor(ctx, ""), f, page)
	})
}

func (s *server) reportRefund(ctx context.Context, in *struct {
	ByID
	Body orders.RefundResult
}) (orders.Refund, error) {
	return s.Orders.ReportRefund(ctx, actor(ctx, ""), in.ID, in.Body)
}
