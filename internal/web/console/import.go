package console

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet"
)

// sheetPages are those of import and export.
type sheetPages struct {
	sheets sheet.Service
}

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
	Edits []edit
}

// cellError is a refusal at its place in the sheet.
type cellError struct {
	complaint
	Letters string
}

func (h sheetPages) importPage(r *request) error {
	r.fill(url.Values{"time_zone": {r.Zone}})
	return r.showImport(importer{})
}

func (r *request) showImport(page importer) error {
	page.MaxMB, page.MaxRows = sheet.MaxBytes>>20, sheet.MaxRows
	return r.show("import", page)
}

// importSheet previews a sheet, or imports it. The browser sends the file for
// each, so no node has to keep it in between.
func (h sheetPages) importSheet(r *request) error {
	saleID := read(&r.form, "platform_sale_id", pageID)
	if len(r.causes) > 0 {
		return r.showImport(importer{CellErrors: r.cellErrors(r.causes)})
	}
	result, err := h.sheets.Import(r.ctx, r.actor(), r.file, sheet.Options{
		MerchantID: r.word("merchant_id"), PlatformSaleID: saleID, TimeZone: r.word("time_zone"),
		Encoding: r.Get("encoding"), Worksheet: r.Get("worksheet"), DryRun: !r.Has("confirm"), Progress: r.progress,
	})
	if causes := problem.Causes(err); causes != nil {
		return r.showImport(importer{CellErrors: r.cellErrors(causes)})
	} else if err != nil {
		return err
	}

	page := importer{Counts: map[string]int{}, Saved: r.Has("confirm"), Warnings: r.cellErrors(result.Warnings)}
	for _, o := range result.Outcomes {
		page.Counts[string(o.Effect)]++
		switch {
		case o.Effect == sheet.Unchanged:
		case len(page.Listed) == mostPreviewed:
			page.More = true
		case o.Effect == sheet.Changed:
			page.Listed = append(page.Listed, imported{o, r.Lang.edits(o.Old.Terms, o.Terms, o.TimeZone)})
		default:
			page.Listed = append(page.Listed, imported{Outcome: o})
		}
	}
	if page.Saved {
		notice := r.languages.t("The sheet has been imported: %d new, %d changed.", page.Counts[string(sheet.Created)], page.Counts[string(sheet.Changed)])
		r.result = &outcome{Next: "/import", Notice: notice}
		r.Mark = rand.Text() // since the page that says so has the form for the next sheet
	}
	return r.showImport(page)
}

// progress sends a comment ahead of the page, which the script shows as a bar.
func (r *request) progress(p sheet.Progress) {
	if !r.streaming {
		r.streaming = true
		r.w.Header().Set("Content-Type", htmlType)
		r.w.Header().Set("Cache-Control", afterForm)
		r.w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the comments back
	}
	fmt.Fprintf(r.w, "<!--%d/%d %s-->", p.Done, p.Total, r.Lang.term("stage.", p.Stage))
	_ = http.NewResponseController(r.w).Flush() // if the browser has gone, the context says so
}

var lettersPattern = regexp.MustCompile(`^row \d+, column ([A-Z]+):`)

// cellErrors names a cell's column by its header, and anything else by its input.
func (r *request) cellErrors(causes problem.List) (all []cellError) {
	for _, c := range r.explain(causes) {
		f := cellError{complaint: c}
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
