package apptest

import (
	"fmt"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// StopGoods asks to stop a SKU.
func (c Client) StopGoods(id int64, stop promotion.Stop) Reply {
	c.t.Helper()
	return c.Do(fmt.Sprintf("POST /promotions/%d/stop-goods", id), stop)
}

// AddStock asks to add units to a SKU's quota.
func (c Client) AddStock(id int64, sku string, units int64) Reply {
	c.t.Helper()
	return c.Do(fmt.Sprintf("POST /promotions/%d/add-stock", id), promotion.Addition{SKU: sku, Units: units})
}

// CancelMany asks to cancel some orders together.
func (c Client) CancelMany(dryRun bool, all ...orders.Order) Reply {
	c.t.Helper()
	asked := orders.Cancels{DryRun: dryRun}
	for _, o := range all {
		asked.OrderNos = append(asked.OrderNos, o.OrderNo)
	}
	return c.Do("POST /orders/cancel", asked)
}
