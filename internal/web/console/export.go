package console

import (
	"io"

	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/sheet/money"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/web"
)

func (h sheetPages) export(r *request) error {
	filter := r.filter()
	if err := r.causes.Err(); err != nil {
		return err
	}
	return r.download("campaigns", func(w io.Writer, format tabular.Format) error {
		return h.sheets.Export(r.ctx, w, r.actor(), format, sheet.Language(r.Lang.Tag), filter)
	})
}

// exportSales sends what a list of orders, payments or refunds has on all its pages, in that list's zone.
func (h campaignPages) exportSales(r *request) error {
	if r.http.PathValue("id") != "" {
		if _, err := h.campaign(r); err != nil {
			return err
		}
	}
	name, placed, paid, refunded := r.http.PathValue("list"), r.orderFilter(), r.paymentFilter(), r.refundFilter()
	if len(r.causes) > 0 {
		return r.causes[0]
	}
	return r.download(name, func(w io.Writer, format tabular.Format) error {
		e := money.Export{Service: h.orders, By: r.actor(), Format: format, Lang: sheet.Language(r.Lang.Tag), TimeZone: r.Zone, Newest: true}
		switch name {
		case "orders":
			return e.Orders(r.ctx, w, placed)
		case "payments":
			return e.Payments(r.ctx, w, paid)
		case "refunds":
			return e.Refunds(r.ctx, w, refunded)
		}
		return r.noSuchPage()
	})
}

func (h sheetPages) downloadTemplate(r *request) error {
	return r.download("template", func(w io.Writer, format tabular.Format) error {
		return h.sheets.Template(r.ctx, w, sheet.Blank{
			Format: format, Lang: sheet.Language(r.Lang.Tag), TimeZone: r.Zone, Kind: r.kind(), PlatformSaleID: integer(r.Get("platform_sale_id")), Now: r.Now.Std(),
		})
	})
}

func (r *request) download(name string, write func(io.Writer, tabular.Format) error) (err error) {
	format := tabular.CSV
	if r.Get("format") == string(tabular.XLSX) {
		format = tabular.XLSX
	}
	r.streaming, err = web.Download(r.w, name, format, func(w io.Writer) error { return write(w, format) })
	return err
}
