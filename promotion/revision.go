package promotion

import (
	"encoding/json"
	"errors"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// revision is an edit worked out against the campaign as it stands.
type revision struct {
	row       int
	old, next *Promotion // old is nil for a new campaign
	changed   []string   // the fields of old that differ, in order of name
}

// revise works an edit out. old is nil if the edit makes a new campaign.
func revise(by Actor, e Edit, old *Promotion, now instant.Time) *revision {
	if old == nil {
		return &revision{row: e.Row, next: &Promotion{Version: 1, Terms: e.over(defaults(by, now)), State: Scheduled, CreatedAt: now}}
	}
	next := *old
	next.Terms = e.over(old.Terms)
	if e.shift != nil {
		if next.EndsAt += e.shift.end; old.State == Scheduled {
			next.StartsAt += e.shift.start
		}
	}
	r := &revision{row: e.Row, old: old, next: &next}
	for name := range differences(&old.Terms, &next.Terms) {
		r.changed = append(r.changed, name)
	}
	if slices.Sort(r.changed); r.touches() {
		next.Version++
	}
	return r
}

// differences yields the fields that differ, named as in JSON, with their two values.
func differences(old, next *Terms) iter.Seq2[string, [2]any] {
	return func(yield func(string, [2]any) bool) {
		for field, value := range reflect.ValueOf(old).Elem().Fields() {
			was, is := value.Interface(), reflect.ValueOf(next).Elem().FieldByIndex(field.Index).Interface()
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if !reflect.DeepEqual(was, is) && !yield(name, [2]any{was, is}) {
				return
			}
		}
	}
}

// event returns what is recorded of the revision.
func (r *revision) event() (events.Type, events.Detail, error) {
	if r.old == nil {
		return events.PromotionCreated, events.Detail{}, nil
	}
	changes := map[string]events.Change{}
	for name, values := range differences(&r.old.Terms, &r.next.Terms) {
		was, errOld := json.Marshal(values[0])
		is, errNew := json.Marshal(values[1])
		if err := errors.Join(errOld, errNew); err != nil {
			return "", events.Detail{}, err
		}
		changes[name] = events.Change{Old: was, New: is}
	}
	return events.PromotionUpdated, events.Detail{Changes: changes}, nil
}

// touches reports whether the revision sets any of the fields anew, or with
// none named, any at all.
func (r *revision) touches(fields ...string) bool {
	return r.old == nil || len(fields) == 0 && len(r.changed) > 0 ||
		slices.ContainsFunc(fields, func(name string) bool { return slices.Contains(r.changed, name) })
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
	for _, field := range r.changed {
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
