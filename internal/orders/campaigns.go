package orders

import (
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// CampaignColumns are the state, and the terms but for the texts, which are long and decide nothing.
var CampaignColumns = func() string {
	columns := strings.Fields("id status option_status close_cause closed_at review rejected_at last_act sale_paused paused_by_sale")
	for _, f := range promotion.Table() {
		if f.Type != promotion.TextField && f.Type != promotion.LongTextField && f.Type != promotion.MetadataField {
			columns = append(columns, f.Name)
		}
	}
	return "promotions." + strings.Join(columns, ", promotions.")
}()

// campaigns reads some campaigns as their platform sales have them.
func campaigns(db *gorm.DB, ids []int64) (map[int64]*promotion.Promotion, error) {
	return readCampaigns(db, db.Table("promotions"), ids, false)
}

// lockCampaigns is campaigns with share locks, on their platform sales too. Unless
// told to wait, it leaves out the campaigns that someone else holds.
func lockCampaigns(tx *gorm.DB, ids []int64, wait bool) (map[int64]*promotion.Promotion, error) {
	return readCampaigns(tx, database.Shared.Waiting(wait).Rows(tx, "promotions"), ids, true)
}

func readCampaigns(db, q *gorm.DB, ids []int64, hold bool) (map[int64]*promotion.Promotion, error) {
	found, err := database.ScanIn[promotion.Promotion](q.Select(CampaignColumns), "id", ids)
	if err != nil {
		return nil, err
	}
	return index(found, func(p *promotion.Promotion) int64 { return p.ID }), promotion.FollowPlatformSales(db, hold, found...)
}

// terminatedAt returns when a campaign was terminated, or 0 if it was not.
func terminatedAt(p *promotion.Promotion) instant.Time {
	if p.CloseCause == promotion.Terminated {
		return p.ClosedAt
	}
	return 0
}

// cutShort reports whether a campaign has finished in a way that lets no more teams succeed.
func cutShort(p *promotion.Promotion, now instant.Time) bool {
	return p.CloseCause == promotion.Terminated || p.Over(now) && !p.Approved()
}

// upcoming and paused are what both a checkout and the storefront go by.
func Upcoming(p *promotion.Promotion, now instant.Time) bool {
	return p.State == promotion.Scheduled && now < p.StartsAt
}

func Paused(p *promotion.Promotion) bool { return p.State == promotion.Paused || p.PlatformSalePaused }
