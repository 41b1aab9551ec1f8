package orders

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// placement is a change that places a batch of carts, of any campaigns. It has four steps: load what decides them, quote each
// line in memory, stage the accepted carts, and write. The number of statements does not depend on the number of carts.
type placement struct {
	*change
	goods    map[GoodsKey]*stock
	numbered map[string]*Order // the orders that already have the checkouts' numbers
	buyers   map[database.Pair]*buyer
	// overdue says that some order or team, in any campaign, has a task that is due and has not run.
	overdue bool

	staged []stagedOrder
}

// buyer is what one buyer has in one campaign. It is loaded only if the buyer joins a team or has a limit.
type buyer struct {
	live     []*Order
	lastTurn int64
}

// stagedOrder is a new order, as it is inserted.
type stagedOrder struct {
	*Order
	// BuyerTurn counts a buyer's orders in a campaign that has a limit for each buyer, and is nil in any other. It is unique,
	// so of two transactions that have read the same orders of a buyer, only one can add another.
	BuyerTurn *int64

	by promotion.Actor
}

func (stagedOrder) TableName() string { return "orders" }

func (s *Service) placeAll(tx *gorm.DB, carts []*queuedCart) ([]result[cartAnswer], error) {
	var lines []Checkout
	for _, cart := range carts {
		lines = append(lines, cart.lines...)
	}
	pl, err := s.load(tx, lines)
	if err != nil {
		return nil, err
	}
	results := each(carts, pl.decide)
	return results, pl.write()
}

// load takes the locks that the checkouts need, and then reads what decides them.
func (s *Service) load(tx *gorm.DB, lines []Checkout) (*placement, error) {
	locked, err := lockTeams(tx, each(lines, func(c Checkout) ref { return ref{PromotionID: c.PromotionID, TeamID: c.TeamID} }), false)
	if err != nil {
		return nil, err
	}
	var wanted []GoodsKey
	pl := &placement{buyers: map[database.Pair]*buyer{}}
	for _, c := range lines {
		if p := locked.campaigns[c.PromotionID]; p != nil {
			wanted = append(wanted, c.goods())
			if c.TeamID != 0 || p.LimitPerBuyer > 0 {
				pl.buyers[database.Pair{ID: p.ID, Name: c.BuyerID}] = new(buyer)
			}
		}
	}
	if pl.goods, err = locked.lockStock(tx, wanted); err != nil {
		return nil, err
	}
	pl.change = s.newChange(tx, locked)
	// This comes before the buyers' orders are read. If a task cancels one of them between the two reads, the second read shows that.
	if pl.overdue, err = s.anyOverdue(tx, pl.now); err != nil {
		return nil, err
	}
	if err := pl.readBuyers(); err != nil {
		return nil, err
	}
	// Most numbers are new, and asking the index alone takes half the time of asking for whole rows.
	taken, err := database.FindIn[string](ordersByNumber(tx).Select("order_no"), "order_no", each(lines, func(c Checkout) string { return c.OrderNo }))
	if err != nil {
		return nil, err
	}
	known, err := database.ScanIn[Order](ordersByNumber(tx), "order_no", taken)
	pl.numbered = index(known, func(o *Order) string { return o.OrderNo })
	return pl, err
}

func (pl *placement) readBuyers() error {
	type turn struct {
		Order
		BuyerTurn int64
	}
	q := ordersByBuyer(pl.tx).Select("promotion_id, buyer_id, team_id, quantity, status, COALESCE(buyer_turn, 0) AS buyer_turn")
	found, err := database.ScanPairs[turn](q, "promotion_id = ? AND buyer_id = ?", slices.Collect(maps.Keys(pl.buyers)))
	for _, o := range found {
		b := pl.buyers[database.Pair{ID: o.PromotionID, Name: o.BuyerID}]
		if b.lastTurn = max(b.lastTurn, o.BuyerTurn); o.Status != OrderCancelled {
			b.live = append(b.live, &o.Order)
		}
	}
	return err
}

// decide answers a cart, unless it must wait for some rows or for its campaigns to be opened.
func (pl *placement) decide(cart *queuedCart) (r result[cartAnswer]) {
	for _, c := range cart.lines {
		r.busy = append(r.busy, pl.busy.among(c.rows()...)...)
		if p := pl.campaigns[c.PromotionID]; p != nil && p.DueToOpen(pl.now) {
			r.answer.unopened = append(r.answer.unopened, p.ID)
		}
	}
	if r.busy != nil || r.answer.unopened != nil {
		return r
	}
	lines := each(cart.lines, func(c Checkout) line { return pl.line(cart.by, c) })
	if !slices.ContainsFunc(lines, func(l line) bool { return !l.repeats() }) {
		r.answer.orders = each(lines, func(l line) *Order { l.known.derive(l.campaign); return l.known })
		return r
	}
	r.answer = pl.reserve(cart, lines)
	return r
}

