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
	Join        Join   `json:"join,omitempty" enum:"any" doc:"In place of a team_id. The order is seated in the team that is nearest to full, and opens one only if it finds no seat."`
	TeamSize    int64  `json:"team_size,omitempty" minimum:"0" maximum:"10000" doc:"The tier. The default is the size of the team that is named, or else the campaign's team_size."`
	NewBuyer    bool   `json:"new_buyer,omitempty" doc:"The shop vouches that the buyer is new. It counts only in a campaign with new_buyers_only."`

	Identities Identities `json:"identities,omitempty" maxItems:"4" doc:"Opaque strings of up to 128 characters, such as hashes of an address, a phone and a device. Every rule about one buyer holds for each of them too."`

	ShippingAmount   int64 `json:"shipping_amount,omitempty" minimum:"0" maximum:"10000000000000" doc:"In the currency's minor units."`
	DiscountAmount   int64 `json:"discount_amount,omitempty" minimum:"0" maximum:"10000000000000" doc:"Coupons and points, up to the goods and the shipping together."`
	PlatformDiscount int64 `json:"platform_discount_amount,omitempty" minimum:"0" maximum:"10000000000000" doc:"The part of discount_amount that the platform pays for."`

	Metadata promotion.Metadata `json:"metadata,omitempty" doc:"The shop's own, of up to 8 KiB."`
}

// matches reports whether the checkout asks for this order, either with its present amounts or with those that it was placed with.
func (c Checkout) matches(o *Order, p *promotion.Promotion) bool {
	with := func(shipping, discount, platformDiscount int64) bool {
		return c.ShippingAmount == shipping && c.DiscountAmount == discount && c.PlatformDiscount == platformDiscount
	}
	sameTeam := c.TeamID == o.TeamID && cmp.Or(c.TeamSize, o.TeamSize) == o.TeamSize && c.Join == ""
	if c.TeamID == 0 && o.TeamID != 0 {
		sameTeam = (o.Founder || o.AnyTeam) && o.AnyTeam == (c.Join == AnyTeam) && c.tierIn(p).size == o.TeamSize
	}
	return sameTeam && c.SKU == o.SKU && c.Quantity == o.Quantity && c.BuyerID == o.BuyerID && c.Identities.same(o.identities()) && c.Metadata == o.Metadata &&
		(with(o.PlacedShipping, o.PlacedDiscount, o.PlacedPlatformDiscount) || with(o.ShippingAmount, o.DiscountAmount, o.PlatformDiscount))
}

func (c Checkout) check() (causes problem.List) {
	causes.Required("order_no", c.OrderNo, maxID)
	causes.Required("sku", c.SKU, maxID)
	causes.Required("buyer_id", c.BuyerID, maxID)
	causes.Add(c.Identities.check()...)
	causes.Range("quantity", c.Quantity, 1, maxQuantity)
	if c.Join != "" {
		causes.Add(problem.OneOf("join", c.Join, AnyTeam)...)
		if c.TeamID != 0 {
			causes.Add(problem.Field("join", "cannot be given beside a team_id: give one of the two"))
		}
	}
	causes.Add(Amounts{&c.ShippingAmount, &c.DiscountAmount, &c.PlatformDiscount}.check()...)
	causes.Add(metadata.Check("metadata", c.Metadata)...)
	return causes
}

func (c Checkout) goods() GoodsKey { return GoodsKey{c.PromotionID, c.SKU} }

// tierIn returns the tier that the checkout asks for, unless it names a team.
func (c Checkout) tierIn(p *promotion.Promotion) tierKey {
	return tierKey{p.ID, cmp.Or(c.TeamSize, p.TeamSize)}
}

// teamField names a field of the checkout that is about teams. It is empty if the checkout has none.
func (c Checkout) teamField() string {
	switch {
	case c.TeamID != 0:
		return "team_id"
	case c.Join != "":
		return "join"
	case c.TeamSize != 0:
		return "team_size"
	}
	return ""
}

// rows returns the rows that the checkout must lock.
func (c Checkout) rows() []row {
	rows := []row{campaignRow.of(c.PromotionID), teamStockRow.of(c.PromotionID), c.goods().row()}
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
	return a.orders[0].ShownTo(by), a.created, nil
}

// queuedCart is a cart in the node's queue. A single checkout is a cart of one line.
type queuedCart struct {
	lines  []Checkout
	by     promotion.Actor
	dryRun bool

	// looks counts the transactions in which a team that may have a seat for the cart was locked.
	looks int
	// nothingOverdue is set once a search has found no overdue order in the cart's way.
	nothingOverdue bool
}

// Size implements batch.Sized.
func (c *queuedCart) Size() int { return len(c.lines) }

// cartAnswer is what one transaction has made of a cart. It has the orders, the refusals, or what must be done first.
type cartAnswer struct {
	orders  []*Order
	created bool

	// refusals has an error, or nil, for each line.
	refusals []error

	// heldBy selects the orders that are in the cart's way. It is set only if some task is overdue.
	heldBy []holders
	// unopened has the campaigns whose starts have come, and whose open tasks are late.
	unopened []int64
	// stopping is a group-buy in which the stop of a SKU has work left to do, or 0.
	stopping int64
}

// place answers a cart. It first does the work of any late tasks that are in the way: it opens the
// cart's campaigns, and it cancels overdue orders until it finds no more to cancel.
func (s *Service) place(ctx context.Context, cart *queuedCart) (cartAnswer, error) {
	for {
		a, err := s.checkouts.do(ctx, cart, cart.lines[0].rows()...)
		switch {
		case a.unopened != nil:
			_, err = s.openings.do(ctx, a.unopened)
		case a.stopping != 0:
			err = s.finishStops(ctx, a.stopping)
		case a.heldBy != nil:
			var freed bool
			freed, err = s.overdue.Join(ctx, a.heldBy[0].promotionID, a.heldBy, s.cancelOverdue)
			cart.nothingOverdue = !freed
		default:
			return a, err
		}
		if err != nil {
			return a, err
		}
	}
}
