package orders

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// The orders that are placed in one transaction, and whose graces end at one time, share a timeout task. A payment
// leaves that task alone. When it fires, it cancels those of its orders that are still unpaid.

// ordersPerTask bounds the work of one timeout task.
const ordersPerTask = 50

func timeoutTask(key int64, due instant.Time) trigger.Task {
	return trigger.Task{Executor: TimeoutExecutor, Key: strconv.FormatInt(key, 10), Due: due.Std()}
}

// planTimeouts adds the tasks of new orders.
func (c *change) planTimeouts(placed []*Order) {
	alike := map[instant.Time][]*Order{}
	for _, o := range placed {
		alike[o.Deadline+o.Grace] = append(alike[o.Deadline+o.Grace], o)
	}
	// A key begins with the second, so that new keys are near each other in the indexes. The rest is random, to tell nodes and transactions apart.
	const randomBits = 28
	key := int64(c.now/instant.Second)<<randomBits + rand.Int64N(1<<randomBits)
	for due, orders := range alike {
		for part := range slices.Chunk(orders, ordersPerTask) {
			key++
			c.added = append(c.added, timeoutTask(key, due))
			for _, o := range part {
				o.TimeoutTask = key
			}
		}
	}
}

// unpaidOf returns the refs and the TimeoutTask of the unpaid orders of some tasks.
func unpaidOf(tx *gorm.DB, tasks []int64) ([]*Order, error) {
	return database.ScanIn[Order](ordersByTask(tx).Select("timeout_task, "+orderRef).Where("status = ?", OrderUnpaid), "timeout_task", tasks)
}

// LockTimeouts locks the unpaid orders of some timeout tasks before the engine locks the tasks, and returns the tasks that can run.
// If wait is false, it skips the orders that another transaction has locked. A task cannot run if that leaves it none of its unpaid orders.
func LockTimeouts(tx *gorm.DB, tasks []int64, wait bool) ([]int64, error) {
	unpaid, err := unpaidOf(tx, tasks)
	if err != nil {
		return nil, err
	}
	locked, err := lock(tx, each(unpaid, (*Order).ref), wait)
	canRun := map[int64]bool{}
	for _, o := range unpaid {
		canRun[o.TimeoutTask] = canRun[o.TimeoutTask] || locked.covering(o.ID, o.TeamID) != nil
	}
	return slices.DeleteFunc(tasks, func(task int64) bool { can, hasUnpaid := canRun[task]; return hasUnpaid && !can }), err
}

// TimeOut cancels the due tasks' orders that are unpaid past their grace. A task is added again
// if one of its orders still has time, or is locked by another transaction.
func (s *Service) TimeOut(tx *gorm.DB, due Due) error {
	unpaid, err := unpaidOf(tx, keys(due))
	if err != nil {
		return err
	}
	c, orders, err := s.beginOrders(tx, each(unpaid, (*Order).ref), false)
	if err != nil {
		return err
	}
	for _, o := range orders {
		o.origin = due[o.TimeoutTask]
	}
	if err := c.applyDeadlines(nil); err != nil {
		return err
	}
	if err := c.readDelaysOf(orders); err != nil {
		return err
	}
	again := map[int64]instant.Time{}
	for _, o := range orders {
		o.origin = due[o.TimeoutTask] // again, because a team's orders share one scope
		c.timeOut(o)
		if at, _ := c.lapse(o); o.Status == OrderUnpaid {
			again[o.TimeoutTask] = min(c.nextLook(at), cmp.Or(again[o.TimeoutTask], c.nextLook(at)))
		}
	}
	for _, o := range unpaid {
		if c.orders[o.ID] == nil { // The task stays overdue for a locked order, unless the orders placed with it must wait anyway.
			again[o.TimeoutTask] = cmp.Or(again[o.TimeoutTask], due[o.TimeoutTask].ScheduledAt)
		}
	}
	for key, at := range again {
		c.added = append(c.added, timeoutTask(key, at))
	}
	return c.write()
}
