package promotion

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
)

// SaleFields are the terms of a platform sale that an edit sets. A nil field keeps its value, or takes its default in a new platform sale.
type SaleFields struct {
	Name            *string `json:"name,omitempty" maxLength:"200" doc:"Required."`
	Description     *string `json:"description,omitempty" maxLength:"10000" doc:"A text for the merchants."`
	Kind            *Kind   `json:"kind,omitempty" enum:"group_buy,flash_sale,custom" doc:"The kind of its campaigns. The default is group_buy. It never changes."`
	StartsAt        *Time   `json:"starts_at,omitempty" doc:"The default is now. It cannot change once one of its campaigns has opened."`
	EndsAt          *Time   `json:"ends_at,omitempty" doc:"Required."`
	TimeZone        *string `json:"time_zone,omitempty" maxLength:"64" doc:"An IANA name. The default is PINTUAN_TIME_ZONE."`
	AnnounceAt      *Time   `json:"announce_at,omitempty" doc:"Unless it is given, it moves with the start. An empty string removes it."`
	EnrolUntil      *Time   `json:"enrol_until,omitempty" doc:"When enrolment closes to merchants. By default it is the start, and moves with the start."`
	MaxPricePercent *int64  `json:"max_price_percent,omitempty" minimum:"0" maximum:"100" doc:"The highest price, as a percentage of the list price. The default, 0, is no cap."`
	// UTCOffset means the same as in [Fields].
	UTCOffset int `json:"-"`
}

// applyTo returns t with the fields that f sets.
func (f SaleFields) applyTo(t SaleTerms) SaleTerms {
	next := SaleTerms{
		Name: *cmp.Or(f.Name, &t.Name), Description: *cmp.Or(f.Description, &t.Description), Kind: *cmp.Or(f.Kind, &t.Kind),
		StartsAt: *cmp.Or(f.StartsAt, &t.StartsAt), EndsAt: *cmp.Or(f.EndsAt, &t.EndsAt), TimeZone: *cmp.Or(f.TimeZone, &t.TimeZone),
		EnrolUntil: *cmp.Or(f.EnrolUntil, &t.EnrolUntil), MaxPricePercent: *cmp.Or(f.MaxPricePercent, &t.MaxPricePercent),
	}
	next.AnnounceAt = *cmp.Or(f.AnnounceAt, new(shiftTime(t.AnnounceAt, next.StartsAt-t.StartsAt)))
	switch {
	case next.EnrolUntil == 0, f.EnrolUntil == nil && t.EnrolUntil == t.StartsAt:
		next.EnrolUntil = next.StartsAt
	case f.EnrolUntil == nil && t.EnrolUntil < t.StartsAt: // if the start moves before enrol_until, enrolment closes at the new start
		next.EnrolUntil = min(t.EnrolUntil, next.StartsAt)
	case f.EnrolUntil == nil:
		next.EnrolUntil = min(t.EnrolUntil, next.EndsAt)
	}
	return next
}

// sharedWithCampaigns are the fields that a platform sale has in common with a campaign.
var sharedWithCampaigns = []string{"name", "description", "kind", "starts_at", "ends_at", "time_zone", "announce_at"}

func (t SaleTerms) asCampaignTerms() *Terms {
	return &Terms{Name: t.Name, Description: t.Description, Kind: t.Kind, StartsAt: t.StartsAt, EndsAt: t.EndsAt, TimeZone: t.TimeZone, AnnounceAt: t.AnnounceAt}
}

// check validates the terms t, which are to replace old.
func (t SaleTerms) check(old SaleTerms, now Time) (causes problem.List) {
	for _, f := range table {
		if slices.Contains(sharedWithCampaigns, f.Name) {
			causes.Add(f.check(t.asCampaignTerms(), old.asCampaignTerms(), now)...)
		}
	}
	causes.Range("max_price_percent", t.MaxPricePercent, 0, 100)
	if t.MaxPricePercent != 0 && !t.Kind.Sells() {
		causes.Add(notForKind("max_price_percent", t.Kind))
	}
	switch {
	case t.EnrolUntil == t.StartsAt:
	case t.EnrolUntil > t.EndsAt:
		causes.Add(problem.Field("enrol_until", "must not be after the end"))
	case tenYearsAfter(t.EnrolUntil) < now:
		causes.Add(problem.Field("enrol_until", "must be within ten years"))
	}
	return causes
}

// checkEnrolmentOpen refuses a new platform sale whose enrolment has closed already. Enrolment that
// closes at the start passes, because a platform sale may start at once, with campaigns that ops enrol.
func (t SaleTerms) checkEnrolmentOpen(now Time) (causes problem.List) {
	if t.EnrolUntil != t.StartsAt && t.EnrolUntil <= now && tenYearsAfter(t.EnrolUntil) >= now { // check reports an older time
		causes.Add(problem.Field("enrol_until", "must be in the future, or no merchant could enrol"))
	}
	return causes
}

// moves reports whether t differs from old in any of the times that the campaigns share.
func (t SaleTerms) moves(old SaleTerms) bool {
	return t.StartsAt != old.StartsAt || t.EndsAt != old.EndsAt || t.AnnounceAt != old.AnnounceAt
}

// changes returns the fields in which t differs from old.
func (t SaleTerms) changes(old SaleTerms) (map[string]events.Change, error) {
	var sides [2]map[string]json.RawMessage
	for i, terms := range []SaleTerms{old, t} {
		text, err := json.Marshal(terms)
		if err := errors.Join(err, json.Unmarshal(text, &sides[i])); err != nil {
			return nil, err
		}
	}
	changes := map[string]events.Change{}
	for name, was := range sides[0] {
		if is := sides[1][name]; !slices.Equal(was, is) {
			changes[name] = events.Change{Old: was, New: is}
		}
	}
	return changes, nil
}
