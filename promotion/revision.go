package promotion

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// revision is an edit worked out against the campaign as it stands.
type revision struct {
	row       int
	old, next *Promotion // old is nil for a new campaign
	changes   map[string]events.Change
}

// terms are what the edit makes of a campaign's. old is nil if it makes a new campaign.
func (e Edit) terms(by Actor, old *Promotion, now instant.Time) Terms {
	if old == nil {
		return e.over(defaults(by, now))
	}
	next := e.over(old.Terms)
	if e.shift != nil {
		if next.EndsAt += e.shift.end; old.State == Scheduled {
			next.StartsAt += e.shift.start
		}
	}
	return next
}

// revise works an edit out.
func revise(by Actor, e Edit, old *Promotion, now instant.Time) (r *revision, err error) {
	if old == nil {
		return &revision{row: e.Row, next: &Promotion{Version: 1, Terms: e.terms(by, nil, now), State: Scheduled, CreatedAt: now}}, nil
	}
	next := *old
	next.Terms = e.terms(by, old, now)
	r = &revision{row: e.Row, old: old, next: &next}
	if r.changes, err = diff(old.Terms, next.Terms); len(r.changes) > 0 {
		next.Version++
	}
	return r, err
}

// diff names the fields that differ, as the JSON does.
func diff(old, next Terms) (map[string]events.Change, error) {
	if reflect.DeepEqual(old, next) { // as are most of a sheet's, and this is far quicker
		return nil, nil
	}
	var fields [2]map[string]json.RawMessage
	for i, terms := range []Terms{old, next} {
		data, err := json.Marshal(terms)
		if err == nil {
			err = json.Unmarshal(data, &fields[i])
		}
		if err != nil {
			return nil, err
		}
	}
	changes := map[string]events.Change{}
	for name, was := range fields[0] {
		if is := fields[1][name]; !bytes.Equal(was, is) {
			changes[name] = events.Change{Old: was, New: is}
		}
	}
	return changes, nil
}

// touches reports whether the revision sets any of the fields anew, or with
// none named, any at all.
func (r *revision) touches(fields ...string) bool {
	return r.old == nil || len(fields) == 0 && len(r.changes) > 0 ||
		slices.ContainsFunc(fields, func(name string) bool { _, ok := r.changes[name]; return ok })
}

func (r *revision) movesSlots() bool { return r.touches("starts_at", "ends_at", "goods") }

// check says what stands against the revision, apart from other campaigns.
func (r *revision) check(by Actor, e Edit, now instant.Time) problem.List {
	switch {
	case r.old == nil && !by.Sees(r.next.MerchantID):
		return problem.List{problem.New(problem.Forbidden, "forbidden", "must be your own").At("merchant_id")}
	case r.old == nil:
		return r.next.check(Terms{}, now)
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
	return r.next.check(r.old.Terms, now)
}

// frozen names the changed fields that the campaign's state doesn't let change.
func (r *revision) frozen(now instant.Time) (causes problem.List) {
	refuse := func(field string) {
		causes.Add(problem.Refuse("not_editable", "cannot change in a campaign that is %s", r.old.phase(now)).At(field))
	}
	for _, field := range slices.Sorted(maps.Keys(r.changes)) {
		switch {
		case field == "merchant_id":
			causes.Add(problem.Refuse("not_editable", "cannot change").At(field))
		case r.old.Over(now):
			refuse(field)
		case r.old.State == Scheduled, field == "name", field == "title", field == "description", field == "ends_at":
		case field != "goods", len(r.next.Goods) != len(r.old.Goods):
			refuse(field)
		default: // of the goods, only quotas
			had := r.old.bySKU()
			for i, g := range r.next.Goods {
				switch was := had[g.SKU]; {
				case g.SKU != was.SKU:
					refuse(goodsField(i, "sku"))
				case g.Name != was.Name:
					refuse(goodsField(i, "name"))
				case g.Price != was.Price:
					refuse(goodsField(i, "price"))
				case g.ListPrice != was.ListPrice:
					refuse(goodsField(i, "list_price"))
				case g.Quota > 0 && g.Quota < g.Taken:
					causes.Add(problem.Refuse("not_editable", "cannot go below the %d taken", g.Taken).At(goodsField(i, "quota")))
				}
			}
		}
	}
	return causes
}

// own marks causes as the revision's.
func (r *revision) own(causes ...problem.Cause) problem.List {
	for i := range causes {
		causes[i].Row, causes[i].PromotionID = r.row, r.next.ID
	}
	return causes
}
