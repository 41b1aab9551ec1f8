package orders

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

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

// Stuck counts the refunds that need someone.
type Stuck struct {
	RefundsFailed  int64 `json:"refunds_failed"`
	RefundsOverdue int64 `json:"refunds_overdue" doc:"Those that are pending, and were first requested over a day ago."`
}

// Stuck counts those of all campaigns.
func (s *Service) Stuck(ctx context.Context) (stuck Stuck, err error) {
	db := s.db.WithContext(ctx)
	counting := func() *gorm.DB { return database.ByIndex(db, "refunds", "refunds_status_created").Select("COUNT(*)") }
	err = db.Raw("SELECT (?) AS refunds_failed, (?) AS refunds_overdue",
		counting().Where("status = ?", RefundFailed), counting().Where("status = ? AND created_at < ?", RefundPending, s.now()-RefundTime)).Scan(&stuck).Error
	return stuck, err
}
