package remote_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

const byHand = `"handler": "billing", "manual": true`

// java makes "x" an XXL-JOB executor with some listed instances, which come after any other URLs.
func (r rig) java(count int, urls ...string) (all []*apptest.XXLInstance) {
	settings := remote.Settings{URLs: urls, Protocol: remote.XXLJob, TimeoutSeconds: 600, MaxAttempts: 1, Concurrency: 4, Routing: remote.First}
	for range count {
		all = append(all, apptest.NewXXLInstance(r.t))
		settings.URLs = append(settings.URLs, all[len(all)-1].URL+"/")
	}
	r.put(settings)
	return all
}

// hangUpOn makes an instance drop the connection of each request to some paths.
func hangUpOn(i *apptest.XXLInstance, paths ...string) {
	for _, path := range paths {
		i.Answer(path, func(apptest.XXLRequest) string { panic(http.ErrAbortHandler) })
	}
}

func paths(i *apptest.XXLInstance) (all []string) {
	for _, request := range i.Requests("/run", "/kill") {
		all = append(all, request.Path)
	}
	return all
}

func TestARunGoesToAnXXLJobExecutorAsItsAdminWouldSendIt(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	for i, c := range []struct{ fields, params, strategy string }{
		{`"params": "day=1 <b>"`, "day=1 <b>", "DISCARD_LATER"},
		{`"params": {"day":1}, "overlap": "queue"`, `{"day":1}`, "SERIAL_EXECUTION"},
		{`"overlap": "replace"`, "", "COVER_EARLY"},
	} {
		r.schedule("xxl-12", byHand+", "+c.fields)
		id := r.start("xxl-12")
		call := r.run("xxl-12", id).Calls[0]
		require.Equal(t, apptest.XXLRequest{
			Path: "/run", JobID: 12, LogID: remote.XXLLogBase + call.ID, LogDateTime: int64(apptest.T(0)), GlueType: "BEAN", BroadcastTotal: 1,
			ExecutorHandler: "billing", ExecutorParams: c.params, ExecutorBlockStrategy: c.strategy, ExecutorTimeout: 600,
		}, a.Requests("/run")[i])
		r.Callback(a.Requests("/run")[i], 200, "done")
		require.Equal(t, "done", r.requireRun("xxl-12", id, "SUCCEEDED: SUCCEEDED").Reply)
	}
	a.Refuse("/run", "job handler [billing] not found.")
	require.Contains(t, r.requireRun("xxl-12", r.start("xxl-12"), "FAILED: FAILED").Error, "not found")
	r.Do("PUT /schedules/s", `{"executor": "x", "manual": true}`).Refused(422, "invalid")
	r.Do("PUT /tasks/x/k", `{"run_at": "2020-01-01T00:00:00Z"}`).Refused(422, "invalid")
	r.Do("GET /tasks/x/k").Refused(404, "not_found")
}

func TestAJobsThreadIsItsOwnAndDelayedTasksShareAFew(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a := r.java(1)[0]
		for _, name := range []string{"xxl-1", "xxl-01", "other"} {
			r.schedule(name, fmt.Sprintf(`"handler": %q, "manual": true`, name))
			r.start(name)
		}
		for n := range 24 {
			r.Do(fmt.Sprint("PUT /tasks/x/", n), fmt.Sprintf(`{"run_at": "2020-01-01T00:00:00Z", "handler": "h%d"}`, n%2)).Is(201)
		}
		r.At(0)
		handlers := map[int32]string{}
		for _, run := range a.Requests("/run") {
			require.Positive(t, run.JobID)
			require.Contains(t, []string{"", run.ExecutorHandler}, handlers[run.JobID])
			handlers[run.JobID] = run.ExecutorHandler
		}
		require.Len(t, handlers, 3+2*4)

		r.At(600 * sec) // only the first in each thread has had its time, and a kill would take the others along
		require.Len(t, apptest.All[struct{}](r.Client, "/tasks?state=DEAD"), 3+2*4)
		require.Len(t, a.Requests("/kill"), 3)
	})
}

func TestARunThatTimesOutIsKilledBeforeTheNextStarts(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	r.schedule("s", `"handler": "billing", "fixed_rate_seconds": 2, "timeout_seconds": 2, "overlap": "queue"`)
	for d := 2 * sec; d <= 7*sec; d += sec / 2 {
		r.At(d)
	}
	require.Equal(t, []string{"/run", "/kill", "/run", "/kill", "/run"}, paths(a))
	require.Equal(t, a.Requests("/run")[0].JobID, a.Requests("/kill")[0].JobID)
	r.Sound()
}

