package webhook_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestTheSecretIsShownOnlyOnCreation(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	r := listen(t, n)
	require.True(t, strings.HasPrefix(r.Secret, "whsec_"))
	for _, reply := range []apptest.Reply{
		r.do("GET", ""), r.do("PATCH", "", "{}"), r.do("POST", "/replay", `{"since": "2040-01-01T00:00:00Z"}`), n.Do("GET /webhooks"),
	} {
		require.Contains(t, reply.Is(http.StatusOK).Body.String(), r.URL)
		require.NotContains(t, reply.Body.String(), "secret")
	}
}

func TestAnEditChangesOnlyWhatItNames(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n, events.OrderPaid, events.TeamFailed, events.OrderPaid)
		edit := func(body string) webhook.Webhook {
			reply := apptest.Read[webhook.Webhook](r.do("PATCH", "", body))
			require.Equal(t, reply, apptest.Read[webhook.Webhook](r.do("GET", "")))
			return reply
		}
		want := webhook.Webhook{Format: webhook.Standard, ID: r.ID, URL: r.URL, Events: []events.Type{events.OrderPaid, events.TeamFailed}, CreatedAt: apptest.T(0)}
		require.Equal(t, want, edit(`{"url": null, "events": null}`))
		require.Equal(t, want, edit(r.do("GET", "").Body.String()))
		want.URL += "/拼团?x=🍵"
		require.Equal(t, want, edit(`{"url": "`+want.URL+`"}`))
		want.Concurrency = 40
		require.Equal(t, want, edit(`{"concurrency": 40}`))
		require.Contains(t, n.Do("GET /audit-log").Body.String(), `"concurrency":{"old":0,"new":40}`)
		want.Events = []events.Type{}
		require.Equal(t, want, edit(`{"events": []}`))

		emit(t, n, events.OrderPlaced, 1)
		deliverAt(t, n, 0)
		require.Len(t, r.got(), 1, "under the same secret")
	})
}

func TestBadInputNamesItsFieldAndChangesNothing(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	r := listen(t, n)
	before := n.Do("GET /webhooks").Body.String()
	refused := func(reply apptest.Reply, field string) {
		t.Helper()
		require.Equal(t, field, reply.Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
	}
	for body, field := range map[string]string{
		`{"url": ""}`:        "url",
		`{"url": 1}`:         "url",
		`{"url": "/hooks"}`:  "url",
		`{"url": "http://"}`: "url",
		`{"url": "` + strings.Replace(r.URL, "http", "ftp", 1) + `"}`:      "url",
		`{"url": "` + r.URL + `/\n"}`:                                      "url",
		`{"url": "` + r.URL + "/" + strings.Repeat("x", 2000) + `"}`:       "url",
		`{"url": "` + r.URL + `/a", "events": ["order.paid", "order.px"]}`: "events[1]",
		`{"url": "` + r.URL + `/a", "concurrency": -1}`:                    "concurrency",
		`{"url": "` + r.URL + `/a", "concurrency": 1001}`:                  "concurrency",
		`{"url": "` + r.URL + `/a", "secret": "mine"}`:                     "secret",
	} {
		refused(n.Do("POST /webhooks", body), field)
		refused(r.do("PATCH", "", body), field)
	}
	refused(n.Do("POST /webhooks", "{}"), "url")
	refused(n.Do("POST /webhooks", `{"url": "`+r.URL+`", "format": "slack", "concurrency": 2}`), "concurrency")
	refused(r.do("PATCH", "", `{"id": 99, "disabled": true}`), "id")
	for _, body := range []string{`{}`, `{"since": null}`, `{"since": "2040-11-11T00:00:00"}`, `{"since": 5}`} {
		refused(r.do("POST", "/replay", body), "since")
	}
	refused(r.do("GET", "/deliveries?status=LOST"), "status")
	require.Equal(t, before, n.Do("GET /webhooks").Body.String())
}

// ownRoutes sends a valid request to each route of one webhook.
func ownRoutes(c apptest.Client, id string) []apptest.Reply {
	path := " /webhooks/" + id
	return []apptest.Reply{
		c.Do("GET" + path), c.Do("PATCH"+path, "{}"), c.Do("GET" + path + "/deliveries"),
		c.Do("POST"+path+"/replay", `{"since": "2040-01-01T00:00:00Z"}`), c.Do("DELETE" + path),
	}
}

func TestOnlyAdminsReachWebhooks(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	r := listen(t, n)
	for _, c := range []apptest.Client{n.As(auth.Ops), n.As(auth.Shop), n.As(auth.Merchant, "m-1")} {
		for _, reply := range append(ownRoutes(c, "1"), c.Do("GET /webhooks"), c.Do("POST /webhooks", webhook.Fields{URL: &r.URL})) {
			reply.Refused(http.StatusForbidden, "forbidden")
		}
	}
	for _, reply := range ownRoutes(n.Client, "1") {
		require.True(t, reply.OK())
	}
}

func TestCreationsThatRaceKeepToTheLimit(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		var wg sync.WaitGroup
		for range 70 {
			wg.Go(func() { _, _ = n.Webhooks.Create(t.Context(), webhook.Fields{URL: &r.URL}) })
		}
		wg.Wait()
		require.Len(t, apptest.All[webhook.Webhook](n.Client, "/webhooks"), 50)
		n.Do("POST /webhooks", webhook.Fields{URL: &r.URL}).Refused(http.StatusConflict, "limit_exceeded")
		r.do("DELETE", "").Is(http.StatusNoContent)
		listen(t, n)
	})
}

