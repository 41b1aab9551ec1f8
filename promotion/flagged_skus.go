package promotion

import (
	"cmp"
	"maps"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// When ops stop a campaign, its SKUs are flagged, so that its merchant cannot list them again without a
// review. A flag belongs to the merchant's SKU, so it remains after the campaign is gone.
// Once a SKU is stopped, what happens to its campaign neither flags it nor clears its flag.

const flagLifetime = 30 * 24 * instant.Hour

type flaggedSKU struct {
	MerchantID, SKU string
	ExpiresAt       Time
}

func (flaggedSKU) TableName() string { return "flagged_skus" }

// flagSKUs flags the goods of some campaigns.
func flagSKUs(tx *gorm.DB, now Time, campaigns ...*Promotion) error {
	var flags []flaggedSKU
	for _, p := range campaigns {
		for _, g := range p.Unstopped() {
			flags = append(flags, flaggedSKU{p.MerchantID, g.SKU, now + flagLifetime})
		}
	}
	slices.SortFunc(flags, func(a, b flaggedSKU) int {
		return cmp.Or(cmp.Compare(a.MerchantID, b.MerchantID), cmp.Compare(a.SKU, b.SKU))
	})
	renew := clause.OnConflict{Columns: []clause.Column{{Name: "merchant_id"}, {Name: "sku"}}, DoUpdates: clause.AssignmentColumns([]string{"expires_at"})}
	return database.Insert(tx.Clauses(renew), slices.Compact(flags))
}

// clearFlags undoes flagSKUs.
func clearFlags(tx *gorm.DB, campaigns ...*Promotion) error {
	skus := map[string][]string{}
	for _, p := range campaigns {
		skus[p.MerchantID] = appendSKUs(skus[p.MerchantID], p)
	}
	merchants, err := database.FindIn[string](tx.Model(&flaggedSKU{}).Distinct("merchant_id").Order("merchant_id"), "merchant_id", slices.Collect(maps.Keys(skus)))
	for _, id := range merchants {
		if err == nil {
			err = database.EachIn(tx.Where("merchant_id = ?", id), "sku", skus[id], func(q *gorm.DB) *gorm.DB { return q.Delete(&flaggedSKU{}) })
		}
	}
	return err
}

func appendSKUs(skus []string, p *Promotion) []string {
	for _, g := range p.Unstopped() {
		skus = append(skus, g.SKU)
	}
	return skus
}

// readFlags sets hasFlaggedSKU on a merchant's scheduled campaigns. It does not look up campaigns that need review anyway.
func (s *Service) readFlags(db *gorm.DB, by Actor, now Time, campaigns ...*Promotion) error {
	var skus []string
	for _, p := range campaigns {
		if !by.isOps() && p.State == Scheduled && !s.SubjectToReview(by, p) {
			skus = appendSKUs(skus, p)
		}
	}
	flagged, err := database.FindIn[string](db.Model(&flaggedSKU{}).Select("sku").Where("merchant_id = ? AND expires_at > ?", by.MerchantID, now), "sku", skus)
	slices.Sort(flagged)
	for _, p := range campaigns {
		p.hasFlaggedSKU = p.State == Scheduled && slices.ContainsFunc(p.Unstopped(), func(g Goods) bool { _, found := slices.BinarySearch(flagged, g.SKU); return found })
	}
	return err
}

// markLowered sets LoweredByOps on the quotas that ops lower, and clears it on those that they raise. Any lowering counts.
// Comparing the quota with the units taken would not work, because orders change that count while ops are editing.
func (r *revision) markLowered() {
	had := bySKU(r.old.Goods)
	for i, g := range r.next.Goods {
		if was, known := had[g.SKU]; known && g.Quota != was.Quota {
			r.next.Goods[i].LoweredByOps = isLowerQuota(g.Quota, was.Quota)
		}
	}
}

// flagLowered updates the flags after edits by ops. Lowering a quota flags all the campaign's SKUs, and removing a SKU flags that SKU. Once
// ops have raised every quota that they lowered, the flags are cleared, unless the campaign is still paused by ops or not approved.
func flagLowered(tx *gorm.DB, now Time, revisions []*revision) error {
	var stopped, freed []*Promotion
	isLowered := func(g Goods) bool { return g.LoweredByOps }
	for _, r := range where(revisions, func(r *revision) bool { return r.old != nil && r.changesGoods() }) {
		p, has := *r.old, bySKU(r.next.Goods)
		raised := slices.ContainsFunc(p.Goods, func(g Goods) bool { next, kept := has[g.SKU]; return kept && isLowered(g) && !isLowered(next) })
		if raised && !slices.ContainsFunc(r.next.Unstopped(), isLowered) && p.Approved() && !p.PausedByOps {
			freed = append(freed, r.next)
		}
		if !slices.ContainsFunc(p.Goods, func(g Goods) bool { return isLowerQuota(has[g.SKU].Quota, g.Quota) }) {
			p.Goods = slices.DeleteFunc(slices.Clone(p.Goods), func(g Goods) bool { _, kept := has[g.SKU]; return kept })
		}
		stopped = append(stopped, &p)
	}
	if err := clearFlags(tx, freed...); err != nil {
		return err
	}
	return flagSKUs(tx, now, stopped...)
}
