package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

const tea = `{"merchant_id": "m-1", "name": "Tea", "starts_at": "2040-11-11T09:00:00+08:00", "ends_at": "2040-11-12T00:00:00Z",
	"team_size": 3, "goods": [{"sku": "A", "price": 990}]}`

func TestABadFieldIsNamedAndChangesNothing(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	for _, c := range []struct{ good, bad, field, says string }{
		{`"name": "Tea",`, ``, "name", "required"},
		{`"Tea"`, `" "`, "name", "required"},
		{`"Tea"`, `7`, "name", "string"},
		{`"Tea"`, `"` + strings.Repeat("茶", 201) + `"`, "name", "200"},
		{`"name"`, `"NAME"`, "NAME", "not a known field"},
		{`"name"`, `"status": "UNDERWAY", "name"`, "status", "not a known field"},
		{`"name"`, `"time_zone": "Beijing", "name"`, "time_zone", "Asia/Shanghai"},
		{`"name"`, `"currency": "RMB", "name"`, "currency", "CNY"},
		{`"name"`, `"virtual_fill_min": 4, "name"`, "virtual_fill_min", "3"},
		{`"merchant_id": "m-1",`, ``, "merchant_id", "required"},
		{`09:00:00+08:00`, `09:00:00`, "starts_at", "+08:00"},
		{`2040-11-11T09`, `2040-02-30T09`, "starts_at", "+08:00"},
		{`2040-11-11T09`, `2039-11-11T09`, "starts_at", "past"},
		{`"2040-11-12T00:00:00Z"`, `2236291200000`, "ends_at", "string"},
		{`2040-11-12T00`, `2040-11-11T01`, "ends_at", "after the start"},
		{`2040-11-12T00`, `9999-11-12T00`, "ends_at", "ten years"},
		{`"team_size": 3`, `"team_size": 1`, "team_size", "2"},
		{`"team_size": 3`, `"team_size": "3"`, "team_size", "integer"},
		{`"team_size": 3`, `"team_size": 3.5`, "team_size", "integer"},
		{`"team_size": 3`, `"team_size": 18446744073709551619`, "team_size", "10000"},
		{`"team_size": 3`, `"team_size": 1e999`, "team_size", "bounds"},
		{`990`, `9.90`, "goods[0].price", "integer"},
		{`990`, `0`, "goods[0].price", "1"},
		{`990`, `9223372036854775808`, "goods[0].price", "1e+12"},
		{`990`, `990, "list_price": 900`, "goods[0].price", "list price"},
		{`990`, `990, "colour": "red"`, "goods[0].colour", "not a known field"},
		{`990}`, `990}, {"sku": "A", "price": 1}`, "goods[1].sku", "twice"},
		{`"sku": "A",`, ``, "goods[0].sku", "required"},
		{`{"sku": "A", "price": 990}`, ``, "goods", "1 to 1000"},
	} {
		require.Contains(t, tea, c.good)
		cause := n.Do("POST /promotions", strings.Replace(tea, c.good, c.bad, 1)).Is(http.StatusUnprocessableEntity).Problem().Errors[0]
		assert.Equal(t, c.field, cause.Field, c.bad)
		assert.Contains(t, cause.Message, c.says, c.bad)
	}
	assert.Empty(t, n.Events(""))
	n.Do("POST /promotions", tea).Is(http.StatusCreated)
}

func TestABodyThatCannotBeReadIsRefusedBriefly(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	var unknown strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&unknown, `"f%d": 0, `, i)
	}
	for name, c := range map[string]struct {
		body   string
		status int
	}{
		"empty":          {"", 400},
		"cut off":        {tea[:40], 400},
		"doubled":        {tea + tea, 400},
		"not UTF-8":      {strings.Replace(tea, "Tea", "\xb2\xe8", 1), 400},
		"deep":           {strings.Repeat("[", 100_000), 400},
		"a list":         {"[" + tea + "]", 422},
		"null":           {"null", 422},
		"unknown fields": {"{" + unknown.String() + tea[1:], 422},
		"over 1 MiB":     {tea + strings.Repeat(" ", 1<<20), 413},
	} {
		reply := n.Do("POST /promotions", c.body)
		assert.Equal(t, c.status, reply.Code, name)
		assert.NotEmpty(t, reply.Problem().Errors[0].Message, name)
		assert.Less(t, reply.Body.Len(), 10_000, name)
	}
	assert.Empty(t, n.Events(""))
}

func TestABadParameterIsNamed(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	for request, field := range map[string]string{
		"GET /promotions?limit=1001":              "limit",
		"GET /promotions?cursor=abc":              "cursor",
		"GET /promotions?status=open":             "status",
		"GET /promotions?from=2040-11-11":         "from",
		"GET /promotions/first":                   "id",
		"GET /promotions/99999999999999999999":    "id",
		"GET /events?type=opened":                 "type",
		"GET /tasks?overdue=perhaps":              "overdue",
		"GET /cron/preview?expression=0+25+*+*+*": "expression",
	} {
		assert.Equal(t, field, n.Do(request).Is(http.StatusUnprocessableEntity).Problem().Errors[0].Field, request)
	}
	for _, route := range routes(n) {
		causes := n.Do(aimed(route, "1") + "?dryrun=true").Is(http.StatusUnprocessableEntity).Problem().Errors
		assert.Equal(t, "dryrun", causes[0].Field, route)
	}
	n.Do("GET /promotions?q=100%").Refused(http.StatusBadRequest, "unreadable")
	n.Do("GET /campaigns").Refused(http.StatusNotFound, "not_found")
	n.Do("PUT /promotions").Refused(http.StatusMethodNotAllowed, "method_not_allowed")
}

