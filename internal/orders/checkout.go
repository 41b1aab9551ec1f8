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

// matches reports whether the checkout asks for this order, either with its present amounts or with those that it was placed with.
func (c Checkout) matches(o *Order) bool {
	with := func(shipping, discount int64) bool {
		return c == Checkout{o.OrderNo, o.PromotionID, o.SKU, o.Quantity, o.BuyerID, c.TeamID, shipping, discount, o.Metadata}
	}
	return (with(o.PlacedShipping, o.PlacedDiscount) || with(o.ShippingAmount, o.DiscountAmount)) && (c.TeamID == o.TeamID || c.TeamID == 0 && o.Founder)
}

// queuedCheckout is a checkout in its campaign's queue, with room for its answer.
type queuedCheckout struct {
	Checkout
	by promotion.Actor
	answer
}

type answer struct {
	order   *Order
	created bool
	err     error
	// heldBy selects the orders that hold what a refused checkout needs. It is set only if some task is overdue.
	heldBy *holders
}

var errUnopened = errors.New("the campaign's start has come, and it is not open")

// Place creates an order, which reserves a seat, stock and some of the buyer's limit.
// A repeat of the checkout returns that order as it is now, with created false.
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
	r := &queuedCheckout{Checkout: checkout, by: by}
	err = s.checkouts.Join(ctx, r.PromotionID, r, func(ctx context.Context, requests []*queuedCheckout) error {
		s.serve(ctx, requests)
		return nil // each request has its own error
	})
	if err := cmp.Or(err, r.err); err != nil {
		return order, false, err
	}
	return *r.order, r.created, nil
}

// serve answers a batch of one campaign's checkouts. A refusal may be caused by orders that a late task has yet to cancel.
// So serve cancels those orders and tries the refused checkouts again, until it finds no more to cancel.
func (s *Service) serve(ctx context.Context, requests []*queuedCheckout) {
	for cleared := false; ; {
		answers, err := s.openAndPlace(ctx, requests)
		var again []*queuedCheckout
		for i, r := range requests {
			r.answer = answer{err: err}
			if err == nil {
				r.answer = answers[i]
			}
			if r.heldBy != nil && !cleared {
				again = append(again, r)
			}
		}
		if len(again) == 0 {
			return
		}
		requests = again
		found, err := s.cancelOverdue(ctx, requests)
		if err != nil {
			for _, r := range requests {
				r.err = err
			}
			return
		}
		cleared = !found
	}
}

