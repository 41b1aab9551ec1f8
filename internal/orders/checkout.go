package orders

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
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

// asked reports whether an order is what the checkout asks for, or was when it was placed.
func (c Checkout) asked(o *Order) bool {
	with := func(shipping, discount int64) bool {
		return c == Checkout{o.OrderNo, o.PromotionID, o.SKU, o.Quantity, o.BuyerID, c.TeamID, shipping, discount, o.Metadata}
	}
	return (with(o.PlacedShipping, o.PlacedDiscount) || with(o.ShippingAmount, o.DiscountAmount)) && (c.TeamID == o.TeamID || c.TeamID == 0 && o.Founder)
}

// queuedCheckout is a checkout on its way through a queue.
type queuedCheckout struct {
	Checkout
	by promotion.Actor
	answer
}

type answer struct {
	order   *Order
	created bool
	err     error
	// heldBy is set on a refusal that other orders cause, while some deadlines are overdue.
	heldBy *holders
}

var errUnopened = errors.New("the campaign's start has come, and it is not open")

// Place reserves a seat, the stock and the buyer's limit for a new order. The
// same checkout again gets that order as it is now, and is not created.
func (s *Service) Place(ctx context.Context, by promotion.Actor, checkout Checkout) (order Order, created bool, err error) {
	var causes problem.List
	causes.Required("order_no", checkout.OrderNo, maxID)
	causes.Required("sku", checkout.SKU, maxID)
	causes.Required("buyer_id", checkout.BuyerID, maxID)
	causes.Range("quantity", checkout.Quantity, 1, maxQuantity)
	causes.Add(Amounts{&checkout.ShippingAmount, &checkout.DiscountAmount}.check()...)
	causes.Add(metadata.Check("metadata", checkout.Metadata)...)
	if causes != nil {
		return order, false, causes
	}
	p := &queuedCheckout{Checkout: checkout, by: by}
	err = s.checkouts.Join(ctx, p.PromotionID, p, func(ctx context.Context, requests []*queuedCheckout) error {
		s.serve(ctx, requests)
		return nil // each has an answer of its own
	})
	if err := cmp.Or(err, p.err); err != nil {
		return order, false, err
	}
	return *p.order, p.created, nil
}

// serve answers one campaign's checkouts. Those that overdue orders may have
// shut out are tried again, until no such order is left.
func (s *Service) serve(ctx context.Context, requests []*queuedCheckout) {
	for cleared := false; len(requests) > 0; {
		answers, err := s.answer(ctx, requests)
		var again []*queuedCheckout
		for i, p := range requests {
			p.answer = answer{err: err}
			if err == nil {
				p.answer = answers[i]
			}
			if p.heldBy != nil && !cleared {
				again = append(again, p)
			}
		}
		requests = again
		found, err := s.cancelOverdue(ctx, requests)
		if err != nil {
			for _, p := range requests {
				p.err = err
			}
			return
		}
		cleared = !found
	}
}

// answer places checkouts in one transaction, which opens their campaign first if that is due.
func (s *Service) answer(ctx context.Context, requests []*queuedCheckout) (answers []answer, err error) {
	for unopened := false; ; unopened = true {
		err = s.write(ctx, func(tx *gorm.DB) (err error) {
			if unopened {
				err = s.open(tx, requests[0].PromotionID)
			}
			if err == nil {
				answers, err = s.place(tx, requests)
			}
			return err
		})
		if !errors.Is(err, errUnopened) {
			return answers, err
		}
	}
}

// open does for an order what the campaign's open task is about to. It comes first in
// a new transaction, since two orders that upgraded their share locks would deadlock.
func (s *Service) open(tx *gorm.DB, id int64) error {
	found, err := database.ScanIn[promotion.Promotion](database.Exclusive.Rows(tx, "promotions"), "id", []int64{id})
	if err == nil {
		err = s.promotions.CatchUp(tx, found...)
	}
	if now := s.now(); err == nil && found != nil && found[0].DueToOpen(now) {
		return s.promotions.OpenNow(tx, now, promotion.Step{Promotion: found[0], Origin: events.Origin{Actor: events.System}})
	}
	return err
}

// placement is all that one campaign's checkouts are decided against. Each that it
// accepts counts against the next.
type placement struct {
	*change
	campaign *promotion.Promotion // nil if there is none
	goods    map[string]stock
	numbered map[string]*Order
	holding  map[string][]*Order // the buyers' live orders, where a rule needs them
}

