package reports

import (
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
)

// TierStats are the figures of the teams of one size. They mean what they do in [Stats].
type TierStats struct {
	TeamSize    int64                       `json:"team_size"`
	Teams       map[orders.TeamStatus]int64 `json:"teams" doc:"A count for each status."`
	SuccessRate float64                     `json:"success_rate"`
	Units       int64                       `json:"units"`
	Revenue     int64                       `json:"revenue"`
}

// Decided counts the teams that have succeeded or failed.
func (t TierStats) Decided() int64 { return t.Teams[orders.TeamSucceeded] + t.Teams[orders.TeamFailed] }

// statsByTier splits the figures of some campaigns by the size of their teams. It lists the given sizes even
// if they have no team. It returns nil if there are not at least two sizes.
func statsByTier(tx *gorm.DB, campaigns clause.Expr, sizes ...int64) ([]TierStats, error) {
	var teams []struct {
		Size, Teams int64
		Status      orders.TeamStatus
	}
	err := database.ByIndex(tx, "teams", "teams_status").Where("status IN ?", teamStatuses).Where(campaigns).
		Select("size, status, COUNT(*) AS teams").Group("size, status").Scan(&teams).Error
	for _, group := range teams {
		sizes = append(sizes, group.Size)
	}
	if sizes = slices.Compact(slices.Sorted(slices.Values(sizes))); err != nil || len(sizes) < 2 {
		return nil, err
	}
	all, bySize := make([]TierStats, len(sizes)), map[int64]*TierStats{}
	for i, size := range sizes {
		all[i], bySize[size] = TierStats{TeamSize: size, Teams: map[orders.TeamStatus]int64{}}, &all[i]
		for _, status := range teamStatuses {
			all[i].Teams[status] = 0
		}
	}
	for _, group := range teams {
		t := bySize[group.Size]
		t.Teams[group.Status] = group.Teams
		t.SuccessRate = successRate(t.Teams)
	}
	const tier = "COALESCE(NULLIF(team_size, 0), (SELECT size FROM teams WHERE teams.id = team_id))" // Earlier releases stored no size in an order.
	var sales []struct{ Tier, Units, Revenue int64 }
	err = database.ByIndex(tx, "orders", "orders_status").Where("status = ?", orders.OrderConfirmed).Where(campaigns).
		Select(tier + " AS tier, SUM(quantity) AS units, SUM(amount) AS revenue").Group("tier").Scan(&sales).Error
	for _, group := range sales {
		bySize[group.Tier].Units, bySize[group.Tier].Revenue = group.Units, group.Revenue
	}
	return all, err
}
