package live

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/reports"
)

const (
	// StoreEvery is how often a node should call [Service.StoreRefusals].
	StoreEvery = 2 * time.Second
	// refusalsKeptFor is how long the table keeps a minute's counts.
	refusalsKeptFor = 7 * day
	// mostNamed bounds the rows with a campaign that a node adds for one minute. It stores the refusals of
	// further campaigns with the promotion_id 0, but still under their merchant and platform sale.
	mostNamed = 1000
	// mostUnstored bounds the counts in memory while the database takes no writes. Further campaigns' refusals count for no merchant.
	mostUnstored = 100_000
)

// refusalCounts has the refusals that a node has yet to store.
type refusalCounts struct {
	mu       sync.Mutex
	unstored map[campaignCause]int64

	storing sync.Mutex
	minute  instant.Time
	named   map[campaignCause]bool // the rows of that minute that name their campaigns
}

type campaignCause struct {
	promotionID int64
	cause       string
}

func (c *refusalCounts) add(key campaignCause, checkouts int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unstored == nil {
		c.unstored = map[campaignCause]int64{}
	}
	if len(c.unstored) >= mostUnstored && c.unstored[key] == 0 {
		key.promotionID = 0
	}
	c.unstored[key] += checkouts
}

func (c *refusalCounts) take() (taken map[campaignCause]int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken, c.unstored = c.unstored, nil
	return taken
}

// refusal is a row of the table refusals.
type refusal struct {
	MinuteAt                    instant.Time
	MerchantID                  string
	PlatformSaleID, PromotionID int64
	Cause                       string
	Checkouts                   int64
}

// rows returns the rows to add for some counts, in the order of the table's key, which is the order of their locks.
func (c *refusalCounts) rows(counts map[campaignCause]int64, owners map[int64]*owner, minute instant.Time) (rows []refusal) {
	if c.minute != minute {
		c.minute, c.named = minute, map[campaignCause]bool{}
	}
	merged := map[refusal]int64{}
	for key, checkouts := range counts {
		row := refusal{MinuteAt: minute, Cause: key.cause}
		if o := owners[key.promotionID]; o != nil {
			if row.MerchantID, row.PlatformSaleID = o.MerchantID, o.PlatformSaleID; c.named[key] || len(c.named) < mostNamed {
				row.PromotionID, c.named[key] = o.ID, true
			}
		}
		merged[row] += checkouts
	}
	for row, checkouts := range merged {
		row.Checkouts = checkouts
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b refusal) int {
		return cmp.Or(cmp.Compare(a.MerchantID, b.MerchantID), cmp.Compare(a.PlatformSaleID, b.PlatformSaleID), cmp.Compare(a.PromotionID, b.PromotionID), cmp.Compare(a.Cause, b.Cause))
	})
	return rows
}

// CountRefusal counts a refused checkout in memory.
func (s *Service) CountRefusal(promotionID int64, cause string) {
	s.refusals.add(campaignCause{promotionID, cause}, 1)
}

// StoreRefusals adds the counts in memory to those of the present minute. If it fails, they stay in memory.
func (s *Service) StoreRefusals(ctx context.Context) error {
	s.refusals.storing.Lock()
	defer s.refusals.storing.Unlock()
	counts := s.refusals.take()
	if len(counts) == 0 {
		return nil
	}
	var ids []int64
	for key := range counts {
		ids = append(ids, key.promotionID)
	}
	err := s.db.Write(ctx, func(tx *gorm.DB) error {
		owners, err := readOwners(tx, ids)
		if err != nil {
			return err
		}
		added := "excluded.checkouts"
		if tx.Name() == "mysql" {
			added = "VALUES(checkouts)"
		}
		merge := clause.OnConflict{DoUpdates: clause.Set{{Column: clause.Column{Name: "checkouts"}, Value: gorm.Expr("checkouts + " + added)}}}
		return database.Insert(tx.Clauses(merge), s.refusals.rows(counts, owners, minuteOf(s.now())))
	})
	if err != nil {
		for key, checkouts := range counts {
			s.refusals.add(key, checkouts)
		}
	}
	return err
}

// PruneRefusals deletes the counts that are over a week old.
func PruneRefusals(ctx context.Context, db *database.DB, now instant.Time) error {
	return db.Write(ctx, func(tx *gorm.DB) error {
		return tx.Exec("DELETE FROM refusals WHERE minute_at < ?", now-refusalsKeptFor).Error
	})
}

// firstRefusal returns from when a window's refusals count. Those of a platform sale include the buyers who came too early.
func (w window) firstRefusal() instant.Time {
	if w.saleID != 0 {
		return w.From - refusalsKeptFor
	}
	return w.From
}

// refusals starts a query of the view's refusals in a period.
func (v View) refusals(db *gorm.DB, p reports.Period) *gorm.DB {
	return v.narrow(db.Table("refusals"), "refusals").Where("minute_at >= ? AND minute_at < ?", p.From, p.To)
}

// Refused is how many checkouts one campaign has refused for one cause. PromotionID is 0 for those that were stored without their campaign.
type Refused struct {
	PromotionID             int64
	MerchantID, Name, Cause string
	Checkouts               int64
}

// Refusals returns the view's refusals by campaign, the most common first. If cause is not empty, it returns only those for that cause.
func (s *Service) Refusals(ctx context.Context, v View, cause string) (all []Refused, err error) {
	db := s.db.WithContext(ctx)
	sums := v.refusals(db, reports.Period{From: v.firstRefusal(), To: s.now() + 1}).Where(&refusal{Cause: cause}).
		Select("promotion_id, merchant_id, cause, SUM(checkouts) AS checkouts").Group("promotion_id, merchant_id, cause")
	err = db.Table("(?) AS sums", sums).Joins("LEFT JOIN promotions ON promotions.id = promotion_id").
		Select("sums.*, COALESCE(name, '') AS name").Order("checkouts DESC, promotion_id, sums.merchant_id, cause").Scan(&all).Error
	return all, err
}
