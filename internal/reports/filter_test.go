package reports_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// row is what the items of the three lists share.
type row struct {
	OrderNo string `json:"order_no"`
}

// numbersAfter reads the rest of a list, one item at a time.
func (s shop) numbersAfter(list, query, cursor string) (all []string) {
	for more := true; more; more = cursor != "" {
		page := apptest.Read[apptest.Page[row]](s.Do("GET /" + list + "?limit=1&" + query + "&cursor=" + cursor))
		for _, item := range page.Items {
			all = append(all, item.OrderNo)
		}
		cursor = page.NextCursor
	}
	return all
}

// numbers reads a whole list, and requires the same of its export.
func (s shop) numbers(list, query string) []string {
	all := s.numbersAfter(list, query, "")
	var exported []string
	for _, cells := range s.export(list + "?" + query) {
		exported = append(exported, cells["order_no"])
	}
	require.Equal(s.t, all, exported, "%s?%s", list, query)
	return all
}

// export returns a CSV file's rows, by heading.
func (s shop) export(path string) []map[string]string {
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(s.Do("GET /exports/"+path).Is(http.StatusOK).Body.String(), "\ufeff"))).ReadAll()
	require.NoError(s.t, err)
	return headed(records)
}

func headed(records [][]string) (rows []map[string]string) {
	for _, record := range records[1:] {
		cells := map[string]string{}
		for i, cell := range record {
			cells[records[0][i]] = cell
		}
		rows = append(rows, cells)
	}
	return rows
}

func TestEachFilterSelectsTheSameOnEveryListAndItsExport(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		f := apptest.Campaign(apptest.T(0), apptest.T(end))
		f.MerchantID = new("m-2")
		other := s.Create(f)
		// The clocks of two nodes differ, so c has an earlier time than b, and a later id.
		for _, o := range []struct {
			no, buyer, payment string
			p                  promotion.Promotion
			at                 time.Duration
		}{{"a", "x", "1", s.p, 1}, {"b", "y", "2", other, 3}, {"c", "x", "3", other, 2}, {"d", "y", "4", s.p, 3}, {"export", "z", "5", s.p, 4}} {
			s.Jump(o.at * time.Second)
			c := apptest.Checkout(o.p, 0)
			c.OrderNo, c.BuyerID = o.no, o.buyer
			s.Do("POST /orders/"+s.Place(c).OrderNo+"/payments", orders.Payment{PaymentID: o.payment, Amount: 5}).Is(http.StatusOK)
		}
		from, to := fmt.Sprint("from=", apptest.T(2*time.Second)), fmt.Sprint("to=", apptest.T(4*time.Second))
		for query, want := range map[string]string{
			"order_no=export": "export", "payment_id=2": "b", "buyer_id=x": "a c", fmt.Sprint("promotion_id=", s.p.ID): "a d export", "merchant_id=m-1": "a d export",
			from: "c b d export", to: "a c b d", from + "&" + to: "c b d", from + "&merchant_id=m-2": "c b", from + "&buyer_id=y": "b d",
			fmt.Sprint(to, "&promotion_id=", other.ID): "c b", "currency=USD": "", "buyer_id=x&merchant_id=m-2": "c", "payment_id=2&order_no=a": "",
		} {
			for _, list := range []string{"orders", "payments", "refunds"} {
				assert.Equal(t, want, strings.Join(s.numbers(list, query), " "), "%s?%s", list, query)
				newest := s.numbers(list, query+"&newest=true")
				slices.Reverse(newest)
				assert.Equal(t, want, strings.Join(newest, " "), "%s?%s, newest first", list, query)
			}
		}
		assert.Equal(t, []string{"c", "b", "d"}, s.numbers("refunds", "status=PENDING&received_"+from+"&received_"+to))
	})
}

func TestACursorOfTheLastReleaseFinishesItsListByID(t *testing.T) {
	eachShop(t, flashSale, func(t *testing.T, s shop) {
		for i, at := range []time.Duration{4, 2, 3, 1} { // as nodes whose clocks differ would place them
			s.Jump(at * time.Second)
			c := apptest.Checkout(s.p, 0)
			c.OrderNo, c.BuyerID = "abcd"[i:i+1], "x"
			s.Do("POST /orders/"+s.Place(c).OrderNo+"/payments", orders.Payment{PaymentID: c.OrderNo, Amount: 5}).Is(http.StatusOK)
		}
		s.Jump(5 * time.Second)
		for list, status := range map[string]string{"orders": "status=UNPAID&status=PAID", "refunds": "status=PENDING&status=FAILED"} {
			b := apptest.All[struct{ ID int64 }](s.Client, "/"+list+"?order_no=b")[0].ID
			for _, query := range []string{"merchant_id=m-1", "buyer_id=x", status} {
				assert.Equal(t, []string{"d", "b", "c", "a"}, s.numbers(list, query), "%s?%s", list, query)
				assert.Equal(t, []string{"c", "d"}, s.numbersAfter(list, query, fmt.Sprint(b)), "%s?%s", list, query)
				assert.Equal(t, []string{"a"}, s.numbersAfter(list, query+"&newest=true", fmt.Sprint(b)), "%s?%s", list, query)
			}
			assert.Equal(t, []string{"c", "a"}, s.numbersAfter(list, fmt.Sprint("from=", apptest.T(0)), fmt.Sprint(b)), "%s of a period were by time then too", list)
			s.Do("GET /"+list+"?cursor=t").Refused(http.StatusUnprocessableEntity, "invalid")
		}
	})
}

