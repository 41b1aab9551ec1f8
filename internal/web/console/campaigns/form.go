package campaigns

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// form is the campaign form.
type form struct{ *page.Form }

// input returns an input of the campaign form. If the campaign has opened, frozen holds its stored inputs. An input that
// can no longer change is then locked, unless it differs from the stored value and the user must put it back.
func (f form) input(name string, about promotion.Field, frozen url.Values) page.Field {
	in := f.Field(name)
	in.Example, in.Hint = f.Lang.Note("none", name), f.Lang.Note("hint", name)
	switch about.Type {
	case promotion.LongTextField, promotion.MetadataField:
		in.Kind = "textarea"
	case promotion.ZoneField:
		in.Kind = "zone"
	case promotion.TimeField:
		in.Kind, in.Example = "time", cmp.Or(in.Example, f.Lang.T("YYYY-MM-DD hh:mm"))
	case promotion.CountField:
		in.Kind = "numeric"
	case promotion.SecondsField:
		in = f.WithUnits(in)
	case promotion.PriceField:
		in.Kind, in.Example = "decimal", cmp.Or(in.Example, "9.90")
	case promotion.FlagField:
		in = f.Lang.Choices("choice."+name, page.FlagChoices(), in)
	}
	in.Locked = in.Locked || frozen.Has(name) && frozen.Get(name) == in.Value && !slices.Contains(about.Editable, promotion.Selling)
	return in
}

// goodsCount counts the form's lines of goods.
func (f form) goodsCount() (n int) {
	for f.Has(goodsInput(n, "sku")) {
		n++
	}
	return n
}

// lineFields returns the fields of a line of goods in a campaign with some tiers after the first. Each is named as a refusal names it.
func lineFields(tiers int) []promotion.Field {
	all := slices.DeleteFunc(promotion.GoodsTable(), func(f promotion.Field) bool { return f.Type == promotion.TiersField })
	for n := range tiers {
		all = append(all, tierPriceFields(n)...)
	}
	return all
}

