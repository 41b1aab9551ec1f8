package api

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet/money"
)

func (s *server) statementRoutes() {
	handle(s, route{pattern: "GET /statements", summary: "Say what each merchant is owed for a period", roles: everyone}, s.listStatements)
	register(s, exportRoute("statements"), s.exportStatements)
	handle(s, route{pattern: "GET /statement-entries", summary: "List the sales and returns in one line of a statement", roles: everyone}, s.listEntries)
	register(s, exportRoute("statement-entries"), s.exportEntries)
}

// StatementFilter is the query that selects the lines of statements.
type StatementFilter struct {
	From       timeParam `query:"from" doc:"The start of the period."`
	To         timeParam `query:"to" doc:"The end of the period, which is not part of it. Without it, a reply is never final."`
	MerchantID string    `query:"merchant_id" maxLength:"128"`
	Currency   string    `query:"currency" pattern:"^[A-Z]{3}$" patternDescription:"an ISO 4217 code in capitals"`
}

func (q StatementFilter) filter() (reports.StatementFilter, error) {
	during, err := period("", q.From, q.To)
	return reports.StatementFilter{MerchantID: q.MerchantID, Currency: q.Currency, Period: during}, err
}

type statementList struct {
	Items      []reports.Statement `json:"items"`
	NextCursor string              `json:"next_cursor,omitempty"`
	Final      bool                `json:"final" doc:"This reply will never change. It is set from two minutes after to."`
}

func (s *server) listStatements(ctx context.Context, in *struct {
	TextPaging
	StatementFilter
}) (statementList, error) {
	f, err := in.filter()
	if err != nil {
		return statementList{}, err
	}
	lines, final, err := s.Reports.Statements(ctx, actor(ctx, ""), f, in.page())
	page := pageOf(lines, in.Limit, reports.Statement.Cursor)
	return statementList{page.Items, page.NextCursor, final}, err
}

func (s *server) exportStatements(ctx context.Context, in *struct {
	StatementFilter
	ExportFile
}) (*huma.StreamResponse, error) {
	f, err := in.filter()
	return s.exportList(ctx, "statements", in.ExportFile, false, func(e money.Export, w io.Writer) error { return e.Statements(ctx, w, f) }), err
}

// EntryFilter is the query that selects the entries of one line of a statement.
type EntryFilter struct {
	From       timeParam         `query:"from" doc:"Booked at or after this time."`
	To         timeParam         `query:"to" doc:"Booked before this time."`
	MerchantID string            `query:"merchant_id" maxLength:"128" doc:"It is required, unless the key is a merchant's."`
	Currency   string            `query:"currency" required:"true" pattern:"^[A-Z]{3}$" patternDescription:"an ISO 4217 code in capitals"`
	Kind       reports.EntryKind `query:"kind" enum:"sale,return"`
}

func (q EntryFilter) filter() (reports.EntryFilter, error) {
	line, err := StatementFilter{q.From, q.To, q.MerchantID, q.Currency}.filter()
	return reports.EntryFilter{StatementFilter: line, Kind: q.Kind}, err
}

func (s *server) listEntries(ctx context.Context, in *struct {
	TextPaging
	EntryFilter
}) (list[reports.StatementEntry], error) {
	f, err := in.filter()
	if err != nil {
		return list[reports.StatementEntry]{}, err
	}
	entries, err := s.Reports.StatementEntries(ctx, actor(ctx, ""), f, in.page())
	return pageOf(entries, in.Limit, reports.StatementEntry.Cursor), err
}

func (s *server) exportEntries(ctx context.Context, in *struct {
	EntryFilter
	ExportFile
}) (*huma.StreamResponse, error) {
	f, err := in.filter()
	return s.exportList(ctx, "statement-entries", in.ExportFile, false, func(e money.Export, w io.Writer) error { return e.StatementEntries(ctx, w, f) }), err
}
