package restore_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/restore"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func recoverAt(t *testing.T, n *apptest.Node, at time.Duration) {
	n.Jump(at)
	require.NoError(t, restore.Recover(t.Context(), n.DB, n.Holds, "operator", n.Clock.Now()))
}

func TestDeadlinesThatPassedSinceTheBackupAreHeldUntilOpsEndTheHold(t *testing.T) {
	const day = 24 * time.Hour
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		p := n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
		filled, failed := n.Buy(p, 0), n.Buy(p, 0)
		member := n.Place(apptest.Checkout(p, filled.TeamID))
		require.NoError(t, n.Node.Heartbeat(t.Context()))

		recoverAt(t, n, day)
		recoverAt(t, n, day+time.Second)
		n.Jump(30 * day)
		require.NoError(t, n.Node.Heartbeat(t.Context()))
		n.At(30 * day)
		n.Sound()
		assert.Equal(t, holds.Restore, apptest.Read[holds.DeadlineHold](n.Do("GET /deadline-hold")).Cause)
		assert.Len(t, n.Events("type=%s", events.HoldStarted), 1)
		assert.Empty(t, n.Refunds(failed))
		member = apptest.Read[orders.Order](n.Do("PATCH /orders/"+member.OrderNo, `{"shipping_amount": 800}`))
		assert.Equal(t, orders.OrderConfirmed, n.Pay(member).Order.Status)

		n.Do("DELETE /deadline-hold").Is(http.StatusNoContent)
		n.At(30 * day)
		assert.Len(t, n.Refunds(failed), 1)
		n.Sound()
	})
}

func TestRecoverSignsEveryoneOut(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		password, err := n.Users.CreateFirst(t.Context())
		require.NoError(t, err)
		token, err := n.Users.SignIn(t.Context(), auth.Attempt{Name: "admin", Password: password})
		require.NoError(t, err)
		before, err := n.Users.SignedIn(t.Context(), token)
		require.NoError(t, err)
		recoverAt(t, n, 0)
		after, _ := n.Users.SignedIn(t.Context(), token) // whichever way it says that nobody is
		assert.Equal(t, []string{"admin", ""}, []string{before.Name, after.Name})
	})
}

func TestASecondRestoreOfTheSameBackupSkipsTheIDsOfTheFirst(t *testing.T) {
	t.Parallel()
	var ids []int64
	for _, at := range []time.Duration{time.Minute, 2 * time.Minute} {
		n := apptest.New(t, testenv.SQLite(t))
		p := n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
		recoverAt(t, n, at)
		ids = append(ids, n.Buy(p, 0).ID)
	}
	assert.Greater(t, ids[1], ids[0]+1_000_000)
}
