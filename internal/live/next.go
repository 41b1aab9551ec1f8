package live

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// Moment is a coming opening or closing, of a campaign or of a platform sale. A platform sale stands for all its campaigns.
type Moment struct {
	At             instant.Time `json:"at"`
	Opens          bool         `json:"opens" doc:"False if it closes then."`
	Name           string       `json:"name"`
	PromotionID    int64        `json:"promotion_id,omitempty"`
	MerchantID     string       `json:"merchant_id,omitempty"`
	PlatformSaleID int64        `json:"platform_sale_id,omitempty"`
}

// next returns the view's coming moments, the earliest first.
func (v View) next(db *gorm.DB, now instant.Time) ([]Moment, error) {
	all := []Moment{}
	var sales []promotion.PlatformSale
	err := db.Select("id, name, starts_at, ends_at, CASE WHEN starts_at > ? THEN starts_at ELSE ends_at END AS next_at", now).Where(&promotion.PlatformSale{ID: v.saleID}).
		Where("ends_at > ? AND terminated_at = 0", now).Order("next_at, id").Limit(listed).Find(&sales).Error
	if err != nil {
		return nil, err
	}
	for _, sale := range sales {
		if all = append(all, Moment{At: sale.EndsAt, Name: sale.Name, PlatformSaleID: sale.ID}); sale.StartsAt > now {
			all = append(all, Moment{At: sale.StartsAt, Opens: true, Name: sale.Name, PlatformSaleID: sale.ID})
		}
	}
	if v.saleID == 0 {
		for _, opens := range []bool{false, true} {
			more, err := v.nextOfCampaigns(db, now, opens)
			if err != nil {
				return nil, err
			}
			all = append(all, more...)
		}
	}
	slices.SortStableFunc(all, func(a, b Moment) int { return cmp.Compare(a.At, b.At) })
	return all[:min(len(all), listed)], nil
}

// nextOfCampaigns returns the next openings or closings of approved campaigns that are in no platform sale.
// A platform sale may have 100,000 campaigns with one time. So it looks at a few campaigns, and then skips the rest of that instant.
func (v View) nextOfCampaigns(db *gorm.DB, after instant.Time, opens bool) (moments []Moment, err error) {
	const looks, atOnce = 5, 2 * listed
	column, index := "ends_at", "promotions_end"
	if opens {
		column, index = "starts_at", "promotions_start"
	}
	if v.merchantID != "" {
		index = "promotions_agenda"
	}
	for range looks {
		var found []struct {
			Moment
			Shown bool
		}
		first := v.narrow(database.ByIndex(db, "promotions", index), "promotions").Select("id").Where(column+" > ?", after).Order(column).Limit(atOnce)
		err := db.Table("(?) AS coming", first).Joins("JOIN promotions USING (id)").Order(column+", id").
			Select(column+" AS at, name, id AS promotion_id, merchant_id, platform_sale_id = 0 AND closed_at = 0 AND review = ? AS shown", promotion.Approved).Scan(&found).Error
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if after, c.Opens = c.At, opens; c.Shown {
				moments = append(moments, c.Moment)
			}
		}
		if len(found) < atOnce || len(moments) >= listed {
			break
		}
	}
	return moments, nil
}
