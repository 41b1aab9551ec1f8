package api_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// routesByRoles lists every route under the roles that may use it, besides admin.
var routesByRoles = map[string][]string{
	"ops merchant shop": {
		"GET /promotions", "GET /promotions/{id}", "GET /promotions/{id}/stats", "GET /promotions/export",
		"GET /orders", "GET /orders/{order_no}", "GET /teams", "GET /teams/{id}", "GET /refunds", "GET /refunds/{id}",
		"GET /totals/orders", "GET /totals/payments", "GET /totals/refunds", "GET /platform-sales/{id}/stats",
		"GET /payments", "GET /ledger", "GET /exports/orders", "GET /exports/payments", "GET /exports/refunds",
		"GET /statements", "GET /statement-entries", "GET /exports/statements", "GET /exports/statement-entries",
		"GET /events", "GET /cron/preview", "GET /search", "GET /platform-sales", "GET /platform-sales/{id}", "POST /offers/lookup", "GET /deadline-hold",
	},
	"ops merchant": {
		"GET /live", "GET /platform-sales/{id}/live",
		"POST /promotions", "PATCH /promotions/{id}", "DELETE /promotions/{id}",
		"POST /promotions/shift", "POST /promotions/import", "GET /promotions/template", "POST /promotions/{id}/repeat",
		"POST /promotions/{id}/start", "POST /promotions/{id}/pause", "POST /promotions/{id}/resume", "POST /promotions/{id}/terminate",
		"POST /promotions/{id}/stop-goods", "POST /promotions/{id}/add-stock",
	},
	"ops shop": {
		"POST /orders/cancel", "POST /orders/{order_no}/cancel", "POST /orders/{order_no}/refunds",
		"POST /refunds/{id}/result", "POST /refunds/{id}/retry", "GET /tasks", "POST /tasks/{executor}/{key}/retry",
		"POST /tasks/{id}/retry", "POST /tasks/{id}/dismiss", "POST /tasks/{executor}/{key}/result",
		"PUT /tasks/{executor}/{key}", "GET /tasks/{executor}/{key}", "DELETE /tasks/{executor}/{key}",
	},
	"ops": {
		"GET /promotions/{id}/review", "POST /promotions/review", "POST /platform-sales", "PATCH /platform-sales/{id}", "DELETE /platform-sales/{id}", "POST /platform-sales/{id}/repeat",
		"POST /platform-sales/{id}/pause", "POST /platform-sales/{id}/resume", "POST /platform-sales/{id}/terminate",
		"POST /teams/{id}/complete", "POST /teams/{id}/fail", "PUT /deadline-hold", "DELETE /deadline-hold", "GET /executors", "GET /executors/{name}",
		"GET /schedules", "PUT /schedules/{name}", "GET /schedules/{name}", "DELETE /schedules/{name}", "GET /schedules/{name}/runs",
		"POST /schedules/{name}/pause", "POST /schedules/{name}/resume", "POST /schedules/{name}/run",
		"GET /schedules/{name}/runs/{id}", "POST /schedules/{name}/runs/{id}/kill", "GET /schedules/{name}/runs/{id}/log",
	},
	"shop": {
		"POST /orders", "POST /carts", "PATCH /orders/{order_no}", "POST /orders/{order_no}/payments", "POST /payments",
		"POST /executors/{name}/heartbeat",
		"POST /sign-in-links",
		"POST /buyers/erase",
	},
	"": {
		"POST /keys", "GET /keys", "PATCH /keys/{id}", "DELETE /keys/{id}", "GET /audit-log",
		"PUT /executors/{name}", "DELETE /executors/{name}", "POST /executors/{name}/rotate", "POST /webhooks/{id}/rotate",
		"POST /webhooks", "GET /webhooks", "GET /webhooks/{id}", "PATCH /webhooks/{id}", "DELETE /webhooks/{id}", "POST /webhooks/{id}/test",
		"GET /webhooks/{id}/deliveries", "POST /webhooks/{id}/replay", "GET /webhooks/{id}/replay", "POST /webhooks/{id}/deliveries/{delivery_id}/resend",
	},
}

// routes returns what a node says that it serves under /api/v1.
func routes(n *apptest.Node) (all []string) {
	type document struct {
		Paths map[string]map[string]json.RawMessage
	}
	for path, methods := range apptest.Read[document](n.Do("GET //openapi.json")).Paths {
		if path, ok := strings.CutPrefix(path, "/api/v1"); ok {
			for method := range methods {
				all = append(all, strings.ToUpper(method)+" "+path)
			}
		}
	}
	return all
}

// aimed fills in a route's parameters.
func aimed(route, at string) string { return regexp.MustCompile(`{\w+}`).ReplaceAllString(route, at) }

