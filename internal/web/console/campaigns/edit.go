package campaigns

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// newPage is an empty form for a kind or a platform sale, or one filled in like a campaign but for its times.
func (h Pages) newPage(r *page.Request) error {
	db, p := h.DB.WithContext(r.Ctx), promotion.Promotion{Terms: promotion.Defaults(Kind(r.Form))}
	p.TimeZone = r.Zone
	var err error
	if r.Has("like") && !r.Filled {
		p, err = h.Promotions.Get(db, r.Actor(), page.Integer(r.Get("like")))
		p.PlatformSaleID = 0
	} else if id := page.Integer(r.Get("platform_sale_id")); id != 0 {
		var sale promotion.PlatformSale
		sale, err = h.Promotions.GetSale(db, id)
		p.Terms = sale.Defaults()
	}
	if err != nil {
		return err
	}
	p.StartsAt, p.EndsAt, p.AnnounceAt, p.TeamSize = 0, 0, 0, cmp.Or(p.TeamSize, 2)
	inputs := draftOf(p.Terms).inputs(false)
	if !r.Has("like") { // so that it follows the time to pay
		inputs.Set("pay_grace_seconds", "")
		inputs.Set("pay_grace_seconds.unit", "seconds")
	}
	r.Fill(inputs)
	return h.showEditor(r, editor{})
}

// try notes all that the rules have against an edit, beside what could not be read, and in the form's own units.
// If that is nothing, it puts on the page any new warnings that have yet to be confirmed.
func (h Pages) try(r *page.Request, e promotion.Edit, data *editor) error {
	tried, err := h.Promotions.SaveAll(h.DB.WithContext(r.Ctx), r.Actor(), []promotion.Edit{e}, true)
	causes := problem.Causes(err)
	if err == nil && len(r.Causes) == 0 {
		warn(r, tried[0], data)
	}
	if causes == nil {
		return err
	}
	timesUnread := r.Field("starts_at").Error+r.Field("time_zone").Error != ""
	var told problem.List
	for _, c := range causes {
		if strings.HasSuffix(c.Field, "price") {
			c = parse.InMajorUnits(c, strings.ToUpper(r.Word("currency")))
		}
		if c.Code != "version_conflict" && (!timesUnread || c.Code != "sku_conflict") {
			told.Add(c)
		}
	}
	r.AddNew(told...)
	return nil
}

// warn asks about a campaign's likely slips, unless these very goods have been confirmed.
func warn(r *page.Request, tried promotion.Outcome, data *editor) {
	warnings, goods := tried.NewWarnings(), fmt.Sprint(tried.TeamSize, history.Offers(r.Lang, tried.Terms))
	if warned := fmt.Sprintf("%x", sha256.Sum256([]byte(goods))); len(warnings) > 0 && warned != r.Get("warned") {
		data.Warnings, data.Warned = r.Explain(warnings), warned
	}
}

func (h Pages) save(r *page.Request, e promotion.Edit) (promotion.Promotion, error) {
	return database.Change(r.Ctx, h.DB, func(tx *gorm.DB) (promotion.Promotion, error) { return h.Promotions.Save(tx, r.Actor(), e) })
}

func (h Pages) create(r *page.Request) error {
	var data editor
	again := func(*page.Request) error { return h.showEditor(r, data) }
	e := promotion.Edit{Fields: form{r.Form}.draft(draft{}).over(draft{})}
	if err := h.try(r, e, &data); err != nil {
		return err
	}
	if id := r.Word("merchant_id"); r.Operator() && id != "" && id != r.Get("new_merchant") {
		known, err := h.Promotions.List(h.DB.WithContext(r.Ctx), r.Actor(), promotion.Filter{MerchantID: id}, database.Page{Limit: 1})
		if err != nil {
			return err
		}
		if len(known) == 0 {
			data.NewMerchant = id
		}
	}
	if len(r.Causes) > 0 || data.NewMerchant != "" || data.Warnings != nil {
		return again(r)
	}
	p, err := h.save(r, e)
	if !p.Approved() {
		return r.Finish(err, Path(p.ID), "submitted", again)
	}
	return r.Finish(err, Path(p.ID), "created", again)
}

