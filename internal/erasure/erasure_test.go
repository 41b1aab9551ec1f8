package erasure_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// All that must be erased has the word trace in it. JSON escapes much of the buyer's id, and a chat rewrites some of it.
const (
	trace = "trace"
	buyer = `<trace@id> "买家" \ 100%`
	year  = 365 * 24 * time.Hour
)

type mall struct {
	*apptest.Node
	t *testing.T
}

func eachMall(t *testing.T, test func(*testing.T, mall)) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		m := mall{apptest.New(t, store), t}
		test(t, m)
		m.Sound()
	})
}

// flashSale creates one with a limit for each buyer, which may be 0.
func (m mall) flashSale(limit int64) promotion.Promotion {
	f := apptest.FlashSale(apptest.T(0), apptest.T(year))
	f.LimitPerBuyer = &limit
	return m.Create(f)
}

// groupBuy creates one for new buyers, with a leader's price.
func (m mall) groupBuy() promotion.Promotion {
	f := apptest.Campaign(apptest.T(0), apptest.T(year))
	f.NewBuyersOnly, f.Goods[0].LeaderPrice = new(true), new(int64(790))
	return m.Create(f)
}

// stranger is the checkout of a new buyer.
func stranger(p promotion.Promotion, teamID int64, identities ...string) orders.Checkout {
	c := apptest.Checkout(p, teamID)
	c.NewBuyer, c.Identities = true, identities
	return c
}

// checkout is the checkout of the buyer.
func checkout(p promotion.Promotion, teamID int64) orders.Checkout {
	c := stranger(p, teamID, "trace of an address", "trace of a phone")
	c.BuyerID, c.Metadata = buyer, `{"buyer_id":"trace in the metadata"}`
	return c
}

func (m mall) buy(c orders.Checkout) orders.Order { return m.Pay(m.Place(c)).Order }

func erase(c apptest.Client, buyerID string) apptest.Reply {
	return c.Do("POST /buyers/erase", map[string]string{"buyer_id": buyerID})
}

func (m mall) erased(count int) {
	m.t.Helper()
	require.JSONEq(m.t, fmt.Sprintf(`{"orders": %d}`, count), erase(m.As(auth.Shop), buyer).Is(http.StatusOK).Body.String())
}

func (m mall) active(cause string) {
	m.t.Helper()
	require.Contains(m.t, erase(m.Client, buyer).Refused(http.StatusConflict, "buyer_active")[0].Message, cause)
}

func (m mall) report(r orders.Refund, result orders.RefundResult) {
	m.t.Helper()
	m.Do(fmt.Sprintf("POST /refunds/%d/result", r.ID), result).Is(http.StatusOK)
}

// deliver makes the attempts that are due at d after the epoch.
func (m mall) deliver(d time.Duration) {
	m.Jump(d)
	require.NoError(m.t, errors.Join(m.Publish(m.t.Context()), m.Webhooks.Dispatch(m.t.Context())))
	m.At(d)
}

// traced reads the whole database, and returns the tables that have a trace of the buyer.
func (m mall) traced() (traced []string) {
	tables, err := m.DB.Migrator().GetTables()
	require.NoError(m.t, err)
	for _, table := range tables {
		var rows []map[string]any
		require.NoError(m.t, m.DB.Table(table).Find(&rows).Error)
		if strings.Contains(fmt.Sprintf("%s", rows), trace) {
			traced = append(traced, table)
		}
	}
	return traced
}

func (m mall) count(table string) (rows int64) {
	require.NoError(m.t, m.DB.Table(table).Count(&rows).Error)
	return rows
}

func (m mall) sums(campaigns ...promotion.Promotion) string {
	all := m.Do("GET /ledger").Is(http.StatusOK).Body.String() + m.Do("GET /statements").Is(http.StatusOK).Body.String()
	for _, p := range campaigns {
		all += m.Do(fmt.Sprintf("GET /promotions/%d/stats", p.ID)).Is(http.StatusOK).Body.String()
	}
	return all
}