// openAndPlace places checkouts in one transaction. If their campaign is due to open, it starts again and opens the campaign first.
func (s *Service) openAndPlace(ctx context.Context, requests []*queuedCheckout) (answers []answer, err error) {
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

// open opens a campaign whose open task is late. It must come first in a new transaction,
// because two transactions that both upgraded their share locks would deadlock.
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

// placement is a change that places a batch of one campaign's checkouts.
// Each checkout that it accepts counts against the stock, seats and limits of the later ones.
type placement struct {
	*change
	campaign *promotion.Promotion // nil if the campaign does not exist
	goods    map[string]stock     // by SKU
	numbered map[string]*Order    // the orders that already have the checkouts' numbers
	holding  map[string][]*Order  // each buyer's live orders, if the buyer joins a team or has a limit
}

// beginPlacement takes the locks that the checkouts need, and then reads what decides them.
func (s *Service) beginPlacement(tx *gorm.DB, requests []*queuedCheckout) (*placement, error) {
	id := requests[0].PromotionID
	locked, err := lockCampaigns(tx, []int64{id}, true)
	if err != nil {
		return nil, err
	}
	pl := &placement{campaign: locked[id], holding: map[string][]*Order{}}
	limited := pl.campaign != nil && pl.campaign.LimitPerBuyer > 0
	var buyers []string
	var joined []int64
	for _, r := range requests {
		if r.TeamID != 0 {
			joined = append(joined, r.TeamID)
		}
		if r.TeamID != 0 || limited {
			buyers = append(buyers, r.BuyerID)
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
	pl.change = s.newChange(tx, teams)
	if pl.campaign != nil && pl.campaign.DueToOpen(pl.now) {
		return nil, errUnopened
	}
	if pl.goods, err = s.readStock(tx, pl.now, requests); err != nil {
		return nil, err
	}
	return pl, pl.readPlaced(requests, buyers)
}

// lockBuyers stops other transactions from placing orders for these buyers in the campaign.
// A cancel needs no such lock, because a buyer's total is summed from the live orders and is not stored.
func lockBuyers(tx *gorm.DB, promotionID int64, ids []string) error {
	type buyer struct {
		PromotionID int64  `gorm:"primaryKey"`
		BuyerID     string `gorm:"primaryKey"`
	}
	rows := each(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) buyer { return buyer{promotionID, id} })
	return database.Insert(tx.Clauses(clause.OnConflict{DoNothing: true}), rows)
}

// readPlaced reads the orders that the buyers hold, and those that have the checkouts' numbers.
func (pl *placement) readPlaced(requests []*queuedCheckout, buyers []string) error {
	id := requests[0].PromotionID
	live := ordersByBuyer(pl.tx).Select("buyer_id, team_id, quantity").Where("promotion_id = ? AND status <> ?", id, OrderCancelled)
	held, err := database.ScanIn[Order](live, "buyer_id", buyers)
	if err != nil {
		return err
	}
	for _, o := range held {
		pl.holding[o.BuyerID] = append(pl.holding[o.BuyerID], o)
	}

	// The numbers are read after the stock. If a checkout has just taken the last unit, its repeat must find that order and not be sold out.
	known, err := database.ScanIn[Order](pl.tx, "order_no", each(requests, func(r *queuedCheckout) string { return r.OrderNo }))
	pl.numbered = index(known, func(o *Order) string { return o.OrderNo })
	return err
}

func (s *Service) place(tx *gorm.DB, requests []*queuedCheckout) ([]answer, error) {
	pl, err := s.beginPlacement(tx, requests)
	if err != nil {
		return nil, err
	}
	answers := make([]answer, len(requests))
	var placed []*Order
	for i, r := range requests {
		answers[i] = pl.decide(r)
		if answers[i].created {
			placed = append(placed, answers[i].order)
		}
	}
	if err := pl.openTeams(placed); err != nil {
		return nil, err
	}
	if err := database.InsertWithIDs(tx, "orders", placed, "order_no IN ?", func(o *Order) (*int64, string) { return &o.ID, o.OrderNo }); err != nil {
		return nil, racedIfTaken(err)
	}
	for i, a := range answers {
		if a.created {
			pl.added = append(pl.added, a.order.task())
			pl.log.Add(events.OrderPlaced, pl.now, requests[i].by.Origin(), a.order.subject(), a.order)
		}
	}
	return answers, pl.write()
}

// openTeams inserts a pending team for each new order that opens one, and gives the order that team's id.
func (pl *placement) openTeams(placed []*Order) error {
	founders := slices.DeleteFunc(slices.Clone(placed), func(o *Order) bool { return !o.Founder })
	teams := each(founders, func(o *Order) *Team {
		return &Team{PromotionID: o.PromotionID, MerchantID: o.MerchantID, Size: pl.campaign.TeamSize, Standing: Standing{Status: TeamPending, SeatsTaken: 1}, CreatedAt: pl.now}
	})
	// A team is committed together with its first order, so any team with no order belongs to this transaction.
	const empty = "promotion_id IN ? AND (SELECT COUNT(*) FROM orders WHERE team_id = teams.id) = 0"
	err := database.InsertWithIDs(pl.tx, "teams", teams, empty, func(t *Team) (*int64, int64) { return &t.ID, t.PromotionID })
	for i, o := range founders {
		o.TeamID = teams[i].ID
	}
	return err
}
