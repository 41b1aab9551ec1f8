package orders

import (
	"context"
	"database/sql"
	"slices"
	"strconv"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// holders selects the orders of a campaign that hold a team's seats, a buyer's limit or a SKU's units. At most one of those three is set.
type holders struct {
	promotionID, teamID int64
	sku                 string
	Name
}

// overdueRule describes one way in which a live order can be overdue, which means that a late task has yet to deal with it.
type overdueRule struct {
	executor string
	// column has the keys of the executor's tasks, and orders starts a query on that column's index.
	orders func(*gorm.DB) *gorm.DB
	column string
	passed string // the condition that the deadline has come by @now
	frees  string // the condition that the order is then cancelled
}

// These are parts of the rules' SQL. A hold postpones a deadline that is after @heldFrom, if its order or team was made up to @covers.
const (
	rejectedAt = "(SELECT rejected_at FROM promotions WHERE promotions.id = promotion_id)"
	lapsed     = "(deadline + grace <= @now AND (deadline + grace <= @heldFrom OR created_at > @covers))"
	// payable selects the unpaid orders that have neither timed out nor been stopped by a rejection.
	payable = "(status = 'UNPAID' AND NOT " + lapsed + " AND created_at > " + rejectedAt + ")"
)

// overdueRules never select the same order twice. An expired team frees its units only if it fails,
// which it does if too few of its seats are paid or payable.
var overdueRules = []overdueRule{
	{TimeoutExecutor, ordersByTask, "timeout_task", "status = 'UNPAID' AND " + lapsed + " AND created_at > " + rejectedAt, "TRUE"},
	{promotion.CancelUnpaidExecutor, ordersByStatus, "promotion_id", "status = 'UNPAID' AND created_at <= " + rejectedAt, "TRUE"},
	{ExpiryExecutor, ordersByTeam, "team_id", "status IN ('PAID', 'UNPAID') AND (status = 'PAID' OR " + payable + `)
		AND (SELECT deadline BETWEEN 1 AND @now AND (deadline <= @heldFrom OR created_at > @covers) FROM teams WHERE teams.id = team_id)`,
		`(SELECT paid_count + (SELECT COUNT(*) FROM orders seat WHERE team_id = teams.id AND ` + payable + `)
		< size - promotions.team_size + COALESCE(NULLIF(virtual_fill_min, 0), promotions.team_size)
		FROM teams JOIN promotions ON promotions.id = teams.promotion_id WHERE teams.id = orders.team_id)`},
}

// overdueCheck is a result of [Service.mayBeOverdue], which is reused for overdueCheckSpan.
type overdueCheck struct {
	at    instant.Time
	found bool
}

// overdueCheckSpan is short enough that no new deadline can pass within it, since a new deadline is at least a second away.
const overdueCheckSpan = instant.Second / 10

// mayBeOverdue reports whether any order or team may be overdue now.
// Its query also covers the next overdueCheckSpan, so most calls need no query.
func (s *Service) mayBeOverdue(tx *gorm.DB, now instant.Time) (bool, error) {
	if last := s.lastCheck.Load(); last != nil && last.at <= now && now < last.at+overdueCheckSpan {
		return last.found, nil
	}
	found, err := s.overdueAt(tx, now+overdueCheckSpan)
	if err == nil {
		s.lastCheck.Store(&overdueCheck{now, found})
	}
	return found, err
}

// anyOverdue reports whether any order or team has a task that is due and has not run.
func (s *Service) anyOverdue(tx *gorm.DB, now instant.Time) (bool, error) {
	if maybe, err := s.mayBeOverdue(tx, now); err != nil || !maybe {
		return false, err
	}
	return s.overdueAt(tx, now)
}

func (s *Service) overdueAt(tx *gorm.DB, at instant.Time) (bool, error) {
	var keys []string
	err := s.tasks.OverdueAt(tx, at.Std(), TimeoutExecutor, ExpiryExecutor, promotion.CancelUnpaidExecutor).Limit(1).Find(&keys).Error
	return len(keys) > 0, err
}

// overdueAtOnce is the most tasks or orders that one query for overdue orders returns.
const overdueAtOnce = 100

// cancelOverdue does the work of late tasks for the orders that are in the way of refused carts. It tells each cart whether it has finished any order.
func (s *Service) cancelOverdue(ctx context.Context, refused [][]holders) ([]bool, error) {
	refs, err := s.findOverdue(s.db.WithContext(ctx), slices.Concat(refused...))
	if err != nil || len(refs) == 0 {
		return make([]bool, len(refused)), err
	}
	var found bool
	err = s.write(ctx, func(tx *gorm.DB) error {
		c, orders, err := s.beginOrders(tx, refs, true)
		if err != nil {
			return err
		}
		if err := c.applyDeadlines(orders); err != nil {
			return err
		}
		found = slices.ContainsFunc(orders, func(o *lockedOrder) bool { return o.FinishedAt != 0 }) // any others are waiting for payment notices
		return c.write()
	})
	return slices.Repeat([]bool{found}, len(refused)), err
}

// overdueScope returns a function that narrows a query of orders to those that meet a rule's condition, or nil if the rule has no late task.
// While the late tasks are few, the function replaces the query with one that starts from their keys, since a SKU can have
// any number of orders. Otherwise it keeps the caller's query. Either way, orders need no index on their deadlines.
func (s *Service) overdueScope(db *gorm.DB, rule overdueRule, condition string, now instant.Time) (func(*gorm.DB) *gorm.DB, error) {
	var keys []string
	if err := s.tasks.OverdueAt(db, now.Std(), rule.executor).Limit(overdueAtOnce).Find(&keys).Error; err != nil || len(keys) == 0 {
		return nil, err
	}
	ids := each(keys, func(key string) int64 {
		id, _ := strconv.ParseInt(key, 10, 64) // a key that is not a number matches no row
		return id
	})
	status, err := s.node.Status(db, now)
	if err != nil {
		return nil, err
	}
	heldFrom, covers, err := holds.Span(db, now, status.Outage)
	if err != nil {
		return nil, err
	}
	return func(q *gorm.DB) *gorm.DB {
		if len(ids) < overdueAtOnce {
			q = rule.orders(db).Where(rule.column+" IN ?", ids)
		}
		return q.Where(clause.NamedExpr{SQL: condition, Vars: []any{sql.Named("now", status.ClearUntil), sql.Named("heldFrom", heldFrom), sql.Named("covers", covers)}})
	}, nil
}

// findOverdue returns the overdue orders among some holders.
func (s *Service) findOverdue(db *gorm.DB, refused []holders) (all []ref, err error) {
	for _, rule := range overdueRules {
		overdue, err := s.overdueScope(db, rule, rule.passed, s.now())
		if err != nil {
			return nil, err
		}
		if overdue == nil {
			continue
		}
		for h := range index(refused, func(h holders) holders { return h }) {
			q := ordersByStatus(db)
			if h.teamID != 0 {
				q = ordersByTeam(db)
			} else if h.BuyerID != "" {
				q = ordersByBuyer(db)
			} else if h.Identity != "" {
				q = ordersByID(db)
			}
			if q = overdue(q); h.Identity != "" {
				q = WithIdentity(q, h.Identity, h.promotionID)
			}
			var refs []ref
			err := q.Where(&Order{PromotionID: h.promotionID, TeamID: h.teamID, BuyerID: h.BuyerID, SKU: h.sku}).
				Select(orderRef).Limit(overdueAtOnce).Find(&refs).Error
			if err != nil {
				return nil, err
			}
			all = append(all, refs...)
		}
	}
	return all, nil
}

// Freed is what a checkout could free by cancelling overdue orders.
type Freed struct {
	// Units has the units that each SKU would get back. TeamStock has what each group-buy's counts would gain.
	Units     map[GoodsKey]int64
	TeamStock TeamStockChanges
}

// Overdue returns what a checkout could free in some campaigns.
func (s *Service) Overdue(tx *gorm.DB, now instant.Time, promotionIDs []int64) (freed Freed, err error) {
	if len(promotionIDs) == 0 {
		return freed, nil
	}
	if maybe, err := s.mayBeOverdue(tx, now); err != nil || !maybe {
		return freed, err
	}
	freed, seats := Freed{map[GoodsKey]int64{}, TeamStockChanges{}}, map[int64]int64{}
	for _, rule := range overdueRules {
		var held []struct {
			GoodsKey
			TeamID, Units, Seats int64
		}
		overdue, err := s.overdueScope(tx, rule, rule.passed+" AND "+rule.frees, now)
		if err == nil && overdue != nil {
			err = overdue(ordersByStatus(tx)).Where("promotion_id IN ?", promotionIDs).
				Select("promotion_id, sku, team_id, SUM(quantity) AS units, COUNT(*) AS seats").Group("promotion_id, sku, team_id").Find(&held).Error
		}
		if err != nil {
			return freed, err
		}
		for _, h := range held {
			freed.Units[h.GoodsKey] += h.Units
			seats[h.TeamID] += h.Seats
		}
	}
	delete(seats, 0)
	return freed, freed.vacate(tx, seats)
}

// vacate counts what the group-buys' stock would gain if some teams each lost some seats. The units of stopped SKUs cover no team.
func (f Freed) vacate(tx *gorm.DB, seats map[int64]int64) error {
	teams, err := database.ScanIn[Team](tx, "id", keys(seats))
	if err != nil {
		return err
	}
	found, err := campaigns(tx, each(teams, func(t *Team) int64 { return t.PromotionID }))
	if err != nil {
		return err
	}
	for key, units := range f.Units {
		if p := found[key.PromotionID]; p != nil && !isStopped(p, key.SKU) {
			f.TeamStock.add(p.ID, promotion.TeamStock{UnitsLeft: units})
		}
	}
	for _, t := range teams {
		before := t.share(found[t.PromotionID])
		if t.SeatsTaken -= seats[t.ID]; t.SeatsTaken <= 0 {
			t.Status = TeamFailed
		}
		f.TeamStock.add(t.PromotionID, t.since(found[t.PromotionID], before))
	}
	return nil
}
