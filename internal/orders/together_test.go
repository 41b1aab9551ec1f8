package orders_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// twin is one of two malls that get the same requests. Their ids may differ, so a campaign is
// named by its place in the list, and a team by the order that opened it.
type twin struct {
	*apptest.Node
	t         *testing.T
	campaigns []promotion.Promotion
	teams     map[string]int64
	founders  map[int64]string
	seen      map[string]int // how often each outcome has come
}

func newTwin(t *testing.T, store testenv.Store) *twin {
	m := &twin{Node: apptest.New(t, store), t: t, teams: map[string]int64{}, founders: map[int64]string{}, seen: map[string]int{}}
	for i := range int64(4) {
		f := apptest.FlashSale(apptest.T(0), apptest.T(end))
		if i >= 2 {
			f = apptest.Campaign(apptest.T(0), apptest.T(end))
			f.TeamSize, f.TeamTTLSeconds = new(i), new(int64(3600))
		}
		f.MerchantID, f.LimitPerBuyer = new(fmt.Sprint("m-", i)), new(i%2*4)
		f.Goods = []promotion.GoodsFields{{SKU: "TEA", Price: 100, Quota: 6}, {SKU: "CUP", Price: 100}}
		if i == 3 {
			f.Goods[0].Quota, f.Goods[1].Quota, f.VirtualFillMin = 4, 6, new(int64(2))
			for g := range f.Goods {
				f.Goods[g].LeaderPrice, f.Goods[g].Tiers = new(int64(50)), promotion.Tiers{{TeamSize: 4, Price: 80}}
			}
		}
		m.campaigns = append(m.campaigns, m.Create(f))
	}
	return m
}

// wish is a checkout that both twins can make their own.
type wish struct {
	orders.Checkout
	campaign int
	joins    string
}

func (m *twin) cart(wishes []wish) (c orders.Cart) {
	for _, w := range wishes {
		w.PromotionID, w.TeamID = m.campaigns[w.campaign].ID, m.teams[w.joins]
		c.Orders = append(c.Orders, w.Checkout)
	}
	return c
}

// tell describes an answer without its ids.
func (m *twin) tell(answered []orders.Order, refusal error) (told []string) {
	for _, cause := range problem.Causes(refusal) {
		m.seen[cause.Code]++
		told = append(told, fmt.Sprint(cause.Row, cause.Field, cause.Code))
	}
	for _, o := range answered {
		if m.seen[string(o.Status)]++; o.Founder && o.ID != 0 {
			m.teams[o.OrderNo], m.founders[o.TeamID] = o.TeamID, o.OrderNo
		}
		stored, team := o.ID != 0, m.founders[o.TeamID]
		o.ID, o.TeamID, o.PromotionID, o.TimeoutTask = 0, 0, 0, 0
		told = append(told, fmt.Sprintf("%t %s %+v", stored, team, o))
	}
	return told
}

func (m *twin) tellPaid(receipts []orders.Receipt, refusal error) []string {
	told := m.tell(nil, refusal)
	for _, r := range receipts {
		m.seen[string(r.Outcome)]++
		told = append(told, fmt.Sprint(r.Outcome, cmp.Or(r.Refund, new(orders.Refund)).Reason, m.tell([]orders.Order{r.Order}, nil)))
	}
	return told
}

// history describes the events of each order and team, and the stock.
func (m *twin) history() map[string][]string {
	all := map[string][]string{}
	for _, e := range m.Events("") {
		subject := cmp.Or(e.OrderNo, "team of "+m.founders[e.TeamID])
		all[subject] = append(all[subject], fmt.Sprint(e.Type, e.OccurredAt))
	}
	for _, p := range m.campaigns {
		p = m.Promotion(p.ID)
		all["stock"] = append(all["stock"], fmt.Sprint(p.Goods[0].Taken, p.Goods[1].Taken, p.HeldUnits))
	}
	return all
}

// crowd draws requests that often compete, repeat each other and go wrong.
type crowd struct {
	*rand.Rand
	carts    [][]wish
	payments []orders.CartPayment
	placed   []orders.Order
	leaders  map[int][]string // by campaign
}

func recent[T any](c *crowd, all []T) T { return all[len(all)-1-c.IntN(min(len(all), 12))] }

