package money

import (
	"context"
	"io"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/reports"
)

// statementRow is a line of a statement with its period, so that the sheet says what it is for.
type statementRow struct {
	reports.Statement
	reports.Period
	final bool
}

var statementColumns = []column[statementRow]{
	text("merchant_id", "商家ID", func(s *statementRow) string { return s.MerchantID }),
	text("currency", "币种", func(s *statementRow) string { return s.Currency }),
	count("orders", "成交订单数", func(s *statementRow) int64 { return s.Orders }),
	amount("sales", "成交金额", func(s *statementRow) (int64, string) { return s.Sales, s.Currency }),
	amount("subsidy", "平台补贴", func(s *statementRow) (int64, string) { return s.Subsidy, s.Currency }),
	amount("returns", "售后退款", func(s *statementRow) (int64, string) { return s.Returns, s.Currency }),
	amount("subsidy_returned", "退回补贴", func(s *statementRow) (int64, string) { return s.SubsidyReturned, s.Currency }),
	amount("payable", "应结金额", func(s *statementRow) (int64, string) { return s.Payable, s.Currency }),
	moment("from", "账期开始", func(s *statementRow) instant.Time { return s.From }),
	moment("to", "账期结束（不含）", func(s *statementRow) instant.Time { return s.To }),
	timeZone[statementRow](),
	code("final", "是否定稿", flags, func(s *statementRow) string { return map[bool]string{true: "yes", false: "no"}[s.final] }),
}

var entryColumns = []column[reports.StatementEntry]{
	text("merchant_id", "商家ID", func(e *reports.StatementEntry) string { return e.MerchantID }),
	code("kind", "类型", entryKinds, func(e *reports.StatementEntry) string { return string(e.Kind) }),
	text("order_no", "订单号", func(e *reports.StatementEntry) string { return e.OrderNo }),
	text("refund_no", "售后单号", func(e *reports.StatementEntry) string { return e.RefundNo }),
	amount("amount", "金额", func(e *reports.StatementEntry) (int64, string) { return e.Amount, e.Currency }),
	amount("subsidy", "补贴", func(e *reports.StatementEntry) (int64, string) { return e.Subsidy, e.Currency }),
	text("currency", "币种", func(e *reports.StatementEntry) string { return e.Currency }),
	moment("booked_at", "入账时间", func(e *reports.StatementEntry) instant.Time { return e.BookedAt }),
	timeZone[reports.StatementEntry](),
}

// Statements exports a row for each merchant and currency.
func (e Export) Statements(ctx context.Context, w io.Writer, f reports.StatementFilter) error {
	var uncounted []reports.Selection // There are far fewer merchants than a worksheet has rows.
	return write(ctx, w, e, "Statements", statementColumns, uncounted, func(last statementRow) (rows []statementRow, err error) {
		lines, final, err := e.Service.Statements(ctx, e.By, f, reports.CursorPage{After: last.Cursor(), Limit: pageSize})
		for _, line := range lines {
			rows = append(rows, statementRow{line, f.Period, final})
		}
		return rows, err
	})
}

// StatementEntries exports the sales and returns in one line of a statement.
func (e Export) StatementEntries(ctx context.Context, w io.Writer, f reports.EntryFilter) error {
	return write(ctx, w, e, "Entries", entryColumns, []reports.EntryFilter{f}, func(last reports.StatementEntry) ([]reports.StatementEntry, error) {
		return e.Service.StatementEntries(ctx, e.By, f, reports.CursorPage{After: last.Cursor(), Limit: pageSize})
	})
}
