//go:build soak

package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// ledger is what the service has told its clients.
type ledger struct {
	mu        sync.Mutex
	campaigns []*promise
	enrolled  []int64 // the campaigns of platform sales
	money     int64
	returned  int64 // of it, after the sale
	orders    []placement
	charges   []charge
	failures  []failure
	refusals  []refusal
}

// placement is an order, with when it was made, when its buyer heard so, and what its goods should cost.
type placement struct {
	orderNo     string
	made, heard instant.Time
	price       int64
}

// refusal is the cause for which a checkout was refused.
type refusal struct {
	join orders.Join
	code string
}

// failure is a try that was neither granted nor refused.
type failure struct {
	at    instant.Time
	reply string
}

func (l *ledger) write(entry func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry()
}

// promise is the last window that a campaign was given. There are several while
// the edits since the last one that succeeded have had no clear answer.
type promise struct {
	id      int64
	windows []window
}

type window struct{ starts, ends instant.Time }

// shortestWindow outlasts any lateness, unless the database is away.
const shortestWindow = 5 * instant.Second

// visitor is one client, who sends each request to any of the nodes.
type visitor struct {
	*soak
	*rand.Rand
	id, named uint64
}

func (s *soak) visitor(id uint64) *visitor {
	return &visitor{soak: s, Rand: rand.New(rand.NewPCG(*soakSeed, id)), id: id}
}

func (v *visitor) name() string {
	v.named++
	return fmt.Sprintf("%d-%d", v.id, v.named)
}

func (v *visitor) chance(percent int) bool { return v.IntN(100) < percent }

func (v *visitor) upTo(d instant.Time) instant.Time { return instant.Time(v.Int64N(int64(d))) }

// pause waits for about d, and reports whether to go on.
func (v *visitor) pause(ctx context.Context, d time.Duration) bool {
	time.Sleep(between(v.Rand, 0, 2*d))
	return ctx.Err() == nil
}

// ask repeats a request until a node grants or refuses it, as a shop's backend
// should. It is doubtful if an earlier try may have taken effect.
func ask[T any](v *visitor, request string, body ...any) (answer T, granted, doubtful bool) {
	key := v.name()
	for try, end := v.IntN(len(v.nodes)), time.Now().Add(2*testenv.Timeout); time.Now().Before(end); try++ {
		reply := v.nodes[try%len(v.nodes)].Load().WithHeader("Idempotency-Key", key).Do(request, body...)
		switch {
		case reply.OK() && json.Unmarshal(reply.Body.Bytes(), &answer) == nil:
			return answer, true, doubtful
		case reply.OK(), reply.Code == http.StatusBadGateway, reply.Code == http.StatusServiceUnavailable:
			doubtful = true
			v.ledger.write(func() {
				v.ledger.failures = append(v.ledger.failures, failure{in(0), fmt.Sprintf("%s: %d %.200s", request, reply.Code, reply.Body)})
			})
			time.Sleep(50 * time.Millisecond)
		default: // an outage can outlast the times in a request, which is then invalid
			assert.Contains(v.t, []int{http.StatusConflict, http.StatusUnprocessableEntity}, reply.Code, "%s: %s", request, reply.Body)
			if request == "POST /orders" {
				v.ledger.write(func() {
					v.ledger.refusals = append(v.ledger.refusals, refusal{body[0].(orders.Checkout).Join, reply.Problem().Code})
				})
			}
			return answer, false, doubtful
		}
	}
	v.t.Errorf("%s got no answer", request)
	return answer, false, doubtful
}

// couponRule is the metadata of every custom campaign.
const couponRule promotion.Metadata = `{"save":40}`

