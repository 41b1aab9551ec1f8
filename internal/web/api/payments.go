package api

import (
	"cmp"
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/nodes"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet/money"
)

func (s *server) paymentRoutes() {
	handle(s, route{pattern: "POST /orders/{order_no}/payments", summary: "Record a payment", roles: shop, notice: true, timeout: nodes.LongestWait}, s.payOrder)
	handle(s, route{pattern: "POST /payments", summary: "Record one payment for several orders", roles: shop, notice: true, timeout: nodes.LongestWait}, s.payCart)
	handle(s, route{pattern: "GET /payments", summary: "List payments, with an item for each of their orders", roles: everyone}, s.listPayments)
	register(s, exportRoute("payments"), s.exportPayments)
	totalsRoute(s, "payments", (*PaymentFilter).filters)
	handle(s, route{pattern: "GET /ledger", summary: "Say where the money is that was received in some time", roles: everyone}, s.readLedger)
}

func (s *server) payOrder(ctx context.Context, in *struct {
	ByOrderNo
	Body orders.Payment
}) (orders.Receipt, error) {
	receipt, err := s.Orders.Pay(ctx, actor(ctx, ""), in.OrderNo, in.Body)
	return receipt, s.countPaid(err, receipt)
}

func (s *server) payCart(ctx context.Context, in *struct{ Body orders.CartPayment }) (list[orders.Receipt], error) {
	receipts, err := s.Orders.PayCart(ctx, actor(ctx, ""), in.Body)
	return list[orders.Receipt]{Items: receipts}, s.countPaid(err, receipts...)
}

// countPaid counts receipts, unless there is an error, which it returns.
func (s *server) countPaid(err error, receipts ...orders.Receipt) error {
	if err == nil {
		for _, r := range receipts {
			s.Metrics.Paid(string(r.Outcome))
		}
	}
	return err
}

// PaymentFilter is the query that selects payments.
type PaymentFilter struct {
	SharedFilter
	State    []reports.PaymentState `query:"state,explode" enum:"held,earned" doc:"Only those that paid for an order which is now PAID, or CONFIRMED."`
	PaidFrom timeParam              `query:"paid_from" doc:"Its paid_at, which is the provider's time, is at or after this time. The list is then sorted by paid_at."`
	PaidTo   timeParam              `query:"paid_to" doc:"Its paid_at is before this time. The list is then sorted by paid_at."`
}

func (q PaymentFilter) filters() ([]reports.PaymentFilter, error) {
	type filter = reports.PaymentFilter
	paid, backwards := period("paid_", q.PaidFrom, q.PaidTo)
	all, err := sharedFilters(q.SharedFilter, filter{Paid: paid}, func(f *filter) *reports.Filter { return &f.Filter })
	return perValue(all, q.State, func(f *filter) *reports.PaymentState { return &f.State }), cmp.Or(err, backwards)
}

func (s *server) listPayments(ctx context.Context, in *struct {
	TextPaging
	PaymentFilter
}) (list[reports.Received], error) {
	filters, err := in.filters()
	if err != nil {
		return list[reports.Received]{}, err
	}
	items, err := s.Reports.AnyPayments(ctx, actor(ctx, ""), filters, reports.PaymentPage{After: in.Cursor, Limit: in.Limit + 1, Newest: in.Newest})
	return pageOf(items, in.Limit, reports.Received.Cursor), err
}

func (s *server) exportPayments(ctx context.Context, in *struct {
	PaymentFilter
	ExportFile
}) (*huma.StreamResponse, error) {
	filters, err := in.filters()
	return s.exportList(ctx, "payments", in.ExportFile, in.Newest, func(e money.Export, w io.Writer) error { return e.Payments(ctx, w, filters...) }), err
}

func (s *server) readLedger(ctx context.Context, in *struct {
	During
	MerchantID  string `query:"merchant_id" maxLength:"128"`
	PromotionID int64  `query:"promotion_id" minimum:"1"`
}) (ledger list[reports.Balance], err error) {
	during, err := period("", in.From, in.To)
	if err != nil {
		return ledger, err
	}
	found, err := s.Reports.Ledger(ctx, actor(ctx, ""), reports.LedgerFilter{PromotionID: in.PromotionID, MerchantID: in.MerchantID}, during)
	if err != nil {
		return ledger, err
	}
	return list[reports.Balance]{Items: found[0]}, nil
}
