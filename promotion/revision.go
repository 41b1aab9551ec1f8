package promotion

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
)

// revision is an edit worked out against the campaign as it stands.
type revision struct {
	row       int
	old, next *Promotion // old is nil for a new campaign
	changed   []string   // the fields of old that differ
}

// revise works an edit out. old is nil if the edit makes a new campaign.
func revise(by Actor, e Edit, old *Promotion, now Time) *revision {
	if old == nil {
		terms := Defaults()
		terms.MerchantID, terms.StartsAt = by.MerchantID, now
		return &revision{row: e.Row, next: &Promotion{Version: 1, Terms: e.over(terms), State: Scheduled, CreatedAt: now}}
	}
	next := *old
	next.Terms = e.over(old.Terms)
	if e.shift != nil {
		next.EndsAt += e.shift.end
		if old.State == Scheduled {
			next.StartsAt += e.shift.start
		}
	}
	r := &revision{row: e.Row, old: old, next: &next}
	for _, f := range table {
		if f.Get(&old.Terms) != f.Get(&next.Terms) {
			r.changed = append(r.changed, f.Name)
		}
	}
	if !slices.Equal(old.Goods, next.Goods) {
		r.changed = append(r.changed, "goods")
	}
	if r.touches() {
		next.Version++
	}
	return r
}

// event returns what is recorded of the revision.
func (r *revision) event() (what events.Type, detail events.Detail, err error) {
	if r.old == nil {
		return events.PromotionCreated, detail, nil
	}
	detail.Changes = map[string]events.Change{}
	compare := func(name string, marshal func(*Terms) (json.RawMessage, error)) {
		if r.touches(name) {
			was, errOld := marshal(&r.old.Terms)
			is, errNew := marshal(&r.next.Terms)
			detail.Changes[name], err = events.Change{Old: was, New: is}, errors.Join(err, errOld, errNew)
		}
	}
	for _, f := range table {
		compare(f.Name, f.place.marshal)
	}
	compare("goods", func(t *Terms) (json.RawMessage, error) { return json.Marshal(t.Goods) })
	return events.PromotionUpdated, detail, err
}

// touches reports whether the revision sets any of the fields anew, or with
// none named, any at all.
func (r *revision) touches(fields ...string) bool {
	return r.old == nil || len(fields) == 0 && len(r.changed) > 0 ||
		slices.ContainsFunc(fields, func(name string) bool { return slices.Contains(r.changed, name) })
}

func (r *revision) movesSlots() bool { return r.touches("starts_at", "ends_at", "goods") }

// check says what stands against the revision, apart from other campaigns.
func (r *revision) check(by Actor, e Edit, now Time) problem.List {
	switch {
	case r.old == nil && !by.Sees(r.next.MerchantID):
		return problem.List{problem.New(problem.Forbidden, "forbidden", "must be your own").At("merchant_id")}
	case r.old == nil:
		return r.next.check(&Terms{}, now)
	case e.shift != nil, e.Row != 0 && !r.touches(): // these need no version
	case e.Version == 0:
		return problem.List{problem.Field("version", "is required")}
	case e.Version != r.old.Version:
		return problem.List{problem.Refuse("version_conflict", "is %d, but the campaign has changed since, to version %d", e.Version, r.old.Version).At("version")}
	}
	if !r.touches() {
		return nil
	}
	if frozen := r.frozen(now); len(frozen) > 0 {
		return frozen
	}
	return r.next.check(&r.old.Terms, now)
}

// frozen names the changed fields that the campaign's state doesn't let change.
func (r *revision) frozen(now Time) (causes problem.List) {
	for _, f := range table {
		switch {
		case !r.touches(f.Name):
		case f.Editable == nil:
			causes.Add(problem.Refuse("not_editable", "cannot change").At(f.Name))
		case r.old.Over(now), !slices.Contains(f.Editable, r.old.State):
			causes.Add(r.old.notEditable(f.Name, now))
		}
	}
	switch {
	case !r.touches("goods"):
	case r.old.Over(now):
		causes.Add(r.old.notEditable("goods", now))
	case r.old.State != Scheduled:
		causes.Add(r.frozenGoods(now)...)
	}
	return causes
}

func (p *Promotion) notEditable(path string, now Time) problem.Cause {
	return problem.Refuse("not_editable", "cannot change in a campaign that is %s", p.phase(now)).At(path)
}

// own marks causes as the revision's.
func (r *revision) own(causes ...problem.Cause) problem.List {
	for i := range causes {
		causes[i].Row, causes[i].PromotionID = r.row, r.next.ID
	}
	return causes
}
