package reports_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/pricing"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

var statementSeeds = flag.Uint64("statement-seeds", 1, "how many seeds the property test of statements runs")

type statementList struct {
	Items []reports.Statement
	Final bool
}

func between(from, to time.Duration) string {
	return fmt.Sprintf("from=%s&to=%s", apptest.T(from), apptest.T(to))
}

func statementOf(c apptest.Client, query string) statementList {
	return apptest.Read[statementList](c.Do("GET /statements?" + query))
}

// everyPage reads a list two items at a time.
func everyPage[T any](c apptest.Client, path string) (all []T) {
	for cursor := "0"; cursor != ""; {
		page := apptest.Read[apptest.Page[T]](c.Do("GET " + path + "&limit=2&cursor=" + cursor))
		all, cursor = append(all, page.Items...), page.NextCursor
	}
	return all
}

// addUp merges the lines of each merchant and currency.
func addUp(lines []reports.Statement) []reports.Statement {
	sums := map[string]reports.Statement{}
	for _, l := range lines {
		s := sums[l.MerchantID+l.Currency]
		sums[l.MerchantID+l.Currency] = reports.Statement{
			MerchantID: l.MerchantID, Currency: l.Currency, Orders: s.Orders + l.Orders, Sales: s.Sales + l.Sales, Subsidy: s.Subsidy + l.Subsidy,
			Returns: s.Returns + l.Returns, SubsidyReturned: s.SubsidyReturned + l.SubsidyReturned, Payable: s.Payable + l.Payable,
		}
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b reports.Statement) int { return cmp.Compare(a.MerchantID+a.Currency, b.MerchantID+b.Currency) })
}

func lineOf(merchantID, currency string, sale bool, amount, subsidy int64) reports.Statement {
	if sale {
		return reports.Statement{MerchantID: merchantID, Currency: currency, Orders: 1, Sales: amount, Subsidy: subsidy, Payable: amount + subsidy}
	}
	return reports.Statement{MerchantID: merchantID, Currency: currency, Returns: amount, SubsidyReturned: subsidy, Payable: -amount - subsidy}
}

// trader buys and returns at random.
type trader struct {
	shop
	*rand.Rand
	campaigns []promotion.Promotion
	openTeams map[int64]int64 // by campaign
	bought    []orders.Order
}

// buy pays for an order, which is free one time in four. Half of the campaigns sell near the largest amount.
func (tr *trader) buy() {
	p := tr.campaigns[tr.IntN(len(tr.campaigns))]
	c := apptest.Checkout(p, tr.openTeams[p.ID])
	c.Quantity, c.ShippingAmount = 1+tr.Int64N(7), tr.Int64N(900)
	if p.Goods[0].Price > 990 {
		c.Quantity *= pricing.MaxAmount / p.Goods[0].Price / 8
	}
	c.DiscountAmount = c.Quantity*p.Goods[0].Price + c.ShippingAmount
	if tr.IntN(4) > 0 {
		c.DiscountAmount = tr.Int64N(c.DiscountAmount)
	}
	c.PlatformDiscount = tr.Int64N(c.DiscountAmount + 1)
	o := tr.Pay(tr.Place(c)).Order
	if tr.openTeams[p.ID] = 0; o.Status == orders.OrderPaid {
		tr.openTeams[p.ID] = o.TeamID
	}
	tr.bought = append(tr.bought, o)
}

// giveBack returns some of an order's money, of its units or of both. If all is set, it returns all that is left of those.
func (tr *trader) giveBack(o orders.Order, all bool) {
	o = tr.Order(o)
	amount, units := o.Amount-o.RefundedAmount, o.Quantity-o.ReturnedQuantity
	if !all {
		amount, units = tr.Int64N(amount+1), tr.Int64N(units+1)
	}
	asked := []orders.Return{{Amount: amount}, {Quantity: units}, {Amount: amount, Quantity: units}}[tr.IntN(3)]
	if o.Status != orders.OrderConfirmed || asked == (orders.Return{}) {
		return
	}
	left := o.PlatformDiscount
	for _, r := range tr.Refunds(o) {
		left -= r.Subsidy
	}
	want := left
	asked.RefundNo = fmt.Sprint("R-", tr.Uint64())
	switch full := o.ReturnedQuantity+asked.Quantity == o.Quantity || o.Amount > 0 && o.RefundedAmount+asked.Amount == o.Amount; {
	case full:
	case tr.IntN(4) == 0:
		asked.Subsidy = new(left + 1)
		tr.Return(o, asked).Refused(http.StatusConflict, "over_refund")
		want = tr.Int64N(left + 1)
		asked.Subsidy = &want
	case asked.Quantity > 0:
		want = min(left, exactShare(o.PlatformDiscount, asked.Quantity, o.Quantity))
	default:
		want = min(left, exactShare(o.PlatformDiscount, asked.Amount, o.Amount))
	}
	require.Equal(tr.t, want, apptest.Read[orders.Refund](tr.Return(o, asked).Is(http.StatusCreated)).Subsidy, "%+v of %+v", asked, o)
}

