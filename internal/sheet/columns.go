package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Language is that of the headers in a file that is written.
type Language string

// The languages. An import reads both.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// column is what a sheet's column means, wherever it stands.
type column int

// The columns, in the order of an export.
const (
	colID column = iota
	colVersion
	colMerchant
	colName
	colSKU
	colGoodsName
	colPrice
	colListPrice
	colQuota
	colCurrency
	colTeamSize
	colStart
	colEnd
	colZone
	colTitle
	colDescription
	colTeamTTL
	colPayTimeout
	colVirtualFill
	colOrderLimit
	colBuyerLimit
	colStatus // an import skips this and the rest
	colOptionStatus
	colTaken
	columnCount

	skipped = colStatus
)

// kind is what a column holds.
type kind int

const (
	texts kind = iota
	counts
	prices
	times
)

var columns = [columnCount]struct {
	kind          kind
	name, chinese string
	aliases       string // as [headerKey] gives them
}{
	colID:           {counts, "id", "活动ID", "promotionid campaignid 活动编号"},
	colVersion:      {counts, "version", "版本", "版本号"},
	colMerchant:     {texts, "merchant_id", "商家ID", "merchant 商家 商家编号 商户 商户id 商户号 商户编号"},
	colName:         {texts, "name", "活动名称", "campaign campaignname promotion promotionname 名称 活动 活动名 拼团名称 活動名稱"},
	colSKU:          {texts, "sku", "商品编码", "goodssku skuid skucode sku编码 商品sku 商品编号 货号 商品編碼"},
	colGoodsName:    {texts, "goods_name", "商品名称", "skuname productname itemname 商品名 sku名称 商品名稱"},
	colPrice:        {prices, "price", "拼团价", "goodsprice groupprice 价格 拼团价格 团购价 活动价 拼團價"},
	colListPrice:    {prices, "list_price", "原价", "goodslistprice originalprice regularprice 划线价 市场价 商品原价 原價"},
	colQuota:        {counts, "quota", "活动库存", "goodsquota stock 库存 配额 拼团库存 活動庫存"},
	colCurrency:     {texts, "currency", "币种", "货币 幣種"},
	colTeamSize:     {counts, "team_size", "成团人数", "groupsize 拼团人数 成團人數"},
	colStart:        {times, "starts_at", "开始时间", "start starts startat starttime startdate 开始 开始日期 活动开始时间 開始時間"},
	colEnd:          {times, "ends_at", "结束时间", "end ends endat endtime enddate 结束 结束日期 截止时间 活动结束时间 結束時間"},
	colZone:         {texts, "time_zone", "时区", "tz 時區"},
	colTitle:        {texts, "title", "活动标题", "标题"},
	colDescription:  {texts, "description", "活动描述", "描述 活动说明 活动介绍"},
	colTeamTTL:      {counts, "team_ttl_seconds", "成团时限秒数", "成团时限秒 成团有效期秒"},
	colPayTimeout:   {counts, "pay_timeout_seconds", "支付时限秒数", "支付时限秒 支付超时秒"},
	colVirtualFill:  {counts, "virtual_fill_min", "虚拟成团最少人数", "虚拟成团人数 模拟成团人数"},
	colOrderLimit:   {counts, "limit_per_order", "每单限购", "单次限购"},
	colBuyerLimit:   {counts, "limit_per_buyer", "每人限购", ""},
	colStatus:       {texts, "status", "状态", "活动状态"},
	colOptionStatus: {texts, "option_status", "操作状态", ""},
	colTaken:        {counts, "taken", "已占库存", ""},
}

// asides are the other headers of columns that an import skips.
const asides = "allowedactions createdat openedat closedat closecause no row note notes comment comments remark remarks 序号 备注 備註"

var columnsByKey = func() map[string]column {
	byKey := map[string]column{}
	for key := range strings.FieldsSeq(asides) {
		byKey[key] = skipped
	}
	for c, about := range columns {
		for _, header := range append(strings.Fields(about.aliases), about.name, about.chinese) {
			byKey[headerKey(header)] = min(column(c), skipped)
		}
	}
	return byKey
}()

// Header returns the header of the column that a refusal names as its field.
func Header(field string, lang Language) string {
	if c, known := columnNamed(field); known {
		return c.header(lang)
	}
	return field
}

func columnNamed(name string) (c column, known bool) {
	for c := range columnCount {
		if c.String() == name {
			return c, true
		}
	}
	return 0, false
}

func (c column) String() string { return columns[c].name }

func (c column) header(lang Language) string {
	if lang == Chinese {
		return columns[c].chinese
	}
	return columns[c].name
}

// headerKey is a header without its case, spaces and punctuation.
func headerKey(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, plain(header))
}

var (
	bracketsPattern = regexp.MustCompile(`^(.+?)[(\[【](.+)[)\]】][ *]*$`)
	hintPattern     = regexp.MustCompile(`^(?:required|optional|必填|选填|yyyy.*|0 ?[=为表].*)$`)
)

// readHeader returns the column that a header names. What it adds in brackets
// may change the values' meaning, as in "price (USD)" and "start (UTC)", so it
// is returned as their unit, and "pay timeout (minutes)" names no column.
func readHeader(header string) (c column, unit string, known bool) {
	if strings.HasPrefix(header, "#") {
		return skipped, "", true
	}
	if c, known = columnsByKey[headerKey(header)]; known && !strings.ContainsFunc(header, func(r rune) bool { return unicode.Is(unicode.Sc, r) || r == '%' }) {
		return c, "", true
	}
	m := bracketsPattern.FindStringSubmatch(strings.Join(strings.Fields(width.Fold.String(header)), " "))
	if m == nil {
		return 0, "", false
	}
	c, known = columnsByKey[headerKey(m[1])]
	unit = strings.TrimSpace(m[2])
	switch twin, translated := columnsByKey[headerKey(unit)]; {
	case translated && twin == c, hintPattern.MatchString(plain(unit)), columns[c].kind == texts:
		return c, "", known
	case columns[c].kind == counts:
		return c, "", known && slices.Contains(countUnits, plain(unit))
	default:
		return c, unit, known
	}
}

// letters names a position as spreadsheets do: 0 is A, and 26 is AA.
func letters(position int) string {
	if position < 26 {
		return string(rune('A' + position))
	}
	return letters(position/26-1) + letters(position%26)
}
