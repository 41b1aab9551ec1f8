package orders_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// mall is a node, the model beside it, and the dice that drive both.
type mall struct {
	*apptest.Node
	*rand.Rand
	t         *testing.T
	campaigns []promotion.Promotion
	orders    []*modelOrder
	parts     []*modelPart
	ids       map[*modelPart]string
	repeats   []func()
}

func TestTheLedgerMatchesTheModelAfterEveryStep(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for seed, store := range []string{"sqlite", "mysql", "sqlite"} {
		t.Run(fmt.Sprint("seed ", seed, " on ", store), func(t *testing.T) {
			t.Parallel()
			m := &mall{Node: apptest.New(t, testenv.Stores[store](t)), Rand: rand.New(rand.NewPCG(uint64(seed), 12)), t: t, ids: map[*modelPart]string{}}
			for i := range 3 {
				m.campaigns = append(m.campaigns, m.create(i))
			}
			m.place()
			steps := slices.Concat(slices.Repeat([]func(){m.place, m.place, m.pay, m.pay, m.giveBack, m.report}, 3),
				[]func(){m.change, m.change, m.cancel, m.decide, m.wait, m.wait, m.repeat, m.repeat, m.terminate})
			for step := range 200 {
				pick(m, steps, len(steps))()
				m.compare()
				if step%40 == 0 {
					m.audit()
				}
			}
			m.audit()
			b := m.Ledger("")[0]
			require.Positive(t, min(b.Earned, b.RefundPending, b.RefundFailed, b.Refunded), "the history must reach every outcome: %+v", b)
		})
	}
}

// pick takes one of the last few, since the older have mostly finished.
func pick[T any](m *mall, all []T, few int) T { return all[len(all)-1-m.IntN(min(few, len(all)))] }

func (m *mall) now() instant.Time { return instant.Of(m.Clock.Now()) }

func (m *mall) create(i int) promotion.Promotion {
	f := apptest.Campaign(m.now(), apptest.T(end))
	f.MerchantID, f.Currency, f.PayTimeoutSeconds = new(fmt.Sprint("m-", i%2)), new([]string{"CNY", "CNY", "JPY"}[i]), new(int64(6))
	return m.Create(f)
}

// charges are a shipping and a discount, which may make goods free, or cost less than nothing.
func (m *mall) charges(goods int64) (shipping, discount int64) {
	shipping = 800 * m.Int64N(2)
	return shipping, []int64{0, 0, 0, 500, 500, goods + shipping, goods + shipping + 1}[m.IntN(7)]
}

func (m *mall) place() {
	p, team := pick(m, m.campaigns, 3), &modelTeam{}
	c := apptest.Checkout(p, 0)
	for _, o := range m.orders {
		if t := o.team; o.PromotionID == p.ID && t.forming() && !t.member.is(orders.OrderUnpaid) {
			team, c.TeamID = t, o.TeamID
		}
	}
	c.Quantity = 1 + m.Int64N(3)
	c.ShippingAmount, c.DiscountAmount = m.charges(990 * c.Quantity)
	if len(m.orders) == 0 {
		c.DiscountAmount = 0
	}
	amount, reply := 990*c.Quantity+c.ShippingAmount-c.DiscountAmount, m.Do("POST /orders", c)
	if amount < 0 {
		reply.Is(http.StatusUnprocessableEntity)
		return
	}
	o := &modelOrder{Order: apptest.Read[orders.Order](reply), team: team}
	require.Equal(m.t, amount, o.Amount)
	if c.TeamID == 0 {
		team.leader = o
	} else {
		team.member = o
	}
	m.orders = append(m.orders, o)
	m.repeats = append(m.repeats, func() { m.Do("POST /orders", c).Is(http.StatusOK) })
}

func (m *mall) change() {
	o := pick(m, m.orders, 3)
	shipping, discount := m.charges(o.GoodsAmount)
	amount := o.GoodsAmount + shipping - discount
	allowed := o.is(orders.OrderUnpaid) && amount >= 0 && m.now() < o.PayBy
	require.Equal(m.t, allowed, m.Do("PATCH /orders/"+o.OrderNo, orders.Amounts{ShippingAmount: &shipping, DiscountAmount: &discount}).OK())
	if allowed {
		o.Amount = amount
	}
}