func TestEachRouteAdmitsItsRolesAndNoOthers(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	require.ElementsMatch(t, routes(n), slices.Concat(slices.Collect(maps.Values(routesByRoles))...))

	clients := map[string]apptest.Client{
		"admin": n.As(auth.Admin), "ops": n.As(auth.Ops), "merchant": n.As(auth.Merchant, "m-1"), "shop": n.As(auth.Shop),
		"viewer": n.As(auth.Viewer),
	}
	for roles, routes := range routesByRoles {
		for _, route := range routes {
			request := aimed(route, "999")
			n.WithKey("").Do(request).Refused(http.StatusUnauthorized, "unauthorized")
			n.WithKey("pt_unknown").Do(request).Refused(http.StatusUnauthorized, "unauthorized")
			admitted := "admin " + roles
			if strings.Contains(roles, "ops") && (strings.HasPrefix(route, "GET") || route == "POST /offers/lookup") {
				admitted += " viewer"
			}
			for role, client := range clients {
				if reply := client.Do(request); strings.Contains(admitted, role) {
					assert.Contains(t, []int{200, 204, 400, 404, 422}, reply.Code, "%s as %s", route, role)
				} else {
					reply.Refused(http.StatusForbidden, "forbidden")
				}
			}
		}
	}
	for _, path := range []string{"healthz", "openapi.json"} {
		n.WithKey("").Do("GET //" + path).Is(http.StatusOK)
	}
}

func TestAMerchantNeitherSeesNorTouchesAnothers(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		f := apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
		p := n.Create(f)
		order := n.Buy(p, 0)
		n.Cancel(order).Is(http.StatusOK)
		refund := n.Refunds(order)[0]
		before := n.Events("")

		reads := []string{
			fmt.Sprint("GET /promotions/", p.ID), fmt.Sprintf("GET /promotions/%d/stats", p.ID),
			"GET /orders/" + order.OrderNo, fmt.Sprint("GET /teams/", order.TeamID), fmt.Sprint("GET /refunds/", refund.ID),
		}
		campaign, team, number := fmt.Sprint("promotion_id=", p.ID), fmt.Sprint("team_id=", order.TeamID), "order_no="+order.OrderNo
		sales := []string{"", campaign, number, "merchant_id=m-1", "buyer_id=" + order.BuyerID, "payment_id=" + order.PaymentID, "from=2040-01-01T00:00:00Z"}
		lists := map[string][]string{
			"/promotions": {"", "merchant_id=m-1", "sku=" + p.Goods[0].SKU, "q=tea", "status=UNDERWAY", "from=2040-01-01T00:00:00Z"},
			"/orders":     append([]string{team, "status=CANCELLED"}, sales...),
			"/teams":      {"", campaign, "status=FAILED", "joinable=false"},
			"/refunds":    append([]string{"status=PENDING", "received_from=2040-01-01T00:00:00Z"}, sales...),
			"/payments":   sales,
			"/events":     {"", campaign, team, number, "type=order.paid"},
		}
		owner := n.As(auth.Merchant, "m-1")
		for _, name := range []string{"m-2", "M-1", "m-1 "} {
			other := n.As(auth.Merchant, name)
			for _, read := range reads {
				owner.Do(read).Is(http.StatusOK)
				other.Do(read).Refused(http.StatusNotFound, "not_found")
			}
			for path, queries := range lists {
				for _, query := range queries {
					assert.NotEmpty(t, apptest.All[struct{}](owner, path+"?"+query), path+"?"+query)
					assert.Empty(t, apptest.All[struct{}](other, path+"?"+query), path+"?"+query)
				}
			}
			for _, query := range []string{"", campaign, "merchant_id=m-1"} {
				for _, path := range []string{"/ledger", "/totals/orders", "/totals/payments", "/totals/refunds", "/exports/orders", "/exports/payments", "/exports/refunds"} {
					assert.Contains(t, owner.Do("GET "+path+"?"+query).Body.String(), "CNY", path)
					assert.NotContains(t, other.Do("GET "+path+"?"+query).Is(http.StatusOK).Body.String(), "CNY", path)
				}
			}
			assert.Contains(t, owner.Do("GET /promotions/export?merchant_id=m-1").Body.String(), p.Goods[0].SKU)
			assert.NotContains(t, other.Do("GET /promotions/export?merchant_id=m-1").Body.String(), p.Goods[0].SKU)

			for _, write := range []apptest.Reply{
				other.Edit(n.Promotion(p.ID), promotion.Fields{Name: new("Mine")}),
				other.Act(p.ID, promotion.Start), other.Act(p.ID, promotion.Pause), other.Act(p.ID, promotion.Resume), other.Act(p.ID, promotion.Terminate),
				other.Do(fmt.Sprint("DELETE /promotions/", p.ID)),
				other.Do("POST /promotions/shift", promotion.Shift{IDs: []int64{p.ID}, EndsBySeconds: 1}),
				other.Do("POST /promotions/shift", promotion.Shift{IDs: []int64{p.ID}, DryRun: true}),
				other.Do("POST /promotions/import", fmt.Sprintf("id,version,name\n%d,2,Mine\n", p.ID)),
			} {
				write.Refused(http.StatusNotFound, "not_found")
			}
			other.Do("POST /promotions", f).Refused(http.StatusForbidden, "forbidden")
		}
		assert.Equal(t, before, n.Events(""))

		f.MerchantID = nil // and the SKU is another merchant's too
		assert.Equal(t, "m-2", n.As(auth.Merchant, "m-2").Create(f).MerchantID)
	})
}

