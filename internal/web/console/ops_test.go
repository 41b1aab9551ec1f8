package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestAnExecutorAScheduleAndATaskAreMadeEditedAndDeleted(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		admin, ops, address := s.signedIn(auth.Admin), s.signedIn(auth.Ops), s.receiver()
		const executorForm, scheduleForm, taskForm = "/executor/edit", "/schedule/edit", "/task/edit"

		require.Contains(t, admin.next(admin.submit(executorForm, executorForm, "name", "mail", "urls", address+"\r\n")).find(secretPattern), "whsec_")
		require.Equal(t, "Is taken", admin.submit(executorForm, executorForm, "name", "mail").errorAt("name"))
		require.Equal(t, "Must be 1 or more", admin.submit(executorForm+"?name=mail", executorForm, "max_attempts", "0").errorAt("max_attempts"))
		admin.next(admin.submit(executorForm+"?name=mail", executorForm, "max_attempts", "3")).says("Saved.")
		require.Equal(t, remote.Settings{URLs: []string{address}, Protocol: remote.Standard, Completion: remote.ByReply, Routing: remote.RoundRobin, TimeoutSeconds: 30, MaxAttempts: 3, Concurrency: 16},
			apptest.Read[remote.Executor](s.Do("GET /executors/mail")).Settings)

		daily := []string{"name", "daily", "executor", "mail", "cron", "0 30 9 * * ?", "params", `{"to": 1}`}
		ops.submit(scheduleForm, scheduleForm, append(daily, "preview", "")...).says("Next firings 2040-11-11 09:30")
		require.Equal(t, "Must be JSON", ops.submit(scheduleForm, scheduleForm, append(daily, "params", "{")...).errorAt("params"))
		ops.next(ops.submit(scheduleForm, scheduleForm, daily...)).says("Saved.", "0 30 9 * * ?", `{"to": 1}`)
		require.Equal(t, "Is taken", ops.submit(scheduleForm, scheduleForm, daily...).errorAt("name"))
		ops.next(ops.submit(scheduleForm+"?name=daily", scheduleForm, "cron", "", "fixed_rate_seconds", "2")).says("Every 2 h")
		ops.get("/tasks").says("schedule.fire The schedule daily")

		ops.next(ops.submit(taskForm, taskForm, "executor", "mail", "key", "a/..", "run_at", "2040-11-12 10:00", "params", "[1]")).says("a/.. [1] 2040-11-12 10:00")
		ops.submit(taskForm+"?executor=mail&key=a/..", taskForm, "run_at", "2040-11-13 10:00", "params", "").is(http.StatusSeeOther)
		task := apptest.All[events.Task](s.Client, "/tasks?executor=mail")[0]
		require.Equal(t, "2040-11-13T10:00:00.000Z null", fmt.Sprintf("%s %s", task.RunAt, task.Params))

		ops.next(ops.post("/task/cancel?executor=mail&key=a/..", nil)).says("has been cancelled")
		require.Empty(t, apptest.All[events.Task](s.Client, "/tasks?executor=mail&state=SCHEDULED"))
		admin.post("/executor/delete", url.Values{"name": {"mail"}}).is(http.StatusUnprocessableEntity).says("daily")
		ops.next(ops.post("/schedule?name=daily", url.Values{"action": {"delete"}})).says("Deleted.", "No schedules here")
		admin.next(admin.post("/executor/delete", url.Values{"name": {"mail"}})).says("Deleted.")
		s.Do("GET /executors/mail").Is(http.StatusNotFound)
	})
}

func TestTwoEditsOfAScheduleAreMerged(t *testing.T) {
	s, action := oneSite(t), "/schedule/edit"
	s.Do("PUT /executors/mail", remote.Settings{}).Is(http.StatusCreated)
	s.Do("PUT /schedules/daily", `{"executor": "mail", "fixed_rate_seconds": 3600}`).Is(http.StatusCreated)
	v := s.signedIn(auth.Ops)
	mine := v.get(action+"?name=daily").form("overlap", "queue", "fixed_rate_seconds", "2")
	s.Do("PUT /schedules/daily", `{"executor": "mail", "fixed_rate_seconds": 60, "params": 7}`).Is(http.StatusOK)

	merged := v.post(action, mine).says("Not saved", "Fixed rate Yours: 2 hours Theirs: 1 minutes")
	v.post(action, merged.form("choice[0]", "mine")).is(http.StatusSeeOther)
	got := apptest.Read[schedule.Schedule](s.Do("GET /schedules/daily"))
	require.Equal(t, "7200 queue 7", fmt.Sprintf("%d %s %s", got.FixedRateSeconds, got.Overlap, got.Params))

	mine = v.get(action + "?name=daily").form()
	s.Do("DELETE /schedules/daily").Is(http.StatusNoContent)
	v.post(action, mine).says("it has gone meanwhile")
	s.Do("GET /schedules/daily").Is(http.StatusNotFound)
}

