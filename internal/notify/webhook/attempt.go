package webhook

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/trigger"
)

// attempt is one call for one delivery. Once the call has ended, the delivery shows its outcome.
type attempt struct {
	*Delivery
	event  *events.Event // nil if it cannot be found
	inPage bool          // The delivery has no task of its own.
	isLast bool
	hook   *row // the webhook as it was before the call

	failure error // as a task, an event or a chat may show it
	// outdated is set if the call failed in an outage that a later call has shown to be over.
	outdated bool
}

// readAttempts reads the deliveries that meet an SQL condition, with their events.
func readAttempts(db *gorm.DB, condition string, args ...any) ([]*attempt, error) {
	found, err := database.Scan[Delivery](database.ByKey(db, "deliveries").Select("id, event_id, event_type, message, created_at").Where(condition, args...).Order("id"))
	if err != nil {
		return nil, err
	}
	var eventIDs []int64
	for _, d := range found {
		if d.Message == "" {
			eventIDs = append(eventIDs, d.EventID)
		}
	}
	byID, err := events.ByID(db, eventIDs)
	attempts := make([]*attempt, len(found))
	for i, d := range found {
		attempts[i] = &attempt{Delivery: d, event: byID[d.EventID]}
	}
	return attempts, err
}

func (a *attempt) setOutcome(status int, failure error) {
	a.Status, a.ResponseStatus, a.failure = Succeeded, status, safeToShow(failure, status, a.hook.URL)
	if failure == nil {
		return
	}
	a.Status, a.Error = Retrying, fmt.Sprintf("%.1000s", failure)
	if a.EventType == testEvent || status != http.StatusGone && a.isLast {
		a.Status = Failed
	}
}

// isFree reports whether a failed call uses none of the delivery's attempts. The delivery then goes with the backlog.
func (a *attempt) isFree() bool {
	return a.Status == Retrying && (a.outdated || a.ResponseStatus == http.StatusGone)
}

func (a *attempt) needsTask() bool { return a.inPage && a.failure != nil }

// store writes the outcomes of some calls to one webhook in one transaction. They must be in the order in which the calls ended.
func (s *Service) store(ctx context.Context, webhookID int64, attempts []*attempt) error {
	return s.db.Write(ctx, func(tx *gorm.DB) (err error) {
		var r row
		if err := existing(tx).Find(&r, webhookID).Error; err != nil {
			return err
		}
		// Calls that change nothing about the webhook do not queue for its lock.
		if slices.ContainsFunc(attempts, func(a *attempt) bool { return a.needsTask() || r.changedBy(a.Delivery) }) {
			r, err = lock(tx, webhookID)
		}
		if err != nil || r.ID == 0 {
			return err
		}
		for _, a := range attempts {
			a.outdated = r.outdates(a)
		}
		if err := s.addRetries(tx, webhookID, attempts); err != nil {
			return err
		}
		if err := logAttempts(tx, attempts); err != nil {
			return err
		}
		return s.updateHealth(tx, &r, attempts)
	})
}

// addRetries gives a task of its own to each delivery of a page that has failed. The webhook must be locked if there is one.
func (s *Service) addRetries(tx *gorm.DB, webhookID int64, attempts []*attempt) error {
	byID, ids := map[int64]*attempt{}, []int64{}
	for _, a := range attempts {
		if a.needsTask() {
			byID[a.ID], ids = a, append(ids, a.ID)
		}
	}
	// Another node may have taken the page over and made the same attempt, or the reply to an earlier commit may have been lost.
	ids, err := database.FindIn[int64](database.ByKey(tx, "deliveries").Select("id").Where("status = ?", Pending), "id", ids)
	if err != nil {
		return err
	}
	var free, failed []trigger.Task
	for i, task := range tasksOf(webhookID, ids) {
		if a := byID[ids[i]]; a.isFree() {
			free = append(free, task)
		} else {
			task.Error = a.failure.Error()
			failed = append(failed, task)
		}
	}
	if _, err := s.tasks.Add(tx, free...); err != nil {
		return err
	}
	return s.tasks.AddFailed(tx, retry, failed...)
}

// logAttempts writes outcomes to their deliveries, with one statement for all that had the same reply.
// A success is kept, even if a slower attempt fails after it.
func logAttempts(tx *gorm.DB, attempts []*attempt) error {
	type reply struct {
		status Status
		code   int
		text   string
	}
	alike := map[reply][]*attempt{}
	for _, a := range attempts {
		r := reply{a.Status, a.ResponseStatus, a.Error}
		alike[r] = append(alike[r], a)
	}
	for r, same := range alike {
		slices.SortFunc(same, func(a, b *attempt) int { return cmp.Compare(a.ID, b.ID) })
		// Calls begin in the order of their ids, many in each millisecond. So a few ranges of ids give every call its own time.
		var times, ids []byte
		for i, a := range same {
			if i == len(same)-1 || same[i+1].AttemptedAt != a.AttemptedAt {
				times = fmt.Appendf(times, " WHEN id <= %d THEN %d", a.ID, int64(a.AttemptedAt))
			}
			ids = fmt.Appendf(ids, ",%d", a.ID)
		}
		err := tx.Exec(fmt.Sprintf(`UPDATE %s SET attempts = attempts + 1, status = ?, response_status = ?, error = ?, attempted_at = CASE%s END
			WHERE id IN (%s) AND status <> ?`, database.Keyed(tx, "deliveries"), times, ids[1:]), r.status, r.code, r.text, Succeeded).Error
		if err != nil {
			return err
		}
	}
	return nil
}
