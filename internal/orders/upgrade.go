package orders

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// blanks are the columns that a node of release 50151c6 leaves out, as it sells on during an upgrade.
var blanks = []struct{ table, index, blank, set string }{{
	"payments", "payments_promotion", "promotion_id = 0 AND (SELECT 1 FROM orders WHERE orders.id = order_id)", `
		merchant_id = (SELECT merchant_id FROM orders WHERE orders.id = order_id),
		currency = (SELECT currency FROM orders WHERE orders.id = order_id),
		promotion_id = (SELECT promotion_id FROM orders WHERE orders.id = order_id)`,
}, {
	"refunds", "refunds_received", "received_at = 0 AND (SELECT MIN(received_at) FROM payments WHERE payments.id = payment_id)",
	"received_at = (SELECT MIN(received_at) FROM payments WHERE payments.id = payment_id)",
}}

// fillIn completes such rows, before a read that goes by those columns.
func (s *Service) fillIn(ctx context.Context) error {
	for _, b := range blanks {
		for more := true; more; {
			var ids []string
			if err := database.ByIndex(s.db.WithContext(ctx), b.table, b.index).Where(b.blank).Limit(database.Chunk).Pluck("id", &ids).Error; err != nil {
				return err
			}
			if len(ids) == 0 {
				break
			}
			err := s.db.Write(ctx, func(tx *gorm.DB) error {
				return tx.Exec("UPDATE "+database.Keyed(tx, b.table)+" SET "+b.set+" WHERE id IN ?", ids).Error
			})
			if err != nil {
				return err
			}
			more = len(ids) == database.Chunk
		}
	}
	return nil
}
