package webhook

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/trigger"
)

// mostHastened bounds the recoveries that cut one delivery's wait short. Each gives it a fresh set of attempts.
// With no bound, an event that the receiver always refuses would follow every success, and never be given up.
// Successes of its own type and of any type are counted apart, so that the latter cannot use up the former.
const mostHastened = 3

// everyType names the backlog of all types, which the first success after a failure sends.
const everyType events.Type = "*"

// retrying starts a query of a webhook's deliveries of a type that have failed and will be tried again.
func retrying(db *gorm.DB, webhookID int64, what events.Type) *gorm.DB {
	return deliveries(db, webhookID, Retrying).Where("event_type = ?", what)
}

// sendBacklog goes on with the backlogs of a webhook that has recovered.
func (s *Service) sendBacklog(ctx context.Context, r row) (err error) {
	for round := 0; round < rounds && len(r.Backlogs) > 0 && err == nil; round++ {
		id := r.ID
		err = s.db.Write(ctx, func(tx *gorm.DB) (err error) {
			if r, err = lock(tx, id); err != nil || len(r.Backlogs) == 0 {
				return err
			}
			return s.hasten(tx, &r)
		})
	}
	return err
}

// hasten makes a chunk of each of a locked webhook's backlogs due now, and stores the webhook's health.
func (s *Service) hasten(tx *gorm.DB, r *row) error {
	for what, after := range r.Backlogs {
		q, count := deliveries(tx, r.ID, Retrying), ""
		switch what {
		case testEvent: // Someone has asked for it, so it has no bound.
		case everyType:
			q, count = q.Where("probed < ?", mostHastened), "probed = probed + 1"
		default:
			q, count = retrying(tx, r.ID, what).Where("hastened < ?", mostHastened), "hastened = hastened + 1"
		}
		var ids []int64
		if err := q.Where("id > ?", after).Order("id").Limit(chunk).Pluck("id", &ids).Error; err != nil {
			return err
		}
		switch err := s.makeDue(tx, r.ID, ids, count); {
		case errors.Is(err, trigger.ErrRunning), errors.Is(err, trigger.ErrNotFound): // One has just fired, so the next round takes this chunk again.
		case err != nil:
			return err
		case len(ids) < chunk:
			delete(r.Backlogs, what)
		default:
			r.Backlogs[what] = ids[chunk-1]
		}
	}
	return r.storeHealth(tx)
}

// makeDue ends the wait of those of the deliveries that wait for a retry. count is an assignment to make on them all, or empty.
func (s *Service) makeDue(tx *gorm.DB, webhookID int64, ids []int64, count string) error {
	retryAt, err := s.retryTimes(tx, webhookID, ids)
	if err != nil {
		return err
	}
	var waiting []int64
	for _, id := range ids {
		if retryAt[key(id)] > s.now() {
			waiting = append(waiting, id)
		}
	}
	if err := s.tasks.Edit(tx, tasksOf(webhookID, waiting)...); err != nil || count == "" {
		return err
	}
	return database.UpdateIn(tx, "deliveries", ids, count)
}
