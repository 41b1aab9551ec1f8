package executors

import (
	"context"
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/trigger"
)

// forDue makes an executor of a method of [orders.Service]. TimeOut fires when the grace of some orders ends.
// Expire fires at a team's own deadline, and again after it has waited for a grace or a hold. Remind fires before that deadline.
// Requests apply the same deadlines, so the rules are in package orders, in timeouts.go and deadlines.go.
func forDue(run func(*gorm.DB, orders.Due) error) func(*gorm.DB, []trigger.Task) error {
	return func(tx *gorm.DB, tasks []trigger.Task) error { return run(tx, origins(tasks)) }
}

// forTeams makes an executor of a method that goes through a campaign's forming teams. RemindAll fires before a campaign's end, and PlanTeams when
// that end has moved later. The task fires again while the campaign has more teams, and its params hold the id of the last team so far.
func (x executors) forTeams(run func(tx *gorm.DB, promotionID, after int64, origin events.Origin) (last int64, err error)) func(*gorm.DB, []trigger.Task) error {
	return func(tx *gorm.DB, tasks []trigger.Task) error {
		var unfinished []trigger.Task
		for _, task := range tasks {
			last, err := run(tx, id(task.Key), id(string(task.Params)), events.Firing(task))
			if err != nil {
				return err
			}
			if last != 0 {
				unfinished = append(unfinished, trigger.Task{Executor: task.Executor, Key: task.Key, Due: task.Due, Params: strconv.AppendInt(nil, last, 10)})
			}
		}
		return x.tasks.Set(tx, unfinished...)
	}
}

// settle fires when a campaign that has had orders turns final. It takes many transactions, so it runs
// under a lease and may run twice. Each team is still finished only once.
func (x executors) settle(ctx context.Context, task trigger.Task) error {
	return x.orders.Settle(ctx, id(task.Key), events.Firing(task))
}

// cancelUnpaid fires when a campaign that has had orders is rejected. It fires again while the campaign has more orders to cancel.
func (x executors) cancelUnpaid(tx *gorm.DB, tasks []trigger.Task) error {
	task := tasks[0] // its batches have one task
	again, err := x.orders.CancelUnpaid(tx, id(task.Key), events.Firing(task))
	if err != nil || again == 0 {
		return err
	}
	return x.tasks.Set(tx, trigger.Task{Executor: task.Executor, Key: task.Key, Due: again.Std()})
}

// stopGoods fires when the stop of a SKU has orders to cancel, or has left teams without units. It fires again while there are more.
func (x executors) stopGoods(tx *gorm.DB, tasks []trigger.Task) error {
	_, err := x.orders.FollowStops(tx, id(tasks[0].Key), tasks[0]) // its batches have one task
	return err
}

// endHold fires when a deadline hold ends, and again for as long as it has more timeouts and expiries to wake.
func (x executors) endHold(tx *gorm.DB, tasks []trigger.Task) error {
	return x.holds.Finish(tx, tasks[0], orders.TimeoutExecutor, orders.ExpiryExecutor) // its batches have one task
}
