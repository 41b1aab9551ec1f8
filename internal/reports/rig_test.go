package reports_test

import (
	"testing"
	"time"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const end = 24 * time.Hour

// shop is a node with one campaign, which opened at the epoch and ends at end.
type shop struct {
	*apptest.Node
	t *testing.T
	p promotion.Promotion
}

func flashSale(f *promotion.Fields) { f.Kind, f.TeamSize = new(promotion.FlashSale), nil }

// lead opens a team of a size, and pays.
func (s shop) lead(size int64) orders.Order {
	checkout := apptest.Checkout(s.p, 0)
	checkout.TeamSize = size
	return s.Pay(s.Place(checkout)).Order
}

// eachShop runs a test on each database, and checks the invariants after it.
func eachShop(t *testing.T, terms func(*promotion.Fields), test func(t *testing.T, s shop)) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, f := apptest.New(t, store), apptest.Campaign(apptest.T(0), apptest.T(end))
		if terms != nil {
			terms(&f)
		}
		s := shop{n, t, n.Create(f)}
		n.At(0)
		test(t, s)
		n.Sound()
	})
}
