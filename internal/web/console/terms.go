package console

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/promotion"
)

// inputsOf fills the campaign form in.
func inputsOf(t promotion.Terms) url.Values {
	in, zone := url.Values{}, location(t.TimeZone)
	for _, f := range promotion.Table() {
		switch value := f.Get(&t); f.Type {
		case promotion.TimeField:
			in.Set(f.Name, parse.FormatTime(instant.Time(value.Number), zone))
		case promotion.SecondsField:
			setSeconds(in, f.Name, value.Number)
		case promotion.CountField:
			in.Set(f.Name, optional(value.Number))
		case promotion.LongTextField:
			in.Set(f.Name, unixLines(value.Text))
		default:
			in.Set(f.Name, value.Text)
		}
	}
	for i, g := range t.Goods {
		in.Set(goodsInput(i, "sku"), g.SKU)
		in.Set(goodsInput(i, "name"), g.Name)
		in.Set(goodsInput(i, "price"), parse.FormatPrice(g.Price, t.Currency))
		in.Set(goodsInput(i, "list_price"), "")
		if g.ListPrice != g.Price {
			in.Set(goodsInput(i, "list_price"), parse.FormatPrice(g.ListPrice, t.Currency))
		}
		in.Set(goodsInput(i, "quota"), optional(g.Quota))
	}
	return in
}

// unixLines undoes what a browser does to the line ends of a text.
func unixLines(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// input returns one of the campaign form's. Once that has opened, what it would refuse is locked.
func (f *form) input(name string, about promotion.Field, opened bool) field {
	in := f.Field(name)
	in.Example = f.Lang.t(about.None)
	switch about.Type {
	case promotion.LongTextField:
		in.Kind = "textarea"
	case promotion.ZoneField:
		in.Kind = "zone"
	case promotion.TimeField:
		in.Kind, in.Example = "time", f.Lang.t("YYYY-MM-DD hh:mm")
	case promotion.CountField:
		in.Kind = "numeric"
	case promotion.SecondsField:
		in = f.withUnits(in)
	case promotion.PriceField:
		in.Kind, in.Example = "decimal", cmp.Or(in.Example, "9.90")
	}
	in.Hint, in.Locked = f.Lang.t(about.Hint), opened && !slices.Contains(about.Editable, promotion.Selling)
	return in
}

// goodsCount counts the form's lines of goods.
func (f *form) goodsCount() (n int) {
	for f.Has(goodsInput(n, "sku")) {
		n++
	}
	return n
}

// dropBlankLines closes the gaps among the goods, so that a refusal's index is its line's.
func (f *form) dropBlankLines() {
	kept, columns := 0, promotion.GoodsTable()
	for i := range f.goodsCount() {
		blank := !slices.ContainsFunc(columns, func(c promotion.Field) bool { return !f.blank(goodsInput(i, c.Name)) })
		for _, c := range columns {
			value := f.Get(goodsInput(i, c.Name))
			f.Del(goodsInput(i, c.Name))
			if !blank {
				f.Set(goodsInput(kept, c.Name), value)
			}
		}
		if !blank {
			kept++
		}
	}
}

// term reads one input of the campaign form, and reports whether it gives a value.
func (f *form) term(about promotion.Field, zone *time.Location) (value promotion.Value, given bool) {
	switch name := about.Name; about.Type {
	case promotion.IDField:
		return promotion.Value{Text: strings.TrimSpace(f.Get(name))}, f.Has(name)
	case promotion.LongTextField:
		f.Set(name, unixLines(f.Get(name)))
		value.Text = f.Get(name)
	case promotion.CurrencyField:
		value.Text = strings.ToUpper(strings.TrimSpace(f.Get(name)))
	case promotion.ZoneField:
		return promotion.Value{Text: zone.String()}, zone != nil
	case promotion.TimeField:
		if zone == nil {
			return value, false
		}
		readTime := parse.Time
		if name == "ends_at" {
			readTime = parse.End
		}
		value.Number = int64(read(f, name, func(s string) (instant.Time, error) { return readTime(s, zone) }))
		return value, value.Number != 0
	case promotion.CountField:
		value.Number = read(f, name, parse.Count)
	case promotion.SecondsField:
		value.Number = f.seconds(name)
	default:
		value.Text = f.Get(name)
	}
	return value, true
}

// terms reads the campaign form, and notes what cannot be read. old is what it replaces.
func (f *form) terms(old promotion.Promotion) promotion.Fields {
	f.dropBlankLines()
	t, zone := promotion.Fields{Goods: []promotion.GoodsFields{}}, read(f, "time_zone", parse.Zone)
	for _, about := range promotion.Table() {
		fixed := about.Editable == nil // so only some forms have it
		if about.Required && !fixed {
			f.require(about.Name)
		}
		if value, given := f.term(about, zone); given && (old.ID == 0 || !fixed) {
			about.Set(&t, value)
		}
	}
	if f.Get("time_zone") == old.TimeZone { // however it is spelled
		t.TimeZone = nil
	}

	if !currency.IsValid(*t.Currency) {
		f.causes.Add(problem.Field("currency", "must be an ISO 4217 code, such as CNY"))
		return t // as no price can be read
	}
	price := func(s string) (int64, error) { return parse.Price(s, cmp.Or(*t.Currency, "CNY")) }
	had := map[string]bool{}
	for _, g := range old.Goods {
		had[g.SKU] = true
	}
	for i := range f.goodsCount() {
		f.require(goodsInput(i, "sku"), goodsInput(i, "price"))
		g := promotion.GoodsFields{
			SKU: f.Get(goodsInput(i, "sku")), Name: f.Get(goodsInput(i, "name")),
			Price: read(f, goodsInput(i, "price"), price), Quota: read(f, goodsInput(i, "quota"), parse.Count),
		}
		if !had[g.SKU] { // a space that was pasted along would make another SKU
			g.SKU = strings.TrimSpace(g.SKU)
		}
		if list := goodsInput(i, "list_price"); !f.blank(list) {
			g.ListPrice = new(read(f, list, price))
		}
		t.Goods = append(t.Goods, g)
	}
	return t
}

// rebase carries what was typed over base onto the campaign as it is now, so
// that saving again undoes nothing of the other person's but where both wrote.
func rebase(typed, base, present url.Values) url.Values {
	// Inputs that make sense only together go together.
	group := func(name string) string {
		name, _, _ = strings.Cut(name, ".")
		name, _, _ = strings.Cut(name, "[")
		if base.Get("time_zone") != present.Get("time_zone") || base.Get("time_zone") != typed.Get("time_zone") {
			return strings.NewReplacer("starts_at", "time_zone", "ends_at", "time_zone").Replace(name)
		}
		return name
	}
	mine := map[string]bool{}
	for _, values := range []url.Values{typed, base} {
		for name := range values {
			if typed.Get(name) != base.Get(name) && name != "merchant_id" {
				mine[group(name)] = true
			}
		}
	}
	merged := maps.Clone(present)
	maps.DeleteFunc(merged, func(name string, _ []string) bool { return mine[group(name)] })
	for name, value := range typed {
		if mine[group(name)] {
			merged[name] = value
		}
	}
	return merged
}
