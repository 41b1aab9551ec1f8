package webhook_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

const (
	failing   = events.WebhookFailing
	recovered = events.WebhookRecovered
)

// changes returns the events about webhooks.
func changes(n *apptest.Node) []events.Event { return n.Events("type=%s&type=%s", failing, recovered) }

// during dispatches and delivers at each step from one time to another.
func during(t *testing.T, n *apptest.Node, from, to, step time.Duration) {
	for d := from; d <= to; d += step {
		deliverAt(t, n, d)
	}
}

func TestChatsHearOnceOfAMinuteOfFailuresAndOfTheRecovery(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		nodes := []*apptest.Node{n, n.Peer(), n.Peer()}
		r, watcher := listen(t, n), listen(t, n, failing, recovered)
		english, chinese := newBot(t, n, "slack", ""), newBot(t, n, "wecom", `, "language": "zh"`)
		r.status.Store(http.StatusServiceUnavailable)
		emit(t, n, events.OrderConfirmed, 1)
		during(t, n, 0, 59*time.Second, 59*time.Second)
		require.Empty(t, changes(n))

		deliverOnAll(t, time.Minute, nodes...)
		during(t, n, time.Hour, 3*time.Hour, time.Hour)
		require.Equal(t, []events.Type{failing}, apptest.Types(changes(n)))
		host := strings.TrimPrefix(r.URL, "http://")
		require.Equal(t, apptest.T(time.Minute), changes(n)[0].OccurredAt)
		require.Equal(t, events.Webhook{ID: r.ID, Host: host, Format: "standard", Error: "HTTP 503", FailingSince: apptest.T(0)}, changes(n)[0].Webhook())
		require.Contains(t, n.Peer().Do("GET //metrics").Body.String(), "\npintuan_webhooks_failing 1\n")

		r.status.Store(http.StatusNoContent)
		emit(t, n, events.OrderConfirmed, 5)
		deliverOnAll(t, 4*time.Hour, nodes...)
		deliverOnAll(t, 4*time.Hour+time.Second, nodes...)
		require.Equal(t, []events.Type{failing, recovered}, apptest.Types(changes(n)))
		require.Equal(t, ids(changes(n)), watcher.got())
		require.Len(t, r.log(""), 6, "it is not told of itself")
		require.Contains(t, n.Do("GET //metrics").Body.String(), "\npintuan_webhooks_failing 0\n")

		name, link := "“#1 "+strings.ReplaceAll(host, ".", "․")+"”", "\nhttps://pintuan.example/webhooks/1"
		texts, _ := english.heard()
		require.Equal(t, []string{
			"[pintuan]\nThe webhook " + name + " has failed for a minute, so its events wait. Look at its receiver. The error: HTTP 503" + link,
			"[pintuan]\nThe webhook " + name + " works again, and is being sent the events that waited." + link,
		}, texts)
		texts, _ = chinese.heard()
		require.Equal(t, []string{
			"[pintuan]\nWebhook " + name + " 已持续失败一分钟，事件正在积压，请检查其接收方。错误：HTTP 503" + link,
			"[pintuan]\nWebhook " + name + " 已恢复正常，正在补发积压的事件。" + link,
		}, texts)
	})
}

func TestAShortOutageAndAFailedTestAreNoNews(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	r := listen(t, n)
	r.status.Store(http.StatusServiceUnavailable)
	emit(t, n, events.OrderConfirmed, 1)
	deliverAt(t, n, 0)
	r.status.Store(http.StatusNoContent)
	during(t, n, 59*time.Second, 5*time.Minute, time.Minute)

	gone := httptest.NewServer(http.NotFoundHandler())
	defer gone.Close()
	r.do("PATCH", "", webhook.Fields{URL: &gone.URL}).Is(http.StatusOK)
	r.do("POST", "/test").Is(http.StatusOK)
	during(t, n, 10*time.Minute, 15*time.Minute, time.Minute)
	require.Len(t, r.log(webhook.Failed), 1)
	require.Empty(t, changes(n))
}

