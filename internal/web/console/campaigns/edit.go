package campaigns

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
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

// newPage shows an empty form for a kind or a platform sale. With "like", it copies a campaign, except for its times and its stopped SKUs.
func (h Pages) newPage(r *page.Request) error {
	db, p := h.DB.WithContext(r.Ctx), promotion.Promotion{Terms: promotion.Defaults(Kind(r.Form))}
	p.TimeZone = r.Zone
	var err error
	if r.Has("like") && !r.Filled {
		p, err = h.Promotions.Get(db, r.Actor(), page.Integer(r.Get("like")))
		p.PlatformSaleID, p.Goods = 0, p.Unstopped()
	} else if id := page.Integer(r.Get("platform_sale_id")); id != 0 {
		var sale promotion.PlatformSale
		sale, err = h.Promotions.GetSale(db, id)
		p.Terms = sale.Defaults()
	}
	if err != nil {
		return err
	}
	r.Fill(firstInputs(p.Terms, r.Has("like")))
	return h.showEditor(r, editor{})
}

// firstInputs returns the values that a new campaign's form starts with. t holds the defaults, or the terms of a campaign that is copied.
func firstInputs(t promotion.Terms, copied bool) url.Values {
	t.StartsAt, t.EndsAt, t.AnnounceAt, t.TeamSize = 0, 0, 0, cmp.Or(t.TeamSize, 2)
	inputs := draftOf(t).inputs(false)
	if !copied { // A blank grace takes its default from the time to pay.
		inputs.Set("pay_grace_seconds", "")
		inputs.Set("pay_grace_seconds.unit", "seconds")
	}
	return inputs
}

// try saves an edit as a dry run, and adds its refusals to the form, in the form's own units.
// If the form has no refusal, it puts the preview on the page if that was asked for, or else any new warnings that are not yet confirmed.
func (h Pages) try(r *page.Request, e promotion.Edit, data *editor) error {
	tried, err := h.Promotions.SaveAll(h.DB.WithContext(r.Ctx), r.Actor(), []promotion.Edit{e}, true)
	causes := problem.Causes(err)
	switch {
	case err != nil, len(r.Causes) > 0:
	case r.Has("preview"):
		data.Preview = &tried[0].Terms
	default:
		warn(r, tried[0], data)
	}
	if causes == nil {
		return err
	}
	timesUnread := r.Field("starts_at").Error+r.Field("time_zone").Error != ""
	var told problem.List
	said := map[string]bool{} // Every SKU repeats the refusal of a size.
	for _, c := range causes {
		if strings.HasSuffix(c.Field, "price") {
			c = parse.InMajorUnits(c, strings.ToUpper(r.Trimmed("currency")))
		}
		if c = atTierInput(c); !said[c.Message] && c.Code != "version_conflict" && (!timesUnread || c.Code != "sku_conflict") {
			told, said[c.Message] = append(told, c), true
		}
	}
	r.AddNew(told...)
	return nil
}

// warn shows a campaign's new warnings, unless the user has confirmed the same warnings for the same goods.
func warn(r *page.Request, tried promotion.Outcome, data *editor) {
	warnings, goods := tried.NewWarnings(), fmt.Sprint(tried.TeamSize, history.DescribeGoods(r.Lang, tried.Terms))
	if warned := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, goods, warnings))); len(warnings) > 0 && warned != r.Get("warned") {
		data.Warnings, data.Warned = r.Explain(warnings), warned
	}
}

func (h Pages) save(r *page.Request, e promotion.Edit) (promotion.Promotion, error) {
	return database.Change(r.Ctx, h.DB, func(tx *gorm.DB) (promotion.Promotion, error) { return h.Promotions.Save(tx, r.Actor(), e) })
}