func TestADeletedWebhookGetsNothingMoreAndLeavesNothingBehind(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r, other := listen(t, n), listen(t, n, events.OrderPaid)
		r.status.Store(http.StatusBadGateway)
		emit(t, n, events.OrderPaid, 1)
		deliverAt(t, n, 0)
		for range 2 {
			emit(t, n, events.OrderPlaced, 150)
			dispatch(t, n)
		}

		r.do("DELETE", "").Is(http.StatusNoContent)
		for _, reply := range ownRoutes(n.Client, "1") {
			reply.Refused(http.StatusNotFound, "not_found")
		}
		require.Len(t, apptest.All[webhook.Webhook](n.Client, "/webhooks"), 1)
		waiting, err := n.Engine.List(n.DB.DB, trigger.Filter{Executor: "webhook:1:pages"})
		require.NoError(t, err)
		require.NoError(t, n.Engine.Deliver(t.Context(), trigger.Wakeup{ID: waiting[0].ID, Executor: waiting[0].Executor, Key: waiting[0].Key}))

		deliverAt(t, n, time.Hour)
		require.Len(t, r.got(), 1)
		require.Equal(t, 1, count(t, n, "webhooks"))
		require.Equal(t, 1, count(t, n, "deliveries"))
		require.Len(t, other.log(""), 1)
		dispatch(t, n)
		require.NotContains(t, n.Do("GET //metrics").Body.String(), `pintuan_task_backlog{executor="webhook:1`, "neither tasks nor an executor")
	})
}

func TestAWebhookDeletedDuringAnAttemptStrandsNoTask(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		r.status.Store(http.StatusBadGateway)
		r.hold.Lock()
		emit(t, n, events.OrderPaid, 1)
		dispatch(t, n)
		ran := make(chan error)
		go func() { ran <- n.Engine.RunDue(t.Context()) }()
		testenv.Until(t, "the call hangs", func() bool { return len(r.got()) == 1 })

		r.do("DELETE", "").Is(http.StatusNoContent)
		dispatch(t, n)
		r.hold.Unlock()
		require.NoError(t, testenv.Receive(t, ran))
		dispatch(t, n)
		require.Empty(t, apptest.All[events.Task](n.Client, "/tasks?executor=webhook:1&state=SCHEDULED"))
		require.Zero(t, count(t, n, "webhooks"))
	})
}
