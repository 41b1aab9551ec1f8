package orders

import (
	"cmp"
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

func orderNotFound(orderNo string) error { return problem.NotFound("there is no order %q", orderNo) }
func teamNotFound(id int64) error        { return problem.NotFound("there is no team %d", id) }

// OrderFilter selects orders. A zero field selects all.
type OrderFilter struct {
	Filter
	ID, TeamID int64
	Status     OrderStatus
}

func (f OrderFilter) of(db *gorm.DB, by promotion.Actor) *gorm.DB {
	live := f.Status == OrderUnpaid || f.Status == OrderPaid // as few are at any time
	campaign, merchant, timed := f.PromotionID != 0, f.oneMerchant(by), f.bounded()
	q := byBestIndex(db, "orders",
		indexChoice{f.ID != 0 || f.PaymentID != "", primary}, indexChoice{f.OrderNo != "", "no"}, indexChoice{f.TeamID != 0, "team"}, indexChoice{f.BuyerID != "", "buyer"},
		indexChoice{live || campaign && f.Status != "" && !timed, "status"}, indexChoice{campaign && timed, "placed"}, indexChoice{campaign, "promotion"},
		indexChoice{merchant && timed, "merchant_created"}, indexChoice{merchant, "merchant"}, indexChoice{timed, "created"}, indexChoice{true, primary})
	if f.PaymentID != "" {
		q = q.Where("id IN (SELECT order_id FROM payments WHERE payments.id = ?)", f.PaymentID)
	}
	return f.Period.of(f.narrow(q, by), "created_at").Where(&Order{ID: f.ID, OrderNo: f.OrderNo, TeamID: f.TeamID, BuyerID: f.BuyerID, Status: f.Status})
}

// Orders returns a page of the orders that match f and the actor sees.
func (s *Service) Orders(ctx context.Context, by promotion.Actor, f OrderFilter, page database.Page) (orders []Order, err error) {
	db := s.db.WithContext(ctx)
	paged, err := f.page(db, "orders", "created_at", page)
	if err != nil {
		return nil, err
	}
	if err := paged(f.of(db, by)).Find(&orders).Error; err != nil {
		return nil, err
	}
	found, err := campaigns(db, each(orders, func(o Order) int64 { return o.PromotionID }))
	for i, o := range orders {
		if p := found[o.PromotionID]; p != nil {
			orders[i].derive(p)
		}
	}
	return orders, err
}

// Order returns an order.
func (s *Service) Order(ctx context.Context, by promotion.Actor, orderNo string) (Order, error) {
	orders, err := s.Orders(ctx, by, OrderFilter{Filter: Filter{OrderNo: orderNo}}, database.Page{Limit: 1})
	if err != nil || len(orders) == 0 || orderNo == "" {
		return Order{}, cmp.Or(err, orderNotFound(orderNo))
	}
	return orders[0], nil
}

// RefundFilter selects refunds. A zero field selects all.
type RefundFilter struct {
	Filter
	Status RefundStatus
	// Received is when their payments were, as the ledger counts them.
	Received Period
}

func (f RefundFilter) of(db *gorm.DB, by promotion.Actor) *gorm.DB {
	campaign, merchant, timed := f.PromotionID != 0, f.oneMerchant(by), f.bounded()
	failed := f.Status == RefundFailed // as few are
	q := byBestIndex(db, "refunds",
		indexChoice{f.PaymentID != "", "part"}, indexChoice{f.OrderNo != "" || f.BuyerID != "", "order"}, indexChoice{f.Received.bounded(), "received"},
		indexChoice{failed && timed, "status_created"}, indexChoice{failed, "status"},
		indexChoice{campaign && timed, "promotion_created"}, indexChoice{campaign, "promotion"}, indexChoice{merchant && timed, "merchant_created"}, indexChoice{merchant, "merchant"},
		indexChoice{f.Status != "" && timed, "status_created"}, indexChoice{f.Status != "", "status"}, indexChoice{timed, "created"}, indexChoice{true, primary})
	if f.BuyerID != "" {
		q = q.Where("order_no IN (?)", OrderFilter{Filter: Filter{BuyerID: f.BuyerID}}.of(db, by).Select("order_no"))
	}
	q = f.Received.of(f.Period.of(f.narrow(q, by), "created_at"), "received_at")
	return q.Where(&Refund{OrderNo: f.OrderNo, PaymentID: f.PaymentID, Status: f.Status})
}

// Refunds returns a page of the refunds that match f and the actor sees.
func (s *Service) Refunds(ctx context.Context, by promotion.Actor, f RefundFilter, page database.Page) (refunds []Refund, err error) {
	db, period, column := s.db.WithContext(ctx), &f.Period, "created_at"
	if f.Received.bounded() {
		period, column = &f.Received, "received_at"
	}
	paged, err := period.page(db, "refunds", column, page)
	if err != nil {
		return nil, err
	}
	err = paged(f.of(db, by)).Find(&refunds).Error
	return refunds, err
}

// Refund returns a refund.
func (s *Service) Refund(ctx context.Context, by promotion.Actor, id int64) (Refund, error) {
	return findRefund(s.db.WithContext(ctx), by, id)
}

func findRefund(q *gorm.DB, by promotion.Actor, id int64) (r Refund, err error) {
	if err := q.Where("id = ?", id).Find(&r).Error; err != nil || r.ID == 0 || !by.Sees(r.MerchantID) {
		return Refund{}, cmp.Or[error](err, problem.NotFound("there is no refund %d", id))
	}
	return r, nil
}

// Locate adds its campaign and team to a subject that names an order or a team,
// which is what lets its events be found by index. It reports whether that exists.
func (s *Service) Locate(ctx context.Context, subject *events.Subject) (exists bool, err error) {
	var at ref
	switch db := s.db.WithContext(ctx); {
	case subject.OrderNo != "":
		err = db.Table("orders").Select(orderRef).Where("order_no = ?", subject.OrderNo).Find(&at).Error
	case subject.TeamID != 0:
		err = db.Table("teams").Select(teamRef).Where("id = ?", subject.TeamID).Find(&at).Error
	default:
		return true, nil
	}
	subject.PromotionID, subject.TeamID = cmp.Or(subject.PromotionID, at.PromotionID), cmp.Or(subject.TeamID, at.TeamID)
	return at.ID != 0, err
}