func (h Pages) create(r *page.Request) error {
	var data editor
	again := func(*page.Request) error { return h.showEditor(r, data) }
	if f := (form{r.Form}); f.changeKind() || f.addOrRemoveTier() {
		return again(r)
	}
	e := promotion.Edit{Fields: form{r.Form}.draft(draft{}).editFrom(draft{})}
	if err := h.try(r, e, &data); err != nil {
		return err
	}
	if id := r.Trimmed("merchant_id"); r.SeesOps() && data.Preview == nil && id != "" && id != r.Get("new_merchant") {
		known, err := h.Promotions.List(h.DB.WithContext(r.Ctx), r.Actor(), promotion.Filter{MerchantID: id}, database.Page{Limit: 1})
		if err != nil {
			return err
		}
		if len(known) == 0 {
			data.NewMerchant = id
		}
	}
	if len(r.Causes) > 0 || data.NewMerchant != "" || data.Warnings != nil || data.Preview != nil {
		return again(r)
	}
	p, err := h.save(r, e)
	if !p.Approved() {
		return r.Finish(err, Path(p.ID), "submitted", again)
	}
	return r.Finish(err, Path(p.ID), "created", again)
}

// basedOn adds to a form's inputs the terms and the version that the edit starts from.
func basedOn(p promotion.Promotion, inputs url.Values) url.Values {
	base, _ := json.Marshal(p.Terms) // Terms always encode.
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
	if !r.ApplyChoices() || (form{r.Form}).addOrRemoveTier() {
		return again(r)
	}
	base, present := draftOf(terms), draftOf(p.Terms)
	mine := form{r.Form}.draft(base)
	if !p.Over(r.Now) && page.Integer(r.Get("version")) != p.Version {
		if len(r.Causes) > 0 { // The merge needs inputs that can be read, and the rules are checked after it.
			return again(r)
		}
		if m := merge(base, mine, present, stateAt(p, r.Now)); !base.equal(present) || m.dropped != nil {
			return h.showMerged(r, p, m)
		}
	}
	followed := stateAt(p, r.Now) == promotion.Scheduled && form{r.Form}.moveAnnouncement(mine, present)
	e := promotion.Edit{ID: p.ID, Version: p.Version, Fields: mine.editFrom(present)}
	if err := h.try(r, e, &data); err != nil {
		return err
	}
	if len(r.Causes) > 0 || data.Warnings != nil || data.Preview != nil {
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
	case problem.Causes(err).Has("version_conflict"): // Someone else has saved since p was read.
		return h.edit(r)
	case err == nil && saved.Version == p.Version:
		return r.Finish(err, Path(p.ID), "unchanged", again)
	}
	r.State = stateOf(saved, r.Now)
	submitted := saved.Review == promotion.Pending && p.Review != promotion.Pending
	switch announced := page.When(saved.AnnounceAt, saved.TimeZone); {
	case err == nil && followed && submitted:
		return r.Done(page.Outcome{Next: Path(p.ID), State: r.State, Message: r.Languages.T("Saved, and sent for review. The announcement has moved with the start, to %s.", announced)})
	case err == nil && followed:
		return r.Done(page.Outcome{Next: Path(p.ID), State: r.State, Message: r.Languages.T("Saved. The announcement has moved with the start, to %s.", announced)})
	case submitted:
		return r.Finish(err, Path(p.ID), "submitted", again)
	}
	return r.Finish(err, Path(p.ID), "saved", again)
}

// offerAsNew shows the edit of a deleted campaign as the form of a new campaign, so that the work is not lost.
func (h Pages) offerAsNew(r *page.Request, old promotion.Terms) error {
	r.ReturnTo = "/campaigns/new"
	r.Set("merchant_id", old.MerchantID)
	r.Del("base")
	r.SetClashes(nil)
	r.Causes.Add(problem.NotFound("not saved: it has gone meanwhile; save again to create it anew"))
	return h.showEditor(r, editor{})
}

// showMerged shows what others have done meanwhile, above a form that holds both sides' changes.
func (h Pages) showMerged(r *page.Request, p promotion.Promotion, m *merger) error {
	// Each version has one event.
	versions := int(min(max(p.Version-page.Integer(r.Get("version")), 1), page.DefaultLimit))
	since, err := events.Versions(h.DB.WithContext(r.Ctx), p.ID, database.Page{Newest: true, Limit: versions})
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
	r.SetClashes(m.clashes)
	return h.showEditor(r, editor{Promotion: p, Theirs: theirs, Dropped: m.dropped})
}

