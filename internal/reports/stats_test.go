package reports_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func TestBuyersWhoseIDsDifferOnlyAtTheEndAreCountedApart(t *testing.T) {
	eachShop(t, flashSale, func(t *testing.T, s shop) {
		for _, last := range []string{"a", "b", "b"} {
			checkout := apptest.Checkout(s.p, 0)
			checkout.BuyerID = strings.Repeat("买", 127) + last
			s.Pay(s.Place(checkout))
		}
		stats, err := s.Reports.Stats(t.Context(), promotion.Actor{}, s.p.ID)
		require.NoError(t, err)
		assert.Equal(t, []int64{2, 3, 3 * 990, 3 * 990}, []int64{stats.Buyers, stats.Units, stats.Revenue, stats.NetRevenue})
	})
}

func TestStatsAreSplitByTierOnlyIfACampaignHasTiers(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) {
		f.Goods[0].Tiers = promotion.Tiers{{TeamSize: 3, Price: 790, LeaderPrice: new(int64(590))}, {TeamSize: 9, Price: 590}}
	}, func(t *testing.T, s shop) {
		stored := s.Buy(s.p, s.Buy(s.p, 0).TeamID)
		require.NoError(t, s.DB.Write(t.Context(), func(tx *gorm.DB) error { // as an earlier release stored it
			return tx.Exec("UPDATE orders SET team_size = 0 WHERE id = ?", stored.ID).Error
		}))
		full := s.lead(3).TeamID
		s.Buy(s.p, full)
		s.Buy(s.p, full)
		s.Do(fmt.Sprintf("POST /teams/%d/fail", s.lead(3).TeamID)).Is(http.StatusOK)
		s.lead(3)

		teams := func(forming, succeeded, failed int64) map[orders.TeamStatus]int64 {
			return map[orders.TeamStatus]int64{"PENDING": 0, "FORMING": forming, "SUCCEEDED": succeeded, "FAILED": failed, "CANCELLED": 0}
		}
		assert.Equal(t, []reports.TierStats{
			{TeamSize: 2, Teams: teams(0, 1, 0), SuccessRate: 1, Units: 2, Revenue: 2 * 990},
			{TeamSize: 3, Teams: teams(1, 1, 1), SuccessRate: 0.5, Units: 3, Revenue: 590 + 2*790},
			{TeamSize: 9, Teams: teams(0, 0, 0)},
		}, apptest.Read[reports.Stats](s.Do("GET /promotions/1/stats")).ByTier)
		plain := s.Create(apptest.Campaign(apptest.T(0), apptest.T(end)))
		assert.NotContains(t, s.Do(fmt.Sprintf("GET /promotions/%d/stats", plain.ID)).Is(http.StatusOK).Body.String(), "by_tier")
	})
}

func TestTheLedgerIsOfOneMomentWhileOrdersChange(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		for round := range 10 {
			o := s.Buy(s.p, 0)
			s.Race(round, func() {
				b := s.Ledger("")[0]
				assert.Zero(t, b.Earned, "nothing is confirmed, in %+v", b)
			}, func() { s.Cancel(o).Is(http.StatusOK) })
		}
	})
}
