package platform

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/campaigns"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// saleEditor is the page of a platform sale's form.
type saleEditor struct {
	promotion.PlatformSale
	// While a move waits to be confirmed, Moving counts the campaigns that Edits would move. Seen is the value that confirms it.
	Moving   int64
	Edits    []history.Edit
	Seen     string
	Blockers []page.Complaint
}

func showSaleEditor(r *page.Request, data saleEditor) error {
	data.Blockers = r.TakeBlockers()
	return r.Show("platformForm", data)
}

func saleInputs(t promotion.SaleTerms) url.Values {
	in := url.Values{
		"name": {t.Name}, "description": {page.UnixLines(t.Description)}, "kind": {string(t.Kind)}, "time_zone": {t.TimeZone},
		"max_price_percent": {page.Optional(t.MaxPricePercent)},
	}
	if t.EnrolUntil == t.StartsAt { // A blank makes enrolment close at the start.
		t.EnrolUntil = 0
	}
	for name, at := range map[string]instant.Time{"starts_at": t.StartsAt, "ends_at": t.EndsAt, "announce_at": t.AnnounceAt, "enrol_until": t.EnrolUntil} {
		in.Set(name, "")
		if at != 0 {
			in.Set(name, parse.FormatTime(at, page.Location(t.TimeZone)))
		}
	}
	return in
}

// saleFields reads the form. It leaves out announce_at and enrol_until if they are unchanged, so that they follow a move of the sale.
func saleFields(r *page.Request, old promotion.SaleTerms) promotion.SaleFields {
	r.Require("name", "starts_at", "ends_at", "time_zone")
	zone := cmp.Or(page.Read(r.Form, "time_zone", parse.Zone), time.UTC)
	at := func(name string, convert func(string, *time.Location) (instant.Time, error)) *instant.Time {
		return new(page.Read(r.Form, name, func(text string) (instant.Time, error) { return convert(text, zone) }))
	}
	percent := page.Read(r.Form, "max_price_percent", func(text string) (int64, error) { return parse.Count(strings.TrimRight(text, " %％")) })
	f := promotion.SaleFields{
		Name: new(r.Get("name")), Description: new(r.Text("description")), Kind: new(campaigns.Kind(r.Form)), TimeZone: new(zone.String()), MaxPricePercent: &percent,
		StartsAt: at("starts_at", parse.Time), EndsAt: at("ends_at", parse.End), AnnounceAt: at("announce_at", parse.Time), EnrolUntil: at("enrol_until", parse.End),
	}
	if *f.AnnounceAt == old.AnnounceAt || r.Trimmed("announce_at") == saleInputs(old).Get("announce_at") { // The same text is another time in another zone.
		f.AnnounceAt = nil
	}
	if *f.EnrolUntil == old.EnrolUntil {
		f.EnrolUntil = nil
	}
	return f
}

func (h pages) newPage(r *page.Request) error {
	r.Fill(saleInputs(promotion.SaleTerms{Kind: promotion.FlashSale, TimeZone: r.Zone}))
	return showSaleEditor(r, saleEditor{})
}

func (h pages) create(r *page.Request) error {
	f := saleFields(r, promotion.SaleTerms{})
	if len(r.Causes) > 0 {
		return h.newPage(r)
	}
	sale, err := database.Change(r.Ctx, h.DB, func(tx *gorm.DB) (promotion.PlatformSale, error) { return h.Promotions.CreateSale(tx, r.Actor(), f) })
	return r.Finish(err, salePath(sale.ID), "saved", h.newPage)
}

func (h pages) editPage(r *page.Request) error {
	sale, err := h.sale(r)
	if err != nil {
		return err
	}
	if sale.Over(r.Now) && !r.Filled {
		return r.Refuse(problem.Refuse("not_editable", "a sale that is over cannot be edited"), h.salePage)
	}
	r.FillToEdit(saleInputs(sale.SaleTerms))
	return showSaleEditor(r, saleEditor{PlatformSale: sale})
}

// edit saves a platform sale. It asks for a confirmation if that would move any campaign.
func (h pages) edit(r *page.Request) error {
	sale, err := h.sale(r)
	if err != nil {
		return err
	}
	if !r.ApplyChoices() {
		return h.editPage(r)
	}
	e := promotion.SaleEdit{Version: sale.Version, SaleFields: saleFields(r, sale.SaleTerms), DryRun: true}
	if err := r.CheckUnchanged("name", saleInputs(sale.SaleTerms)); err != nil {
		return r.Refuse(err, h.editPage)
	}
	next, moving, err := h.Promotions.EditSale(h.DB.WithContext(r.Ctx), r.Actor(), sale.ID, e)
	seen := fmt.Sprint(int64(next.StartsAt), int64(next.EndsAt), int64(next.AnnounceAt))
	if err == nil && moving > 0 && r.Get("confirmed") != seen {
		edits := history.PlatformSaleEdits(r.Lang, sale.SaleTerms, next.SaleTerms, sale.TimeZone)
		return showSaleEditor(r, saleEditor{PlatformSale: sale, Moving: moving, Edits: edits, Seen: seen})
	}
	if err == nil {
		e.DryRun = false
		err = h.DB.Write(r.Ctx, func(tx *gorm.DB) (err error) {
			next, _, err = h.Promotions.EditSale(tx, r.Actor(), sale.ID, e)
			return err
		})
	}
	switch {
	case problem.Causes(err).Has("version_conflict"): // Someone else has saved since the sale was read.
		return h.edit(r)
	case next.Version == sale.Version:
		return r.Finish(err, salePath(sale.ID), "unchanged", h.editPage)
	}
	r.State = fmt.Sprint(next.Version)
	return r.Finish(err, salePath(sale.ID), "saved", h.editPage)
}

func (h pages) repeat(r *page.Request) error {
	browserZone := r.Zone
	sale, err := h.sale(r)
	if err != nil {
		return err
	}
	if sale.ZoneAssumed { // Nobody chose the sale's zone, so the browser's is the better guess.
		r.Zone = browserZone
	}
	return campaigns.Repeat(r, h.DB, campaigns.Repeater{
		Name: sale.Name, Path: salePath(sale.ID), Version: sale.Version, StartsAt: sale.StartsAt, EndsAt: sale.EndsAt, Series: "/platform-sales?series_id=",
		Make: func(tx *gorm.DB, asked promotion.Repeat) (all []campaigns.Copy, skipped []instant.Time, err error) {
			copies, skipped, err := h.Promotions.RepeatPlatformSaleWithSkipped(tx, r.Actor(), sale.ID, asked)
			for _, c := range copies {
				all = append(all, campaigns.Copy{StartsAt: c.StartsAt, EndsAt: c.EndsAt, SeriesID: c.SeriesID, EnrolmentClosed: !c.Enrolling})
			}
			return all, skipped, err
		},
	})
}
