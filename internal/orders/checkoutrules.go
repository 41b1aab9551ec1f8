package orders

import (
	"cmp"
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
	stock    *promotion.TeamStock
	rival    *rival
	buyer    buyer
	// joinedAsNew is set if one of the buyer's names has joined a team of this merchant as a new buyer.
	joinedAsNew *holdingKey

	team *lockedTeam // the team that the order joins, if its campaign has it
	tier *tier       // nil unless the checkout asks for any team
	// patient says that the checkout would still rather wait for a locked team than open another.
	patient bool

	// heldBy selects the orders that have caused a refusal, or a worse answer. The answer may change if one of them is overdue.
	heldBy []holders
}

// quote returns the new order, or refuses the checkout. The order gets its id only when it is inserted.
func (l *line) quote() (*Order, error) {
	cost, err := l.price()
	if err != nil {
		return nil, err
	}
	for _, check := range []func(*line) error{(*line).checkOpen, (*line).checkSeat, (*line).checkLimits, (*line).checkUnits} {
		if err := check(l); err != nil {
			return nil, err
		}
	}
	return l.order(cost), nil
}

// refuse returns a refusal of a field, and notes which orders are in the way.
func (l *line) refuse(heldBy holders, field string, cause problem.Cause) error {
	l.noteHolders(heldBy)
	return cause.At(field)
}

// refuseName refuses a checkout because of what one of its buyer's names has.
func (l *line) refuseName(key holdingKey, cause problem.Cause) error {
	return l.refuse(key.holders(), key.field(), cause)
}

func (l *line) noteHolders(h holders) {
	h.promotionID = cmp.Or(h.promotionID, l.PromotionID)
	l.heldBy = append(l.heldBy, h)
}

var errNotApproved error = problem.Refuse("not_approved", "the campaign is not approved")

// price refuses a checkout that asks for something which the campaign does not offer.
func (l *line) price() (cost pricing.Cost, err error) {
	p := l.campaign
	switch {
	case l.known != nil:
		return cost, problem.Refuse("order_no_taken", "belongs to another order").At("order_no")
	case p == nil:
		return cost, problem.NotFound("there is no campaign %d", l.PromotionID)
	case !p.Kind.Sells():
		return cost, problem.Refuse("not_for_sale", "the campaign has nothing to sell")
	case l.teamField() != "" && !p.Kind.HasTeams():
		return cost, problem.Field(l.teamField(), "means nothing for the kind %s: leave it out", p.Kind)
	case l.goods == nil:
		return cost, problem.Field("sku", "is not in campaign %d", p.ID)
	case l.team != nil && l.TeamSize != 0 && l.TeamSize != l.team.Size:
		return cost, problem.Field("team_size", "must be the team's size of %d, or be left out", l.team.Size)
	}
	tiers := l.goods.AllTiers(p.TeamSize)
	i := slices.IndexFunc(tiers, func(t pricing.Tier) bool { return t.TeamSize == l.size() })
	if i < 0 {
		return cost, problem.Field("team_size", "must be one of %v", each(tiers, func(t pricing.Tier) int64 { return t.TeamSize }))
	}
	leads := tiers[i].LeaderPrice != nil && l.TeamID == 0 && l.Join != AnyTeam
	if h := l.buyer.withLeaderPrice(); leads && h != nil {
		leads = false
		l.noteHolders(h.holders())
	}
	return tiers[i].Quote(l.Quantity, leads, l.ShippingAmount, l.DiscountAmount)
}

// size returns the size of the order's team, or 0 if it has no team.
func (l *line) size() int64 {
	if l.team != nil {
		return l.team.Size
	}
	return l.tierIn(l.campaign).size
}

// checkOpen refuses a checkout if its campaign takes no orders now.
func (l *line) checkOpen() error {
	switch p := l.campaign; {
	case p.Over(l.now):
		return problem.Refuse("ended", "the campaign has ended")
	case isStopped(p, l.SKU):
		return promotion.StoppedSKU().At("sku")
	case Upcoming(p, l.now):
		return problem.Refuse("not_started", "the campaign starts at %s", p.StartsAt)
	case !p.Approved():
		return errNotApproved
	case Paused(p):
		return problem.Refuse("paused", "the campaign is paused")
	case l.TeamID == 0 && l.Join != AnyTeam:
		return l.checkRank()
	}
	return nil
}

// checkRank refuses an order that joins no team, while a platform sale sells the SKU.
func (l *line) checkRank() error {
	if l.rival == nil {
		return nil
	} else if heldBy, out := l.rival.soldOut(); out {
		l.noteHolders(heldBy)
		return nil
	}
	return problem.Refuse("outranked", "is on sale in campaign %d of a platform sale, which comes first", l.rival.RivalID).At("sku")
}

