package orders

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/nodes"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// change is the working state of one transaction: what it has locked, and what it has yet to write.
type change struct {
	tx    *gorm.DB
	tasks *trigger.TimeTrigger
	node  *nodes.Node
	now   instant.Time // read after locking

	locks
	orders  map[int64]*lockedOrder // the only copy of each order that has been read
	delays  delays
	reviews map[int64][]events.Event // each campaign's approvals and rejections, oldest first

	touched  map[int64]*lockedTeam
	changed  map[int64]*lockedOrder // paid, confirmed, cancelled, or made the leader
	payments []*paymentRow
	refunds  []newRefund
	added    []trigger.Task
	waiting  map[int64]instant.Time // expired teams, and when to look at each again
	dropped  map[string][]string    // the keys of the tasks to delete, by executor
	log      events.Log
	stock    map[GoodsKey]int64 // the units taken; negative if they are given back
}

// begin locks the refs and starts a change. If wait is false, it skips those that another transaction has locked.
func (s *Service) begin(tx *gorm.DB, refs []ref, wait bool) (*change, error) {
	locked, err := lock(tx, refs, wait)
	return s.newChange(tx, locked), err
}

// beginOrders is begin for the refs of orders. It also reads the orders that it has locked.
func (s *Service) beginOrders(tx *gorm.DB, refs []ref, wait bool) (*change, []*lockedOrder, error) {
	c, err := s.begin(tx, refs, wait)
	if err != nil {
		return nil, nil, err
	}
	orders, err := c.readOrders(ordersByID(tx), "id", each(refs, func(r ref) int64 { return r.ID }))
	return c, orders, err
}

// beginLate is beginOrders for a task. It gives the task's origin to the events, and applies the stops and the deadlines.
func (s *Service) beginLate(tx *gorm.DB, refs []ref, origin events.Origin) (*change, []*lockedOrder, error) {
	c, orders, err := s.beginOrders(tx, refs, true)
	if err != nil {
		return nil, nil, err
	}
	for _, r := range refs {
		c.covering(r.ID, r.TeamID).origin = origin
	}
	return c, orders, c.applyDeadlines(orders)
}

// beginTeams is begin for teams whose tasks are firing. Each team's events get the origin of its task.
func (s *Service) beginTeams(tx *gorm.DB, due Due) (*change, error) {
	refs, err := teamRefs(tx, keys(due))
	if err != nil {
		return nil, err
	}
	c, err := s.begin(tx, refs, true)
	for id, t := range c.teams {
		t.origin = due[id]
	}
	return c, err
}

// changeOrder locks an order, applies any deadline that has passed, calls fn, and writes the change.
func (s *Service) changeOrder(ctx context.Context, by promotion.Actor, orderNo string, fn func(*change, *lockedOrder) error) (Order, error) {
	if err := checkActor(by); err != nil {
		return Order{}, err
	}
	var o *lockedOrder
	err := s.write(ctx, func(tx *gorm.DB) error {
		var refs []ref
		if err := ordersByNumber(tx).Select(orderRef).Where("order_no = ?", orderNo).Where(&Order{MerchantID: by.MerchantID}).Find(&refs).Error; err != nil {
			return err
		}
		c, orders, err := s.beginOrders(tx, refs, true)
		if err != nil || len(orders) == 0 {
			return cmp.Or[error](err, OrderNotFound(orderNo))
		}
		if err := c.applyDeadlines(orders); err != nil {
			return err
		}
		o = orders[0]
		o.origin = by.Origin()
		if err := fn(c, o); err != nil {
			return err
		}
		return c.write()
	})
	if err != nil {
		return Order{}, err
	}
	return o.ShownTo(by), nil
}

func checkActor(by promotion.Actor) error {
	var causes problem.List
	causes.Text("reason", by.Reason, maxReason)
	return causes.Err()
}

func (s *Service) newChange(tx *gorm.DB, locked locks) *change {
	c := &change{
		tx: tx, tasks: s.tasks, node: s.node, now: s.now(), locks: locked, orders: map[int64]*lockedOrder{}, reviews: map[int64][]events.Event{}, waiting: map[int64]instant.Time{},
		touched: map[int64]*lockedTeam{}, changed: map[int64]*lockedOrder{}, dropped: map[string][]string{}, stock: map[GoodsKey]int64{},
	}
	for _, t := range c.teams {
		t.derive(t.campaign, c.now, nil)
	}
	return c
}

// allTeams returns the locked teams, in the order of their ids.
func (c *change) allTeams() []*lockedTeam {
	return each(keys(c.teams), func(id int64) *lockedTeam { return c.teams[id] })
}

// readOrders returns the orders whose column has one of the ids. It leaves out any that the change has not locked.
func (c *change) readOrders(q *gorm.DB, column string, ids []int64) ([]*lockedOrder, error) {
	found, err := database.ScanIn[Order](q.Order("id"), column, ids)
	return c.adopt(found), err
}

