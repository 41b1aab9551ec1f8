package sheet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// cellReader reads the values of a table's cells. It uses the decimal mark and the order of day and month that the whole table shows.
type cellReader struct {
	*table
	// style is that of all the typed numbers, and styles has that of each currency's amounts. Counts have the currency "".
	style      parse.Style
	styles     map[string]parse.Style
	dateOrders parse.DateOrders
	zones      map[string]*time.Location // a cache, because loading a zone reads a file
}

func newCellReader(t *table) *cellReader {
	v := &cellReader{table: t, styles: map[string]parse.Style{}, zones: map[string]*time.Location{}}
	for _, r := range t.rows {
		for col, c := range r.cells {
			switch kind := column(col).kind(); {
			case c.Form != tabular.Typed || c.Text == "":
			case kind == tabular.Times:
				v.dateOrders |= parse.DateOrderOf(tabular.Unguard(c.Text))
			case kind == tabular.Numbers && columns[col].Type != promotion.PriceField:
				v.styles[""] |= styleOf(c)
				fallthrough
			case kind == tabular.Numbers:
				v.style |= styleOf(c)
			}
		}
	}
	if v.style == 0 && t.semicolons { // allow either mark, so that 1,500 is refused and not read as thousands
		v.style = parse.Point | parse.Comma
	}
	return v
}

func styleOf(c cell) parse.Style {
	if c.Form != tabular.Typed || !strings.ContainsAny(c.Text, ".,．，") {
		return 0
	}
	return parse.StyleIn(tabular.Unguard(c.Text))
}

// notePrices adds the style of a campaign's prices to that of their currency.
func (v *cellReader) notePrices(c campaign, currencyCode string) {
	var style parse.Style
	for _, e := range c {
		for _, col := range priceColumns {
			style |= styleOf(e.cells[col])
		}
	}
	v.styles[currencyCode] |= style
}

// term reads a cell as its column's type says.
func (v *cellReader) term(e *entry, c cell, col column, zone *time.Location) (value promotion.Value, err error) {
	switch f := columns[col]; {
	case f.Type == promotion.IDField:
		value.Text, err = v.identifier(c)
	case f.Type == promotion.CurrencyField:
		value.Text, err = v.currency(c)
	case f.Type == promotion.KindField:
		value.Text = kindOf(c.Text)
	case f.Type == promotion.MetadataField:
		value.Text, err = v.text(c)
		value.Text = string(promotion.Metadata(value.Text).Normal())
	case f.Type == promotion.FlagField:
		yes, err := parse.Flag(tabular.Unguard(c.Text))
		return promotion.Flag(yes), err
	case col.kind() == tabular.Texts:
		value.Text, err = v.displayText(c)
	case col.kind() == tabular.Times:
		at, err := v.instant(e, c, col, zone)
		return promotion.Value{Number: int64(at)}, err
	case !f.Required && !f.Derived() && f.Type != promotion.ReferenceField: // 0 means none, so a word may stand for it
		value.Number, err = v.limit(c)
	default:
		value.Number, err = v.count(c)
	}
	return value, err
}

// kindNames lists what people call each kind, in the form that headerKey gives.
var kindNames = map[promotion.Kind]string{
	promotion.GroupBuy:  "groupbuy groupbuying 拼团 拼團 团购 團購",
	promotion.FlashSale: "flashsale flash seckill 秒杀 秒殺 限时折扣 限時折扣 限时抢购 限时秒杀",
	promotion.Custom:    "custom 自定义 自定義",
}

// kindOf returns the kind that a text names. It returns an unknown text unchanged, and saving then refuses it.
func kindOf(text string) string {
	for kind, names := range kindNames {
		if slices.Contains(strings.Fields(names), headerKey(text)) {
			return string(kind)
		}
	}
	return text
}

func turnedIntoDate() error {
	return problem.Value("was turned into a date by the spreadsheet: change the cell's format, and enter it again")
}

// masked reports whether a cell is a whole number whose format adds to its text, such as 123 shown as 00123.
func masked(c cell) bool { return c.Format.IsMask() && !strings.Contains(c.Text, ".") }

func (v *cellReader) text(c cell) (string, error) {
	if c.Form == tabular.Day || c.Form == tabular.Moment {
		return "", turnedIntoDate()
	}
	if masked(c) {
		return c.Format.Show(c.Text), nil
	}
	return tabular.Unguard(c.Text), nil
}

// shown returns a workbook's number or date as its format shows it, and whether that differs from the value in the cell.
func (v *cellReader) shown(c cell, col column) (_ cell, differs bool) {
	if c.Format == nil || masked(c) && col.kind() == tabular.Texts {
		return c, false
	}
	if c.Form == tabular.Number {
		text := c.Format.Show(c.Text)
		return cell{Text: text}, text != c.Text
	}
	w, _ := v.wallTime(c) // this cell has just been read without an error
	seen, layout := w.Shown.Truncate(c.Format.Step), time.DateTime
	if c.Form == tabular.Day {
		layout = time.DateOnly
	}
	return cell{Text: strings.TrimSpace(seen.Format(layout) + " " + c.Format.Offset)}, !seen.Equal(w.Shown) || c.Format.Offset != ""
}

// held returns the value in a workbook's number or date cell as text, ignoring the cell's format.
func (v *cellReader) held(c cell) string {
	if c.Form == tabular.Number {
		return c.Text
	}
	w, _ := v.wallTime(c) // this cell has just been read without an error
	return w.Shown.Format(time.DateTime + ".999")
}

var noBreakSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ")

// asTyped replaces no-break spaces, and joins accents to their letters. Pasted text can differ from typed text in these unseen ways.
func asTyped(text string) string { return norm.NFC.String(noBreakSpaces.Replace(text)) }

