package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet"
)

// mostPreviewed is as many campaigns as anyone looks over.
const mostPreviewed = 200

// importer is the page of an import: its form, and what came of sending that.
type importer struct {
	MaxMB, MaxRows int
	CellErrors         []cellError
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

func (v *visit) sheets() sheet.Service { return sheet.Service{DB: v.DB, Promotions: v.Promotions} }

func (v *visit) importPage() error {
	v.Set("time_zone", v.Zone)
	return v.showImport(importer{})
}

func (v *visit) showImport(page importer) error {
	page.MaxMB, page.MaxRows = sheet.MaxBytes>>20, sheet.MaxRows
	return v.show("import", page)
}

// importSheet previews a sheet, or imports it. The browser sends the file for
// each, so no node has to keep it in between.
func (v *visit) importSheet() error {
	ctx, cancel := v.forSheet()
	defer cancel()
	var outcomes []sheet.Outcome
	file, err := v.upload()
	if err == nil {
		outcomes, err = v.sheets().Import(ctx, v.actor(), file, sheet.Options{
			MerchantID: strings.TrimSpace(v.Get("merchant_id")), TimeZone: strings.TrimSpace(v.Get("time_zone")),
			Encoding: v.Get("encoding"), Worksheet: v.Get("worksheet"), DryRun: !v.Has("confirm"), Progress: v.progress,
		})
	}
	if causes := problem.Causes(err); causes != nil {
		return v.showImport(importer{CellErrors: v.cellErrors(causes)})
	} else if err != nil {
		return err
	}

	page := importer{Counts: map[string]int{}, Saved: v.Has("confirm")}
	for _, o := range outcomes {
		page.Counts[string(o.Effect)]++
		switch {
		case o.Effect == sheet.Unchanged:
		case len(page.Listed) == mostPreviewed:
			page.More = true
		case o.Effect == sheet.Changed:
			page.Listed = append(page.Listed, imported{o, v.Lang.edits(o.Old.Terms, o.Terms, o.TimeZone)})
		default:
			page.Listed = append(page.Listed, imported{Outcome: o})
		}
	}
	return v.showImport(page)
}

// forSheet gives a request the time that a large sheet takes to come or go.
func (v *visit) forSheet() (context.Context, context.CancelFunc) {
	const sheetTimeout = 5 * time.Minute
	v.allowBody(sheetTimeout)
	// The context cannot end a write to a browser that has stopped reading.
	_ = http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(sheetTimeout))
	return context.WithTimeout(v.r.Context(), sheetTimeout)
}

// upload reads the form, and returns its file.
func (v *visit) upload() ([]byte, error) {
	const most = sheet.MaxBytes + maxForm
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, most)
	err := v.r.ParseMultipartForm(most) // all in memory
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, problem.New(problem.TooLarge, "too_large", "the file is larger than %d MB: split it", sheet.MaxBytes>>20)
	} else if err != nil {
		return nil, unreadable()
	}
	file, _, err := v.r.FormFile("file")
	if err != nil {
		return nil, problem.Field("file", "is required")
	}
	defer file.Close()
	return io.ReadAll(file)
}

// progress sends a comment ahead of the page, which the script shows as a bar.
func (v *visit) progress(p sheet.Progress) {
	if !v.streaming {
		v.streaming = true
		v.w.Header().Set("Content-Type", htmlType)
		v.w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the comments back
	}
	fmt.Fprintf(v.w, "<!--%d/%d %s-->", p.Done, p.Total, v.Lang.term("stage.", p.Stage))
	_ = http.NewResponseController(v.w).Flush() // if the browser has gone, the context says so
}

var lettersPattern = regexp.MustCompile(`^row \d+, column ([A-Z]+):`)

// cellErrors names a cell's column by its header, and anything else by its input.
func (v *visit) cellErrors(causes problem.List) (all []cellError) {
	for _, c := range v.explain(causes) {
		f := cellError{complaint: c}
		if c.Row != 0 {
			f.Label = sheet.Header(c.Field, sheet.Language(v.Lang.Tag))
		}
		if m := lettersPattern.FindStringSubmatch(c.Message); m != nil {
			f.Letters = m[1]
		}
		all = append(all, f)
	}
	return all
}
