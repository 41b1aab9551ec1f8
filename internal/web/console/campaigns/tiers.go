package campaigns

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// Every SKU has the same sizes of tiers, so the form asks for each size once, as in tiers[0].team_size.
// The prices are each SKU's, as in goods[3].tiers[0].price. The form has inputs only for the tiers that are in use.

func tierInput(n int, name string) string { return fmt.Sprintf("tiers[%d].%s", n, name) }

func sizeInput(n int) string { return tierInput(n, "team_size") }

// tierPrices returns the fields of a tier that are each SKU's own.
func tierPrices() []promotion.Field {
	return slices.DeleteFunc(promotion.TierTable(), func(f promotion.Field) bool { return f.Type != promotion.PriceField })
}

// tierPriceFields returns the tierPrices as fields of a line of goods.
func tierPriceFields(n int) []promotion.Field {
	all := tierPrices()
	for i, f := range all {
		all[i].Name = tierInput(n, f.Name)
	}
	return all
}

// tierCount counts the form's tiers after the first.
func (f form) tierCount() (n int) {
	for n < promotion.MaxTiers && f.Has(sizeInput(n)) {
		n++
	}
	return n
}

// inputsOfTier names all the inputs of a tier.
func (f form) inputsOfTier(n int) []string {
	names := []string{sizeInput(n)}
	for i := range f.goodsCount() {
		for _, about := range tierPriceFields(n) {
			names = append(names, goodsInput(i, about.Name))
		}
	}
	return names
}

// addOrRemoveTier obeys the button that adds a tier or removes one, and reports whether either was pressed.
func (f form) addOrRemoveTier() bool {
	if f.Has("add_tier") {
		f.addTier()
	} else if n := page.Integer(f.Get("remove_tier")); f.Has("remove_tier") && n >= 0 && n < int64(f.tierCount()) {
		f.removeTier(int(n))
	}
	return f.Has("add_tier") || f.Has("remove_tier")
}

// addTier gives each SKU its price in the tier before, so that only the prices that fall need to be typed.
func (f form) addTier() {
	n, before := f.tierCount(), "price"
	if n > 0 {
		before = tierInput(n-1, "price")
	}
	f.Set(sizeInput(n), "")
	for i := range f.goodsCount() {
		f.Set(goodsInput(i, tierInput(n, "price")), f.Get(goodsInput(i, before)))
	}
}

// removeTier moves the later tiers up.
func (f form) removeTier(n int) {
	last := f.tierCount() - 1
	for ; n < last; n++ {
		next := f.inputsOfTier(n + 1)
		for i, name := range f.inputsOfTier(n) {
			f.Set(name, f.Get(next[i]))
		}
	}
	for _, name := range f.inputsOfTier(last) {
		f.Del(name)
	}
}

// dropBlankTiers removes the tiers that have neither a size nor a price.
func (f form) dropBlankTiers() {
	for n := f.tierCount() - 1; n >= 0; n-- {
		if !slices.ContainsFunc(f.inputsOfTier(n), func(name string) bool { return !f.Blank(name) }) {
			f.removeTier(n)
		}
	}
}

// sizes reads the sizes of the tiers, and requires each SKU's price in them.
func (f form) sizes() (all []int64) {
	for n := range f.tierCount() {
		f.Require(sizeInput(n))
		all = append(all, page.Read(f.Form, sizeInput(n), parse.Count))
		for i := range f.goodsCount() {
			f.Require(goodsInput(i, tierInput(n, "price")))
		}
	}
	return all
}

// atTierInput moves the refusal of a SKU's tiers, or of a size of theirs, to the input that all the SKUs share.
func atTierInput(c problem.Cause) problem.Cause {
	if _, name, _ := strings.Cut(c.Field, "."); name == "tiers" || strings.HasSuffix(name, ".team_size") {
		return c.At(name)
	}
	return c
}

// tierInputs returns the values that a side gives to count tiers, in the lines of d. They are blank where the side lacks the tier or the SKU.
func (d draft) tierInputs(side draft, count int, inDoubt bool) url.Values {
	all, lines := url.Values{}, side.goodsBySKU()
	for n := range count {
		all.Set(sizeInput(n), "")
		if n < len(side.sizes) {
			all.Set(sizeInput(n), page.Optional(side.sizes[n]))
		}
		for _, f := range tierPriceFields(n) {
			for i, line := range d.goods {
				maps.Copy(all, d.input(goodsInput(i, f.Name), f, lines[line.sku()][f.Name], inDoubt))
			}
		}
	}
	return all
}

// sizeInputs returns the inputs of the tiers' sizes. One that has just been added gets the focus.
func (f form) sizeInputs(frozen url.Values) []page.Field {
	all := make([]page.Field, f.tierCount())
	for n := range all {
		all[n] = f.input(sizeInput(n), promotion.TierTable()[0], frozen)
		all[n].Focused = f.Has("add_tier") && n == len(all)-1
	}
	return all
}

// RoomForTier reports whether the campaign can have another tier.
func (e editor) RoomForTier() bool { return len(e.Sizes) < promotion.MaxTiers }

// tierLine is the inputs of one SKU in one tier. Number counts the first tier as 1.
type tierLine struct {
	Number int
	Size   page.Field
	Inputs []page.Field
}

func (f form) tierLines(line int, sizes []page.Field, frozen url.Values) (all []tierLine) {
	for n, size := range sizes {
		tier := tierLine{Number: n + 2, Size: size}
		for _, about := range tierPriceFields(n) {
			tier.Inputs = append(tier.Inputs, f.input(goodsInput(line, about.Name), about, frozen))
		}
		all = append(all, tier)
	}
	return all
}

// offer is a SKU's prices, as pages show them.
type offer struct {
	Currency string
	Tiers    []promotion.Tier
}

func offerOf(t promotion.Terms, g promotion.Goods) offer {
	return offer{t.Currency, g.AllTiers(t.TeamSize)}
}

// Plain reports whether the SKU has only one price.
func (o offer) Plain() bool { return len(o.Tiers) == 1 && o.Tiers[0].LeaderPrice == nil }