// basedOn returns a draft's inputs, with a note of the campaign that they start from.
func basedOn(p promotion.Promotion, inputs url.Values) url.Values {
	base, _ := json.Marshal(p.Terms) // it cannot fail
	inputs.Set("base", string(base))
	inputs.Set("version", page.Optional(p.Version))
	return inputs
}

func (h Pages) editPage(r *page.Request) error {
	p, err := h.Find(r, r.ID())
	if err != nil {
		return err
	}
	if p.Over(r.Now) && !r.Filled {
		return r.Refuse(problem.Refuse("not_editable", "a campaign that is over cannot be edited; copy it instead"), h.campaignPage)
	}
	r.Fill(basedOn(p, draftOf(p.Terms).inputs(false)))
	return h.showEditor(r, editor{Promotion: p})
}

func (h Pages) edit(r *page.Request) error {
	var terms promotion.Terms
	unread := json.Unmarshal([]byte(r.Get("base")), &terms)
	p, err := h.Find(r, r.ID())
	switch {
	case unread != nil:
		return cmp.Or[error](err, page.Unreadable())
	case problem.Causes(err) != nil:
		return h.offerAsNew(r, terms)
	case err != nil:
		return err
	}
	data := editor{Promotion: p}
	again := func(*page.Request) error { return h.showEditor(r, data) }
	if !r.Settle() {
		return again(r)
	}
	base, present := draftOf(terms), draftOf(p.Terms)
	mine := form{r.Form}.draft(base)
	if !p.Over(r.Now) && page.Integer(r.Get("version")) != p.Version {
		if len(r.Causes) > 0 { // and the rules must wait for the merge
			return again(r)
		}
		if m := merge(base, mine, present, stateAt(p, r.Now)); !base.equal(present) || m.dropped != nil {
			return h.showMerged(r, p, m)
		}
	}
	e := promotion.Edit{ID: p.ID, Version: p.Version, Fields: mine.over(present)}
	if err := h.try(r, e, &data); err != nil {
		return err
	}
	if len(r.Causes) > 0 || data.Warnings != nil {
		return again(r)
	}
	if end := e.EndsAt; end != nil && p.Kind.HasTeams() && stateAt(p, r.Now) != promotion.Scheduled && *end < p.EndsAt && page.Integer(r.Get("confirmed")) != int64(*end) {
		unfinished, err := h.unfinished(r, p, *end)
		if err != nil {
			return err
		}
		return h.showEditor(r, editor{Promotion: p, Unfinished: unfinished})
	}
	saved, err := h.save(r, e)
	switch {
	case problem.Causes(err).Has("version_conflict"): // just now
		return h.edit(r)
	case err == nil && saved.Version == p.Version:
		return r.Finish(err, Path(p.ID), "unchanged", again)
	}
	r.State = stateOf(saved, r.Now)
	if saved.Review == promotion.Pending && p.Review != promotion.Pending {
		return r.Finish(err, Path(p.ID), "submitted", again)
	}
	return r.Finish(err, Path(p.ID), "saved", again)
}

// offerAsNew keeps the edit of a campaign that has been deleted, in the form of a new one.
func (h Pages) offerAsNew(r *page.Request, old promotion.Terms) error {
	r.ReturnTo = "/campaigns/new"
	r.Set("merchant_id", old.MerchantID)
	r.Del("base")
	r.Ask(nil)
	r.Causes.Add(problem.NotFound("not saved: it has gone meanwhile; save again to create it anew"))
	return h.showEditor(r, editor{})
}

// showMerged shows what has happened meanwhile, over a form that holds both sides' changes.
func (h Pages) showMerged(r *page.Request, p promotion.Promotion, m *merger) error {
	// Each version has one event.
	versions := int(min(max(p.Version-page.Integer(r.Get("version")), 1), page.PageSize))
	since, err := events.History(h.DB.WithContext(r.Ctx), events.Subject{PromotionID: p.ID}, database.Page{Newest: true, Limit: versions})
	if err != nil {
		return err
	}
	theirs, err := history.Entries(r.Lang, since, p)
	if err != nil {
		return err
	}
	merged := basedOn(p, m.inputs(m.inDoubt))
	merged["reason"], merged["page"] = r.Values["reason"], r.Values["page"]
	r.Values = merged
	r.Ask(m.clashes)
	return h.showEditor(r, editor{Promotion: p, Theirs: theirs, Dropped: m.dropped})
}