func TestASchedulesZoneStaysAsItWasTyped(t *testing.T) {
	s, action := oneSite(t), "/schedule/edit"
	s.Do("PUT /executors/mail", remote.Settings{}).Is(http.StatusCreated)
	v := s.signedIn(auth.Ops)
	refused := v.submit(action, action, "name", "daily", "executor", "mail", "time_zone", "Asia/Tokyo")
	require.Contains(t, refused.errorAt("cron"), "Must be filled in")
	v.post(action, refused.form("cron", "0 9 * * *")).is(http.StatusSeeOther)

	mine := v.get(action+"?name=daily").form("cron", "0 10 * * *")
	s.Do("PUT /schedules/daily", `{"executor": "mail", "fixed_rate_seconds": 60}`).Is(http.StatusOK)
	v.next(v.post(action, v.post(action, mine).form("choice[0]", "mine", "fixed_rate_seconds", ""))).says("0 10 * * * Asia/Tokyo")
}

func TestATaskThatFiresDuringItsEditIsNotRunAgain(t *testing.T) {
	s, action := oneSite(t), "/task/edit"
	s.Do("PUT /executors/mail", remote.Settings{URLs: []string{s.receiver()}}).Is(http.StatusCreated)
	v := s.signedIn(auth.Ops)
	v.next(v.submit(action, action, "executor", "mail", "key", "k", "run_at", "2040-11-11 00:00")).says("Saved.", "mail k")
	mine := v.get(action + "?executor=mail&key=k").form()
	s.At(0)
	v.post(action, v.post(action, mine).form()).says("has fired meanwhile")
	require.Len(t, apptest.All[events.Task](s.Client, "/tasks?executor=mail"), 1)
}

var alertPattern = regexp.MustCompile(`class="alert" href="(.*?)"`)

func (v visitor) alerts() (paths []string) {
	for _, m := range alertPattern.FindAllStringSubmatch(v.get("/account").Body.String(), -1) {
		paths = append(paths, m[1])
	}
	return paths
}

func TestWhatFailsShowsInItsListAndInTheMenuUntilItIsDealtWith(t *testing.T) {
	testenv.Slow(t)
	eachSite(t, func(t *testing.T, s site) {
		admin, address := s.signedIn(auth.Admin), s.receiver()
		s.Do("POST /webhooks", fmt.Sprintf(`{"url": %q, "events": ["promotion.created"]}`, address+"/broken")).Is(http.StatusCreated)
		s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(2*time.Hour)))
		s.Create(apptest.Campaign(apptest.T(30*day), apptest.T(31*day)))
		assert.Empty(t, admin.alerts())
		s.Do("PUT /executors/mail", remote.Settings{URLs: []string{address + "/broken"}}).Is(http.StatusCreated)
		s.Do("PUT /schedules/daily", `{"executor": "mail", "fixed_rate_seconds": 60}`).Is(http.StatusCreated)
		dispatch := func() {
			require.NoError(t, s.Publish(t.Context()))
			require.NoError(t, s.Webhooks.Dispatch(t.Context()))
			require.NoError(t, s.Engine.RunDue(t.Context()))
		}
		s.Jump(3 * time.Hour)
		dispatch()
		admin.get("/schedules").says("Failing", "the warehouse is closed")
		admin.get("/webhooks").says("Failing", "the warehouse is closed")
		assert.Equal(t, []string{"/campaigns?state=missed", "/schedules", "/webhooks"}, admin.alerts())
		assert.Equal(t, "1", listed(admin, "/campaigns", "state=missed"))
		assert.Empty(t, s.signedIn(auth.Merchant, "m-2").alerts())

		s.Do("DELETE /schedules/daily").Is(http.StatusNoContent)
		for hours := range time.Duration(18) {
			s.At(3*time.Hour + (hours+1)*day)
		}
		admin = s.signIn("admin", password)
		assert.Equal(t, []string{"/tasks?view=dead", "/webhooks"}, admin.alerts())
		admin.get("/tasks?view=dead").says("Delivery 1 of webhook 1")

		// One row is sent again by itself, and the other by a replay.
		s.Do("PATCH /webhooks/1", webhook.Fields{URL: &address}).Is(http.StatusOK)
		admin.next(admin.post("/webhooks/1/resend", url.Values{"delivery": {"1"}, "page": {"/webhooks/1"}})).says("queued to be sent again")
		dispatch()
		assert.Len(t, apptest.All[webhook.Delivery](s.Client, "/webhooks/1/deliveries?status=SUCCEEDED"), 1)
		assert.Len(t, apptest.All[events.Task](s.Client, "/tasks?state="+string(trigger.Dead)), 1)
		assert.JSONEq(t, `{"events": 2}`, s.Do("GET /webhooks/1/replay?since=2040-01-01T00:00:00Z").Body.String())
		s.Do("POST /webhooks/1/replay", `{"since": "2040-01-01T00:00:00Z"}`).Is(http.StatusOK)
		dispatch()
		assert.Len(t, apptest.All[webhook.Delivery](s.Client, "/webhooks/1/deliveries?status=SUCCEEDED"), 3)
		assert.Empty(t, admin.alerts())
	})
}