func exactShare(subsidy, part, whole int64) int64 {
	product := new(big.Int).Mul(big.NewInt(subsidy), big.NewInt(part))
	return product.Div(product, big.NewInt(whole)).Int64()
}

// expectedStatements works out a period's statements from the lists of orders and refunds.
func expectedStatements(sold []orders.Order, refunds []orders.Refund, from, to time.Duration) (lines []reports.Statement) {
	for _, o := range sold {
		if o.FinishedAt >= apptest.T(from) && o.FinishedAt < apptest.T(to) {
			lines = append(lines, lineOf(o.MerchantID, o.Currency, true, o.Amount, o.PlatformDiscount))
		}
	}
	for _, r := range refunds {
		if r.Reason == orders.AfterSale && r.CreatedAt >= apptest.T(from) && r.CreatedAt < apptest.T(to) {
			lines = append(lines, lineOf(r.MerchantID, r.Currency, false, r.Amount, r.Subsidy))
		}
	}
	return addUp(lines)
}

func TestStatementsOfAdjoiningPeriodsAddUpAndAgreeWithTheLedger(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const periods, steps = 5, 12
	for seed := range *statementSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			eachShop(t, nil, func(t *testing.T, s shop) {
				tr := &trader{shop: s, Rand: rand.New(rand.NewPCG(seed, uint64(len(t.Name())))), openTeams: map[int64]int64{}}
				for i := range 6 {
					f := apptest.FlashSale(apptest.T(0), apptest.T(end))
					if i%3 == 0 {
						f = apptest.Campaign(apptest.T(0), apptest.T(end))
					}
					f.MerchantID, f.Currency, f.Goods[0].Price = new(fmt.Sprint("m-", i/2)), new([]string{"CNY", "USD"}[i%2]), []int64{990, 999_999_937}[(i+i/2)%2]
					tr.campaigns = append(tr.campaigns, s.Create(f))
				}

				var finals [][]reports.Statement // Each is read as soon as it is final, while trade goes on.
				for step := range time.Duration(periods * steps) {
					s.At(step * time.Hour / steps)
					if step%steps == 1 && step > steps {
						hour := step / steps * time.Hour
						finals = append(finals, statementOf(s.Client, between(hour-time.Hour, hour)).Items)
					}
					if step < steps/2 || tr.IntN(3) == 0 {
						tr.buy()
					} else {
						tr.giveBack(tr.bought[tr.IntN(len(tr.bought))], false)
					}
				}
				for _, o := range tr.bought {
					tr.giveBack(o, true)
				}
				finals = append(finals, statementOf(s.Client, between((periods-1)*time.Hour, periods*time.Hour)).Items)

				sold, refunds := apptest.All[orders.Order](s.Client, "/orders?status=CONFIRMED"), apptest.All[orders.Refund](s.Client, "/refunds")
				for i, lines := range finals {
					from := time.Duration(i) * time.Hour
					require.Equal(t, expectedStatements(sold, refunds, from, from+time.Hour), addUp(lines), "hour %d", i)
					require.Equal(t, addUp(lines), everyPage[reports.Statement](s.Client, "/statements?"+between(from, from+time.Hour)), "hour %d, again", i)
				}
				whole := statementOf(s.Client, "").Items
				require.Equal(t, whole, addUp(slices.Concat(finals...)))
				for _, line := range whole {
					ledger := s.Ledger("merchant_id=" + line.MerchantID)
					i := slices.IndexFunc(ledger, func(b reports.Balance) bool { return b.Currency == line.Currency })
					assert.Equal(t, ledger[i].Earned, line.Sales-line.Returns)

					var rows []reports.Statement
					for _, e := range everyPage[reports.StatementEntry](s.Client, "/statement-entries?merchant_id="+line.MerchantID+"&currency="+line.Currency) {
						rows = append(rows, lineOf(e.MerchantID, e.Currency, e.Kind == reports.SaleEntry, e.Amount, e.Subsidy))
					}
					assert.Equal(t, []reports.Statement{line}, addUp(rows))
				}
			})
		})
	}
}

// subsidised is the checkout of an item of 200.00 with 8.00 of shipping, and a platform's coupon of 50.00.
func (s shop) subsidised(merchantID string) orders.Checkout {
	f := apptest.FlashSale(apptest.T(0), apptest.T(end))
	f.MerchantID, f.Goods[0].Price = &merchantID, 20000
	c := apptest.Checkout(s.Create(f), 0)
	c.ShippingAmount, c.DiscountAmount, c.PlatformDiscount = 800, 5000, 5000
	return c
}

