package reports

import (
	"context"
	"maps"
	"sync"

	"golang.org/x/sync/semaphore"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// The stats of a platform sale read all its orders. So those who ask for the same stats take turns,
// and a read serves them all for saleStatsFreshFor after it has ended.
const (
	saleStatsFreshFor = 3 * instant.Second
	saleStatsKeptFor  = instant.Minute
)

// saleReads has the latest read of the stats that have been asked for lately.
type saleReads struct {
	mu     sync.Mutex
	latest map[owners]*saleRead
}

type saleRead struct {
	askedAt instant.Time // under the lock of saleReads

	turn    *semaphore.Weighted // for all that follows
	stats   []Stats
	endedAt instant.Time
}

// of returns the latest read for some campaigns, which may be new and empty.
func (r *saleReads) of(enrolled owners, now instant.Time) *saleRead {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.latest, func(_ owners, read *saleRead) bool { return read.askedAt < now-saleStatsKeptFor })
	if r.latest[enrolled] == nil {
		r.latest[enrolled] = &saleRead{turn: semaphore.NewWeighted(1)}
	}
	r.latest[enrolled].askedAt = now
	return r.latest[enrolled]
}

// SaleStats returns the figures of those of a platform sale's campaigns that the actor sees, for each of their currencies,
// all as of one moment. Other callers get the same slice, so do not change it.
func (s *Service) SaleStats(ctx context.Context, by promotion.Actor, saleID int64) ([]Stats, error) {
	if _, err := s.promotions.GetSale(s.db.WithContext(ctx), saleID); err != nil {
		return nil, err
	}
	enrolled := owners{PlatformSaleID: saleID, MerchantID: by.MerchantID}
	read := s.saleReads.of(enrolled, s.now())
	if err := read.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer read.turn.Release(1)
	if now := s.now(); now >= read.endedAt+saleStatsFreshFor || now < read.endedAt {
		stats, err := s.statsByCurrency(ctx, enrolled)
		if err != nil {
			return nil, err
		}
		read.stats, read.endedAt = stats, s.now()
	}
	return read.stats, nil
}

func (s *Service) statsByCurrency(ctx context.Context, enrolled owners) (all []Stats, err error) {
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		var currencies []string
		if err := enrolled.of(tx).Select("DISTINCT currency").Order("currency").Scan(&currencies).Error; err != nil {
			return err
		}
		all = make([]Stats, len(currencies))
		for i, currency := range currencies {
			campaigns := gorm.Expr("promotion_id IN (?)", enrolled.of(tx).Where("currency = ?", currency))
			if all[i], err = s.statsOf(tx, campaigns, currency); err != nil {
				return err
			}
			if all[i].ByTier, err = statsByTier(tx, campaigns); err != nil {
				return err
			}
		}
		return nil
	})
	return all, err
}
