package reports

import (
	"cmp"
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// OrderFilter selects orders. A zero field selects all.
type OrderFilter struct {
	Filter
	ID, TeamID int64
	Status     orders.OrderStatus
	SKU        string
	// Identity is not for a merchant.
	Identity string
}

func (f OrderFilter) owners(by promotion.Actor) owners {
	o := f.Filter.owners(by)
	o.SKU = f.SKU
	return o
}

func (f OrderFilter) pinpoints() bool {
	return f.Filter.pinpoints() || f.ID != 0 || f.TeamID != 0 || f.Identity != ""
}

// live reports whether the filter selects orders that have not finished. They are few, compared with all history.
func (f OrderFilter) live() bool {
	return f.Status == orders.OrderUnpaid || f.Status == orders.OrderPaid
}

// index starts a query on the best index for the filter.
func (f OrderFilter) index(db *gorm.DB, by promotion.Actor) *gorm.DB {
	campaign := f.PromotionID != 0
	return byBestIndex(db, "orders",
		indexChoice{f.ID != 0 || f.PaymentID != "", primary}, indexChoice{f.OrderNo != "", "no"}, indexChoice{f.TeamID != 0, "team"}, indexChoice{f.BuyerID != "", "buyer"},
		indexChoice{f.Identity != "", primary}, indexChoice{f.live() || campaign && f.Status != "", "status"}, indexChoice{campaign, "placed"},
		indexChoice{f.oneMerchant(by), "merchant_created"}, indexChoice{true, "created"})
}

// matching narrows a query to the filter, apart from its period.
func (f OrderFilter) matching(q *gorm.DB, by promotion.Actor) *gorm.DB {
	if f.PaymentID != "" {
		q = q.Where("id IN (SELECT order_id FROM payments WHERE payments.id = ?)", f.PaymentID)
	}
	if f.Identity != "" {
		if q = orders.WithIdentity(q, f.Identity, f.PromotionID); !orders.SeesIdentities(by) {
			_ = q.AddError(problem.New(problem.Forbidden, "forbidden", "is not a filter that a merchant may use").At("identity")) // The query is then not sent, and gives this error.
		}
	}
	return f.narrow(q, by).Where(&orders.Order{ID: f.ID, OrderNo: f.OrderNo, TeamID: f.TeamID, BuyerID: f.BuyerID, SKU: f.SKU, Status: f.Status})
}

func (f OrderFilter) of(db *gorm.DB, by promotion.Actor) *gorm.DB {
	return f.Period.of(f.matching(f.index(db, by), by), "created_at")
}

var byPlacing = timeOrder[orders.Order]{
	table: "orders", columns: []string{"created_at", "id"},
	time:     func(o orders.Order) instant.Time { return o.CreatedAt },
	byKey:    func(a, b orders.Order) int { return cmp.Compare(a.ID, b.ID) },
	campaign: func(o orders.Order) int64 { return o.PromotionID },
}

// read returns a page of the orders as they are stored.
func (f OrderFilter) read(db *gorm.DB, by promotion.Actor, page database.Page) (found []orders.Order, err error) {
	if f == (OrderFilter{}) && by.MerchantID == "" {
		err = page.Of(database.InKeyOrder(db, "orders")).Find(&found).Error
		return found, err
	}
	p, err := byPlacing.pageAfterID(db, f.Period, page)
	if err != nil {
		return nil, err
	}
	owners := f.owners(by)
	if !f.pinpoints() {
		if exist, err := owners.exist(db); !exist {
			return nil, err
		}
	}
	if f.pinpoints() || f.PromotionID != 0 || f.Status == "" && f.SKU == "" && !f.picksCampaigns() {
		return p.read(f.matching(f.index(db, by), by))
	}
	scope := OrderFilter{Filter: Filter{MerchantID: f.MerchantID}}
	found, done, err := p.readNearby(scope.of(db, by), func(q *gorm.DB) *gorm.DB { return f.matching(q, by) })
	if err != nil || done {
		return found, err
	}
	campaigns, err := f.campaigns(db, by, page)
	if err != nil {
		return nil, err
	}
	return p.readAcross(f.matching(byBestIndex(db, "orders", indexChoice{f.Status != "", "status"}, indexChoice{true, "placed"}), by), campaigns)
}

// campaigns returns the ids of the campaigns that may have orders for the filter.
func (f OrderFilter) campaigns(db *gorm.DB, by promotion.Actor, page database.Page) ([]int64, error) {
	if f.Status == "" {
		return f.owners(by).all(db)
	}
	return f.owners(by).having(db, "orders", string(f.Status), f.live(), page.Budget())
}

// Orders returns a page of the orders that match f and the actor sees, by the time of their placing. The list of all orders is by id.
func (s *Service) Orders(ctx context.Context, by promotion.Actor, f OrderFilter, page database.Page) ([]orders.Order, error) {
	db := s.db.WithContext(ctx)
	found, err := f.read(db, by, page)
	if err != nil {
		return nil, err
	}
	return found, orders.DeriveOrders(db, by, found)
}

// AnyOrders returns a page of the orders that match any of the filters.
func (s *Service) AnyOrders(ctx context.Context, by promotion.Actor, filters []OrderFilter, page database.Page) ([]orders.Order, error) {
	if slices.Contains(filters, OrderFilter{}) {
		return s.Orders(ctx, by, OrderFilter{}, page)
	}
	return database.Union(filters, page.Limit, byPlacing.compare(page.Newest), func(f OrderFilter) ([]orders.Order, error) { return s.Orders(ctx, by, f, page) })
}

// Order returns an order that the actor sees.
func (s *Service) Order(ctx context.Context, by promotion.Actor, orderNo string) (orders.Order, error) {
	found, err := s.Orders(ctx, by, OrderFilter{Filter: Filter{OrderNo: orderNo}}, database.Page{Limit: 1})
	if err != nil || len(found) == 0 || orderNo == "" {
		return orders.Order{}, cmp.Or(err, orders.OrderNotFound(orderNo))
	}
	return found[0], nil
}

// Locate fills in the campaign and the team of a subject that names an order or a team, so that
// its events can be found by index. It reports whether that order or team exists.
func (s *Service) Locate(ctx context.Context, subject *events.Subject) (exists bool, err error) {
	var at struct{ ID, PromotionID, TeamID int64 }
	switch db := s.db.WithContext(ctx); {
	case subject.OrderNo != "":
		err = db.Table("orders").Select("id, promotion_id, team_id").Where("order_no = ?", subject.OrderNo).Find(&at).Error
	case subject.TeamID != 0:
		err = db.Table("teams").Select("id, promotion_id, id AS team_id").Where("id = ?", subject.TeamID).Find(&at).Error
	default:
		return true, nil
	}
	subject.PromotionID, subject.TeamID = cmp.Or(subject.PromotionID, at.PromotionID), cmp.Or(subject.TeamID, at.TeamID)
	return at.ID != 0, err
}
