package sheet

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// An import recognises the template's example by these names and SKUs. The SKUs of older templates lack the prefix.
var (
	exampleNames = map[Language]string{English: "Example: tea week", Chinese: "示例：茶叶周"}
	exampleSKUs  = []string{"TEA-250", "TEA-500"}
)

const examplePrefix = "EXAMPLE-"

// TemplateOptions describes the template to write.
type TemplateOptions struct {
	Format tabular.Format
	Lang   Language
	// TimeZone is the zone of the example's rows. If it is empty, they name no zone, so the import's zone applies.
	TimeZone string
	// Kind is the kind of the campaigns. It is ignored if they enrol in a platform sale.
	Kind           promotion.Kind
	PlatformSaleID int64
	Now            time.Time
}

// Template writes a sheet to fill in, with only the columns that its campaigns have.
// Its example is one campaign of two SKUs, a month from o.Now.
func (s Service) Template(ctx context.Context, w io.Writer, o TemplateOptions) (err error) {
	example, zone := promotion.Defaults(o.Kind), time.UTC
	if o.PlatformSaleID != 0 {
		sale, err := s.promotions.GetSale(s.db.WithContext(ctx), o.PlatformSaleID)
		if err != nil {
			return err
		}
		example = sale.Defaults()
	}
	example.Name, example.TeamSize, example.TimeZone = exampleNames[o.Lang], 3, ""
	example.Goods = []promotion.Goods{
		{SKU: examplePrefix + exampleSKUs[0], Price: 990, ListPrice: 1500, Quota: 100},
		{SKU: examplePrefix + exampleSKUs[1], Price: 1850, ListPrice: 2800, Quota: 50},
	}
	if !example.Kind.Sells() {
		example.Goods = nil
	}
	if o.TimeZone != "" {
		if zone, err = parse.Zone(o.TimeZone); err != nil {
			return problem.At("time_zone", err)
		}
		example.TimeZone = zone.String()
	}
	start := time.Date(o.Now.Year(), o.Now.Month()+1, o.Now.Day(), 10, 0, 0, 0, zone)
	example.StartsAt, example.EndsAt = instant.Of(start), instant.Of(start.AddDate(0, 0, 7))

	// The times have no offset, so that the time_zone column applies to them. Their cells are text,
	// because a date cell would add 00:00 to a date that is typed without a time.
	out := layout{formatTime: parse.FormatTime, lang: o.Lang, shown: where(func(a columnInfo) bool {
		switch {
		case a.role != term:
			return a.role == ofGoods && example.Kind.Sells() && a.In(example.Kind)
		case o.PlatformSaleID != 0 && (a.FromPlatformSale || a.Type == promotion.ZoneField), o.PlatformSaleID == 0 && a.Name == colPlatformSale.String():
			return false
		}
		return a.In(example.Kind) && a.Name != colMerchant.String()
	})}
	headers := out.headers()
	for i, h := range headers {
		if h.Kind == tabular.Times && o.Format == tabular.XLSX {
			headers[i].Kind = tabular.Texts
		}
	}
	return o.Format.Write(w, out.title(), headers, func(add func([]tabular.Datum) error) error {
		return out.addCampaign(add, promotion.Promotion{Terms: example}, zone)
	})
}

// skipsExample reports whether a row is the template's example. It refuses a row in which the example is only partly replaced.
func (t *table) skipsExample(r *row) bool {
	name := r.cells[colName].Text
	sku, marked := strings.CutPrefix(r.cells[colSKU].Text, examplePrefix)
	named, listed := name == exampleNames[English] || name == exampleNames[Chinese], slices.Contains(exampleSKUs, sku)
	partly := problem.Value("is the template's example: write your own, or delete the row")
	t.inExample = !r.filled(colID) && (named || marked && listed || t.inExample && name == "")
	switch {
	case !t.inExample:
		return false
	case name == "" && !marked: // it would join the campaign above the example
		t.refuse(r.number, colName, problem.Value("is required"))
	case !named:
		t.refuse(r.number, colSKU, partly)
	case !listed && (sku != "" || t.has(colSKU)):
		t.refuse(r.number, colName, partly)
	default:
		t.warnOfRow(r.number, warning("skipped_row", "the row is the template's example, and is skipped"))
	}
	return true
}
