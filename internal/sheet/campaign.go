package sheet

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// campaign is the list of entries that belong to one campaign.
type campaign []*entry

// group sorts entries into campaigns: by id, or else by merchant, name and window.
func (t *table) group(entries []*entry, merchantID string) (all []campaign) {
	// A row that someone adds to an export needs no id. It joins the campaign with the same merchant, name and window.
	ids := map[identity]int64{}
	const several = -1
	for _, e := range entries {
		if key := e.identity(merchantID); e.id != nil && e.Name != nil {
			if id := ids[key]; id == 0 || id == *e.id {
				ids[key] = *e.id
			} else {
				ids[key] = several
			}
		}
	}

	type key struct {
		id int64
		identity
		nameless int // the row, if it has no name: such rows are not known to be one campaign
	}
	places, place := map[key]int{}, 0
	for i, e := range entries {
		if i == 0 || !e.continues() {
			own := e.identity(merchantID)
			k := key{id: cmp.Or(orZero(e.id), ids[own])}
			if k.id == several {
				t.reject(e, colID, problem.Value("is required, as several campaigns have this name and window"))
			}
			if k.id == 0 {
				k.identity = own
			}
			if k.id == 0 && e.Name == nil {
				k.nameless = e.number
			}
			if k.id == 0 && i > 0 && !e.filled(colStart) && entries[i-1].filled(colStart) && own.name == orZero(entries[i-1].Name) {
				t.reject(e, colStart, problem.Value("is empty, which could mean now or as in the row above: fill it in"))
			}
			var seen bool
			place, seen = places[k]
			if !seen {
				place, places[k], all = len(all), len(all), append(all, nil)
			}
		}
		all[place] = append(all[place], e)
	}
	t.checkSplits(all, merchantID)
	return all
}

// refused reports whether the campaign has a refused cell in any of the columns.
func (c campaign) refused(cols ...column) bool {
	return slices.ContainsFunc(c, func(e *entry) bool {
		return slices.ContainsFunc(e.refused, func(col column) bool { return slices.Contains(cols, col) })
	})
}

// hasGoods reports whether to read goods from the campaign's rows. If the kind may have no
// goods, that depends on whether any cell of the goods is filled.
func (c campaign) hasGoods(kind promotion.Kind, edit promotion.Edit) bool {
	unknown := edit.ID == 0 && edit.PlatformSaleID != nil // the platform sale decides the kind
	return kind.Sells() && !unknown || slices.ContainsFunc(c, func(e *entry) bool { return slices.ContainsFunc(goodsColumns, e.filled) })
}

// currency returns the currency that a campaign's rows name, or else the one that it has or would get.
func (c campaign) currency(stored map[int64]*promotion.Promotion) string {
	code := columns[colCurrency].Default.Text
	for _, e := range c {
		if e.Currency != nil {
			return *e.Currency
		}
		if old := stored[orZero(e.id)]; old != nil {
			code = old.Currency
		}
	}
	return code
}

// shows reports whether a time that was read from a campaign's date cell is the stored time, as the cell's format rounds it.
func (c campaign) shows(col column, stored, read int64) bool {
	return slices.ContainsFunc(c, func(e *entry) bool {
		return e.cells[col].Form != tabular.Typed && time.UnixMilli(stored).Round(e.cells[col].Format.Precision()).UnixMilli() == read
	})
}

// source records a campaign's row numbers, so that a refusal can point at a cell after the rows have been freed.
type source struct {
	goods    []int   // the row of each SKU
	values   []int32 // by column, the first row that has a value
	currency string
	tiers    []tier

	// These are set only if the campaign has opened, and has not finished.
	missingSKU     string // a SKU that has no row
	cutsTeamsShort bool   // the end is earlier, in a kind that has teams
}

func (c campaign) source(currencyCode string, tiers []tier) *source {
	s := &source{values: make([]int32, len(columns)), currency: currencyCode, tiers: tiers}
	for _, e := range c {
		s.goods = append(s.goods, e.number)
	}
	for col := range column(len(columns)) {
		s.values[col] = int32(c[max(slices.IndexFunc(c, func(e *entry) bool { return e.filled(col) }), 0)].number)
	}
	return s
}

// commonValue returns the value that a campaign's rows have in a column, or nil if all are empty. It refuses a row that differs.
func commonValue[T comparable](t *table, c campaign, col column, of func(*entry) *T) (value *T) {
	var first int
	for _, e := range c {
		if own := of(e); value == nil {
			value, first = own, e.number
		} else if own != nil && *own != *value {
			t.reject(e, col, problem.Value("differs from row %d, which is the same campaign", first))
		}
	}
	return value
}

