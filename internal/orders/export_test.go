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
	err = s.write(ctx, func(tx *gorm.DB) error { return s.receiveAll(tx, notices, false) })
	return each(notices, func(n *queuedPayment) []Receipt { return n.receipts }), each(notices, func(n *queuedPayment) error { return n.refusal }), err
}
