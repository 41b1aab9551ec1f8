package orders

import (
	"cmp"
	"context"

	"github.com/pintuan/pintuan/internal/metadata"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// Checkout asks for an order.
type Checkout struct {
	OrderNo     string `json:"order_no" maxLength:"128" doc:"The shop's own, unique across merchants."`
	PromotionID int64  `json:"promotion_id" minimum:"1" maximum:"9007199254740991"`
	SKU         string `json:"sku" maxLength:"128"`
	Quantity    int64  `json:"quantity" minimum:"1" maximum:"1000000"`
	BuyerID     string `json:"buyer_id" maxLength:"128"`
	TeamID      int64  `json:"team_id,omitempty" minimum:"0" maximum:"9007199254740991" doc:"The team to join. With none, an order in a group-buy opens one."`

	ShippingAmount int64 `json:"shipping_amount,omitempty" minimum:"0" maximum:"10000000000000" doc:"In the currency's minor units."`
	DiscountAmount int64 `json:"discount_amount,omitempty" minimum:"0" maximum:"10000000000000" doc:"Coupons and points, up to the goods and the shipping together."`

	Metadata promotion.Metadata `json:"metadata,omitempty" doc:"The shop's own, of up to 8 KiB."`
}

// matches reports whether the checkout asks for this order, either with its present amounts or with those that it was placed with.
func (c Checkout) matches(o *Order) bool {
	with := func(shipping, discount int64) bool {
		return c == Checkout{o.OrderNo, o.PromotionID, o.SKU, o.Quantity, o.BuyerID, c.TeamID, shipping, discount, o.Metadata}
	}
	return (with(o.PlacedShipping, o.PlacedDiscount) || with(o.ShippingAmount, o.DiscountAmount)) && (c.TeamID == o.TeamID || c.TeamID == 0 && o.Founder)
}

func (c Checkout) check() (causes problem.List) {
	causes.Required("order_no", c.OrderNo, maxID)
	causes.Required("sku", c.SKU, maxID)
	causes.Required("buyer_id", c.BuyerID, maxID)
	causes.Range("quantity", c.Quantity, 1, maxQuantity)
	causes.Add(Amounts{&c.ShippingAmount, &c.DiscountAmount}.check()...)
	causes.Add(metadata.Check("metadata", c.Metadata)...)
	return causes
}

func (c Checkout) goods() GoodsKey { return GoodsKey{c.PromotionID, c.SKU} }

// rows returns the rows that the checkout must lock.
func (c Checkout) rows() []row {
	rows := []row{campaignRow.of(c.PromotionID), c.goods().row()}
	if c.TeamID != 0 {
		rows = append(rows, teamRow.of(c.TeamID))
	}
	return rows
}

// Place creates an order, which reserves a seat, stock and some of the buyer's limit.
// A repeat of the checkout returns that order as it is now, with created false.
func (s *Service) Place(ctx context.Context, by promotion.Actor, checkout Checkout) (order Order, created bool, err error) {
	if err := checkout.check().Err(); err != nil {
		return order, false, err
	}
	a, err := s.place(ctx, &queuedCart{lines: []Checkout{checkout}, by: by})
	if err := cmp.Or(err, cmp.Or(a.refusals...)); err != nil {
		return order, false, err
	}
	return *a.orders[0], a.created, nil
}

// queuedCart is a cart in the node's queue. A single checkout is a cart of one line.
type queuedCart struct {
	lines  []Checkout
	by     promotion.Actor
	dryRun bool
}

// Size implements batch.Sized.
func (c *queuedCart) Size() int { return len(c.lines) }

// cartAnswer is what one transaction has made of a cart. It has the orders, the refusals, or the unopened campaigns.
type cartAnswer struct {
	orders  []*Order
	created bool

	// refusals has an error, or nil, for each line. heldBy selects the orders that hold what the refused lines need.
	// It is set only if some task is overdue.
	refusals []error
	heldBy   []holders

	// unopened has the campaigns whose starts have come, and whose open tasks are late.
	unopened []int64
}

// place answers a cart. It first does the work of any late tasks that are in the way: it opens the
// cart's campaigns, and it cancels overdue orders until it finds no more to cancel.
func (s *Service) place(ctx context.Context, cart *queuedCart) (cartAnswer, error) {
	for mayFree := true; ; {
		a, err := s.checkouts.do(ctx, cart, cart.lines[0].rows()...)
		switch {
		case a.unopened != nil:
			_, err = s.openings.do(ctx, a.unopened)
		case a.heldBy != nil && mayFree:
			mayFree, err = s.overdue.Join(ctx, a.heldBy[0].promotionID, a.heldBy, s.cancelOverdue)
		default:
			return a, err
		}
		if err != nil {
			return a, err
		}
	}
}
