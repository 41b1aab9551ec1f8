package promotion

import (
	"cmp"
	"slices"

	"github.com/pintuan/pintuan/internal/problem"
)

// Warnings returns what is allowed in the campaign, but may be a mistake.
func (p *Promotion) Warnings() []Error { return p.warningsSince(&Terms{}) }

// NewWarnings returns the warnings that the campaign did not have before the edit.
func (o Outcome) NewWarnings() []Error { return o.warningsSince(&cmp.Or(o.Old, &Promotion{}).Terms) }

func (p *Promotion) warningsSince(old *Terms) []Error {
	warnings, had := []Error{}, bySKU(old.Goods)
	rivals := p.newRivals(old, had)
	for i, g := range p.Goods {
		if other, shared := rivals[g.SKU]; shared {
			warnings = append(warnings, p.rankWarning(g.SKU, other).At(goodsPath(i, "sku")))
		}
		was := had[g.SKU]
		for n, tier := range g.AllTiers(0) {
			unchanged := g.ListPrice == was.ListPrice && slices.ContainsFunc(was.AllTiers(0), func(t Tier) bool { return t.Price == tier.Price })
			if 10*tier.Price < g.ListPrice && !unchanged {
				warnings = append(warnings, problem.New(problem.Invalid, "low_price", "is under a tenth of the list price").At(tierPath(i, n, "price")))
			}
		}
	}
	return warnings
}

// newRivals returns the other campaign of each SKU's first stretch, among the stretches that the old terms did not have.
func (p *Promotion) newRivals(old *Terms, had map[string]Goods) map[string]int64 {
	rivals := map[string]int64{}
	for _, s := range slices.Backward(slices.Concat(p.OutrankedBy, p.Outranks)) {
		for _, sku := range s.SKUs {
			if _, known := had[sku]; !known || old.EndsAt <= s.StartsAt || s.EndsAt <= old.StartsAt {
				rivals[sku] = s.PromotionID
			}
		}
	}
	return rivals
}

func (p *Promotion) rankWarning(sku string, other int64) Error {
	w := problem.New(problem.Invalid, "outranks", "%q is also in an everyday campaign, which gives way: while this campaign sells the SKU, that one takes no order for it, except to join a team", sku)
	if p.PlatformSaleID == 0 {
		w = problem.New(problem.Invalid, "outranked", "%q is also in a platform sale, which comes first: while that sells the SKU, this campaign takes no order for it, except to join a team", sku)
	}
	w.ConflictsWith = other
	return w
}
