// Package executors holds what happens when the task of a campaign, a platform sale, a team or an order fires.
package executors

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// Register adds these executors to an engine.
func Register(db *database.DB, tasks *trigger.TimeTrigger, promotions *promotion.Service, o *orders.Service, h *holds.Service) {
	x := executors{db, tasks, promotions, o, h}

	// Batches stay small, because an order waits for the batch that is opening its campaign. On two
	// cores, larger batches or more workers did not finish a burst any sooner.
	tasks.Register(promotion.OpenExecutor, trigger.Transactional{Lock: byID(lockCampaigns), Run: x.open, Batch: 250, Workers: 2, Retry: forever})
	tasks.Register(promotion.CloseExecutor, trigger.Transactional{Lock: byID(lockCampaigns), Run: x.close, Retry: forever})

	// The other tasks can come by the hundred thousand, and running late does not change their outcome. So they
	// use small batches and few workers, which leaves the machine free for openings.
	tasks.Register(promotion.SettleExecutor, trigger.External{Run: x.settle, Workers: 2, Retry: forever})
	tasks.Register(orders.TimeoutExecutor, trigger.Transactional{Lock: byID(orders.LockTimeouts), Run: forDue(o.TimeOut), Batch: 20, Workers: 2, Retry: forever})
	tasks.Register(orders.ExpiryExecutor, trigger.Transactional{Lock: byID(orders.LockTeams), Run: forDue(o.Expire), Batch: 50, Workers: 1, Retry: forever})
	tasks.Register(promotion.CancelUnpaidExecutor, trigger.Transactional{Lock: byID(orders.ShareCampaigns), Run: x.cancelUnpaid, Batch: 1, Workers: 1, Retry: forever})
	tasks.Register(promotion.StopGoodsExecutor, trigger.Transactional{Lock: byID(lockCampaigns), Run: x.stopGoods, Batch: 1, Workers: 1, Retry: forever})
	tasks.Register(holds.EndExecutor, trigger.Transactional{Lock: byID(holds.Lock), Run: x.endHold, Batch: 1, Workers: 1, Retry: forever})
	tasks.Register(promotion.FollowPlatformSaleExecutor, trigger.External{Run: x.followPlatformSale, Workers: 2, Retry: forever})
	for _, reminder := range []string{promotion.AnnounceExecutor, promotion.StartingExecutor, promotion.EndingExecutor} {
		tasks.Register(reminder, trigger.Transactional{Lock: byID(lockCampaigns), Run: x.remind, Workers: 1, Retry: forever})
	}
	tasks.Register(orders.RemindExecutor, trigger.Transactional{Lock: byID(orders.LockTeams), Run: forDue(o.Remind), Batch: 50, Workers: 1, Retry: forever})
	tasks.Register(promotion.RemindTeamsExecutor, trigger.Transactional{Lock: byID(orders.ShareCampaigns), Run: x.forTeams(o.RemindAll), Batch: 5, Workers: 1, Retry: forever})
	tasks.Register(promotion.PlanTeamsExecutor, trigger.Transactional{Lock: byID(orders.ShareCampaigns), Run: x.forTeams(o.PlanTeams), Batch: 5, Workers: 1, Retry: forever})
}

// forever is the retry policy of all these tasks. Giving up would leave a campaign or its money stuck.
var forever = trigger.RetryPolicy{Attempts: trigger.Forever, Backoff: 200 * time.Millisecond, MaxBackoff: 30 * time.Second}

type executors struct {
	db         *database.DB
	tasks      *trigger.TimeTrigger
	promotions *promotion.Service
	orders     *orders.Service
	holds      *holds.Service
}

func (x executors) now() instant.Time { return instant.Of(x.tasks.Now()) }

// id reads a task's key as an id. A key that is not a number gives 0, which matches no row.
func id(key string) int64 {
	id, _ := strconv.ParseInt(key, 10, 64)
	return id
}

// byID adapts a function that locks rows by id, so that it takes and returns task keys.
func byID(lock func(tx *gorm.DB, ids []int64, wait bool) ([]int64, error)) func(*gorm.DB, []string, bool) ([]string, error) {
	return func(tx *gorm.DB, keys []string, wait bool) (locked []string, err error) {
		ids := make([]int64, len(keys))
		for i, key := range keys {
			ids[i] = id(key)
		}
		ids, err = lock(tx, ids, wait)
		for _, id := range ids {
			locked = append(locked, strconv.FormatInt(id, 10))
		}
		return locked, err
	}
}

func lockCampaigns(tx *gorm.DB, ids []int64, wait bool) ([]int64, error) {
	return database.FindIn[int64](database.Exclusive.Waiting(wait).Rows(tx, "promotions").Select("id"), "id", ids)
}

// origins returns the origin for the events of each task, by the id in the task's key.
func origins(tasks []trigger.Task) map[int64]events.Origin {
	origins := make(map[int64]events.Origin, len(tasks))
	for _, task := range tasks {
		origins[id(task.Key)] = events.Firing(task)
	}
	return origins
}

// campaigns reads the tasks' locked campaigns, and has them catch up with their platform sales. It leaves out deleted campaigns.
func (x executors) campaigns(tx *gorm.DB, tasks []trigger.Task) ([]promotion.Step, error) {
	origins := origins(tasks)
	found, err := database.ScanIn[promotion.Promotion](tx, "id", slices.Collect(maps.Keys(origins)))
	if err != nil {
		return nil, err
	}
	steps := make([]promotion.Step, len(found))
	for i, p := range found {
		steps[i] = promotion.Step{Promotion: p, Origin: origins[p.ID]}
	}
	return steps, x.promotions.CatchUp(tx, found...)
}

// followPlatformSale fires when a platform sale has been moved, paused, resumed or terminated. Its campaigns already obey that act,
// and this task stores their states, events and tasks. It takes many transactions, so it runs under a lease.
func (x executors) followPlatformSale(ctx context.Context, task trigger.Task) error {
	return x.promotions.FollowPlatformSaleAct(ctx, x.db, id(task.Key))
}
