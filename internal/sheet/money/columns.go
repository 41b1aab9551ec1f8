package money

import (
	"strconv"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
)

var orderColumns = []column[orders.Order]{
	text("order_no", "订单号", func(o *orders.Order) string { return o.OrderNo }),
	count("promotion_id", "活动ID", func(o *orders.Order) int64 { return o.PromotionID }),
	text("merchant_id", "商家ID", func(o *orders.Order) string { return o.MerchantID }),
	count("team_id", "团ID", func(o *orders.Order) int64 { return o.TeamID }),
	text("buyer_id", "买家", func(o *orders.Order) string { return o.BuyerID }),
	text("sku", "商品编码", func(o *orders.Order) string { return o.SKU }),
	count("quantity", "数量", func(o *orders.Order) int64 { return o.Quantity }),
	amount("goods_amount", "商品金额", func(o *orders.Order) (int64, string) { return o.GoodsAmount, o.Currency }),
	amount("shipping_amount", "运费", func(o *orders.Order) (int64, string) { return o.ShippingAmount, o.Currency }),
	amount("discount_amount", "优惠金额", func(o *orders.Order) (int64, string) { return o.DiscountAmount, o.Currency }),
	amount("amount", "应付金额", func(o *orders.Order) (int64, string) { return o.Amount, o.Currency }),
	amount("refunded_amount", "售后退款金额", func(o *orders.Order) (int64, string) { return o.RefundedAmount, o.Currency }),
	count("returned_quantity", "退货数量", func(o *orders.Order) int64 { return o.ReturnedQuantity }),
	text("currency", "币种", func(o *orders.Order) string { return o.Currency }),
	code("status", "状态", orderStatuses, func(o *orders.Order) orders.OrderStatus { return o.Status }),
	code("cancel_reason", "取消原因", reasons, func(o *orders.Order) orders.Reason { return o.CancelReason }),
	text("payment_id", "支付单号", func(o *orders.Order) string { return o.PaymentID }),
	moment("created_at", "下单时间", func(o *orders.Order) instant.Time { return o.CreatedAt }),
	moment("received_at", "收到时间", func(o *orders.Order) instant.Time { return o.PaidAt }), // paid_at is the provider's time in every export.
	moment("finished_at", "完成时间", func(o *orders.Order) instant.Time { return o.FinishedAt }),
	timeZone[orders.Order](),
	text("metadata", "元数据", func(o *orders.Order) string { return string(o.Metadata) }),
	amount("platform_discount_amount", "平台补贴", func(o *orders.Order) (int64, string) { return o.PlatformDiscount, o.Currency }),
	count("team_size", "成团人数", func(o *orders.Order) int64 { return o.TeamSize }),
	amount("unit_price", "单价", func(o *orders.Order) (int64, string) { return o.UnitPrice, o.Currency }),
	amount("leader_discount", "团长优惠", func(o *orders.Order) (int64, string) { return o.LeaderDiscount, o.Currency }),
}

// identitiesColumn ends an export of orders, unless that is a merchant's.
var identitiesColumn = text("identities", "身份标识", func(o *orders.Order) string { return o.StoredIdentities })

var paymentColumns = []column[reports.Received]{
	text("payment_id", "支付单号", func(p *reports.Received) string { return p.ID }),
	text("order_no", "订单号", func(p *reports.Received) string { return p.OrderNo }),
	count("promotion_id", "活动ID", func(p *reports.Received) int64 { return p.PromotionID }),
	text("merchant_id", "商家ID", func(p *reports.Received) string { return p.MerchantID }),
	text("buyer_id", "买家", func(p *reports.Received) string { return p.BuyerID }),
	amount("amount", "金额", func(p *reports.Received) (int64, string) { return p.Amount, p.Currency }),
	amount("held_amount", "待成团金额", func(p *reports.Received) (int64, string) { return p.HeldAmount, p.Currency }),
	amount("earned_amount", "已实现收入", func(p *reports.Received) (int64, string) { return p.EarnedAmount, p.Currency }),
	amount("refunded_amount", "退款金额", func(p *reports.Received) (int64, string) { return p.RefundedAmount, p.Currency }),
	text("currency", "币种", func(p *reports.Received) string { return p.Currency }),
	code("outcome", "处理结果", outcomes, func(p *reports.Received) orders.Outcome { return p.Outcome }),
	moment("received_at", "收到时间", func(p *reports.Received) instant.Time { return p.ReceivedAt }),
	moment("paid_at", "渠道支付时间", func(p *reports.Received) instant.Time { return p.PaidAt }),
	timeZone[reports.Received](),
}