func TestAKillEndsTheRunAndTellsEachOfItsInstances(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		all := r.java(3)
		r.schedule("s", byHand+`, "routing": "broadcast", "max_attempts": 5`)
		id := r.start("s")
		r.Callback(all[0].Requests("/run")[0], 200, "")
		hangUpOn(all[2], "/kill")
		r.Do(fmt.Sprintf("POST /schedules/s/runs/%d/kill", id)).Is(200)
		r.requireRun("s", id, "CANCELLED: SUCCEEDED STOPPING STOPPING")
		r.At(time.Minute)
		r.Callback(all[1].Requests("/run")[0], 500, "killed")
		run := r.requireRun("s", id, "CANCELLED: SUCCEEDED CANCELLED CANCELLED")
		require.Equal(t, "killed by admin", run.Error)
		require.Contains(t, run.Calls[2].Reply, "could not be told to stop")
		require.Equal(t, [][]string{{"/run"}, {"/run", "/kill"}}, [][]string{paths(all[0]), paths(all[1])})
		require.Empty(t, r.Events(""))
	})
}

func TestARunThatReplacesAnotherGoesAfterItsKill(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a := r.java(1)[0]
		r.schedule("s", byHand+`, "overlap": "replace"`)
		first := r.start("s")
		second := apptest.Read[struct{ ID int64 }](r.Do("POST /schedules/s/run")).ID
		task, err := r.Engine.Get(r.DB.DB, "x", fmt.Sprint("schedule:s:", second))
		require.NoError(t, err)
		require.NoError(t, r.Engine.Deliver(t.Context(), trigger.Wakeup{ID: task.ID, Executor: "x", Key: task.Key}))
		r.At(sec)
		require.Equal(t, []string{"/run", "/kill", "/run"}, paths(a))
		r.requireRun("s", first, "CANCELLED: CANCELLED")
		r.requireRun("s", second, "RUNNING: RUNNING")
	})
}

func TestAKillDuringTheCallItselfFollowsIt(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	r.schedule("s", byHand)
	a.Answer("/run", func(apptest.XXLRequest) string {
		r.Do(fmt.Sprintf("POST /schedules/s/runs/%d/kill", r.ID(1))).Is(200)
		r.At(0)
		require.Empty(t, a.Requests("/kill"))
		return `{"code":200}`
	})
	id := r.start("s")
	r.At(sec)
	require.Equal(t, []string{"/run", "/kill"}, paths(a))
	r.requireRun("s", id, "CANCELLED: CANCELLED")
}

func TestFailoverAndBusyoverAskTheInstances(t *testing.T) {
	r := oneRig(t)
	all := r.java(3)
	all[0].Refuse("/idleBeat", "job thread is running or has trigger queue.")
	r.schedule("idle", byHand+`, "routing": "busyover", "overlap": "allow"`)
	r.start("idle")
	all[0].Refuse("/beat", "shutting down")
	hangUpOn(all[1], "/beat", "/idleBeat")
	r.schedule("alive", byHand+`, "routing": "failover"`)
	r.start("alive")
	require.Equal(t, [][]string{nil, {"/run"}, {"/run"}}, [][]string{paths(all[0]), paths(all[1]), paths(all[2])})
	all[2].Refuse("/idleBeat", "job thread is running or has trigger queue.")
	require.Contains(t, r.requireRun("idle", r.start("idle"), "FAILED:").Error, "no instance is idle")
}

func TestACallThatMayHaveArrivedIsRepeatedOnlyIfItHasNotStarted(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	for i, c := range []struct {
		log     []string
		refusal string
		calls   int
	}{
		{[]string{"start"}, "", 1},
		{nil, "repeate trigger job, logId:1", 2},
		{nil, "repeat trigger job, logId:1", 2},
		{nil, "There are tasks running", 2},
	} {
		name, before := strconv.Itoa(i), len(a.Requests("/run"))
		r.schedule(name, byHand)
		id := apptest.Read[struct{ ID int64 }](r.Do("POST /schedules/" + name + "/run")).ID
		r.stopDuring(func(stop func()) { a.Answer("/run", func(apptest.XXLRequest) string { stop(); return "" }) })
		a.Logs("data", c.log...)
		a.Refuse("/run", c.refusal)
		r.At(time.Duration(i+1) * 10 * sec)
		require.Len(t, a.Requests("/run")[before:], c.calls)
		r.requireRun(name, id, "RUNNING: RUNNING")
	}
}

