package promotion

import (
	"cmp"
	"slices"

	"github.com/bojanz/currency"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/metadata"
	"github.com/pintuan/pintuan/internal/problem"
)

const maxReason = 500

func (a Actor) check() (causes problem.List) {
	causes.Text("reason", a.Reason, maxReason)
	return causes
}

// checkOps is like check, but also refuses a merchant.
func (a Actor) checkOps() problem.List {
	if !a.isOps() {
		return problem.List{problem.New(problem.Forbidden, "forbidden", "a merchant may not do this")}
	}
	return a.check()
}

// A rule validates one field of the terms t, which are to replace old.
type rule func(t, old *Terms, now Time) problem.List

// check validates the terms t, which are to replace old.
func (t *Terms) check(old *Terms, now Time) (causes problem.List) {
	if unknown := checkKind(t.Kind); unknown != nil { // the other checks depend on the kind
		return unknown
	}
	for _, f := range table {
		causes.Add(f.check(t, old, now)...)
	}
	return append(causes, t.checkGoods(old)...)
}

func (f Field) check(t, old *Terms, now Time) problem.List {
	switch v := f.Get(t); {
	case !f.In(t.Kind) && v != Value{}:
		return problem.List{notForKind(f.Name, t.Kind)}
	case !f.In(t.Kind):
	case f.rule != nil:
		return f.rule(t, old, now)
	case v == Value{}, v != f.Get(old): // an unchanged value passes, even if the bounds have narrowed since
		return f.checkBounds(f.Name, v)
	}
	return nil
}

func notForKind(path string, k Kind) problem.Cause {
	return problem.Field(path, "means nothing for the kind %s: leave it out", k)
}

func checkKind(k Kind) (causes problem.List) {
	if !slices.Contains(Kinds(), k) {
		causes.Add(problem.Field("kind", "must be one of %v", Kinds()))
	}
	return causes
}

func (f Field) checkBounds(path string, v Value) (causes problem.List) {
	switch {
	case f.Type == KindField:
		return checkKind(Kind(v.Text))
	case f.Type == MetadataField:
		return metadata.Check(path, Metadata(v.Text))
	case f.Type == ZoneField:
		if err := instant.CheckNewZone(v.Text); err != nil {
			causes.Add(problem.At(path, err))
		}
	case f.Type == CurrencyField:
		if _, known := currency.GetDigits(v.Text); !known || v.Text == "" {
			causes.Add(problem.Field(path, "must be an ISO 4217 code in capitals, such as CNY"))
		}
	case f.Type > CurrencyField:
		causes.Range(path, v.Number, f.Least, f.Most)
	case f.Required:
		causes.Required(path, v.Text, int(f.Most))
	default:
		causes.Text(path, v.Text, int(f.Most))
	}
	return causes
}

// tenYearsAfter adds an extra month, so that a campaign that starts in ten years has time to end.
func tenYearsAfter(now Time) Time { return instant.Of(now.Std().AddDate(10, 1, 0)) }

func checkStart(t, old *Terms, now Time) (causes problem.List) {
	switch {
	case t.StartsAt != old.StartsAt && t.StartsAt < now-instant.Minute:
		causes.Add(problem.New(problem.Invalid, "starts_in_past", "is more than a minute in the past").At("starts_at"))
	case t.StartsAt > tenYearsAfter(now):
		causes.Add(problem.Field("starts_at", "must be within ten years"))
	}
	return causes
}

func checkEnd(t, _ *Terms, now Time) (causes problem.List) {
	switch {
	case t.EndsAt == 0:
		causes.Add(problem.Field("ends_at", "is required"))
	case t.EndsAt <= now:
		causes.Add(problem.Field("ends_at", "must be in the future"))
	case t.EndsAt <= t.StartsAt:
		causes.Add(problem.Field("ends_at", "must be after the start"))
	case t.EndsAt > tenYearsAfter(now):
		causes.Add(problem.Field("ends_at", "must be within ten years"))
	}
	return causes
}

func checkAnnouncement(t, _ *Terms, _ Time) (causes problem.List) {
	switch {
	case t.AnnounceAt > t.StartsAt:
		causes.Add(problem.Field("announce_at", "must not be after the start"))
	case t.AnnounceAt != 0 && tenYearsAfter(t.AnnounceAt) < t.StartsAt:
		causes.Add(problem.Field("announce_at", "must be within ten years"))
	}
	return causes
}

func checkVirtualFill(t, _ *Terms, _ Time) (causes problem.List) {
	causes.Range("virtual_fill_min", t.VirtualFillMin, 0, cmp.Or(max(t.TeamSize, 0), maxTeamSize))
	return causes
}
