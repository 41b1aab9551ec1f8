package reports

import (
	"context"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// Stats are the sales figures of a campaign, or of a platform sale in one currency. Money is in the currency's minor units.
type Stats struct {
	Teams          map[orders.TeamStatus]int64 `json:"teams" gorm:"-" doc:"A count for each status."`
	SuccessRate    float64                     `json:"success_rate" doc:"From 0 to 1, of the teams that have succeeded or failed."`
	Buyers         int64                       `json:"buyers" doc:"Of confirmed orders, as are units and revenue."`
	Units          int64                       `json:"units"`
	Revenue        int64                       `json:"revenue"`
	NetRevenue     int64                       `json:"net_revenue" doc:"The revenue, less after-sale refunds: the ledger's earned."`
	Refunds        int64                       `json:"refunds" doc:"All that have been requested, in any status."`
	RefundedAmount int64                       `json:"refunded_amount" doc:"The sum of those."`
	RefundSums
	Stuck
	Currency string `json:"currency"`

	ByTier []TierStats `json:"by_tier,omitempty" gorm:"-" doc:"Each tier of a campaign, or each size of a platform sale's teams, the smallest first. It is left out unless there are several."`
}

// Stats returns a campaign's figures, all as of one moment.
func (s *Service) Stats(ctx context.Context, by promotion.Actor, promotionID int64) (stats Stats, err error) {
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		p, err := s.promotions.Get(tx, by, promotionID)
		if err != nil {
			return err
		}
		campaign, sizes := gorm.Expr("promotion_id = ?", p.ID), p.TeamSizes()
		if stats, err = s.statsOf(tx, campaign, p.Currency); err != nil || len(sizes) < 2 {
			return err
		}
		stats.ByTier, err = statsByTier(tx, campaign, sizes...)
		return err
	})
	return stats, err
}

// statsOf adds up the rows of some campaigns, which a condition on promotion_id selects.
func (s *Service) statsOf(tx *gorm.DB, campaigns clause.Expr, currency string) (stats Stats, err error) {
	err = database.ByIndex(tx, "refunds", "refunds_promotion").Where(campaigns).
		Select(`COUNT(*) AS refunds, SUM(amount) AS refunded_amount, -SUM(amount * (reason = ?)) AS net_revenue, `+sumsByStatus+`,
			SUM(status = ?) AS refunds_failed, SUM(status = ? AND created_at < ?) AS refunds_overdue`, orders.AfterSale, orders.RefundFailed, orders.RefundPending, s.now()-RefundTime).
		Scan(&stats).Error
	if err != nil {
		return stats, err
	}
	sold, err := confirmed(tx, campaigns)
	if err != nil {
		return stats, err
	}
	stats.Buyers, stats.Units, stats.Revenue, stats.NetRevenue = sold.Buyers, sold.Units, sold.Revenue, stats.NetRevenue+sold.Revenue
	stats.Currency, stats.Teams = currency, map[orders.TeamStatus]int64{}
	for _, status := range teamStatuses {
		var count int64
		if err := database.ByIndex(tx, "teams", "teams_status").Where("status = ?", status).Where(campaigns).Count(&count).Error; err != nil {
			return stats, err
		}
		stats.Teams[status] = count
	}
	stats.SuccessRate = successRate(stats.Teams)
	return stats, nil
}

func successRate(teams map[orders.TeamStatus]int64) float64 {
	return float64(teams[orders.TeamSucceeded]) / float64(max(teams[orders.TeamSucceeded]+teams[orders.TeamFailed], 1))
}

// sold is what some confirmed orders add up to.
type sold struct{ Buyers, Units, Revenue, LongestBuyer int64 }

// confirmed sums some campaigns' confirmed orders. It counts buyers by the first 36 characters of their ids, and counts again if an id is longer.
// Counting by the whole column takes MariaDB twice as long, because it keeps 512 bytes for each value.
func confirmed(tx *gorm.DB, campaigns clause.Expr) (sum sold, err error) {
	for width := int64(36); ; width = sum.LongestBuyer {
		err = database.ByIndex(tx, "orders", "orders_status").Where("status = ?", orders.OrderConfirmed).Where(campaigns).
			Select("COUNT(DISTINCT SUBSTR(buyer_id, 1, ?)) AS buyers, MAX(LENGTH(buyer_id)) AS longest_buyer, SUM(quantity) AS units, SUM(amount) AS revenue", width).
			Scan(&sum).Error
		if err != nil || sum.LongestBuyer <= width {
			return sum, err
		}
	}
}

// OrdersOverTime counts a campaign's orders in n periods of the length step, starting at from.
// It counts one range of the index for each period, because a GROUP BY would sort all the orders.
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

// Unfinished counts the teams and orders that an earlier end of their campaign would affect.
type Unfinished struct {
	// Teams counts the teams that are pending or forming.
	Teams int64
	// Paid and Unpaid count those teams' orders. PaidAmount is the sum of the paid ones.
	Paid, Unpaid, PaidAmount int64
}

// Unfinished counts what would have less time if the campaign's end were moved earlier, to end.
func (s *Service) Unfinished(ctx context.Context, promotionID int64, end instant.Time) (unfinished Unfinished, err error) {
	const later = "deadline = 0 OR deadline > ?"
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		live := database.ByIndex(tx, "orders", "orders_status").Where("status IN ? AND promotion_id = ?", []orders.OrderStatus{orders.OrderPaid, orders.OrderUnpaid}, promotionID)
		teams := database.ByIndex(tx, "teams", "teams_status").Where("status IN ? AND promotion_id = ?", []orders.TeamStatus{orders.TeamPending, orders.TeamForming}, promotionID)
		teams, live = teams.Where(later, end), live.Where("(SELECT "+later+" FROM teams WHERE teams.id = team_id)", end)
		err := live.Select("SUM(status = ?) AS paid, SUM(status = ?) AS unpaid, SUM(amount * (status = ?)) AS paid_amount", orders.OrderPaid, orders.OrderUnpaid, orders.OrderPaid).
			Scan(&unfinished).Error
		if err != nil {
			return err
		}
		return teams.Count(&unfinished.Teams).Error
	})
	return unfinished, err
}
