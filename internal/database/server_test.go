package database_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestANodeDoesNotReadFromADemotedServerOnceTheAddressHasMoved(t *testing.T) {
	t.Parallel()
	pair := testenv.Own(t, servers.StartMySQLPair)
	require.NoError(t, pair.Primary.Exec(t.Context(), "CREATE DATABASE shop", "CREATE USER shop", "GRANT ALL ON shop.* TO shop"))
	address := testenv.NewAddress(t, pair.Primary.Addr)
	writer := apptest.New(t, testenv.Store{MySQLDSN: "shop@tcp(" + address.Addr + ")/shop"})
	readers := map[string]*apptest.Node{"GET /promotions/%d": writer.Peer(), "GET /promotions/%d/stats": writer.Peer()} // a plain read, and a snapshot
	campaign := apptest.Campaign(apptest.T(time.Hour), apptest.T(2*time.Hour))
	before := writer.Create(campaign)

	require.NoError(t, pair.Demote(t.Context()))
	for request, reader := range readers {
		require.ErrorContains(t, database.Check(t.Context(), reader.DB), "read-only")
		reader.Do(fmt.Sprintf(request, before.ID)).Is(http.StatusOK)
	}
	require.ErrorContains(t, database.Check(t.Context(), writer.DB), "read-only")
	require.NoError(t, pair.Promote(t.Context()))
	address.Move(pair.Primary.Addr)
	require.NoError(t, database.Check(t.Context(), writer.DB))

	after := writer.Create(apptest.Campaign(apptest.T(2*time.Hour), apptest.T(3*time.Hour)))
	for request, reader := range readers {
		reader.Do(fmt.Sprintf(request, after.ID)).Is(http.StatusOK)
	}
}