// merchant creates campaigns of every kind, repeats those that hold no SKU, and moves the times of its recent ones.
func (v *visitor) merchant(ctx context.Context) {
	var mine []*promise
	expect := func(id int64, w window) {
		promised := &promise{id, []window{w}}
		mine = append(mine, promised)
		v.ledger.write(func() { v.ledger.campaigns = append(v.ledger.campaigns, promised) })
	}
	for v.pause(ctx, 200*time.Millisecond) {
		starts := in(0) + v.upTo(20*instant.Second)
		f := apptest.Campaign(starts, starts+shortestWindow+v.upTo(10*instant.Second))
		f.MerchantID, f.Goods[0].Quota = new(fmt.Sprint("m-", v.id)), v.Int64N(12)
		f.TeamSize, f.VirtualFillMin = new(2+v.Int64N(2)), new(v.Int64N(2))
		f.TeamTTLSeconds, f.PayTimeoutSeconds, f.PayGraceSeconds = new(v.Int64N(5)), new(1+v.Int64N(3)), new(min(v.Int64N(5), 1)*soakGrace)
		f.RemindSeconds, f.TeamRemindSeconds, f.AnnounceAt = new(v.Int64N(3)), new(v.Int64N(2)), new(min(in(0), starts))
		if v.chance(40) {
			f.Kind, f.TeamSize, f.VirtualFillMin, f.TeamTTLSeconds, f.TeamRemindSeconds = new(promotion.FlashSale), nil, nil, nil, nil
			if v.chance(25) {
				f.Kind, f.Goods, f.PayTimeoutSeconds, f.PayGraceSeconds, f.Metadata = new(promotion.Custom), nil, nil, nil, new(couponRule)
			}
		} else {
			v.varyTeams(&f)
		}
		p, created, _ := ask[promotion.Promotion](v, "POST /promotions", f)
		if created {
			expect(p.ID, window{*f.StartsAt, *f.EndsAt})
		}
		if created && !p.Kind.Sells() {
			copies, _, _ := ask[apptest.Page[promotion.Promotion]](v, fmt.Sprintf("POST /promotions/%d/repeat", p.ID), promotion.Repeat{Cron: "* * * * * ?", Count: 2})
			for _, c := range copies.Items {
				expect(c.ID, window{c.StartsAt, c.StartsAt + *f.EndsAt - *f.StartsAt})
			}
		}
		if len(mine) > 0 {
			v.move(mine[len(mine)-1-v.IntN(min(len(mine), 60))])
		}
	}
}

func (v *visitor) move(promised *promise) {
	path := fmt.Sprint(" /promotions/", promised.id)
	p, _, _ := ask[promotion.Promotion](v, "GET"+path)
	w := window{starts: p.StartsAt}
	if p.State == promotion.Scheduled {
		w.starts = in(0) + v.upTo(10*instant.Second)
	}
	w.ends = max(w.starts+shortestWindow, in(0)) + v.upTo(5*instant.Second)
	_, moved, doubtful := ask[promotion.Promotion](v, "PATCH"+path, struct {
		Version int64 `json:"version"`
		promotion.Fields
	}{p.Version, promotion.Fields{StartsAt: &w.starts, EndsAt: &w.ends}})
	if moved {
		promised.windows = nil
	}
	if moved || doubtful {
		promised.windows = append(promised.windows, w)
	}
}

// buyer orders from the few oldest campaigns on sale, so that buyers meet, and
// race closes. It never orders early, which would hide a late opening.
func (v *visitor) buyer(ctx context.Context) {
	var unpaid []orders.Order
	for v.pause(ctx, 150*time.Millisecond) {
		if len(unpaid) > 10 { // by now it may be late
			v.payCart(unpaid[0], unpaid[1+v.IntN(10)])
			unpaid = unpaid[5:]
		}
		selling, _, _ := ask[apptest.Page[promotion.Promotion]](v, "GET /promotions?status=UNDERWAY&kind=group_buy&kind=flash_sale&limit=8"+[]string{"", "", "&merchant_id=" + enroller}[v.IntN(3)])
		if len(selling.Items) == 0 {
			continue
		}
		if v.chance(20) {
			v.buyCart(selling.Items[v.IntN(len(selling.Items))], selling.Items[v.IntN(len(selling.Items))])
		}
		p := selling.Items[v.IntN(len(selling.Items))]
		o, placed := v.place(p)
		switch {
		case !placed:
		case v.chance(25):
			unpaid = append(unpaid, o)
		case v.chance(5):
			v.pay(o, o.Amount+1)
		case v.chance(10):
			changed, _, _ := ask[orders.Order](v, "PATCH /orders/"+o.OrderNo, orders.Amounts{ShippingAmount: new(v.Int64N(900))})
			v.pay(o, cmp.Or(changed.Amount, o.Amount))
		default:
			if paid := v.pay(o, o.Amount); paid.Status == orders.OrderConfirmed && v.chance(40) {
				v.giveBack(paid)
			} else if paid.Status == orders.OrderPaid && v.chance(50) {
				v.bringFriend(p, paid)
			}
			if v.chance(5) {
				v.pay(o, o.Amount)
			}
		}
		if placed && v.chance(10) {
			ask[orders.Order](v, "POST /orders/"+o.OrderNo+"/cancel")
		}
	}
}

