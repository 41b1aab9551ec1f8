package database_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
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

// closedAfterGreeting is a connection that a failover closes during its handshake.
type closedAfterGreeting struct{ net.Conn }

func (c closedAfterGreeting) Write(p []byte) (int, error) {
	_ = c.Close() // the write then fails either way
	return c.Conn.Write(p)
}

func TestAConnectionThatIsClosedDuringItsHandshakeIsAnOutage(t *testing.T) {
	t.Parallel()
	cfg, err := mysql.ParseDSN(testenv.MySQL(t).MySQLDSN)
	require.NoError(t, err)
	cfg.Logger = &mysql.NopLogger{}
	cfg.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return closedAfterGreeting{conn}, err
	}
	connector, err := mysql.NewConnector(cfg)
	require.NoError(t, err)
	_, err = connector.Connect(t.Context())
	require.True(t, database.Unavailable(err), "the error is %v", err)
}
