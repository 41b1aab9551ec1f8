package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// Language is the language of the headers and the words in an export or a template.
type Language string

// The languages. An import reads both.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// column identifies a column by its meaning, whatever its position in a file. It is an index into columns.
type column int

// skipped stands for all the columns that an import passes over.
const skipped column = -1

// role says how an import uses a column.
type role int

const (
	key role = iota
	term
	ofGoods
	readOnly
)

type columnInfo struct {
	promotion.Field
	role role
}

// columns lists the columns in the order of an export. Some programs read an export by position, so the
// columns that are named in placed keep their places, and newer ones come after them.
var columns = func() []columnInfo {
	all := []columnInfo{
		{promotion.Field{Name: "id", Type: promotion.CountField}, key},
		{promotion.Field{Name: "version", Type: promotion.CountField}, key},
		{promotion.Field{Name: "status", Type: promotion.TextField}, readOnly},
		{promotion.Field{Name: "option_status", Type: promotion.TextField}, readOnly},
		{promotion.Field{Name: "taken", Type: promotion.CountField}, readOnly},
	}
	for _, f := range promotion.Table() {
		all = append(all, columnInfo{f, term})
	}
	for _, f := range promotion.GoodsTable() {
		if f.Name = goodsColumn(f.Name); f.Type != promotion.TiersField {
			all = append(all, columnInfo{f, ofGoods})
		}
	}
	for n := range promotion.MaxTiers {
		for _, f := range promotion.TierTable() {
			f.Name = tierColumn(n, f.Name)
			all = append(all, columnInfo{f, ofGoods})
		}
	}
	all = append(all,
		columnInfo{promotion.Field{Name: "series_id", Type: promotion.ReferenceField}, readOnly},
		columnInfo{promotion.Field{Name: "review", Type: promotion.TextField}, readOnly},
		columnInfo{promotion.Field{Name: "review_reason", Type: promotion.TextField}, readOnly},
		columnInfo{promotion.Field{Name: "stopped", Type: promotion.TextField}, readOnly},
		columnInfo{promotion.Field{Name: "state", Type: promotion.TextField}, readOnly})
	placed := strings.Fields(`id version merchant_id name sku goods_name price list_price quota currency team_size starts_at ends_at time_zone
		title description team_ttl_seconds pay_timeout_seconds virtual_fill_min limit_per_order limit_per_buyer status option_status taken
		kind platform_sale_id announce_at remind_seconds team_remind_seconds pay_grace_seconds metadata series_id review review_reason`)
	place := func(a columnInfo) int { return slices.Index(append(placed, a.Name), a.Name) }
	slices.SortStableFunc(all, func(a, b columnInfo) int { return place(a) - place(b) })
	return all
}()

// goodsColumn names the column of a field of the goods.
func goodsColumn(field string) string {
	if field == "name" {
		return "goods_name"
	}
	return field
}

// The columns that have rules of their own.
var (
	colID, colVersion, colMerchant, colName = named("id"), named("version"), named("merchant_id"), named("name")
	colStart, colEnd, colZone, colCurrency  = named("starts_at"), named("ends_at"), named("time_zone"), named("currency")
	colSKU, colGoodsName, colPrice          = named("sku"), named("goods_name"), named("price")
	colListPrice, colQuota, colTaken        = named("list_price"), named("quota"), named("taken")
	colStatus, colOptionStatus              = named("status"), named("option_status")
	colKind, colPlatformSale, colSeries     = named("kind"), named("platform_sale_id"), named("series_id")
	colReview, colReviewReason              = named("review"), named("review_reason")
	colLeaderPrice, colStopped              = named("leader_price"), named("stopped")
	colState, colGrace                      = named("state"), named("pay_grace_seconds")
)

// named returns the column that has a name, or skipped.
func named(name string) column {
	return column(slices.IndexFunc(columns, func(a columnInfo) bool { return a.Name == name }))
}

// where returns the columns that meet a condition, in order.
func where(meets func(columnInfo) bool) (some []column) {
	for c, info := range columns {
		if meets(info) {
			some = append(some, column(c))
		}
	}
	return some
}

var (
	termColumns     = where(func(a columnInfo) bool { return a.role == term })
	goodsColumns    = where(func(a columnInfo) bool { return a.role == ofGoods })
	priceColumns    = where(func(a columnInfo) bool { return a.Type == promotion.PriceField })
	importedColumns = where(func(a columnInfo) bool { return a.role != readOnly })
)

func (c column) imported() bool { return c != skipped && columns[c].role != readOnly }

func (c column) kind() tabular.Kind {
	switch {
	case c == skipped, columns[c].Type <= promotion.CurrencyField, columns[c].Type == promotion.FlagField:
		return tabular.Texts
	case columns[c].Type == promotion.TimeField:
		return tabular.Times
	}
	return tabular.Numbers
}

// skippedHeaders are headers that an import accepts and ignores.
const skippedHeaders = "allowedactions createdat openedat closedat closecause no row note notes comment comments remark remarks 序号 备注 備註"

var columnsByKey = func() map[string]column {
	byKey := map[string]column{}
	for key := range strings.FieldsSeq(skippedHeaders) {
		byKey[key] = skipped
	}
	for c, info := range columns {
		for _, header := range append(strings.Fields(headings[info.Name]), info.Name) {
			byKey[headerKey(header)] = column(c)
		}
	}
	return byKey
}()

// Header returns the header of the column for a refusal's field. If the field has no column, it returns the field.
func Header(field string, lang Language) string {
	if c := named(field); c != skipped {
		return c.header(lang)
	}
	return field
}

func (c column) String() string { return columns[c].Name }

func (c column) header(lang Language) string {
	if lang == Chinese {
		return strings.Fields(headings[columns[c].Name])[0]
	}
	return columns[c].Name
}

// headerKey returns a header in lower case, without spaces and punctuation.
func headerKey(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, parse.Plain(header))
}

var (
	bracketsPattern = regexp.MustCompile(`^(.+?)[(\[【](.+)[)\]】][ *]*$`)
	hintPattern     = regexp.MustCompile(`^(?:required|optional|必填|选填|文本|text|数字|整数|number|日期.*|date.*|年月日.*|yyyy.*|0 ?[=为表].*)$`)
)

// readHeader returns the column that a header names. Text in brackets may change what the values mean, as in "price (USD)" or "start (UTC)",
// so it is returned as their unit. A count cannot change its unit, so "pay timeout (minutes)" is an unknown column.
func readHeader(header string) (c column, unit string, known bool) {
	if strings.HasPrefix(header, "#") {
		return skipped, "", true
	}
	c, known = columnsByKey[headerKey(header)]
	if known && !strings.ContainsFunc(header, func(r rune) bool { return unicode.Is(unicode.Sc, r) || r == '%' }) {
		return c, "", true
	}
	m := bracketsPattern.FindStringSubmatch(strings.Join(strings.Fields(width.Fold.String(header)), " "))
	if m == nil {
		return 0, "", false
	}
	c, known = columnsByKey[headerKey(m[1])]
	unit = strings.TrimSpace(m[2])
	switch twin, translated := columnsByKey[headerKey(unit)]; {
	case translated && twin == c, hintPattern.MatchString(parse.Plain(unit)), c.kind() == tabular.Texts, !c.imported():
		return c, "", known
	case c.kind() == tabular.Numbers && columns[c].Type != promotion.PriceField:
		return c, "", known && parse.IsCountUnit(parse.Plain(unit))
	default:
		return c, unit, known
	}
}
