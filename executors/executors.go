// Package executors owns what happens when one of the shop's tasks fires. Each
// executor has a file.
package executors

import (
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// Register gives an engine the shop's executors.
func Register(_ *database.DB, tasks *trigger.TimeTrigger) {
	x := executors{tasks, promotion.New(tasks)}
	tasks.Register(promotion.OpenExecutor, trigger.Transactional{Lock: lockCampaigns, Run: x.open, Retry: forever})
	tasks.Register(promotion.CloseExecutor, trigger.Transactional{Lock: lockCampaigns, Run: x.close, Retry: forever})
}

// forever is how lifecycle tasks retry: giving up would strand a sale or its money.
var forever = trigger.RetryPolicy{Attempts: trigger.Forever, Backoff: 200 * time.Millisecond, MaxBackoff: 30 * time.Second}

type executors struct {
	tasks      *trigger.TimeTrigger
	promotions *promotion.Service
}

func (x executors) now() instant.Time { return instant.Of(x.tasks.Now()) }

// id reads a task's key. One that is no number stands for nothing.
func id(key string) int64 {
	id, _ := strconv.ParseInt(key, 10, 64)
	return id
}

func ids(keys []string) []int64 {
	all := make([]int64, len(keys))
	for i, key := range keys {
		all[i] = id(key)
	}
	return all
}

func lockCampaigns(tx *gorm.DB, keys []string, wait bool) ([]string, error) {
	return database.FindIn[string](database.Exclusive.Waiting(wait).Rows(tx, "promotions").Select("id"), "id", ids(keys))
}

// origins gives the id of each task's object, and the origin of what happens to it.
func origins(tasks []trigger.Task) (ids []int64, origins map[int64]events.Origin) {
	origins = make(map[int64]events.Origin, len(tasks))
	for _, task := range tasks {
		ids = append(ids, id(task.Key))
		origins[id(task.Key)] = events.Firing(task)
	}
	return ids, origins
}

// campaigns reads the tasks' campaigns, which are locked. Any that is gone is left out.
func campaigns(tx *gorm.DB, tasks []trigger.Task) ([]promotion.Step, error) {
	ids, origins := origins(tasks)
	found, err := database.FindIn[*promotion.Promotion](tx, "id", ids)
	steps := make([]promotion.Step, len(found))
	for i, p := range found {
		steps[i] = promotion.Step{Promotion: p, Origin: origins[p.ID]}
	}
	return steps, err
}
