package console_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

const secretPattern = `class="secret">(.*?)<`

func TestAKeyIsShownOnceAndWorksUntilRevoked(t *testing.T) {
	s := oneSite(t)
	admin := s.signedIn(auth.Admin)
	require.Equal(t, "Is required", admin.post("/keys", url.Values{"name": {"erp"}, "role": {"merchant"}}).errorAt("merchant_id"))
	key := admin.next(admin.post("/keys", url.Values{"name": {"erp"}, "role": {"shop"}})).find(secretPattern)
	require.NotContains(t, admin.get("/keys").says(fmt.Sprintf("erp #1 · SHA-256 %.4x", sha256.Sum256([]byte(key)))).text(), key)
	s.WithKey(key).Do("GET /promotions").Is(http.StatusOK)
	admin.post("/keys/1/revoke", nil).is(http.StatusSeeOther)
	s.WithKey(key).Do("GET /promotions").Is(http.StatusUnauthorized)
}

func TestAnAdminMakesAndResetsUsersButCannotRemoveThemselves(t *testing.T) {
	s := oneSite(t)
	admin := s.signedIn(auth.Admin)
	form := url.Values{"name": {"night-shift"}, "role": {"ops"}, "user": {"night-shift"}}
	ops := s.signIn("night-shift", admin.next(admin.post("/users", form)).find(secretPattern))
	ops.get("/health").is(http.StatusOK)
	require.NotEmpty(t, admin.next(admin.post("/users/reset", form)).find(secretPattern))
	ops.get("/health").is(http.StatusSeeOther)
	admin.post("/users/remove", url.Values{"user": {"admin"}}).says("You cannot remove yourself")
}

func TestAWebhookIsMadeEditedReplayedAndDeleted(t *testing.T) {
	s := oneSite(t)
	admin, address := s.signedIn(auth.Admin), s.receiver()
	s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(day)))
	s.At(time.Hour)
	require.Contains(t, admin.post("/webhooks", url.Values{"url": {"shop"}}).errorAt("url"), "http or https")
	require.Contains(t, admin.next(admin.post("/webhooks", url.Values{"url": {address}})).find(secretPattern), "whsec_")
	admin.submit("/webhooks/1", "/webhooks/1", "events", "promotion.opened").is(http.StatusSeeOther)
	require.Equal(t, []events.Type{events.PromotionOpened}, apptest.Read[webhook.Webhook](s.Do("GET /webhooks/1")).Events)
	admin.post("/webhooks", url.Values{"url": {address}, "concurrency": {"many"}}).errorAt("concurrency")
	for _, typed := range []string{"many", "1001"} {
		admin.submit("/webhooks/1", "/webhooks/1", "concurrency", typed).errorAt("concurrency")
	}
	for typed, want := range map[string]int64{"40": 40, "": 0} {
		admin.submit("/webhooks/1", "/webhooks/1", "concurrency", typed).is(http.StatusSeeOther)
		require.Equal(t, want, apptest.Read[webhook.Webhook](s.Do("GET /webhooks/1")).Concurrency)
	}

	require.Contains(t, admin.post("/webhooks/1/replay", url.Values{"since": {"2041-11-11 00:00"}}).errorAt("since"), "nothing would be sent")
	replay := url.Values{"since": {"2040-11-11 00:00"}}
	replay.Set("confirm", admin.post("/webhooks/1/replay", replay).says("Send 1 event again?").find(`name="confirm" value="(.*?)"`))
	require.False(t, apptest.Read[webhook.Webhook](s.Do("GET /webhooks/1")).Replaying)
	admin.post("/webhooks/1/replay", replay).is(http.StatusSeeOther)
	require.NoError(t, s.Webhooks.Dispatch(t.Context()))
	s.At(time.Hour)
	admin.get("/webhooks/1").says("promotion.opened #2 Delivered")
	admin.post("/webhooks/1/delete", nil).is(http.StatusSeeOther)
	admin.get("/webhooks/1").is(http.StatusNotFound)
}

func TestAScheduleIsPausedResumedAndRunByHand(t *testing.T) {
	s := oneSite(t)
	require.NoError(t, s.Prepare(t.Context()))
	ops := s.signedIn(auth.Ops)
	act := func(action string) reply {
		next := ops.post("/schedule?name=prune", url.Values{"action": {action}}).is(http.StatusSeeOther).Header().Get("Location")
		s.At(0)
		return ops.get(next)
	}
	act("pause").says("Next firings –", "Resume")
	act("resume").says("Next firings 2040-11-11 00:05")
	act("run").says("by ops Succeeded")
}

func TestTasksAreListedByTimeAndLatenessIsPlotted(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		for _, hour := range []time.Duration{5, 1, 3, 2, 4} {
			s.Create(apptest.Campaign(apptest.T(hour*time.Hour), apptest.T(day+hour*time.Hour)))
		}
		s.At(time.Hour + 40*time.Millisecond)
		s.At(2*time.Hour + 900*time.Millisecond)
		s.Jump(3*time.Hour + time.Minute)
		ops := s.signedIn(auth.Ops)
		require.Regexp(t, s.IDs(`open See campaign {5} .*open See campaign {1} .*close See campaign {2} .*close See campaign {4} `), ops.get("/tasks").text())
		require.Regexp(t, s.IDs(`campaign {4} .* 900 ms late .*campaign {2} .* 40 ms late`), ops.get("/tasks?view=done").text())
		ops.get("/tasks?view=overdue").says(s.IDs("See campaign {3}"), "1 min late")
		ops.get("/health").says("Overdue 1", "Latest tasks 2", "Worst 900 ms")
	})
}

func TestThePlotCountsEachOrderInItsStep(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		tea := s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
		for _, at := range []time.Duration{0, 15*time.Minute - time.Millisecond, 15 * time.Minute, 10 * time.Hour} {
			s.At(at)
			s.Place(apptest.Checkout(tea, 0))
		}
		s.signedIn(auth.Ops).get("/campaigns/1").
			says("Orders placed per 15 min", "2040-11-11 00:00 · 2 2040-11-11 00:15 · 1 2040-11-11 10:00 · 1 00:00 03:00 06:00 09:00")
	})
}

func TestAWebhooksPageSaysThatItIsFailing(t *testing.T) {
	s := oneSite(t)
	admin := s.signedIn(auth.Admin)
	admin.post("/webhooks", url.Values{"url": {s.receiver() + "/broken"}}).is(http.StatusSeeOther)
	require.NotContains(t, admin.get("/webhooks/1").text(), "It is failing")
	s.teas()
	require.NoError(t, s.Publish(t.Context()))
	require.NoError(t, s.Webhooks.Dispatch(t.Context()))
	s.At(0)
	require.Contains(t, admin.get("/webhooks/1").find(`id="failing">(.*?)</p>`), "the warehouse is closed")
}

func TestHealthNamesTheSettingsByWhichACommitCanBeLost(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) { // The tests' MySQL does not wait for its disk.
		page := s.signedIn(auth.Viewer).get("/health").is(http.StatusOK).text()
		require.Equal(t, s.DB.Name() == "mysql", strings.Contains(page, "not durable"))
		require.Equal(t, s.DB.Name() == "mysql", strings.Contains(page, "innodb_flush_log_at_trx_commit = 2"))
	})
}