// pay sends a payment for one order or a cart, whose parts may be late, second or wrong.
func (m *mall) pay() {
	notice, currency := orders.CartPayment{PaymentID: fmt.Sprint("P-", len(m.parts))}, pick(m, m.orders, 2).Currency
	var want []orders.Outcome
	for _, o := range m.orders[max(len(m.orders)-2-m.IntN(3), 0):] {
		if o.Currency == currency && (o.is(orders.OrderUnpaid) || m.IntN(4) == 0) {
			p := o.receive(m.now(), []int64{o.Amount, o.Amount + 1, 0}[max(m.IntN(12)-9, 0)])
			m.parts, m.ids[p], want = append(m.parts, p), notice.PaymentID, append(want, p.outcome)
			notice.Parts = append(notice.Parts, orders.Part{OrderNo: o.OrderNo, Amount: p.amount})
		}
	}
	if len(want) == 0 {
		return
	}
	send := func() {
		var got []orders.Outcome
		if first := notice.Parts[0]; len(want) == 1 && first.Amount > 0 && m.IntN(2) == 0 {
			got = append(got, apptest.Read[orders.Receipt](m.Do("POST /orders/"+first.OrderNo+"/payments", orders.Payment{PaymentID: notice.PaymentID, Amount: first.Amount})).Outcome)
		} else {
			for _, receipt := range receipts(m.Do("POST /payments", notice)) {
				got = append(got, receipt.Outcome)
			}
		}
		require.Equal(m.t, want, got)
	}
	send()
	m.repeats = append(m.repeats, send)
}

func (m *mall) cancel() {
	o := pick(m, m.orders, 5)
	require.Equal(m.t, !o.is(orders.OrderConfirmed), m.Cancel(o.Order).OK())
	o.leave()
}

// decide has ops complete or fail a team.
func (m *mall) decide() {
	t, action := pick(m, m.orders, 5).team, pick(m, []string{"complete", "fail"}, 2)
	require.Equal(m.t, t.forming(), m.Do(fmt.Sprintf("POST /teams/%d/%s", t.leader.TeamID, action)).OK())
	if t.forming() && action == "complete" {
		t.leader.Status = orders.OrderConfirmed
	}
	if t.forming() || t.leader.is(orders.OrderConfirmed) {
		t.leader.leave()
	}
}

func (m *mall) giveBack() {
	o := pick(m, m.orders, 12)
	asked := orders.Return{RefundNo: fmt.Sprint("R-", len(m.repeats)), Amount: []int64{0, 300, o.Amount - o.RefundedAmount}[m.IntN(3)], Quantity: m.Int64N(3), Restock: m.IntN(2) == 0}
	allowed := o.is(orders.OrderConfirmed) && asked.Amount+asked.Quantity > 0 && o.RefundedAmount+asked.Amount <= o.Amount && o.ReturnedQuantity+asked.Quantity <= o.Quantity
	require.Equal(m.t, allowed, m.Return(o.Order, asked).OK())
	if allowed {
		o.RefundedAmount, o.ReturnedQuantity = o.RefundedAmount+asked.Amount, o.ReturnedQuantity+asked.Quantity
		o.payment.refund(asked.Amount)
		m.repeats = append(m.repeats, func() { m.Return(o.Order, asked).Is(http.StatusOK) })
	}
}

