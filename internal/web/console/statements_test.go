package console_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

// discounted places an order of two units for 14.80, with a discount of 5.00. The platform pays for the given part of that.
func (s site) discounted(merchantID string, platformDiscount int64) orders.Order {
	f := apptest.FlashSale(instant.Of(s.Engine.Now()), apptest.T(5*day))
	f.MerchantID = &merchantID
	c := apptest.Checkout(s.Create(f), 0)
	c.Quantity, c.DiscountAmount, c.PlatformDiscount = 2, 500, platformDiscount
	return s.Place(c)
}

func TestAStatementHasTheViewersDaysAndEachFigureLeadsToItsRows(t *testing.T) {
	s := oneSite(t)
	s.At(15 * time.Hour) // 23:00 in Shanghai
	sold := s.Pay(s.discounted("m-1", 300)).Order
	s.Pay(s.discounted("m-1", 0))
	s.Pay(s.discounted("m-2", 500))
	s.Return(sold, orders.Return{RefundNo: "R-1", Amount: 740, Quantity: 1}).Is(http.StatusCreated)
	s.At(17 * time.Hour)
	s.Return(sold, orders.Return{RefundNo: "R-2", Amount: 740}).Is(http.StatusCreated)

	merchant := s.signedIn(auth.Merchant, "m-1").inShanghai()
	page := merchant.get("/statements").is(http.StatusOK).says("Final.", "m-1 CNY 2 CN¥29.60 CN¥3.00 CN¥7.40 CN¥1.50 CN¥23.70")
	assert.NotContains(t, page.text()+merchant.export(page), "m-2")
	assert.Contains(t, merchant.export(page), "23.70,2040-11-11T00:00:00+08:00,2040-11-12T00:00:00+08:00")
	var rows []int
	for _, link := range regexp.MustCompile(`href="(/statements/entries\?[^"]+)"`).FindAllStringSubmatch(page.Body.String(), -1) {
		list := merchant.get(html.UnescapeString(link[1])).is(http.StatusOK).says(sold.OrderNo)
		rows = append(rows, strings.Count(list.Body.String(), "<tr id="))
		assert.Equal(t, rows[len(rows)-1], strings.Count(merchant.export(list), "Asia/Shanghai"), link[1])
	}
	assert.Equal(t, []int{2, 2, 2, 1, 1, 3}, rows)

	merchant.get("/statements"+page.find(`href="([^"]+)">Today`)).says("Not final.", "-CN¥8.90")
	merchant.get("/statements?from=2040-11-12&to=2040-11-11").says("Must not be before the first day")
	for _, path := range []string{"/statements", "/statements/entries"} {
		merchant.get(path + "?merchant_id=m-2&currency=CNY").says("No order was confirmed")
	}
	finance := s.signedIn(auth.Viewer).inShanghai()
	first := finance.get("/statements?limit=1").says("m-1 CNY")
	finance.get("/statements" + first.find(`rel="next" href="([^"]+)"`)).says("m-2 CNY 1 CN¥14.80 CN¥5.00 – – CN¥19.80")
	assert.Equal(t, "Is required", finance.get("/statements/entries?currency=CNY").errorAt("merchant_id"))

	finance.get("/payments?paid_from=2040-11-11").says("No payments here")
	s.Do("POST /refunds/1/result", `{"succeeded": true}`).Is(http.StatusOK)
	finished := finance.get("/refunds?finished_from=2040-11-12&finished_to=2040-11-12").says("R-1", "Subsidy returned: CN¥1.50")
	assert.NotContains(t, finished.text()+finance.export(finished), "R-2")
}

func TestAnAdminChangesASubsidyAndAReturnGivesSomeOfItBack(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	o, admin := s.discounted("m-1", 0), browserOf(auth.Admin)
	admin.open("/order/amounts?no=" + o.OrderNo)
	admin.fill("platform_discount_amount", "6")
	admin.follow("#save")
	admin.sees("#about-platform_discount_amount", "5.00")
	s.Do("PATCH /orders/"+o.OrderNo, `{"shipping_amount": 800}`).Is(http.StatusOK)
	admin.fill("platform_discount_amount", "4")
	require.Equal(t, http.StatusUnprocessableEntity, admin.follow("#save"))
	admin.follow("#save")
	admin.sees("#subsidy", "4.00")
	admin.sees(".timeline", "平台补贴")

	s.Pay(s.Order(o))
	admin.open("/order/return?no=" + o.OrderNo)
	admin.fill("amount", "1", "subsidy", "4.01")
	admin.follow("#save")
	admin.sees("#about-subsidy", "4.00")
	admin.fill("subsidy", "0.3")
	admin.twice("#save")
	admin.sees("main", "退回补贴", "0.30")
	require.Len(t, s.Refunds(o), 1)
}
