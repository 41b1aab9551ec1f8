package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// rig is a shop on a real node. Either of the two can lose its replies.
type rig struct {
	*apptest.Node
	t           *testing.T
	shop        *shop
	url, secret string
	lost        atomic.Int64 // how many of the node's next replies
	lostPath    atomic.Value // the shop's path whose replies are all lost
	cutPath     atomic.Value // the shop's path that no request reaches
	slowPath    atomic.Value // the shop's path that answers half a second late
}

func newRig(t *testing.T) *rig {
	r := &rig{Node: apptest.New(t, testenv.SQLite(t)), t: t, secret: signed.NewSecret()}
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.lost.Add(-1) >= 0 {
			w.WriteHeader(http.StatusBadGateway)
			w = httptest.NewRecorder()
		}
		r.Handler.ServeHTTP(w, request)
	}))
	t.Cleanup(service.Close)
	key, err := r.Keys.Create(t.Context(), auth.Grant{Identity: auth.Identity{Name: "shop", Role: auth.Shop}})
	require.NoError(t, err)
	r.shop = newShop(client{service.URL, key.Secret}, "m-1")
	routes, err := r.shop.routes(r.secret, r.secret)
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch request.URL.Path {
		case r.lostPath.Load():
			routes.ServeHTTP(httptest.NewRecorder(), request)
			fallthrough
		case r.cutPath.Load():
			panic(http.ErrAbortHandler)
		case r.slowPath.Load():
			time.Sleep(500 * time.Millisecond)
		}
		routes.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

// post sends the shop some JSON, signed with a secret, and returns the status.
func (r *rig) post(path, secret string, content any) int {
	body, err := json.Marshal(content)
	require.NoError(r.t, err)
	reply, err := signed.NewClient().Post(r.t.Context(), signed.Request{URL: r.url + path, Secrets: []string{secret}, ID: "1", Body: body, Timeout: testenv.Timeout})
	require.NotZero(r.t, reply.Status, err)
	return reply.Status
}

func TestOnlySignedEventsShipAndARepeatShipsNothing(t *testing.T) {
	r := newRig(t)
	p := r.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
	leader := r.Buy(p, 0)
	r.Buy(p, leader.TeamID)
	confirmed := r.Events("type=order.confirmed&order_no=%s", leader.OrderNo)[0]

	require.Equal(t, http.StatusUnauthorized, r.post("/events", signed.NewSecret(), confirmed))
	require.Empty(t, r.shop.sent)
	require.Equal(t, http.StatusOK, r.post("/events", r.secret, confirmed))
	require.Equal(t, http.StatusOK, r.post("/courier", r.secret, remote.Request{}))
	require.Equal(t, http.StatusOK, r.post("/events", r.secret, confirmed))
	require.Equal(t, map[string]bool{leader.OrderNo: true}, r.shop.sent)
}

func line(orderNo string, p promotion.Promotion, teamID int64) item {
	return item{OrderNo: orderNo, PromotionID: p.ID, SKU: p.Goods[0].SKU, Quantity: 1, TeamID: teamID}
}

// cart is a buyer's checkout with the coupon.
func cart(items ...item) json.RawMessage {
	list, _ := json.Marshal(items)
	return fmt.Appendf(nil, `{"buyer_id": "b", "coupon": "WELCOME", "items": %s}`, list)
}

func TestLostRepliesMakeOneOrderAndRefusalsReachTheBuyer(t *testing.T) {
	r := newRig(t)
	p := r.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
	r.lost.Store(1)
	require.Equal(t, http.StatusOK, r.post("/checkout", r.secret, cart(line("tea", p, 0))))

	reply, late := httptest.NewRecorder(), cart(line("more", p, r.Buy(p, 0).TeamID), line("late", p, 99))
	r.shop.checkout(reply, httptest.NewRequest(http.MethodPost, "/checkout", bytes.NewReader(late)))
	require.Equal(t, http.StatusConflict, reply.Code)
	require.Contains(t, reply.Body.String(), `"errors":[{"code":"team_not_joinable","field":"orders[1].team_id","row":2}]`)
	require.Len(t, apptest.All[orders.Order](r.Client, "/orders?buyer_id=b"), 1)
}

func TestACartWithShippingAndACouponIsPaidAtOnceAndPartlyReturned(t *testing.T) {
	r := newRig(t)
	joining := func(orderNo string) item {
		p := r.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
		return line(orderNo, p, r.Buy(p, 0).TeamID)
	}
	require.Equal(t, http.StatusOK, r.post("/checkout", r.secret, cart(joining("tea"), joining("cups"))))
	r.lost.Store(1)
	require.Equal(t, http.StatusOK, r.post("/paid", r.secret, orders.CartPayment{PaymentID: "cart", Parts: []orders.Part{{OrderNo: "tea", Amount: 1290}, {OrderNo: "cups", Amount: 1790}}}))
	r.lost.Store(1)
	require.Equal(t, http.StatusOK, r.post("/returned/cups", r.secret, orders.Return{RefundNo: "R-1", Amount: 990, Quantity: 1}))
	require.Equal(t, http.StatusOK, r.post("/events", r.secret, r.Events("type=refund.requested")[0]))

	require.Equal(t, map[string]int64{apptest.All[orders.Refund](r.Client, "/refunds")[0].Key: 990}, r.shop.refunded)
	require.Equal(t, []reports.Balance{{Currency: "CNY", Received: 5060, Earned: 4070, Refunded: 990}}, r.Ledger(""))
}

