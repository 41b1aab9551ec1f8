// Package sheets serves the import and export of campaigns as spreadsheets.
package sheets

import (
	"io"

	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/campaigns"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/limits"
)

type pages struct{ web.Services }

// Routes adds this package's pages to the site.
func Routes(site *page.Site, s web.Services) {
	h := pages{s}
	site.Managers.GET("/import", h.importPage)
	site.Managers.Limit(limits.Sheet).POST("/import", h.importSheet)
	site.Managers.GET("/import/template", h.downloadTemplate)
	site.Readers.Limit(limits.Sheet).GET("/export", h.export)
}

func (h pages) export(r *page.Request) error {
	filter := campaigns.Filter(r)
	if err := r.Causes.Err(); err != nil {
		return err
	}
	return r.Download("campaigns", func(w io.Writer, format tabular.Format) error {
		return h.Sheets.Export(r.Ctx, w, r.Actor(), format, sheet.Language(r.Lang.Tag), filter)
	})
}

func (h pages) downloadTemplate(r *page.Request) error {
	return r.Download("template", func(w io.Writer, format tabular.Format) error {
		return h.Sheets.Template(r.Ctx, w, sheet.TemplateOptions{
			Format: format, Lang: sheet.Language(r.Lang.Tag), TimeZone: r.Zone, Kind: campaigns.Kind(r.Form), PlatformSaleID: page.Integer(r.Get("platform_sale_id")), Now: r.Now.Std(),
		})
	})
}