func (v *visitor) place(p promotion.Promotion) (orders.Order, bool) {
	checkout := apptest.Checkout(p, 0)
	offers, _, _ := ask[storefront.Offers](v, "POST /offers/lookup", storefront.Lookup{Items: []storefront.Product{{MerchantID: p.MerchantID, SKU: checkout.SKU}}})
	if current := offers.Items[0].Current; current != nil {
		assert.True(v.t, current.PromotionID == p.ID && offers.Now < current.EndsAt, "at %s the storefront shows %+v for campaign %d", offers.Now, current, p.ID)
		assert.Equal(v.t, p.Goods[0].AllTiers(p.TeamSize), tiersOf(current), "the prices that the storefront shows for campaign %d", p.ID)
	}
	checkout.ShippingAmount, checkout.DiscountAmount = 800*v.Int64N(2), 500*v.Int64N(2)
	if p.Kind.HasTeams() {
		v.chooseTeam(p, &checkout)
	}
	return v.order(p, checkout)
}

func (v *visitor) order(p promotion.Promotion, checkout orders.Checkout) (orders.Order, bool) {
	o, placed, _ := ask[orders.Order](v, "POST /orders", checkout)
	if placed {
		v.note(o, priceOf(p, checkout))
	}
	return o, placed
}

// note writes a new order in the ledger.
func (v *visitor) note(o orders.Order, price int64) {
	v.ledger.write(func() { v.ledger.orders = append(v.ledger.orders, placement{o.OrderNo, o.CreatedAt, in(0), price}) })
}

// buyCart orders from two campaigns, which may be the same, and pays for both orders at once.
func (v *visitor) buyCart(a, b promotion.Promotion) {
	lines := []orders.Checkout{apptest.Checkout(a, 0), apptest.Checkout(b, 0)}
	placed, granted, _ := ask[apptest.Page[orders.Order]](v, "POST /carts", orders.Cart{Orders: lines})
	if granted {
		v.note(placed.Items[0], priceOf(a, lines[0]))
		v.note(placed.Items[1], priceOf(b, lines[1]))
		v.payCart(placed.Items[0], placed.Items[1])
	}
}

func (v *visitor) pay(o orders.Order, amount int64) orders.Order {
	receipt, taken, _ := ask[orders.Receipt](v, "POST /orders/"+o.OrderNo+"/payments", orders.Payment{PaymentID: v.name(), Amount: amount})
	assert.True(v.t, taken, "a payment for %s was refused", o.OrderNo)
	v.ledger.write(func() { v.ledger.money += amount })
	return receipt.Order
}

func (v *visitor) payCart(a, b orders.Order) {
	parts := []orders.Part{{OrderNo: a.OrderNo, Amount: a.Amount}, {OrderNo: b.OrderNo, Amount: b.Amount}}
	_, taken, _ := ask[apptest.Page[orders.Receipt]](v, "POST /payments", orders.CartPayment{PaymentID: v.name(), Parts: parts})
	assert.True(v.t, taken, "a payment for %v was refused", parts)
	v.ledger.write(func() { v.ledger.money += a.Amount + b.Amount })
}

// giveBack returns a confirmed order's unit, and reports on the refund of some of its money.
func (v *visitor) giveBack(o orders.Order) {
	asked := orders.Return{RefundNo: v.name(), Amount: v.Int64N(o.Amount + 1), Quantity: 1, Restock: v.chance(50)}
	refund, made, _ := ask[orders.Refund](v, "POST /orders/"+o.OrderNo+"/refunds", asked)
	assert.True(v.t, made, "a return of %s was refused", o.OrderNo)
	v.ledger.write(func() { v.ledger.returned += asked.Amount })
	ask[orders.Refund](v, fmt.Sprintf("POST /refunds/%d/result", refund.ID), orders.RefundResult{Succeeded: v.chance(70)})
}
