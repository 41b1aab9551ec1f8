package app_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestANewBuiltInExecutorTakesNoNameThatAUserCouldHave(t *testing.T) {
	released := []string{"order.timeout", "promotion.close", "promotion.open", "promotion.settle", "prune", "reconcile", "schedule.fire", "team.expiry"}
	names := apptest.New(t, testenv.SQLite(t)).Engine.Executors()
	assert.Equal(t, released, slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "pintuan:") }))
}

func TestARemoteExecutorDoesNotReplaceTheProgramsOwn(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	embedding, ran := n.Peer(), false
	embedding.Engine.Register("mail", trigger.External{Run: func(context.Context, trigger.Task) error { ran = true; return nil }})
	n.Do("PUT /executors/mail", "{}").Is(http.StatusCreated)
	n.Do("PUT /executors/mail", `{"concurrency": 3}`).Is(http.StatusOK) // which registers it anew
	n.Do("PUT /executors/other", "{}").Is(http.StatusCreated)

	require.ErrorContains(t, embedding.Prepare(t.Context()), `"mail" names both a remote executor and an executor of this program`)
	require.Contains(t, embedding.Engine.Executors(), "other")
	_, err := embedding.Engine.Add(n.DB.DB, trigger.Task{Executor: "mail"})
	require.NoError(t, err)
	embedding.At(0)
	require.True(t, ran)

	n.Do("PUT /executors/newest", "{}").Is(http.StatusCreated)
	embedding.Do("PUT /tasks/newest/k", `{"run_at": "2041-01-01T00:00:00Z"}`).Is(http.StatusCreated)
}

func TestNoRefusalByOurOwnDatabaseUsesAnAttempt(t *testing.T) {
	t.Parallel()
	store := testenv.MySQL(t)
	root := store.Open(t)
	dsn, err := mysql.ParseDSN(store.MySQLDSN)
	require.NoError(t, err)
	dsn.User = dsn.DBName
	user := dsn.User + "@'127.0.0.1'"
	require.NoError(t, root.Exec("CREATE USER "+user+" WITH MAX_USER_CONNECTIONS 99").Error)
	require.NoError(t, root.Exec("GRANT ALL ON "+dsn.DBName+".* TO "+user).Error)
	n := apptest.New(t, testenv.Store{MySQLDSN: dsn.FormatDSN()})
	require.NoError(t, n.Prepare(t.Context()))

	var calls atomic.Int64
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer shop.Close()
	n.Do("POST /webhooks", fmt.Sprintf(`{"url": %q}`, shop.URL)).Is(http.StatusCreated)
	n.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(2*time.Hour)))
	require.NoError(t, n.Publish(t.Context()))
	require.NoError(t, n.Webhooks.Dispatch(t.Context()))
	n.Do("PUT /executors/x", remote.Settings{URLs: []string{shop.URL}, MaxAttempts: 1}).Is(http.StatusCreated)
	n.Do("PUT /tasks/x/k", `{"run_at": "2020-01-01T00:00:00Z"}`).Is(http.StatusCreated)
	n.Do("POST /schedules/prune/run").Is(http.StatusOK)
	n.Do("POST /schedules/reconcile/run").Is(http.StatusOK)
	due, err := n.Engine.List(root.DB, trigger.Filter{Overdue: true})
	require.NoError(t, err)
	require.Len(t, due, 4)

	// The node keeps its connection for writing, and can open none for reading.
	require.NoError(t, root.Exec("ALTER USER "+user+" WITH MAX_USER_CONNECTIONS 1").Error)
	readers, err := n.DB.DB.DB()
	require.NoError(t, err)
	readers.SetMaxIdleConns(0)
	for _, task := range due {
		require.NoError(t, n.Engine.Deliver(t.Context(), trigger.Wakeup{ID: task.ID, Executor: task.Executor, Key: task.Key}))
		task, err := n.Engine.Get(root.DB, task.Executor, task.Key)
		require.NoError(t, err)
		assert.Contains(t, task.Error, "Error 1226", task.Executor)
		assert.Zero(t, task.Failures, task.Executor)
	}

	require.NoError(t, root.Exec("ALTER USER "+user+" WITH MAX_USER_CONNECTIONS 99").Error)
	n.At(time.Second)
	assert.EqualValues(t, 2, calls.Load())
	done, err := n.Engine.List(root.DB, trigger.Filter{State: trigger.Done})
	require.NoError(t, err)
	assert.Len(t, done, 4)
}