// displayText reads a name or a description. A name that was pasted in one row and typed in the next must not split a campaign in two.
func (v *cellReader) displayText(c cell) (string, error) {
	text, err := v.text(c)
	return asTyped(text), err
}

// identifier reads an id or a SKU. It refuses a long number that the spreadsheet has rounded.
func (v *cellReader) identifier(c cell) (string, error) {
	if tabular.IsRounded(c.Text) || c.Form == tabular.Number && len(strings.TrimLeft(c.Text, "0")) > tabular.Significant {
		return "", problem.Value("is %.40s, a number that the spreadsheet has rounded: format the column as text, and enter it again", c.Text)
	}
	return v.text(c)
}

func (v *cellReader) currency(c cell) (string, error) {
	text, err := v.text(c)
	code := strings.ToUpper(parse.Plain(text))
	if code == "RMB" || code == "人民币" {
		code = "CNY"
	}
	if _, unknown := parse.Decimals(code); unknown != nil {
		return "", problem.Value("must be an ISO 4217 code, such as CNY")
	}
	return code, err
}

func (v *cellReader) zone(c cell) (zone *time.Location, err error) {
	zone = v.zones[c.Text]
	if zone == nil {
		zone, err = parse.Zone(tabular.Unguard(c.Text))
		v.zones[c.Text] = zone
	}
	return zone, err
}

// numeral returns a cell's number as text, and the marks by which to read it. A count has no currency.
func (v *cellReader) numeral(c cell, currencyCode string) (string, parse.Marks, error) {
	if c.Form == tabular.Number {
		return c.Text, parse.Marks{Own: parse.Point | parse.ThreeDecimals}, nil
	}
	text, err := v.text(c)
	return text, parse.Marks{Own: v.styles[currencyCode], File: v.style}, err
}

func (v *cellReader) count(c cell) (int64, error) {
	text, marks, err := v.numeral(c, "")
	if err != nil {
		return 0, err
	}
	if shown := c.Format.Show(text); strings.Contains(shown, "%") {
		text = shown
	}
	return marks.Count(text)
}

// These words mean that there is no limit. A quota accepts only the first list, because the second could also mean no stock.
var (
	unlimited = []string{"∞", "unlimited", "no limit", "不限", "不限量", "不限购", "无限制"}
	nothing   = []string{"-", "–", "—", "none", "无"}
)

func (v *cellReader) limit(c cell) (int64, error) {
	if text := parse.Plain(c.Text); slices.Contains(unlimited, text) || slices.Contains(nothing, text) {
		return 0, nil
	}
	return v.count(c)
}

// quota reads a SKU's quota. had is nil if the SKU is new. Only a word such as "unlimited" lifts the limit.
func (v *cellReader) quota(c cell, had *promotion.Goods) (int64, error) {
	quota, err := v.limit(c)
	switch text := parse.Plain(c.Text); {
	case err != nil, quota != 0, slices.Contains(unlimited, text):
	case slices.Contains(nothing, text):
		err = problem.Value("could mean no limit or no stock: write unlimited or a number of units, or in an edit leave it empty to keep the quota")
	case had != nil && had.Quota == 0 && v.isExport() && !v.has(colGrace): // an older release's export, which has 0 for no limit
	default:
		err = promotion.ZeroQuota()
	}
	return quota, err
}

func (v *cellReader) price(c cell, col column, currencyCode string) (int64, error) {
	text, marks, err := v.numeral(c, currencyCode)
	if err != nil {
		return 0, err
	}
	if unit := parse.Plain(v.headings[col].unit); parse.CheckSign(unit, currencyCode) != nil {
		return 0, problem.Value("is marked %.40q at the top of its column, but the campaign's currency is %s", unit, currencyCode)
	}
	if c.Format != nil && parse.HasOtherUnit(c.Format.Show(text), currencyCode) {
		text = c.Format.Show(text)
	}
	return marks.Price(text, currencyCode)
}

// instant reads a time. A zone in the column's header overrides the row's zone.
func (v *cellReader) instant(e *entry, c cell, col column, zone *time.Location) (at instant.Time, err error) {
	if unit := v.headings[col].unit; unit != "" {
		if zone, err = v.zone(cell{Text: unit}); err != nil {
			return 0, problem.Value("has %.40q in its header, which is not a time zone such as Asia/Shanghai", unit)
		}
	}
	w, err := v.wallTime(c)
	if w.MayBeRange(zone) {
		v.warnOnce(e.number, col, warning("offset_or_range", "is read as a time with its offset from UTC, and not as a range of times"))
	}
	switch {
	case err != nil:
		return 0, err
	case col == colEnd:
		at, err = w.End(zone)
	default:
		at, err = w.Start(zone)
	}
	e.UTCOffset = cmp.Or(e.UTCOffset, int(w.Shown.Sub(at.Std()).Round(time.Second).Seconds()))
	return at, err
}

func (v *cellReader) wallTime(c cell) (parse.WallTime, error) {
	if c.Form == tabular.Typed {
		return v.dateOrders.WallTime(tabular.Unguard(c.Text))
	}
	const fewestDays, mostDays = 30_000, 100_000 // about 1982 and 2173
	days, err := strconv.ParseFloat(c.Text, 64)
	if err != nil || !(days > fewestDays && days < mostDays) {
		return v.dateOrders.WallTime(c.Text) // not a count of days, but it may be a date such as 20311111
	}
	// Filling down and arithmetic leave a time a few milliseconds off. A spreadsheet rounds those away when it shows the time.
	since := time.Duration(days * float64(24*time.Hour)).Round(c.Format.Precision())
	return parse.WallTime{Shown: v.epoch.Add(since), DayOnly: c.Form != tabular.Moment && since%(24*time.Hour) == 0}, nil
}