func TestAMerchantIsOwedItsSubsidyAndSeesOnlyItsOwnLines(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		o := s.Pay(s.Place(s.subsidised("m-1"))).Order
		s.Pay(s.Place(s.subsidised("m-2")))
		s.At(time.Hour)
		s.Return(o, orders.Return{RefundNo: "R-1", Amount: 5, Subsidy: new(int64(2))}).Is(http.StatusCreated)

		own := s.As(auth.Merchant, "m-1")
		assert.Equal(t, statementList{Items: []reports.Statement{lineOf("m-1", "CNY", true, 15800, 5000)}}, statementOf(own, between(0, time.Hour)))
		assert.EqualValues(t, 20800, statementOf(s.Client, "merchant_id=m-2&currency=CNY").Items[0].Payable)
		assert.Empty(t, statementOf(s.Client, "currency=USD").Items)
		for _, path := range []string{"/statements", "/statement-entries", "/exports/statements", "/exports/statement-entries"} {
			assert.NotContains(t, own.Do("GET "+path+"?currency=CNY").Is(http.StatusOK).Body.String(), "m-2", path)
			assert.Contains(t, own.Do("GET "+path+"?currency=CNY").Body.String(), "m-1", path)
			assert.NotContains(t, own.Do("GET "+path+"?currency=CNY&merchant_id=m-2").Is(http.StatusOK).Body.String(), "CNY", path)
			s.Do("GET "+path+"?currency=CNY&merchant_id=m-1&"+between(time.Hour, 0)).Refused(http.StatusUnprocessableEntity, "invalid")
		}
		for _, path := range []string{"/statements?cursor=x", "/statement-entries?currency=CNY", "/exports/statement-entries?currency=CNY&format=xlsx"} {
			s.Do("GET "+path).Refused(http.StatusUnprocessableEntity, "invalid")
		}

		s.At(3 * time.Hour)
		assert.Equal(t, []map[string]string{{
			"merchant_id": "m-1", "currency": "CNY", "orders": "0", "sales": "0.00", "subsidy": "0.00", "returns": "0.05", "subsidy_returned": "0.02", "payable": "-0.07",
			"from": "2040-11-11T09:00:00+08:00", "to": "2040-11-11T10:00:00+08:00", "time_zone": "Asia/Shanghai", "final": "yes",
		}}, s.export("statements?time_zone=Asia/Shanghai&"+between(time.Hour, 2*time.Hour)))
		returns := s.export("statement-entries?merchant_id=m-1&currency=CNY&kind=return")
		require.Len(t, returns, 1)
		assert.Subset(t, returns[0], map[string]string{"kind": "return", "order_no": o.OrderNo, "refund_no": "R-1", "amount": "0.05", "subsidy": "0.02"})
		assert.Equal(t, "50.00", s.export("orders")[0]["platform_discount_amount"])
		assert.Equal(t, "0.02", s.export("refunds")[0]["subsidy"])
	})
}

func TestStatementsGoOnPastMerchantsThatHaveSoldNothing(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		var idle []string
		for i := range 450 {
			idle = append(idle, fmt.Sprintf("('a-%03d')", i))
		}
		require.NoError(t, s.DB.Exec("INSERT INTO merchants VALUES "+strings.Join(idle, ",")).Error)
		var want []reports.Statement
		for _, merchantID := range []string{"a-199", "a-200", "a-449", "商家 \"1\""} {
			s.Pay(s.Place(s.subsidised(merchantID)))
			want = append(want, lineOf(merchantID, "CNY", true, 15800, 5000))
		}
		assert.Equal(t, want, everyPage[reports.Statement](s.Client, "/statements?"))
	})
}

func TestAFinalStatementDoesNotChangeAlthoughANodesClockIsBehind(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		first, second := s.subsidised("m-1"), s.subsidised("m-1")
		s.At(time.Hour - time.Second)
		sold, late := s.Pay(s.Place(first)).Order, s.Place(second)
		s.Jump(time.Hour + 2*time.Minute - time.Millisecond)
		assert.False(t, statementOf(s.Client, between(0, time.Hour)).Final)
		s.Jump(time.Hour + 2*time.Minute)
		closed := statementOf(s.Client, between(0, time.Hour))
		assert.True(t, closed.Final)
		assert.True(t, statementOf(s.Client, between(0, time.Minute)).Final)

		s.Jump(time.Hour - time.Second)
		s.Pay(late)
		s.Return(sold, orders.Return{RefundNo: "R-1", Quantity: 1}).Is(http.StatusCreated)
		s.Jump(time.Hour + 2*time.Minute)
		assert.Equal(t, closed, statementOf(s.Client, between(0, time.Hour)))
		want := addUp([]reports.Statement{lineOf("m-1", "CNY", true, 15800, 5000), lineOf("m-1", "CNY", false, 0, 5000)})
		assert.Equal(t, want, statementOf(s.Client, between(time.Hour, 2*time.Hour)).Items)
	})
}

