package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestEveryReplyAndErrorHasItsRequestsID(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	seen := map[string]bool{"": true}
	for _, reply := range []apptest.Reply{
		n.Do("GET /promotions"), n.Do("GET /promotions/9"), n.Do("GET /promotions?limit=x"), n.Do("POST /promotions", "{"),
		n.Do("GET /nothing"), n.WithKey("").Do("GET /keys"), n.WithHeader("X-Request-Id", "two words").Do("PUT /keys"),
	} {
		id := reply.Header().Get("X-Request-Id")
		require.False(t, seen[id], id)
		seen[id] = true
		require.NotContains(t, id, " ")
		require.True(t, reply.OK() || assert.Contains(t, reply.Body.String(), `"request_id":"`+id))
	}
	require.Equal(t, "proxy-7", n.WithHeader("X-Request-Id", "proxy-7").Do("GET /promotions").Header().Get("X-Request-Id"))
}

func TestMetricsCountOrdersUnderLabelsThatNoCallerChooses(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	p := n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
	n.Cancel(n.Buy(p, 0)).Is(http.StatusOK)
	n.Do("POST /orders", apptest.Checkout(p, 999)).Is(http.StatusConflict)
	for _, request := range []string{"GET /orders/chosen", "GET /chosen", "CHOSEN /orders", "GET //chosen"} {
		require.False(t, n.Do(request).OK())
	}
	require.NoError(t, n.Publish(t.Context()))
	metrics := n.Do("GET //metrics").Body.String()
	for _, line := range []string{
		`http_requests_total{route="POST /api/v1/orders",status="201"} 1`, `http_request_duration_seconds_count{route="POST /api/v1/orders"} 2`,
		`checkouts_total{outcome="placed"} 1`, `checkouts_total{outcome="team_not_joinable"} 1`, `payments_total{outcome="accepted"} 1`,
		`orders_total{event="cancelled"} 1`, `refunds_total{event="requested"} 1`,
	} {
		assert.Contains(t, metrics, "pintuan_"+line)
	}
	assert.NotRegexp(t, `(?i)chosen`, metrics)
}

func TestTheAuditLogHasEachChangeAndNoSecret(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		before := len(apptest.All[auditlog.Entry](n.Client, "/audit-log"))
		key := apptest.Read[auth.Key](n.Do("POST /keys", `{"name": "deploy", "role": "admin"}`))
		admin := n.WithKey(key.Secret).WithHeader("X-Request-Id", "r-1")
		const address = "http://name:hush@127.0.0.1:1/hush?token=hush"
		var want []string
		for _, step := range [][3]string{
			{"POST /webhooks", `{"url": "` + address + `"}`, "webhook created"},
			{"PATCH /webhooks/{1}", `{"url": "` + address + `2"}`, "webhook updated"},
			{"PATCH /webhooks/{1}", `{}`},
			{"POST /webhooks/{1}/rotate", "", "webhook rotated"},
			{"DELETE /webhooks/{1}", "", "webhook deleted"},
			{"POST /webhooks", `{"url": "` + address + `", "format": "dingtalk", "secret": "hush"}`, "webhook created"},
			{"PUT /executors/x", `{"urls": ["` + address + `"]}`, "executor created"},
			{"PUT /executors/x", `{"max_attempts": 2}`, "executor updated"},
			{"POST /executors/x/rotate", "", "executor rotated"},
			{"PUT /schedules/s", `{"executor": "x", "fixed_rate_seconds": 60, "params": "hush"}`, "schedule created"},
			{"PUT /schedules/s", `{"executor": "x", "fixed_rate_seconds": 90, "params": "hush!"}`, "schedule updated"},
			{"POST /schedules/s/pause", "", "schedule updated"},
			{"POST /schedules/s/run", "", "schedule ran"},
			{"DELETE /schedules/s", "", "schedule deleted"},
			{"DELETE /executors/x", "", "executor deleted"},
			{fmt.Sprint("PATCH /keys/", key.ID), `{"rate_limit": 100}`, "key updated"},
			{fmt.Sprint("DELETE /keys/", key.ID), "", "key deleted"},
		} {
			reply := admin.Do(n.IDs(step[0]), step[1])
			require.True(t, reply.OK(), "%s: %s", step[0], reply.Body)
			if step[2] != "" {
				want = append(want, step[2])
			}
		}
		n.Do("PUT /executors/x", `{"max_attempts": -1}`).Is(http.StatusUnprocessableEntity)

		var got []string
		entries := apptest.All[auditlog.Entry](n.Client, "/audit-log")[before+1:]
		for _, e := range entries {
			got = append(got, fmt.Sprint(e.Kind, " ", e.Action))
			assert.Equal(t, auditlog.Author{Actor: "deploy", KeyID: key.ID, RequestID: "r-1"}, e.Author)
		}
		require.Equal(t, want, got)
		require.JSONEq(t, "100", string(entries[len(entries)-2].Changes["rate_limit"].New))
		require.NotRegexp(t, "hush|whsec_|pt_", n.Do("GET /audit-log").Body.String())
		require.Len(t, apptest.All[auditlog.Entry](n.Client, "/audit-log?kind=executor"), 4)
	})
}
