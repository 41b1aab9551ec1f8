package orders

import (
	"cmp"
	"errors"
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
	stocks   map[int64]*promotion.TeamStock
	goods    map[GoodsKey]*stock
	rivals   map[GoodsKey]*rival
	tiers    map[tierKey]*tier
	numbered map[string]*Order // the orders that already have the checkouts' numbers
	holdings map[holdingKey]*holding
	// joinedAsNew has the campaign in which each customer has joined a team as a new buyer.
	joinedAsNew map[customer]int64
	// overdue says that some order or team, in any campaign, has a task that is due and has not run.
	overdue bool
	// stopping has the group-buys in which the stop of a SKU has work left to do.
	stopping []int64

	staged []stagedOrder
	opened []*lockedTeam
	// seats has the team of each order that has been quoted, even in a dry run, since a new team gets its id only when it is inserted.
	seats map[*Order]*lockedTeam
}

// stagedOrder is a new order, as it is inserted.
type stagedOrder struct {
	*Order
	// BuyerTurn counts a buyer's orders in a campaign that has a limit for each buyer, and is nil in any other. It is unique,
	// so of two transactions that have read the same orders of a buyer, only one can add another.
	BuyerTurn *int64

	identityTurns map[string]int64 // nil if BuyerTurn is
	by            promotion.Actor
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
	pl := &placement{tiers: map[tierKey]*tier{}, holdings: map[holdingKey]*holding{}, joinedAsNew: map[customer]int64{}, seats: map[*Order]*lockedTeam{}}
	if pl.stocks, err = locked.lockTeamStock(tx); err != nil {
		return nil, err
	}
	var wanted []GoodsKey
	for _, c := range lines {
		if p := locked.campaigns[c.PromotionID]; p != nil && !locked.busy[teamStockRow.of(p.ID)] {
			wanted = append(wanted, c.goods())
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
	for _, step := range []func([]Checkout) error{pl.readBuyers, pl.readErasedLimits, pl.readNewBuyers, pl.readRivals, pl.lockTiers, pl.readNumbered, pl.readStopTasks} {
		if err := step(lines); err != nil {
			return nil, err
		}
	}
	return pl, nil
}

func (pl *placement) readNumbered(lines []Checkout) error {
	// Most numbers are new, and asking the index alone takes half the time of asking for whole rows.
	taken, err := database.FindIn[string](ordersByNumber(pl.tx).Select("order_no"), "order_no", each(lines, func(c Checkout) string { return c.OrderNo }))
	if err != nil {
		return err
	}
	known, err := database.ScanIn[Order](ordersByNumber(pl.tx), "order_no", taken)
	pl.numbered = index(known, func(o *Order) string { return o.OrderNo })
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
	if known := each(cart.lines, func(c Checkout) *Order { return pl.repeated(cart.by, c) }); !slices.Contains(known, nil) {
		r.answer.orders = known
		return r
	}
	if r.answer.stopping = pl.stoppingIn(cart); r.answer.stopping != 0 {
		return r
	}
	return pl.reserve(cart)
}

// repeated returns the order that a checkout has placed before, or nil if it has placed none.
func (pl *placement) repeated(by promotion.Actor, c Checkout) *Order {
	o, p := pl.numbered[c.OrderNo], pl.campaigns[c.PromotionID]
	if o == nil || o.PromotionID != c.PromotionID || p == nil || !by.Sees(p.MerchantID) {
		return nil
	}
	if o.derive(p); !c.matches(o, p) {
		return nil
	}
	return o
}

// line gathers what decides a checkout, after the lines before it.
func (pl *placement) line(cart *queuedCart, c Checkout) *line {
	const patience = 10 // looks at a locked team, which take about a quarter of a second
	l := &line{Checkout: c, now: pl.now, known: pl.numbered[c.OrderNo], goods: pl.goods[c.goods()], rival: pl.rivalOf(c), patient: cart.looks < patience}
	l.stock, l.buyer = pl.stocks[c.PromotionID], pl.buyerOf(c)
	if p := pl.campaigns[c.PromotionID]; p != nil && cart.by.Sees(p.MerchantID) {
		l.campaign, l.tier, l.joinedAsNew = p, pl.tiers[c.tierIn(p)], pl.earlierJoin(p.MerchantID, l.buyer)
	}
	if t := pl.teams[c.TeamID]; t != nil && t.PromotionID == c.PromotionID {
		l.team = t
	}
	return l
}

// reserve quotes a cart's lines in turn, and counts each accepted line against those after it. It then stages them all, or gives back what they took.
func (pl *placement) reserve(cart *queuedCart) (r result[cartAnswer]) {
	n := len(cart.lines)
	lines, orders, refusals := make([]*line, n), make([]*Order, n), make([]error, n)
	for i, c := range cart.lines {
		lines[i] = pl.line(cart, c)
		if orders[i], refusals[i] = lines[i].quote(); orders[i] != nil {
			pl.take(lines[i], orders[i])
		} else if errors.Is(refusals[i], errSeatLocked) { // The cart waits its turn for the stock, and then looks for a team again.
			r.busy = append(r.busy, teamStockRow.of(c.PromotionID))
		}
		if pl.overdue && !cart.nothingOverdue {
			r.answer.heldBy = append(r.answer.heldBy, lines[i].heldBy...)
		}
	}
	switch {
	case r.busy != nil:
		cart.looks++
	case r.answer.heldBy != nil:
	case slices.Contains(orders, nil):
		r.answer.refusals = refusals
	default:
		r.answer.orders, r.answer.created = orders, !cart.dryRun
	}
	if r.answer.created {
		for i, o := range orders {
			pl.stage(lines[i], o, cart.by)
		}
		return r
	}
	for i, o := range slices.Backward(orders) {
		if o != nil {
			pl.giveBack(lines[i], o)
		}
	}
	return r
}

// unstored is above every id that a request can name. A new team has an id above it until it is inserted.
const unstored = 1 << 53

// take counts a line's order against the stock, the seats and the limits that later lines see. If the order opens a team, take makes that team.
func (pl *placement) take(l *line, o *Order) {
	l.goods.Taken += o.Quantity
	for _, h := range l.buyer {
		if h.live = append(h.live, o); pl.joinsAsNew(o) {
			pl.joinedAsNew[customer{o.MerchantID, h.Name}] = o.PromotionID
		}
	}
	if o.Founder {
		t := &Team{ID: unstored + int64(len(pl.opened)), PromotionID: o.PromotionID, MerchantID: o.MerchantID, Size: o.TeamSize, OpenedByAny: o.AnyTeam, CreatedAt: pl.now}
		l.team = &lockedTeam{Team: t, scope: newScope(l.campaign)}
		pl.opened = append(pl.opened, l.team)
		if t.derive(l.campaign, pl.now, nil); o.AnyTeam {
			l.tier.teams = append(l.tier.teams, l.team)
		}
	}
	if l.team != nil {
		o.TeamID, pl.seats[o] = l.team.ID, l.team
		l.seat(o.Quantity, Standing{Status: cmp.Or(l.team.Status, TeamPending), SeatsTaken: l.team.SeatsTaken + 1})
	}
}

// giveBack undoes the latest [placement.take].
func (pl *placement) giveBack(l *line, o *Order) {
	l.goods.Taken -= o.Quantity
	for _, h := range l.buyer {
		if h.live = h.live[:len(h.live)-1]; pl.joinsAsNew(o) {
			delete(pl.joinedAsNew, customer{o.MerchantID, h.Name})
		}
	}
	if o.Founder {
		l.seat(-o.Quantity, Standing{}) // With no status, the team is not vacant.
		l.team.ID, pl.opened = 0, pl.opened[:len(pl.opened)-1]
	} else if l.team != nil {
		l.seat(-o.Quantity, Standing{Status: l.team.Status, SeatsTaken: l.team.SeatsTaken - 1})
	}
}

// seat gives the line's team a new status and count of seats, and has the campaign's stock follow.
func (l *line) seat(units int64, to Standing) {
	before := l.team.share(l.campaign)
	l.team.Status, l.team.SeatsTaken = to.Status, to.SeatsTaken
	l.stock.Add(l.team.since(l.campaign, before))
	l.stock.UnitsLeft -= units
}

func (pl *placement) stage(l *line, o *Order, by promotion.Actor) {
	staged := stagedOrder{Order: o, by: by}
	if l.campaign.LimitPerBuyer > 0 {
		staged.BuyerTurn, staged.identityTurns = l.buyer.takeTurns()
	}
	if l.team != nil && l.team.ID < unstored {
		pl.touched[l.team.ID] = l.team
	}
	pl.stock[l.goods.key()] += o.Quantity
	pl.staged, pl.numbered[o.OrderNo] = append(pl.staged, staged), o
}

// write inserts the new teams and the staged orders, which gives them their ids, and then writes the rest of the change.
func (pl *placement) write() error {
	// No other transaction can add a team to these campaigns, because this one has locked their stock.
	teams := each(pl.opened, func(t *lockedTeam) *Team { t.ID = 0; return t.Team })
	if err := database.InsertWithIDs(pl.tx, "teams", teams, "promotion_id IN ?", func(t *Team) (*int64, int64) { return &t.ID, t.PromotionID }); err != nil {
		return err
	}
	for _, t := range pl.opened {
		pl.teams[t.ID] = t
	}
	for o, t := range pl.seats {
		o.TeamID = t.ID
	}
	placed := each(pl.staged, func(o stagedOrder) *Order { return o.Order })
	pl.planTimeouts(placed)
	if err := database.InsertWithIDs(pl.tx, "orders", pl.staged, "order_no IN ?", func(o stagedOrder) (*int64, string) { return &o.ID, o.OrderNo }); err != nil {
		return racedIfTaken(err)
	}
	if err := pl.addIdentities(); err != nil {
		return err
	}
	if err := pl.addNewBuyers(placed); err != nil {
		return err
	}
	sellouts, err := pl.storeSellouts()
	if err != nil {
		return err
	}
	for _, o := range pl.staged {
		pl.log.Add(events.OrderPlaced, pl.now, o.by.Origin(), o.subject(), o.Order)
		if s := sellouts[o.Order]; s != nil {
			pl.log.Add(events.GoodsSoldOut, pl.now, o.by.Origin(), s.subject(), s)
		}
	}
	if err := pl.change.write(); !errors.Is(err, trigger.ErrExists) {
		return err
	}
	return errRaced // Another transaction has drawn the same key for a timeout task.
}
