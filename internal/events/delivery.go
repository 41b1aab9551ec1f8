package events

import (
	"encoding/json"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// ByID returns those of the events that exist, by their ids. Webhooks read every event this way, so it does without gorm's scan,
// which costs three times as much.
func ByID(db *gorm.DB, ids []int64) (map[int64]*Event, error) {
	found := make(map[int64]*Event, len(ids))
	q := database.ByKey(db, "events").Select("id, " + columns)
	return found, database.EachIn(q, "id", ids, func(q *gorm.DB) *gorm.DB {
		_ = q.AddError(scanInto(found, q)) // AddError only returns its argument.
		return q
	})
}

func scanInto(found map[int64]*Event, q *gorm.DB) error {
	rows, err := q.Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		e := new(Event)
		err := rows.Scan(&e.ID, (*string)(&e.Type), (*int64)(&e.OccurredAt), &e.Actor, &e.Reason, (*int64)(&e.ScheduledAt), (*string)(&e.WokenBy),
			&e.MerchantID, &e.PromotionID, &e.TeamID, &e.OrderNo, &e.RefundID, (*[]byte)(&e.Data))
		if err != nil {
			return err
		}
		if err := e.AfterFind(q); err != nil {
			return err
		}
		found[e.ID] = e
	}
	return rows.Err()
}

// JSON encodes a stored event as json.Marshal would. It copies the data, where json.Marshal would check each of its bytes again.
func (e *Event) JSON() ([]byte, error) {
	rest, err := json.Marshal(struct {
		*Event
		Hidden []byte `json:"data,omitempty"`
	}{Event: e})
	if err != nil {
		return nil, err
	}
	return slices.Concat(rest[:len(rest)-1], []byte(`,"data":`), e.Data, []byte("}")), nil
}
