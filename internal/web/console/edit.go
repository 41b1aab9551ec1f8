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
	Lines  [][]field
	// Theirs is what others did while the form was being filled in.
	Theirs []entry
	// Unfinished is set while an earlier end waits to be confirmed.
	Unfinished *unfinished
}

func (v *visit) showEditor(e editor) error {
	e.Opened = e.ID != 0 && e.State != promotion.Scheduled
	lines := v.goodsCount()
	if !e.Opened { // one to spare, which the script copies for more
		lines++
	}
	for i := range lines {
		var line []field
		for _, column := range goodsColumns() {
			in := v.Field(goodsInput(i, column))
			in.Locked = e.Opened && column != "quota"
			line = append(line, in)
		}
		e.Lines = append(e.Lines, line)
	}
	return v.show("edit", e)
}

// newPage is an empty form, or one filled in like a campaign but for its times.
func (v *visit) newPage() error {
	p := promotion.Promotion{Terms: promotion.Terms{TimeZone: v.Zone, TeamSize: 2, PayTimeoutSeconds: 1800, Currency: "CNY"}}
	if v.Has("like") {
		var err error
		if p, err = v.Promotions.Get(v.db, v.actor(), integer(v.Get("like"))); err != nil {
			return err
		}
	}
	v.Values = inputsOf(p.Terms)
	v.Del("starts_at")
	v.Del("ends_at")
	return v.showEditor(editor{})
}

func (v *visit) save(e promotion.Edit) (promotion.Promotion, error) {
	return database.Change(v.ctx, v.DB, func(tx *gorm.DB) (promotion.Promotion, error) { return v.Promotions.Save(tx, v.actor(), e) })
}

func (v *visit) create() error {
	again := func() error { return v.showEditor(editor{}) }
	fields := v.terms(promotion.Terms{})
	if len(v.causes) > 0 {
		return again()
	}
	p, err := v.save(promotion.Edit{Fields: fields})
	return v.finish(err, campaignPath(p.ID), "created", again)
}

func campaignPath(id int64) string { return fmt.Sprint("/campaigns/", id) }

func (v *visit) campaign() (promotion.Promotion, error) {
	return v.Promotions.Get(v.db, v.actor(), v.id())
}

// baseOn notes in the form what it was filled in from.
func (v *visit) baseOn(p promotion.Promotion) {
	v.Set("base", inputsOf(p.Terms).Encode())
	v.Set("version", optional(p.Version))
}

func (v *visit) editPage() error {
	p, err := v.campaign()
	if err != nil {
		return err
	}
	v.Values = inputsOf(p.Terms)
	v.baseOn(p)
	return v.showEditor(editor{Promotion: p})
}

func (v *visit) edit() error {
	p, err := v.campaign()
	if err != nil {
		return err
	}
	again := func() error { return v.showEditor(editor{Promotion: p}) }
	e := promotion.Edit{ID: p.ID, Version: integer(v.Get("version")), Fields: v.terms(p.Terms)}
	if len(v.causes) > 0 {
		return again()
	}
	if end := *e.EndsAt; e.Version == p.Version && p.State != promotion.Scheduled && v.Now < end && end < p.EndsAt && integer(v.Get("confirmed")) != int64(end) {
		unfinished, err := v.unfinished(p, end)
		if err != nil {
			return err
		}
		return v.showEditor(editor{Promotion: p, Unfinished: unfinished})
	}
	_, err = v.save(e)
	if slices.ContainsFunc(problem.Causes(err), func(c problem.Cause) bool { return c.Code == "version_conflict" }) {
		return v.showConflict(e.Version)
	}
	return v.finish(err, campaignPath(p.ID), "saved", again)
}

// showConflict shows what has happened since a version, over a form that holds both sides' changes.
func (v *visit) showConflict(version int64) error {
	p, err := v.campaign()
	if err != nil {
		return err
	}
	// Each version has one event.
	since, err := events.History(v.db, events.Subject{PromotionID: p.ID}, database.Page{Newest: true, Limit: int(min(max(p.Version-version, 1), pageSize))})
	if err != nil {
		return err
	}
	base, err := url.ParseQuery(v.Get("base"))
	if err != nil {
		return unreadable()
	}
	v.Values = rebase(v.Values, base, inputsOf(p.Terms))
	v.baseOn(p)
	theirs, err := v.entries(since, p)
	if err != nil {
		return err
	}
	return v.showEditor(editor{Promotion: p, Theirs: theirs})
}