func (c *crowd) cart() (wishes []wish) {
	if c.carts != nil && c.IntN(6) == 0 {
		return recent(c, c.carts)
	}
	for line := range max(1, c.IntN(4)) {
		w := wish{campaign: c.IntN(4), Checkout: orders.Checkout{
			OrderNo: fmt.Sprint(len(c.carts)-c.IntN(8)/7, "-", line), BuyerID: fmt.Sprint("b", c.IntN(8)),
			SKU: []string{"TEA", "TEA", "CUP", "CUP", "CUP", "CUP", "NONE"}[c.IntN(7)], Quantity: 1 + c.Int64N(2),
		}}
		if leaders := c.leaders[w.campaign]; leaders != nil && c.IntN(3) > 0 {
			w.joins = leaders[len(leaders)-1-c.IntN(min(len(leaders), 2))]
		} else if w.campaign >= 2 {
			w.Join, w.TeamSize = []orders.Join{"", orders.AnyTeam}[c.IntN(2)], 4*c.Int64N(int64(w.campaign)-1)
		}
		wishes = append(wishes, w)
	}
	c.carts = append(c.carts, wishes)
	return wishes
}

func (c *crowd) payment() orders.CartPayment {
	if c.payments != nil && c.IntN(8) == 0 {
		return recent(c, c.payments)
	}
	p := orders.CartPayment{PaymentID: fmt.Sprint("P", len(c.payments)-c.IntN(10)/9)}
	for range 1 + c.IntN(2) {
		if o := recent(c, c.placed); p.Parts == nil || p.Parts[0].OrderNo != o.OrderNo {
			p.Parts = append(p.Parts, orders.Part{OrderNo: o.OrderNo, Amount: o.Amount + c.Int64N(10)/9})
		}
	}
	c.payments = append(c.payments, p)
	return p
}

func TestABatchGivesTheSameAnswersAsItsRequestsOneAtATime(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
				testenv.Slow(t)
				together, inTurn := newTwin(t, store), newTwin(t, testenv.SQLite(t))
				c := &crowd{Rand: rand.New(rand.NewPCG(seed, 23)), leaders: map[int][]string{}}
				for round := range 6 {
					together.At(time.Duration(round) * 20 * time.Minute)
					inTurn.At(time.Duration(round) * 20 * time.Minute)
					c.order(together, inTurn)
					c.pay(together, inTurn)
				}
				assert.Equal(t, inTurn.history(), together.history())
				for _, outcome := range []string{"sold_out", "join_only", "limit_exceeded", "team_full", "order_no_taken", "invalid", "CONFIRMED", "PAID", "refund_requested"} {
					assert.Positive(t, together.seen[outcome], "no request met %s", outcome)
				}
				together.Sound()
			})
		})
	}
}

func (c *crowd) order(together, inTurn *twin) {
	t := together.t
	var carts []orders.Cart
	var dryRuns []bool
	var want, got [][]string
	wishes := make([][]wish, 30)
	for i := range wishes {
		wishes[i] = c.cart()
		carts, dryRuns = append(carts, together.cart(wishes[i])), append(dryRuns, c.IntN(6) == 0)
	}
	placed, refusals, err := together.Orders.PlaceTogether(t.Context(), carts, dryRuns)
	require.NoError(t, err)
	for i := range wishes {
		var alone []orders.Order
		if dryRuns[i] {
			alone, err = inTurn.Orders.PriceCart(t.Context(), promotion.Actor{}, inTurn.cart(wishes[i]))
		} else {
			alone, _, err = inTurn.Orders.PlaceCart(t.Context(), promotion.Actor{}, inTurn.cart(wishes[i]))
		}
		want, got = append(want, inTurn.tell(alone, err)), append(got, together.tell(placed[i], refusals[i]))
		c.placed = append(c.placed, slices.DeleteFunc(placed[i], func(o orders.Order) bool { return o.ID == 0 })...)
	}
	require.Equal(t, want, got)
}

func (c *crowd) pay(together, inTurn *twin) {
	t := together.t
	payments := make([]orders.CartPayment, 15)
	for i := range payments {
		payments[i] = c.payment()
	}
	receipts, refusals, err := together.Orders.PayTogether(t.Context(), payments...)
	require.NoError(t, err)
	for i, p := range payments {
		require.Equal(t, inTurn.tellPaid(inTurn.Orders.PayCart(t.Context(), promotion.Actor{}, p)), together.tellPaid(receipts[i], refusals[i]))
		for _, r := range receipts[i] {
			if r.Order.Founder {
				campaign := slices.IndexFunc(together.campaigns, func(p promotion.Promotion) bool { return p.ID == r.Order.PromotionID })
				c.leaders[campaign] = append(c.leaders[campaign], r.Order.OrderNo)
			}
		}
	}
}
