package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

// buyAtHome confirms an order of the buyer b-1, who has an identity.
func (s site) buyAtHome() orders.Order {
	c := apptest.Checkout(s.Create(apptest.FlashSale(apptest.T(0), apptest.T(day))), 0)
	c.BuyerID, c.Identities = "b-1", orders.Identities{"9 Tea Lane"}
	return s.Pay(s.Place(c)).Order
}

func TestOpsFollowAnIdentityThatAMerchantCannotSee(t *testing.T) {
	s := oneSite(t)
	o := s.buyAtHome()
	other := s.Buy(s.Promotion(o.PromotionID), 0)
	ops, merchant := s.signedIn(auth.Ops), s.signedIn(auth.Merchant, "m-1")
	link := ops.get("/order?no=" + o.OrderNo).says("9 Tea Lane").find(`href="(/orders\?identity=[^"]*)"`)
	assert.NotContains(t, ops.get(link).says(o.OrderNo).text(), other.OrderNo)
	assert.Contains(t, ops.get("/exports"+link).Body.String(), "9 Tea Lane")

	merchant.get(link).is(http.StatusForbidden)
	merchant.get("/exports" + link).is(http.StatusForbidden)
	for _, path := range []string{"/order?no=" + o.OrderNo, "/orders", "/exports/orders", "/search?find=b-1"} {
		assert.NotRegexp(t, "Lane|(?i:identit)", merchant.get(path).says(o.OrderNo).Body.String(), path)
	}
}

func TestAnAdminErasesABuyerOnceAndHearsOfANewOrder(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	o, b := s.buyAtHome(), browserOf(auth.Admin)
	b.open("/order?no=" + o.OrderNo)
	b.follow("#erase")
	b.sees("#found", "涉及订单：1 笔")

	meanwhile := apptest.Checkout(s.Promotion(o.PromotionID), 0)
	meanwhile.BuyerID = o.BuyerID
	unpaid := s.Place(meanwhile)
	require.Equal(t, http.StatusUnprocessableEntity, b.follow("#confirm"))
	b.sees("main", "尚未完成")

	s.Pay(unpaid)
	b.follow("#look")
	b.loseReply("#confirm")
	b.back()
	b.comesToSee("main", "买家已抹除，涉及 2 笔订单。")
	assert.NotEqual(t, o.BuyerID, s.Order(o).BuyerID)
	b.open("/audit-log?kind=buyer")
	b.sees("main", "已抹除", s.Order(o).BuyerID)
}
