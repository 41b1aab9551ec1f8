package remote_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const sec = time.Second

// rig is a node, with helpers for the executor "x".
type rig struct {
	*apptest.Node
	t *testing.T
}

// oneRig is for a test that needs only one kind of database. See [testenv.AnyStore].
func oneRig(t *testing.T) rig {
	t.Parallel()
	return rig{apptest.New(t, testenv.AnyStore(t)), t}
}

// eachRig runs a test on both databases.
func eachRig(t *testing.T, test func(t *testing.T, r rig)) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) { test(t, rig{apptest.New(t, store), t}) })
}

func (r rig) put(settings remote.Settings, listed ...*instance) remote.Executor {
	r.t.Helper()
	for _, i := range listed {
		settings.URLs = append(settings.URLs, i.URL)
	}
	return apptest.Read[remote.Executor](r.Do("PUT /executors/x", settings))
}

func (r rig) beat(instances ...*instance) {
	r.t.Helper()
	for _, i := range instances {
		r.Do("POST /executors/x/heartbeat", remote.Heartbeat{URL: i.URL}).Is(200)
	}
}

func (r rig) live() (urls []string) {
	r.t.Helper()
	for _, i := range apptest.Read[remote.Executor](r.Do("GET /executors/x")).Instances {
		urls = append(urls, i.URL)
	}
	return urls
}

// add adds tasks that are due now.
func (r rig) add(keys ...string) {
	r.t.Helper()
	for _, key := range keys {
		r.Do("PUT /tasks/x/"+key, `{"run_at": "2020-01-01T00:00:00Z"}`).Is(201)
	}
}

func (r rig) task(key string) events.Task {
	r.t.Helper()
	return apptest.Read[events.Task](r.Do("GET /tasks/x/" + key))
}

// stopDuring runs what is due, and stops the node in the middle of a call. hook must make an instance call stop during that call.
func (r rig) stopDuring(hook func(stop func())) {
	ctx, cancel := context.WithCancel(r.t.Context())
	stopped := make(chan struct{})
	hook(func() { cancel(); <-stopped })
	require.ErrorIs(r.t, r.Engine.RunDue(ctx), context.Canceled)
	close(stopped)
}

// instance is a program that takes calls.
type instance struct {
	*httptest.Server
	mu     sync.Mutex
	calls  []received
	answer http.HandlerFunc
}

type received struct {
	remote.Request
	header http.Header
	body   []byte
}

func (c received) id() string { return c.header.Get("Webhook-Id") }

func newInstance(t *testing.T) *instance {
	i := &instance{answer: status(http.StatusNoContent)}
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		call := received{header: r.Header, body: body}
		if err != nil || json.Unmarshal(body, &call.Request) != nil {
			t.Errorf("an unreadable call: %s", body)
		}
		i.mu.Lock()
		i.calls = append(i.calls, call)
		answer := i.answer
		i.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(i.Close)
	return i
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func (i *instance) answers(answer http.HandlerFunc) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.answer = answer
}

func (i *instance) received() []received {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.calls)
}

// shards shows each call as in "1/3 #2": its shard, the total, and the attempt.
func (i *instance) shards() (lines []string) {
	for _, c := range i.received() {
		lines = append(lines, fmt.Sprintf("%d/%d #%d", c.ShardIndex, c.ShardTotal, c.Attempt))
	}
	return lines
}
