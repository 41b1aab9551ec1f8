package webhook_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// receiver is a webhook, and the server behind it, which verifies every call.
type receiver struct {
	webhook.Webhook
	admin      apptest.Client
	status     atomic.Int64 // of its answers; the default is 204
	retryAfter atomic.Int64 // in seconds, if it asks for that
	refused    atomic.Value // an events.Type that it answers with 422
	refusedTo  atomic.Int64 // it answers the events up to this id with 422 too
	hold       sync.RWMutex // while it is locked, calls hang
	holdOnly   atomic.Value // the events.Type whose calls hang, if not all do

	mu     sync.Mutex
	ids    []int64
	bodies []string
	header http.Header // of the last call
}

func listen(t testing.TB, n *apptest.Node, types ...events.Type) *receiver {
	t.Helper()
	r := &receiver{admin: n.Client}
	r.status.Store(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		status := r.status.Load()
		e := r.receive(t, call)
		if e.Type == r.refused.Load() || e.ID != 0 && e.ID <= r.refusedTo.Load() {
			status = http.StatusUnprocessableEntity
		}
		if only := r.holdOnly.Load(); only == nil || only == e.Type {
			r.hold.RLock()
			defer r.hold.RUnlock()
		}
		if wait := r.retryAfter.Load(); wait != 0 {
			w.Header().Set("Retry-After", fmt.Sprint(wait))
		}
		w.WriteHeader(int(status))
	}))
	t.Cleanup(server.Close)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Webhook = apptest.Read[webhook.Webhook](n.Do("POST /webhooks", webhook.Fields{URL: &server.URL, Events: types}).Is(http.StatusCreated))
	return r
}

func (r *receiver) receive(t testing.TB, call *http.Request) events.Event {
	body, err := io.ReadAll(call.Body)
	if err != nil { // its node has stopped
		return events.Event{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	verifier, err := webhooks.NewWebhook(r.Secret)
	assert.NoError(t, err)
	assert.NoError(t, verifier.Verify(body, call.Header))
	r.header = call.Header
	var event events.Event
	assert.NoError(t, json.Unmarshal(body, &event))
	if event.Type != "webhook.test" {
		assert.Equal(t, strconv.FormatInt(event.ID, 10), call.Header.Get("webhook-id"))
	}
	r.ids, r.bodies = append(r.ids, event.ID), append(r.bodies, string(body))
	return event
}

// got returns the event id of each call so far, in ascending order.
func (r *receiver) got() []int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(slices.Values(r.ids))
}

// do sends a request to the webhook's own route, or to one under it.
func (r *receiver) do(method, under string, body ...any) apptest.Reply {
	return r.admin.Do(fmt.Sprintf("%s /webhooks/%d%s", method, r.ID, under), body...)
}

func (r *receiver) log(status webhook.Status) []webhook.Delivery {
	return apptest.All[webhook.Delivery](r.admin, fmt.Sprintf("/webhooks/%d/deliveries?status=%s", r.ID, status))
}

func (r *receiver) replay(since instant.Time) webhook.Webhook {
	return apptest.Read[webhook.Webhook](r.do("POST", "/replay", fmt.Sprintf(`{"since": "%s"}`, since)))
}

// emit commits events of a type, and publishes them.
func emit(t testing.TB, n *apptest.Node, what events.Type, count int) {
	t.Helper()
	require.NoError(t, n.DB.Write(t.Context(), func(tx *gorm.DB) error {
		var log events.Log
		for range count {
			log.Add(what, instant.Of(n.Engine.Now()), events.Origin{Actor: "test"}, events.Subject{}, struct{}{})
		}
		return log.Write(tx)
	}))
	require.NoError(t, n.Publish(t.Context()))
}

func dispatch(t testing.TB, n *apptest.Node) {
	t.Helper()
	require.NoError(t, n.Publish(t.Context()))
	require.NoError(t, n.Webhooks.Dispatch(t.Context()))
}

// deliverAt dispatches, and makes the attempts that are due at d after the epoch.
func deliverAt(t testing.TB, n *apptest.Node, d time.Duration) {
	t.Helper()
	n.Jump(d)
	dispatch(t, n)
	n.At(d)
}

// running starts a node in real time.
func running(t testing.TB, store testenv.Store) *apptest.Node {
	n := apptest.Wire(t, store, trigger.Options{Logger: slog.New(slog.DiscardHandler)})
	n.Start()
	return n
}

func count(t testing.TB, n *apptest.Node, table string) (rows int) {
	t.Helper()
	require.NoError(t, n.DB.Table(table).Select("COUNT(*)").Scan(&rows).Error)
	return rows
}

func ids(all []events.Event) (ids []int64) {
	for _, e := range all {
		ids = append(ids, e.ID)
	}
	return slices.Sorted(slices.Values(ids))
}

func (r *receiver) calls() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ids)
}