// report has a refund succeed, fail, be reversed or be requested again.
func (m *mall) report() {
	refunded := slices.DeleteFunc(slices.Clone(m.parts), func(p *modelPart) bool { return len(p.refunds) == 0 })
	if len(refunded) == 0 {
		return
	}
	p := pick(m, refunded, 8)
	listed := apptest.All[orders.Refund](m.Client, "/refunds?payment_id="+m.ids[p]+"&order_no="+p.order.OrderNo)
	listed = slices.DeleteFunc(listed, func(r orders.Refund) bool { return r.Amount == 0 })
	require.Len(m.t, listed, len(p.refunds))
	i := m.IntN(len(listed))
	r, path := p.refunds[i], fmt.Sprint("POST /refunds/", listed[i].ID)
	switch succeeded := m.IntN(3) == 0; {
	case r.status == orders.RefundFailed && m.IntN(2) == 0:
		m.Do(path + "/retry").Is(http.StatusOK)
		r.status, r.reversed = orders.RefundPending, false
	case r.status == orders.RefundSucceeded && m.IntN(3) == 0:
		m.Do(path+"/result", orders.RefundResult{Reversed: true, Attempt: listed[i].Attempt}).Is(http.StatusOK)
		r.status, r.reversed = orders.RefundFailed, true
	default:
		reply := m.Do(path+"/result", orders.RefundResult{Succeeded: succeeded})
		require.Equal(m.t, succeeded || r.status != orders.RefundSucceeded, reply.OK())
		if succeeded && !r.reversed {
			r.status = orders.RefundSucceeded
		} else if r.status == orders.RefundPending {
			r.status = orders.RefundFailed
		}
	}
}

// wait moves the clock. Half of the time the tasks are late, which changes no outcome.
func (m *mall) wait() {
	m.Clock.Advance(time.Duration(1+m.IntN(4)) * time.Second)
	if m.IntN(2) == 0 {
		require.NoError(m.t, m.Engine.RunDue(m.t.Context()))
	}
	for _, o := range m.orders {
		if o.is(orders.OrderUnpaid) && m.now() >= o.GraceEndsAt {
			o.cancel()
		}
	}
}

func (m *mall) terminate() {
	i := m.IntN(len(m.campaigns))
	m.Act(m.campaigns[i].ID, promotion.Terminate).Is(http.StatusOK)
	require.NoError(m.t, m.Engine.RunDue(m.t.Context()))
	for _, o := range m.orders {
		if o.PromotionID == m.campaigns[i].ID {
			o.cancel()
		}
	}
	m.campaigns[i] = m.create(i)
}

func (m *mall) repeat() { pick(m, m.repeats, 30)() }

// compare holds the whole ledger against the model, and a random part of it.
func (m *mall) compare() {
	require.Equal(m.t, balances(m.parts, func(*modelPart) bool { return true }), m.Ledger(""))

	o, from := pick(m, m.orders, 20), m.now()-instant.Time(m.IntN(15))*instant.Second
	to, owner := from+instant.Time(m.IntN(10))*instant.Second, m.IntN(3)
	query := fmt.Sprintf("from=%s&to=%s&%s", from, to, []string{"", "merchant_id=" + o.MerchantID, fmt.Sprint("promotion_id=", o.PromotionID)}[owner])
	require.Equal(m.t, balances(m.parts, func(p *modelPart) bool {
		return from <= p.at && p.at < to && []bool{true, p.order.MerchantID == o.MerchantID, p.order.PromotionID == o.PromotionID}[owner]
	}), m.Ledger(query), query)
}

// audit holds the invariants, the rows behind the ledger and each campaign's stats against it.
func (m *mall) audit() {
	m.Sound()
	for _, b := range m.Ledger("") {
		var held, earned int64
		for _, p := range apptest.All[reports.Received](m.Client, "/payments?state=held&currency="+b.Currency) {
			held += p.HeldAmount
		}
		for _, p := range apptest.All[reports.Received](m.Client, "/payments?state=earned&currency="+b.Currency) {
			earned += p.EarnedAmount
		}
		require.Equal(m.t, []int64{b.Held, b.Earned}, []int64{held, earned})
	}
	for _, p := range apptest.All[promotion.Promotion](m.Client, "/promotions") {
		s, b := apptest.Read[reports.Stats](m.Do(fmt.Sprintf("GET /promotions/%d/stats", p.ID))), cmp.Or(m.Ledger(fmt.Sprint("promotion_id=", p.ID))...)
		require.Equal(m.t, []int64{b.Earned, b.RefundPending, b.RefundFailed, b.Refunded}, []int64{s.NetRevenue, s.RefundPendingAmount, s.RefundFailedAmount, s.RefundSucceededAmount})
	}
}
