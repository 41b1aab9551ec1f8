package orders

import (
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// Erasable is some orders that nothing else can change, with all the campaigns in whose limits they count.
type Erasable struct {
	Orders    []*Order
	campaigns map[int64]*promotion.Promotion
}

// LockForErasure locks the campaigns of some orders exclusively, and then reads the orders. Whatever changes an order
// shares its campaign's lock. So does a checkout, which therefore finds either a buyer's orders or the hashes that replace them.
func LockForErasure(tx *gorm.DB, now instant.Time, orderIDs []int64) (e Erasable, err error) {
	ids, err := limitingCampaigns(tx, now, orderIDs)
	if err != nil {
		return e, err
	}
	if ids, err = database.FindIn[int64](database.Exclusive.Rows(tx, "promotions").Select("id"), "id", ids); err != nil {
		return e, err
	}
	if e.campaigns, err = campaigns(tx, ids); err != nil {
		return e, err
	}
	e.Orders, err = database.ScanIn[Order](ordersByID(tx), "id", orderIDs)
	return e, err
}

// limitingCampaigns returns the ids of the campaigns in whose limits some orders count. Those are
// their own, and the running campaigns for new buyers of each merchant whose team an order has joined as a new buyer.
func limitingCampaigns(tx *gorm.DB, now instant.Time, orderIDs []int64) ([]int64, error) {
	own, err := database.FindIn[int64](ordersByID(tx).Select("promotion_id"), "id", orderIDs)
	if err != nil {
		return nil, err
	}
	merchants, err := database.FindIn[string](tx.Table("new_buyers").Select("merchant_id"), "order_id", orderIDs)
	if err != nil {
		return nil, err
	}
	others, err := database.FindIn[int64](tx.Table("promotions").Select("id").Where("new_buyers_only AND closed_at = 0"), "merchant_id", merchants)
	if err != nil {
		return nil, err
	}
	found, err := campaigns(tx, others)
	return append(own, slices.DeleteFunc(keys(found), func(id int64) bool { return !running(found[id], now) })...), err
}

// Erase gives the orders another buyer id, and empties their metadata and identities. They must all be finished, and be of one buyer.
func (e Erasable) Erase(tx *gorm.DB, now instant.Time, alias string) error {
	if len(e.Orders) == 0 {
		return nil
	}
	if err := keepLimits(tx, now, e.campaigns, e.Orders); err != nil {
		return err
	}
	ids := each(e.Orders, func(o *Order) int64 { return o.ID })
	var indexed []database.Pair
	for _, o := range e.Orders {
		indexed = append(indexed, each(o.identities(), func(identity string) database.Pair { return database.Pair{ID: o.PromotionID, Name: identity} })...)
	}
	err := database.EachPair("promotion_id = ? AND identity = ?", indexed, func(_ []database.Pair, rows clause.Expr) error {
		return tx.Exec("DELETE FROM order_identities WHERE ? AND order_id IN ?", rows, ids).Error
	})
	if err != nil {
		return err
	}
	if err := tx.Exec("DELETE FROM new_buyers WHERE order_id IN ? AND identity <> ''", ids).Error; err != nil {
		return err
	}
	if err := tx.Exec("UPDATE "+database.Keyed(tx, "new_buyers")+" SET buyer_id = ? WHERE order_id IN ?", alias, ids).Error; err != nil {
		return err
	}
	return database.UpdateIn(tx, "orders", ids, "buyer_id = ?, metadata = '', identities = ''", alias)
}
