package campaigns

import (
	"maps"
	"slices"

	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// merger applies my changes on top of someone else's. It goes field by field, and for the goods by SKU and column.
type merger struct {
	draft
	// state is the campaign's state now.
	state   promotion.State
	inDoubt bool
	// tiersApart is set if the two sides' tiers cannot be merged price by price. The form then has theirs.
	tiersApart bool
	clashes    []page.Clash
	// dropped holds my changes that the state no longer allows.
	dropped []page.Clash
}

func merge(base, mine, theirs draft, state promotion.State) *merger {
	m := &merger{draft: draft{terms: values{}}, state: state}
	for _, name := range []string{"time_zone", "currency"} { // Times and prices are written in these, so they are merged first.
		var both bool
		m.terms[name], both = page.Merge(base.terms[name], mine.terms[name], theirs.terms[name])
		if state != promotion.Scheduled {
			m.terms[name], both = theirs.terms[name], false
		}
		m.inDoubt = m.inDoubt || both
	}
	for _, f := range promotion.Table() {
		m.terms[f.Name] = m.value("", f.Name, f, base.terms, mine.terms, theirs.terms)
	}
	m.mergeSizes(base, mine, theirs)
	was, my, their := base.withSizes(m.sizes).goodsBySKU(), mine.withSizes(m.sizes).goodsBySKU(), theirs.withSizes(m.sizes).goodsBySKU()
	seen := map[string]bool{}
	for _, line := range slices.Concat(theirs.goods, mine.goods) {
		if sku := line.sku(); !seen[sku] {
			seen[sku] = true
			m.line(sku, was[sku], my[sku], their[sku])
		}
	}
	if m.tiersApart {
		count := max(len(mine.sizes), len(theirs.sizes))
		c := page.Clash{Field: "tiers", Mine: m.tierInputs(mine, count, m.inDoubt), Theirs: m.tierInputs(theirs, count, m.inDoubt)}
		if state == promotion.Scheduled {
			m.clashes = append(m.clashes, c)
		} else {
			m.dropped = append(m.dropped, c)
		}
	}
	return m
}

// mergeSizes merges the tiers' sizes. A tier is known by its size, as a line of goods is by its SKU.
func (m *merger) mergeSizes(base, mine, theirs draft) {
	m.sizes = theirs.sizes
	switch {
	case slices.Equal(mine.sizes, theirs.sizes):
	case slices.Equal(mine.sizes, base.sizes):
		m.tiersApart = mine.repricesTierNotIn(theirs.sizes, base)
	case slices.Equal(theirs.sizes, base.sizes) && m.state == promotion.Scheduled && !theirs.repricesTierNotIn(mine.sizes, base):
		m.sizes = mine.sizes
	default:
		m.tiersApart = true
	}
}

// repricesTierNotIn reports whether d, which has the sizes of base, has changed a price in a tier that the other side has removed.
func (d draft) repricesTierNotIn(kept []int64, base draft) bool {
	removed := slices.DeleteFunc(slices.Clone(d.sizes), func(size int64) bool { return slices.Contains(kept, size) })
	had, prices := base.withSizes(removed).goodsBySKU(), lineFields(len(removed))[len(lineFields(0)):]
	return slices.ContainsFunc(d.withSizes(removed).goods, func(line values) bool {
		was := had[line.sku()]
		return was != nil && slices.ContainsFunc(prices, func(f promotion.Field) bool { return line[f.Name] != was[f.Name] })
	})
}

// withSizes returns the draft with other tiers. Each has the prices that d has for its size, or blanks.
func (d draft) withSizes(sizes []int64) draft {
	if slices.Equal(d.sizes, sizes) {
		return d
	}
	next := draft{terms: d.terms, sizes: sizes}
	for _, line := range d.goods {
		moved := values{}
		for _, f := range lineFields(0) {
			moved[f.Name] = line[f.Name]
		}
		for n, size := range sizes {
			for _, f := range tierPrices() {
				moved[tierInput(n, f.Name)] = line[tierInput(slices.Index(d.sizes, size), f.Name)]
			}
		}
		next.goods = append(next.goods, moved)
	}
	return next
}

func (m *merger) value(sku, input string, f promotion.Field, base, mine, theirs values) value {
	merged, both := page.Merge(base[f.Name], mine[f.Name], theirs[f.Name])
	if merged == theirs[f.Name] && !both {
		return merged
	}
	c := page.Clash{SKU: sku, Field: input, Mine: m.input(input, f, mine[f.Name], m.inDoubt), Theirs: m.input(input, f, theirs[f.Name], m.inDoubt)}
	if !slices.Contains(f.Editable, m.state) {
		m.dropped = append(m.dropped, c)
		return theirs[f.Name]
	}
	if both {
		m.clashes = append(m.clashes, c)
	}
	return merged
}

// line merges one SKU. A side that does not have the SKU is nil.
func (m *merger) line(sku string, base, mine, theirs values) {
	i, merged := len(m.goods), theirs
	whole := func() page.Clash {
		return page.Clash{SKU: sku, Field: "goods", Mine: m.lineInputs(i, mine, m.inDoubt), Theirs: m.lineInputs(i, theirs, m.inDoubt)}
	}
	switch {
	case mine != nil && theirs != nil:
		fields := lineFields(len(m.sizes))
		if m.tiersApart {
			fields = lineFields(0)
		}
		merged = maps.Clone(theirs)
		for _, f := range fields {
			merged[f.Name] = m.value(sku, goodsInput(i, f.Name), f, base, mine, theirs)
		}
	case maps.Equal(mine, base):
	case m.state != promotion.Scheduled:
		m.dropped = append(m.dropped, whole())
	case maps.Equal(theirs, base):
		merged = mine
	default: // One side has removed the SKU, and the other has changed it.
		m.clashes = append(m.clashes, whole())
		if theirs == nil {
			merged = mine
		}
	}
	if merged != nil {
		m.goods = append(m.goods, merged)
	}
}