// edit turns a campaign's rows into an edit. stored holds the campaigns whose ids are in the sheet.
func (v *cellReader) edit(c campaign, stored map[int64]*promotion.Promotion, defaults promotion.Fields) (promotion.Edit, *source) {
	t := v.table
	edit := promotion.Edit{
		Row:     c[0].number,
		ID:      orZero(commonValue(t, c, colID, func(e *entry) *int64 { return e.id })),
		Version: orZero(commonValue(t, c, colVersion, func(e *entry) *int64 { return e.version })),
	}
	old := stored[edit.ID]
	if edit.ID == 0 {
		edit.Fields, old = defaults, &promotion.Promotion{Terms: promotion.Defaults(promotion.GroupBuy)}
	}
	edit.UTCOffset = c[0].UTCOffset
	for _, col := range termColumns {
		f := columns[col]
		value := commonValue(t, c, col, func(e *entry) *promotion.Value {
			if value, given := f.Given(&e.Fields); given {
				return &value
			}
			return nil
		})
		hasDefault := f.Derived() || f.Default != promotion.Value{} || col == colStart
		if value == nil && t.has(col) && edit.ID != 0 && !f.Required && !hasDefault && f.Editable != nil { // an empty cell clears the field
			value = &promotion.Value{}
		}
		if value != nil && old != nil {
			keepIfEquivalent(&value.Text, f.Get(&old.Terms).Text)
			if was := f.Get(&old.Terms); f.Type == promotion.TimeField && c.shows(col, was.Number, value.Number) {
				value = &was
			}
			f.Set(&edit.Fields, *value)
		}
	}
	edit.ZoneAssumed = t.isExport() && orZero(edit.TimeZone) == "UTC" // an export writes UTC even if nobody chose it
	if old == nil {                                                   // no campaign has this id, and saving will refuse it
		return edit, c.source("", nil)
	}
	currencyCode := c.currency(stored)
	var tiers []tier
	if t.has(colSKU) && !c.refused(colCurrency) && c.hasGoods(cmp.Or(orZero(edit.Kind), old.Kind), edit) {
		tiers = v.tiers(c, old.Goods)
		edit.Goods = v.goods(c, old.Goods, tiers, currencyCode)
	}
	from, removed := c.source(currencyCode, tiers), v.checkAgainstStored(c, edit, old)
	if old.State == promotion.Selling || old.State == promotion.Paused {
		from.missingSKU = cmp.Or(removed...)
		from.cutsTeamsShort = old.Kind.HasTeams() && edit.EndsAt != nil && *edit.EndsAt < old.EndsAt
	}
	return edit, from
}

// goods reads one SKU from each of a campaign's entries, and sorts the entries into the order of the
// result. If the sheet lacks a column, each SKU keeps its stored value.
func (v *cellReader) goods(c campaign, old []promotion.Goods, tiers []tier, currencyCode string) []promotion.GoodsFields {
	places := make(map[string]int, len(old))
	for i, g := range old {
		if _, taken := places[normalized(g.SKU)]; !taken {
			places[normalized(g.SKU)] = i
		}
		places[g.SKU] = i
	}
	place := func(e *entry) int {
		sku, _ := v.text(e.cells[colSKU]) // any error is reported below
		if i, had := places[sku]; had {
			return i
		} else if i, had := places[normalized(sku)]; had {
			return i
		}
		return len(old)
	}
	// Keep the stored order of the SKUs, so that sorting a sheet does not count as an edit.
	slices.SortStableFunc(c, func(a, b *entry) int { return cmp.Compare(place(a), place(b)) })

	all := make([]promotion.GoodsFields, len(c))
	for i, e := range c {
		g := &all[i]
		g.SKU = orZero(read(v, e, colSKU, v.identifier))
		var had *promotion.Goods
		if at := place(e); at < len(old) {
			had = &old[at]
			*g = promotion.GoodsFields{SKU: had.SKU, Name: had.Name, Price: had.Price, ListPrice: &had.ListPrice, LeaderPrice: had.LeaderPrice, Tiers: had.Tiers}
		} else {
			g.Taken = orZero(read(v, e, colTaken, v.count)) // saving refuses any value but 0
		}
		if was := g.Name; v.has(colGoodsName) {
			g.Name = orZero(read(v, e, colGoodsName, v.displayText))
			keepIfEquivalent(&g.Name, was)
		}
		g.Price = v.requiredPrice(e, colPrice, g.Price, currencyCode)
		g.LeaderPrice = v.leaderPrice(e, colLeaderPrice, g.LeaderPrice, currencyCode)
		g.Tiers = v.tierPrices(e, tiers, g.Tiers, currencyCode)
		if v.has(colListPrice) {
			g.ListPrice = v.readPrice(e, colListPrice, currencyCode)
		}
		if quota := read(v, e, colQuota, func(c cell) (int64, error) { return v.quota(c, had) }); quota != nil {
			g.Quota, g.Unlimited = *quota, *quota == 0
		}
	}
	return all
}

// readPrice returns the price in an entry's cell, or nil if it is empty or refused.
func (v *cellReader) readPrice(e *entry, col column, currencyCode string) *int64 {
	if format := e.cells[col].Format; format != nil && format.ReadersSign && currencyCode != "USD" {
		v.warnOnce(e.number, col, warning("shown_otherwise", "is shown with the sign of whatever country the file is opened in, such as $, but is read as %s", currencyCode))
	}
	return read(v, e, col, func(c cell) (int64, error) { return v.price(c, col, currencyCode) })
}

// requiredPrice refuses an empty cell. If the sheet lacks the column, it returns had, which is 0 for a new price.
func (v *cellReader) requiredPrice(e *entry, col column, had int64, currencyCode string) int64 {
	if e.filled(col) {
		return orZero(v.readPrice(e, col, currencyCode))
	}
	if v.has(col) || had == 0 {
		v.reject(e, col, problem.Value("is required"))
	}
	return had
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// normalized removes the differences that a spreadsheet may not preserve: kinds of space, ways to store an accent,
// kinds of line break, and control characters, which XML cannot hold.
func normalized(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' || r == '\ufffe' || r == '\uffff' {
			return unicode.ReplacementChar
		}
		return r
	}, lineBreaks.Replace(asTyped(text)))
}

// keepIfEquivalent puts the old text back if the new one differs only in ways that a spreadsheet may have caused.
func keepIfEquivalent(text *string, old string) {
	if *text != old && normalized(*text) == normalized(old) {
		*text = old
	}
}
