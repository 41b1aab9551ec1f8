package executors

import (
	"context"

	"github.com/pintuan/pintuan/trigger"
)

// followPlatformSale fires when a platform sale has been moved, paused, resumed or terminated. Its campaigns already obey that act,
// and this task stores their states, events and tasks. It takes many transactions, so it runs under a lease.
func (x executors) followPlatformSale(ctx context.Context, task trigger.Task) error {
	return x.promotions.FollowPlatformSaleAct(ctx, x.db, id(task.Key))
}
