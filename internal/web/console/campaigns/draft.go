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

// draft holds a campaign's terms as its form has them: a value for each row of promotion.Table, and for each of the lineFields of each SKU.
type draft struct {
	terms values
	// sizes are the team sizes of the tiers after the first.
	sizes []int64
	goods []values
}

type values map[string]value

// value is the value of one field. A price includes its currency, since 9.90 CNY and 9.90 USD must not merge as equal.
// A blank price has none, and so differs from a price of 0.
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
	return value{promotion.Value{Number: minor}, currencyCode}
}

func optionalPrice(minor *int64, currencyCode string) value {
	if minor == nil {
		return value{}
	}
	return priceValue(*minor, currencyCode)
}

// price returns nil for a blank price.
func (v value) price() *int64 {
	if v.currency == "" {
		return nil
	}
	return &v.Number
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
			"price": priceValue(g.Price, t.Currency), "list_price": priceValue(g.ListPrice, t.Currency), "leader_price": optionalPrice(g.LeaderPrice, t.Currency),
		}
		d.sizes = nil // Every SKU has the same.
		for n, tier := range g.Tiers {
			d.sizes = append(d.sizes, tier.TeamSize)
			line[tierInput(n, "price")], line[tierInput(n, "leader_price")] = priceValue(tier.Price, t.Currency), optionalPrice(tier.LeaderPrice, t.Currency)
		}
		d.goods = append(d.goods, line)
	}
	return d
}

func (d draft) equal(other draft) bool {
	return maps.Equal(d.terms, other.terms) && slices.Equal(d.sizes, other.sizes) && slices.EqualFunc(d.goods, other.goods, maps.Equal)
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
		g.Unlimited, g.LeaderPrice = g.Quota == 0, line["leader_price"].price()
		for n, size := range d.sizes {
			g.Tiers = append(g.Tiers, promotion.Tier{TeamSize: size, Price: line[tierInput(n, "price")].Number, LeaderPrice: line[tierInput(n, "leader_price")].price()})
		}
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
	all := d.tierInputs(d, len(d.sizes), inDoubt)
	for _, f := range promotion.Table() {
		maps.Copy(all, d.input(f.Name, f, d.terms[f.Name], inDoubt))
	}
	for i, line := range d.goods {
		maps.Copy(all, d.lineInputs(i, line, inDoubt))
	}
	return all
}

// lineInputs returns the values of a line of goods, without its further tiers.
func (d draft) lineInputs(i int, line values, inDoubt bool) url.Values {
	all := url.Values{}
	for _, f := range lineFields(0) {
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
	case f.Type == promotion.FlagField:
		in.Set(name, page.FlagChoices()[v.Number])
	case v.Number == 0 && v.currency == "":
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