func TestARunThatItsInstanceHasForgottenFails(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		all := r.java(2)
		all[1].Refuse("/idleBeat", "job thread is running or has trigger queue.")
		r.schedule("forgotten", byHand)
		r.schedule("long", byHand+`, "routing": "last"`)
		forgotten, long := r.start("forgotten"), r.start("long")
		r.watch(0, 75*sec, func() {})
		r.requireRun("forgotten", forgotten, "RUNNING: RUNNING")
		r.watch(90*sec, 180*sec, func() {})
		r.requireRun("forgotten", forgotten, "FAILED: FAILED")
		r.requireRun("long", long, "RUNNING: RUNNING")
	})
}

func TestAnInstanceThatLeavesHasAMomentToReport(t *testing.T) {
	r := oneRig(t)
	r.java(0)
	a := apptest.NewXXLInstance(t)
	r.watch(-90*sec, 0, func() { require.Equal(t, 200, r.Register("registry", "x", a.URL).Code) })
	r.schedule("quick", byHand)
	r.schedule("slow", byHand)
	quick, slow := r.start("quick"), r.start("slow")
	require.Equal(t, 200, r.Register("registryRemove", "x", a.URL).Code)
	require.Empty(t, r.live())
	r.watch(5*sec, 5*sec, func() {})
	r.Callback(a.Requests("/run")[0], 200, "")
	r.At(6 * sec)
	r.requireRun("quick", quick, "SUCCEEDED: SUCCEEDED")
	r.requireRun("slow", slow, "FAILED: FAILED")
}

func TestListingInstancesFailsNoRunOnARegisteredOne(t *testing.T) {
	r := oneRig(t)
	r.java(0)
	a := apptest.NewXXLInstance(t)
	a.Refuse("/idleBeat", "job thread is running or has trigger queue.")
	r.Register("registry", "x", a.URL)
	r.schedule("s", byHand)
	id := r.start("s")
	r.java(1)
	r.watch(0, 2*time.Minute, func() { r.Register("registry", "x", a.URL) })
	r.requireRun("s", id, "RUNNING: RUNNING")
}

func TestAJobThatMayHaveStartedIsKilledAndNotPassedOn(t *testing.T) {
	r := oneRig(t)
	all := r.java(2, "http://"+testenv.Refusing(t))
	hangUpOn(all[0], "/run")
	r.schedule("s", byHand)
	id := r.start("s")
	r.At(time.Minute)
	r.requireRun("s", id, "FAILED: FAILED FAILED")
	require.Equal(t, [][]string{{"/run", "/kill"}, nil}, [][]string{paths(all[0]), paths(all[1])})
}

func TestAWorkerThatWasHeldUpPastItsLeaseMakesNoSecondCall(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, peer := r.java(1)[0], r.Peer()
		require.NoError(t, peer.Executors.Sync(t.Context()))
		r.schedule("s", byHand+`, "routing": "failover"`)
		done := make(chan struct{})
		r.schedule("first", byHand)
		r.start("first") // The node learns what kind of instance it has, so that the next beat is the routing's.
		a.Answer("/beat", func(apptest.XXLRequest) string {
			called := make(chan struct{})
			a.Answer("/beat", nil)
			a.Answer("/run", func(apptest.XXLRequest) string { close(called); <-done; return `{"code":200}` })
			go func() { peer.At(7 * sec); done <- struct{}{} }()
			<-called
			return `{"code":200}`
		})
		id := r.start("s")
		done <- struct{}{}
		<-done
		r.requireRun("s", id, "RUNNING: RUNNING")
	})
}

func TestAFailureShowsWhatTheHandlerThrew(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	r.schedule("s", byHand)
	id := r.start("s")
	const thrown = "java.sql.SQLException: gone\n\tat Jobs.bill\nCaused by: java.io.EOFException"
	r.Callback(a.Requests("/run")[0], 500, "java.util.concurrent.ExecutionException: x\n\tat a\nCaused by: java.lang.reflect.InvocationTargetException\nCaused by: "+thrown)
	require.Equal(t, thrown, r.run("s", id).Reply)
}

