package sheets

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"regexp"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// mostPreviewed is as many campaigns as anyone looks over.
const mostPreviewed = 200

// importer is the page of an import: its form, and what came of sending that.
type importer struct {
	MaxMB, MaxRows       int
	CellErrors, Warnings []cellError
	// Counts is nil unless the sheet was accepted.
	Counts map[string]int
	// Listed are the first of the campaigns that are new or changed.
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

// importSheet previews a sheet, or imports it. The browser sends the file for
// each, so no node has to keep it in between.
func (h pages) importSheet(r *page.Request) error {
	saleID := page.Read(r.Form, "platform_sale_id", page.ParseID)
	if len(r.Causes) > 0 {
		return showImport(r, importer{CellErrors: cellErrors(r, r.Causes)})
	}
	result, err := h.Sheets.Import(r.Ctx, r.Actor(), r.File, sheet.Options{
		MerchantID: r.Word("merchant_id"), PlatformSaleID: saleID, TimeZone: r.Word("time_zone"),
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
		notice := r.Languages.T("The sheet has been imported: %d new, %d changed.", data.Counts[string(sheet.Created)], data.Counts[string(sheet.Changed)])
		_ = r.Done(page.Outcome{Next: "/import", Notice: notice})
		r.Mark = rand.Text() // since the page that says so has the form for the next sheet
	}
	return showImport(r, data)
}

// progress sends a comment ahead of the page, which the script shows as a bar.
func progress(r *page.Request, p sheet.Progress) {
	r.SendAhead(fmt.Sprintf("<!--%d/%d %s-->", p.Done, p.Total, r.Lang.Term("stage.", p.Stage)))
}

var lettersPattern = regexp.MustCompile(`^row \d+, column ([A-Z]+):`)

// cellErrors names a cell's column by its header, and anything else by its input.
func cellErrors(r *page.Request, causes problem.List) (all []cellError) {
	for _, c := range r.Explain(causes) {
		f := cellError{Complaint: c}
		if c.Row != 0 && c.Field != "encoding" {
			f.Label = sheet.Header(c.Field, sheet.Language(r.Lang.Tag))
		}
		if m := lettersPattern.FindStringSubmatch(c.Message); m != nil {
			f.Letters = m[1]
		}
		all = append(all, f)
	}
	return all
}
