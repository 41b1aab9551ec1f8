package executors

import (
	"context"

	"github.com/pintuan/pintuan/trigger"
)

// followPlatformSale fires when a platform sale has been moved, paused, resumed or terminated. Its campaigns obey
// already, and here get their states, events and tasks. It runs under a lease, as it takes many transactions.
func (x executors) followPlatformSale(ctx context.Context, task trigger.Task) error {
	return x.promotions.FollowAct(ctx, x.db, id(task.Key))
}