func TestOnlyTheTokenRegistersAnInstanceThatIsSentTheToken(t *testing.T) {
	r := oneRig(t)
	const url = "http://127.0.0.1:1/"
	r.put(remote.Settings{})
	r.Do("POST /executors/x/heartbeat", remote.Heartbeat{URL: url}).Is(200)
	require.Contains(t, r.Register("registry", "x", url).Msg, "has the protocol standard")
	r.java(0)
	r.Do("POST /executors/x/heartbeat", remote.Heartbeat{URL: url}).Refused(409, "wrong_protocol")
	body := `{"registryGroup":"EXECUTOR","registryKey":"x","registryValue":"` + url + `"}`
	for _, token := range []string{"", "default_token", apptest.AdminKey} {
		reply := r.WithHeader(remote.XXLTokenHeader, token).Do("POST //xxl-job-admin/api/registry", body)
		require.Equal(t, apptest.XXLReply{Code: 500, Msg: "the access token is wrong"}, apptest.Read[apptest.XXLReply](reply))
	}
	require.Equal(t, apptest.XXLReply{Code: 500, Msg: `there is no remote executor "typo"`}, r.Register("registry", "typo", url))
	require.Equal(t, 500, r.Register("registry", "x", "file:///etc").Code)
	require.Equal(t, 500, r.XXL("registry", strings.Replace(body, "EXECUTOR", "ADMIN", 1)).Code)
	require.Equal(t, 500, r.XXL("trigger", body).Code)
	require.Empty(t, r.live())

	listed := r.java(1)[0]
	require.Equal(t, 200, r.Register("registry", "x", url).Code)
	require.Equal(t, []string{listed.URL + "/"}, r.live())
}

// result is one item of a callback, with no message, and the comma after it.
func result(logID int64, code int) string {
	return fmt.Sprintf(`{"logId":%d,"handleCode":%d,"handleMsg":null},`, logID, code)
}

func TestNoBatchOfResultsIsRefusedForWhatItHolds(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	r.schedule("s", byHand)
	id := r.start("s")
	var batch strings.Builder
	for n := range int64(300) { // some of which XXL-JOB's own admin has started
		batch.WriteString(result(n, 200) + result(remote.XXLLogBase+100+n, 200))
	}
	runs := a.Requests("/run")
	batch.WriteString(result(runs[0].LogID, 502) + result(runs[0].LogID, 200))
	require.Equal(t, apptest.XXLReply{Code: 200}, r.XXL("callback", "["+strings.TrimSuffix(batch.String(), ",")+"]"))
	require.Contains(t, r.requireRun("s", id, "FAILED: FAILED").Error, "timed out")
	for _, body := range []string{"", "{}", `[{"logId":"x"}]`, "[{}", "[1]", `[{"logId"`} {
		require.Equal(t, 500, r.XXL("callback", body).Code, body)
	}
}

func TestABatchOfResultsThatIsTooLargeIsCutShortAndNotRefused(t *testing.T) {
	testenv.Slow(t)
	r := oneRig(t)
	a := r.java(1)[0]
	r.schedule("s", byHand)
	id := r.start("s")
	long := `{"logId":1}` + strings.Repeat(" ", 1<<20) + "," // Spaces are the quickest bytes to decode.
	parts := []io.Reader{strings.NewReader("[" + result(a.Requests("/run")[0].LogID, 200))}
	for range 65 {
		parts = append(parts, strings.NewReader(long))
	}
	request, reply := httptest.NewRequestWithContext(t.Context(), "POST", "/xxl-job-admin/api/callback", io.MultiReader(parts...)), httptest.NewRecorder()
	request.Header.Set(remote.XXLTokenHeader, apptest.XXLToken)
	r.Handler.ServeHTTP(reply, request)
	require.JSONEq(t, `{"code": 200, "msg": "what came after the first 64 MiB has been ignored"}`, reply.Body.String())
	r.requireRun("s", id, "SUCCEEDED: SUCCEEDED")
}

