package orders

import (
	"slices"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// canceller is the page that cancels orders.
type canceller struct {
	// Preview is what the orders' cancels would cancel. Seen is the value that confirms it for these same orders.
	Preview *orders.Cancellation
	Seen    string
}

// cancelOrders counts what some orders' cancels would cancel, and cancels them once that is confirmed. The orders have either
// been typed, or been chosen on another page. Those come as "id", which is the name of the ticks in every list.
func (h pages) cancelOrders(r *page.Request) error {
	r.ReturnTo = r.HTTP.URL.Path
	var data canceller
	show := func(*page.Request) error { return r.Show("cancelOrders", data) }
	asked := orders.Cancels{OrderNos: slices.Concat(r.Values["id"], r.Lines("order_nos"))}
	if r.Reloadable() && asked.OrderNos == nil {
		return show(r)
	}
	seen := page.Digest(asked.OrderNos...)
	asked.DryRun = r.Reloadable() || r.Get("confirm") != seen
	total, err := h.Orders.CancelMany(r.Ctx, r.Actor(), asked)
	switch {
	case err != nil:
		return r.Refuse(err, show)
	case total.Orders == 0:
		return r.Refuse(problem.Refuse("invalid_transition", "these orders have already been cancelled"), show)
	case asked.DryRun:
		data = canceller{&total, seen}
		return show(r)
	}
	next := "/orders?status=CANCELLED"
	if len(asked.OrderNos) == 1 {
		next = orderPath(orders.Order{OrderNo: asked.OrderNos[0]})
	}
	return r.Done(page.Outcome{Next: next, Message: r.Languages.T("%d orders have been cancelled.", int(total.Orders))})
}
