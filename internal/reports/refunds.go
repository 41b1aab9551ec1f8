package reports

import (
	"cmp"
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// RefundFilter selects refunds. A zero field selects all.
type RefundFilter struct {
	Filter
	Status orders.RefundStatus
	// Received limits when the refunds' payments were received, which is how the ledger dates refunds.
	Received Period
}

func (f RefundFilter) of(db *gorm.DB, by promotion.Actor) *gorm.DB {
	campaign, merchant, timed := f.PromotionID != 0, f.oneMerchant(by), f.bounded()
	failed := f.Status == orders.RefundFailed // few refunds have, so the index of statuses is selective
	q := byBestIndex(db, "refunds",
		indexChoice{f.PaymentID != "", "part"}, indexChoice{f.OrderNo != "" || f.BuyerID != "", "order"}, indexChoice{f.Received.bounded(), "received"},
		indexChoice{failed && timed, "status_created"}, indexChoice{failed, "status"},
		indexChoice{campaign && timed, "promotion_created"}, indexChoice{campaign, "promotion"}, indexChoice{merchant && timed, "merchant_created"}, indexChoice{merchant, "merchant"},
		indexChoice{f.Status != "" && timed, "status_created"}, indexChoice{f.Status != "", "status"}, indexChoice{timed, "created"}, indexChoice{true, primary})
	if f.BuyerID != "" {
		q = q.Where("order_no IN (?)", OrderFilter{Filter: Filter{BuyerID: f.BuyerID}}.of(db, by).Select("order_no"))
	}
	q = f.Received.of(f.Period.of(f.narrow(q, by), "created_at"), "received_at")
	return q.Where(&orders.Refund{OrderNo: f.OrderNo, PaymentID: f.PaymentID, Status: f.Status})
}

// Refunds returns a page of the refunds that match f and the actor sees.
func (s *Service) Refunds(ctx context.Context, by promotion.Actor, f RefundFilter, page database.Page) (refunds []orders.Refund, err error) {
	db, period, column := s.db.WithContext(ctx), &f.Period, "created_at"
	if f.Received.bounded() {
		period, column = &f.Received, "received_at"
	}
	paged, err := period.page(db, "refunds", column, page)
	if err != nil {
		return nil, err
	}
	err = paged(f.of(db, by)).Find(&refunds).Error
	return refunds, err
}

// AnyRefunds returns a page of the refunds that match any of the filters.
func (s *Service) AnyRefunds(ctx context.Context, by promotion.Actor, filters []RefundFilter, page database.Page) ([]orders.Refund, error) {
	return database.Union(filters, page.Limit, directed(page.Newest, func(a, b orders.Refund) (order int) {
		if filters[0].Received.bounded() {
			order = cmp.Compare(a.ReceivedAt, b.ReceivedAt)
		} else if filters[0].bounded() {
			order = cmp.Compare(a.CreatedAt, b.CreatedAt)
		}
		return cmp.Or(order, cmp.Compare(a.ID, b.ID))
	}), func(f RefundFilter) ([]orders.Refund, error) { return s.Refunds(ctx, by, f, page) })
}

// Refund returns a refund that the actor sees.
func (s *Service) Refund(ctx context.Context, by promotion.Actor, id int64) (orders.Refund, error) {
	return orders.FindRefund(s.db.WithContext(ctx), by, id)
}

// RefundSums is the money in some refunds, by their status.
type RefundSums struct {
	RefundPendingAmount   int64 `json:"refund_pending_amount"`
	RefundFailedAmount    int64 `json:"refund_failed_amount"`
	RefundSucceededAmount int64 `json:"refund_succeeded_amount"`
}

// Owed is what the shop has yet to return.
func (r RefundSums) Owed() int64 { return r.RefundPendingAmount + r.RefundFailedAmount }

const sumsByStatus = `SUM(amount * (status = 'PENDING')) AS refund_pending_amount, SUM(amount * (status = 'FAILED')) AS refund_failed_amount,
	SUM(amount * (status = 'SUCCEEDED')) AS refund_succeeded_amount`

// RefundTime is how long a refund may be pending, from its first request, before it is overdue.
const RefundTime = 24 * instant.Hour

// Stuck counts the refunds that need a person's attention.
type Stuck struct {
	RefundsFailed  int64 `json:"refunds_failed"`
	RefundsOverdue int64 `json:"refunds_overdue" doc:"Those that are pending, and were first requested over a day ago."`
}

// Stuck counts the failed and the overdue refunds of all campaigns.
func (s *Service) Stuck(ctx context.Context) (stuck Stuck, err error) {
	db := s.db.WithContext(ctx)
	counting := func() *gorm.DB { return database.ByIndex(db, "refunds", "refunds_status_created").Select("COUNT(*)") }
	err = db.Raw("SELECT (?) AS refunds_failed, (?) AS refunds_overdue",
		counting().Where("status = ?", orders.RefundFailed), counting().Where("status = ? AND created_at < ?", orders.RefundPending, s.now()-RefundTime)).Scan(&stuck).Error
	return stuck, err
}