func TestACampaignComesBackInUTCAndCanBeSentBackAsItIs(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		created := n.Do("POST /promotions", tea).Body.String()
		require.JSONEq(t, `{
			"id": 1, "version": 1, "merchant_id": "m-1", "name": "Tea", "title": "", "description": "",
			"starts_at": "2040-11-11T01:00:00.000Z", "ends_at": "2040-11-12T00:00:00.000Z", "time_zone": "UTC",
			"team_size": 3, "team_ttl_seconds": 86400, "pay_timeout_seconds": 1800, "pay_grace_seconds": 60, "virtual_fill_min": 0,
			"limit_per_order": 0, "limit_per_buyer": 0, "currency": "CNY",
			"goods": [{"sku": "A", "name": "", "price": 990, "list_price": 990, "quota": 0, "taken": 0, "stopped": false}],
			"state": "scheduled", "status": "WAIT", "option_status": "NOTHING", "allowed_actions": ["start", "terminate"],
			"created_at": "2040-11-11T00:00:00.000Z", "opened_at": null, "closed_at": null,
			"kind": "group_buy", "platform_sale_id": 0, "series_id": 0, "review": "APPROVED", "review_reason": "", "metadata": {},
			"announce_at": null, "remind_seconds": 0, "team_remind_seconds": 0, "new_buyers_only": false, "held_units": 0, "warnings": []
		}`, created)
		assert.JSONEq(t, created, n.Do("PATCH /promotions/1", created).Body.String())
		assert.JSONEq(t, created, n.Do("PATCH /promotions/1", `{"version": 1, "name": null, "ends_at": null, "goods": null}`).Body.String())

		n.At(time.Hour)
		edited := strings.ReplaceAll(n.Do("GET /promotions/1").Body.String(), "Tea", "Green tea")
		p := apptest.Read[promotion.Promotion](n.Do("PATCH /promotions/1", edited))
		assert.Equal(t, "Green tea", p.Name)
		assert.Equal(t, promotion.Selling, p.State)
	})
}

func TestAListHasNoCursorOnItsLastPage(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	assert.JSONEq(t, `{"items": []}`, n.Do("GET /promotions").Body.String())
	var created []promotion.Promotion
	for range 4 {
		created = append(created, n.Create(apptest.Campaign(apptest.T(time.Minute), apptest.T(time.Hour))))
	}
	first := apptest.Read[apptest.Page[promotion.Promotion]](n.Do("GET /promotions?limit=2"))
	last := apptest.Read[apptest.Page[promotion.Promotion]](n.Do("GET /promotions?limit=2&cursor=" + first.NextCursor))
	assert.Equal(t, created, append(first.Items, last.Items...))
	assert.Empty(t, last.NextCursor)
}

func TestNoRouteIgnoresABodyOrASecondValue(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	for _, route := range routes(n) {
		if route != "POST /promotions/import" {
			assert.Equal(t, "surplus", n.Do(aimed(route, "1"), `{"surplus": 1}`).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field, route)
		}
	}
	for _, c := range []struct{ request, body, field string }{
		{"GET /promotions?limit=1&limit=2", "", "limit"},
		{"GET /ledger?merchant_id=a&merchant_id=b", "", "merchant_id"},
		{"POST /promotions/import?dry_run=false&dry_run=true", "", "dry_run"},
		{"POST /promotions", strings.Replace(tea, `"Tea"`, `"Tea", "name": "Cups"`, 1), "name"},
		{"POST /promotions", strings.Replace(tea, `990`, `990, "pric\u0065": 1`, 1), "goods[0].price"},
	} {
		cause := n.Do(c.request, c.body).Refused(http.StatusUnprocessableEntity, "invalid")[0]
		assert.Equal(t, c.field+" is given more than once", cause.Message)
	}
	assert.Empty(t, n.Events(""))

	n.Do("GET /promotions?sku=A&sku=A").Is(http.StatusOK)
	require.NoError(t, n.Prepare(t.Context()))
	for _, nothing := range []string{"", "{}", " null", "\n"} {
		n.Do("POST /schedules/prune/run", nothing).Is(http.StatusOK)
	}
}

func TestAnyTextIsAKeyInAPath(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	n.Do("PUT /executors/x", "{}").Is(http.StatusCreated)
	for _, key := range []string{".", "..", "/", "//", "a/../b", "a.b", "%2F", "%", "retry", "a b+c?"} {
		reply := n.Do("PUT /tasks/x/"+url.PathEscape(key), `{"run_at": "2041-01-01T00:00:00Z"}`).Is(http.StatusCreated)
		assert.Equal(t, key, apptest.Read[events.Task](reply).Key)
	}
	n.Do("DELETE /tasks/x//retry").Refused(http.StatusNotFound, "not_found")
	n.Do("GET /tasks/").Refused(http.StatusNotFound, "not_found")
	n.Do("POST //healthz").Refused(http.StatusMethodNotAllowed, "method_not_allowed")
}

func TestASwitchWithNoValueIsOn(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	const sheet = "name,sku,price,team_size,starts_at,ends_at\nTea,TEA,9.90,2,2040-11-12T00:00:00Z,2040-11-13T00:00:00Z\n"
	n.Do("POST /promotions/import?dry_run&merchant_id=m-1", sheet).Is(http.StatusOK)
	assert.Empty(t, apptest.All[promotion.Promotion](n.Client, "/promotions"))

	p := n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
	n.Buy(p, 0)
	last := n.Buy(p, 0)
	assert.Equal(t, last.OrderNo, apptest.All[orders.Order](n.Client, "/orders?newest")[0].OrderNo)
}
