package webhook_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

const day = 24 * time.Hour

func pruneAt(t *testing.T, n *apptest.Node, d time.Duration) {
	t.Helper()
	deliverAt(t, n, d)
	require.NoError(t, n.Prepare(t.Context()))
	n.Do("POST /schedules/prune/run").Is(http.StatusOK)
	n.At(d)
	n.Sound()
}

func TestEventsAreKeptUnlessARetentionIsSet(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	emit(t, n, events.OrderPaid, 3)
	pruneAt(t, n, 1000*day)
	require.Len(t, n.Events("type=order.paid"), 3)
}

func TestAReaderWhoHasFallenBehindTheRetentionIsToldSo(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store).Peer("event-retention", "168h")
		read := func(query string) apptest.Page[events.Event] {
			return apptest.Read[apptest.Page[events.Event]](n.Do("GET /events?" + query))
		}
		running := n.Create(apptest.Campaign(apptest.T(0), apptest.T(100*day)))
		emit(t, n, events.OrderPaid, 3)
		behind, upToDate := read("limit=3").NextCursor, read("").NextCursor
		n.Jump(5 * day)
		emit(t, n, events.TeamFailed, 1)
		pruneAt(t, n, 8*day)

		n.Do("GET /events?cursor="+behind).Refused(http.StatusGone, "cursor_expired")
		require.Equal(t, []events.Type{events.TeamFailed}, apptest.Types(read("cursor="+upToDate).Items))
		cursor := "" // a new reader pages through what is left
		for _, what := range []events.Type{events.PromotionCreated, events.PromotionOpened, events.TeamFailed} {
			page := read("limit=1&cursor=" + cursor)
			require.Equal(t, []events.Type{what}, apptest.Types(page.Items))
			cursor = page.NextCursor
		}

		n.Act(running.ID, promotion.Terminate).Is(http.StatusOK)
		pruneAt(t, n, 16*day)
		require.Empty(t, n.Events(""))
	})
}

func TestNoUndeliveredEventIsPruned(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store).Peer("event-retention", "24h")
		failing, disabled := listen(t, n, events.OrderPaid), listen(t, n, events.TeamFailed)
		failing.status.Store(http.StatusInternalServerError)
		emit(t, n, events.OrderPlaced, 1)
		emit(t, n, events.OrderPaid, 1)
		deliverAt(t, n, 0)
		disabled.do("PATCH", "", `{"disabled": true}`).Is(http.StatusOK)
		emit(t, n, events.TeamFailed, 1)
		pruneAt(t, n, 2*day)
		require.Equal(t, []events.Type{events.OrderPaid, events.TeamFailed, events.WebhookFailing}, apptest.Types(n.Events("")))
		require.Equal(t, "since", failing.do("POST", "/replay", `{"since": "2020-01-01T00:00:00Z"}`).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)

		failing.status.Store(http.StatusNoContent)
		disabled.do("PATCH", "", `{"disabled": false}`).Is(http.StatusOK)
		pruneAt(t, n, 4*day)
		require.Len(t, append(failing.log(webhook.Succeeded), disabled.log(webhook.Succeeded)...), 2)
		require.Equal(t, []events.Type{events.WebhookRecovered}, apptest.Types(n.Events("")))
	})
}
