package webhook_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

const botSecret = "SEC-of-the-bot"

// bot is a chat's webhook, and a server that behaves as the chat's docs say. It notes the time of each call by the node's clock.
type bot struct {
	receiver
	calls []time.Time
	texts []string
}

type botBody struct {
	Msgtype, Timestamp, Sign string
	MsgType                  string `json:"msg_type"`
	Text                     json.RawMessage
	Content                  struct{ Text string }
}

func newBot(t *testing.T, n *apptest.Node, format, more string) *bot {
	b := &bot{receiver: receiver{admin: n.Client}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		var body botBody
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		assert.Equal(t, "bot-token", r.URL.Query().Get("key"))
		b.calls = append(b.calls, n.Engine.Now())
		if status := int(b.status.Load()); status != 0 {
			w.Header().Set("Retry-After", "30")
			http.Error(w, "Cannot POST "+r.RequestURI, status)
			return
		}
		fmt.Fprint(w, b.take(t, format, r, body))
	}))
	t.Cleanup(server.Close)
	b.Webhook = apptest.Read[webhook.Webhook](n.Do("POST /webhooks", fmt.Sprintf(`{"url": "%s/send?key=bot-token", "format": %q%s}`, server.URL, format, more)))
	return b
}

func (b *bot) take(t *testing.T, format string, r *http.Request, body botBody) (reply string) {
	mac := func(key, message string) string {
		h := hmac.New(sha256.New, []byte(key))
		h.Write([]byte(message))
		return base64.StdEncoding.EncodeToString(h.Sum(nil))
	}
	fresh := func(timestamp string, unit time.Duration) bool {
		n, _ := strconv.ParseInt(timestamp, 10, 64)
		return time.Since(time.Unix(0, n*int64(unit))).Abs() < time.Hour
	}
	var text struct{ Content string }
	switch timestamp := r.URL.Query().Get("timestamp"); format {
	case "slack":
		assert.NoError(t, json.Unmarshal(body.Text, &text.Content))
		reply = "ok"
	case "feishu":
		if !fresh(body.Timestamp, time.Second) || body.Sign != mac(body.Timestamp+"\n"+botSecret, "") {
			return `{"code":19021,"msg":"sign match fail"}`
		}
		assert.Equal(t, "text", body.MsgType)
		text.Content, reply = body.Content.Text, `{"code":0,"msg":"success"}`
	default:
		if format == "dingtalk" && (!fresh(timestamp, time.Millisecond) || r.URL.Query().Get("sign") != mac(botSecret, timestamp+"\n"+botSecret)) {
			return `{"errcode":310000,"errmsg":"sign not match"}`
		}
		assert.Equal(t, "text", body.Msgtype)
		assert.NoError(t, json.Unmarshal(body.Text, &text))
		reply = `{"errcode":0,"errmsg":"ok"}`
	}
	assert.LessOrEqual(t, len(text.Content), 2048)
	b.texts = append(b.texts, text.Content)
	return reply
}

func (b *bot) heard() ([]string, []time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.texts), slices.Clone(b.calls)
}

// deliverOnAll is deliverAt on several nodes at once.
func deliverOnAll(t *testing.T, d time.Duration, nodes ...*apptest.Node) {
	var wg sync.WaitGroup
	for _, n := range nodes {
		wg.Go(func() { deliverAt(t, n, d) })
	}
	wg.Wait()
}

func TestEachBotTakesItsTestAndAWrongSecretShowsInTheLog(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	for format, signs := range map[string]bool{"dingtalk": true, "wecom": false, "feishu": true, "slack": false} {
		b := newBot(t, n, format, `, "language": "zh"`)
		edit := b.do("PATCH", "", fmt.Sprintf(`{"secret": %q, "url": %q}`, botSecret, b.URL))
		require.Equal(t, signs, edit.OK(), format)
		for range 2 {
			b.do("POST", "/test").Is(http.StatusOK)
		}
		deliverAt(t, n, n.Engine.Now().Sub(apptest.Epoch))
		texts, _ := b.heard()
		require.Equal(t, []string{"[pintuan]\n这是一条测试消息，告警将发送到这里。\nhttps://pintuan.example/webhooks"}, texts, format)
		if signs {
			b.do("PATCH", "", `{"secret": "mistyped"}`).Is(http.StatusOK)
			b.do("POST", "/test").Is(http.StatusOK)
			deliverAt(t, n, n.Engine.Now().Sub(apptest.Epoch)+time.Minute)
			require.Contains(t, b.log(webhook.Failed)[0].Error, "sign", format)
		}
		for _, reply := range []apptest.Reply{edit, b.do("GET", ""), b.do("GET", "/deliveries"), n.Do("GET /webhooks"), n.Do("GET /tasks")} {
			require.NotRegexp(t, "bot-token|mistyped|"+botSecret, reply.Body.String())
		}
	}
	require.Empty(t, n.Events(""))
}

