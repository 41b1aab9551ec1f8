package erasure

import (
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
)

const reasonColumns = "id, type, occurred_at, reason"

// eraseReasons empties each reason that quotes a name. It looks at the events of the orders, of their teams
// and of their campaigns, and at those of any other orders that were cancelled in the same request.
func (t traces) eraseReasons(tx *gorm.DB) error {
	var campaigns []events.Subject
	for _, o := range t.orders {
		campaigns = append(campaigns, events.Subject{PromotionID: o.PromotionID})
	}
	quoting := map[int64]bool{}
	for _, q := range []*gorm.DB{histories(tx, t.orders), events.Around(tx, campaigns)} {
		// A rejection keeps its reason, because the campaign has that as its review_reason too.
		found, err := database.Scan[events.Event](q.Select(reasonColumns).Where("reason <> '' AND type <> ?", events.PromotionRejected))
		if err != nil {
			return err
		}
		for _, e := range found {
			if quoting[e.ID] || t.cleaned(e.Reason) != "" {
				continue
			}
			if quoting[e.ID] = true; e.Type != events.OrderCancelled {
				continue
			}
			others, err := writtenWith(tx, e)
			if err != nil {
				return err
			}
			for _, id := range others {
				quoting[id] = true
			}
		}
	}
	return database.UpdateIn(tx, "events", slices.Sorted(maps.Keys(quoting)), "reason = ''")
}

// writtenWith returns the ids of the other events that have an event's time and reason. No index finds them, but one transaction's
// events have ids that lie close together. So it reads outwards from the event, until a whole page has no event of that time.
func writtenWith(tx *gorm.DB, e *events.Event) (ids []int64, err error) {
	for _, backwards := range []bool{false, true} {
		for page, more := (database.Page{After: e.ID, Limit: database.Chunk, Newest: backwards}), true; more; {
			near, err := database.Scan[events.Event](page.Of(database.ByKey(tx, "events").Select(reasonColumns)))
			if err != nil {
				return nil, err
			}
			more = slices.ContainsFunc(near, func(other *events.Event) bool { return other.OccurredAt == e.OccurredAt })
			for _, other := range near {
				if page.After = other.ID; other.OccurredAt == e.OccurredAt && other.Reason == e.Reason {
					ids = append(ids, other.ID)
				}
			}
		}
	}
	return ids, nil
}
