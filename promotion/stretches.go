package promotion

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// Stretch is a time in which a campaign in a platform sale and an everyday campaign have the same SKUs.
// It goes by their windows, so it does not say whether the platform sale has units left.
type Stretch struct {
	PromotionID int64    `json:"promotion_id" doc:"The other campaign."`
	SKUs        []string `json:"skus"`
	StartsAt    Time     `json:"starts_at"`
	EndsAt      Time     `json:"ends_at"`
	Pending     bool     `json:"pending" doc:"The campaign in the platform sale waits for review. It comes first only once it is approved."`
}

// rankedSKU is a merchant's SKU, either in the campaigns of platform sales or in everyday ones.
type rankedSKU struct {
	MerchantID, SKU string
	Enrolled        bool
}

// otherRank returns the SKU in the campaigns that can share a stretch with this one's.
func (k rankedSKU) otherRank() rankedSKU { return rankedSKU{k.MerchantID, k.SKU, !k.Enrolled} }

// claim is a campaign's window for one SKU.
type claim struct {
	On               rankedSKU `gorm:"embedded"`
	PromotionID      int64
	StartsAt, EndsAt Time
	Review           Review
}

// claims returns a claim for each of the campaign's slots, unless the campaign is over.
func (p *Promotion) claims(now Time) (all []claim) {
	if p.Over(now) {
		return nil
	}
	for _, s := range (&revision{next: p}).slots() {
		all = append(all, claim{rankedSKU{s.MerchantID, s.SKU, s.PlatformSaleID != 0}, p.ID, s.StartsAt, s.EndsAt, p.Review})
	}
	return all
}

// readStretches fills in OutrankedBy and Outranks. It takes the given campaigns as they are in memory, so that a dry
// run gets the answer of a real one. Unless some platform sale is unfinished, it sends one small query.
func readStretches(db *gorm.DB, now Time, campaigns ...*Promotion) error {
	if unfinished, err := database.Exceeds(db.Table("platform_sales").Where("ends_at > ? AND terminated_at = 0", now), 0); !unfinished {
		return err
	}
	claims, given := map[rankedSKU][]claim{}, map[int64]bool{}
	for _, p := range campaigns {
		given[p.ID] = true
		for _, c := range p.claims(now) {
			claims[c.On] = append(claims[c.On], c)
		}
	}
	stored, err := readRivalClaims(db, claims)
	for _, c := range stored {
		if !given[c.PromotionID] {
			claims[c.On] = append(claims[c.On], c)
		}
	}
	for _, p := range campaigns {
		if p.PlatformSaleID == 0 {
			p.OutrankedBy = p.stretches(now, claims)
		} else {
			p.Outranks = p.stretches(now, claims)
		}
	}
	return err
}

// readRivalClaims reads the stored claims of the other rank that may overlap the given ones.
func readRivalClaims(db *gorm.DB, claims map[rankedSKU][]claim) (all []claim, err error) {
	const atOnce = 300 // SQLite limits the depth of an expression to 1,000.
	const match = "slots.merchant_id = ? AND sku = ? AND slots.ends_at BETWEEN ? AND ? AND slots.starts_at < ?"
	for some := range slices.Chunk(slices.Collect(maps.Keys(claims)), atOnce) {
		var args []any
		for _, k := range some {
			firstEnd, lastEnd, before := EndOfTime, EndOfTime, Time(0)
			for _, c := range claims[k] {
				if before = max(before, c.EndsAt); k.Enrolled {
					firstEnd, lastEnd = min(firstEnd, c.StartsAt), EndOfTime-1
				}
			}
			args = append(args, k.MerchantID, k.SKU, firstEnd, lastEnd, before)
		}
		var found []claim
		err := db.Raw(`SELECT slots.merchant_id, sku, s.id IS NOT NULL AS enrolled, promotion_id, review,
				COALESCE(s.starts_at, slots.starts_at) AS starts_at, COALESCE(s.ends_at, slots.ends_at) AS ends_at
			FROM `+database.Indexed(db, "slots", "slots_sku")+" "+database.InOrder(db)+` promotions ON promotions.id = promotion_id
			LEFT JOIN platform_sales s ON s.id = slots.platform_sale_id
			WHERE COALESCE(s.terminated_at, 0) = 0 AND (`+match+strings.Repeat(" OR "+match, len(some)-1)+")", args...).Scan(&found).Error
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// stretches returns the campaign's stretches that have not ended, with the earliest first.
func (p *Promotion) stretches(now Time, claims map[rankedSKU][]claim) (all []Stretch) {
	for _, own := range p.claims(now) {
		for _, other := range claims[own.On.otherRank()] {
			review := other.Review
			if own.On.Enrolled {
				review = own.Review
			}
			s := Stretch{PromotionID: other.PromotionID, StartsAt: max(own.StartsAt, other.StartsAt), EndsAt: min(own.EndsAt, other.EndsAt), Pending: review == Pending}
			if review == Rejected || s.EndsAt <= max(s.StartsAt, now) {
				continue
			}
			i, found := slices.BinarySearchFunc(all, s, func(a, b Stretch) int {
				return cmp.Or(cmp.Compare(a.StartsAt, b.StartsAt), cmp.Compare(a.EndsAt, b.EndsAt), cmp.Compare(a.PromotionID, b.PromotionID))
			})
			if !found {
				all = slices.Insert(all, i, s)
			}
			all[i].SKUs = append(all[i].SKUs, own.On.SKU)
		}
	}
	return all
}