func TestAnErasedBuyerLeavesNoTraceAndEverySumStays(t *testing.T) {
	eachMall(t, func(t *testing.T, m mall) {
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/echo" {
				body, _ := io.ReadAll(r.Body) // A body that breaks off fails the test later.
				http.Error(w, string(body), http.StatusBadRequest)
				return
			}
			fmt.Fprint(w, "ok")
		}))
		defer receiver.Close()
		m.Do("POST /webhooks", fmt.Sprintf(`{"url": "%s/echo", "events": ["order.updated"]}`, receiver.URL)).Is(http.StatusCreated)
		m.Do("POST /webhooks", fmt.Sprintf(`{"url": "%s/chat", "format": "slack", "events": ["refund.failed"]}`, receiver.URL)).Is(http.StatusCreated)

		flash, group := m.flashSale(5), m.groupBuy()
		edited, bystander := m.Place(checkout(flash, 0)), stranger(flash, 0, "another address")
		bystander.Metadata = `{"gift":true}`
		kept := m.buy(bystander)
		m.Do("PATCH /orders/"+edited.OrderNo, map[string]any{"shipping_amount": 5, "reason": "Moved to trace of an address"}).Is(http.StatusOK)
		m.Pay(m.Order(edited))
		returned := m.buy(checkout(flash, 0))
		refund := apptest.Read[orders.Refund](m.Return(returned, orders.Return{RefundNo: "R-1", Amount: 1, Reason: buyer + " has called"}))
		m.report(refund, orders.RefundResult{Detail: "No account for " + buyer})
		m.report(refund, orders.RefundResult{Succeeded: true, Detail: "Paid by hand"})

		m.buy(checkout(group, m.Buy(group, 0).TeamID))
		led := m.buy(checkout(group, 0))
		m.Place(stranger(group, led.TeamID))
		m.Do(fmt.Sprintf("POST /teams/%d/fail", led.TeamID), map[string]string{"reason": buyer + " is a scalper"}).Is(http.StatusOK)
		m.report(m.Refunds(led)[0], orders.RefundResult{Succeeded: true})
		m.deliver(0)
		require.NoError(t, m.DB.Exec("UPDATE trigger_tasks SET failures = 17 WHERE failures = 1").Error) // so that the next attempt is the last
		m.deliver(time.Minute)
		require.NoError(t, m.DB.Exec("UPDATE trigger_tasks SET error = ? WHERE state = 'DEAD'", "HTTP 400 "+buyer).Error) // as release 8c5c5a6 stored it
		require.ElementsMatch(t, []string{"deliveries", "events", "new_buyers", "order_identities", "orders", "refunds", "trigger_tasks"}, m.traced())

		before, history := m.sums(flash, group), m.Events("")
		m.erased(4)
		assert.Empty(t, m.traced())
		assert.Equal(t, before, m.sums(flash, group))
		assert.Equal(t, kept, m.Order(kept))
		assert.Equal(t, "Paid by hand", m.Refunds(returned)[0].Detail)

		alias, after := m.Order(edited).BuyerID, m.Events("")
		assert.Len(t, apptest.All[orders.Order](m.Client, "/orders?buyer_id="+alias), 4)
		require.Len(t, after, len(history)+1)
		for i, was := range history {
			if !strings.Contains(fmt.Sprintf("%s %s", was.Reason, was.Data), trace) {
				assert.Equal(t, was, after[i])
			} else if was.Type == events.OrderPaid {
				assert.Contains(t, string(after[i].Data), fmt.Sprintf(`"buyer_id":%q,"sku"`, alias))
			}
		}
		assert.JSONEq(t, fmt.Sprintf(`{"buyer_id": %q, "orders": 4}`, alias), string(m.Events("type=buyer.erased")[0].Data))
		assert.Empty(t, apptest.All[events.Event](m.As(auth.Merchant, "m-1"), "/events?type=buyer.erased"))

		m.erased(0)
		logged := apptest.All[auditlog.Entry](m.Client, "/audit-log?kind=buyer")
		require.Len(t, logged, 1)
		assert.Equal(t, []string{"shop key", "erased", alias}, []string{logged[0].Actor, string(logged[0].Action), logged[0].Name})
		erase(m.Client, " ").Refused(http.StatusUnprocessableEntity, "invalid")
	})
}

// cancelAll cancels some orders in one request.
func (m mall) cancelAll(reason string, all ...orders.Order) {
	var numbers []string
	for _, o := range all {
		numbers = append(numbers, o.OrderNo)
	}
	m.Do("POST /orders/cancel", map[string]any{"order_nos": numbers, "reason": reason}).Is(http.StatusOK)
}

