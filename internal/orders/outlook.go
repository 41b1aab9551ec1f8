package orders

import (
	"context"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// Stake is what an end cuts short.
type Stake struct {
	// Teams are those that are pending or forming.
	Teams int64
	// Paid and Unpaid count those teams' orders, and PaidAmount is what the paid have brought in.
	Paid, Unpaid, PaidAmount int64
}

// Stake returns what would have less time if a campaign ended at an instant
// before its present end. With no instant, it is all that is unfinished.
func (s *Service) Stake(ctx context.Context, promotionID int64, end instant.Time) (stake Stake, err error) {
	const cutShort = "deadline = 0 OR deadline > ?"
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		orders := database.ByIndex(tx, "orders", "orders_status").Where("status IN ? AND promotion_id = ?", []OrderStatus{OrderPaid, OrderUnpaid}, promotionID)
		teams := database.ByIndex(tx, "teams", "teams_status").Where("status IN ? AND promotion_id = ?", []TeamStatus{TeamPending, TeamForming}, promotionID)
		if end != 0 {
			teams = teams.Where(cutShort, end)
			orders = orders.Where("(SELECT "+cutShort+" FROM teams WHERE teams.id = team_id)", end)
		}
		err := orders.Select("SUM(status = ?) AS paid, SUM(status = ?) AS unpaid, SUM(amount * (status = ?)) AS paid_amount", OrderPaid, OrderUnpaid, OrderPaid).
			Scan(&stake).Error
		if err != nil {
			return err
		}
		return teams.Count(&stake.Teams).Error
	})
	return stake, err
}

// OrdersOverTime counts the orders placed in a campaign in each of n steps from a
// time. It counts a range of the index for each, where a GROUP BY would sort them all.
func (s *Service) OrdersOverTime(ctx context.Context, promotionID int64, from, step instant.Time, n int) (counts []int64, err error) {
	db := s.db.WithContext(ctx)
	steps := make([]any, n)
	for i := range steps {
		start := from + instant.Time(i)*step
		steps[i] = database.ByIndex(db, "orders", "orders_placed").Select("? AS step, COUNT(*) AS placed", i).
			Where("promotion_id = ? AND created_at >= ? AND created_at < ?", promotionID, start, start+step)
	}
	err = db.Raw("SELECT placed FROM (?"+strings.Repeat(" UNION ALL ?", n-1)+") steps ORDER BY step", steps...).Scan(&counts).Error
	return counts, err
}
