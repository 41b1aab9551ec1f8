package promotion

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
)

// revision is one change to a campaign, with the campaign before and after it.
type revision struct {
	at           Time
	row          int
	old, next    *Promotion    // old is nil for a new campaign
	changed      []string      // the names of the fields that differ
	platformSale *PlatformSale // nil unless the campaign is in one
	extends      bool          // whether the end has moved later
	// unopened is set if the open task is late. It is then the campaign as stored, and old is the campaign as if the task had run.
	unopened *Promotion
}

// revise applies an edit in memory. old is nil if the edit creates a campaign.
func (s *Service) revise(by Actor, e Edit, old *Promotion, sale *PlatformSale, now Time) *revision {
	r := &revision{at: now, row: e.Row, old: old, platformSale: sale}
	if old == nil {
		r.next = &Promotion{Version: 1, Terms: s.newTerms(by, e, sale, now), State: Scheduled, CreatedAt: now, Review: Approved}
		r.next.ZoneAssumed = e.ZoneAssumed || e.TimeZone == nil && s.zoneConflictsWithOffset(r.next.TimeZone, e.UTCOffset, r.next.StartsAt, r.next.EndsAt)
		if e.repeats != nil {
			r.next.SeriesID, r.next.RepeatsID, r.next.OnceRejected = e.repeats.SeriesID, e.repeats.ID, e.repeats.OnceRejected
		}
		if sale != nil {
			r.next.LastAct, r.next.PlatformSalePaused = sale.LastAct, sale.PausedAt != 0
		}
		return r
	}
	if old.DueToOpen(now) {
		r.unopened, r.old = old, new(*old)
		opening.change(r.old, now)
	}
	r.next = new(*r.old)
	r.next.Terms = e.applyTo(old.Terms)
	if e.shift != nil {
		e.shift.move(r.next)
	}
	if by.isOps() && e.Goods != nil {
		r.markLowered()
	}
	r.compare()
	r.next.ZoneAssumed = !e.confirmsZone() && s.assumesZone(old.ZoneAssumed, &old.Terms, &r.next.Terms, e.UTCOffset)
	return r
}

func (s *Service) newTerms(by Actor, e Edit, sale *PlatformSale, now Time) Terms {
	terms := Defaults(*cmp.Or(e.Kind, new(GroupBuy)))
	terms.StartsAt, terms.TimeZone = now, s.settings.TimeZone
	if sale != nil {
		terms = sale.Defaults()
	}
	terms.MerchantID = by.MerchantID
	return e.applyToDefaults(terms)
}

// compare finds the changed fields, and raises the version if there are any.
func (r *revision) compare() {
	for _, f := range table {
		if f.Get(&r.old.Terms) != f.Get(&r.next.Terms) {
			r.changed = append(r.changed, f.Name)
		}
	}
	if !slices.EqualFunc(r.old.Goods, r.next.Goods, Goods.sameTerms) {
		r.changed = append(r.changed, "goods")
	}
	r.extends = r.next.EndsAt > r.old.EndsAt
	if r.changes() {
		r.next.Version++
	}
}

// event returns the type and the details of the revision's event.
func (r *revision) event() (what events.Type, detail events.Detail, err error) {
	if r.old == nil {
		return events.PromotionCreated, detail, nil
	}
	detail.Changes = map[string]events.Change{}
	compare := func(name string, marshal func(*Terms) (json.RawMessage, error)) {
		if r.changes(name) {
			was, errOld := marshal(&r.old.Terms)
			is, errNew := marshal(&r.next.Terms)
			detail.Changes[name], err = events.Change{Old: was, New: is}, errors.Join(err, errOld, errNew)
		}
	}
	for _, f := range table {
		compare(f.Name, f.accessors.marshal)
	}
	compare("goods", func(t *Terms) (json.RawMessage, error) { return json.Marshal(t.Goods) })
	return events.PromotionUpdated, detail, err
}

