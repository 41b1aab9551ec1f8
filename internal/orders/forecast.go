package orders

import (
	"cmp"
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// Cancellation counts what an act cancels.
type Cancellation struct {
	Orders int64          `json:"orders" doc:"Unpaid and paid orders together."`
	Teams  int64          `json:"teams" doc:"The teams that fail, or that are cancelled before anyone has paid."`
	Sums   []CancelledSum `json:"sums" doc:"An item for each currency that the orders have."`
}

// CancelledSum is the cancelled orders of one currency. Money is in its minor units.
type CancelledSum struct {
	Currency     string `json:"currency"`
	UnpaidOrders int64  `json:"unpaid_orders"`
	UnpaidAmount int64  `json:"unpaid_amount"`
	PaidOrders   int64  `json:"paid_orders"`
	PaidAmount   int64  `json:"paid_amount" doc:"What is refunded."`
}

func (c *Cancellation) add(o *liveOrder) {
	i, found := slices.BinarySearchFunc(c.Sums, o.Currency, func(s CancelledSum, currency string) int { return cmp.Compare(s.Currency, currency) })
	if !found {
		c.Sums = slices.Insert(c.Sums, i, CancelledSum{Currency: o.Currency})
	}
	c.Orders++
	if sum := &c.Sums[i]; o.Status == OrderPaid {
		sum.PaidOrders, sum.PaidAmount = sum.PaidOrders+1, sum.PaidAmount+o.Amount
	} else {
		sum.UnpaidOrders, sum.UnpaidAmount = sum.UnpaidOrders+1, sum.UnpaidAmount+o.Amount
	}
}

// liveOrder is the part of an unpaid or paid order that a forecast needs.
type liveOrder struct {
	ID, PromotionID, TeamID, Quantity, Amount int64
	SKU, Currency                             string
	Status                                    OrderStatus
}

func selectLive(orders *gorm.DB) *gorm.DB {
	return orders.Select("id, promotion_id, team_id, quantity, amount, sku, currency, status").Where("status IN ?", liveStatuses)
}

// forecast counts what follows if some orders are cancelled, by the rules of [change.leaveAll], [change.expire] and [Service.failUncovered].
// It does not use a [change], which would take far more time and memory for 100,000 orders. It only reads.
type forecast struct {
	db        *gorm.DB
	now       instant.Time
	campaigns map[int64]*promotion.Promotion
	// spare has the spare units of the group-buys. The caller gives their first values.
	spare map[int64]int64

	teams     map[int64]*forecastTeam
	cancelled map[int64]bool
	total     Cancellation
}

// forecastTeam is a team as the forecast has left it.
type forecastTeam struct {
	*Team
	orders []*liveOrder
}

func newForecast(db *gorm.DB, now instant.Time, campaigns map[int64]*promotion.Promotion) *forecast {
	return &forecast{
		db: db, now: now, campaigns: campaigns, spare: map[int64]int64{}, teams: map[int64]*forecastTeam{}, cancelled: map[int64]bool{},
		total: Cancellation{Sums: []CancelledSum{}},
	}
}

// count adds up some orders, the teams that cannot go on without them, and the teams that are then not covered.
func (f *forecast) count(leaving []*liveOrder) error {
	if err := f.readTeams(each(leaving, func(o *liveOrder) int64 { return o.TeamID })); err != nil {
		return err
	}
	for _, o := range leaving {
		f.cancel(o)
	}
	for _, t := range f.teams {
		tooLate := f.losesLastChance(t)
		t.orders = slices.DeleteFunc(t.orders, func(o *liveOrder) bool { return f.cancelled[o.ID] })
		f.stand(t, t.Status, int64(len(t.orders)))
		leaderless := !t.OpenedByAny && !slices.ContainsFunc(t.orders, func(o *liveOrder) bool { return o.Status == OrderPaid })
		if len(t.orders) == 0 || leaderless || tooLate {
			f.fail(t)
		}
	}
	for _, p := range f.campaigns {
		if p.HasStoppedGoods && p.Kind.HasTeams() {
			if err := f.failUncovered(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// losesLastChance reports whether a team is waiting past its deadline for payments, and cannot succeed without the cancelled orders.
// A paid member who leaves that late still counts for virtual fill.
func (f *forecast) losesLastChance(t *forecastTeam) bool {
	p := f.campaigns[t.PromotionID]
	t.derive(p, f.now, nil)
	toSpare, lost := int64(len(t.orders))-p.Needed(t.Size), int64(0)
	for _, o := range t.orders {
		if f.cancelled[o.ID] && (o.Status == OrderUnpaid || p.VirtualFillMin == 0) {
			lost++
		}
	}
	return f.now >= t.ExpiresAt && toSpare >= 0 && lost > toSpare
}

func (f *forecast) failUncovered(p *promotion.Promotion) error {
	for below := int64(math.MaxInt64); f.spare[p.ID] < 0; {
		young, err := youngestTeams(f.db, p.ID, 0, below, database.Chunk)
		if err := cmp.Or(err, f.readTeams(young)); err != nil || len(young) == 0 {
			return err
		}
		for _, id := range young {
			if t := f.teams[id]; t != nil && f.spare[p.ID] < 0 && t.share(p).HeldUnits > 0 {
				f.fail(t)
			}
			below = id
		}
	}
	return nil
}

// readTeams reads those of some teams that it has not read yet, with their live orders. It leaves out any that has finished.
func (f *forecast) readTeams(ids []int64) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return id == 0 || f.teams[id] != nil })
	teams, err := database.ScanIn[Team](database.ByKey(f.db, "teams").Select("id, promotion_id, size, status, seats_taken, deadline, opened_by_any"), "id", ids)
	if err != nil {
		return err
	}
	for _, t := range teams {
		if t.unfinished() {
			f.teams[t.ID] = &forecastTeam{Team: t}
		}
	}
	members, err := database.ScanIn[liveOrder](selectLive(ordersByTeam(f.db)), "team_id", ids)
	for _, o := range members {
		if t := f.teams[o.TeamID]; t != nil {
			t.orders = append(t.orders, o)
		}
	}
	return err
}

func (f *forecast) cancel(o *liveOrder) {
	f.cancelled[o.ID] = true
	f.total.add(o)
	if !isStopped(f.campaigns[o.PromotionID], o.SKU) {
		f.spare[o.PromotionID] += o.Quantity
	}
}

func (f *forecast) fail(t *forecastTeam) {
	for _, o := range t.orders {
		f.cancel(o)
	}
	f.stand(t, TeamFailed, 0)
	f.total.Teams++
}

// stand gives a team a new status and count of seats, and has its campaign's spare units follow.
func (f *forecast) stand(t *forecastTeam, status TeamStatus, seatsTaken int64) {
	p := f.campaigns[t.PromotionID]
	before := t.share(p)
	t.Status, t.SeatsTaken = status, seatsTaken
	f.spare[p.ID] -= t.since(p, before).HeldUnits
}