func TestALogIsReadAStretchAtATimeHoweverLongItIs(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	r.schedule("s", byHand)
	id := r.start("s")
	path := fmt.Sprintf("GET /schedules/s/runs/%d/log?from_line=", id)
	read := func(from int) remote.Log { return apptest.Read[remote.Log](r.Do(fmt.Sprint(path, from))) }

	a.Answer("/log", func(apptest.XXLRequest) string {
		return `{"code":200,"content":{"fromLineNum":1,"toLineNum":0,"logContent":"readLog fail, logFile not exists","isEnd":true}}`
	})
	require.Equal(t, remote.Log{CallID: 1, FromLine: 1, NextLine: 1}, read(0))
	for _, payload := range []string{"content", "data"} {
		a.Logs(payload, "start", "Param:<br>a <script>")
		require.Equal(t, remote.Log{CallID: 1, FromLine: 2, NextLine: 3, Text: "Param:\na <script>\n"}, read(2))
	}

	r.Callback(a.Requests("/run")[0], 200, "")
	lines := slices.Repeat([]string{strings.Repeat(`账单 \n <`, 40)}, 800) // as JSON, a little more than one read takes
	a.Logs("data", append(lines, strings.Repeat("长", 200_000), "end")...)
	text := ""
	for log := (remote.Log{NextLine: 1}); !log.Finished; text += log.Text {
		log = read(log.NextLine)
		require.LessOrEqual(t, len(log.Text), 512<<10)
	}
	got := strings.Split(text, "\n")
	require.True(t, slices.Equal(lines, got[:800]))
	require.Regexp(t, `^长+\x{FFFD}*…\nend\n$`, strings.Join(got[800:], "\n"))

	r.Do(path+"1&call_id=9").Refused(404, "not_found")
	hangUpOn(a, "/log")
	r.Do(path+"1").Refused(503, "instance_unavailable")
}

func TestALogOfPyxxlLosesNoLine(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	r.schedule("s", byHand)
	id := r.start("s")
	read := func(from, to int, text string) remote.Log {
		a.Answer("/log", func(apptest.XXLRequest) string {
			return fmt.Sprintf(`{"code": 200, "msg": null, "content": {"fromLineNum": %d, "toLineNum": %d, "logContent": %q}}`, from, to, text)
		})
		return apptest.Read[remote.Log](r.Do(fmt.Sprintf("GET /schedules/s/runs/%d/log?from_line=%d", id, from)))
	}
	require.Equal(t, remote.Log{CallID: 1, FromLine: 1, NextLine: 1}, read(1, 1, "No such logid logs."))
	require.Equal(t, remote.Log{CallID: 1, FromLine: 3, NextLine: 3}, read(3, 3, ""))
	r.Callback(a.Requests("/run")[0], 200, "")
	require.False(t, read(3, 1002, strings.Repeat("line\n", 1000)).Finished)
	require.True(t, read(1003, 1003, "end\n").Finished)
}

func TestAResultCountsInTheFormOfAnyLibrary(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	r.schedule("s", byHand)
	for i, c := range []struct{ fields, outcome, reply string }{
		{`"logId": %d, "executeResult": {"code": 200}`, "SUCCEEDED", ""},
		{`"logId": %d, "executeResult": {"code": 500, "msg": "no stock", "content": null}`, "FAILED", "no stock"},
		{`"logId": %d, "executeResult": {"code": 502}`, "FAILED", "it timed out"},
		{`"logId": %d, "executeResult": {"code": 200, "msg": 7}, "handleCode": 0, "handleMsg": ""`, "SUCCEEDED", "7"},
		{`"logId": %d, "executeResult": "ok", "handleCode": 200`, "SUCCEEDED", ""},
		{`"logId": %d, "executeResult": null, "handleCode": 200`, "SUCCEEDED", ""},
		{`"logId": %d, "executeResult": {"code": 200}, "handleCode": 500, "handleMsg": "late"`, "FAILED", "late"},
		{`"handleMsg": 42, "logId": %d, "handleCode": 200`, "SUCCEEDED", "42"},
		{`"logId": %d, "handleCode": 200, "handleMsg": {"rows": [1, true]}`, "SUCCEEDED", `{"rows": [1, true]}`},
		{`"logId": %d, "handleCode": 500, "handleMsg": false`, "FAILED", "false"},
		{`"LogId": "%d", "LogDateTim": "today", "HandleCode": "200"`, "SUCCEEDED", ""},
		{`"logId": %d.0, "handleCode": 200.0`, "SUCCEEDED", ""},
		{`"logId": %d, "handleMsg": "done"`, "FAILED", "its result has no code: done"},
	} {
		id := r.start("s")
		body := "[{" + fmt.Sprintf(c.fields, a.Requests("/run")[i].LogID) + "}]"
		require.Equal(t, apptest.XXLReply{Code: 200}, r.XXL("callback", body), body)
		run := r.run("s", id)
		require.Equal(t, []string{c.outcome, c.reply}, []string{string(run.Outcome), run.Reply}, body)
	}
}

