package webhook

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
)

// mostHastened bounds the recoveries that cut one delivery's wait short. Each gives it a fresh set of attempts.
// With no bound, an event that the receiver always refuses would follow every success, and never be given up.
const mostHastened = 3

// sendBacklog goes on with the backlog of a webhook that has recovered.
func (s *Service) sendBacklog(ctx context.Context, r row) (err error) {
	for round := 0; round < rounds && r.BacklogCursor != 0 && err == nil; round++ {
		id := r.ID
		err = s.db.Write(ctx, func(tx *gorm.DB) (err error) {
			if r, err = lock(tx, id); err != nil || r.BacklogCursor == 0 {
				return err
			}
			return s.hasten(tx, &r)
		})
	}
	return err
}

// hasten makes a chunk of a locked webhook's backlog due now, and stores the webhook's health.
func (s *Service) hasten(tx *gorm.DB, r *row) error {
	var ids []int64
	err := deliveries(tx, r.ID, Retrying).Where("id >= ? AND hastened < ?", r.BacklogCursor, mostHastened).Order("id").Limit(chunk).Pluck("id", &ids).Error
	if err != nil {
		return err
	}
	switch err := s.makeDue(tx, r.ID, ids); {
	case errors.Is(err, trigger.ErrRunning), errors.Is(err, trigger.ErrNotFound): // One has just fired, so the next round takes this chunk again.
	case err != nil:
		return err
	case len(ids) < chunk:
		r.BacklogCursor = 0
	default:
		r.BacklogCursor = ids[chunk-1] + 1
	}
	return r.storeHealth(tx)
}

// makeDue ends the wait of those of the deliveries that wait for a retry.
func (s *Service) makeDue(tx *gorm.DB, webhookID int64, ids []int64) error {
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
	if err := s.tasks.Edit(tx, tasksOf(webhookID, waiting)...); err != nil {
		return err
	}
	return database.UpdateIn(tx, "deliveries", waiting, "hastened = hastened + 1")
}
