// Package sheets serves the import and export of campaigns as spreadsheets.
package sheets

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/url"
	"regexp"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/campaigns"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/limits"
)

type pages struct{ web.Services }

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

// mostPreviewed limits the campaigns that a preview lists, since nobody reads more.
const mostPreviewed = 200

// importer is the page of an import: its form, and the result of sending it.
type importer struct {
	MaxMB, MaxRows       int
	CellErrors, Warnings []cellError
	// Counts is nil unless the sheet was accepted.
	Counts map[string]int
	// Listed holds the new and changed campaigns, up to mostPreviewed.
	Listed      []imported
	More, Saved bool
}

type imported struct {
	sheet.Outcome
	Edits []history.Edit
}

// cellError is a refusal at its place in the sheet.
type cellError struct {
	page.Complaint
	Letters string
}

func (h pages) importPage(r *page.Request) error {
	r.Fill(url.Values{"time_zone": {r.Zone}})
	return showImport(r, importer{})
}

func showImport(r *page.Request, data importer) error {
	data.MaxMB, data.MaxRows = sheet.MaxBytes>>20, sheet.MaxRows
	return r.Show("import", data)
}

// importSheet previews a sheet, or imports it. The browser sends the file
// both times, so no node has to keep it in between.
func (h pages) importSheet(r *page.Request) error {
	saleID := page.Read(r.Form, "platform_sale_id", page.ParseID)
	if len(r.Causes) > 0 {
		return showImport(r, importer{CellErrors: cellErrors(r, r.Causes)})
	}
	result, err := h.Sheets.Import(r.Ctx, r.Actor(), r.File, sheet.Options{
		MerchantID: r.Trimmed("merchant_id"), PlatformSaleID: saleID, TimeZone: r.Trimmed("time_zone"),
		Encoding: r.Get("encoding"), Worksheet: r.Get("worksheet"), DryRun: !r.Has("confirm"), Progress: func(p sheet.Progress) { progress(r, p) },
	})
	if causes := problem.Causes(err); causes != nil {
		return showImport(r, importer{CellErrors: cellErrors(r, causes)})
	} else if err != nil {
		return err
	}

	data := importer{Counts: map[string]int{}, Saved: r.Has("confirm"), Warnings: cellErrors(r, result.Warnings)}
	for _, o := range result.Outcomes {
		data.Counts[string(o.Effect)]++
		switch {
		case o.Effect == sheet.Unchanged:
		case len(data.Listed) == mostPreviewed:
			data.More = true
		case o.Effect == sheet.Changed:
			data.Listed = append(data.Listed, imported{o, history.Edits(r.Lang, o.Old.Terms, o.Terms, o.TimeZone)})
		default:
			data.Listed = append(data.Listed, imported{Outcome: o})
		}
	}
	if data.Saved {
		message := r.Languages.T("The sheet has been imported: %d new, %d changed.", data.Counts[string(sheet.Created)], data.Counts[string(sheet.Changed)])
		_ = r.Done(page.Outcome{Next: "/import", Message: message})
		r.Mark = rand.Text() // The reply has a new form, for the next sheet.
	}
	return showImport(r, data)
}

// progress sends an HTML comment ahead of the page. forms.js shows it as a progress bar.
func progress(r *page.Request, p sheet.Progress) {
	r.SendAhead(fmt.Sprintf("<!--%d/%d %s-->", p.Done, p.Total, r.Lang.Term("stage.", p.Stage)))
}

var lettersPattern = regexp.MustCompile(`^row \d+, column ([A-Z]+):`)

// cellErrors labels the refusal of a cell with its column's header. Any other refusal keeps the label of its input.
func cellErrors(r *page.Request, causes problem.List) (all []cellError) {
	for _, c := range r.Explain(causes) {
		f := cellError{Complaint: c}
		if c.Row != 0 && c.Field != "encoding" && c.Field != "tiers" {
			f.Label = sheet.Header(c.Field, sheet.Language(r.Lang.Tag))
		}
		if m := lettersPattern.FindStringSubmatch(c.Message); m != nil {
			f.Letters = m[1]
		}
		all = append(all, f)
	}
	return all
}
