package executors_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/executors"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestTheReconcilerRearmsWhatHasLostItsTask(t *testing.T) {
	for damage, statement := range map[string]string{
		"deleted": "DELETE FROM trigger_tasks",
		"delayed": "UPDATE trigger_tasks SET scheduled_at = scheduled_at * 2, due_at = due_at * 2, live = NULLIF(executor <> 'promotion.settle', 0) WHERE live = 1",
	} {
		t.Run(damage, func(t *testing.T) {
			testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
				n := apptest.New(t, store)
				reconcile := func() int {
					repaired, err := executors.Reconcile(t.Context(), n.DB, n.Engine)
					require.NoError(t, err)
					return repaired
				}
				f := apptest.Campaign(apptest.T(0), apptest.T(time.Minute))
				f.TeamTTLSeconds, f.PayTimeoutSeconds, f.PayGraceSeconds = new(int64(20)), new(int64(8)), new(int64(2))
				selling, stopped := n.Create(f), n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Minute)))
				waiting := n.Create(apptest.Campaign(apptest.T(5*time.Second), apptest.T(time.Hour)))
				unpaid, forming, unsettled := n.Place(apptest.Checkout(selling, 0)), n.Buy(selling, 0), n.Buy(stopped, 0)
				n.Act(stopped.ID, promotion.Terminate).Is(http.StatusOK)
				n.Jump(10 * time.Second)
				assert.Zero(t, reconcile(), "a task that is only overdue is the sweep's")

				require.NoError(t, n.DB.Exec(statement).Error)
				assert.Equal(t, 5, reconcile())
				assert.Zero(t, reconcile())
				n.Sound()

				n.At(10 * time.Second)
				assert.Equal(t, promotion.Selling, n.Promotion(waiting.ID).State)
				assert.Equal(t, orders.Timeout, n.Order(unpaid).CancelReason)
				assert.Equal(t, orders.Terminated, n.Order(unsettled).CancelReason)
				assert.Equal(t, orders.OrderPaid, n.Order(forming).Status)
				n.At(20 * time.Second)
				assert.Equal(t, orders.TeamFailure, n.Order(forming).CancelReason)
				n.At(time.Minute)
				assert.Equal(t, promotion.Final, n.Promotion(selling.ID).State)
			})
		})
	}
}

func TestATaskThatFiresTooEarlyWaitsOn(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, f := apptest.New(t, store), apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
		f.TeamTTLSeconds = new(int64(60))
		p := n.Create(f)
		unpaid := n.Place(apptest.Checkout(p, n.Buy(p, 0).TeamID))
		before := n.Events("")
		require.NoError(t, n.DB.Exec("UPDATE trigger_tasks SET due_at = 0 WHERE live = 1").Error)
		n.At(0)
		assert.Equal(t, before, n.Events(""))
		n.Sound()
		n.At(2 * time.Minute) // the team's time, and the grace
		assert.Equal(t, orders.OrderCancelled, n.Order(unpaid).Status)
	})
}
