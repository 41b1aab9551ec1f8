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

type GoodsKey struct {
	PromotionID int64
	SKU         string
}

// stock is a SKU as it stands.
type stock struct {
	promotion.Goods
	// Overdue says that some order or team, of any campaign, is past its time and not yet dealt with.
	Overdue bool
}

// readStock reads in one statement the stock and whether deadlines are overdue, so that both are of one moment.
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

// writeStock comes last, so that a hot SKU's row is locked only for the commit.
// Its guard is what keeps a quota; the reads before it took no lock.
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

// UnitsLeft is the condition that the row of promotions has something to sell.
const UnitsLeft = "EXISTS (SELECT 1 FROM goods WHERE goods.promotion_id = promotions.id AND (quota = 0 OR taken < quota))"

// inStock returns those of the campaigns that have a unit left.
func inStock(db *gorm.DB, promotionIDs []int64) ([]int64, error) {
	return database.FindIn[int64](db.Table("promotions").Select("id").Where(UnitsLeft), "id", promotionIDs)
}

// markSoldOut notes which teams have a campaign with no unit left. Call it before an event that says whether a team is joinable.
func markSoldOut(db *gorm.DB, teams ...*lockedTeam) error {
	stocked, err := inStock(db, each(teams, func(t *lockedTeam) int64 { return t.PromotionID }))
	for _, t := range teams {
		t.soldOut = !slices.Contains(stocked, t.PromotionID)
	}
	return err
}
