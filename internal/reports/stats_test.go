package reports_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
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

func teamCounts(forming, succeeded, failed int64) map[orders.TeamStatus]int64 {
	return map[orders.TeamStatus]int64{"PENDING": 0, "FORMING": forming, "SUCCEEDED": succeeded, "FAILED": failed, "CANCELLED": 0}
}

func TestStatsAreSplitByTierOnlyIfACampaignHasTiers(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) {
		f.Goods[0].Tiers = promotion.Tiers{{TeamSize: 3, Price: 790, LeaderPrice: new(int64(590))}, {TeamSize: 9, Price: 590}}
	}, func(t *testing.T, s shop) {
		s.Buy(s.p, s.Buy(s.p, 0).TeamID)
		full := s.lead(3).TeamID
		s.Buy(s.p, full)
		s.Buy(s.p, full)
		s.Do(fmt.Sprintf("POST /teams/%d/fail", s.lead(3).TeamID)).Is(http.StatusOK)
		s.lead(3)

		assert.Equal(t, []reports.TierStats{
			{TeamSize: 2, Teams: teamCounts(0, 1, 0), SuccessRate: 1, Units: 2, Revenue: 2 * 990},
			{TeamSize: 3, Teams: teamCounts(1, 1, 1), SuccessRate: 0.5, Units: 3, Revenue: 590 + 2*790},
			{TeamSize: 9, Teams: teamCounts(0, 0, 0)},
		}, apptest.Read[reports.Stats](s.Do("GET /promotions/1/stats")).ByTier)
		plain := s.Create(apptest.Campaign(apptest.T(0), apptest.T(end)))
		assert.NotContains(t, s.Do(fmt.Sprintf("GET /promotions/%d/stats", plain.ID)).Is(http.StatusOK).Body.String(), "by_tier")
	})
}

func saleStats(c apptest.Client) []reports.Stats {
	return apptest.Read[apptest.Page[reports.Stats]](c.Do("GET /platform-sales/1/stats")).Items
}

func TestASalesStatsAreSplitByTheSizesOfItsTeams(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		sale := s.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(0), apptest.T(end))).PlatformSale
		tiered, plain := apptest.Enrolment(sale), apptest.Enrolment(sale)
		tiered.Goods[0].Tiers, plain.MerchantID = promotion.Tiers{{TeamSize: 5, Price: 790}}, new("m-2")
		s.Buy(s.p, s.Buy(s.p, 0).TeamID) // It is not in the sale.
		s.p = s.Create(tiered)
		s.lead(5)
		s.Buy(s.p, s.lead(2).TeamID)
		s.p = s.Create(plain)
		stored := s.Buy(s.p, s.lead(2).TeamID)
		require.NoError(t, s.DB.Write(t.Context(), func(tx *gorm.DB) error { // as an earlier release stored it
			return tx.Exec("UPDATE orders SET team_size = 0 WHERE id = ?", stored.ID).Error
		}))

		assert.Equal(t, []reports.TierStats{
			{TeamSize: 2, Teams: teamCounts(0, 2, 0), SuccessRate: 1, Units: 4, Revenue: 4 * 990}, {TeamSize: 5, Teams: teamCounts(1, 0, 0)},
		}, saleStats(s.Client)[0].ByTier)
		assert.Nil(t, saleStats(s.As(auth.Merchant, "m-2"))[0].ByTier)
	})
}

func TestThoseWhoPollASalesStatsShareOneReadForThreeSeconds(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	p := n.Create(apptest.Enrolment(n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(end))).PlatformSale))
	for i, step := range []struct {
		at    time.Duration
		units int64
	}{{time.Second, 1}, {4*time.Second - time.Millisecond, 1}, {4 * time.Second, 3}, {0, 4}} { // At last the clock is set back.
		n.Jump(step.at)
		n.Buy(p, 0)
		assert.Equal(t, step.units, saleStats(n.Client)[0].Units, i)
	}
	assert.Empty(t, saleStats(n.As(auth.Merchant, "m-2")))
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