func TestAChatHearsOfAWebhookThatA410HasDisabled(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	r, b := listen(t, n), newBot(t, n, "slack", "")
	r.status.Store(http.StatusGone)
	emit(t, n, events.OrderConfirmed, 1)
	during(t, n, 0, 3*time.Minute, time.Minute)
	texts, _ := b.heard()
	require.Len(t, texts, 1)
	require.Contains(t, texts[0], "is disabled, so its events wait. Mend its receiver, and enable it. The error: HTTP 410")

	r.status.Store(http.StatusNoContent)
	r.do("PATCH", "", `{"disabled": false}`).Is(http.StatusOK)
	deliverAt(t, n, time.Hour)
	require.Equal(t, []events.Type{failing, recovered}, apptest.Types(changes(n)))
}

func TestAChatThatFailsIsNewsToTheOtherChatsOnly(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	down, other := newBot(t, n, "slack", ""), newBot(t, n, "slack", "")
	down.status.Store(http.StatusInternalServerError)
	emit(t, n, events.RefundFailed, 1)
	during(t, n, 0, 2*time.Minute, time.Minute)
	down.status.Store(0)
	during(t, n, 3*time.Minute, 6*time.Minute, time.Minute)
	texts, _ := down.heard()
	require.Len(t, texts, 1)
	texts, _ = other.heard()
	require.Len(t, texts, 3)
	require.NotContains(t, strings.Join(texts, ""), "bot-token")
}

func TestNoEventNoTaskAndNoChatShowsASecretOfAURL(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		http.Error(w, call.RequestURI+" "+call.Header.Get("Authorization"), http.StatusNotFound)
	}))
	defer echo.Close()
	r, b := listen(t, n), newBot(t, n, "slack", "")
	r.do("PATCH", "", webhook.Fields{URL: new(strings.Replace(echo.URL, "//", "//shop:hush@", 1) + "/hush?token=hush")}).Is(http.StatusOK)
	emit(t, n, events.OrderConfirmed, 1)
	during(t, n, 0, 2*time.Minute, time.Minute)
	giveUp(t, n, r)
	deliverAt(t, n, 100*time.Hour)

	texts, _ := b.heard()
	require.Len(t, texts, 2, "one of the failing, and one of the dead task")
	for _, shown := range append(texts, n.Do("GET /events").Body.String(), n.Do("GET /tasks").Body.String()) {
		require.Contains(t, shown, "HTTP 404")
		require.NotRegexp(t, "hush|"+base64.StdEncoding.EncodeToString([]byte("shop:hush")), shown)
	}
	require.Contains(t, r.log("")[0].Error, "/hush", "an admin, who may see the URL, sees the whole reply")
}

// backlog fails some deliveries for a minute, mends the receiver, and returns the time. Their retries are over ten seconds later.
func backlog(t *testing.T, n *apptest.Node, r *receiver, what events.Type, count int) time.Duration {
	r.status.Store(http.StatusServiceUnavailable)
	emit(t, n, what, count)
	deliverAt(t, n, 0)
	require.NoError(t, n.DB.Exec("UPDATE trigger_tasks SET failures = 7, due_at = ? WHERE id > 0 AND live = 1", apptest.T(75*time.Second)).Error)
	deliverAt(t, n, 61*time.Second)
	require.Len(t, r.got(), count)
	r.status.Store(http.StatusNoContent)
	return 61 * time.Second
}

func TestTheFirstSuccessSendsTheBacklog(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const waiting = 260 // which is more than one transaction takes
	n := apptest.New(t, testenv.AnyStore(t))
	r := listen(t, n)
	now := backlog(t, n, r, events.OrderConfirmed, waiting)
	r.do("POST", "/test").Is(http.StatusOK)
	n.At(now)
	deliverAt(t, n.Peer(), now)
	require.Equal(t, waiting+1, len(r.log(webhook.Succeeded)))
	require.Equal(t, 2*waiting+1, r.calls())
	n.Sound()
}