// checkSeat refuses a checkout that may not join the team that it names.
func (l *line) checkSeat() error {
	switch t := l.team; {
	case l.TeamID == 0:
		return nil
	case t == nil || t.Status != TeamForming || l.now >= t.ExpiresAt:
		return problem.Refuse("team_not_joinable", "is not a forming team of this campaign").At("team_id")
	case l.buyer.seatedIn(t) != nil:
		return l.refuseName(l.buyer.seatedIn(t).holdingKey, problem.Refuse("already_in_team", "has a seat in this team"))
	case t.SeatsTaken >= t.Size:
		return l.refuse(holders{teamID: t.ID}, "team_id", problem.Refuse("team_full", "has no seat left"))
	}
	return l.checkNewBuyer()
}

// checkNewBuyer refuses a joiner who must be a new buyer, and is not.
func (l *line) checkNewBuyer() error {
	switch {
	case !l.campaign.NewBuyersOnly:
	case !l.NewBuyer:
		return problem.Refuse("not_new_buyer", "must be true, because only new buyers can join this campaign's teams").At("new_buyer")
	case l.joinedAsNew != nil:
		return l.refuseName(*l.joinedAsNew, problem.Refuse("not_new_buyer", "has already joined one of this merchant's teams as a new buyer"))
	}
	return nil
}

func (l *line) checkLimits() error {
	p := l.campaign
	switch over := l.buyer.withMoreThan(p.LimitPerBuyer - l.Quantity); {
	case p.LimitPerOrder > 0 && l.Quantity > p.LimitPerOrder:
		return problem.Refuse("limit_exceeded", "is over the limit of %d for one order", p.LimitPerOrder).At("quantity")
	case p.LimitPerBuyer == 0 || over == nil:
		return nil
	case over.Identity != "":
		return l.refuse(over.holders(), "quantity", problem.Refuse("limit_exceeded", "is over the limit of %d for one identity", p.LimitPerBuyer))
	default:
		return l.refuse(over.holders(), "quantity", problem.Refuse("limit_exceeded", "is over the limit of %d for one buyer", p.LimitPerBuyer))
	}
}

func soldOut() problem.Cause { return problem.Refuse("sold_out", "has too few units left") }

// checkUnits refuses a checkout for lack of stock. It first chooses the team of one that asks for any.
func (l *line) checkUnits() error {
	if !l.goods.has(l.Quantity) {
		return l.refuse(holders{sku: l.SKU}, "sku", soldOut())
	}
	if l.Join == AnyTeam {
		if err := l.chooseTeam(); err != nil {
			return err
		}
	}
	switch {
	case !l.campaign.Kind.HasTeams():
	case l.team == nil:
		return l.checkOpening()
	case !l.team.covers(l.campaign, l.stock, l.Quantity):
		return l.refuse(holders{}, "sku", soldOut())
	}
	return nil
}

// checkOpening refuses a checkout that may not open a team.
func (l *line) checkOpening() error {
	if err := l.checkRank(); err != nil {
		return err
	}
	switch unpaid := l.buyer.withUnpaidTeam(); {
	case unpaid != nil:
		return l.refuseName(unpaid.holdingKey, problem.Refuse("limit_exceeded", "has already opened a team in this campaign, and has not paid for it"))
	case CanOpen(l.stock.Spare(), l.Quantity, l.campaign.Needed(l.size())):
		return nil
	case l.stock.FreeSeats > 0:
		return l.refuse(holders{}, "sku", problem.Refuse("join_only", "has too few units left for a new team, but some team has a free seat"))
	}
	return l.refuse(holders{}, "sku", soldOut())
}

// order makes the order. In a group-buy, an order that has no team to join is marked to open one.
func (l *line) order(cost pricing.Cost) *Order {
	p := l.campaign
	o := &Order{
		OrderNo: l.OrderNo, PromotionID: p.ID, MerchantID: p.MerchantID, TeamSize: l.size(), AnyTeam: l.Join == AnyTeam, BuyerID: l.BuyerID,
		SKU: l.SKU, Quantity: l.Quantity, LeaderDiscount: cost.LeaderDiscount, Amount: cost.Total(), Currency: p.Currency, Status: OrderUnpaid,
		ShippingAmount: l.ShippingAmount, DiscountAmount: l.DiscountAmount, PlacedShipping: l.ShippingAmount, PlacedDiscount: l.DiscountAmount,
		PlatformDiscount: l.PlatformDiscount, PlacedPlatformDiscount: l.PlatformDiscount,
		CreatedAt: max(l.now, p.RejectedAt+1), // later than the last rejection, so that the rejection does not stop it
		Deadline:  l.now + instant.Time(p.PayTimeoutSeconds)*instant.Second,
		Grace:     instant.Time(p.PayGraceSeconds) * instant.Second, Metadata: l.Metadata, StoredIdentities: l.Identities.stored(),
	}
	if l.team == nil {
		o.Founder = p.Kind.HasTeams()
		o.Leader = o.Founder && !o.AnyTeam
	} else if l.team.Deadline != 0 {
		o.Deadline = min(o.Deadline, l.team.Deadline)
	}
	o.derive(p)
	return o
}