func TestAnErasureReachesTheReasonsOfAStopAndOfACancelInBulk(t *testing.T) {
	eachMall(t, func(t *testing.T, m mall) {
		group, flash := m.groupBuy(), m.flashSale(0)
		anyTeam := checkout(group, 0)
		anyTeam.Join = orders.AnyTeam
		stopped := m.buy(anyTeam)
		stop := map[string]any{"sku": stopped.SKU, "cancel_orders": true, "reason": buyer + " has found a wrong price"}
		m.WithHeader("Idempotency-Key", "stop").Do(fmt.Sprintf("POST /promotions/%d/stop-goods", group.ID), stop).Is(http.StatusOK)
		m.At(0)
		m.report(m.Refunds(stopped)[0], orders.RefundResult{Succeeded: true})

		elsewhere := apptest.Campaign(apptest.T(0), apptest.T(year))
		elsewhere.MerchantID = new("m-2")
		m.cancelAll("Out of area", m.Place(stranger(flash, 0)))
		m.cancelAll("All ship to trace of an address", m.Place(stranger(flash, 0)), m.Place(checkout(flash, 0)), m.Buy(m.Create(elsewhere), 0))
		m.Do("GET /live").Is(http.StatusOK)

		m.erased(2)
		assert.Empty(t, m.traced())
		assert.Contains(t, fmt.Sprint(m.Events("type=order.cancelled")), "Out of area")
	})
}

func TestAnErasureReachesBothEndsOfALargeCancel(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	m := mall{apptest.New(t, testenv.AnyStore(t)), t}
	o, reason := m.Place(checkout(m.flashSale(0), 0)), "Friends of "+buyer
	var others events.Log // These stand for the other orders of the request, and fill more than a page on each side.
	for range database.Chunk + 1 {
		others.Add(events.OrderCancelled, apptest.T(0), events.Origin{Reason: reason}, events.Subject{PromotionID: o.PromotionID + 1, OrderNo: "another"}, struct{}{})
	}
	require.NoError(t, m.DB.Write(t.Context(), others.Write))
	m.cancelAll(reason, o)
	require.NoError(t, m.DB.Write(t.Context(), others.Write))
	m.erased(1)
	assert.Empty(t, m.traced())
}

func TestAnErasureLeavesTextThatOnlyLooksLikeTheBuyersID(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	m := mall{apptest.New(t, testenv.AnyStore(t)), t}
	c := stranger(m.flashSale(0), 0, "lan")
	c.BuyerID = "42"
	o := m.buy(c)
	quotes := map[string]bool{
		"42": true, "Buyer #42.": true, "用户42申请": true, "uid42": true, "421, and then 42": true, "At lan 9": true,
		"Refund 5030421": false, "Buyer 142": false, "Sent by plane": false,
	}
	for text := range quotes {
		m.report(apptest.Read[orders.Refund](m.Return(o, orders.Return{RefundNo: text, Amount: 1, Reason: text})), orders.RefundResult{Succeeded: true, Detail: text})
	}
	erase(m.Client, "42").Is(http.StatusOK)
	require.Len(t, m.Refunds(o), len(quotes))
	for _, r := range m.Refunds(o) {
		assert.Equal(t, quotes[r.RefundNo], r.Note+r.Detail == "", r.RefundNo)
	}
}

func TestAnErasureLeavesTheRestOfAChatsMessages(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	m := mall{apptest.New(t, testenv.AnyStore(t)), t}
	bot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ok") }))
	defer bot.Close()
	m.Do("POST /webhooks", fmt.Sprintf(`{"url": %q, "format": "slack", "events": ["refund.failed"]}`, bot.URL)).Is(http.StatusCreated)
	c := stranger(m.flashSale(0), 0)
	c.OrderNo, c.BuyerID = "O-1420", "42"
	refund := apptest.Read[orders.Refund](m.Return(m.buy(c), orders.Return{RefundNo: "R-1", Amount: 1}))
	m.report(refund, orders.RefundResult{Detail: "No account for 42" + strings.Repeat(" and more", 20)})
	m.report(refund, orders.RefundResult{Succeeded: true})
	m.deliver(0)
	m.deliver(time.Minute)

	erase(m.Client, "42").Is(http.StatusOK)
	var messages []string
	require.NoError(t, m.DB.Table("deliveries").Pluck("message", &messages).Error)
	assert.Contains(t, fmt.Sprint(messages), "O-1420")
	assert.NotContains(t, fmt.Sprint(messages), "for 42")
}

