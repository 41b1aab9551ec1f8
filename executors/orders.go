package executors

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/trigger"
)

// These only say when to look. Requests apply the same deadlines, so the
// rules are in package orders, in deadlines.go.

// timeOut fires when the grace of unpaid orders ends.
func (x executors) timeOut(tx *gorm.DB, tasks []trigger.Task) error {
	return x.orders.TimeOut(tx, origins(tasks))
}

// expire fires at forming teams' own deadlines, and when teams have waited for a grace or a hold.
func (x executors) expire(tx *gorm.DB, tasks []trigger.Task) error {
	return x.orders.Expire(tx, origins(tasks))
}

// settle fires when a campaign that has had orders turns final. It runs under a
// lease, as it takes many transactions; each finishes its teams exactly once.
func (x executors) settle(ctx context.Context, task trigger.Task) error {
	return x.orders.Settle(ctx, id(task.Key), events.Firing(task))
}

// cancelUnpaid fires when a campaign that has had orders is rejected, and again for as long as there are more.
func (x executors) cancelUnpaid(tx *gorm.DB, tasks []trigger.Task) error {
	task := tasks[0] // of a batch of one
	again, err := x.orders.CancelUnpaid(tx, id(task.Key), events.Firing(task))
	if err != nil || again == 0 {
		return err
	}
	return x.tasks.Set(tx, trigger.Task{Executor: task.Executor, Key: task.Key, Due: again.Std()})
}

// endHold fires when a deadline hold ends, and again for as long as it has more timeouts and expiries to wake.
func (x executors) endHold(tx *gorm.DB, tasks []trigger.Task) error {
	return x.holds.Finish(tx, tasks[0], orders.TimeoutExecutor, orders.ExpiryExecutor) // of a batch of one
}
