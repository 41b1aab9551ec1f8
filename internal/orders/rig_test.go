package orders_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A shop's campaign ends at end. Its orders are to be paid within timeout, and their notices may take grace longer.
const (
	end     = 24 * time.Hour
	timeout = 30 * time.Minute
	grace   = time.Minute
	ms      = time.Millisecond
)

// shop is a node with one campaign, which opened at the epoch.
type shop struct {
	*apptest.Node
	t *testing.T
	p promotion.Promotion
	// other returns a second node on MySQL, which it starts on the first call. On SQLite it returns the same node.
	other func() *apptest.Node
}

// eachShop runs a test on each database.
func eachShop(t *testing.T, terms func(*promotion.Fields), test func(t *testing.T, s shop)) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) { runShop(t, store, terms, test) })
}

// oneShop runs a test on one database. It is for a test whose SQL other tests run on both.
func oneShop(t *testing.T, store func(testing.TB) testenv.Store, terms func(*promotion.Fields), test func(t *testing.T, s shop)) {
	t.Parallel()
	runShop(t, store(t), terms, test)
}

// runShop runs a test with a new shop, and checks the invariants after it.
func runShop(t *testing.T, store testenv.Store, terms func(*promotion.Fields), test func(t *testing.T, s shop)) {
	n, f := apptest.New(t, store), apptest.Campaign(apptest.T(0), apptest.T(end))
	if terms != nil {
		terms(&f)
	}
	other := sync.OnceValue(func() *apptest.Node {
		if store.MySQLDSN == "" {
			return n
		}
		return n.Peer()
	})
	s := shop{n, t, n.Create(f), other}
	n.At(0)
	test(t, s)
	n.Sound()
}

func size(n int64) func(*promotion.Fields) { return func(f *promotion.Fields) { f.TeamSize = &n } }

func (s shop) checkout(teamID int64) orders.Checkout { return apptest.Checkout(s.p, teamID) }

func (s shop) taken() int64 { return s.Promotion(s.p.ID).Goods[0].Taken }

// together runs a function n times at once, on the nodes by turns.
func (s shop) together(n int, fn func(i int, node *apptest.Node)) {
	nodes := []*apptest.Node{s.Node, s.other()}
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { fn(i, nodes[i%2]) })
	}
	wg.Wait()
}

// race runs a round of a race between two calls of a function, one on each node.
func (s shop) race(round int, fn func(i int, node *apptest.Node)) {
	other := s.other()
	s.Race(round, func() { fn(0, s.Node) }, func() { fn(1, other) })
}

// fill places n orders. It bypasses the API, which makes it quicker for a test that needs hundreds.
func (s shop) fill(n int) []orders.Order {
	placed := make([]orders.Order, n)
	s.together(n, func(i int, _ *apptest.Node) {
		var err error
		placed[i], _, err = s.Orders.Place(s.t.Context(), promotion.Actor{}, s.checkout(0))
		assert.NoError(s.t, err)
	})
	return placed
}

// rush sends n checkouts at once, and returns the orders and a count of each refusal.
func (s shop) rush(n int, checkout func() orders.Checkout) (placed []orders.Order, refused map[string]int) {
	replies := make([]apptest.Reply, n)
	s.together(n, func(i int, node *apptest.Node) { replies[i] = node.Do("POST /orders", checkout()) })
	refused = map[string]int{}
	for _, r := range replies {
		if r.OK() {
			placed = append(placed, apptest.Read[orders.Order](r))
		} else {
			refused[r.Problem().Code]++
		}
	}
	return placed, refused
}

// cancelled requires that an order was cancelled for a reason, and refunded once if it had been paid.
func (s shop) cancelled(o orders.Order, why orders.Reason) {
	s.t.Helper()
	o = s.Order(o)
	require.Equal(s.t, orders.OrderCancelled, o.Status)
	require.Equal(s.t, why, o.CancelReason)
	if o.PaymentID == "" {
		return
	}
	refunds := s.Refunds(o)
	require.Len(s.t, refunds, 1)
	require.Equal(s.t, why, refunds[0].Reason)
	require.Equal(s.t, o.Amount, refunds[0].Amount)
}
