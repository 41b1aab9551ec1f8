package orders

import (
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/pricing"
	"github.com/pintuan/pintuan/internal/problem"
)

// decide accepts or refuses a checkout. A new order gets its id, and the id of a new team, only when it is inserted.
func (pl *placement) decide(r *queuedCheckout) answer {
	known, exists := pl.numbered[r.OrderNo], pl.campaign != nil && r.by.Sees(pl.campaign.MerchantID)
	switch {
	case known != nil && exists && r.matches(known):
		known.derive(pl.campaign)
		return answer{order: known}
	case known != nil:
		return answer{err: problem.Refuse("order_no_taken", "belongs to another order").At("order_no")}
	case !exists:
		return answer{err: problem.NotFound("there is no campaign %d", r.PromotionID)}
	}
	cost, err := pl.quote(r.Checkout)
	if err == nil {
		err = pl.checkOpen(r.Checkout)
	}
	if err != nil {
		return answer{err: err}
	}
	heldBy, err := pl.shortage(r.Checkout)
	switch {
	case err == nil:
		return answer{order: pl.accept(r.Checkout, cost), created: true}
	case pl.goods[r.SKU].Overdue:
		return answer{err: err, heldBy: heldBy}
	}
	return answer{err: err}
}

var errNotApproved error = problem.Refuse("not_approved", "the campaign is not approved")

// quote prices a checkout. It refuses one that asks for something which the campaign does not offer.
func (pl *placement) quote(c Checkout) (cost pricing.Cost, err error) {
	p := pl.campaign
	goods, offered := pl.goods[c.SKU]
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

// checkOpen refuses a checkout if its campaign or its team takes no orders now.
func (pl *placement) checkOpen(c Checkout) error {
	p, team := pl.campaign, pl.teams[c.TeamID]
	switch {
	case p.Over(pl.now):
		return problem.Refuse("ended", "the campaign has ended")
	case Upcoming(p, pl.now):
		return problem.Refuse("not_started", "the campaign starts at %s", p.StartsAt)
	case !p.Approved():
		return errNotApproved
	case Paused(p):
		return problem.Refuse("paused", "the campaign is paused")
	case c.TeamID != 0 && (team == nil || team.Status != TeamForming || pl.now >= team.ExpiresAt):
		return problem.Refuse("team_not_joinable", "is not a forming team of this campaign").At("team_id")
	}
	return nil
}

// shortage refuses a checkout for lack of a seat or of stock, or for going over a limit. It also returns which orders are in the way.
func (pl *placement) shortage(c Checkout) (*holders, error) {
	p, team, goods := pl.campaign, pl.teams[c.TeamID], pl.goods[c.SKU]
	bought, seated := c.Quantity, false
	for _, o := range pl.holding[c.BuyerID] {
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
	case goods.Quota > 0 && goods.Taken+pl.stock[GoodsKey{p.ID, c.SKU}]+c.Quantity > goods.Quota:
		return &holders{sku: c.SKU}, problem.Refuse("sold_out", "has too few units left").At("sku")
	}
	return nil, nil
}

func (pl *placement) accept(c Checkout, cost pricing.Cost) *Order {
	p := pl.campaign
	o := &Order{
		OrderNo: c.OrderNo, PromotionID: p.ID, MerchantID: p.MerchantID, TeamID: c.TeamID, BuyerID: c.BuyerID,
		SKU: c.SKU, Quantity: c.Quantity, Amount: cost.Total(), Currency: p.Currency, Status: OrderUnpaid,
		ShippingAmount: c.ShippingAmount, DiscountAmount: c.DiscountAmount, PlacedShipping: c.ShippingAmount, PlacedDiscount: c.DiscountAmount,
		CreatedAt: max(pl.now, p.RejectedAt+1), // later than the last rejection, so that the rejection does not stop it
		Deadline:  pl.now + instant.Time(p.PayTimeoutSeconds)*instant.Second,
		Grace:     instant.Time(p.PayGraceSeconds) * instant.Second, Metadata: c.Metadata,
	}
	if p.Kind.HasTeams() {
		pl.seat(o)
	}
	o.derive(p)
	pl.stock[GoodsKey{p.ID, c.SKU}] += c.Quantity
	pl.numbered[o.OrderNo], pl.holding[o.BuyerID] = o, append(pl.holding[o.BuyerID], o)
	return o
}

// seat gives a new order a seat in the team that it names. If it names none, the order is marked to open a team.
func (pl *placement) seat(o *Order) {
	if o.TeamID == 0 {
		o.Founder, o.Leader = true, true
		return
	}
	t := pl.teams[o.TeamID]
	t.SeatsTaken++
	pl.touched[t.ID] = t
	if t.Deadline != 0 {
		o.Deadline = min(o.Deadline, t.Deadline)
	}
}
