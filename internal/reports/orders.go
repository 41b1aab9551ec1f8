package reports

import (
	"cmp"
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// OrderFilter selects orders. A zero field selects all.
type OrderFilter struct {
	Filter
	ID, TeamID int64
	Status     orders.OrderStatus
}

func (f OrderFilter) of(db *gorm.DB, by promotion.Actor) *gorm.DB {
	live := f.Status == orders.OrderUnpaid || f.Status == orders.OrderPaid // few orders are, so the index of statuses is selective
	campaign, merchant, timed := f.PromotionID != 0, f.oneMerchant(by), f.bounded()
	q := byBestIndex(db, "orders",
		indexChoice{f.ID != 0 || f.PaymentID != "", primary}, indexChoice{f.OrderNo != "", "no"}, indexChoice{f.TeamID != 0, "team"}, indexChoice{f.BuyerID != "", "buyer"},
		indexChoice{live || campaign && f.Status != "" && !timed, "status"}, indexChoice{campaign && timed, "placed"}, indexChoice{campaign, "promotion"},
		indexChoice{merchant && timed, "merchant_created"}, indexChoice{merchant, "merchant"}, indexChoice{timed, "created"}, indexChoice{true, primary})
	if f.PaymentID != "" {
		q = q.Where("id IN (SELECT order_id FROM payments WHERE payments.id = ?)", f.PaymentID)
	}
	return f.Period.of(f.narrow(q, by), "created_at").Where(&orders.Order{ID: f.ID, OrderNo: f.OrderNo, TeamID: f.TeamID, BuyerID: f.BuyerID, Status: f.Status})
}

// Orders returns a page of the orders that match f and the actor sees.
func (s *Service) Orders(ctx context.Context, by promotion.Actor, f OrderFilter, page database.Page) (found []orders.Order, err error) {
	db := s.db.WithContext(ctx)
	paged, err := f.page(db, "orders", "created_at", page)
	if err != nil {
		return nil, err
	}
	if err := paged(f.of(db, by)).Find(&found).Error; err != nil {
		return nil, err
	}
	return found, orders.DeriveOrders(db, found)
}

// AnyOrders returns a page of the orders that match any of the filters.
func (s *Service) AnyOrders(ctx context.Context, by promotion.Actor, filters []OrderFilter, page database.Page) ([]orders.Order, error) {
	return database.Union(filters, page.Limit, directed(page.Newest, func(a, b orders.Order) int {
		if filters[0].bounded() && a.CreatedAt != b.CreatedAt {
			return cmp.Compare(a.CreatedAt, b.CreatedAt)
		}
		return cmp.Compare(a.ID, b.ID)
	}), func(f OrderFilter) ([]orders.Order, error) { return s.Orders(ctx, by, f, page) })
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