// beginPlacement takes the locks that the checkouts need, and reads under them.
func (s *Service) beginPlacement(tx *gorm.DB, requests []*queuedCheckout) (*placement, error) {
	id := requests[0].PromotionID
	locked, err := lockCampaigns(tx, []int64{id}, true)
	if err != nil {
		return nil, err
	}
	b := &placement{campaign: locked[id], holding: map[string][]*Order{}}
	limited := b.campaign != nil && b.campaign.LimitPerBuyer > 0
	var buyers []string
	var joined []int64
	for _, p := range requests {
		if p.TeamID != 0 {
			joined = append(joined, p.TeamID)
		}
		if p.TeamID != 0 || limited {
			buyers = append(buyers, p.BuyerID)
		}
	}
	if limited {
		if err := lockBuyers(tx, id, buyers); err != nil {
			return nil, err
		}
	}
	refs, err := teamRefs(tx, joined) // so that another campaign's team is not locked
	if err != nil {
		return nil, err
	}
	teams, err := lockWithin(tx, locked, refs, true)
	if err != nil {
		return nil, err
	}
	b.change = s.newChange(tx, teams)
	if b.campaign != nil && b.campaign.DueToOpen(b.now) {
		return nil, errUnopened
	}
	if b.goods, err = s.readStock(tx, b.now, requests); err != nil {
		return nil, err
	}
	return b, b.readPlaced(requests, buyers)
}

// lockBuyers gives the transaction the sole right to raise the buyers' counts.
// A count is the sum of live orders, so a cancel lowers it without this lock.
func lockBuyers(tx *gorm.DB, promotionID int64, ids []string) error {
	type buyer struct {
		PromotionID int64  `gorm:"primaryKey"`
		BuyerID     string `gorm:"primaryKey"`
	}
	rows := each(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) buyer { return buyer{promotionID, id} })
	return database.Insert(tx.Clauses(clause.OnConflict{DoNothing: true}), rows)
}

// readPlaced reads the orders that the buyers hold, and those that have the checkouts' numbers.
func (b *placement) readPlaced(requests []*queuedCheckout, buyers []string) error {
	id := requests[0].PromotionID
	live := ordersByBuyer(b.tx).Select("buyer_id, team_id, quantity").Where("promotion_id = ? AND status <> ?", id, OrderCancelled)
	held, err := database.ScanIn[Order](live, "buyer_id", buyers)
	if err != nil {
		return err
	}
	for _, o := range held {
		b.holding[o.BuyerID] = append(b.holding[o.BuyerID], o)
	}

	// These come last: a repeat whose twin has just taken the last unit must find the twin.
	known, err := database.ScanIn[Order](b.tx, "order_no", each(requests, func(p *queuedCheckout) string { return p.OrderNo }))
	b.numbered = index(known, func(o *Order) string { return o.OrderNo })
	return err
}

func (s *Service) place(tx *gorm.DB, requests []*queuedCheckout) ([]answer, error) {
	b, err := s.beginPlacement(tx, requests)
	if err != nil {
		return nil, err
	}
	answers := make([]answer, len(requests))
	var placed []*Order
	for i, p := range requests {
		answers[i] = b.decide(p)
		if answers[i].created {
			placed = append(placed, answers[i].order)
		}
	}
	if err := b.openTeams(placed); err != nil {
		return nil, err
	}
	if err := database.InsertWithIDs(tx, "orders", placed, "order_no IN ?", func(o *Order) (*int64, string) { return &o.ID, o.OrderNo }); err != nil {
		return nil, racedIfTaken(err)
	}
	for i, a := range answers {
		if a.created {
			b.added = append(b.added, a.order.task())
			b.log.Add(events.OrderPlaced, b.now, requests[i].by.Origin(), a.order.subject(), a.order)
		}
	}
	return answers, b.write()
}

// openTeams inserts a pending team for each new order that opens one, and gives the order that team's id.
func (b *placement) openTeams(placed []*Order) error {
	founders := slices.DeleteFunc(slices.Clone(placed), func(o *Order) bool { return !o.Founder })
	teams := each(founders, func(o *Order) *Team {
		return &Team{PromotionID: o.PromotionID, MerchantID: o.MerchantID, Size: b.campaign.TeamSize, Standing: Standing{Status: TeamPending, SeatsTaken: 1}, CreatedAt: b.now}
	})
	// A team is committed together with its first order, so any team with no order belongs to this transaction.
	const empty = "promotion_id IN ? AND (SELECT COUNT(*) FROM orders WHERE team_id = teams.id) = 0"
	err := database.InsertWithIDs(b.tx, "teams", teams, empty, func(t *Team) (*int64, int64) { return &t.ID, t.PromotionID })
	for i, o := range founders {
		o.TeamID = teams[i].ID
	}
	return err
}