// SQLite has one writer, so there a statement waits for the stalled transaction instead.
func TestAStatementIsNotFinalWhileAnEntryOfItsPeriodHasYetToCommit(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s := shop{Node: apptest.New(t, testenv.MySQL(t)), t: t}
	o, finance := s.Pay(s.Place(s.subsidised("m-1"))).Order, s.Peer()
	var meanwhile statementList
	require.NoError(t, s.DB.Callback().Raw().After("gorm:raw").Register("stall", func(q *gorm.DB) {
		if strings.HasPrefix(q.Statement.SQL.String(), "INSERT INTO statement_entries") {
			s.Jump(3 * time.Minute)
			meanwhile = statementOf(finance.Client, between(0, time.Minute))
		}
	}))
	_, _, err := s.Orders.Return(t.Context(), promotion.Actor{}, o.OrderNo, orders.Return{RefundNo: "R-1", Quantity: 1}) // A request would have a time limit.
	require.NoError(t, err)
	sale, returned := lineOf("m-1", "CNY", true, 15800, 5000), lineOf("m-1", "CNY", false, 0, 5000)
	assert.Equal(t, statementList{[]reports.Statement{sale}, false}, meanwhile)
	assert.Equal(t, statementList{addUp([]reports.Statement{sale, returned}), true}, statementOf(finance.Client, between(0, time.Minute)))
}

func TestPaymentsAndRefundsAreSelectedByTheDaysOfAProvidersBill(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		s.At(time.Hour)
		for i, paidAt := range []time.Duration{40, 20, 30, 20, 10, 0} { // The last notice has no time.
			s.At(time.Hour + time.Duration(i)*time.Second)
			o, payment := s.Place(apptest.Checkout(s.p, 0)), orders.Payment{PaymentID: fmt.Sprint(i), Amount: 990}
			if paidAt != 0 {
				payment.PaidAt = apptest.T(paidAt * time.Minute)
			}
			s.Do("POST /orders/"+o.OrderNo+"/payments", payment).Is(http.StatusOK)
			s.Cancel(o).Is(http.StatusOK)
		}
		for i, nth := range []int64{5, 3, 1, 2, 4} { // The sixth stays pending.
			s.At(2*time.Hour + time.Duration(i)*time.Minute)
			s.Do(fmt.Sprintf("POST /refunds/%d/result", s.ID(nth)), orders.RefundResult{Succeeded: nth != 2}).Is(http.StatusOK)
		}
		at := func(minutes time.Duration) string { return apptest.T(minutes * time.Minute).String() }
		for path, want := range map[string]string{
			"payments?paid_from=" + at(20) + "&paid_to=" + at(40):                     "132",
			"payments?newest=true&paid_to=" + at(41):                                  "02314",
			"payments?merchant_id=m-1&merchant_id=m-2&paid_from=" + at(20):            "1320",
			"payments?payment_id=0&payment_id=4&paid_from=" + at(20):                  "0",
			"payments?paid_from=" + at(20) + "&to=" + at(60):                          "",
			"refunds?finished_from=" + at(121) + "&finished_to=" + at(124):            "012",
			"refunds?newest=true&finished_to=" + at(200):                              "43210",
			"refunds?status=SUCCEEDED&merchant_id=m-1&finished_from=" + at(121):       "023",
			"refunds?payment_id=0&payment_id=4&payment_id=5&finished_from=" + at(121): "0",
		} {
			var listed, exported string
			for _, row := range everyPage[item](s.Client, "/"+path) {
				listed += row.text("payment_id")
			}
			for _, row := range s.export(path) {
				exported += strings.TrimPrefix(row["payment_id"], "'")
			}
			assert.Equal(t, []string{want, want}, []string{listed, exported}, path)
		}
		s.Do("GET /payments?paid_from="+at(2)+"&paid_to="+at(1)).Refused(http.StatusUnprocessableEntity, "invalid")
		s.Do("GET /refunds?finished_from="+at(2)+"&finished_to="+at(1)).Refused(http.StatusUnprocessableEntity, "invalid")

		payment, order := s.export("payments?payment_id=0")[0], s.export("orders?payment_id=0")[0]
		assert.Equal(t, payment["received_at"], order["received_at"])
		assert.NotContains(t, order, "paid_at")
	})
}
