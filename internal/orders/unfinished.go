package orders

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// Unfinished is what an end cuts short.
type Unfinished struct {
	// Teams are those that are pending or forming.
	Teams int64
	// Paid and Unpaid count those teams' orders, and PaidAmount is what the paid have brought in.
	Paid, Unpaid, PaidAmount int64
}

// Unfinished returns what would have less time if a campaign ended at an instant
// before its present end. With no instant, it is all that is unfinished.
func (s *Service) Unfinished(ctx context.Context, promotionID int64, end instant.Time) (unfinished Unfinished, err error) {
	const later = "deadline = 0 OR deadline > ?"
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		orders := ordersByStatus(tx).Where("status IN ? AND promotion_id = ?", []OrderStatus{OrderPaid, OrderUnpaid}, promotionID)
		teams := database.ByIndex(tx, "teams", "teams_status").Where("status IN ? AND promotion_id = ?", []TeamStatus{TeamPending, TeamForming}, promotionID)
		if end != 0 {
			teams = teams.Where(later, end)
			orders = orders.Where("(SELECT "+later+" FROM teams WHERE teams.id = team_id)", end)
		}
		err := orders.Select("SUM(status = ?) AS paid, SUM(status = ?) AS unpaid, SUM(amount * (status = ?)) AS paid_amount", OrderPaid, OrderUnpaid, OrderPaid).
			Scan(&unfinished).Error
		if err != nil {
			return err
		}
		return teams.Count(&unfinished.Teams).Error
	})
	return unfinished, err
}
