package orders

import (
	"cmp"
	"context"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/promotion"
)

// These list what matches any of some filters, which have the same periods and the same sort.

// AnyOrders is [Service.Orders] for several filters.
func (s *Service) AnyOrders(ctx context.Context, by promotion.Actor, filters []OrderFilter, page database.Page) ([]Order, error) {
	return database.Union(filters, page.Limit, directed(page.Newest, func(a, b Order) int {
		if filters[0].bounded() && a.CreatedAt != b.CreatedAt {
			return cmp.Compare(a.CreatedAt, b.CreatedAt)
		}
		return cmp.Compare(a.ID, b.ID)
	}), func(f OrderFilter) ([]Order, error) { return s.Orders(ctx, by, f, page) })
}

// AnyPayments is [Service.Payments] for several filters.
func (s *Service) AnyPayments(ctx context.Context, by promotion.Actor, filters []PaymentFilter, page PaymentPage) ([]Received, error) {
	return database.Union(filters, page.Limit, directed(page.Newest, func(a, b Received) int {
		return cmp.Or(cmp.Compare(a.ReceivedAt, b.ReceivedAt), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Part, b.Part))
	}), func(f PaymentFilter) ([]Received, error) { return s.Payments(ctx, by, f, page) })
}

// AnyRefunds is [Service.Refunds] for several filters.
func (s *Service) AnyRefunds(ctx context.Context, by promotion.Actor, filters []RefundFilter, page database.Page) ([]Refund, error) {
	return database.Union(filters, page.Limit, directed(page.Newest, func(a, b Refund) (order int) {
		if filters[0].Received.bounded() {
			order = cmp.Compare(a.ReceivedAt, b.ReceivedAt)
		} else if filters[0].bounded() {
			order = cmp.Compare(a.CreatedAt, b.CreatedAt)
		}
		return cmp.Or(order, cmp.Compare(a.ID, b.ID))
	}), func(f RefundFilter) ([]Refund, error) { return s.Refunds(ctx, by, f, page) })
}

// AnyTeams is [Service.Teams] for several filters.
func (s *Service) AnyTeams(ctx context.Context, by promotion.Actor, filters []TeamFilter, page database.Page) ([]Team, error) {
	return database.Union(filters, page.Limit, func(a, b Team) int {
		return cmp.Or(cmp.Compare(a.SortKey, b.SortKey), cmp.Compare(a.ID, b.ID))
	}, func(f TeamFilter) ([]Team, error) { return s.Teams(ctx, by, f, page) })
}

func directed[T any](backwards bool, compare func(a, b T) int) func(a, b T) int {
	if backwards {
		return func(a, b T) int { return compare(b, a) }
	}
	return compare
}