func TestACallThatFailsAfterTheOutageHasEndedGoesWithTheBacklog(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r, peer := listen(t, n), n.Peer()
		backlog(t, n, r, events.OrderConfirmed, 1)
		arrived, release := make(chan struct{}), make(chan struct{})
		slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			close(arrived)
			<-release
			w.WriteHeader(http.StatusGatewayTimeout)
		}))
		defer slow.Close()
		r.do("PATCH", "", webhook.Fields{URL: &slow.URL}).Is(http.StatusOK)
		var attempt sync.WaitGroup
		attempt.Go(func() { n.At(2 * time.Minute) })
		testenv.Receive(t, arrived)

		r.do("PATCH", "", webhook.Fields{URL: &r.URL}).Is(http.StatusOK)
		emit(t, n, events.OrderConfirmed, 1)
		deliverAt(t, peer, 2*time.Minute)
		close(release)
		attempt.Wait()
		deliverAt(t, n, 2*time.Minute+time.Second)
		require.Len(t, r.log(webhook.Succeeded), 2)
	})
}

func TestAnEventThatIsAlwaysRefusedKeepsItsAttemptsAndRaisesNoSecondAlarm(t *testing.T) {
	testenv.Slow(t)
	for _, others := range []events.Type{events.RefundRequested, events.OrderConfirmed} {
		t.Run(string(others), func(t *testing.T) {
			t.Parallel()
			n := apptest.New(t, testenv.AnyStore(t))
			r := listen(t, n)
			now := backlog(t, n, r, events.RefundRequested, 1)
			r.refusedTo.Store(r.got()[0])
			for range 6 {
				emit(t, n, others, 1)
				deliverAt(t, n, now)
			}
			require.LessOrEqual(t, r.log(webhook.Retrying)[0].Attempts, 4)

			for range 4 { // a quiet night
				during(t, n, now, now+4*time.Minute, 2*time.Minute)
				now += time.Hour
				emit(t, n, others, 1)
			}
			exhaust(n, r)
			require.Greater(t, r.log(webhook.Failed)[0].AttemptedAt, apptest.T(36*time.Hour))
			deliverAt(t, n, 100*time.Hour)
			require.Equal(t, []events.Type{failing, recovered}, apptest.Types(changes(n)))
		})
	}
}

func TestABacklogThatFailsAgainIsNewsButOneRefusedEventOfItIsNot(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for refused, want := range map[int][]events.Type{1: {failing, recovered}, 5: {failing, recovered, failing}} {
		n := apptest.New(t, testenv.SQLite(t))
		r := listen(t, n)
		now := backlog(t, n, r, events.OrderConfirmed, refused)
		r.refusedTo.Store(r.got()[refused-1])
		emit(t, n, events.OrderConfirmed, 1)
		during(t, n, now, now+10*time.Minute, time.Minute)
		assert.Equal(t, want, apptest.Types(changes(n)), refused)
	}
}

// cannotShip places and confirms an order every 30 s, while a receiver refuses only the confirmations. It returns the time of the last.
func cannotShip(t *testing.T, n *apptest.Node, r *receiver) time.Duration {
	const end = 90 * time.Second
	r.refused.Store(events.OrderConfirmed)
	for d := time.Duration(0); d <= end; d += 30 * time.Second {
		for _, what := range []events.Type{events.OrderConfirmed, events.OrderPlaced} {
			emit(t, n, what, 1)
			deliverAt(t, n, d)
		}
	}
	return end
}

