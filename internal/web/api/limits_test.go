package api_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestAKeyIsHeldToItsRateOnEachNode(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	key := apptest.Read[auth.Key](n.Do("POST /keys", `{"name": "script", "role": "ops", "rate_limit": 4}`))
	admitted := func(c apptest.Client) (count int) {
		for range 10 {
			if c.WithKey(key.Secret).Do("GET /promotions").OK() {
				count++
			}
		}
		return count
	}
	require.Equal(t, 4, admitted(n.Client))
	require.Equal(t, 4, admitted(n.Peer().Client))

	statements := n.Statements()
	refusal := n.WithKey(key.Secret).Do("GET /promotions")
	refusal.Refused(http.StatusTooManyRequests, "rate_limited")
	require.Equal(t, "1", refusal.Header().Get("Retry-After"))
	require.Zero(t, statements.Load(), "a flood costs the database nothing")

	n.Jump(500 * time.Millisecond)
	require.Equal(t, 2, admitted(n.Client))
	n.Do(fmt.Sprint("PATCH /keys/", key.ID), `{"rate_limit": 0}`).Is(http.StatusOK)
	n.Jump(time.Second)
	require.Equal(t, 10, admitted(n.Client))
	n.Do("POST /keys", `{"name": "script", "role": "ops", "rate_limit": -1}`).Refused(http.StatusUnprocessableEntity, "invalid")
}

// unreadReply is the reply to a caller who does not read it.
type unreadReply struct {
	*httptest.ResponseRecorder
	begun  func()
	hungUp <-chan struct{}
}

func (r unreadReply) Write(body []byte) (int, error) {
	r.begun()
	<-r.hungUp
	return len(body), nil
}

func TestCallersWhoDoNotReadTheirRepliesHoldUpNoList(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	var begun, ended sync.WaitGroup
	hungUp := make(chan struct{})
	defer ended.Wait()
	defer close(hungUp)
	for range database.Readers(n.DB) / 2 {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api/v1/promotions", nil)
		r.Header.Set("Authorization", "Bearer "+apptest.AdminKey)
		begun.Add(1)
		ended.Go(func() { n.Handler.ServeHTTP(unreadReply{httptest.NewRecorder(), sync.OnceFunc(begun.Done), hungUp}, r) })
	}
	begun.Wait()
	n.Do("GET /promotions").Is(http.StatusOK)
}

func TestAKeyEndsAtItsExpiry(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		expiring := func(d time.Duration) apptest.Reply {
			return n.Do("POST /keys", fmt.Sprintf(`{"name": "agency", "role": "viewer", "expires_at": "%s"}`, apptest.T(d)))
		}
		require.Equal(t, "expires_at", expiring(0).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
		key := apptest.Read[auth.Key](expiring(time.Hour))
		agency, edit := n.WithKey(key.Secret), fmt.Sprint("PATCH /keys/", key.ID)
		n.Jump(time.Hour - time.Millisecond)
		agency.Do("GET /promotions").Is(http.StatusOK)
		n.Jump(time.Hour)
		require.Contains(t, agency.Do("GET /promotions").Refused(http.StatusUnauthorized, "unauthorized")[0].Message, "expired")

		require.Equal(t, auth.Limits{RateLimit: 9, ExpiresAt: key.ExpiresAt}, apptest.Read[auth.Key](n.Do(edit, `{"rate_limit": 9}`)).Limits)
		require.Equal(t, auth.Limits{RateLimit: 9}, apptest.Read[auth.Key](n.Do(edit, `{"expires_at": ""}`)).Limits)
		agency.Do("GET /promotions").Is(http.StatusOK)
	})
}

func TestTeamsCanBeListedWithoutTheirMembers(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	n.Buy(n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour))), 0)
	whole := apptest.All[orders.Team](n.Client, "/teams")[0]
	require.Len(t, whole.Members, 1)
	bare := apptest.All[orders.Team](n.Client, "/teams?members=false")[0]
	require.Empty(t, bare.Members)
	bare.Members = whole.Members
	require.Equal(t, whole, bare)
}

func TestAMerchantsKeyThatANodeKnowsStillEndsAtOnce(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	key := apptest.Read[auth.Key](n.Do("POST /keys", `{"name": "script", "role": "merchant", "merchant_id": "m-1"}`))
	n.WithKey(key.Secret).Do("GET /promotions").Is(http.StatusOK)
	n.Peer().Do(fmt.Sprint("DELETE /keys/", key.ID)).Is(http.StatusNoContent)
	for range 2 {
		n.WithKey(key.Secret).Do("GET /promotions").Refused(http.StatusUnauthorized, "unauthorized")
	}
}

func TestANodeForgetsAKeyThatIsRevokedButNotOneThatItFailsToRead(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	key := apptest.Read[auth.Key](n.Do("POST /keys", `{"name": "script", "role": "merchant", "merchant_id": "m-1", "rate_limit": 4}`))
	script := n.WithKey(key.Secret)
	script.Do("GET /promotions").Is(http.StatusOK)

	require.NoError(t, n.DB.Exec("ALTER TABLE api_keys RENAME TO away").Error)
	testenv.Until(t, "the node reads the key again", func() bool {
		n.Clock.Set(n.Clock.Now().Add(time.Second)) // to keep within its rate
		return script.Do("GET /promotions").Code == http.StatusInternalServerError
	})
	require.NoError(t, n.DB.Exec("ALTER TABLE away RENAME TO api_keys").Error)
	who, err := n.Limits.Take(auth.Hash(key.Secret), n.Engine.Now())
	require.NoError(t, err)
	require.Equal(t, key.Identity, who)

	n.Do(fmt.Sprint("DELETE /keys/", key.ID)).Is(http.StatusNoContent)
	for range 5 { // which is past its rate
		script.Do("GET /promotions").Refused(http.StatusUnauthorized, "unauthorized")
	}
}