func TestABuyerIsNewUntilAnOrderOfTheirsIsConfirmedWhateverTheyClaim(t *testing.T) {
	r := newRig(t)
	f := apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
	f.NewBuyersOnly = new(true)
	p, flash := r.Create(f), r.Create(apptest.FlashSale(apptest.T(0), apptest.T(time.Hour)))
	customer := r.Buy(flash, 0).BuyerID
	require.Equal(t, http.StatusOK, r.post("/events", r.secret, r.Events("type=order.confirmed")[0]))

	join := func(buyerID string) int {
		return r.post("/checkout", r.secret, json.RawMessage(fmt.Sprintf(`{"buyer_id": %q, "new_buyer": true, "items": [
			{"order_no": %[1]q, "promotion_id": %d, "sku": %q, "quantity": 1, "team_id": %d, "new_buyer": true}]}`, buyerID, p.ID, p.Goods[0].SKU, r.Buy(p, 0).TeamID)))
	}
	require.Equal(t, http.StatusConflict, join(customer))
	require.Equal(t, http.StatusOK, join("a stranger"))
}

func TestALinkShowsOnlyTheShopsOwnTeamsAndNoMember(t *testing.T) {
	r := newRig(t)
	ours, theirs := tea(), tea()
	theirs.MerchantID = new("m-2")
	leader, stranger := r.Buy(r.Create(ours), 0), r.Buy(r.Create(theirs), 0)
	follow := func(teamID any, sku string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		r.shop.invitation(reply, httptest.NewRequest(http.MethodGet, fmt.Sprintf("/invitation?team=%v&sku=%s", teamID, sku), nil))
		return reply
	}
	shown := follow(leader.TeamID, "TEA-250").Body.String()
	require.Contains(t, shown, `"price":990`)
	require.NotContains(t, shown, leader.BuyerID)
	for _, reply := range []*httptest.ResponseRecorder{follow(stranger.TeamID, "TEA-250"), follow(leader.TeamID, "GAIWAN"), follow(99, "TEA-250"), follow("one", "TEA-250")} {
		require.Equal(t, http.StatusNotFound, reply.Code)
	}
}

func TestBillsAreOneBuyersAndShowNoOtherMember(t *testing.T) {
	r := newRig(t)
	c := apptest.Checkout(r.Create(tea()), 0)
	c.TeamSize = 3
	leader := r.Pay(r.Place(c)).Order
	member := r.Buy(r.Promotion(c.PromotionID), leader.TeamID)
	ask := func(query string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		r.shop.bills(reply, httptest.NewRequest(http.MethodGet, "/bills"+query, nil))
		return reply
	}
	shown := ask("?buyer_id=" + leader.BuyerID).Body.String()
	require.Contains(t, shown, `"paid_count":2`)
	require.NotRegexp(t, member.BuyerID+"|"+member.OrderNo, shown)
	require.Equal(t, http.StatusBadRequest, ask("").Code)
}

func TestAKeyThatIsTurnedAwayIsNoRefusalOfTheBuyersRequest(t *testing.T) {
	r := newRig(t)
	viewer := apptest.Read[auth.Key](r.Do("POST /keys", `{"name": "viewer", "role": "viewer"}`))
	for key, status := range map[string]string{"pt_revoked": "401", viewer.Secret: "403"} {
		err := client{r.shop.pintuan.url, key}.try(t.Context(), http.MethodPost, "/payments", []byte("{}"), &struct{}{})
		require.ErrorContains(t, err, "pintuan answered "+status)
	}
}

func TestTheJobRegistersItselfAndLeaves(t *testing.T) {
	r := newRig(t)
	r.Do("PUT /executors/courier", "{}").Is(http.StatusCreated)
	instances := func() []remote.Instance {
		return apptest.Read[remote.Executor](r.Do("GET /executors/courier")).Instances
	}
	ctx, stop := context.WithCancel(t.Context())
	left := make(chan struct{})
	go func() {
		defer close(left)
		r.shop.keepRegistered(ctx, r.url+"/courier")
	}()
	testenv.Until(t, "the shop has registered", func() bool { return len(instances()) == 1 })
	stop()
	testenv.Receive(t, left)
	require.Empty(t, instances())
}