// adopt returns the change's own copies of some orders that have been read under their locks. It leaves out any that the change has not locked.
func (c *change) adopt(found []*Order) []*lockedOrder {
	found = slices.DeleteFunc(slices.Clone(found), func(o *Order) bool { return c.covering(o.ID, o.TeamID) == nil })
	return each(found, func(o *Order) *lockedOrder {
		if c.orders[o.ID] == nil {
			c.orders[o.ID] = &lockedOrder{o, c.covering(o.ID, o.TeamID), c.teams[o.TeamID]}
			o.derive(c.orders[o.ID].campaign)
		}
		return c.orders[o.ID]
	})
}

// readMembers reads the teams' orders that are live or were once paid. Only a team that is about to finish or to
// change its leader needs them, so a checkout or a payment costs the same in a team of any size.
func (c *change) readMembers(teams ...*lockedTeam) error {
	teams = slices.DeleteFunc(slices.Clone(teams), func(t *lockedTeam) bool { return t.members != nil })
	members := ordersByTeam(c.tx).Where("status <> ? OR paid_at <> 0", OrderCancelled)
	orders, err := c.readOrders(members, "team_id", each(teams, func(t *lockedTeam) int64 { return t.ID }))
	if err != nil {
		return err
	}
	for _, o := range orders {
		o.team.members = append(o.team.members, o)
	}
	return c.readDelaysOf(orders)
}

func (c *change) dropTask(task trigger.Task) {
	c.dropped[task.Executor] = append(c.dropped[task.Executor], task.Key)
}

// write stores the change. Its steps follow the lock order in docs/architecture.md.
func (c *change) write() error {
	for _, step := range []func() error{c.writeTeams, c.writeOrders, c.dropNewBuyers, c.writePayments, c.writeRefunds, c.writeTasks, c.writeEvents, c.writeTeamStock, c.writeStock, c.writeEntries} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) writeTeams() error {
	columns := []string{"status", "seats_taken", "paid_count", "virtual_count", "finished_at", "reminded_of", "deadline"}
	return database.UpdateEach(c.tx, "teams", columns, keys(c.touched), func(id int64) (int64, []any) {
		t := c.touched[id]
		return id, []any{t.Status, t.SeatsTaken, t.PaidCount, t.VirtualCount, t.FinishedAt, t.RemindedOf, onlyIf(t.formed, t.Deadline)}
	})
}

func (c *change) writeOrders() error {
	columns := []string{"status", "cancel_reason", "finished_at", "paid_at", "payment_id", "leader"}
	return database.UpdateEach(c.tx, "orders", columns, keys(c.changed), func(id int64) (int64, []any) {
		o := c.changed[id]
		return id, []any{o.Status, o.CancelReason, o.FinishedAt, onlyIf(o.PaidAt == c.now, o.PaidAt), onlyIf(o.PaidAt == c.now, o.PaymentID), onlyIf(o.team != nil && o.team.newLeader, o.Leader)}
	})
}

// onlyIf returns a column's value for [database.UpdateEach], or nil if it has not changed.
func onlyIf[T any](changed bool, value T) any {
	if changed {
		return value
	}
	return nil
}

func (c *change) writePayments() error {
	slices.SortStableFunc(c.payments, func(a, b *paymentRow) int { return cmp.Compare(a.ID, b.ID) }) // so that two nodes lock the keys in the same order
	return racedIfTaken(database.Insert(c.tx, c.payments))
}

func (c *change) writeRefunds() error {
	rows := each(c.refunds, func(r newRefund) *Refund { return r.Refund })
	err := database.InsertWithIDs(c.tx, "refunds", rows, "order_no IN ?", func(r *Refund) (*int64, string) { return &r.ID, r.OrderNo })
	if err != nil {
		return err
	}
	c.placeRefundEvents()
	for _, r := range c.refunds {
		r.deriveKey()
		r.record(r.place, c.now, r.origin)
	}
	return nil
}

func (c *change) writeTasks() error {
	for executor, keys := range c.dropped {
		// A missing task is no error. Either it is the one that is firing, or it was lost and is no longer needed.
		if err := c.tasks.Delete(c.tx, executor, keys...); err != nil && !errors.Is(err, trigger.ErrNotFound) {
			return err
		}
	}
	if _, err := c.tasks.Add(c.tx, c.added...); err != nil {
		return err
	}
	return c.tasks.Set(c.tx, each(keys(c.waiting), func(id int64) trigger.Task {
		task := c.teams[id].task()
		task.Due = c.waiting[id].Std()
		return task
	})...)
}

func (c *change) writeEvents() error { return c.log.Write(c.tx) }
