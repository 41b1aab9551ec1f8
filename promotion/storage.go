package promotion

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
)

// promotionRow is a campaign as it is written.
type promotionRow struct {
	*Promotion
	FoldedName string
}

func (promotionRow) TableName() string { return "promotions" }

type goodsRow struct {
	PromotionID int64
	Position    int
	Goods
	// Ordered is set once the SKU has had an order. It is not on the campaign's row, because an order
	// has only a shared lock on that row, and it writes this one anyway.
	Ordered bool
}

func (goodsRow) TableName() string { return "goods" }

func notFound(id int64) problem.Cause { return problem.NotFound("there is no campaign %d", id) }

func givenTwice(id int64) problem.Cause { return problem.Value("campaign %d is given twice", id) }

// load reads the campaigns that the actor may see, with their goods. It applies the latest acts of their platform sales in memory.
func load(db *gorm.DB, by Actor, ids []int64) (map[int64]*Promotion, error) {
	found, err := loadStored(db, db, by, ids)
	if err != nil {
		return nil, err
	}
	return found, FollowPlatformSales(db, slices.Collect(maps.Values(found))...)
}

// loadStored is load without the acts of the platform sales. It reads the campaigns' rows through q, which may lock them.
func loadStored(tx, q *gorm.DB, by Actor, ids []int64) (map[int64]*Promotion, error) {
	found, err := database.FindIn[*Promotion](q, "id", ids)
	if err != nil {
		return nil, err
	}
	seen := make(map[int64]*Promotion, len(found))
	for _, p := range found {
		if by.Sees(p.MerchantID) {
			seen[p.ID] = p
		}
	}
	return seen, loadGoods(tx, seen)
}

func loadGoods(db *gorm.DB, promotions map[int64]*Promotion) error {
	goods, err := database.FindIn[goodsRow](db.Order("position"), "promotion_id", slices.Collect(maps.Keys(promotions)))
	if err != nil {
		return err
	}
	for _, p := range promotions {
		p.Goods = []Goods{}
	}
	for _, g := range goods {
		p := promotions[g.PromotionID]
		p.Goods = append(p.Goods, g.Goods)
	}
	return loadTeamStock(db, promotions)
}

// lockOne locks a campaign, and stores the latest acts of its platform sale.
func (s *Service) lockOne(tx *gorm.DB, by Actor, id int64) (*Promotion, error) {
	p, err := lockStored(tx, by, id)
	if err != nil {
		return nil, err
	}
	return p, s.CatchUp(tx, p)
}

// lockStored locks a campaign's merchant and then the campaign, and returns the campaign as it is stored.
func lockStored(tx *gorm.DB, by Actor, id int64) (*Promotion, error) {
	var merchants []string
	if err := tx.Model(&Promotion{}).Where("id = ?", id).Pluck("merchant_id", &merchants).Error; err != nil {
		return nil, err
	}
	if len(merchants) == 0 || !by.Sees(merchants[0]) {
		return nil, notFound(id)
	}
	if err := lockMerchants(tx, merchants); err != nil {
		return nil, err
	}
	found, err := loadStored(tx, database.Exclusive.Rows(tx, "promotions"), by, []int64{id})
	if err != nil || found[id] == nil {
		return nil, cmp.Or[error](err, notFound(id))
	}
	return found[id], nil
}

// withOrders returns those of the campaigns that have ever had an order.
func withOrders(tx *gorm.DB, ids []int64) ([]int64, error) {
	return database.FindIn[int64](tx.Table("goods").Distinct("promotion_id").Where("ordered"), "promotion_id", ids)
}

// storeRows updates the campaigns that exist, and gives ids to the others.
func storeRows(tx *gorm.DB, revisions []*revision) error {
	var added, edited []promotionRow
	for _, r := range revisions {
		row := promotionRow{r.next, strings.ToLower(r.next.Name)}
		if r.old == nil {
			added = append(added, row)
		} else {
			edited = append(edited, row)
		}
	}
	// These rows exist and are locked. An upsert sets hundreds in one statement.
	if err := database.Insert(tx.Clauses(clause.OnConflict{UpdateAll: true}), edited); err != nil {
		return err
	}
	return database.InsertWithIDs(tx, "promotions", added, "merchant_id IN ?", func(p promotionRow) (*int64, string) { return &p.ID, p.MerchantID })
}

// storeGoods replaces the campaigns' goods. No order can be using the old rows, because an order needs a shared lock on its campaign.
func storeGoods(tx *gorm.DB, revisions []*revision) error {
	edited := editedIDs(revisions)
	sold, err := withOrders(tx, edited)
	if err != nil {
		return err
	}
	if err := database.DeleteIn(tx, "goods", "promotion_id", edited); err != nil {
		return err
	}
	slices.Sort(sold)
	var rows []goodsRow
	for _, r := range revisions {
		_, ordered := slices.BinarySearch(sold, r.next.ID)
		for i, g := range r.next.Goods {
			rows = append(rows, goodsRow{r.next.ID, i, g, ordered})
		}
	}
	return database.Insert(tx, rows)
}

// inOrder runs steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
