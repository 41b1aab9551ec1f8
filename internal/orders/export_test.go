package orders

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/promotion"
)

// PayTogether records payments in one transaction, as if they had arrived together.
func (s *Service) PayTogether(ctx context.Context, payments ...CartPayment) (receipts [][]Receipt, refusals []error, err error) {
	notices := each(payments, func(p CartPayment) *queuedPayment {
		return &queuedPayment{CartPayment: p, by: promotion.Actor{Name: p.PaymentID}, arrivedAt: s.now(), checkOrders: p.checkOrders}
	})
	err = s.write(ctx, func(tx *gorm.DB) error {
		results, err := s.receiveAll(tx, notices)
		receipts = each(results, func(r result[paymentAnswer]) []Receipt { return r.answer.receipts })
		refusals = each(results, func(r result[paymentAnswer]) error { return r.answer.refusal })
		return err
	})
	return receipts, refusals, err
}

// PlaceTogether places carts in one transaction, as if they had arrived together. dryRuns says which of them are only priced.
func (s *Service) PlaceTogether(ctx context.Context, carts []Cart, dryRuns []bool) (placed [][]Order, refusals []error, err error) {
	queued := make([]*queuedCart, len(carts))
	for i, cart := range carts {
		queued[i] = &queuedCart{lines: cart.Orders, dryRun: dryRuns[i]}
	}
	err = s.write(ctx, func(tx *gorm.DB) error {
		results, err := s.placeAll(tx, queued)
		placed = each(results, func(r result[cartAnswer]) []Order { return each(r.answer.orders, func(o *Order) Order { return *o }) })
		refusals = each(results, func(r result[cartAnswer]) error { return byLine(r.answer.refusals) })
		return err
	})
	return placed, refusals, err
}