var refundColumns = []column[orders.Refund]{
	count("id", "退款ID", func(r *orders.Refund) int64 { return r.ID }),
	text("refund_no", "售后单号", func(r *orders.Refund) string { return r.RefundNo }),
	text("payment_id", "支付单号", func(r *orders.Refund) string { return r.PaymentID }),
	text("order_no", "订单号", func(r *orders.Refund) string { return r.OrderNo }),
	count("promotion_id", "活动ID", func(r *orders.Refund) int64 { return r.PromotionID }),
	text("merchant_id", "商家ID", func(r *orders.Refund) string { return r.MerchantID }),
	amount("amount", "金额", func(r *orders.Refund) (int64, string) { return r.Amount, r.Currency }),
	text("currency", "币种", func(r *orders.Refund) string { return r.Currency }),
	count("quantity", "退货数量", func(r *orders.Refund) int64 { return r.Quantity }),
	count("restocked", "退回库存数量", func(r *orders.Refund) int64 { return r.Restocked }),
	code("reason", "原因", reasons, func(r *orders.Refund) orders.Reason { return r.Reason }),
	text("note", "售后说明", func(r *orders.Refund) string { return r.Note }),
	code("status", "状态", refundStatuses, func(r *orders.Refund) orders.RefundStatus { return r.Status }),
	count("attempt", "尝试次数", func(r *orders.Refund) int64 { return r.Attempt }),
	text("detail", "结果说明", func(r *orders.Refund) string { return r.Detail }),
	moment("created_at", "发起时间", func(r *orders.Refund) instant.Time { return r.CreatedAt }),
	moment("finished_at", "完成时间", func(r *orders.Refund) instant.Time { return r.FinishedAt }),
	timeZone[orders.Refund](),
	text("key", "退款幂等键", func(r *orders.Refund) string { return r.Key }),
	count("reversals", "冲正次数", func(r *orders.Refund) int64 { return r.Reversals }),
	amount("subsidy", "退回补贴", func(r *orders.Refund) (int64, string) { return r.Subsidy, r.Currency }),
}

// column is a column of an export. Its name is the field's name in the API, except for an order's received_at.
type column[T any] struct {
	name, chinese string
	kind          tabular.Kind
	cell          func(*T, locale) tabular.Datum
}

// locale is how an export writes its cells.
type locale struct {
	lang sheet.Language
	zone *time.Location
}

func (c column[T]) header(lang sheet.Language) tabular.Column {
	if lang == sheet.Chinese {
		return tabular.Column{Header: c.chinese, Kind: c.kind}
	}
	return tabular.Column{Header: c.name, Kind: c.kind}
}

func text[T any](name, chinese string, get func(*T) string) column[T] {
	return column[T]{name, chinese, tabular.Texts, func(row *T, _ locale) tabular.Datum { return tabular.Datum{Text: get(row)} }}
}

// code is a column of the API's codes. A Chinese export has words in their place.
func code[T any, C ~string](name, chinese string, words map[C]string, get func(*T) C) column[T] {
	return column[T]{name, chinese, tabular.Texts, func(row *T, l locale) tabular.Datum {
		if word, ok := words[get(row)]; ok && l.lang == sheet.Chinese {
			return tabular.Datum{Text: word}
		}
		return tabular.Datum{Text: string(get(row))}
	}}
}

func count[T any](name, chinese string, get func(*T) int64) column[T] {
	return column[T]{name, chinese, tabular.Numbers, func(row *T, _ locale) tabular.Datum {
		return tabular.Datum{Text: strconv.FormatInt(get(row), 10)}
	}}
}

// amount is written in major units, as people read it.
func amount[T any](name, chinese string, get func(*T) (minor int64, currency string)) column[T] {
	return column[T]{name, chinese, tabular.Numbers, func(row *T, _ locale) tabular.Datum { return tabular.Datum{Text: parse.FormatPrice(get(row))} }}
}

func moment[T any](name, chinese string, get func(*T) instant.Time) column[T] {
	return column[T]{name, chinese, tabular.Times, func(row *T, l locale) tabular.Datum { return tabular.TimeIn(get(row), l.zone) }}
}

// timeZone is the column that names the zone of the row's times, because a workbook's times have no offset.
func timeZone[T any]() column[T] {
	return column[T]{"time_zone", "时区", tabular.Texts, func(_ *T, l locale) tabular.Datum { return tabular.Datum{Text: l.zone.String()} }}
}
