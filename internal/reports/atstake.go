package reports

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
)

// These count the unfinished teams, and the orders that are neither confirmed nor cancelled. A termination cancels all of those.
// The caller must have checked that the actor sees the campaigns or the team.

const sumsAtStake = `orders.currency, SUM(orders.status = 'UNPAID') AS unpaid_orders, SUM(amount * (orders.status = 'UNPAID')) AS unpaid_amount,
	SUM(orders.status = 'PAID') AS paid_orders, SUM(amount * (orders.status = 'PAID')) AS paid_amount`

// AtStakeInCampaigns counts what is unfinished in some campaigns.
func (s *Service) AtStakeInCampaigns(ctx context.Context, ids ...int64) (orders.Cancellation, error) {
	return s.atStake(ctx, func(tx *gorm.DB) *gorm.DB { return database.ByKey(tx, "promotions").Where("promotions.id IN ?", ids) })
}

// AtStakeInSale counts what is unfinished in a platform sale's campaigns that are not final.
func (s *Service) AtStakeInSale(ctx context.Context, id int64) (orders.Cancellation, error) {
	return s.atStake(ctx, func(tx *gorm.DB) *gorm.DB {
		return database.ByIndex(tx, "promotions", "promotions_sale").Where("platform_sale_id = ? AND closed_at = 0", id)
	})
}

func (s *Service) atStake(ctx context.Context, campaigns func(*gorm.DB) *gorm.DB) (total orders.Cancellation, err error) {
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		with := func(table, statuses string) *gorm.DB {
			return campaigns(tx).Joins(database.InOrder(tx) + " " + database.Indexed(tx, table, table+"_status") +
				" ON " + table + ".status IN (" + statuses + ") AND " + table + ".promotion_id = promotions.id")
		}
		if total, err = sumAtStake(with("orders", "'UNPAID', 'PAID'")); err != nil {
			return err
		}
		return with("teams", "'PENDING', 'FORMING'").Count(&total.Teams).Error
	})
	return total, err
}

// AtStakeInTeam counts a team's orders that are neither confirmed nor cancelled.
func (s *Service) AtStakeInTeam(ctx context.Context, id int64) (orders.Cancellation, error) {
	return sumAtStake(database.ByIndex(s.db.WithContext(ctx), "orders", "orders_team").Where("team_id = ? AND status IN ('UNPAID', 'PAID')", id))
}

func sumAtStake(live *gorm.DB) (total orders.Cancellation, err error) {
	err = live.Select(sumsAtStake).Group("orders.currency").Order("orders.currency").Scan(&total.Sums).Error
	for _, sum := range total.Sums {
		total.Orders += sum.UnpaidOrders + sum.PaidOrders
	}
	return total, err
}
