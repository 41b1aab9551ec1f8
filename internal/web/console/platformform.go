package console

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
	"github.com/pintuan/pintuan/promotion"
)

// saleEditor is the page of a platform sale's form.
type saleEditor struct {
	promotion.PlatformSale
	// Moving is how many campaigns the Edits would move, while that waits to be confirmed. Seen stands for it.
	Moving    int64
	Edits     []edit
	Seen      string
	Offenders []complaint
}

func (r *request) showSaleEditor(page saleEditor) error {
	page.Offenders = r.offenders()
	return r.show("platformForm", page)
}

func saleInputs(t promotion.SaleTerms) url.Values {
	in := url.Values{
		"name": {t.Name}, "description": {unixLines(t.Description)}, "kind": {string(t.Kind)}, "time_zone": {t.TimeZone},
		"max_price_percent": {optional(t.MaxPricePercent)},
	}
	if t.EnrolUntil == t.StartsAt { // which it follows
		t.EnrolUntil = 0
	}
	for name, at := range map[string]instant.Time{"starts_at": t.StartsAt, "ends_at": t.EndsAt, "announce_at": t.AnnounceAt, "enrol_until": t.EnrolUntil} {
		in.Set(name, "")
		if at != 0 {
			in.Set(name, parse.FormatTime(at, location(t.TimeZone)))
		}
	}
	return in
}

// saleFields reads the form. It leaves out the announcement and the close of enrolment if they are as they were, so that they can follow the window.
func (r *request) saleFields(old promotion.SaleTerms) promotion.SaleFields {
	r.require("name", "starts_at", "ends_at", "time_zone")
	zone := cmp.Or(read(&r.form, "time_zone", parse.Zone), time.UTC)
	at := func(name string, convert func(string, *time.Location) (instant.Time, error)) *instant.Time {
		return new(read(&r.form, name, func(text string) (instant.Time, error) { return convert(text, zone) }))
	}
	percent := read(&r.form, "max_price_percent", func(text string) (int64, error) { return parse.Count(strings.TrimRight(text, " %％")) })
	f := promotion.SaleFields{
		Name: new(r.Get("name")), Description: new(r.text("description")), Kind: new(r.kind()), TimeZone: new(zone.String()), MaxPricePercent: &percent,
		StartsAt: at("starts_at", parse.Time), EndsAt: at("ends_at", parse.End), AnnounceAt: at("announce_at", parse.Time), EnrolUntil: at("enrol_until", parse.End),
	}
	if *f.AnnounceAt == old.AnnounceAt {
		f.AnnounceAt = nil
	}
	if *f.EnrolUntil == old.EnrolUntil {
		f.EnrolUntil = nil
	}
	return f
}

func (h platformPages) newPage(r *request) error {
	r.fill(saleInputs(promotion.SaleTerms{Kind: promotion.FlashSale, TimeZone: r.Zone}))
	return r.showSaleEditor(saleEditor{})
}

func (h platformPages) create(r *request) error {
	f := r.saleFields(promotion.SaleTerms{})
	if len(r.causes) > 0 {
		return h.newPage(r)
	}
	sale, err := database.Change(r.ctx, h.db, func(tx *gorm.DB) (promotion.PlatformSale, error) { return h.promotions.CreateSale(tx, r.actor(), f) })
	return r.finish(err, salePath(sale.ID), "saved", h.newPage)
}

func (h platformPages) editPage(r *request) error {
	sale, err := h.sale(r)
	if err != nil {
		return err
	}
	if sale.Over(r.Now) && !r.filled {
		return r.refuse(problem.Refuse("not_editable", "a sale that is over cannot be edited"), h.salePage)
	}
	r.fillToEdit(saleInputs(sale.SaleTerms))
	return r.showSaleEditor(saleEditor{PlatformSale: sale})
}

// edit asks before it moves any campaign.
func (h platformPages) edit(r *request) error {
	sale, err := h.sale(r)
	if err != nil {
		return err
	}
	if !r.settle() {
		return h.editPage(r)
	}
	e := promotion.SaleEdit{Version: sale.Version, SaleFields: r.saleFields(sale.SaleTerms), DryRun: true}
	if err := r.unchanged("name", saleInputs(sale.SaleTerms)); err != nil {
		return r.refuse(err, h.editPage)
	}
	next, moving, err := h.promotions.EditSale(h.db.WithContext(r.ctx), r.actor(), sale.ID, e)
	seen := fmt.Sprint(int64(next.StartsAt), int64(next.EndsAt), int64(next.AnnounceAt))
	if err == nil && moving > 0 && r.Get("confirmed") != seen {
		edits := differences(r.Lang.describeSale(sale.SaleTerms), r.Lang.describeSale(next.SaleTerms))
		return r.showSaleEditor(saleEditor{PlatformSale: sale, Moving: moving, Edits: edits, Seen: seen})
	}
	if err == nil {
		e.DryRun = false
		err = h.db.Write(r.ctx, func(tx *gorm.DB) (err error) {
			next, _, err = h.promotions.EditSale(tx, r.actor(), sale.ID, e)
			return err
		})
	}
	switch {
	case problem.Causes(err).Has("version_conflict"): // just now
		return h.edit(r)
	case next.Version == sale.Version:
		return r.finish(err, salePath(sale.ID), "unchanged", h.editPage)
	}
	r.state = fmt.Sprint(next.Version)
	return r.finish(err, salePath(sale.ID), "saved", h.editPage)
}
