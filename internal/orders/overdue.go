package orders

import (
	"context"
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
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
	status OrderStatus
	passed string // a condition on the time
}

// An unpaid order's own deadline is never after its team's.
var deadlines = []deadline{
	{TimeoutExecutor, ordersByID, "id", OrderUnpaid, "deadline <= ?"},
	{ExpiryExecutor, ordersByTeam, "team_id", OrderPaid, "(SELECT deadline FROM teams WHERE teams.id = team_id) BETWEEN 1 AND ?"},
}

func ordersByID(db *gorm.DB) *gorm.DB   { return database.ByKey(db, "orders") }
func ordersByTeam(db *gorm.DB) *gorm.DB { return database.ByIndex(db, "orders", "orders_team") }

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
	return s.tasks.OverdueAt(tx, at.Std(), TimeoutExecutor, ExpiryExecutor)
}

// overdueAtOnce bounds what one search for overdue orders reads, and what it then cancels.
const overdueAtOnce = 100

// cancelOverdue does the work of late tasks for orders that hold what the
// checkouts were refused, and reports whether there were any.
func (s *Service) cancelOverdue(ctx context.Context, refused []*request) (found bool, err error) {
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
	return true, s.write(ctx, func(tx *gorm.DB) error {
		c, orders, err := s.beginOrders(tx, refs)
		if err != nil {
			return err
		}
		if err := c.applyDeadlines(orders); err != nil {
			return err
		}
		return c.write()
	})
}

// findOverdue goes by the late tasks while those are few, since a SKU can have
// any number of orders. That spares every order an index on its deadline.
func (s *Service) findOverdue(db *gorm.DB, d deadline, refused []*request) (all []ref, err error) {
	var keys []string
	if err := s.tasks.OverdueAt(db, s.tasks.Now(), d.executor).Limit(overdueAtOnce).Find(&keys).Error; err != nil || len(keys) == 0 {
		return nil, err
	}
	late := each(keys, func(key string) int64 {
		id, _ := strconv.ParseInt(key, 10, 64) // a key that is no number stands for nothing
		return id
	})
	for h := range index(refused, func(p *request) holders { return *p.heldBy }) {
		q := through(db, "orders", lookup{h.teamID != 0, "team"}, lookup{h.buyerID != "", "buyer"}, lookup{true, "status"})
		if len(late) < overdueAtOnce {
			q = d.orders(db).Where(d.column+" IN ?", late)
		}
		var refs []ref
		err := q.Where(&Order{PromotionID: refused[0].PromotionID, Status: d.status, TeamID: h.teamID, BuyerID: h.buyerID, SKU: h.sku}).
			Where(d.passed, s.now()).Select(orderRef).Limit(overdueAtOnce).Find(&refs).Error
		if err != nil {
			return nil, err
		}
		all = append(all, refs...)
	}
	return all, nil
}