func TestABuyerIsNotErasedWhileTheShopMayNeedThem(t *testing.T) {
	eachMall(t, func(t *testing.T, m mall) {
		var status atomic.Int64
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
		defer receiver.Close()
		for _, settings := range []string{`"events": ["refund.succeeded"]`, `"events": ["promotion.closed"], "disabled": true`} {
			m.Do("POST /webhooks", fmt.Sprintf(`{"url": %q, %s}`, receiver.URL, settings)).Is(http.StatusCreated)
		}

		o := m.Place(checkout(m.groupBuy(), 0))
		m.active("not finished")
		m.Pay(o)
		m.active("not finished")
		m.Cancel(o).Is(http.StatusOK)
		m.active("owed a refund")
		m.report(m.Refunds(o)[0], orders.RefundResult{})
		m.active("owed a refund")
		m.report(m.Refunds(o)[0], orders.RefundResult{Succeeded: true})
		m.active("webhook 1")
		m.At(0) // The event is in the feed.
		m.active("webhook 1")
		require.NoError(t, m.Webhooks.Dispatch(t.Context()))
		m.active("webhook 1")
		status.Store(http.StatusBadGateway)
		m.deliver(0)
		m.active("webhook 1")
		assert.Empty(t, apptest.All[auditlog.Entry](m.Client, "/audit-log?kind=buyer"))

		status.Store(http.StatusOK)
		m.deliver(time.Minute)
		m.erased(1)
	})
}

func TestErasingResetsNoLimitAndTheHashesGoWithTheirCampaign(t *testing.T) {
	eachMall(t, func(t *testing.T, m mall) {
		sale := m.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(time.Second), apptest.T(year)))
		f := apptest.Enrolment(sale.PlatformSale)
		f.LimitPerBuyer = new(int64(2))
		limited, unlimited, ended, joined, other := m.Create(f), m.flashSale(0), m.flashSale(1), m.groupBuy(), m.groupBuy()
		m.At(time.Second)
		m.Cancel(m.Place(checkout(limited, 0))).Is(http.StatusOK)
		for _, p := range []promotion.Promotion{limited, unlimited, ended} {
			m.buy(checkout(p, 0))
		}
		m.buy(checkout(joined, m.Buy(joined, 0).TeamID))
		m.buy(stranger(other, m.buy(checkout(other, 0)).TeamID))
		m.Act(ended.ID, promotion.Terminate).Is(http.StatusOK)
		m.erased(6)
		var hashed []int64
		require.NoError(t, m.DB.Table("erased_limits").Distinct().Pluck("promotion_id", &hashed).Error)
		assert.ElementsMatch(t, []int64{limited.ID, joined.ID, other.ID}, hashed)

		m.buy(checkout(limited, 0))
		m.erased(1)
		team := m.Buy(other, 0).TeamID
		for _, same := range []func(c *orders.Checkout){
			func(c *orders.Checkout) { c.BuyerID = buyer },
			func(c *orders.Checkout) { c.Identities = orders.Identities{"trace of a phone"} },
		} {
			again := func(p promotion.Promotion, teamID int64) apptest.Reply {
				c := stranger(p, teamID)
				same(&c)
				return m.Do("POST /carts?dry_run=true", orders.Cart{Orders: []orders.Checkout{c}})
			}
			again(limited, 0).Refused(http.StatusConflict, "limit_exceeded")
			again(other, team).Refused(http.StatusConflict, "not_new_buyer")
			assert.Contains(t, again(other, 0).Body.String(), `"leader_discount":0`)
			assert.Contains(t, again(joined, 0).Body.String(), `"leader_discount":200`)
		}
		m.Cancel(m.Place(stranger(limited, 0, buyer))).Is(http.StatusOK) // An identity is not the buyer's id.

		m.ActOnSale(sale.ID, promotion.Terminate).Is(http.StatusOK)
		m.Act(joined.ID, promotion.Terminate).Is(http.StatusOK)
		m.At(time.Minute)
		m.Do("POST /orders", checkout(other, team)).Refused(http.StatusConflict, "not_new_buyer")
		m.At(year)
		assert.Zero(t, m.count("erased_limits"))
	})
}

