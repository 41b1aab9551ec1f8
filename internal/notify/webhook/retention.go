package webhook

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// PruneEvents deletes the events from before a time that no webhook has yet to get, and returns how many.
func (s *Service) PruneEvents(ctx context.Context, before time.Time) (int, error) {
	cutoff := instant.Of(before)
	upTo, err := seek(s.db.WithContext(ctx), cutoff+disorder)
	if err != nil {
		return 0, err
	}
	undelivered := map[int64]bool{}
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error { // in which whatever a cursor has passed has its delivery
		var hooks []row
		if err := tx.Where("NOT deleted").Find(&hooks).Error; err != nil {
			return err
		}
		for _, r := range hooks {
			upTo = min(upTo, r.FeedCursor)
			if r.replaying() {
				upTo = min(upTo, r.ReplayCursor)
			}
			var ids []int64
			if err := deliveriesThatAre(tx, r.ID, Pending, Retrying, Failed).Pluck("event_id", &ids).Error; err != nil {
				return err
			}
			for _, id := range ids {
				undelivered[id] = true
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return events.Prune(ctx, s.db, cutoff, upTo, undelivered)
}

// refusePruned refuses a replay that would have gaps.
func refusePruned(db *gorm.DB, since instant.Time) error {
	pruned, err := events.HowFarPruned(db)
	if err == nil && pruned.Seq != 0 && since <= pruned.At {
		return problem.Field("since", "must be after %s, as events up to then have been pruned", pruned.At)
	}
	return err
}