func TestATypeThatFailsAmongSuccessesIsNewsOnceUntilItSucceeds(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	r := listen(t, n)
	now := cannotShip(t, n, r)
	r.do("POST", "/test").Is(http.StatusOK)
	during(t, n, now, now+2*time.Minute, time.Minute)
	require.Equal(t, []events.Type{failing}, apptest.Types(changes(n)))
	require.Equal(t, apptest.T(time.Minute), changes(n)[0].OccurredAt)
	require.Equal(t, "order.confirmed: HTTP 422", changes(n)[0].Webhook().Error)
	require.Contains(t, n.Do("GET //metrics").Body.String(), "\npintuan_webhooks_failing 1\n")

	r.refused.Store(events.Type("none"))
	emit(t, n, events.OrderConfirmed, 1)
	during(t, n, now+2*time.Minute, now+4*time.Minute, time.Minute)
	require.Equal(t, []events.Type{failing, recovered}, apptest.Types(changes(n)))
	require.Equal(t, apptest.T(0), changes(n)[1].Webhook().FailingSince)
}

func TestTheFirstSuccessOfATypeSendsItsBacklogWhateverOtherTypesHaveDone(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	r := listen(t, n)
	now := cannotShip(t, n, r)
	for range 4 { // short outages, each of which ends with a success of another type
		for _, status := range []int64{http.StatusServiceUnavailable, http.StatusNoContent} {
			r.status.Store(status)
			emit(t, n, events.OrderPlaced, 1)
			deliverAt(t, n, now)
		}
	}
	r.refused.Store(events.Type("none"))
	emit(t, n, events.OrderConfirmed, 1)
	deliverAt(t, n, now)
	require.Zero(t, len(r.log(webhook.Retrying)))
	n.Sound()
}

func TestASuccessfulTestAlwaysSendsTheBacklog(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		now := backlog(t, n, r, events.OrderConfirmed, 2)
		r.refusedTo.Store(r.got()[1])
		for range 4 {
			emit(t, n, events.OrderConfirmed, 1)
			r.do("POST", "/test").Is(http.StatusOK)
			deliverAt(t, n, now)
		}
		r.refusedTo.Store(0)
		r.do("POST", "/test").Is(http.StatusOK)
		deliverAt(t, n, now)
		require.Zero(t, len(r.log(webhook.Retrying)))
	})
}

func TestAnOutageOfManyTypesIsNewsOnceAndAnySuccessEndsIt(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		r := listen(t, n)
		r.status.Store(http.StatusServiceUnavailable)
		emit(t, n, events.OrderPaid, 1)
		for i, what := range []events.Type{events.OrderConfirmed, events.RefundRequested, events.RefundFailed} {
			emit(t, n, what, 1)
			deliverAt(t, n, time.Duration(i)*time.Minute)
		}
		deliverAt(t, n, 3*time.Minute)
		r.status.Store(http.StatusNoContent)
		emit(t, n, events.OrderPlaced, 1)
		deliverAt(t, n, 3*time.Minute)
		require.Empty(t, r.log(webhook.Retrying))
		require.Equal(t, []events.Type{failing, recovered}, apptest.Types(changes(n)))
		require.Equal(t, apptest.T(0), changes(n)[1].Webhook().FailingSince)
	})
}

func TestOneFailingTypeDoesNotHideAnOutageOfAll(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	r := listen(t, n)
	now := cannotShip(t, n, r)
	r.status.Store(http.StatusServiceUnavailable)
	emit(t, n, events.OrderPlaced, 1)
	during(t, n, now, now+3*time.Minute, time.Minute)
	require.Equal(t, []events.Type{failing, failing}, apptest.Types(changes(n)))
	require.Equal(t, "HTTP 503", changes(n)[1].Webhook().Error)
}

func TestAReceiverThatRefusesNewsOfWebhooksMakesNoMore(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	down, strict := listen(t, n), listen(t, n)
	strict.refused.Store(failing)
	down.status.Store(http.StatusServiceUnavailable)
	emit(t, n, events.OrderConfirmed, 1)
	during(t, n, 0, 10*time.Minute, time.Minute)
	require.Len(t, strict.log(webhook.Retrying), 1)
	require.Len(t, changes(n), 1)
}