// shopALot gives the buyer more confirmed orders than one transaction erases.
func (m mall) shopALot(p promotion.Promotion) (count int) {
	for _, size := range []int{100, 20} {
		var cart orders.Cart
		for range size {
			cart.Orders = append(cart.Orders, checkout(p, 0))
		}
		placed, _, err := m.Orders.PlaceCart(m.t.Context(), promotion.Actor{}, cart)
		require.NoError(m.t, err)
		m.PayCart(placed[0].OrderNo, placed...).Is(http.StatusOK)
		count += size
	}
	return count
}

func TestAnErasureThatIsCutShortIsFinishedUnderTheSameAlias(t *testing.T) {
	eachMall(t, func(t *testing.T, m mall) {
		p := m.flashSale(121)
		count, before := m.shopALot(p), m.sums(p)

		ctx, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		transactions := 0
		require.NoError(t, m.DB.Callback().Query().Before("*").Register("hang up", func(db *gorm.DB) {
			if _, locks := db.Statement.Clauses["FOR"]; locks && db.Statement.Table == "erasures" {
				if transactions++; transactions == 2 {
					hangUp()
				}
			}
		}))
		_, err := m.Erasures.Erase(ctx, "admin", buyer)
		require.Error(t, err)
		require.EqualValues(t, 1, m.count("erasures"))
		m.Sound()

		later := checkout(p, 0)
		later.Quantity = 2
		m.Do("POST /orders", later).Refused(http.StatusConflict, "limit_exceeded")
		placed := m.Place(checkout(p, 0))
		if m.DB.Name() == "mysql" {
			m.erased(count)
		} else {
			require.NoError(t, m.Prepare(t.Context()))
			m.Do("POST /schedules/prune/run").Is(http.StatusOK)
			m.At(0)
		}
		assert.Equal(t, before, m.sums(p))
		assert.Equal(t, placed, m.Order(placed))
		assert.Contains(t, string(m.Events("type=buyer.erased")[0].Data), fmt.Sprint(`"orders":`, count))

		m.Cancel(placed).Is(http.StatusOK)
		m.erased(1)
		assert.Empty(t, m.traced())
	})
}

func TestAnErasureThatRacesComesWhollyBeforeOrAfter(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	m := mall{apptest.New(t, testenv.MySQL(t)), t}
	p, peer := m.flashSale(1), m.Peer()
	for name, rival := range map[string]func(c orders.Checkout, o orders.Order){
		"checkout": func(c orders.Checkout, _ orders.Order) {
			c.OrderNo += " again"
			assert.Equal(t, "limit_exceeded", peer.Do("POST /orders", c).Problem().Code)
		},
		"payment": func(_ orders.Checkout, o orders.Order) { assert.True(t, peer.PayCart(o.OrderNo, o).OK()) },
		"return": func(_ orders.Checkout, o orders.Order) {
			assert.True(t, peer.Return(o, orders.Return{RefundNo: o.OrderNo, Amount: 1}).OK())
		},
		"erasure": func(c orders.Checkout, _ orders.Order) { assert.True(t, erase(peer.Client, c.BuyerID).OK()) },
	} {
		for round := range 10 {
			c := stranger(p, 0)
			o := m.Place(c)
			if name != "payment" {
				m.Pay(o)
			}
			var reply apptest.Reply
			m.Race(round, func() { reply = erase(m.Client, c.BuyerID) }, func() { rival(c, o) })
			if !reply.OK() {
				reply.Refused(http.StatusConflict, "buyer_active")
			}
			now := m.Order(o).BuyerID
			assert.Equal(t, reply.OK(), now != c.BuyerID, "%s %d", name, round)
			for _, e := range m.Events("order_no=%s&type=order.placed&type=order.paid&type=order.confirmed", o.OrderNo) {
				assert.Contains(t, string(e.Data), now, "%s %d", name, round)
			}
		}
	}
	m.Sound()
}
