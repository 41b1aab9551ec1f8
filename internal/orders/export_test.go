package orders

import (
	"context"
	"errors"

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

// RowsReadToPlace places a checkout on MySQL, and returns how many rows and index entries the server has stepped through for it.
func (s *Service) RowsReadToPlace(ctx context.Context, c Checkout) (read int64, err error) {
	err = s.write(ctx, func(tx *gorm.DB) error {
		count := func(sign int64) error {
			var counters []struct {
				Value int64 `gorm:"column:Value"`
			}
			err := tx.Raw("SHOW SESSION STATUS WHERE Variable_name IN ('Handler_read_next', 'Handler_icp_attempts')").Scan(&counters).Error
			for _, counter := range counters {
				read += sign * counter.Value
			}
			return err
		}
		before := count(-1)
		_, err := s.placeAll(tx, []*queuedCart{{lines: []Checkout{c}}})
		return errors.Join(before, err, count(1))
	})
	return read, err
}