// editor is the page of the campaign form.
type editor struct {
	promotion.Promotion
	// Opened locks the inputs that an opened campaign would refuse. AsApproved locks all that only ops can still change.
	Opened, AsApproved bool
	// Sections are the inputs of the terms, Sizes those of the tiers' team sizes, and Lines those of the goods.
	Sections map[string][]page.Field
	Sizes    []page.Field
	Lines    []goodsLine
	// Preview is set if the user has asked what buyers would pay.
	Preview *promotion.Terms
	// Theirs is what others did while the form was open. Dropped holds the user's changes that are no longer possible.
	Theirs  []history.Entry
	Dropped []page.Clash
	// Unfinished is set while an earlier end waits to be confirmed. NewMerchant is set while an unknown merchant does.
	Unfinished  *unfinished
	NewMerchant string
	// Warnings are likely mistakes that wait to be confirmed. Warned is the value that confirms them.
	Warnings []page.Complaint
	Warned   string
	// Sale is the platform sale that the campaign enrols in, if any. Reviewed is set if ops must review what is saved.
	Sale     promotion.PlatformSale
	Reviewed bool
}

// goodsLine is the inputs of one SKU.
type goodsLine struct {
	Inputs []page.Field
	Tiers  []tierLine
}

func (h Pages) showEditor(r *page.Request, e editor) (err error) {
	var frozen url.Values
	var base draft
	if e.ID == 0 {
		e.Kind, e.PlatformSaleID = Kind(r.Form), page.Integer(r.Get("platform_sale_id"))
	} else {
		base = draftOf(e.Terms)
	}
	e.Opened, e.Reviewed = e.ID != 0 && stateAt(e.Promotion, r.Now) != promotion.Scheduled, h.Promotions.SubjectToReview(r.Actor(), &e.Promotion)
	if e.Opened {
		frozen, e.AsApproved = base.inputs(false), e.Reviewed && e.Approved()
	}
	if e.PlatformSaleID != 0 {
		if e.Sale, err = h.Promotions.GetSale(h.DB.WithContext(r.Ctx), e.PlatformSaleID); err != nil {
			return err
		}
	}
	f := form{r.Form}
	chosen := f.chosen(base)
	e.Sections = map[string][]page.Field{}
	for _, about := range promotion.Table() {
		if e.AsApproved && about.Name != "ends_at" && about.Editable != nil {
			about.Editable = []promotion.State{promotion.Scheduled}
		}
		in := f.input(about.Name, about, frozen)
		in.Required = about.Required
		switch {
		case !chosen.asks(about), e.ID != 0 && about.Editable == nil, about.Name == "merchant_id" && !r.SeesOps():
			continue
		case e.ID != 0 && about.Name == "starts_at": // Only a new campaign may leave its start blank.
			in.Hint, in.Required = "", true
		case about.Name == "announce_at" && e.AnnounceAt != 0 && !e.Opened:
			in.Hint = r.Lang.T("Unless you change it, it moves with the start.")
		}
		e.Sections[section(about)] = append(e.Sections[section(about)], in)
	}
	lines := f.goodsCount()
	if !e.Opened && (lines == 0 || !r.Blank(goodsInput(lines-1, "sku"))) { // Add a blank line, which forms.js copies to make more.
		lines++
	}
	e.Sizes, e.Lines = f.sizeInputs(frozen), make([]goodsLine, lines)
	columns := slices.DeleteFunc(lineFields(0), func(about promotion.Field) bool { return !about.In(e.Kind) })
	for i := range lines {
		for _, about := range columns {
			in := f.input(goodsInput(i, about.Name), about, frozen)
			if about.Name == "quota" && e.ID != 0 {
				in = quotaInput(r, i, in, e.Goods)
			}
			e.Lines[i].Inputs = append(e.Lines[i].Inputs, in)
		}
		e.Lines[i].Tiers = f.tierLines(i, e.Sizes, frozen)
	}
	return r.Show("edit", e)
}

// section names the part of the campaign form that shows a field.
func section(f promotion.Field) string {
	switch {
	case f.Type == promotion.MetadataField:
		return "shop"
	case f.Type == promotion.CurrencyField:
		return "goods"
	case !f.In(promotion.FlashSale):
		return "teams"
	case !f.In(promotion.Custom):
		return "orders"
	case f.Type == promotion.TimeField, f.Type == promotion.ZoneField, f.Type == promotion.SecondsField:
		return "when"
	}
	return "what"
}