func TestARefundThatIsRetriedWhileItsListIsReadIsInIt(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		o := s.Place(apptest.Checkout(s.p, 0))
		s.Do("POST /orders/"+o.OrderNo+"/payments", orders.Payment{PaymentID: "short", Amount: 5}).Is(http.StatusOK)
		set := func(status orders.RefundStatus) {
			assert.NoError(t, s.DB.Write(t.Context(), func(tx *gorm.DB) error { return tx.Exec("UPDATE refunds SET status = ?", status).Error }))
		}
		set(orders.RefundFailed)
		var retry sync.Once
		require.NoError(t, s.DB.Callback().Query().After("gorm:query").Register("retry", func(q *gorm.DB) {
			if q.Statement.Table == "refunds" {
				retry.Do(func() { set(orders.RefundPending) })
			}
		}))
		assert.Len(t, apptest.All[row](s.Client, "/refunds?merchant_id=m-1"), 1)
	})
}

func TestAnExportShowsMoneyAndTimesAsPeopleReadThemAndKeepsTextAsText(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		const formula = `=HYPERLINK("x")`
		c := apptest.Checkout(s.p, s.Buy(s.p, 0).TeamID)
		c.OrderNo, c.BuyerID, c.ShippingAmount = "202711110000000001", formula, 805
		o := s.Pay(s.Place(c)).Order
		s.Return(o, orders.Return{RefundNo: "007", Amount: 5, Reason: formula}).Is(http.StatusCreated)

		for list, want := range map[string]map[string]string{
			"orders":   {"buyer_id": formula, "goods_amount": "9.90", "shipping_amount": "8.05", "amount": "17.95", "refunded_amount": "0.05", "created_at": "2040-11-11 08:00:00"},
			"payments": {"buyer_id": formula, "amount": "17.95", "earned_amount": "17.90", "outcome": "accepted", "paid_at": "", "time_zone": "Asia/Shanghai"},
			"refunds":  {"note": formula, "refund_no": "007", "amount": "0.05", "order_no": o.OrderNo},
		} {
			path := list + "?time_zone=Asia/Shanghai&order_no=" + o.OrderNo
			book, err := excelize.OpenReader(s.Do("GET /exports/" + path + "&format=xlsx").Is(http.StatusOK).Body)
			require.NoError(t, err)
			records, err := book.GetRows(book.GetSheetName(0))
			require.NoError(t, err)
			assert.Subset(t, headed(records)[0], want)

			for name, text := range want {
				want[name] = cmp.Or(map[string]string{formula: "'" + formula, "007": "'007", o.OrderNo: "'" + o.OrderNo, "2040-11-11 08:00:00": "2040-11-11T08:00:00+08:00"}[text], text)
			}
			assert.Subset(t, s.export(path)[0], want)
			assert.Contains(t, s.export(path + "&lang=zh")[0], "订单号")
		}
	})
}

func TestAnExportGoesOnPastItsFirstPage(t *testing.T) {
	testenv.Slow(t)
	eachShop(t, nil, func(t *testing.T, s shop) {
		cart := make([]orders.Order, 100)
		var placing sync.WaitGroup
		for i := range cart {
			placing.Go(func() { cart[i] = s.Place(apptest.Checkout(s.p, 0)) })
		}
		placing.Wait()
		for i := range 12 {
			s.PayCart(fmt.Sprint(i), cart...).Is(http.StatusOK)
		}
		for list, want := range map[string]int{"payments": 1200, "refunds": 1100} {
			parts := map[string]bool{}
			rows := s.export(fmt.Sprint(list, "?from=", apptest.T(0)))
			for _, cells := range rows {
				parts[cells["payment_id"]+cells["order_no"]] = true
			}
			assert.Equal(t, []int{want, want}, []int{len(rows), len(parts)}, list)
		}
		for n, want := range map[int]bool{1199: true, 1200: false} {
			over, err := s.Reports.Exceeds(t.Context(), promotion.Actor{}, reports.PaymentFilter{}, n)
			require.NoError(t, err)
			assert.Equal(t, want, over)
		}
	})
}
