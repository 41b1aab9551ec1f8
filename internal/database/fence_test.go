package database_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestNothingIsWrittenOnceALaterReleaseHasBegunToMigrate(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		engine, reader, later := n.Peer(), n.Peer(), store.Open(t)
		p := n.Create(apptest.FlashSale(apptest.T(0), apptest.T(time.Hour)))
		require.NoError(t, later.Exec("INSERT INTO upgrades VALUES (9999)").Error)

		// These nodes run no loop, so nothing but the write itself can have stopped it.
		n.Do("POST /orders", apptest.Checkout(p, 0)).Refused(http.StatusServiceUnavailable, "unavailable")
		n.Jump(2 * time.Hour)
		require.ErrorIs(t, engine.Engine.RunDue(t.Context()), trigger.ErrNewerSchema)
		var written int
		require.NoError(t, later.Raw("SELECT (SELECT COUNT(*) FROM orders) + (SELECT COUNT(*) FROM promotions WHERE closed_at > 0)").Scan(&written).Error)
		require.Zero(t, written)

		require.ErrorIs(t, database.Check(t.Context(), reader.DB), trigger.ErrNewerSchema)
		reader.Do("GET /promotions").Refused(http.StatusServiceUnavailable, "unavailable")
		require.ErrorIs(t, later.Migrate(t.Context()), trigger.ErrNewerSchema)
		require.ErrorIs(t, database.RequireSchema(t.Context(), later), trigger.ErrNewerSchema)
	})
}

func TestAMigrationWaitsForTheTransactionsThatBeganBeforeIt(t *testing.T) {
	t.Parallel()
	store := testenv.MySQL(t)
	node := store.Open(t)
	require.NoError(t, node.Exec("DELETE FROM migrations ORDER BY version_id DESC LIMIT 1").Error)
	require.NoError(t, node.Exec("DELETE FROM upgrades").Error)
	impatient, err := database.Open(t.Context(), store.MySQLDSN+"?lock_wait_timeout=1", "")
	require.NoError(t, err)
	defer impatient.Close()
	require.NoError(t, node.Write(t.Context(), func(*gorm.DB) error {
		require.ErrorContains(t, impatient.Migrate(t.Context()), "wait for the transactions of running nodes to end")
		return nil
	}))
	require.NoError(t, impatient.Migrate(t.Context()))
}
