package promotion

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/offerlog"
)

// outdateOffers makes every node read the offers of the campaigns' SKUs again, once the transaction has committed.
// Whatever changes a campaign must call it, unless the clock alone decides that change, as it does an opening or a close.
func outdateOffers(tx *gorm.DB, campaigns ...*Promotion) error {
	var changes []offerlog.Change
	for _, p := range campaigns {
		for _, g := range p.Goods {
			changes = append(changes, offerlog.Change{Scope: offerlog.OneSKU, MerchantID: p.MerchantID, SKU: g.SKU})
		}
	}
	return offerlog.Record(tx, changes...)
}

// outdateRevised is outdateOffers for the SKUs that campaigns have before and after their revisions.
func outdateRevised(tx *gorm.DB, revisions []*revision) error {
	campaigns := nextOf(revisions)
	for _, r := range revisions {
		if r.old != nil && r.changesGoods() {
			campaigns = append(campaigns, r.old)
		}
	}
	return outdateOffers(tx, campaigns...)
}
