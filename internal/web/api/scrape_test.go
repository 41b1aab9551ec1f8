package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

const scrape = "GET //metrics"

func TestOnlyAViewerOpsOrAnAdminReadsTheMetrics(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	n.WithKey("").Do(scrape).Refused(http.StatusUnauthorized, "unauthorized")
	n.WithKey("pt_unknown").Do(scrape).Refused(http.StatusUnauthorized, "unauthorized")
	n.As(auth.Shop).Do(scrape).Refused(http.StatusForbidden, "forbidden")
	n.As(auth.Merchant, "m-1").Do(scrape).Refused(http.StatusForbidden, "forbidden")
	for _, role := range []auth.Role{auth.Viewer, auth.Ops, auth.Admin} {
		require.Contains(t, n.As(role).Do(scrape).Is(http.StatusOK).Body.String(), "\npintuan_database_up 1\n", role)
	}
}

func TestWhileTheDatabaseIsAwayOnlyAGoodKeyThatHasScrapedLatelyGoesOn(t *testing.T) {
	t.Parallel()
	store, proxy := testenv.MySQL(t).Proxied(t)
	n := apptest.New(t, store)
	scraped := func(more string) (apptest.Client, int64) {
		key := apptest.Read[auth.Key](n.Do("POST /keys", `{"name": "prometheus", "role": "viewer"`+more+`}`))
		n.WithKey(key.Secret).Do(scrape).Is(http.StatusOK)
		return n.WithKey(key.Secret), key.ID
	}
	steady, _ := scraped("")
	idle, _ := scraped("")
	expiring, _ := scraped(fmt.Sprintf(`, "expires_at": "%s"`, apptest.T(time.Minute)))
	revoked, id := scraped("")
	unseen, shop := n.As(auth.Viewer), n.As(auth.Shop)
	shop.Do(scrape).Refused(http.StatusForbidden, "forbidden")
	n.Peer().Do(fmt.Sprint("DELETE /keys/", id)).Is(http.StatusNoContent) // By its answer, the node must read every key again.
	revoked.Do(scrape).Refused(http.StatusUnauthorized, "unauthorized")

	proxy.Set(testenv.Cut)
	defer proxy.Set(testenv.None)
	expiring.Do(scrape).Is(http.StatusOK)
	n.Jump(time.Minute)
	for _, refused := range []apptest.Client{expiring, revoked, unseen, shop} {
		refused.Do(scrape).Refused(http.StatusServiceUnavailable, "unavailable")
	}
	for at := 10 * time.Minute; at <= time.Hour; at += 10 * time.Minute {
		n.Jump(at)
		require.Contains(t, steady.Do(scrape).Is(http.StatusOK).Body.String(), "\npintuan_database_up 0\n")
	}
	idle.Do(scrape).Refused(http.StatusServiceUnavailable, "unavailable")
}

func TestAScrapeGoesOnWhileTheDatabaseHangs(t *testing.T) {
	t.Parallel()
	testenv.Slow(t)
	store, proxy := testenv.MySQL(t).Proxied(t)
	viewer := apptest.New(t, store).As(auth.Viewer)
	viewer.Do(scrape).Is(http.StatusOK)
	proxy.Set(testenv.Silent)
	defer proxy.Set(testenv.None)
	require.Contains(t, viewer.Do(scrape).Is(http.StatusOK).Body.String(), "\npintuan_database_up 0\n")
}
