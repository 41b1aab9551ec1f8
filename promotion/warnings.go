package promotion

import (
	"cmp"

	"github.com/pintuan/pintuan/internal/problem"
)

// Warnings returns what is allowed in the terms, but is probably a mistake.
func (t *Terms) Warnings() []Error { return t.warningsSince(&Terms{}) }

// NewWarnings returns the warnings that the campaign did not have before the edit.
func (o Outcome) NewWarnings() []Error { return o.warningsSince(&cmp.Or(o.Old, &Promotion{}).Terms) }

func (t *Terms) warningsSince(old *Terms) []Error {
	warnings, had := []Error{}, bySKU(old.Goods)
	for i, g := range t.Goods {
		if was := had[g.SKU]; 10*g.Price < g.ListPrice && (g.Price != was.Price || g.ListPrice != was.ListPrice) {
			warnings = append(warnings, problem.New(problem.Invalid, "low_price", "is under a tenth of the list price").At(goodsPath(i, "price")))
		}
	}
	return warnings
}
