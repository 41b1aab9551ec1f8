package webhook_test

import (
	"net/http"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestA410DisablesAWebhookWhichThenMissesNothing(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n, events.OrderPaid)
		r.status.Store(http.StatusGone)
		emit(t, n, events.OrderPaid, 1)
		deliverAt(t, n, 0)
		require.True(t, apptest.Read[webhook.Webhook](r.do("GET", "")).Disabled)
		require.Contains(t, n.Do("GET //metrics").Body.String(), "pintuan_webhooks_disabled 1")

		n.At(time.Minute) // The node has not dispatched since, so it still has the executor.
		emit(t, n, events.OrderPaid, 2)
		deliverAt(t, n, 10*24*time.Hour)
		require.Len(t, r.got(), 1)

		r.status.Store(http.StatusNoContent)
		r.do("PATCH", "", `{"disabled": false}`).Is(http.StatusOK)
		deliverAt(t, n, 11*24*time.Hour)
		require.Len(t, r.log(webhook.Succeeded), 3)
		require.Len(t, r.got(), 4)
	})
}

func TestAReceiverThatAsksToWaitIsSentNothingMeanwhile(t *testing.T) {
	t.Parallel()
	for _, asked := range []struct {
		status, retryAfter int64
		wait               time.Duration
	}{{429, 0, 5 * time.Second}, {429, 600, 10 * time.Minute}, {503, 600, 10 * time.Minute}} {
		n := apptest.New(t, testenv.SQLite(t))
		r := listen(t, n, events.OrderPaid)
		r.status.Store(asked.status)
		r.retryAfter.Store(asked.retryAfter)
		emit(t, n, events.OrderPaid, 1)
		deliverAt(t, n, 0)

		r.status.Store(http.StatusNoContent)
		emit(t, n, events.OrderPaid, 2)
		deliverAt(t, n, asked.wait-time.Millisecond)
		require.Len(t, r.got(), 1, asked)
		deliverAt(t, n, asked.wait)
		require.GreaterOrEqual(t, len(r.log(webhook.Succeeded)), 2, asked)
		deliverAt(t, n, time.Hour)
		require.Len(t, r.log(webhook.Succeeded), 3, asked)
	}
}

func TestBothSecretsSignForADay(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n, events.OrderPaid)
		old := r.Secret
		n.Peer().Do(n.IDs("POST /webhooks/{1}/rotate")).Is(http.StatusOK) // as if its reply were lost
		r.Secret = apptest.Read[webhook.Webhook](r.do("POST", "/rotate")).Secret
		require.NotEqual(t, old, r.Secret)
		require.NotContains(t, r.do("GET", "").Body.String(), "whsec_")

		verifier, err := webhooks.NewWebhook(old)
		require.NoError(t, err)
		for i, at := range []time.Duration{24*time.Hour - time.Millisecond, 24 * time.Hour} {
			emit(t, n, events.OrderPaid, 1)
			deliverAt(t, n, at)
			require.Len(t, r.got(), i+1)
			require.Equal(t, i == 0, verifier.Verify([]byte(r.bodies[i]), r.header) == nil, at)
		}

		for range 5 {
			r.do("POST", "/rotate").Is(http.StatusOK)
		}
		r.do("POST", "/rotate").Refused(http.StatusConflict, "too_many_secrets")
	})
}
