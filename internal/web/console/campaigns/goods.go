package campaigns

import (
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// goodsButtons says which of a SKU's buttons the user gets.
type goodsButtons struct {
	ID                           int64
	SKU                          string
	AddStock, Stop, CancelOrders bool
}

// buttons returns the buttons of each of a campaign's goods.
func (h Pages) buttons(r *page.Request, p promotion.Promotion) []goodsButtons {
	all, open := make([]goodsButtons, len(p.Goods)), r.CanChange() && !p.Over(r.Now)
	for i, g := range p.Goods {
		all[i] = goodsButtons{
			ID: p.ID, SKU: g.SKU,
			AddStock:     open && !g.Stopped && g.Quota != 0 && (r.SeesOps() || !g.LoweredByOps),
			Stop:         open && !g.Stopped && !h.Promotions.SubjectToReview(r.Actor(), &p),
			CancelOrders: open && g.Stopped && g.OrdersCancelledAt == 0 && r.SeesOps(),
		}
	}
	return all
}

// oneSKU is a page about one of a campaign's goods.
type oneSKU struct {
	promotion.Promotion
	Item promotion.Goods
}

// findSKU reads the campaign in the path, with the SKU in the query.
func (h Pages) findSKU(r *page.Request) (oneSKU, error) {
	p, err := h.Find(r, r.ID())
	if err != nil {
		return oneSKU{}, err
	}
	return pickSKU(p, r.Get("sku"))
}

func pickSKU(p promotion.Promotion, sku string) (oneSKU, error) {
	i := slices.IndexFunc(p.Goods, func(g promotion.Goods) bool { return g.SKU == sku })
	if i < 0 {
		return oneSKU{}, page.NotFound()
	}
	return oneSKU{p, p.Goods[i]}, nil
}

// stopPage shows what stopping a SKU would cancel. Ops also see what it would if they cancelled its orders.
func (h Pages) stopPage(r *page.Request) (err error) {
	var data struct {
		oneSKU
		Alone, WithOrders orders.Cancellation
	}
	if data.oneSKU, err = h.findSKU(r); err != nil {
		return err
	}
	err = h.DB.Snapshot(r.Ctx, func(tx *gorm.DB) error {
		by, stop := r.Actor(), promotion.Stop{SKU: data.Item.SKU, DryRun: true}
		by.Reason = "" // A reason that is too long is refused at its input.
		tried, err := h.Orders.StopGoods(tx, by, data.ID, stop)
		if data.Alone, stop.CancelOrders = tried.Cancelled, true; err == nil && r.SeesOps() {
			tried, err = h.Orders.StopGoods(tx, by, data.ID, stop)
			data.WithOrders = tried.Cancelled
		}
		if err == nil && tried.Version == data.Version {
			return errStoppedAlready
		}
		return err
	})
	if err != nil {
		r.Causes = nil // The form's own causes would say the same.
		return r.Refuse(err, h.campaignPage)
	}
	return r.Show("stop", data)
}

var errStoppedAlready = problem.Refuse("stopped", "that SKU has already been stopped")

func (h Pages) stop(r *page.Request) error {
	before, err := h.findSKU(r)
	if err != nil {
		return err
	}
	stop := promotion.Stop{SKU: before.Item.SKU, CancelOrders: r.Has("cancel_orders")}
	stopped, err := database.Change(r.Ctx, h.DB, func(tx *gorm.DB) (orders.Stopped, error) { return h.Orders.StopGoods(tx, r.Actor(), before.ID, stop) })
	if err == nil && stopped.Version == before.Version {
		err = errStoppedAlready
	}
	if err != nil {
		return r.Refuse(err, h.stopPage)
	}
	message := r.Languages.T("%s has been stopped.", stop.SKU)
	if n := stopped.Cancelled.Orders; n > 0 {
		message = r.Languages.T("%d orders are being cancelled, and %s has been stopped.", int(n), stop.SKU)
	}
	return r.Done(page.Outcome{Next: Path(before.ID), Message: message})
}

func (h Pages) addStockPage(r *page.Request) (err error) {
	var data struct {
		oneSKU
		// Reviewed is set if ops must then look at the campaign again.
		Reviewed bool
	}
	if data.oneSKU, err = h.findSKU(r); err != nil {
		return err
	}
	data.Reviewed = h.Promotions.SubjectToReview(r.Actor(), &data.Promotion) && (stateAt(data.Promotion, r.Now) == promotion.Scheduled || !data.Approved())
	return r.Show("addStock", data)
}

func (h Pages) addStock(r *page.Request) error {
	r.Require("units")
	add := promotion.Addition{SKU: r.Get("sku"), Units: page.Read(r.Form, "units", parse.Count)}
	if len(r.Causes) > 0 {
		return h.addStockPage(r)
	}
	p, err := database.Change(r.Ctx, h.DB, func(tx *gorm.DB) (promotion.Promotion, error) {
		return h.Promotions.AddStock(tx, r.Actor(), r.ID(), add)
	})
	if err != nil {
		return r.Refuse(err, h.addStockPage)
	}
	added, err := pickSKU(p, add.SKU)
	if err != nil {
		return err
	}
	return r.Done(page.Outcome{Next: Path(p.ID), Message: r.Languages.T("The quota of %s has been raised by %d, to %d.", add.SKU, add.Units, added.Item.Quota)})
}