// line gathers what decides a checkout.
func (pl *placement) line(by promotion.Actor, c Checkout) line {
	l := line{Checkout: c, now: pl.now, known: pl.numbered[c.OrderNo], goods: pl.goods[c.goods()]}
	if p := pl.campaigns[c.PromotionID]; p != nil && by.Sees(p.MerchantID) {
		l.campaign = p
	}
	if t := pl.teams[c.TeamID]; t != nil && t.PromotionID == c.PromotionID {
		l.team = t
	}
	l.buyer = cmp.Or(pl.buyers[database.Pair{ID: c.PromotionID, Name: c.BuyerID}], new(buyer))
	return l
}

// reserve quotes a cart's lines in turn, and counts each accepted line against those after it. It then stages them all, or gives back what they took.
func (pl *placement) reserve(cart *queuedCart, lines []line) (a cartAnswer) {
	orders, refusals := make([]*Order, len(lines)), make([]error, len(lines))
	for i, l := range lines {
		var heldBy *holders
		if orders[i], heldBy, refusals[i] = l.quote(); orders[i] != nil {
			l.take(orders[i])
		} else if heldBy != nil && pl.overdue {
			a.heldBy = append(a.heldBy, *heldBy)
		}
	}
	if slices.Contains(orders, nil) {
		a.refusals = refusals
	} else {
		a.orders, a.created = orders, !cart.dryRun
	}
	for i, o := range orders {
		if a.created {
			pl.stage(lines[i], o, cart.by)
		} else if o != nil {
			lines[i].giveBack(o)
		}
	}
	return a
}

func (pl *placement) stage(l line, o *Order, by promotion.Actor) {
	staged := stagedOrder{Order: o, by: by}
	if l.campaign.LimitPerBuyer > 0 {
		l.buyer.lastTurn++
		staged.BuyerTurn = new(l.buyer.lastTurn)
	}
	if l.team != nil {
		pl.touched[l.team.ID] = l.team
	}
	pl.stock[l.goods.GoodsKey] += o.Quantity
	pl.staged, pl.numbered[o.OrderNo] = append(pl.staged, staged), o
}

// write inserts the staged orders and their new teams, which gives them their ids, and then writes the rest of the change.
func (pl *placement) write() error {
	placed := each(pl.staged, func(o stagedOrder) *Order { return o.Order })
	if err := pl.openTeams(placed); err != nil {
		return err
	}
	pl.planTimeouts(placed)
	if err := database.InsertWithIDs(pl.tx, "orders", pl.staged, "order_no IN ?", func(o stagedOrder) (*int64, string) { return &o.ID, o.OrderNo }); err != nil {
		return racedIfTaken(err)
	}
	for _, o := range pl.staged {
		pl.log.Add(events.OrderPlaced, pl.now, o.by.Origin(), o.subject(), o.Order)
	}
	if err := pl.change.write(); !errors.Is(err, trigger.ErrExists) {
		return err
	}
	return errRaced // Another transaction has drawn the same key for a timeout task.
}

// openTeams inserts a pending team for each new order that opens one, and gives the order that team's id.
func (pl *placement) openTeams(placed []*Order) error {
	founders := slices.DeleteFunc(slices.Clone(placed), func(o *Order) bool { return !o.Founder })
	teams := each(founders, func(o *Order) *Team {
		size := pl.campaigns[o.PromotionID].TeamSize
		return &Team{PromotionID: o.PromotionID, MerchantID: o.MerchantID, Size: size, Standing: Standing{Status: TeamPending, SeatsTaken: 1}, CreatedAt: pl.now}
	})
	// A team is committed together with its first order, so any team with no order belongs to this transaction.
	const empty = "promotion_id IN ? AND (SELECT COUNT(*) FROM orders WHERE team_id = teams.id) = 0"
	err := database.InsertWithIDs(pl.tx, "teams", teams, empty, func(t *Team) (*int64, int64) { return &t.ID, t.PromotionID })
	for i, o := range founders {
		o.TeamID = teams[i].ID
	}
	return err
}
