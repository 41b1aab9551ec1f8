package webhook

import (
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/chat"
)

// Awaiting returns the id of a standard webhook that has yet to get one of some events, or 0 if none has. A delivery
// that has used all its attempts does not count. It needs each event's id, place, type and time.
func Awaiting(db *gorm.DB, some []*events.Event) (webhookID int64, err error) {
	// The cursors are read before the deliveries, so an event that is dispatched meanwhile is found by one or the other.
	var hooks []row
	if err := existing(db).Where("format = ?", Standard).Find(&hooks).Error; err != nil {
		return 0, err
	}
	ids := make([]int64, len(some))
	for i, e := range some {
		ids[i] = e.ID
	}
	for _, r := range hooks {
		if slices.ContainsFunc(some, r.willQueue) {
			return r.ID, nil
		}
		if waiting, err := database.FindIn[int64](deliveries(db, r.ID, Pending, Retrying).Select("id"), "event_id", ids); err != nil || len(waiting) > 0 {
			return r.ID, err
		}
	}
	return 0, nil
}

// willQueue reports whether one of the webhook's cursors has yet to make a delivery of an event.
func (r row) willQueue(e *events.Event) bool {
	replayed := e.Seq > r.ReplayCursor && e.Seq <= r.ReplayEnd && e.OccurredAt >= r.ReplaySince
	return (e.Seq == 0 || e.Seq > r.FeedCursor || replayed) && (len(r.Events) == 0 || slices.Contains(r.Events, e.Type))
}

// Redact deletes what receivers have said in refusing some events, since a refusal may quote its event. It also takes some errors out of the chats' messages.
func Redact(tx *gorm.DB, eventIDs []int64, causes []string) error {
	var hooks []row
	if err := tx.Find(&hooks).Error; err != nil {
		return err
	}
	for _, r := range hooks {
		var err error
		if r.bot() == nil {
			err = redactRefusals(tx, r.ID, eventIDs)
		} else {
			err = redactMessages(tx, r.ID, causes)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// redactRefusals cuts the errors of deliveries down to their start, such as "HTTP 500". Release 8c5c5a6 gave their tasks the whole error too.
func redactRefusals(tx *gorm.DB, webhookID int64, eventIDs []int64) error {
	const start = len("HTTP 500")
	ids, err := database.FindIn[int64](deliveries(tx, webhookID, Retrying, Failed).Select("id").Where("response_status <> 0"), "event_id", eventIDs)
	if err != nil || len(ids) == 0 {
		return err
	}
	err = tx.Exec("UPDATE trigger_tasks SET error = SUBSTR(error, 1, ?) WHERE task_key IN ? AND executor = ?", start, keys(ids), executor(webhookID)).Error
	if err != nil {
		return err
	}
	return database.UpdateIn(tx, "deliveries", ids, "error = SUBSTR(error, 1, ?)", start)
}

func redactMessages(tx *gorm.DB, webhookID int64, causes []string) error {
	for _, cause := range slices.Compact(slices.Sorted(slices.Values(causes))) {
		var ids []int64
		if err := deliveries(tx, webhookID).Where("INSTR(message, ?) > 0", chat.Quoted(cause)).Pluck("id", &ids).Error; err != nil {
			return err
		}
		if err := database.UpdateIn(tx, "deliveries", ids, "message = REPLACE(message, ?, '*')", chat.Quoted(cause)); err != nil {
			return err
		}
	}
	return nil
}
