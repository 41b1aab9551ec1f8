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
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// market is a tiered group-buy with few units of two SKUs, and the dice that drive its buyers and its merchant.
type market struct {
	shop
	*rand.Rand
	seen map[string]int // how often each outcome has come
}

func TestNoTeamIsLeftWithoutItsUnitsAndEachBuyerPaysWhatTheLookupShowed(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for seed, store := range []string{"sqlite", "mysql", "sqlite"} {
		terms := func(f *promotion.Fields) {
			f.TeamSize, f.TeamTTLSeconds, f.PayTimeoutSeconds, f.VirtualFillMin = new(int64(3)), new(int64(90)), new(int64(10)), new(int64(min(seed, 1)*2))
			f.Goods = []promotion.GoodsFields{
				{SKU: "TEA", Price: 990, LeaderPrice: new(int64(790)), Quota: 7, Tiers: promotion.Tiers{{TeamSize: 4, Price: 790}}},
				{SKU: "CUP", Price: 500, Quota: 5, Tiers: promotion.Tiers{{TeamSize: 4, Price: 400, LeaderPrice: new(int64(0))}}},
			}
		}
		t.Run(fmt.Sprint("seed ", seed, " on ", store), func(t *testing.T) {
			oneShop(t, testenv.Stores[store], terms, func(t *testing.T, s shop) {
				m := &market{shop: s, Rand: rand.New(rand.NewPCG(uint64(seed), 24)), seen: map[string]int{}}
				steps := []func(){m.order, m.order, m.order, m.order, m.order, m.pay, m.pay, m.pay, m.pay, m.cancel, m.giveBack, m.edit, m.edit, m.wait, m.wait}
				for step := range 200 {
					steps[m.IntN(len(steps))]()
					m.countUnits()
					if step%50 == 0 {
						m.Sound()
					}
				}
				for _, o := range apptest.All[orders.Order](m.Client, "/orders") {
					m.seen[string(o.Status)+string(o.CancelReason)]++
				}
				for _, outcome := range []string{"join_only", "sold_out", "leader's price", "returned", "edited", "not_editable", "CONFIRMED", "CANCELLEDtimeout", "CANCELLEDrequested"} {
					assert.Positive(t, m.seen[outcome], "the history must reach %s: %v", outcome, m.seen)
				}
			})
		})
	}
}

func (m *market) needed(size int64) int64 { return size - min(m.p.VirtualFillMin, 1) }

func (m *market) some(status orders.OrderStatus) (orders.Order, bool) {
	all := apptest.All[orders.Order](m.Client, "/orders?status="+string(status))
	if len(all) == 0 {
		return orders.Order{}, false
	}
	return all[m.IntN(len(all))], true
}

// offer returns a tier of a SKU as the lookup shows it, with fresh stock.
func (m *market) offer(sku string, size int64) (left int64, tier storefront.OfferTier) {
	asked := storefront.Lookup{Items: []storefront.Product{{MerchantID: m.p.MerchantID, SKU: sku}}}
	offers, err := storefront.New(m.DB, m.Clock.Now, m.Orders).LookUp(m.t.Context(), promotion.Actor{}, asked)
	require.NoError(m.t, err)
	o := offers.Items[0].Current
	if size == o.TeamSize {
		return *o.Left, storefront.OfferTier{Price: o.Price, LeaderPrice: o.LeaderPrice, CanOpen: o.CanOpen}
	}
	return *o.Left, o.Tiers[0]
}

