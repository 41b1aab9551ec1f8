package console

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/bojanz/currency"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/promotion"
)

// inputsOf fills the campaign form in.
func inputsOf(t promotion.Terms) url.Values {
	in, zone := url.Values{}, location(t.TimeZone)
	for name, value := range map[string]string{
		"merchant_id": t.MerchantID, "name": t.Name, "title": t.Title, "description": unixLines(t.Description),
		"starts_at": sheet.FormatTime(t.StartsAt, zone), "ends_at": sheet.FormatTime(t.EndsAt, zone), "time_zone": t.TimeZone,
		"team_size": optional(t.TeamSize), "virtual_fill_min": optional(t.VirtualFillMin), "currency": t.Currency,
		"limit_per_order": optional(t.LimitPerOrder), "limit_per_buyer": optional(t.LimitPerBuyer),
	} {
		in.Set(name, value)
	}
	setSeconds(in, "team_ttl_seconds", t.TeamTTLSeconds)
	setSeconds(in, "pay_timeout_seconds", t.PayTimeoutSeconds)
	for i, g := range t.Goods {
		in.Set(goodsInput(i, "sku"), g.SKU)
		in.Set(goodsInput(i, "name"), g.Name)
		in.Set(goodsInput(i, "price"), sheet.FormatPrice(g.Price, t.Currency))
		in.Set(goodsInput(i, "list_price"), "")
		if g.ListPrice != g.Price {
			in.Set(goodsInput(i, "list_price"), sheet.FormatPrice(g.ListPrice, t.Currency))
		}
		in.Set(goodsInput(i, "quota"), optional(g.Quota))
	}
	return in
}

// unixLines undoes what a browser does to the line ends of a text.
func unixLines(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

func goodsColumns() []string { return []string{"sku", "name", "price", "list_price", "quota"} }

// goodsCount counts the form's lines of goods.
func (f *form) goodsCount() (n int) {
	for f.Has(goodsInput(n, "sku")) {
		n++
	}
	return n
}

// dropBlankLines closes the gaps among the goods, so that a refusal's index is its line's.
func (f *form) dropBlankLines() {
	kept := 0
	for i := range f.goodsCount() {
		blank := !slices.ContainsFunc(goodsColumns(), func(c string) bool { return !f.blank(goodsInput(i, c)) })
		for _, c := range goodsColumns() {
			value := f.Get(goodsInput(i, c))
			if f.Del(goodsInput(i, c)); !blank {
				f.Set(goodsInput(kept, c), value)
			}
		}
		if !blank {
			kept++
		}
	}
}

// terms reads the campaign form, and notes what cannot be read. old is what it replaces.
func (f *form) terms(old promotion.Terms) promotion.Fields {
	f.Set("description", unixLines(f.Get("description")))
	f.dropBlankLines()
	f.require("name", "ends_at", "time_zone", "team_size", "pay_timeout_seconds", "currency")
	count := func(name string) *int64 { return new(read(f, name, sheet.ParseCount)) }
	t := promotion.Fields{
		Name: new(f.Get("name")), Title: new(f.Get("title")), Description: new(f.Get("description")),
		TeamSize: count("team_size"), VirtualFillMin: count("virtual_fill_min"),
		LimitPerOrder: count("limit_per_order"), LimitPerBuyer: count("limit_per_buyer"),
		TeamTTLSeconds: new(f.seconds("team_ttl_seconds")), PayTimeoutSeconds: new(f.seconds("pay_timeout_seconds")),
		Currency: new(strings.ToUpper(strings.TrimSpace(f.Get("currency")))), Goods: []promotion.GoodsFields{},
	}
	if f.Has("merchant_id") && old.MerchantID == "" {
		t.MerchantID = new(strings.TrimSpace(f.Get("merchant_id")))
	}
	if zone := read(f, "time_zone", sheet.ParseZone); zone != nil {
		t.TimeZone = new(zone.String())
		if f.Get("time_zone") == old.TimeZone { // however it is spelled
			t.TimeZone = nil
		}
		t.EndsAt = new(read(f, "ends_at", func(s string) (instant.Time, error) { return sheet.ParseEnd(s, zone) }))
		if start := read(f, "starts_at", func(s string) (instant.Time, error) { return sheet.ParseTime(s, zone) }); start != 0 {
			t.StartsAt = &start
		}
	}

	if !currency.IsValid(*t.Currency) {
		f.causes.Add(problem.Field("currency", "must be an ISO 4217 code, such as CNY"))
		return t // as no price can be read
	}
	price := func(s string) (int64, error) { return sheet.ParsePrice(s, cmp.Or(*t.Currency, "CNY")) }
	had := map[string]bool{}
	for _, g := range old.Goods {
		had[g.SKU] = true
	}
	for i := range f.goodsCount() {
		f.require(goodsInput(i, "sku"), goodsInput(i, "price"))
		g := promotion.GoodsFields{
			SKU: f.Get(goodsInput(i, "sku")), Name: f.Get(goodsInput(i, "name")),
			Price: read(f, goodsInput(i, "price"), price), Quota: *count(goodsInput(i, "quota")),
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
