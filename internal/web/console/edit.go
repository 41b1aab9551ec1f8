package console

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
	"github.com/pintuan/pintuan/promotion"
)

// newPage is an empty form for a kind or a platform sale, or one filled in like a campaign but for its times.
func (h campaignPages) newPage(r *request) error {
	db, p := h.db.WithContext(r.ctx), promotion.Promotion{Terms: promotion.Defaults(r.kind())}
	p.TimeZone = r.Zone
	var err error
	if r.Has("like") && !r.filled {
		p, err = h.promotions.Get(db, r.actor(), integer(r.Get("like")))
		p.PlatformSaleID = 0
	} else if id := integer(r.Get("platform_sale_id")); id != 0 {
		var sale promotion.PlatformSale
		sale, err = h.promotions.GetSale(db, id)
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
	r.fill(inputs)
	return h.showEditor(r, editor{})
}

// try notes all that the rules have against an edit, beside what could not be read, and in the form's own units.
// If that is nothing, it puts on the page any new warnings that have yet to be confirmed.
func (h campaignPages) try(r *request, e promotion.Edit, page *editor) error {
	tried, err := h.promotions.SaveAll(h.db.WithContext(r.ctx), r.actor(), []promotion.Edit{e}, true)
	causes := problem.Causes(err)
	if err == nil && len(r.causes) == 0 {
		r.warn(tried[0], page)
	}
	if causes == nil {
		return err
	}
	timesUnread := r.Field("starts_at").Error+r.Field("time_zone").Error != ""
	var told problem.List
	for _, c := range causes {
		if strings.HasSuffix(c.Field, "price") {
			c = parse.InMajorUnits(c, strings.ToUpper(r.word("currency")))
		}
		if c.Code != "version_conflict" && (!timesUnread || c.Code != "sku_conflict") {
			told.Add(c)
		}
	}
	r.addNew(told...)
	return nil
}

// warn asks about a campaign's likely slips, unless these very goods have been confirmed.
func (r *request) warn(tried promotion.Outcome, page *editor) {
	warnings, goods := tried.NewWarnings(), fmt.Sprint(tried.TeamSize, r.Lang.offers(tried.Terms))
	if warned := fmt.Sprintf("%x", sha256.Sum256([]byte(goods))); len(warnings) > 0 && warned != r.Get("warned") {
		page.Warnings, page.Warned = r.explain(warnings), warned
	}
}

func (h campaignPages) save(r *request, e promotion.Edit) (promotion.Promotion, error) {
	return database.Change(r.ctx, h.db, func(tx *gorm.DB) (promotion.Promotion, error) { return h.promotions.Save(tx, r.actor(), e) })
}

func (h campaignPages) create(r *request) error {
	var page editor
	again := func(*request) error { return h.showEditor(r, page) }
	e := promotion.Edit{Fields: r.draft(draft{}).over(draft{})}
	if err := h.try(r, e, &page); err != nil {
		return err
	}
	if id := r.word("merchant_id"); r.Operator() && id != "" && id != r.Get("new_merchant") {
		known, err := h.promotions.List(h.db.WithContext(r.ctx), r.actor(), promotion.Filter{MerchantID: id}, database.Page{Limit: 1})
		if err != nil {
			return err
		}
		if len(known) == 0 {
			page.NewMerchant = id
		}
	}
	if len(r.causes) > 0 || page.NewMerchant != "" || page.Warnings != nil {
		return again(r)
	}
	p, err := h.save(r, e)
	if !p.Approved() {
		return r.finish(err, campaignPath(p.ID), "submitted", again)
	}
	return r.finish(err, campaignPath(p.ID), "created", again)
}

func campaignPath(id int64) string { return fmt.Sprint("/campaigns/", id) }

func (h campaignPages) campaign(r *request) (promotion.Promotion, error) { return h.about(r, r.id()) }

// about reads the campaign that a page is about, and puts the page in its zone.
func (h campaignPages) about(r *request, id int64) (promotion.Promotion, error) {
	p, err := h.promotions.Get(h.db.WithContext(r.ctx), r.actor(), id)
	r.Zone = cmp.Or(p.TimeZone, r.Zone)
	return p, err
}

// basedOn returns a draft's inputs, with a note of the campaign that they start from.
func basedOn(p promotion.Promotion, inputs url.Values) url.Values {
	base, _ := json.Marshal(p.Terms) // it cannot fail
	inputs.Set("base", string(base))
	inputs.Set("version", optional(p.Version))
	return inputs
}

func (h campaignPages) editPage(r *request) error {
	p, err := h.campaign(r)
	if err != nil {
		return err
	}
	if p.Over(r.Now) && !r.filled {
		return r.refuse(problem.Refuse("not_editable", "a campaign that is over cannot be edited; copy it instead"), h.campaignPage)
	}
	r.fill(basedOn(p, draftOf(p.Terms).inputs(false)))
	return h.showEditor(r, editor{Promotion: p})
}

func (h campaignPages) edit(r *request) error {
	var terms promotion.Terms
	unread := json.Unmarshal([]byte(r.Get("base")), &terms)
	p, err := h.campaign(r)
	switch {
	case unread != nil:
		return cmp.Or[error](err, unreadable())
	case problem.Causes(err) != nil:
		return h.offerAsNew(r, terms)
	case err != nil:
		return err
	}
	page := editor{Promotion: p}
	again := func(*request) error { return h.showEditor(r, page) }
	if !r.settle() {
		return again(r)
	}
	base, present := draftOf(terms), draftOf(p.Terms)
	mine := r.draft(base)
	if !p.Over(r.Now) && integer(r.Get("version")) != p.Version {
		if len(r.causes) > 0 { // and the rules must wait for the merge
			return again(r)
		}
		if m := merge(base, mine, present, stateAt(p, r.Now)); !base.equal(present) || m.dropped != nil {
			return h.showMerged(r, p, m)
		}
	}
	e := promotion.Edit{ID: p.ID, Version: p.Version, Fields: mine.over(present)}
	if err := h.try(r, e, &page); err != nil {
		return err
	}
	if len(r.causes) > 0 || page.Warnings != nil {
		return again(r)
	}
	if end := e.EndsAt; end != nil && p.Kind.HasTeams() && stateAt(p, r.Now) != promotion.Scheduled && *end < p.EndsAt && integer(r.Get("confirmed")) != int64(*end) {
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
		return r.finish(err, campaignPath(p.ID), "unchanged", again)
	}
	r.state = stateOf(saved, r.Now)
	if saved.Review == promotion.Pending && p.Review != promotion.Pending {
		return r.finish(err, campaignPath(p.ID), "submitted", again)
	}
	return r.finish(err, campaignPath(p.ID), "saved", again)
}

// offerAsNew keeps the edit of a campaign that has been deleted, in the form of a new one.
func (h campaignPages) offerAsNew(r *request, old promotion.Terms) error {
	r.page = "/campaigns/new"
	r.Set("merchant_id", old.MerchantID)
	r.Del("base")
	r.ask(nil)
	r.causes.Add(problem.NotFound("not saved: it has gone meanwhile; save again to create it anew"))
	return h.showEditor(r, editor{})
}

// showMerged shows what has happened meanwhile, over a form that holds both sides' changes.
func (h campaignPages) showMerged(r *request, p promotion.Promotion, m *merger) error {
	// Each version has one event.
	versions := int(min(max(p.Version-integer(r.Get("version")), 1), pageSize))
	since, err := events.History(h.db.WithContext(r.ctx), events.Subject{PromotionID: p.ID}, database.Page{Newest: true, Limit: versions})
	if err != nil {
		return err
	}
	theirs, err := r.Lang.entries(since, p)
	if err != nil {
		return err
	}
	merged := basedOn(p, m.inputs(m.inDoubt))
	merged["reason"], merged["page"] = r.Values["reason"], r.Values["page"]
	r.Values = merged
	r.ask(m.clashes)
	return h.showEditor(r, editor{Promotion: p, Theirs: theirs, Dropped: m.dropped})
}
