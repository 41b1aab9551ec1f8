package orders

import (
	"context"
	"database/sql"
	"slices"
	"strconv"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// holders selects the orders that hold a team's seats, a buyer's limit or a SKU's units.
type holders struct {
	teamID       int64
	buyerID, sku string
}

// deadline is one way in which a live order can be overdue.
type deadline struct {
	executor string
	// orders and column lead by index from the keys of the executor's tasks to the orders.
	orders func(*gorm.DB) *gorm.DB
	column string
	// passed is the condition that the deadline has come by @now.
	passed string
	frees  string // the condition that the order is then cancelled
}

// The parts of the conditions. A deadline is held if it is after @heldFrom, and its order or team was made by @covers.
const (
	rejectedAt = "(SELECT rejected_at FROM promotions WHERE promotions.id = promotion_id)"
	lapsed     = "(deadline + grace <= @now AND (deadline + grace <= @heldFrom OR created_at > @covers))"
	// payable is for an order that no late task will cancel alone.
	payable = "(status = 'UNPAID' AND NOT " + lapsed + " AND created_at > " + rejectedAt + ")"
)

// No order is selected twice. An expired team fails if it has too few seats that are paid or payable.
var deadlines = []deadline{
	{TimeoutExecutor, ordersByID, "id", "status = 'UNPAID' AND " + lapsed + " AND created_at > " + rejectedAt, "TRUE"},
	{promotion.CancelUnpaidExecutor, ordersByStatus, "promotion_id", "status = 'UNPAID' AND created_at <= " + rejectedAt, "TRUE"},
	{ExpiryExecutor, ordersByTeam, "team_id", "status IN ('PAID', 'UNPAID') AND (status = 'PAID' OR " + payable + `)
		AND (SELECT deadline BETWEEN 1 AND @now AND (deadline <= @heldFrom OR created_at > @covers) FROM teams WHERE teams.id = team_id)`,
		`(SELECT paid_count + (SELECT COUNT(*) FROM orders seat WHERE team_id = teams.id AND ` + payable + `)
		< COALESCE(NULLIF(virtual_fill_min, 0), size) FROM teams JOIN promotions ON promotions.id = teams.promotion_id WHERE teams.id = orders.team_id)`},
}

// overdueCheck is what a look at the deadlines found. It holds for overdueCheckSpan.
type overdueCheck struct {
	at    instant.Time
	found bool
}

// overdueCheckSpan is too short for a new deadline to fall in, as each is a second or more away.
const overdueCheckSpan = instant.Second / 10

// mayBeOverdue reports whether any order or team can be overdue now. It looks ahead, so it seldom asks the database.
func (s *Service) mayBeOverdue(tx *gorm.DB, now instant.Time) (bool, error) {
	if last := s.lastCheck.Load(); last != nil && last.at <= now && now < last.at+overdueCheckSpan {
		return last.found, nil
	}
	var keys []string
	if err := s.overdueAt(tx, now+overdueCheckSpan).Limit(1).Find(&keys).Error; err != nil {
		return false, err
	}
	s.lastCheck.Store(&overdueCheck{now, len(keys) > 0})
	return len(keys) > 0, nil
}

func (s *Service) overdueAt(tx *gorm.DB, at instant.Time) *gorm.DB {
	return s.tasks.OverdueAt(tx, at.Std(), TimeoutExecutor, ExpiryExecutor, promotion.CancelUnpaidExecutor)
}

// overdueAtOnce bounds what one search for overdue orders reads, and what it then cancels.
const overdueAtOnce = 100

// cancelOverdue does the work of late tasks for orders that hold what the
// checkouts were refused, and reports whether there were any.
func (s *Service) cancelOverdue(ctx context.Context, refused []*queuedCheckout) (found bool, err error) {
	if len(refused) == 0 {
		return false, nil
	}
	var refs []ref
	for _, d := range deadlines {
		more, err := s.findOverdue(s.db.WithContext(ctx), d, refused)
		if err != nil {
			return false, err
		}
		refs = append(refs, more...)
	}
	if len(refs) == 0 {
		return false, nil
	}
	err = s.write(ctx, func(tx *gorm.DB) error {
		c, orders, err := s.beginOrders(tx, refs, true)
		if err != nil {
			return err
		}
		if err := c.applyDeadlines(orders); err != nil {
			return err
		}
		found = slices.ContainsFunc(orders, func(o *lockedOrder) bool { return o.FinishedAt != 0 }) // the others wait for notices
		return c.write()
	})
	return found, err
}

// late returns the way to the overdue orders that meet a condition, or nil if there are none. It goes by the late tasks while those are few,
// since a SKU can have any number of orders, and else by the query that it is given. That spares every order an index on its deadline.
func (s *Service) late(db *gorm.DB, d deadline, condition string, now instant.Time) (func(*gorm.DB) *gorm.DB, error) {
	var keys []string
	if err := s.tasks.OverdueAt(db, now.Std(), d.executor).Limit(overdueAtOnce).Find(&keys).Error; err != nil || len(keys) == 0 {
		return nil, err
	}
	ids := each(keys, func(key string) int64 {
		id, _ := strconv.ParseInt(key, 10, 64) // a key that is no number stands for nothing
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
			q = d.orders(db).Where(d.column+" IN ?", ids)
		}
		return q.Where(clause.NamedExpr{SQL: condition, Vars: []any{sql.Named("now", status.ClearUntil), sql.Named("heldFrom", heldFrom), sql.Named("covers", covers)}})
	}, nil
}

func (s *Service) findOverdue(db *gorm.DB, d deadline, refused []*queuedCheckout) (all []ref, err error) {
	overdue, err := s.late(db, d, d.passed, s.now())
	if err != nil || overdue == nil {
		return nil, err
	}
	for h := range index(refused, func(p *queuedCheckout) holders { return *p.heldBy }) {
		q := ordersByStatus(db)
		if h.teamID != 0 {
			q = ordersByTeam(db)
		} else if h.buyerID != "" {
			q = ordersByBuyer(db)
		}
		var refs []ref
		err := overdue(q).Where(&Order{PromotionID: refused[0].PromotionID, TeamID: h.teamID, BuyerID: h.buyerID, SKU: h.sku}).
			Select(orderRef).Limit(overdueAtOnce).Find(&refs).Error
		if err != nil {
			return nil, err
		}
		all = append(all, refs...)
	}
	return all, nil
}

// OverdueUnits returns the units of some campaigns that a checkout would get by cancelling overdue orders.
func (s *Service) OverdueUnits(tx *gorm.DB, now instant.Time, promotionIDs []int64) (map[GoodsKey]int64, error) {
	if len(promotionIDs) == 0 {
		return nil, nil
	}
	if maybe, err := s.mayBeOverdue(tx, now); err != nil || !maybe {
		return nil, err
	}
	units := map[GoodsKey]int64{}
	for _, d := range deadlines {
		var held []Order
		overdue, err := s.late(tx, d, d.passed+" AND "+d.frees, now)
		if err == nil && overdue != nil {
			err = overdue(ordersByStatus(tx)).Where("promotion_id IN ?", promotionIDs).
				Select("promotion_id, sku, SUM(quantity) AS quantity").Group("promotion_id, sku").Find(&held).Error
		}
		if err != nil {
			return nil, err
		}
		for _, o := range held {
			units[GoodsKey{o.PromotionID, o.SKU}] += o.Quantity
		}
	}
	return units, nil
}