func TestAStandardWebhookTakesATestButNothingOfAChats(t *testing.T) {
	t.Parallel()
	n, bodies := apptest.New(t, testenv.SQLite(t)), make(chan struct{ Type string }, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Type string }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		bodies <- body
	}))
	defer server.Close()
	n.Do("POST /webhooks", webhook.Fields{URL: &server.URL}).Is(http.StatusCreated)
	n.Do("POST /webhooks/1/test").Is(http.StatusOK)
	deliverAt(t, n, 0)
	require.Equal(t, "webhook.test", testenv.Receive(t, bodies).Type)
	for field, body := range map[string]string{"format": `{"format": "slack"}`, "language": `{"language": "zh"}`, "secret": `{"secret": "s"}`} {
		require.Equal(t, field, n.Do("PATCH /webhooks/1", body).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
	}
}

func TestAChatIsToldOfTroubleOnlyInSentencesThatStayText(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		b := newBot(t, n, "slack", "")
		create := func(name string, from, to time.Duration) promotion.Promotion {
			f := apptest.Campaign(apptest.T(from), apptest.T(to))
			f.Name = &name
			return n.Create(f)
		}
		punctual := create("punctual", time.Second, time.Hour)
		create("<!channel> @all\n[pay](https://evil.example)", time.Minute, time.Minute+time.Second)
		create("tea & cups", time.Minute, time.Hour)
		deliverAt(t, n, 6*time.Second)
		order := n.Buy(punctual, 0)
		n.Cancel(order).Is(http.StatusOK)
		n.Do("POST /refunds/1/result", `{"attempt": 1, "succeeded": false, "detail": "card closed"}`).Is(http.StatusOK)
		n.Do("PUT /executors/x", `{"max_attempts": 1}`).Is(http.StatusCreated)
		n.Do("PUT /schedules/night%20run", `{"executor": "x", "manual": true}`).Is(http.StatusCreated)
		n.Do("POST /schedules/night%20run/run").Is(http.StatusOK)
		n.At(6 * time.Second)
		n.At(72 * time.Second)
		deliverAt(t, n, 72*time.Second)

		texts, _ := b.heard()
		require.Equal(t, []string{n.IDs(`[pintuan]
The refund of order “` + order.OrderNo + `” has failed, so its buyer is still owed the money. Retry it. The error: card closed
https://pintuan.example/order?no=` + order.OrderNo + `
The schedule “night run” has begun to fail. Look at its executor. The error: the executor has no live instance
https://pintuan.example/schedule?name=night+run
A run of the schedule “night run” has failed for good. Mend its cause, and retry it. The error: the executor has no live instance
https://pintuan.example/schedule?name=night+run
The campaign “‹!channel› ＠all ［pay］(https∶//evil․example)” never opened, as its whole window passed first. Tell its merchant, or make it anew.
https://pintuan.example/campaigns/{2}
The campaign “tea &amp; cups” opened late. Look at the service's health. The longest delay: 12s.
https://pintuan.example/campaigns/{3}`)}, texts)

		require.JSONEq(t, `{"events": 5}`, b.do("GET", "/replay?since=2040-01-01T00:00:00Z").Body.String())
		b.replay(apptest.T(0))
		deliverAt(t, n, 2*time.Minute)
		again, _ := b.heard()
		require.Equal(t, append(texts, texts...), again)
	})
}

func TestACampaignThatPeopleHaveHeldBackIsNotLate(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	b := newBot(t, n, "wecom", "")
	sale := n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(time.Minute), apptest.T(time.Hour))).PlatformSale
	n.Create(apptest.Enrolment(sale))
	f := apptest.Enrolment(sale)
	f.MerchantID = nil
	pending := n.As("merchant", "m-2").Create(f)
	n.Do(fmt.Sprintf("POST /platform-sales/%d/pause", sale.ID)).Is(http.StatusOK)
	n.At(0)
	n.At(5 * time.Minute)
	n.Do(fmt.Sprintf("POST /platform-sales/%d/resume", sale.ID)).Is(http.StatusOK)
	n.At(5 * time.Minute)
	n.Jump(10 * time.Minute)
	n.Approve(n.Promotion(pending.ID)).Is(http.StatusOK)
	n.At(10 * time.Minute)
	deliverAt(t, n, 10*time.Minute)
	require.Len(t, n.Events("type=promotion.opened"), 2)
	texts, _ := b.heard()
	require.Empty(t, texts)
}