// order has a new buyer open a team, join one, or ask for any.
func (m *market) order() {
	c, covered := m.checkout(0), false
	c.SKU, c.TeamSize, c.Quantity = m.p.Goods[m.IntN(2)].SKU, 3+m.Int64N(2), 1+m.Int64N(5)/4
	teams := slices.DeleteFunc(apptest.All[orders.Team](m.Client, "/teams?status=FORMING"), func(t orders.Team) bool {
		return t.SeatsLeft == 0 || t.ExpiresAt <= promotion.TimeOf(m.Clock.Now())
	})
	if how := m.IntN(3); how == 0 && len(teams) > 0 {
		t := teams[m.IntN(len(teams))]
		c.TeamID, c.TeamSize, covered = t.ID, t.Size, t.Size-t.SeatsLeft < m.needed(t.Size)
	} else if how == 1 {
		c.Join = orders.AnyTeam
	}
	left, shown := m.offer(c.SKU, c.TeamSize)
	reply, opens := m.Do("POST /orders", c), c.TeamID == 0 && c.Join == ""
	m.seen[reply.Problem().Code]++
	require.Contains(m.t, []string{"", "sold_out", "join_only"}, reply.Problem().Code)
	switch {
	case c.Quantity > 1:
	case opens:
		require.Equal(m.t, shown.CanOpen, reply.OK(), "%s", reply.Body)
	case covered:
		require.Equal(m.t, left > 0, reply.OK(), "%s", reply.Body)
	case c.Join != "" && shown.CanOpen:
		require.True(m.t, reply.OK(), "%s", reply.Body)
	}
	if !reply.OK() {
		return
	}
	o, first := apptest.Read[orders.Order](reply), shown.Price
	if opens && shown.LeaderPrice != nil {
		first = *shown.LeaderPrice
		m.seen["leader's price"]++
	}
	require.Equal(m.t, first+(c.Quantity-1)*shown.Price, o.Amount)
}

func (m *market) pay() {
	if o, ok := m.some(orders.OrderUnpaid); ok && m.IntN(4) > 0 {
		m.Pay(o)
	}
}

func (m *market) cancel() {
	if o, ok := m.some([]orders.OrderStatus{orders.OrderUnpaid, orders.OrderPaid}[m.IntN(2)]); ok {
		m.Cancel(o)
	}
}

func (m *market) giveBack() {
	if o, ok := m.some(orders.OrderConfirmed); ok && m.Return(o, orders.Return{RefundNo: fmt.Sprint(m.Int()), Quantity: 1, Restock: true}).OK() {
		m.seen["returned"]++
	}
}

// edit lowers a quota to what is taken, raises it, or moves the end.
func (m *market) edit() {
	p, changed := m.Promotion(m.p.ID), m.IntN(2)
	f := promotion.Fields{EndsAt: new(apptest.T(end + time.Duration(m.IntN(3))*end))}
	for i, g := range p.Goods {
		if i == changed {
			g.Quota = max(g.Taken, 1) + 7*(m.Int64N(5)/3)
		}
		f.Goods = append(f.Goods, promotion.GoodsFields{SKU: g.SKU, Price: g.Price, LeaderPrice: g.LeaderPrice, Tiers: g.Tiers, Quota: g.Quota})
	}
	m.seen[cmp.Or(m.Edit(p, f).Problem().Code, "edited")]++
}

// wait moves the clock. Half of the time the tasks are late.
func (m *market) wait() {
	m.Clock.Advance(time.Duration(1+m.IntN(25)) * time.Second)
	if m.IntN(2) == 0 {
		require.NoError(m.t, m.Engine.RunDue(m.t.Context()))
	}
}

// countUnits works out from the orders alone that no SKU is oversold, and that the units left cover every seat that a team needs.
func (m *market) countUnits() {
	p, taken, seats, sizes := m.Promotion(m.p.ID), map[string]int64{}, map[int64]int64{}, map[int64]int64{}
	for _, o := range apptest.All[orders.Order](m.Client, "/orders") {
		if o.Status != orders.OrderCancelled {
			taken[o.SKU] += o.Quantity - o.ReturnedQuantity
		}
		if o.Status == orders.OrderUnpaid || o.Status == orders.OrderPaid {
			seats[o.TeamID], sizes[o.TeamID] = seats[o.TeamID]+1, o.TeamSize
		}
	}
	var left, needed int64
	for _, g := range p.Goods {
		require.LessOrEqual(m.t, taken[g.SKU], g.Quota)
		left += g.Quota - taken[g.SKU]
	}
	for id, size := range sizes {
		require.LessOrEqual(m.t, seats[id], size)
		needed += max(m.needed(size)-seats[id], 0)
	}
	require.Equal(m.t, needed, p.HeldUnits)
	require.LessOrEqual(m.t, needed, left)
}
