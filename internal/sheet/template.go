package sheet

import (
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

// An import knows the template's example by these. The SKUs of older templates lack the prefix.
var (
	exampleNames = map[Language]string{English: "Example: tea week", Chinese: "示例：茶叶周"}
	exampleSKUs  = []string{"TEA-250", "TEA-500"}
)

const examplePrefix = "EXAMPLE-"

// Template writes a sheet to fill in. Its example is one campaign of two SKUs, a month
// from now. With no zone it names none, so that an import's own holds.
func Template(w io.Writer, format tabular.Format, lang Language, zoneName string, now time.Time) (err error) {
	example, zone := promotion.Defaults(), time.UTC
	example.Name, example.TeamSize, example.TimeZone = exampleNames[lang], 3, ""
	example.Goods = []promotion.Goods{
		{SKU: examplePrefix + exampleSKUs[0], Price: 990, ListPrice: 1500, Quota: 100},
		{SKU: examplePrefix + exampleSKUs[1], Price: 1850, ListPrice: 2800, Quota: 50},
	}
	if zoneName != "" {
		if zone, err = parse.Zone(zoneName); err != nil {
			return problem.Causes(err)[0].At("time_zone")
		}
		example.TimeZone = zone.String()
	}
	start := time.Date(now.Year(), now.Month()+1, now.Day(), 10, 0, 0, 0, zone)
	example.StartsAt, example.EndsAt = instant.Of(start), instant.Of(start.AddDate(0, 0, 7))

	// The times have no offset, so that they follow the time_zone column. And they are
	// text, since a date cell would turn a date that is typed alone into its 00:00.
	out := writer{formatTime: parse.FormatTime, shown: where(func(a about) bool {
		return a.role == ofGoods || a.role == term && a.Name != colMerchant.String()
	})}
	headers := out.headers(lang)
	for i, h := range headers {
		if h.Kind == tabular.Times && format == tabular.XLSX {
			headers[i].Kind = tabular.Texts
		}
	}
	out.Writer = format.Writer(w, worksheetTitle, headers)
	defer out.Close()
	if err := out.Begin(); err != nil {
		return err
	}
	if err := out.writeCampaign(promotion.Promotion{Terms: example}, zone); err != nil {
		return err
	}
	return out.Finish()
}

// skipsExample reports whether a row is the template's example. It refuses one that is so in part.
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
	case !listed:
		t.refuse(r.number, colName, partly)
	default:
		t.warnOfRow(r.number, warning("skipped_row", "the row is the template's example, and is skipped"))
	}
	return true
}
