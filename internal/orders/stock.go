package orders

import (
	"cmp"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// GoodsKey identifies one SKU of one campaign.
type GoodsKey struct {
	PromotionID int64
	SKU         string
}

// stock is a SKU as a checkout has read it.
type stock struct {
	promotion.Goods
	// Overdue says that some order or team, in any campaign, has a task that is due and has not run.
	Overdue bool
}

// readStock reads the checkouts' SKUs. It reads Overdue in the same statement, so that no task can commit between the two.
func (s *Service) readStock(tx *gorm.DB, now instant.Time, requests []*queuedCheckout) (map[string]stock, error) {
	maybe, err := s.mayBeOverdue(tx, now)
	if err != nil {
		return nil, err
	}
	q := tx.Table("goods").Where("promotion_id = ?", requests[0].PromotionID)
	if maybe {
		q = q.Select("*, EXISTS (?) AS overdue", s.overdueAt(tx, now))
	}
	goods, err := database.FindIn[stock](q, "sku", each(requests, func(p *queuedCheckout) string { return p.SKU }))
	return index(goods, func(g stock) string { return g.SKU }), err
}

// writeStock is the last write, so that a busy SKU's row is locked for as short a time as possible.
// The stock was read without a lock, so it is this statement's condition that enforces the quota.
func (c *change) writeStock() error {
	inOrder := func(a, b GoodsKey) int {
		return cmp.Or(cmp.Compare(a.PromotionID, b.PromotionID), cmp.Compare(a.SKU, b.SKU))
	}
	for _, goods := range slices.SortedFunc(maps.Keys(c.stock), inOrder) {
		units := c.stock[goods]
		result := c.tx.Exec("UPDATE "+database.Keyed(c.tx, "goods")+` SET taken = taken + ?, ordered = TRUE
			WHERE promotion_id = ? AND sku = ? AND (? < 0 OR quota = 0 OR taken + ? <= quota)`, units, goods.PromotionID, goods.SKU, units, units)
		if result.Error != nil {
			return result.Error
		}
		if units > 0 && result.RowsAffected == 0 {
			return errRaced
		}
	}
	return nil
}

// UnitsLeft is the SQL condition that a row of promotions has a unit left to sell.
const UnitsLeft = "EXISTS (SELECT 1 FROM goods WHERE goods.promotion_id = promotions.id AND (quota = 0 OR taken < quota))"

// inStock returns those of the campaigns that have a unit left.
func inStock(db *gorm.DB, promotionIDs []int64) ([]int64, error) {
	return database.FindIn[int64](db.Table("promotions").Select("id").Where(UnitsLeft), "id", promotionIDs)
}

// markSoldOut marks the teams whose campaigns have no unit left. Call it before recording an event in which a team may be joinable.
func markSoldOut(db *gorm.DB, teams ...*lockedTeam) error {
	stocked, err := inStock(db, each(teams, func(t *lockedTeam) int64 { return t.PromotionID }))
	for _, t := range teams {
		t.soldOut = !slices.Contains(stocked, t.PromotionID)
	}
	return err
}