func TestAResultCountsThoughItsMessageIsNotJSON(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	r.schedule("s", byHand)
	for i, message := range []string{"NaN", `{"mean": -Infinity}`, "\"two\nlines\""} {
		id := r.start("s")
		logID := a.Requests("/run")[i].LogID
		r.XXL("callback", fmt.Sprintf(`[{"logId": %d, "handleMsg": %s, "handleCode": 200}]`, logID, message))
		require.Zero(t, r.run("s", id).FinishedAt, "no code was read, so nothing is known")
		reply := r.XXL("callback", fmt.Sprintf(`[{"logId": %d, "handleCode": 200, "handleMsg": %s}]`, logID, message))
		require.Contains(t, reply.Msg, "the body is wrong")
		r.requireRun("s", id, "SUCCEEDED: SUCCEEDED")
	}
}

func TestARefusalKeepsItsOwnMessageInTheFormOfAnyLibrary(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	r.schedule("s", byHand)
	for reply, want := range map[string]string{
		`[{"logId":1,"executeResult":{"code":500,"msg":"Task not registered"},"handleCode":500,"handleMsg":"Task not registered"}]`: "Task not registered",
		`[{"logId":1,"executeResult":{"code":500,"msg":"There are tasks running"}}]`:                                                "There are tasks running",
		`{"code": "500", "msg": {"error": "full"}}`:                                                                                 `{"error": "full"}`,
		`[]`:   `the reply is not an XXL-JOB executor's: "[]"`,
		`[{}]`: `the reply is not an XXL-JOB executor's: "[{}]"`,
	} {
		a.Answer("/run", func(apptest.XXLRequest) string { return reply })
		require.Equal(t, want, r.requireRun("s", r.start("s"), "FAILED: FAILED").Reply)
	}
	a.Answer("/run", func(apptest.XXLRequest) string { return `{"code": 200, "msg": 1}` })
	r.requireRun("s", r.start("s"), "RUNNING: RUNNING")
}

func TestTheAdminsAddressMayLackItsPathOrEndInASlash(t *testing.T) {
	r := oneRig(t)
	r.java(0)
	r.schedule("s", byHand)
	a := apptest.NewXXLInstance(t)
	beat := fmt.Sprintf(`{"registryGroup":"EXECUTOR","registryKey":"x","registryValue":%q}`, a.URL)
	for i, address := range []string{"", "/", "/xxl-job-admin", "/xxl-job-admin/"} {
		send := func(token, action, body string) int {
			request, reply := httptest.NewRequestWithContext(t.Context(), "POST", "http://admin"+address+"/api/"+action, strings.NewReader(body)), httptest.NewRecorder()
			request.Header.Set(remote.XXLTokenHeader, token)
			r.Handler.ServeHTTP(reply, request)
			var said apptest.XXLReply
			require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &said), address)
			return said.Code
		}
		require.Equal(t, 500, send("wrong", "registry", beat), address)
		require.Empty(t, r.live())
		require.Equal(t, 200, send(apptest.XXLToken, "registry", beat), address)
		id := r.start("s")
		require.Equal(t, 200, send(apptest.XXLToken, "callback", fmt.Sprintf(`[{"logId":%d,"handleCode":200}]`, a.Requests("/run")[i].LogID)), address)
		r.requireRun("s", id, "SUCCEEDED: SUCCEEDED")
		require.Equal(t, 200, send(apptest.XXLToken, "registryRemove", beat), address)
	}
	require.Empty(t, r.live())
}

func TestAHandlerIsTrimmed(t *testing.T) {
	r := oneRig(t)
	a := r.java(1)[0]
	for i, typed := range []string{`billJob `, `\tbillJob\r\n`, `\u3000billJob\u00a0`, `\ufeffbillJob\u200b`} {
		name := strconv.Itoa(i)
		require.Contains(t, r.Do("PUT /schedules/"+name, `{"executor": "x", "manual": true, "handler": "`+typed+`"}`).Body.String(), `"billJob"`)
		require.Contains(t, r.Do("PUT /tasks/x/"+name, `{"run_at": "2020-01-01T00:00:00Z", "handler": "`+typed+`"}`).Body.String(), `"billJob"`)
	}
	require.NoError(t, r.DB.Exec("UPDATE schedules SET handler = 'billJob ' WHERE name = '0'").Error) // as an earlier release stored it
	r.start("0")
	require.Len(t, a.Requests("/run"), 5)
	for _, run := range a.Requests("/run") {
		require.Equal(t, "billJob", run.ExecutorHandler)
	}
	r.Do("PUT /schedules/s", `{"executor": "x", "manual": true, "handler": " "}`).Refused(422, "invalid")
	r.Do("PUT /tasks/x/k", `{"run_at": "2020-01-01T00:00:00Z", "handler": " "}`).Refused(422, "invalid")
}
