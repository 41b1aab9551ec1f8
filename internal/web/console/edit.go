package console

import (
	"fmt"
	"net/url"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// editor is the page of the campaign form.
type editor struct {
	promotion.Promotion
	// Opened locks the inputs that an opened campaign would refuse.
	Opened bool
	// Sections are the inputs of the terms, and Lines those of the goods.
	Sections map[string][]field
	Lines    [][]field
	// Theirs is what others did while the form was being filled in.
	Theirs []entry
	// Unfinished is set while an earlier end waits to be confirmed.
	Unfinished *unfinished
}

func (r *request) showEditor(e editor) error {
	e.Opened = e.ID != 0 && e.State != promotion.Scheduled
	e.Sections = map[string][]field{}
	for _, about := range promotion.Table() {
		in := r.input(about.Name, about, e.Opened)
		in.Required = about.Required
		switch {
		case e.ID != 0 && about.Editable == nil, about.Name == "merchant_id" && !r.Operator():
			continue
		case e.ID != 0 && about.Name == "starts_at": // which says what a blank one does to a new campaign
			in.Hint = ""
		}
		e.Sections[about.Section] = append(e.Sections[about.Section], in)
	}
	lines := r.goodsCount()
	if !e.Opened { // one to spare, which the script copies for more
		lines++
	}
	e.Lines = make([][]field, lines)
	for _, about := range promotion.GoodsTable() {
		for i := range lines {
			e.Lines[i] = append(e.Lines[i], r.input(goodsInput(i, about.Name), about, e.Opened))
		}
	}
	return r.show("edit", e)
}

// newPage is an empty form, or one filled in like a campaign but for its times.
func (h campaignPages) newPage(r *request) error {
	p := promotion.Promotion{Terms: promotion.Defaults()}
	p.TimeZone, p.TeamSize = r.Zone, 2
	if r.Has("like") {
		var err error
		if p, err = h.promotions.Get(h.db.WithContext(r.ctx), r.actor(), integer(r.Get("like"))); err != nil {
			return err
		}
	}
	r.Values = inputsOf(p.Terms)
	r.Del("starts_at")
	r.Del("ends_at")
	return r.showEditor(editor{})
}

func (h campaignPages) save(r *request, e promotion.Edit) (promotion.Promotion, error) {
	return database.Change(r.ctx, h.db, func(tx *gorm.DB) (promotion.Promotion, error) { return h.promotions.Save(tx, r.actor(), e) })
}

func (h campaignPages) create(r *request) error {
	again := func(*request) error { return r.showEditor(editor{}) }
	fields := r.terms(promotion.Promotion{})
	if len(r.causes) > 0 {
		return again(r)
	}
	p, err := h.save(r, promotion.Edit{Fields: fields})
	return r.finish(err, campaignPath(p.ID), "created", again)
}

func campaignPath(id int64) string { return fmt.Sprint("/campaigns/", id) }

func (h campaignPages) campaign(r *request) (promotion.Promotion, error) {
	return h.promotions.Get(h.db.WithContext(r.ctx), r.actor(), r.id())
}

// baseOn notes in the form what it was filled in from.
func (r *request) baseOn(p promotion.Promotion) {
	r.Set("base", inputsOf(p.Terms).Encode())
	r.Set("version", optional(p.Version))
}

func (h campaignPages) editPage(r *request) error {
	p, err := h.campaign(r)
	if err != nil {
		return err
	}
	r.Values = inputsOf(p.Terms)
	r.baseOn(p)
	return r.showEditor(editor{Promotion: p})
}

func (h campaignPages) edit(r *request) error {
	p, err := h.campaign(r)
	if err != nil {
		return err
	}
	again := func(*request) error { return r.showEditor(editor{Promotion: p}) }
	e := promotion.Edit{ID: p.ID, Version: integer(r.Get("version")), Fields: r.terms(p)}
	if len(r.causes) > 0 {
		return again(r)
	}
	end := *e.EndsAt
	if e.Version == p.Version && p.State != promotion.Scheduled && r.Now < end && end < p.EndsAt && integer(r.Get("confirmed")) != int64(end) {
		unfinished, err := h.unfinished(r, p, end)
		if err != nil {
			return err
		}
		return r.showEditor(editor{Promotion: p, Unfinished: unfinished})
	}
	_, err = h.save(r, e)
	if slices.ContainsFunc(problem.Causes(err), func(c problem.Cause) bool { return c.Code == "version_conflict" }) {
		return h.showConflict(r, e.Version)
	}
	return r.finish(err, campaignPath(p.ID), "saved", again)
}

// showConflict shows what has happened since a version, over a form that holds both sides' changes.
func (h campaignPages) showConflict(r *request, version int64) error {
	p, err := h.campaign(r)
	if err != nil {
		return err
	}
	// Each version has one event.
	since, err := events.History(h.db.WithContext(r.ctx), events.Subject{PromotionID: p.ID}, database.Page{Newest: true, Limit: int(min(max(p.Version-version, 1), pageSize))})
	if err != nil {
		return err
	}
	base, err := url.ParseQuery(r.Get("base"))
	if err != nil {
		return unreadable()
	}
	r.Values = rebase(r.Values, base, inputsOf(p.Terms))
	r.baseOn(p)
	theirs, err := r.Lang.entries(since, p)
	if err != nil {
		return err
	}
	return r.showEditor(editor{Promotion: p, Theirs: theirs})
}