func TestNoRouteTellsAMerchantOfAnotherOrOfAnIdentity(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	sale := n.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(0), apptest.T(time.Hour)))
	f := apptest.Enrolment(sale.PlatformSale)
	f.MerchantID, f.Name, f.Currency, f.Goods[0].Quota = new("m-theirs"), new("Secret plan"), new("KWD"), 2
	p := n.Create(f)
	n.At(0)
	c := apptest.Checkout(p, 0)
	c.Identities = orders.Identities{"Tea-Lane"}
	order := n.Pay(n.Place(c)).Order
	n.Buy(p, order.TeamID)
	n.Do("POST /orders", apptest.Checkout(p, 0)).Refused(http.StatusConflict, "sold_out")
	require.NoError(t, n.Live.StoreRefusals(t.Context()))
	n.Return(order, orders.Return{RefundNo: "R-1", Amount: 1}).Is(http.StatusCreated)
	n.At(time.Second)

	owner, other := n.As(auth.Merchant, "m-theirs"), n.As(auth.Merchant, "m-2")
	theirs := `m-theirs|Secret plan|\bKWD\b|checkouts|` + p.Goods[0].SKU + "|" + order.BuyerID
	queries := []string{"", "?lang=zh", "?currency=KWD", "?merchant_id=m-theirs", "?merchant_id=m-theirs&currency=KWD", "?platform_sale_id=1", "?identity=Tea-Lane", "?q=Tea-Lane", "?q=1"}
	var told []string
	for _, route := range routes(n) {
		if !strings.HasPrefix(route, "GET") {
			continue
		}
		for _, query := range queries {
			request := aimed(strings.Replace(route, "{order_no}", order.OrderNo, 1), "1") + query
			own, others := owner.Do(request), other.Do(request)
			assert.Less(t, max(own.Code, others.Code), http.StatusInternalServerError, request)
			assert.NotRegexp(t, theirs, others.Body.String(), request)
			assert.NotContains(t, own.Body.String(), "Tea-Lane", request)
			if strings.Contains(query, "Tea-Lane") {
				assert.NotRegexp(t, theirs, own.Body.String(), request)
			} else if regexp.MustCompile(theirs).Match(own.Body.Bytes()) {
				told = append(told, request)
			}
		}
	}
	assert.Subset(t, told, []string{
		"GET /live", "GET /platform-sales/1/live", "GET /platform-sales/1/stats", "GET /statements", "GET /exports/statements?lang=zh",
		"GET /statement-entries?currency=KWD", "GET /exports/statement-entries?currency=KWD", "GET /promotions/export?lang=zh",
	})
	other.StopGoods(p.ID, promotion.Stop{SKU: order.SKU, DryRun: true}).Refused(http.StatusNotFound, "not_found")
	other.StopGoods(p.ID, promotion.Stop{SKU: order.SKU}).Refused(http.StatusNotFound, "not_found")
	other.AddStock(p.ID, order.SKU, 1).Refused(http.StatusNotFound, "not_found")
}

func TestAKeyIsShownOnceNamesItsEventsAndEndsOnEveryNode(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		key := apptest.Read[auth.Key](n.Do("POST /keys", `{"name": "night shift", "role": "ops"}`).Is(http.StatusCreated))
		ops := n.Peer().WithKey(key.Secret)
		ops.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
		assert.Equal(t, events.Origin{Actor: "night shift"}, n.Events("")[0].Origin)

		listed := n.Do("GET /keys").Body.String()
		assert.Contains(t, listed, "night shift")
		assert.NotContains(t, listed, key.Secret)
		var stored []auth.Key
		require.NoError(t, n.DB.Find(&stored).Error)
		assert.NotContains(t, fmt.Sprint(stored), key.Secret)

		n.Do(fmt.Sprint("DELETE /keys/", key.ID)).Is(http.StatusNoContent)
		ops.Do("GET /promotions").Refused(http.StatusUnauthorized, "unauthorized")
		n.Do(fmt.Sprint("DELETE /keys/", key.ID)).Refused(http.StatusNotFound, "not_found")
	})
}

func TestAShopSeesNoTaskOfTheLifecycle(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	order := n.Place(apptest.Checkout(n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour))), 0))
	shop, ops := n.As(auth.Shop), n.As(auth.Ops)
	task := "/tasks/order.timeout/" + apptest.All[events.Task](ops, "/tasks?executor="+orders.TimeoutExecutor)[0].Key

	assert.Len(t, apptest.All[events.Task](ops, "/tasks?state=SCHEDULED"), 2)
	assert.Empty(t, apptest.All[events.Task](shop, "/tasks"))
	assert.False(t, shop.Do("GET "+task).OK())
	assert.False(t, ops.Do("DELETE "+task).OK())
	assert.Equal(t, order.GraceEndsAt, apptest.Read[events.Task](ops.Do("GET "+task)).RunAt)
}
