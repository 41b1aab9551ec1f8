package orders

import (
	"io"
	"maps"
	"net/url"
	"time"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// usualPeriod is a link to a period that statements are often read for.
type usualPeriod struct {
	Name, Path string
	Current    bool

	days url.Values
}

// usualPeriods returns those links. The first is the default.
func usualPeriods(r *page.Request) []usualPeriod {
	year, month, today := r.Now.Std().In(page.Location(r.Zone)).Date()
	period := func(name string, month time.Month, first, last int) usualPeriod {
		date := func(day int) string { return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
		days := url.Values{"from": {date(first)}, "to": {date(last)}}
		query := url.Values{"merchant_id": r.Values["merchant_id"], "currency": r.Values["currency"]}
		maps.Copy(query, days)
		return usualPeriod{name, "?" + query.Encode(), r.Get("from") == date(first) && r.Get("to") == date(last), days}
	}
	daysOfLastMonth := time.Date(year, month, 0, 0, 0, 0, 0, time.UTC).Day()
	return []usualPeriod{
		period(r.Lang.T("Yesterday"), month, today-1, today-1), period(r.Lang.T("Today"), month, today, today),
		period(r.Lang.T("This month"), month, 1, today), period(r.Lang.T("Last month"), month-1, 1, daysOfLastMonth),
	}
}

// statementFilter reads the form. If that has no days, it fills in the default.
func statementFilter(r *page.Request) reports.StatementFilter {
	if r.Blank("from") && r.Blank("to") {
		maps.Copy(r.Values, usualPeriods(r)[0].days)
	}
	f := reports.StatementFilter{MerchantID: r.Spelled("merchant_id"), Currency: readCurrency(r)}
	f.From, f.To = r.Days("")
	return f
}

func entryFilter(r *page.Request) reports.EntryFilter {
	return reports.EntryFilter{StatementFilter: statementFilter(r), Kind: reports.EntryKind(r.Get("kind"))}
}

type statements struct {
	List    page.Listing[reports.Statement]
	Final   bool
	Periods []usualPeriod

	from, to string
}

// Entries returns the address of a line's entries of one kind. With no kind, it is that of all its entries.
func (s statements) Entries(line reports.Statement, kind reports.EntryKind) string {
	return "/statements/entries?" + url.Values{"merchant_id": {line.MerchantID}, "currency": {line.Currency}, "from": {s.from}, "to": {s.to}, "kind": {string(kind)}}.Encode()
}

// statementsPage shows what each merchant is owed for some days.
func (h pages) statementsPage(r *page.Request) (err error) {
	f := statementFilter(r)
	data := statements{Periods: usualPeriods(r), from: r.Get("from"), to: r.Get("to")}
	if len(r.Causes) > 0 {
		return r.Show("statements", data)
	}
	data.List, err = page.PagedBy(r, reports.Statement.Cursor, func(after string, limit int) (lines []reports.Statement, err error) {
		lines, data.Final, err = h.Reports.Statements(r.Ctx, r.Actor(), f, reports.CursorPage{After: after, Limit: limit})
		return lines, err
	})
	if err != nil {
		return err
	}
	return r.Show("statements", data)
}

// entriesPage shows the sales and returns in one line of a statement.
func (h pages) entriesPage(r *page.Request) error {
	f := entryFilter(r)
	entries, err := page.PagedBy(r, reports.StatementEntry.Cursor, func(after string, limit int) ([]reports.StatementEntry, error) {
		return h.Reports.StatementEntries(r.Ctx, r.Actor(), f, reports.CursorPage{After: after, Limit: limit})
	})
	if err != nil && problem.Causes(err) == nil {
		return err
	}
	r.AddNew(problem.Causes(err)...)
	return r.Show("entries", entries)
}

func (h pages) exportStatements(r *page.Request) error {
	f := statementFilter(r)
	if len(r.Causes) > 0 {
		return r.Causes[0]
	}
	return r.Download("statements", func(w io.Writer, format tabular.Format) error { return h.export(r, format).Statements(r.Ctx, w, f) })
}

func (h pages) exportEntries(r *page.Request) error {
	f := entryFilter(r)
	if len(r.Causes) > 0 {
		return r.Causes[0]
	}
	return r.Download("statement-entries", func(w io.Writer, format tabular.Format) error {
		return h.export(r, format).StatementEntries(r.Ctx, w, f)
	})
}
