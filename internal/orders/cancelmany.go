package orders

import (
	"context"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// Cancels asks to cancel several orders, all or none.
type Cancels struct {
	OrderNos []string `json:"order_nos" minItems:"1" maxItems:"1000" doc:"Of any campaigns and merchants. An order that is already cancelled is passed over."`
	DryRun   bool     `json:"dry_run,omitempty" doc:"Gives the same answer, but changes nothing."`
}

func orderNoPath(i int) string { return fmt.Sprintf("order_nos[%d]", i) }

func (asked Cancels) check() error {
	const most = 1000
	causes, named := problem.Items("order_nos", len(asked.OrderNos), most), map[string]bool{}
	if causes != nil {
		return causes
	}
	for i, number := range asked.OrderNos {
		causes.Required(orderNoPath(i), number, maxID)
		if named[number] {
			causes.Add(problem.Field(orderNoPath(i), "names %q a second time", number))
		}
		named[number] = true
	}
	return causes.Err()
}

// CancelMany is [Service.Cancel] for several orders, in one transaction. It refuses them all if any is unknown or confirmed,
// and names each of those. It counts the orders that it cancels, with those of the teams that fail as a result.
func (s *Service) CancelMany(ctx context.Context, by promotion.Actor, asked Cancels) (total Cancellation, err error) {
	if err := append(problem.Causes(checkActor(by)), problem.Causes(asked.check())...).Err(); err != nil {
		return total, err
	}
	refs, err := database.FindIn[ref](ordersByNumber(s.db.WithContext(ctx)).Select(orderRef).Where(&Order{MerchantID: by.MerchantID}), "order_no", asked.OrderNos)
	if err == nil {
		err = s.finishStopsOf(ctx, refs) // Otherwise the counts would include the teams that are to fail anyway.
	}
	if err != nil {
		return total, err
	}
	err = s.write(ctx, func(tx *gorm.DB) error {
		c, orders, err := s.beginOrders(tx, refs, true)
		if err != nil {
			return err
		}
		if total, err = c.forecast(orders); err != nil {
			return err
		}
		if err := c.applyDeadlines(orders); err != nil {
			return err
		}
		if err := asked.checkOrders(orders); err != nil || asked.DryRun {
			return err
		}
		for _, o := range orders {
			o.origin = by.Origin()
		}
		if err := c.cancelOnRequest(slices.DeleteFunc(orders, func(o *lockedOrder) bool { return !o.live() })...); err != nil {
			return err
		}
		return c.write()
	})
	return total, err
}

func (asked Cancels) checkOrders(orders []*lockedOrder) error {
	var causes problem.List
	numbered := index(orders, func(o *lockedOrder) string { return o.OrderNo })
	for i, number := range asked.OrderNos {
		switch o := numbered[number]; {
		case o == nil:
			causes.Add(problem.NotFound("names no order: there is no %q", number).At(orderNoPath(i)))
		case o.Status == OrderConfirmed:
			causes.Add(problem.Refuse("invalid_transition", "names %q, which is confirmed and can only be returned", number).At(orderNoPath(i)))
		}
	}
	return causes.Err()
}

// forecast counts what cancelling some locked orders would cancel. Call it before the change has done anything.
func (c *change) forecast(orders []*lockedOrder) (Cancellation, error) {
	f := newForecast(c.tx, c.now, c.campaigns)
	stocks, err := readTeamStock(c.tx, keys(c.campaigns))
	if err != nil {
		return f.total, err
	}
	for id, stock := range stocks {
		f.spare[id] = stock.Spare()
	}
	var leaving []*liveOrder
	for _, o := range orders {
		if o.live() {
			leaving = append(leaving, &liveOrder{o.ID, o.PromotionID, o.TeamID, o.Quantity, o.Amount, o.SKU, o.Currency, o.Status})
		}
	}
	err = f.count(leaving)
	return f.total, err
}
