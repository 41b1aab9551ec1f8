package orders

import (
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/pricing"
	"github.com/pintuan/pintuan/internal/problem"
)

// decide answers a checkout. A new order has no ids yet.
func (b *placement) decide(p *queuedCheckout) answer {
	known, exists := b.numbered[p.OrderNo], b.campaign != nil && p.by.Sees(b.campaign.MerchantID)
	switch {
	case known != nil && exists && p.asked(known):
		known.derive(b.campaign)
		return answer{order: known}
	case known != nil:
		return answer{err: problem.Refuse("order_no_taken", "belongs to another order").At("order_no")}
	case !exists:
		return answer{err: problem.NotFound("there is no campaign %d", p.PromotionID)}
	}
	cost, err := b.quote(p.Checkout)
	if err == nil {
		err = b.closed(p.Checkout)
	}
	if err != nil {
		return answer{err: err}
	}
	heldBy, err := b.shortage(p.Checkout)
	switch {
	case err == nil:
		return answer{order: b.accept(p.Checkout, cost), created: true}
	case b.goods[p.SKU].Overdue:
		return answer{err: err, heldBy: heldBy}
	}
	return answer{err: err}
}

var errNotApproved error = problem.Refuse("not_approved", "the campaign is not approved")

// quote prices a checkout. It refuses one that asks for something which the campaign does not offer.
func (b *placement) quote(c Checkout) (cost pricing.Cost, err error) {
	p := b.campaign
	goods, offered := b.goods[c.SKU]
	switch {
	case !p.Kind.Sells():
		return cost, problem.Refuse("not_for_sale", "the campaign has nothing to sell")
	case c.TeamID != 0 && !p.Kind.HasTeams():
		return cost, problem.Field("team_id", "means nothing for the kind %s: leave it out", p.Kind)
	case !offered:
		return cost, problem.Field("sku", "is not in campaign %d", p.ID)
	}
	return pricing.Quote(goods.Price, c.Quantity, c.ShippingAmount, c.DiscountAmount)
}

// closed says why a checkout is refused whatever has been sold, if it is.
func (b *placement) closed(c Checkout) error {
	p, team := b.campaign, b.teams[c.TeamID]
	switch {
	case p.Over(b.now):
		return problem.Refuse("ended", "the campaign has ended")
	case Upcoming(p, b.now):
		return problem.Refuse("not_started", "the campaign starts at %s", p.StartsAt)
	case !p.Approved():
		return errNotApproved
	case Paused(p):
		return problem.Refuse("paused", "the campaign is paused")
	case c.TeamID != 0 && (team == nil || team.Status != TeamForming || b.now >= team.ExpiresAt):
		return problem.Refuse("team_not_joinable", "is not a forming team of this campaign").At("team_id")
	}
	return nil
}

// shortage says what there is too little of for a checkout, if anything, and which orders hold it.
func (b *placement) shortage(c Checkout) (*holders, error) {
	p, team, goods := b.campaign, b.teams[c.TeamID], b.goods[c.SKU]
	bought, seated := c.Quantity, false
	for _, o := range b.holding[c.BuyerID] {
		bought, seated = bought+o.Quantity, seated || o.TeamID == c.TeamID
	}
	switch {
	case team != nil && seated:
		return &holders{buyerID: c.BuyerID}, problem.Refuse("already_in_team", "has a seat in this team").At("buyer_id")
	case team != nil && team.SeatsTaken >= team.Size:
		return &holders{teamID: c.TeamID}, problem.Refuse("team_full", "has no seat left").At("team_id")
	case p.LimitPerOrder > 0 && c.Quantity > p.LimitPerOrder:
		return nil, problem.Refuse("limit_exceeded", "is over the limit of %d for one order", p.LimitPerOrder).At("quantity")
	case p.LimitPerBuyer > 0 && bought > p.LimitPerBuyer:
		return &holders{buyerID: c.BuyerID}, problem.Refuse("limit_exceeded", "is over the limit of %d for one buyer", p.LimitPerBuyer).At("quantity")
	case goods.Quota > 0 && goods.Taken+b.stock[GoodsKey{p.ID, c.SKU}]+c.Quantity > goods.Quota:
		return &holders{sku: c.SKU}, problem.Refuse("sold_out", "has too few units left").At("sku")
	}
	return nil, nil
}

func (b *placement) accept(c Checkout, cost pricing.Cost) *Order {
	p := b.campaign
	o := &Order{
		OrderNo: c.OrderNo, PromotionID: p.ID, MerchantID: p.MerchantID, TeamID: c.TeamID, BuyerID: c.BuyerID,
		SKU: c.SKU, Quantity: c.Quantity, Amount: cost.Total(), Currency: p.Currency, Status: OrderUnpaid,
		ShippingAmount: c.ShippingAmount, DiscountAmount: c.DiscountAmount, PlacedShipping: c.ShippingAmount, PlacedDiscount: c.DiscountAmount,
		CreatedAt: max(b.now, p.RejectedAt+1), // which tells it from the orders that the rejection stopped
		Deadline:  b.now + instant.Time(p.PayTimeoutSeconds)*instant.Second,
		Grace:     instant.Time(p.PayGraceSeconds) * instant.Second, Metadata: c.Metadata,
	}
	if p.Kind.HasTeams() {
		b.seat(o)
	}
	o.derive(p)
	b.stock[GoodsKey{p.ID, c.SKU}] += c.Quantity
	b.numbered[o.OrderNo], b.holding[o.BuyerID] = o, append(b.holding[o.BuyerID], o)
	return o
}

// seat puts a new order in the team that it names, or in one of its own.
func (b *placement) seat(o *Order) {
	if o.TeamID == 0 {
		o.Founder, o.Leader = true, true
		return
	}
	t := b.teams[o.TeamID]
	t.SeatsTaken++
	b.touched[t.ID] = t
	if t.Deadline != 0 {
		o.Deadline = min(o.Deadline, t.Deadline)
	}
}
