package money

import "github.com/pintuan/pintuan/internal/orders"

// The Chinese words for the codes in an export, and for the names of its worksheets.
var (
	orderStatuses  = map[orders.OrderStatus]string{"UNPAID": "待支付", "PAID": "待成团", "CONFIRMED": "已确认", "CANCELLED": "已取消"}
	refundStatuses = map[orders.RefundStatus]string{"PENDING": "退款中", "SUCCEEDED": "已退款", "FAILED": "退款失败"}
	outcomes       = map[orders.Outcome]string{"accepted": "已接受", "refund_requested": "未接受，已发起退款", "not_accepted": "未接受"}
	reasons        = map[orders.Reason]string{
		"timeout": "支付超时", "requested": "主动取消", "team_failed": "拼团失败", "team_closed": "成团时仍未支付", "terminated": "活动被终止、驳回，或商品被停售",
		"late_payment": "逾期支付", "duplicate_payment": "重复支付", "wrong_amount": "金额不符", "after_sale": "售后退款",
	}
	entryKinds = map[string]string{"sale": "成交", "return": "售后退款"}
	flags      = map[string]string{"yes": "是", "no": "否"}
	titles     = map[string]string{"Orders": "订单", "Payments": "支付", "Refunds": "退款", "Statements": "商家结算单", "Entries": "结算明细"}
)