// changes reports whether the revision changes any of the named fields. With no names, it reports whether it changes anything.
func (r *revision) changes(fields ...string) bool {
	return r.old == nil || len(fields) == 0 && len(r.changed) > 0 ||
		slices.ContainsFunc(fields, func(name string) bool { return slices.Contains(r.changed, name) })
}

func (r *revision) changesGoods() bool { return r.changes("goods") }

func (r *revision) movesSlots() bool {
	return r.changes("starts_at", "ends_at", "announce_at", "goods")
}

// check validates the revision. It does not look for conflicts with other campaigns.
func (s *Service) check(by Actor, e Edit, r *revision) problem.List {
	now, units := r.at, checkUnits(e.Goods, r.old)
	switch {
	case r.old == nil && !by.Sees(r.next.MerchantID):
		return problem.List{problem.New(problem.Forbidden, "forbidden", "must be your own").At("merchant_id")}
	case r.old == nil && r.next.PlatformSaleID != 0:
		return append(r.checkEnrolment(by), units...)
	case r.old == nil:
		return append(r.next.check(&Terms{}, now), units...)
	case e.shift != nil, e.Row != 0 && !r.changes(): // these need no version
	case e.Version == 0:
		return problem.List{problem.Field("version", "is required")}
	case e.Version != r.old.Version && e.Version != cmp.Or(r.unopened, r.old).Version:
		return problem.List{r.old.versionConflict(e.Version)}
	}
	if !r.changes() {
		return units
	}
	if frozen := r.checkEditable(now, by, s.SubjectToReview(by, r.old)); len(frozen) > 0 {
		return append(frozen, units...)
	}
	return slices.Concat(r.next.check(&r.old.Terms, now), r.checkPrices(), units)
}

func (p *Promotion) versionConflict(given int64) problem.Cause {
	return problem.Refuse("version_conflict", "is %d, but the campaign has changed since, to version %d", given, p.Version).At("version")
}

// checkEditable returns a cause for each changed field that the actor may not change in the campaign's present state.
func (r *revision) checkEditable(now Time, by Actor, reviewed bool) (causes problem.List) {
	// An approved campaign that has opened is not reviewed again, so its merchant must keep to the approved terms.
	asApproved := reviewed && r.old.State != Scheduled && r.old.Approved()
	for _, f := range table {
		switch {
		case !r.changes(f.Name):
		case f.Editable == nil:
			causes.Add(problem.Refuse("not_editable", "cannot change").At(f.Name))
		case r.old.Over(now), !slices.Contains(f.Editable, r.old.State):
			causes.Add(r.old.notEditable(f.Name, now))
		case f.FromPlatformSale && r.old.PlatformSaleID != 0:
			causes.Add(setByPlatformSale(f.Name))
		case asApproved && (f.Name != "ends_at" || r.next.EndsAt > r.old.EndsAt):
			causes.Add(onlyOpsChange(f.Name))
		}
	}
	switch {
	case !r.changes("goods"):
	case r.old.Over(now):
		causes.Add(r.old.notEditable("goods", now))
	case r.old.State != Scheduled:
		causes.Add(r.checkGoodsEditable(now, asApproved)...)
	}
	if !by.isOps() && r.changesGoods() {
		causes.Add(r.raisesLowered()...)
	}
	if causes == nil {
		return r.checkStopsKept()
	}
	return causes
}

func (p *Promotion) notEditable(path string, now Time) problem.Cause {
	return problem.Refuse("not_editable", "cannot change in a campaign that is %s", p.stateInWords(now)).At(path)
}

func onlyOpsChange(path string) problem.Cause {
	return problem.Refuse("not_editable", "is as ops approved it: once the campaign has opened, its merchant can only raise a quota or end it sooner, and ops can change the rest").At(path)
}

// attribute marks causes with the revision's row and campaign.
func (r *revision) attribute(causes ...problem.Cause) problem.List {
	for i := range causes {
		causes[i].Row, causes[i].PromotionID = r.row, r.next.ID
	}
	return causes
}
