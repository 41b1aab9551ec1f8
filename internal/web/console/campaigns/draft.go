package campaigns

import (
	"maps"
	"net/url"
	"slices"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// draft holds a campaign's terms as its form has them: a value for each row of promotion.Table and promotion.GoodsTable.
type draft struct {
	terms values
	goods []values
}

type values map[string]value

// value is the value of one field. A price includes its currency, since 9.90 CNY and 9.90 USD must not merge as equal.
type value struct {
	promotion.Value
	currency string
}

func (v values) sku() string { return v["sku"].Text }

// asks reports whether the form has an input for a field. The kind and the platform sale are chosen before the form opens.
func (v values) asks(f promotion.Field) bool {
	chosen := f.Type == promotion.KindField || f.Type == promotion.ReferenceField
	return !chosen && f.In(promotion.Kind(v["kind"].Text)) && (!f.FromPlatformSale || v["platform_sale_id"].Number == 0)
}

func textValue(text string) value { return value{Value: promotion.Value{Text: text}} }

func priceValue(minor int64, currencyCode string) value {
	if minor == 0 {
		return value{}
	}
	return value{promotion.Value{Number: minor}, currencyCode}
}

func draftOf(t promotion.Terms) draft {
	d := draft{terms: values{}}
	for _, f := range promotion.Table() {
		v := f.Get(&t)
		v.Text = page.UnixLines(v.Text)
		d.terms[f.Name] = value{Value: v}
	}
	for _, g := range t.Goods {
		line := values{
			"sku": textValue(g.SKU), "name": textValue(g.Name), "quota": {Value: promotion.Value{Number: g.Quota}},
			"price": priceValue(g.Price, t.Currency), "list_price": {},
		}
		if g.ListPrice != g.Price {
			line["list_price"] = priceValue(g.ListPrice, t.Currency)
		}
		d.goods = append(d.goods, line)
	}
	return d
}

func (d draft) equal(other draft) bool {
	return maps.Equal(d.terms, other.terms) && slices.EqualFunc(d.goods, other.goods, maps.Equal)
}

// defaultOf returns the default of a derived field, which depends on the kind and the time to pay.
func (d draft) defaultOf(f promotion.Field) value {
	return value{Value: f.DefaultIn(&promotion.Terms{Kind: promotion.Kind(d.terms["kind"].Text), PayTimeoutSeconds: d.terms["pay_timeout_seconds"].Number})}
}

// editFrom returns the edit that turns old into d. For a new campaign, old is empty.
func (d draft) editFrom(old draft) promotion.Fields {
	edit := promotion.Fields{Goods: []promotion.GoodsFields{}}
	for _, f := range promotion.Table() {
		v, given := d.terms[f.Name]
		leftBlank := v.Number == 0 && (f.Name == "starts_at" || f.Name == "ends_at") // The service then applies its default, or refuses.
		if was, had := old.terms[f.Name]; given && (!had || v != was) && !leftBlank {
			f.Set(&edit, v.Value)
		}
	}
	for _, line := range d.goods {
		g := promotion.GoodsFields{SKU: line.sku(), Name: line["name"].Text, Price: line["price"].Number, Quota: line["quota"].Number}
		g.Unlimited = g.Quota == 0
		if list := line["list_price"].Number; list != 0 {
			g.ListPrice = &list
		}
		edit.Goods = append(edit.Goods, g)
	}
	return edit
}

// inputs returns the values of the campaign form. inDoubt means that two edits clash over the zone or the currency.
// Each time and price then states its own.
func (d draft) inputs(inDoubt bool) url.Values {
	all := url.Values{}
	for _, f := range promotion.Table() {
		maps.Copy(all, d.input(f.Name, f, d.terms[f.Name], inDoubt))
	}
	for i, line := range d.goods {
		maps.Copy(all, d.lineInputs(i, line, inDoubt))
	}
	return all
}

func (d draft) lineInputs(i int, line values, inDoubt bool) url.Values {
	all := url.Values{}
	for _, f := range promotion.GoodsTable() {
		maps.Copy(all, d.input(goodsInput(i, f.Name), f, line[f.Name], inDoubt))
	}
	if line == nil {
		all.Set(goodsInput(i, "unlimited"), "")
	}
	return all
}

func (d draft) input(name string, f promotion.Field, v value, inDoubt bool) url.Values {
	in := url.Values{name: {v.Text}}
	switch zone, at := d.terms["time_zone"].Text, instant.Time(v.Number); {
	case f.Name == "quota":
		return quotaInputs(name, v.Number)
	case f.Type == promotion.SecondsField && f.Derived() && v.Number == 0: // A blank would mean the default.
		return url.Values{name: {"0"}, name + ".unit": {"seconds"}}
	case f.Type == promotion.SecondsField:
		page.SetSeconds(in, name, v.Number)
	case v.Number == 0:
	case f.Type == promotion.TimeField && inDoubt:
		in.Set(name, at.Std().In(page.Location(zone)).Format("2006-01-02 15:04:05.999 -07:00"))
	case f.Type == promotion.TimeField:
		in.Set(name, parse.FormatTime(at, page.Location(zone)))
	case f.Type == promotion.PriceField && (inDoubt || v.currency != d.terms["currency"].Text):
		in.Set(name, parse.FormatPrice(v.Number, v.currency)+" "+v.currency)
	case f.Type == promotion.PriceField:
		in.Set(name, parse.FormatPrice(v.Number, v.currency))
	default:
		in.Set(name, page.Optional(v.Number))
	}
	return in
}

func (d draft) goodsBySKU() map[string]values {
	goods := make(map[string]values, len(d.goods))
	for _, line := range d.goods {
		goods[line.sku()] = line
	}
	return goods
}

// merger applies my changes on top of someone else's. It goes field by field, and for the goods by SKU and column.
type merger struct {
	draft
	// state is the campaign's state now.
	state   promotion.State
	inDoubt bool
	clashes []page.Clash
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
	was, my, their, seen := base.goodsBySKU(), mine.goodsBySKU(), theirs.goodsBySKU(), map[string]bool{}
	for _, line := range slices.Concat(theirs.goods, mine.goods) {
		if sku := line.sku(); !seen[sku] {
			seen[sku] = true
			m.line(sku, was[sku], my[sku], their[sku])
		}
	}
	return m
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
		merged = values{}
		for _, f := range promotion.GoodsTable() {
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