func TestAChatThatAsksForOtherEventsGetsThose(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	b := newBot(t, n, "wecom", `, "events": ["order.paid"], "language": "zh"`)
	p := n.Create(apptest.FlashSale(apptest.T(0), apptest.T(time.Hour)))
	var paid []orders.Order
	for range 5 {
		paid = append(paid, n.Buy(p, 0))
	}
	deliverAt(t, n, 0)
	texts, _ := b.heard()
	want := fmt.Sprintf("[pintuan]\norder.paid 共 5 次：“%s”、“%s”、“%s”、…。\nhttps://pintuan.example/campaigns", paid[0].OrderNo, paid[1].OrderNo, paid[2].OrderNo)
	require.Equal(t, []string{want}, texts)
}

func TestAThousandFailuresAreAFewMessagesWithinTheRateOnAnyNumberOfNodes(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		b, peer := newBot(t, n, "wecom", ""), n.Peer()
		for d := time.Duration(0); d < 25*time.Second; d += 5 * time.Second {
			emit(t, n, "task.dead", 100)
			deliverOnAll(t, d, n, peer)
			emit(t, n, "task.dead", 100)
			b.do("POST", "/test").Is(http.StatusOK)
			deliverOnAll(t, d+time.Second, n, peer) // too soon for the bot
			deliverOnAll(t, d+4*time.Second, n, peer)
		}
		for _, second := range []time.Duration{30, 40, 50} {
			deliverOnAll(t, second*time.Second, n, peer)
		}

		texts, calls := b.heard()
		alerts, counted := slices.DeleteFunc(texts, func(text string) bool { return strings.Contains(text, "a test") }), 0
		for _, text := range alerts {
			var count int
			_, err := fmt.Sscanf(text, "[pintuan]\n%d tasks", &count)
			require.NoError(t, err, text)
			counted += count
		}
		require.Equal(t, 1000, counted)
		require.Len(t, alerts, 3)
		for i := 1; i < len(calls); i++ {
			require.GreaterOrEqual(t, calls[i].Sub(calls[i-1]), 3*time.Second)
		}
	})
}

func TestTwoNodesDoNotCallAChatAtOnce(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		b, peer := newBot(t, n, "slack", ""), n.Peer()
		emit(t, n, "refund.failed", 1)
		dispatch(t, n)
		dispatch(t, peer)
		b.do("POST", "/test").Is(http.StatusOK)
		tasks, err := n.Engine.List(n.DB.DB, trigger.Filter{Executor: "webhook:1"})
		require.NoError(t, err)
		deliver := func(n *apptest.Node, task trigger.Task) {
			require.NoError(t, n.Engine.Deliver(t.Context(), trigger.Wakeup{ID: task.ID, Executor: task.Executor, Key: task.Key}))
		}
		overtake := sync.OnceFunc(func() { deliver(peer, tasks[1]) })
		require.NoError(t, n.DB.Callback().Query().Register("overtake", func(db *gorm.DB) {
			if db.Statement.Table == "webhooks" { // This node has just read that the chat may be called.
				overtake()
			}
		}))
		deliver(n, tasks[0])
		texts, _ := b.heard()
		require.Len(t, texts, 1)
		require.Contains(t, texts[0], "a test")
	})
}

func TestAChatThatIsAwayIsWaitedForAndItsSilenceIsNoNewsToChats(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	b := newBot(t, n, "slack", "")
	b.status.Store(http.StatusTooManyRequests)
	emit(t, n, "refund.failed", 1)
	for _, second := range []time.Duration{0, 2, 29, 30} {
		deliverAt(t, n, second*time.Second)
	}
	_, calls := b.heard()
	require.Equal(t, []time.Time{apptest.Epoch, apptest.Epoch.Add(30 * time.Second)}, calls)

	for minutes := range time.Duration(20) {
		deliverAt(t, n, 3*(minutes+1)*time.Minute)
	}
	require.Len(t, b.log(""), 1)
	require.Equal(t, "HTTP 429 Cannot POST /send?key=...", b.log(webhook.Failed)[0].Error)
	b.status.Store(0)
	b.do("POST", fmt.Sprintf("/deliveries/%d/resend", b.log("")[0].ID)).Is(http.StatusOK)
	deliverAt(t, n, 2*time.Hour)
	texts, _ := b.heard()
	require.Equal(t, []string{b.log("")[0].Message}, texts)
}

func TestAChatIsToldOfHoldsByDefault(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	b := newBot(t, n, "slack", "")
	emit(t, n, "deadline_hold.started", 1)
	emit(t, n, "deadline_hold.ended", 1)
	deliverAt(t, n, 0)
	texts, _ := b.heard()
	require.Regexp(t, "(?s)has held the deadlines.*has ended", texts)
}
