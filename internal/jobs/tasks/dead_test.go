package tasks_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// die has a task die under the key "k" of an executor with no instance.
func die(n *apptest.Node, params string) events.Task {
	n.Do("PUT /executors/x", remote.Settings{MaxAttempts: 1})
	n.Do("PUT /tasks/x/k", `{"run_at": "2020-01-01T00:00:00Z", "params": `+params+`}`).Is(http.StatusCreated)
	n.At(0)
	return apptest.Read[events.Task](n.Do("GET /tasks/x/k"))
}

func act(c apptest.Client, action string, task events.Task) apptest.Reply {
	return c.Do(fmt.Sprintf("POST /tasks/%d/%s", task.ID, action))
}

func TestEachDeadTaskOfOneKeyIsRetriedOrDismissedByItsID(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		older, newer, shop := die(n, "1"), die(n, "2"), n.As(auth.Shop)
		retried := apptest.Read[events.Task](act(shop, "retry", older))
		assert.Equal(t, trigger.Scheduled, retried.State)
		assert.JSONEq(t, "1", string(retried.Params))
		act(shop, "retry", newer).Refused(http.StatusConflict, "task_key_taken")
		act(shop, "dismiss", older).Refused(http.StatusConflict, "task_not_dead")

		dismissed := apptest.Read[events.Task](act(shop, "dismiss", newer))
		assert.Equal(t, trigger.Cancelled, dismissed.State)
		assert.Equal(t, newer.LastError, dismissed.LastError)
		act(shop, "retry", newer).Refused(http.StatusConflict, "task_not_dead")
		assert.Contains(t, n.Do("GET //metrics").Body.String(), `pintuan_tasks_dead{executor="x"} 0`)
		for _, id := range []int64{0, -1, 999} {
			act(shop, "dismiss", events.Task{ID: id}).Refused(http.StatusNotFound, "not_found")
		}
	})
}

func TestARetryThatCouldNeverRunSaysWhy(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		down := httptest.NewServer(http.NotFoundHandler())
		defer down.Close()
		n.Do("POST /webhooks", fmt.Sprintf(`{"url": %q, "events": ["promotion.created"]}`, down.URL)).Is(http.StatusCreated)
		n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
		ofExecutor := die(n, "1")
		require.NoError(t, n.Webhooks.Dispatch(t.Context()))
		for day := range time.Duration(18) {
			n.At(day * 24 * time.Hour)
		}
		ofWebhook := apptest.All[events.Task](n.Client, "/tasks?state=DEAD&executor=webhook:1")[0]
		act(n.As(auth.Shop), "retry", ofWebhook).Refused(http.StatusForbidden, "forbidden")

		peer := n.Peer() // so that this node still has both executors
		peer.Do("DELETE /executors/x").Is(http.StatusNoContent)
		peer.Do("DELETE /webhooks/1").Is(http.StatusNoContent)
		for says, task := range map[string]events.Task{`no executor "x"`: ofExecutor, "webhook has been deleted": ofWebhook} {
			assert.Contains(t, act(n.Client, "retry", task).Refused(http.StatusConflict, "executor_gone")[0].Message, says)
			n.Do(fmt.Sprintf("POST /tasks/%s/%s/retry", task.Executor, task.Key)).Refused(http.StatusConflict, "executor_gone")
			act(n.Client, "dismiss", task).Is(http.StatusOK)
		}
		assert.Empty(t, apptest.All[events.Task](n.Client, "/tasks?state=DEAD"))
	})
}
