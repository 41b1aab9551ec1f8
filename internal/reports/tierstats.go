package reports

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// TierStats are the figures of a campaign's teams of one size. They mean what they do in [Stats].
type TierStats struct {
	TeamSize    int64                       `json:"team_size"`
	Teams       map[orders.TeamStatus]int64 `json:"teams" doc:"A count for each status."`
	SuccessRate float64                     `json:"success_rate"`
	Units       int64                       `json:"units"`
	Revenue     int64                       `json:"revenue"`
}

// Decided counts the teams that have succeeded or failed.
func (t TierStats) Decided() int64 { return t.Teams[orders.TeamSucceeded] + t.Teams[orders.TeamFailed] }

// statsByTier returns the figures of each of a campaign's tiers. It sends no query for a campaign that has only one.
func statsByTier(tx *gorm.DB, p *promotion.Promotion) ([]TierStats, error) {
	sizes := p.TeamSizes()
	if len(sizes) < 2 {
		return nil, nil
	}
	all := make([]TierStats, len(sizes))
	bySize := map[int64]*TierStats{0: &all[0]} // Earlier releases stored no size in an order.
	for i, size := range sizes {
		all[i], bySize[size] = TierStats{TeamSize: size, Teams: map[orders.TeamStatus]int64{}}, &all[i]
		for _, status := range teamStatuses {
			all[i].Teams[status] = 0
		}
	}
	var teams []struct {
		Size, Teams int64
		Status      orders.TeamStatus
	}
	err := database.ByIndex(tx, "teams", "teams_status").Where("status IN ? AND promotion_id = ?", teamStatuses, p.ID).
		Select("size, status, COUNT(*) AS teams").Group("size, status").Scan(&teams).Error
	if err != nil {
		return nil, err
	}
	for _, group := range teams {
		t := bySize[group.Size]
		t.Teams[group.Status] = group.Teams
		t.SuccessRate = float64(t.Teams[orders.TeamSucceeded]) / float64(max(t.Decided(), 1))
	}
	var sales []struct{ TeamSize, Units, Revenue int64 }
	err = database.ByIndex(tx, "orders", "orders_status").Where("status = ? AND promotion_id = ?", orders.OrderConfirmed, p.ID).
		Select("team_size, SUM(quantity) AS units, SUM(amount) AS revenue").Group("team_size").Scan(&sales).Error
	for _, group := range sales {
		t := bySize[group.TeamSize]
		t.Units, t.Revenue = t.Units+group.Units, t.Revenue+group.Revenue
	}
	return all, err
}
