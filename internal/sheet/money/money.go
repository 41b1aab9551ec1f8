// Package money exports orders, payments, refunds and statements as spreadsheets.
package money

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// Export writes the rows that match any of the filters and that the actor may see. It reads a page at a time, and holds
// no database connection while it writes. If the first page cannot be read, nothing is written.
type Export struct {
	Service *reports.Service
	By      promotion.Actor
	Format  tabular.Format
	Lang    sheet.Language
	// TimeZone is the zone that times are written in. The default is UTC.
	TimeZone string
	Newest   bool // puts the newest rows first
}

const pageSize = 1000

// Orders exports orders.
func (e Export) Orders(ctx context.Context, w io.Writer, filters ...reports.OrderFilter) error {
	columns := orderColumns
	if orders.SeesIdentities(e.By) {
		columns = append(slices.Clip(columns), identitiesColumn)
	}
	return write(ctx, w, e, "Orders", columns, filters, func(last orders.Order) ([]orders.Order, error) {
		return e.Service.AnyOrders(ctx, e.By, filters, database.Page{After: last.ID, Limit: pageSize, Newest: e.Newest})
	})
}

// Payments exports a row for each part of a payment.
func (e Export) Payments(ctx context.Context, w io.Writer, filters ...reports.PaymentFilter) error {
	return write(ctx, w, e, "Payments", paymentColumns, filters, func(last reports.Received) ([]reports.Received, error) {
		return e.Service.AnyPayments(ctx, e.By, filters, reports.PaymentPage{After: last.Cursor(), Limit: pageSize, Newest: e.Newest})
	})
}

// Refunds exports refunds.
func (e Export) Refunds(ctx context.Context, w io.Writer, filters ...reports.RefundFilter) error {
	return write(ctx, w, e, "Refunds", refundColumns, filters, func(last orders.Refund) ([]orders.Refund, error) {
		return e.Service.AnyRefunds(ctx, e.By, filters, database.Page{After: last.ID, Limit: pageSize, Newest: e.Newest})
	})
}

// write writes one export. after reads the page that follows a row, and the first page if it is given the zero row.
func write[T any, F reports.Selection](ctx context.Context, w io.Writer, e Export, title string, columns []column[T], filters []F, after func(T) ([]T, error)) error {
	zone, err := check(ctx, e, filters)
	if err != nil {
		return err
	}
	headers, row := make([]tabular.Column, len(columns)), make([]tabular.Datum, len(columns))
	for i, c := range columns {
		headers[i] = c.header(e.Lang)
	}
	if e.Lang == sheet.Chinese {
		title = titles[title]
	}
	return e.Format.Write(w, title, headers, func(add func([]tabular.Datum) error) error {
		var last T
		for {
			page, err := after(last)
			if err != nil {
				return err
			}
			for _, last = range page {
				for i, c := range columns {
					row[i] = c.cell(&last, locale{e.Lang, zone})
				}
				if err := add(row); err != nil {
					return err
				}
			}
			if len(page) < pageSize {
				return nil
			}
		}
	})
}

// check returns the export's zone. It refuses at once an export that is too large for a worksheet, and not after a million rows.
func check[F reports.Selection](ctx context.Context, e Export, filters []F) (*time.Location, error) {
	zone, err := instant.Zone(cmp.Or(e.TimeZone, "UTC"))
	if err != nil {
		return nil, problem.At("time_zone", err)
	}
	if e.Format != tabular.XLSX {
		return zone, nil
	}
	for _, f := range filters { // if only the filters together are over the limit, the writer refuses them later
		if over, err := e.Service.Exceeds(ctx, e.By, f, tabular.MaxXLSXRows); err != nil || over {
			return nil, cmp.Or[error](err, tabular.TooManyRows())
		}
	}
	return zone, nil
}
