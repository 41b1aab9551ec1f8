package reports

import (
	"context"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// Release 8c5c5a6 sorted a list with no period by id, and a reader who began there must finish in that order.
// No index has a filter's rows by id, so one of these pages may read all the rest of its table.

// OrdersByID is [Service.AnyOrders], but sorts a list with no period by id.
func (s *Service) OrdersByID(ctx context.Context, by promotion.Actor, filters []OrderFilter, page database.Page) ([]orders.Order, error) {
	if filters[0].bounded() {
		return s.AnyOrders(ctx, by, filters, page)
	}
	db := s.db.WithContext(ctx)
	found, err := database.Union(filters, page.Limit, directed(page.Newest, byPlacing.byKey), func(f OrderFilter) (found []orders.Order, err error) {
		q := database.InKeyOrder(db, "orders")
		if f.pinpoints() || f.live() {
			q = f.index(db, by)
		}
		err = page.Of(f.matching(q, by)).Find(&found).Error
		return found, err
	})
	if err != nil {
		return nil, err
	}
	return found, orders.DeriveOrders(db, by, found)
}

// RefundsByID is [Service.AnyRefunds], but sorts a list with no period by id.
func (s *Service) RefundsByID(ctx context.Context, by promotion.Actor, filters []RefundFilter, page database.Page) ([]orders.Refund, error) {
	order, period := filters[0].order()
	if period.bounded() {
		return s.AnyRefunds(ctx, by, filters, page)
	}
	db := s.db.WithContext(ctx)
	return database.Union(filters, page.Limit, directed(page.Newest, order.byKey), func(f RefundFilter) (found []orders.Refund, err error) {
		q := database.InKeyOrder(db, "refunds")
		if f.pinpoints() || f.Status == orders.RefundPending || f.Status == orders.RefundFailed {
			q = f.index(db, by)
		}
		err = page.Of(f.matching(q, by)).Find(&found).Error
		return found, err
	})
}
