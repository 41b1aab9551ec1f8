package promotion

import (
	"cmp"
	"slices"

	"github.com/pintuan/pintuan/internal/problem"
)

// Warnings returns what is allowed in the terms, but is probably a mistake.
func (t *Terms) Warnings() []Error { return t.warningsSince(&Terms{}) }

// NewWarnings returns the warnings that the campaign did not have before the edit.
func (o Outcome) NewWarnings() []Error { return o.warningsSince(&cmp.Or(o.Old, &Promotion{}).Terms) }

func (t *Terms) warningsSince(old *Terms) []Error {
	warnings, had := []Error{}, bySKU(old.Goods)
	for i, g := range t.Goods {
		was := had[g.SKU]
		for n, tier := range g.AllTiers(t.TeamSize) {
			known := g.ListPrice == was.ListPrice && slices.ContainsFunc(was.AllTiers(old.TeamSize), func(before Tier) bool { return before.Price == tier.Price })
			if 10*tier.Price < g.ListPrice && !known {
				warnings = append(warnings, problem.New(problem.Invalid, "low_price", "is under a tenth of the list price").At(tierPath(i, n, "price")))
			}
		}
	}
	return warnings
}
