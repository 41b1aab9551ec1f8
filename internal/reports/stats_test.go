package reports_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
