package console_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

func TestAJavaJobIsMadeRunWatchedAndKilledWhileAnotherPersonEditsIt(t *testing.T) {
	s, browserOf := slowly(t, englishDesk)
	java := apptest.NewXXLInstance(t)
	a, b := browserOf(auth.Admin), browserOf(auth.Ops)
	a.open("/executor/edit")
	a.fill("name", "billing", "protocol", "xxl-job", "urls", java.URL)
	a.follow("#save")
	a.open("/schedule/edit")
	a.fill("name", "invoices", "then", "invoices")
	a.click("[name=manual]")
	a.follow("#save")
	a.sees("#about-handler", "@XxlJob")
	a.fill("handler", "invoiceJob")
	a.follow("#save")
	a.sees("#about-then, .notice.bad", "invoices → invoices")
	a.fill("then", "")
	a.follow("#save")

	a.follow("#edit")
	b.open("/schedule/edit?name=invoices")
	b.fill("max_attempts", "2", "routing", "failover")
	b.follow("#save")
	a.fill("description", "Monthly")
	a.follow("#save")
	a.follow("#save")
	require.Equal(t, schedule.Spec{
		Executor: "billing", Description: "Monthly", Options: remote.Options{Handler: "invoiceJob", Routing: remote.Failover, MaxAttempts: 2},
		Timing: schedule.Timing{Manual: true}, Misfire: schedule.FireOnce, Overlap: schedule.SkipOverlap,
	}, apptest.Read[schedule.Schedule](s.Do("GET /schedules/invoices")).Spec)

	a.click("#once summary")
	a.fill("params", `"month=10"`)
	a.twice("#run-with")
	a.follow("#run-1 a")
	java.Logs("data", "started <img src=x>")
	s.At(0)
	require.Equal(t, "month=10", java.Requests("/run")[0].ExecutorParams)
	a.comesToSee(".log", "started <img src=x>")
	java.Logs("data", "started <img src=x>", "half way")
	a.comesToSee(".log", "x>\nhalf way")

	b.open("/run?name=invoices&id=1")
	a.twice("#kill")
	a.sees("#done", "has been killed")
	s.At(0)
	b.comesToSee("main", "killed by admin")
	require.Len(t, java.Requests("/kill"), 1)
	require.Len(t, apptest.All[schedule.Run](s.Client, "/schedules/invoices/runs"), 1)
}

func TestAChatIsMadeTestedAndEditedWithoutShowingItsSecrets(t *testing.T) {
	s := oneSite(t)
	admin, address := s.signedIn(auth.Admin), s.receiver()+"/broken?say=-here&access_token=the-token"
	admin.submit("/webhooks", "/webhooks", "url", address, "format", "wecom", "secret", "the-secret").errorAt("secret")
	made := admin.next(admin.submit("/webhooks", "/webhooks", "url", address, "format", "dingtalk", "secret", "the-secret", "language", "zh"))
	saved := admin.next(admin.submit("/webhooks/1", "/webhooks/1", "language", "en"))
	admin.next(admin.post("/webhooks/1/test", nil)).says("A test is on its way")
	require.NoError(t, s.Webhooks.Dispatch(t.Context()))
	s.At(time.Second)
	for _, page := range []reply{made, saved, admin.get("/webhooks/1").says("This is a test", "closed-here"), admin.get("/webhooks").says("DingTalk", "Trouble only")} {
		require.NotRegexp(t, "the-token|the-secret", page.Body.String())
	}
	stored := func() (secret string) {
		require.NoError(t, s.DB.Raw("SELECT bot_secret FROM webhooks").Scan(&secret).Error)
		return secret
	}
	require.Equal(t, "the-secret", stored())
	admin.submit("/webhooks/1", "/webhooks/1", "format", "slack", "unsigned", "true").is(http.StatusSeeOther)
	require.Empty(t, stored())
	require.EqualValues(t, "slack", apptest.Read[webhook.Webhook](s.Do("GET /webhooks/1")).Format)
}

func TestADeletedSchedulesRunsAndAKeysExecutorsAreOnTheirPages(t *testing.T) {
	s := oneSite(t)
	admin := s.signedIn(auth.Admin)
	s.Do("PUT /executors/mail", remote.Settings{URLs: []string{s.receiver()}}).Is(http.StatusCreated)
	admin.submit("/schedule/edit", "/schedule/edit", "name", "daily", "executor", "mail", "cron", "@daily", "paused", "true").is(http.StatusSeeOther)
	require.True(t, apptest.Read[schedule.Schedule](s.Do("GET /schedules/daily")).Paused)
	s.Do("POST /schedules/daily/run").Is(http.StatusOK)
	s.At(0)
	s.Do("DELETE /schedules/daily").Is(http.StatusNoContent)
	admin.get(admin.get("/schedules").find(`href="([^"]*deleted[^"]*)"`)).says("Deleted.", "Succeeded")

	admin.submit("/keys", "/keys", "name", "mailer", "role", "shop", "executors", "mail\r\n\r\n sms ").is(http.StatusSeeOther)
	require.Equal(t, "[mail sms]", fmt.Sprint(apptest.All[auth.Key](s.Client, "/keys")[0].Executors))
	admin.get("/keys").says("mail sms")
}

func TestARefusedCronIsExplainedOnlyOnceInItsForm(t *testing.T) {
	s := oneSite(t)
	s.Do("PUT /executors/reports", `{"urls": ["`+s.receiver()+`"]}`).Is(http.StatusCreated)
	v := s.signedIn(auth.Ops)
	const path, why = "/schedule/edit", "is not a number from 0 to 23"
	v.get(path + "?cron=0+24+*+*+*").says(why)
	refused := v.submit(path, path, "name", "daily", "executor", "reports", "cron", "0 24 * * *")
	require.Contains(t, refused.errorAt("cron"), why)
	require.NotContains(t, refused.find(`(?s)id="firings"(.*?)</div>`), "error")
}
