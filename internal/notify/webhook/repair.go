package webhook

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// hasNoTask is the condition on a delivery that no task will attempt.
const hasNoTask = `NOT EXISTS (SELECT 1 FROM trigger_tasks t
	WHERE t.task_key = CONCAT(deliveries.id, '') AND t.executor = CONCAT('` + executorPrefix + `', deliveries.webhook_id) AND t.live = 1)`

// Repair gives a task to every unfinished delivery that has lost its own, and returns how many.
func (s *Service) Repair(ctx context.Context) (repaired int, err error) {
	db := s.db.WithContext(ctx)
	var hooks []int64
	if err := db.Model(&row{}).Where("NOT deleted").Pluck("id", &hooks).Error; err != nil {
		return 0, err
	}
	for _, id := range hooks {
		var found []int64
		if err := stranded(db, id).Find(&found).Error; err != nil {
			return repaired, err
		}
		for part := range slices.Chunk(found, chunk) {
			n, err := database.Change(ctx, s.db, func(tx *gorm.DB) (int, error) { return s.rearm(tx, id, part) })
			if err != nil {
				return repaired, err
			}
			repaired += n
		}
	}
	return repaired, nil
}

// stranded starts a query for the ids of a webhook's unfinished deliveries that have no task.
func stranded(db *gorm.DB, webhookID int64) *gorm.DB {
	return deliveriesThatAre(db, webhookID, Pending, Retrying).Where(hasNoTask).Select("id")
}

// rearm looks again under the webhook's lock, which whoever else gives its deliveries a task needs too.
func (s *Service) rearm(tx *gorm.DB, webhookID int64, ids []int64) (int, error) {
	if r, err := lock(tx, webhookID); err != nil || r.ID == 0 {
		return 0, err
	}
	ids, err := database.FindIn[int64](stranded(tx, webhookID), "id", ids)
	if err != nil {
		return 0, err
	}
	_, err = s.tasks.Add(tx, tasksOf(webhookID, ids)...)
	return len(ids), err
}
