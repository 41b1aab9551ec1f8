package reports

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// priceHistory is how far back a reviewer sees a SKU's prices.
const priceHistory = 30 * 24 * instant.Hour

// Background is what a reviewer should know about one version of a campaign.
type Background struct {
	Version       int64        `json:"version" doc:"The version that this is about. Send it with the decision."`
	Goods         []PastPrices `json:"goods" doc:"In the order of the campaign's goods."`
	LastRejection *Rejection   `json:"last_rejection,omitempty" doc:"Left out if the campaign has never been rejected."`
}

// PastPrices compares a SKU's prices with those in its merchant's other campaigns of the same currency that were open in the last 30 days.
type PastPrices struct {
	SKU             string `json:"sku"`
	Price           int64  `json:"price"`
	ListPrice       int64  `json:"list_price"`
	Campaigns       int64  `json:"campaigns" doc:"How many of the merchant's other campaigns, in the same currency, had the SKU and were open in the last 30 days."`
	LowestPrice     int64  `json:"lowest_price,omitempty" doc:"Of those campaigns, for the first tier. Left out if there are none."`
	LowestListPrice int64  `json:"lowest_list_price,omitempty" doc:"Of those campaigns. Left out if there are none."`
}

// Rejection is a campaign's last rejection, and what has been edited since.
type Rejection struct {
	At      instant.Time             `json:"at"`
	Actor   string                   `json:"actor"`
	Reason  string                   `json:"reason"`
	Changes map[string]events.Change `json:"changes" doc:"By field, the value at the rejection and the value now."`
}

// Background returns what a reviewer should know about a campaign that has been read.
func (s *Service) Background(ctx context.Context, p promotion.Promotion) (b Background, err error) {
	db := s.db.WithContext(ctx)
	b.Version = p.Version
	if b.Goods, err = pastPrices(db, p, s.now()); err == nil && p.RejectedAt != 0 {
		b.LastRejection, err = lastRejection(db, p)
	}
	return b, err
}

func pastPrices(db *gorm.DB, p promotion.Promotion, now instant.Time) ([]PastPrices, error) {
	all, skus := make([]PastPrices, len(p.Goods)), make([]string, len(p.Goods))
	for i, g := range p.Goods {
		skus[i] = g.SKU
	}
	since := now - priceHistory
	found, err := database.FindIn[PastPrices](db.Table("goods").Joins("JOIN promotions ON promotions.id = goods.promotion_id").
		Select("sku, COUNT(*) AS campaigns, MIN(price) AS lowest_price, MIN(list_price) AS lowest_list_price").Group("sku").
		Where("merchant_id = ? AND currency = ? AND promotions.id <> ?", p.MerchantID, p.Currency, p.ID).
		Where("opened_at <> 0 AND ends_at > ? AND (closed_at = 0 OR closed_at > ?)", since, since), "sku", skus)
	for _, past := range found {
		all[slices.Index(skus, past.SKU)] = past
	}
	for i, g := range p.Goods {
		all[i].SKU, all[i].Price, all[i].ListPrice = g.SKU, g.Price, g.ListPrice
	}
	return all, err
}

// lastRejection reads the campaign's events up to the version of p. It returns nil if they have no rejection.
func lastRejection(db *gorm.DB, p promotion.Promotion) (last *Rejection, err error) {
	rejections, err := events.OfType(db, events.PromotionRejected, []int64{p.ID})
	if err != nil {
		return nil, err
	}
	edits, err := events.OfType(db, events.PromotionUpdated, []int64{p.ID})
	if err != nil {
		return nil, err
	}
	for _, e := range slices.SortedFunc(slices.Values(append(rejections, edits...)), func(a, b events.Event) int { return cmp.Compare(a.ID, b.ID) }) {
		var then struct{ Version int64 }
		switch err := json.Unmarshal(e.Data, &then); {
		case err != nil:
			return nil, err
		case then.Version > p.Version:
		case e.Type == events.PromotionRejected:
			last = &Rejection{e.OccurredAt, e.Actor, e.Reason, map[string]events.Change{}}
		case last != nil:
			last.add(e.Changes)
		}
	}
	return last, nil
}

// add applies a later edit to the changes. It drops a field that is back at its old value.
func (r *Rejection) add(edit map[string]events.Change) {
	for name, change := range edit {
		if earlier, edited := r.Changes[name]; edited {
			change.Old = earlier.Old
		}
		r.Changes[name] = change
	}
	maps.DeleteFunc(r.Changes, func(name string, c events.Change) bool {
		return name == "review" || name == events.PauseField || bytes.Equal(c.Old, c.New)
	})
}
