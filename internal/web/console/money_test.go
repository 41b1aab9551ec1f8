package console_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

// trade has money in every column of the ledger. It came at 23:00 and at 01:00 in Shanghai.
func (s site) trade() (sold, unpaid orders.Order) {
	p := s.Create(apptest.Campaign(apptest.T(0), apptest.T(5*day)))
	s.At(15 * time.Hour)
	sold = s.Buy(p, s.Buy(p, 0).TeamID)
	s.Buy(p, 0)
	s.At(17 * time.Hour)
	for i := range int64(3) {
		s.Return(sold, orders.Return{RefundNo: fmt.Sprint("R-", i), Amount: 100 << i}).Is(http.StatusCreated)
	}
	s.Do("POST /refunds/1/result", `{"succeeded": false, "detail": "Card expired"}`).Is(http.StatusOK)
	s.Do(s.IDs("POST /refunds/{2}/result"), `{"succeeded": true}`).Is(http.StatusOK)
	s.Cancel(s.Buy(p, 0)).Is(http.StatusOK)
	return sold, s.Place(apptest.Checkout(p, 0))
}

func (v visitor) inShanghai() visitor {
	return v.with("Cookie", v.header.Get("Cookie")+"; pintuan_zone=Asia/Shanghai")
}

func TestTheLedgerHasTheViewersDaysAndEachFigureLeadsToItsRows(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.trade()
		merchant := s.signedIn(auth.Merchant, "m-1").inShanghai()
		page := merchant.get("/ledger").is(http.StatusOK).says(
			"Total CNY CN¥39.60 CN¥9.90 CN¥12.80 CN¥13.90 CN¥1.00 CN¥2.00",
			"2040-11-12 CN¥9.90 – – CN¥9.90 – – 2040-11-11 CN¥29.70 CN¥9.90 CN¥12.80 CN¥4.00 CN¥1.00 CN¥2.00")

		var rows []int
		for _, link := range regexp.MustCompile(`href="(/(?:payments|refunds)\?[^"]+)"`).FindAllStringSubmatch(page.Body.String(), -1) {
			list := merchant.get(html.UnescapeString(link[1])).is(http.StatusOK)
			rows = append(rows, strings.Count(list.Body.String(), "<tr id="))
			assert.Equal(t, rows[len(rows)-1], strings.Count(merchant.export(list), "Asia/Shanghai"), link[1])
		}
		assert.Equal(t, []int{4, 1, 2, 2, 1, 1, 1, 1, 3, 1, 2, 1, 1, 1}, rows)

		merchant.get("/ledger?from=2030-01-01").says("Must leave at most 366 days")
		merchant.get("/ledger?from=2040-11-12&to=2040-11-11").says("Must not be before the first day")
		merchant.get("/exports/orders?from=soon").is(http.StatusBadRequest)
		merchant.get("/exports/teams").is(http.StatusNotFound)
		other := s.signedIn(auth.Merchant, "m-2")
		other.get("/ledger?merchant_id=m-1").says("No money was received")
		other.get("/payments?merchant_id=m-1").says("No payments here")
		other.get("/refunds?merchant_id=m-1").says("No refunds here")
		assert.NotContains(t, other.get("/exports/payments?merchant_id=m-1").Body.String(), "CNY")
	})
}

func TestOwedMoneyIsNotShownAsRefundedAndAFailureStaysInTheTimeline(t *testing.T) {
	s := oneSite(t)
	sold, _ := s.trade()
	ops := s.signedIn(auth.Ops)
	assert.NotContains(t, ops.get("/campaigns/1").says("Net revenue CN¥12.80", "Refunded CN¥2.00 CN¥14.90 still owed", "have failed: 1").text(), "over a day")
	s.At(42 * time.Hour)
	for _, path := range []string{"/campaigns/1", "/health"} {
		list := ops.get(ops.get(path).says("have failed: 1", "pending for over a day: 2").find(`id="overdue-refunds"><a href="([^"]+)"`))
		assert.Equal(t, 2, strings.Count(list.Body.String(), `<tr id="refund-`))
	}
	s.Do("POST /refunds/1/retry").Is(http.StatusOK)
	ops.get("/order?no="+sold.OrderNo).says("CN¥1.00 · After the sale · Attempt 2", "CN¥1.00 · After the sale Card expired")
}

func TestTwoAdminsChangeOneOrderAndAnswerOneComplaint(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	sold, unpaid := s.trade()
	a, b := browserOf(auth.Admin), s.browseAs(s.user("second", auth.Admin))
	both := func(o orders.Order, button string) {
		for _, admin := range []browser{a, b} {
			admin.open("/order?no=" + o.OrderNo)
			admin.follow(button)
		}
	}
	both(unpaid, "#amounts")
	b.fill("shipping_amount", "¥8")
	b.follow("#save")
	a.fill("discount_amount", "20")
	require.Equal(t, http.StatusUnprocessableEntity, a.follow("#save"))
	require.Equal(t, "8.00", a.value("shipping_amount"))
	a.follow("#save")
	a.sees("#about-discount_amount", "17.90")
	a.fill("discount_amount", "5")
	a.follow("#save")
	a.sees(".timeline", "修改金额", "17.90")
	require.EqualValues(t, 1290, s.Order(unpaid).Amount)

	both(sold, "#return")
	b.fill("amount", "2")
	b.twice("#save")
	a.fill("amount", "2", "quantity", "1")
	a.click("[name=restock]")
	a.follow("#save")
	a.sees("main", "其他人刚刚")
	a.sees("#so-far", "9.00")
	a.click("[name=meant]")
	a.follow("#save")
	a.sees("#about-amount", "0.90")
	a.fill("amount", "0.9")
	a.follow("#save")
	a.sees("#returned", "9.90")
	require.EqualValues(t, 1, s.Refunds(sold)[4].Restocked)
	s.Sound()
}

func TestOpsReportAReversalOnceAndTheRefundIsOwedUnderANewKey(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		sold, _ := s.trade()
		paid, v := s.Refunds(sold)[1], s.signedIn(auth.Ops)
		path := v.get("/order?no=" + sold.OrderNo).says(paid.Key).find(`href="(/refunds/\d+/reverse)"`)
		second := v.get(path).says("CN¥2.00", paid.Key).form()
		page := v.next(v.submit(path, path, "detail", "The account is closed"))
		owed := s.Refunds(sold)[1]
		require.NotEqual(t, paid.Key, owed.Key)
		page.says("is owed again", owed.Key, "Reversals by the provider: 1", "The account is closed")

		// A second person's form is about the attempt that was reversed, and not about the one that has succeeded since.
		s.Do(fmt.Sprintf("POST /refunds/%d/retry", paid.ID)).Is(http.StatusOK)
		s.Do(fmt.Sprintf("POST /refunds/%d/result", paid.ID), `{"succeeded": true}`).Is(http.StatusOK)
		v.post(path, second).says("has been reported already")
		require.Equal(t, orders.RefundSucceeded, s.Refunds(sold)[1].Status)
		v.get("/refunds/1/reverse").says("Only a refund that has paid money back")
	})
}
