package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet/money"
	"github.com/pintuan/pintuan/internal/web/limits"
)

// ByOrderNo is the path of an order.
type ByOrderNo struct {
	OrderNo string `path:"order_no" maxLength:"128"`
}

func (s *server) orderRoutes() {
	register(s, route{pattern: "POST /orders", summary: "Place an order; a repeat answers 200", roles: shop, work: limits.Checkout, status: http.StatusCreated, also: http.StatusOK}, s.placeOrder)
	handle(s, route{pattern: "GET /orders", summary: "List orders", roles: everyone}, s.listOrders)
	register(s, exportRoute("orders"), s.exportOrders)
	totalsRoute(s, "orders", (*OrderFilter).filters)
	handle(s, route{pattern: "GET /orders/{order_no}", summary: "Read an order", roles: everyone},
		func(ctx context.Context, in *ByOrderNo) (orders.Order, error) {
			return s.Reports.Order(ctx, actor(ctx, ""), in.OrderNo)
		})
	handle(s, route{pattern: "PATCH /orders/{order_no}", summary: "Change an unpaid order's shipping or discount", roles: shop}, s.editOrder)
	handle(s, route{pattern: "POST /orders/{order_no}/cancel", summary: "Cancel an order", roles: opsAndShop}, s.cancelOrder)
}

func (s *server) placeOrder(ctx context.Context, in *struct{ Body orders.Checkout }) (*reply[orders.Order], error) {
	order, created, err := s.Orders.Place(ctx, actor(ctx, ""), in.Body)
	s.countCheckout(created, err)
	s.countRefusals(err, in.Body)
	return stored(order, created, err)
}

// OrderFilter is the query that selects orders.
type OrderFilter struct {
	SharedFilter
	TeamID   []int64              `query:"team_id,explode" minimum:"1"`
	Status   []orders.OrderStatus `query:"status,explode" enum:"UNPAID,PAID,CONFIRMED,CANCELLED"`
	Identity []string             `query:"identity,explode" maxLength:"128" doc:"A merchant may not use it."`
	SKU      []string             `query:"sku,explode" maxLength:"128"`
}

func (q OrderFilter) filters() ([]reports.OrderFilter, error) {
	type filter = reports.OrderFilter
	all, err := sharedFilters(q.SharedFilter, filter{}, func(f *filter) *reports.Filter { return &f.Filter })
	all = perValue(all, q.TeamID, func(f *filter) *int64 { return &f.TeamID })
	all = perValue(all, q.Identity, func(f *filter) *string { return &f.Identity })
	all = perValue(all, q.SKU, func(f *filter) *string { return &f.SKU })
	return perValue(all, q.Status, func(f *filter) *orders.OrderStatus { return &f.Status }), err
}

func (s *server) listOrders(ctx context.Context, in *struct {
	Paging
	OrderFilter
}) (list[orders.Order], error) {
	filters, err := in.filters()
	if err != nil {
		return list[orders.Order]{}, err
	}
	return listedByTime(in.Paging, func(o orders.Order) int64 { return o.ID }, func(page database.Page, bare bool) ([]orders.Order, error) {
		page.Newest = in.Newest
		if bare {
			return s.Reports.OrdersByID(ctx, actor(ctx, ""), filters, page)
		}
		return s.Reports.AnyOrders(ctx, actor(ctx, ""), filters, page)
	})
}

func (s *server) exportOrders(ctx context.Context, in *struct {
	OrderFilter
	ExportFile
}) (*huma.StreamResponse, error) {
	filters, err := in.filters()
	return s.exportList(ctx, "orders", in.ExportFile, in.Newest, func(e money.Export, w io.Writer) error { return e.Orders(ctx, w, filters...) }), err
}

type orderEdit struct {
	orders.Amounts
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"It goes into the event."`
}

func (s *server) editOrder(ctx context.Context, in *struct {
	ByOrderNo
	Body orderEdit
}) (orders.Order, error) {
	return s.Orders.SetAmounts(ctx, actor(ctx, in.Body.Reason), in.OrderNo, in.Body.Amounts)
}

func (s *server) cancelOrder(ctx context.Context, in *struct {
	ByOrderNo
	Reasoned
}) (orders.Order, error) {
	return s.Orders.Cancel(ctx, actor(ctx, in.reason()), in.OrderNo)
}
