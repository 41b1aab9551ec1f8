package orders_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func receipts(r apptest.Reply) []orders.Receipt {
	return apptest.Read[apptest.Page[orders.Receipt]](r).Items
}

func outcomes(r apptest.Reply) (all []string) {
	for _, receipt := range receipts(r) {
		all = append(all, string(receipt.Outcome))
		if receipt.Refund != nil {
			all[len(all)-1] = string(receipt.Refund.Reason)
		}
	}
	return all
}

// elsewhere is another merchant's campaign.
func (s shop) elsewhere() promotion.Promotion {
	f := apptest.Campaign(apptest.T(0), apptest.T(end))
	f.MerchantID = new("m-2")
	return s.Create(f)
}

func TestEachPartOfACartIsJudgedAloneAndARepeatAlike(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		other, late := s.elsewhere(), s.Place(s.checkout(0))
		s.Jump(timeout + grace)
		short, free := s.Place(apptest.Checkout(other, 0)), s.Place(s.checkout(0))
		short.Amount, free.Amount = 1, 0
		cart := []orders.Order{s.Place(s.charged(800, 0)), late, s.Place(apptest.Checkout(other, 0)), short, s.Buy(s.p, 0), free}
		want := []string{"accepted", "late_payment", "accepted", "wrong_amount", "duplicate_payment", "not_accepted"}
		assert.Equal(t, want, outcomes(s.PayCart("cart", cart...)))

		s.At(end) // and the accepted parts have refunds too
		slices.Reverse(cart)
		slices.Reverse(want)
		assert.Equal(t, want, outcomes(s.other().PayCart("cart", cart...)))
		assert.Len(t, apptest.All[orders.Refund](s.Client, "/refunds?payment_id=cart"), 5)

		s.PayCart("cart", cart[1:]...).Refused(http.StatusConflict, "payment_conflict")
		s.notify(late, "cart", late.Amount).Refused(http.StatusConflict, "payment_conflict")
		cart[0].Amount++
		s.PayCart("cart", cart...).Refused(http.StatusConflict, "payment_conflict")
	})
}

func TestOneCartOfAHundredFillsATeam(t *testing.T) {
	eachShop(t, size(101), func(t *testing.T, s shop) {
		team, cart := s.Buy(s.p, 0).TeamID, make([]orders.Order, 100)
		for i := range cart {
			cart[i] = s.Place(s.checkout(team))
		}
		for i, receipt := range receipts(s.PayCart("cart", cart...)) {
			assert.Equal(t, cart[i].OrderNo, receipt.Order.OrderNo)
			assert.Equal(t, orders.OrderConfirmed, receipt.Order.Status)
		}
		assert.Len(t, s.Events("type=order.confirmed"), 101)
	})
}

func TestOfTwoCartsWithTheSameOrdersInOppositeOrderOnePaysThemAll(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		other, elsewhere, winners := s.other(), s.elsewhere(), map[int]bool{}
		for round := range 10 {
			cart := []orders.Order{s.Place(s.checkout(0)), s.Place(apptest.Checkout(elsewhere, 0)), s.Place(s.checkout(0))}
			var got [2][]string
			s.Race(round,
				func() { got[0] = outcomes(s.PayCart(fmt.Sprint("a", round), cart...)) },
				func() { got[1] = outcomes(other.PayCart(fmt.Sprint("b", round), cart[2], cart[1], cart[0])) })
			assert.ElementsMatch(t, [][]string{slices.Repeat([]string{"accepted"}, 3), slices.Repeat([]string{"duplicate_payment"}, 3)}, got)
			winners[slices.IndexFunc(got[:], func(o []string) bool { return o[0] == "accepted" })] = true
		}
		assert.Len(t, winners, 2)
	})
}

func TestOfTwoCartsRacingUnderOneIDOneIsRecorded(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		for round := range 10 {
			var carts [2][]orders.Order
			for i := range 4 {
				carts[i%2] = append(carts[i%2], s.Place(s.checkout(0)))
			}
			codes := make([]int, 2)
			s.race(round, func(i int, node *apptest.Node) { codes[i] = node.PayCart(fmt.Sprint(round), carts[i]...).Code })
			assert.ElementsMatch(t, []int{http.StatusOK, http.StatusConflict}, codes)
		}
		assert.Len(t, apptest.All[reports.Received](s.Client, "/payments"), 20)
	})
}
