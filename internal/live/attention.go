package live

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// MostAttention is where each count of an [Attention] stops.
const MostAttention = 100

// Attention counts what waits for a person, whenever it began.
type Attention struct {
	RefundsFailed    int64 `json:"refunds_failed" doc:"Each of these counts stops at 100."`
	RefundsOverdue   int64 `json:"refunds_overdue"`
	AwaitingReview   int64 `json:"awaiting_review" doc:"Unfinished campaigns."`
	Missed           int64 `json:"missed" doc:"Campaigns that never opened, and ended after the time a week before from."`
	DeadTasks        int64 `json:"dead_tasks" doc:"This and the next two are 0 for a merchant and for a platform sale."`
	FailingSchedules int64 `json:"failing_schedules"`
	FailingWebhooks  int64 `json:"failing_webhooks" doc:"Those that have failed for a minute."`
}

// MissedSince returns the time after which a missed campaign must have ended, to count on the board.
func (b Board) MissedSince() instant.Time { return missedSince(b.From) }

func missedSince(from instant.Time) instant.Time { return from - 7*day }

func (s *Service) attention(ctx context.Context, v View, now instant.Time) (a Attention, err error) {
	db := s.db.WithContext(ctx)
	refunds := func(status orders.RefundStatus) *gorm.DB {
		q := database.ByIndex(db, "refunds", "refunds_status_created")
		if v.merchantID != "" {
			q = database.ByIndex(db, "refunds", "refunds_merchant").Where("merchant_id = ?", v.merchantID)
		}
		if v.saleID != 0 {
			q = q.Where(reports.InPlatformSale, v.saleID)
		}
		return q.Where("status = ?", status)
	}
	campaigns := func() *gorm.DB { return v.narrow(db.Table("promotions"), "promotions") }
	count := func(q *gorm.DB) *gorm.DB {
		return db.Table("(?) AS some_rows", q.Select("1").Limit(MostAttention)).Select("COUNT(*)")
	}
	err = db.Raw("SELECT (?) AS refunds_failed, (?) AS refunds_overdue, (?) AS awaiting_review, (?) AS missed",
		count(refunds(orders.RefundFailed)), count(refunds(orders.RefundPending).Where("created_at < ?", now-reports.RefundTime)),
		count(campaigns().Where("review = ? AND close_cause = ''", promotion.Pending)),
		count(campaigns().Where("close_cause = ? AND ends_at > ?", promotion.Missed, missedSince(v.From)))).Scan(&a).Error
	if err != nil || v.merchantID != "" || v.saleID != 0 {
		return a, err
	}
	dead, err := s.engine.Nearest(db, trigger.Filter{State: trigger.Dead, Limit: MostAttention})
	if err != nil {
		return a, err
	}
	schedules, err := s.schedules.Failing(ctx, MostAttention)
	if err != nil {
		return a, err
	}
	webhooks, err := s.webhooks.CountFailing(ctx)
	a.DeadTasks, a.FailingSchedules, a.FailingWebhooks = int64(len(dead)), int64(len(schedules)), min(webhooks, MostAttention)
	return a, err
}
