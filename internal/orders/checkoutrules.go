package orders

import (
	"slices"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/pricing"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// line is a checkout with everything that decides it. Its methods are the rules of a checkout, and send no query.
type line struct {
	Checkout
	now      instant.Time
	known    *Order               // the order that already has the checkout's number, if any has
	campaign *promotion.Promotion // nil if the actor sees no such campaign
	goods    *stock               // nil if the campaign has no such SKU
	team     *lockedTeam          // nil unless the checkout names a team of its campaign
	buyer    *buyer
}

// repeats reports whether the checkout has been placed before.
func (l line) repeats() bool { return l.known != nil && l.campaign != nil && l.matches(l.known) }

// quote returns the new order, or refuses the checkout. If other orders are in its way, heldBy selects them.
// The order gets its id, and the id of a new team, only when it is inserted.
func (l line) quote() (_ *Order, heldBy *holders, err error) {
	cost, err := l.price()
	if err == nil {
		err = l.checkOpen()
	}
	if err == nil {
		heldBy, err = l.shortage()
	}
	if err != nil {
		return nil, heldBy, err
	}
	return l.order(cost), nil, nil
}

var errNotApproved error = problem.Refuse("not_approved", "the campaign is not approved")

// price refuses a checkout that asks for something which the campaign does not offer.
func (l line) price() (cost pricing.Cost, err error) {
	switch p := l.campaign; {
	case l.known != nil:
		return cost, problem.Refuse("order_no_taken", "belongs to another order").At("order_no")
	case p == nil:
		return cost, problem.NotFound("there is no campaign %d", l.PromotionID)
	case !p.Kind.Sells():
		return cost, problem.Refuse("not_for_sale", "the campaign has nothing to sell")
	case l.TeamID != 0 && !p.Kind.HasTeams():
		return cost, problem.Field("team_id", "means nothing for the kind %s: leave it out", p.Kind)
	case l.goods == nil:
		return cost, problem.Field("sku", "is not in campaign %d", p.ID)
	}
	return pricing.Quote(l.goods.Price, l.Quantity, l.ShippingAmount, l.DiscountAmount)
}

// checkOpen refuses a checkout if its campaign or its team takes no orders now.
func (l line) checkOpen() error {
	switch p := l.campaign; {
	case p.Over(l.now):
		return problem.Refuse("ended", "the campaign has ended")
	case Upcoming(p, l.now):
		return problem.Refuse("not_started", "the campaign starts at %s", p.StartsAt)
	case !p.Approved():
		return errNotApproved
	case Paused(p):
		return problem.Refuse("paused", "the campaign is paused")
	case l.TeamID != 0 && (l.team == nil || l.team.Status != TeamForming || l.now >= l.team.ExpiresAt):
		return problem.Refuse("team_not_joinable", "is not a forming team of this campaign").At("team_id")
	}
	return nil
}

// shortage refuses a checkout for lack of a seat or of stock, or for going over a limit. It also returns which orders are in the way.
func (l line) shortage() (*holders, error) {
	bought, seated := l.Quantity, false
	for _, o := range l.buyer.live {
		bought, seated = bought+o.Quantity, seated || o.TeamID == l.TeamID
	}
	switch p := l.campaign; {
	case l.team != nil && seated:
		return &holders{promotionID: p.ID, buyerID: l.BuyerID}, problem.Refuse("already_in_team", "has a seat in this team").At("buyer_id")
	case l.team != nil && l.team.SeatsTaken >= l.team.Size:
		return &holders{promotionID: p.ID, teamID: l.TeamID}, problem.Refuse("team_full", "has no seat left").At("team_id")
	case p.LimitPerOrder > 0 && l.Quantity > p.LimitPerOrder:
		return nil, problem.Refuse("limit_exceeded", "is over the limit of %d for one order", p.LimitPerOrder).At("quantity")
	case p.LimitPerBuyer > 0 && bought > p.LimitPerBuyer:
		return &holders{promotionID: p.ID, buyerID: l.BuyerID}, problem.Refuse("limit_exceeded", "is over the limit of %d for one buyer", p.LimitPerBuyer).At("quantity")
	case l.goods.Quota > 0 && l.goods.Taken+l.Quantity > l.goods.Quota:
		return &holders{promotionID: p.ID, sku: l.SKU}, problem.Refuse("sold_out", "has too few units left").At("sku")
	}
	return nil, nil
}

// order makes the order. In a group-buy, an order that names no team is marked to open one.
func (l line) order(cost pricing.Cost) *Order {
	p := l.campaign
	o := &Order{
		OrderNo: l.OrderNo, PromotionID: p.ID, MerchantID: p.MerchantID, TeamID: l.TeamID, BuyerID: l.BuyerID,
		SKU: l.SKU, Quantity: l.Quantity, Amount: cost.Total(), Currency: p.Currency, Status: OrderUnpaid,
		ShippingAmount: l.ShippingAmount, DiscountAmount: l.DiscountAmount, PlacedShipping: l.ShippingAmount, PlacedDiscount: l.DiscountAmount,
		CreatedAt: max(l.now, p.RejectedAt+1), // later than the last rejection, so that the rejection does not stop it
		Deadline:  l.now + instant.Time(p.PayTimeoutSeconds)*instant.Second,
		Grace:     instant.Time(p.PayGraceSeconds) * instant.Second, Metadata: l.Metadata,
	}
	if l.team == nil {
		o.Founder, o.Leader = p.Kind.HasTeams(), p.Kind.HasTeams()
	} else if l.team.Deadline != 0 {
		o.Deadline = min(o.Deadline, l.team.Deadline)
	}
	o.derive(p)
	return o
}

// take counts the line's order against the stock, the seats and the limit that later lines see.
func (l line) take(o *Order) {
	l.goods.Taken += o.Quantity
	l.buyer.live = append(l.buyer.live, o)
	if l.team != nil {
		l.team.SeatsTaken++
	}
}

// giveBack undoes [line.take].
func (l line) giveBack(o *Order) {
	l.goods.Taken -= o.Quantity
	l.buyer.live = slices.DeleteFunc(l.buyer.live, func(other *Order) bool { return other == o })
	if l.team != nil {
		l.team.SeatsTaken--
	}
}
