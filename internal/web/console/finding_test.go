package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

func (r reply) rows() int { return strings.Count(r.is(http.StatusOK).Body.String(), "<tr id=") }

// link returns the address of the link with an id.
func (r reply) link(id string) string { return r.find(`id="` + id + `" href="([^"]+)"`) }

func TestASearchLinksToAllTheOrdersOfABuyerOrAPayment(t *testing.T) {
	s := oneSite(t)
	p := s.Create(apptest.FlashSale(apptest.T(0), apptest.T(day)))
	var cart orders.Cart
	for range 26 {
		line := apptest.Checkout(p, 0)
		line.BuyerID = "mei&co"
		cart.Orders = append(cart.Orders, line)
	}
	s.PayCart("pay-1", apptest.Read[apptest.Page[orders.Order]](s.Do("POST /carts", cart)).Items...).Is(http.StatusOK)
	v := s.signedIn(auth.Ops)
	for text, link := range map[string]string{"MEI&CO": "all-of-buyer", "pay-1": "all-of-payment"} {
		found := v.get("/search?find=" + url.QueryEscape(text))
		assert.Equal(t, 26, v.get(found.link(link)).rows(), text)
		assert.NotContains(t, found.text(), "All campaigns that match")
	}
	assert.Equal(t, 1, v.get(v.get("/search?find=tea").link("all-campaigns")).rows())
}

func TestTheSearchAndTheFiltersForgiveHowAThingIsTyped(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		f := apptest.Campaign(apptest.T(0), apptest.T(day))
		f.Goods[0].SKU = "SKU-37"
		tea := s.Create(f)
		f.Name, f.Goods[0].SKU = new("618 大促（sku-37 加量）"), "Big-38"
		s.Create(f)
		sold := s.Pay(s.Place(orders.Checkout{OrderNo: "O-77", PromotionID: tea.ID, SKU: "SKU-37", Quantity: 1, BuyerID: "618"})).Order
		s.Buy(tea, sold.TeamID)
		s.Return(sold, orders.Return{RefundNo: "RMA-5", Amount: 100}).Is(http.StatusCreated)

		team := fmt.Sprint(sold.TeamID)
		for text, want := range map[string][3]int{ // campaigns, teams and orders
			"Team " + team: {0, 1, 0}, "ｔｅａｍ　＃" + team: {0, 1, 0}, team + " 号团": {0, 1, 0},
			"RMA-5": {0, 0, 1}, "ｒｍａ－５": {0, 0, 1}, "RMA-6": {},
			"ＳＫＵ－３７": {2, 0, 0}, "ｂｉｇ－３８": {1, 0, 0}, "大促（": {1, 0, 0}, "618": {1, 0, 1}, "６１８": {1, 0, 1},
		} {
			found := apptest.Read[reports.Found](s.Do("GET /search?q=" + url.QueryEscape(text)))
			assert.Equal(t, want, [3]int{len(found.Promotions), len(found.Teams), len(found.Orders)}, text)
		}

		ops, other := s.signedIn(auth.Ops), s.signedIn(auth.Merchant, "m-2")
		other.get("/search?find=RMA-5").says("Nothing was found")
		for filter, want := range map[string]int{
			"/orders?order_no=ｏ－７７": 1, "/orders?buyer_id=６１８": 1, "/orders?sku=ｓｋｕ－３７": 2, "/orders?team_id=Team+" + team: 2, "/orders?team_id=＃" + team: 2,
			"/orders?merchant_id=M-1&currency=ｃｎｙ": 2, "/payments?payment_id=" + strings.ToLower(sold.PaymentID): 1, "/refunds?order_no=%23o-77": 1,
			"/campaigns?q=ＳＫＵ－３７": 2, "/campaigns?sku=big-38": 1, "/campaigns?merchant_id=Ｍ－１": 2, "/orders?order_no=O-7": 0,
		} {
			assert.Equal(t, want, ops.get(filter).rows(), filter)
			assert.Zero(t, other.get(filter).rows(), filter)
		}
		assert.Contains(t, ops.export(ops.get("/orders?order_no=o-77")), "O-77")

		// A known code is not looked for in names, but a short or a Chinese id is.
		f.Name, f.Goods[0].SKU = new("双11大促 ORDER-2040"), "other"
		s.Create(f)
		s.Place(orders.Checkout{OrderNo: "ORDER-2040", PromotionID: tea.ID, SKU: "SKU-37", Quantity: 1, BuyerID: "双11大促"})
		ops.get("/search?find=双11大促").says("Orders", "All campaigns that match")
		assert.NotContains(t, ops.get("/search?find=ORDER-2040").says("Orders").text(), "All campaigns that match")

		// An id that is stored as it was typed is never taken for another.
		s.Place(orders.Checkout{OrderNo: "o-77", PromotionID: tea.ID, SKU: "SKU-37", Quantity: 1, BuyerID: "the twin"})
		assert.Equal(t, 1, ops.get("/orders?order_no=o-77").says("the twin").rows())
	})
}
