package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAnyOrderNumberCanBeInAPath(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	campaign := n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
	for _, number := range []string{"a+b/c", "a b/c", "a+b", "a b", "..", ".", "%", "a%2Fb", "a/b", "/", "//", "订单一号", "cancel", ":value", "a?b#c"} {
		checkout := apptest.Checkout(campaign, 0)
		checkout.OrderNo = number
		order := n.Place(checkout)
		assert.Equal(t, number, n.Order(order).OrderNo)
		assert.Equal(t, number, n.Pay(order).Order.OrderNo)
		assert.Equal(t, number, apptest.Read[orders.Order](n.Cancel(order)).OrderNo)
	}
	for path, number := range map[string]string{"a%2Bb%2fc": "a+b/c", "%2E%2E": "..", "订单一号": "订单一号"} {
		assert.Equal(t, number, apptest.Read[orders.Order](n.Do("GET /orders/"+path)).OrderNo, "clients escape in different ways")
	}
}

func TestWildcardsAtOnePlaceKeepTheirOwnNames(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	n.Do("PUT /executors/x", "{}").Is(http.StatusCreated)
	for _, key := range []string{"retry", "retr", "retrying", "dismiss", "result", "a/retry"} {
		path := "/tasks/x/" + url.PathEscape(key)
		task := apptest.Read[events.Task](n.Do("PUT "+path, `{"run_at": "2041-01-01T00:00:00Z"}`))
		assert.Equal(t, key, task.Key)
		n.Do("POST " + path + "/retry").Is(http.StatusConflict) // The task is found, but it is not dead.
		n.Do(fmt.Sprintf("POST /tasks/%d/retry", task.ID)).Is(http.StatusConflict)
	}
	assert.Equal(t, "id", n.Do("POST /tasks/x/retry").Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
	document := n.Do("GET //openapi.json").Body.String()
	assert.Contains(t, document, `"/api/v1/tasks/{id}/retry"`)
	assert.Contains(t, document, `"/api/v1/tasks/{executor}/{key}/retry"`)
}

func TestAPathWithNoRouteIsAProblemUnderTheAPIAndAPageElsewhere(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	for _, request := range []string{
		"GET /nothing", "GET //api/v2/orders", "POST /orders//cancel", "GET /orders//cancel", "GET /tasks//key",
		"GET /orders/", "POST /orders/", "POST /orders/1/cancel/", "GET /Orders", "GET /orders/../teams",
	} {
		reply := n.Do(request)
		assert.Equal(t, "there is no such route", reply.Refused(http.StatusNotFound, "not_found")[0].Message, request)
		assert.Empty(t, reply.Header().Get("Allow"), request)
	}
	for _, request := range []string{"GET //nothing", "GET //sign-in/", "POST //sign-in/", "PUT //sign-in", "GET //healthz/", "GET //campaigns//edit"} {
		reply := n.Do(request).Is(http.StatusNotFound)
		assert.Contains(t, reply.Header().Get("Content-Type"), "text/html", request)
		assert.NotEmpty(t, reply.Header().Get("Content-Security-Policy"), request)
	}
}

func TestAWrongMethodIsToldTheRightOnes(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	for request, allowed := range map[string][]string{
		"PUT /orders":              {"GET", "HEAD", "POST"},
		"GET /orders/a%2Fb/cancel": {"POST"},
		"OPTIONS /tasks/x/retry":   {"GET", "HEAD", "POST", "PUT", "DELETE"},
		"POST //healthz":           {"GET", "HEAD"},
		"POST //metrics":           {"GET", "HEAD"},
	} {
		reply := n.Do(request)
		reply.Refused(http.StatusMethodNotAllowed, "method_not_allowed")
		assert.ElementsMatch(t, allowed, strings.Split(reply.Header().Get("Allow"), ", "), request)
	}
}

// gin searches the routes of one method after another, and keeps its places to go back to between those searches.
func TestAllowListsExactlyTheMethodsThatAPathHas(t *testing.T) {
	t.Parallel()
	anonymous := apptest.New(t, testenv.SQLite(t)).WithKey("")
	paths := map[string]bool{}
	for path := range apptest.Read[struct{ Paths map[string]struct{} }](anonymous.Do("GET //openapi.json")).Paths {
		for _, value := range []string{"1", "export", "re"} { // The last two begin as fixed parts of other routes do.
			paths[regexp.MustCompile(`{\w+}`).ReplaceAllString(path, value)] = true
		}
	}
	for path := range paths {
		var served []string
		for _, method := range []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"} {
			if anonymous.Do(method+" /"+path).Code != http.StatusMethodNotAllowed {
				served = append(served, method)
			}
		}
		assert.ElementsMatch(t, served, strings.Split(anonymous.Do("OPTIONS /"+path).Header().Get("Allow"), ", "), path)
	}
}

func TestHEADIsAnsweredAsGETIs(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	for path, status := range map[string]int{
		"//healthz": 200, "//readyz": 503, "//metrics": 200, "//openapi.json": 200, "/orders": 200, "//sign-in": 200, "//": 303,
	} {
		get, head := n.Do("GET "+path).Is(status), n.Do("HEAD "+path).Is(status)
		if status != http.StatusSeeOther { // A redirect has a body only for GET.
			assert.Equal(t, get.Header().Get("Content-Type"), head.Header().Get("Content-Type"), path)
		}
	}
	n.WithKey("").Do("HEAD //metrics").Is(http.StatusUnauthorized)
	assert.Contains(t, n.Do("GET //metrics").Body.String(), `pintuan_http_requests_total{route="GET /healthz",status="200"} 2`)
}

// Users' alerts and dashboards select by these labels. A new route may be added to the file, but no line may change.
func TestTheRouteLabelsOfTheMetricsStayAsTheyAre(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	file, err := os.ReadFile("testdata/route_labels.txt")
	require.NoError(t, err)
	labels := strings.Split(strings.TrimSpace(string(file)), "\n")
	for _, label := range labels {
		method, path, ok := strings.Cut(label, " ")
		if !ok { // The label is for requests that match no route.
			method, path = http.MethodPut, label
		}
		n.WithKey("").Do(method + " /" + regexp.MustCompile(`{\w+}`).ReplaceAllString(strings.TrimSuffix(path, "{$}"), "1"))
	}
	n.Do("POST //xxl-job-admin/api/callback")
	n.Do("POST /orders//cancel")

	var counted []string
	for _, match := range regexp.MustCompile(`http_request_duration_seconds_count{route="(.*)"}`).FindAllStringSubmatch(n.Do("GET //metrics").Body.String(), -1) {
		counted = append(counted, match[1])
	}
	assert.ElementsMatch(t, labels, counted)
}

func TestAPaymentNoticeArrivesBeforeItsKeyIsChecked(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	order := n.Place(apptest.Checkout(n.Create(apptest.FlashSale(apptest.T(0), apptest.T(24*time.Hour))), 0))
	shop := n.As(auth.Shop)
	require.NoError(t, n.DB.Callback().Query().Register("slow key check", func(db *gorm.DB) {
		if db.Statement.Table == "api_keys" {
			n.Jump(time.Hour) // The order had to be paid within 30 minutes.
		}
	}))
	assert.Equal(t, orders.Accepted, shop.Pay(order).Outcome)
	assert.Equal(t, apptest.Epoch.Add(time.Hour), n.Clock.Now().UTC())
}
