package reports_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func TestTotalsAddUpTheRowsOfTheSameList(t *testing.T) {
	goods := []promotion.GoodsFields{{SKU: "TEA", Price: 990}, {SKU: "RICE", Price: 500}}
	eachShop(t, func(f *promotion.Fields) { f.Goods = goods }, func(t *testing.T, s shop) {
		f := apptest.FlashSale(apptest.T(0), apptest.T(end))
		f.MerchantID, f.Currency, f.Goods = new("m-2"), new("USD"), goods[:1]
		rice := apptest.Checkout(s.p, 0)
		rice.SKU = "RICE"
		cart := []orders.Order{s.Place(rice), s.Place(apptest.Checkout(s.p, 0))}
		s.PayCart("first", cart...).Is(http.StatusOK)
		s.PayCart("second", cart...).Is(http.StatusOK)
		s.Buy(s.Create(f), 0)

		both := []reports.ListTotal{{Currency: "CNY", Count: 2, Amount: 1490}}
		for list, want := range map[string][]reports.ListTotal{
			"orders?":                     append(both, reports.ListTotal{Currency: "USD", Count: 1, Amount: 990}),
			"orders?sku=TEA":              {{Currency: "CNY", Count: 1, Amount: 990}, {Currency: "USD", Count: 1, Amount: 990}},
			"orders?sku=RICE&status=PAID": {{Currency: "CNY", Count: 1, Amount: 500}},
			"orders?sku=RICE&sku=TEA&merchant_id=m-1": both,
			"orders?sku=tea": {},
			"orders?payment_id=first&payment_id=second": both,
			"payments?merchant_id=m-1":                  {{Currency: "CNY", Count: 4, Amount: 2980}},
			"payments?state=held":                       both,
			"refunds?status=PENDING&status=FAILED":      both,
		} {
			assert.Equal(t, want, apptest.Read[apptest.Page[reports.ListTotal]](s.Do("GET /totals/"+list)).Items, list)
			var count int64
			for _, total := range want {
				count += total.Count
			}
			assert.Len(t, apptest.All[struct{}](s.Client, "/"+list), int(count), list)
		}
		s.As(auth.Merchant, "m-1").Do("GET /totals/orders?identity=phone").Refused(http.StatusForbidden, "forbidden")
	})
}

func TestTeamsAreListedByWhenTheyFinishedWhetherFewOrManyDid(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		var succeeded []int64
		for hour := range time.Duration(4) {
			s.Jump(hour * time.Hour)
			succeeded = append(succeeded, s.Buy(s.p, s.Buy(s.p, 0).TeamID).TeamID)
		}
		query := fmt.Sprintf("GET /teams?status=SUCCEEDED&limit=2&finished_from=%s&finished_to=%s", apptest.T(time.Hour), apptest.T(3*time.Hour))
		for range 2 {
			page := apptest.Read[apptest.Page[struct{ ID int64 }]](s.Do(query))
			assert.Equal(t, apptest.Page[struct{ ID int64 }]{Items: []struct{ ID int64 }{{succeeded[1]}, {succeeded[2]}}}, page)
			require.NoError(t, s.DB.Exec(`INSERT INTO teams (promotion_id, merchant_id, status, size, seats_taken, paid_count, virtual_count, deadline, created_at, finished_at)
				WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 55) SELECT ?, 'm-1', 'CANCELLED', 2, 0, 0, 0, 0, 0, ? FROM n a, n b`, s.p.ID, apptest.T(time.Hour)).Error)
		}
	})
}
