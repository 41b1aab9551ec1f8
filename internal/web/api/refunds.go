package api

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet/money"
)

func (s *server) refundRoutes() {
	handle(s, route{pattern: "GET /refunds", summary: "List refunds", roles: everyone}, s.listRefunds)
	register(s, exportRoute("refunds"), s.exportRefunds)
	totalsRoute(s, "refunds", (*RefundFilter).filters)
	register(s, route{pattern: "POST /orders/{order_no}/refunds", summary: "Refund some of a confirmed order; a repeat answers 200", roles: opsAndShop, status: http.StatusCreated, also: http.StatusOK},
		func(ctx context.Context, in *struct {
			ByOrderNo
			Body orders.Return
		}) (*reply[orders.Refund], error) {
			return stored(s.Orders.Return(ctx, actor(ctx, ""), in.OrderNo, in.Body))
		})
	handle(s, route{pattern: "GET /refunds/{id}", summary: "Read a refund", roles: everyone}, readByID(s.Reports.Refund))
	handle(s, route{pattern: "POST /refunds/{id}/result", summary: "Report how a refund went", roles: opsAndShop}, s.reportRefund)
	handle(s, route{pattern: "POST /refunds/{id}/retry", summary: "Request a failed refund again", roles: opsAndShop}, actByID(s.Orders.RetryRefund))
}

// RefundFilter is the query that selects refunds.
type RefundFilter struct {
	SharedFilter
	Status       []orders.RefundStatus `query:"status,explode" enum:"PENDING,SUCCEEDED,FAILED"`
	ReceivedFrom timeParam             `query:"received_from" doc:"Its payment was received at or after this time, as the ledger counts it."`
	ReceivedTo   timeParam             `query:"received_to" doc:"Its payment was received before this time."`
	FinishedFrom timeParam             `query:"finished_from" doc:"Its result was reported at or after this time."`
	FinishedTo   timeParam             `query:"finished_to" doc:"Its result was reported before this time."`
}

func (q RefundFilter) filters() ([]reports.RefundFilter, error) {
	type filter = reports.RefundFilter
	finished, badFinish := period("finished_", q.FinishedFrom, q.FinishedTo)
	received, badReceipt := period("received_", q.ReceivedFrom, q.ReceivedTo)
	all, err := sharedFilters(q.SharedFilter, filter{Received: received, Finished: finished}, func(f *filter) *reports.Filter { return &f.Filter })
	return perValue(all, q.Status, func(f *filter) *orders.RefundStatus { return &f.Status }), cmp.Or(err, badReceipt, badFinish)
}

func (s *server) listRefunds(ctx context.Context, in *struct {
	Paging
	RefundFilter
}) (list[orders.Refund], error) {
	filters, err := in.filters()
	if err != nil {
		return list[orders.Refund]{}, err
	}
	return listedByTime(in.Paging, func(r orders.Refund) int64 { return r.ID }, func(page database.Page, bare bool) ([]orders.Refund, error) {
		page.Newest = in.Newest
		if bare {
			return s.Reports.RefundsByID(ctx, actor(ctx, ""), filters, page)
		}
		return s.Reports.AnyRefunds(ctx, actor(ctx, ""), filters, page)
	})
}

func (s *server) exportRefunds(ctx context.Context, in *struct {
	RefundFilter
	ExportFile
}) (*huma.StreamResponse, error) {
	filters, err := in.filters()
	return s.exportList(ctx, "refunds", in.ExportFile, in.Newest, func(e money.Export, w io.Writer) error { return e.Refunds(ctx, w, filters...) }), err
}

func (s *server) reportRefund(ctx context.Context, in *struct {
	ByID
	Body orders.RefundResult
}) (orders.Refund, error) {
	return s.Orders.ReportRefund(ctx, actor(ctx, ""), in.ID, in.Body)
}
