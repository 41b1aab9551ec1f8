package remote

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
)

// shard is one instance's part of a firing.
type shard struct {
	Firing     string
	ShardIndex int
	TaskID     int64
	URL        string
	Done       bool
}

func (shard) TableName() string { return "remote_shards" }

// broadcast calls, all at once, for the shards of a task that are not done yet.
func (c *caller) broadcast(ctx context.Context, x stored, task trigger.Task, urls []string) error {
	shards, err := c.divide(ctx, task, urls)
	if err != nil {
		return trigger.Postpone(err)
	}
	var wg sync.WaitGroup
	failures := make([]error, len(shards))
	for i, s := range shards {
		if s.Done {
			continue
		}
		wg.Go(func() {
			if err := c.call(ctx, x, task, i, len(shards), c.router.from(s.URL, urls, c.now())); err != nil {
				failures[i] = fmt.Errorf("shard %d: %w", i, err)
				return
			}
			// If this is lost and another shard fails, the call is repeated under the same id.
			_ = c.db.Write(ctx, func(tx *gorm.DB) error {
				return tx.Model(&shard{}).Where("firing = ? AND shard_index = ?", s.Firing, i).Update("done", true).Error
			})
		})
	}
	wg.Wait()
	return errors.Join(failures...)
}

// divide returns a firing's shards: one for each instance that was live at its
// first attempt. Their number must not change, or work would fall between them.
func (c *caller) divide(ctx context.Context, task trigger.Task, urls []string) ([]shard, error) {
	id := firing(task)
	return database.Change(ctx, c.db, func(tx *gorm.DB) (shards []shard, err error) {
		if err := tx.Where("firing = ?", id).Order("shard_index").Find(&shards).Error; err != nil || len(shards) > 0 {
			return shards, err
		}
		for i, url := range urls {
			shards = append(shards, shard{Firing: id, ShardIndex: i, TaskID: task.ID, URL: url})
		}
		return shards, database.Insert(tx, shards)
	})
}

// Prune forgets the shards of the tasks that can never run again.
func (s *Service) Prune(ctx context.Context) error {
	const unneeded = "NOT EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.id = task_id AND t.state <> ?)"
	for after := ""; ; {
		var firings []string
		err := s.db.WithContext(ctx).Model(&shard{}).Where("firing > ? AND shard_index = 0", after).Where(unneeded, trigger.Done).
			Order("firing").Limit(100).Pluck("firing", &firings).Error
		if err != nil || len(firings) == 0 {
			return err
		}
		if err := s.db.Write(ctx, func(tx *gorm.DB) error { return database.DeleteIn(tx, "remote_shards", "firing", firings) }); err != nil {
			return err
		}
		after = firings[len(firings)-1]
	}
}