// dropBlankLines renumbers the goods without the blank lines, so that the index in a refusal matches its line.
// A line's prices in further tiers go with it.
func (f form) dropBlankLines() {
	kept, own, columns := 0, lineFields(0), append(lineFields(f.tierCount()), promotion.Field{Name: "unlimited"})
	for i := range f.goodsCount() {
		blank := !slices.ContainsFunc(own, func(c promotion.Field) bool { return !f.Blank(goodsInput(i, c.Name)) })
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

// value reads one input of the campaign form.
func (f form) value(name string, about promotion.Field, zone *time.Location, currencyCode string) (v value) {
	if about.Required {
		f.Require(name)
	}
	switch about.Type {
	case promotion.IDField:
		v.Text = f.Trimmed(name)
	case promotion.CurrencyField:
		v.Text = currencyCode
	case promotion.MetadataField:
		v.Text = string(promotion.Metadata(f.Trimmed(name)).Normal())
	case promotion.ZoneField:
		v.Text = zone.String()
	case promotion.TimeField:
		readTime := parse.Time
		if name == "ends_at" {
			readTime = parse.End
		}
		v.Number = int64(page.Read(f.Form, name, func(s string) (instant.Time, error) { return readTime(s, zone) }))
	case promotion.CountField:
		v.Number = page.Read(f.Form, name, parse.Count)
	case promotion.SecondsField:
		v.Number = f.Seconds(name)
	case promotion.PriceField:
		if !f.Blank(name) {
			v = priceValue(page.Read(f.Form, name, func(s string) (int64, error) { return parse.Price(s, currencyCode) }), currencyCode)
		}
	case promotion.FlagField:
		v.Value = promotion.Flag(page.Read(f.Form, name, parse.Flag))
	default:
		v.Text = f.Text(name)
	}
	return v
}

// Kind returns the kind that a form asks for. The default is a group-buy.
func Kind(f *page.Form) promotion.Kind {
	if k := promotion.Kind(f.Get("kind")); slices.Contains(promotion.Kinds(), k) {
		return k
	}
	return promotion.GroupBuy
}

// chosen returns the terms that decide which inputs the form has.
func (f form) chosen(base draft) values {
	if base.terms != nil {
		return values{"kind": base.terms["kind"], "platform_sale_id": base.terms["platform_sale_id"]}
	}
	return values{"kind": textValue(string(Kind(f.Form))), "platform_sale_id": {Value: promotion.Value{Number: page.Integer(f.Get("platform_sale_id"))}}}
}

// draft reads the campaign form, and refuses each input that cannot be read. base is the campaign being edited, if any.
func (f form) draft(base draft) draft {
	f.dropBlankLines()
	f.dropBlankTiers()
	zone, currencyCode := cmp.Or(page.Read(f.Form, "time_zone", parse.Zone), time.UTC), strings.ToUpper(f.Trimmed("currency"))
	if !currency.IsValid(currencyCode) || currencyCode == "" {
		f.Causes.Add(problem.Field("currency", "must be an ISO 4217 code, such as CNY"))
		currencyCode = "CNY"
	}
	d := draft{terms: f.chosen(base), sizes: f.sizes()}
	for _, about := range promotion.Table() {
		was, editing := base.terms[about.Name]
		switch {
		case !editing && !d.terms.asks(about):
		case editing && (about.Editable == nil || !d.terms.asks(about)), editing && about.Type == promotion.ZoneField && f.Get(about.Name) == was.Text: // An untouched zone keeps its stored spelling.
			d.terms[about.Name] = was
		case about.Editable != nil || f.Has(about.Name):
			about.Required = about.Required || editing && about.Name == "starts_at"
			d.terms[about.Name] = f.value(about.Name, about, zone, currencyCode)
			if about.Derived() && f.Blank(about.Name) { // A blank means the default, not 0.
				d.terms[about.Name] = d.defaultOf(about)
			}
		}
	}
	had, has, columns := base.goodsBySKU(), map[string]bool{}, lineFields(len(d.sizes))
	for i := range f.goodsCount() {
		line := values{}
		for _, about := range columns {
			line[about.Name] = f.value(goodsInput(i, about.Name), about, zone, currencyCode)
		}
		if sku := f.Get(goodsInput(i, "sku")); had[sku] != nil { // An existing SKU keeps any spaces that it has.
			line["sku"] = textValue(sku)
		}
		line["quota"] = f.quota(i, line["quota"], had[line.sku()])
		if list := goodsInput(i, "list_price"); !f.Blank(list) && line["list_price"].Number == 0 {
			f.AddNew(problem.Field(list, "must not be below the price"))
		}
		if has[line.sku()] {
			f.AddNew(problem.Field(goodsInput(i, "sku"), "is in the campaign twice"))
		}
		has[line.sku()], d.goods = true, append(d.goods, line)
	}
	return d
}

// moveAnnouncement moves the announcement in mine as far as its start has moved from the stored one,
// unless the user has changed the announcement too. It reports whether it has moved it.
func (f form) moveAnnouncement(mine, stored draft) bool {
	const name = "announce_at"
	was, start := stored.terms[name], mine.terms["starts_at"].Number
	untouched := mine.terms[name] == was || f.Trimmed(name) == stored.inputs(false).Get(name) // The same text is another time in another zone.
	if was.Number == 0 || start == 0 || !untouched {
		return false
	}
	moved := was
	moved.Number += start - stored.terms["starts_at"].Number
	mine.terms[name] = moved
	return moved != was
}

func goodsInput(i int, name string) string { return fmt.Sprintf("goods[%d].%s", i, name) }

// A stored quota of 0 means no limit, but a person who types 0 means to sell nothing. So the form
// refuses a 0. A blank keeps the quota, and only the "No limit" checkbox lifts it.

// quotaInput adds the checkbox to the quota of a line in an edit, and sets its placeholder and hint.
func quotaInput(r *page.Request, line int, in page.Field, stored []promotion.Goods) page.Field {
	in.Unlimited = new(r.Field(goodsInput(line, "unlimited")))
	if i := slices.IndexFunc(stored, func(g promotion.Goods) bool { return g.SKU == r.Get(goodsInput(line, "sku")) }); i >= 0 {
		in.Example = ""
		if stored[i].LoweredByOps && !r.SeesOps() {
			in.Hint = r.Lang.T("Quota lowered by ops")
		}
		if stored[i].Stopped {
			in.Hint = r.Lang.T("Stopped for good")
		}
	}
	return in
}

// quotaInputs fills in a quota such as goods[0].quota, and its checkbox goods[0].unlimited.
func quotaInputs(name string, quota int64) url.Values {
	tick := strings.TrimSuffix(name, "quota") + "unlimited"
	if quota == 0 {
		return url.Values{name: {""}, tick: {"on"}}
	}
	return url.Values{name: {page.Optional(quota)}, tick: {""}}
}

// quota returns the quota that a line asks for. was is the line as the form first showed it, or nil for a new SKU.
// Without JavaScript, a number and a tick can come together. The one that the user changed then counts.
func (f form) quota(line int, typed value, was values) value {
	name, ticked := goodsInput(line, "quota"), !f.Blank(goodsInput(line, "unlimited"))
	switch {
	case !f.Blank(name) && typed.Number == 0:
		f.AddNew(promotion.ZeroQuota().At(name))
	case ticked && (f.Blank(name) || typed == was["quota"]):
		return value{}
	case ticked && (was == nil || was["quota"].Number != 0):
		f.AddNew(problem.Field(name, "cannot be given beside a tick for no limit: remove one of the two"))
	case !f.Blank(name):
		return typed
	}
	return was["quota"]
}
