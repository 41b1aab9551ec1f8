//go:build interop

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// library is a version of xxl-job-core.
type library struct {
	version   string
	sources   string // the folder of the jobs that are written for it
	adminPath string // the path in its admin's address
	job7      string // how the handler "echo" names the job 7
}

// xxlShop is a node, and the instances of the app "shop". On xxl-job-core there are two.
type xxlShop struct {
	*node
	site site
	library
	classPath   string
	first, last *process
	gates       string // the folder of the files that the job "await" waits for
}

func TestInteropXXLJobsOwnExecutorsWorkUnchanged(t *testing.T) {
	t.Parallel()
	for _, l := range []library{
		{"2.2.0", "2.2", "/xxl-job-admin", ""},
		{"2.3.1", "main", "/xxl-job-admin", "job 7, "},
		{"2.5.0", "main", "/xxl-job-admin", "job 7, "},
		{"3.3.2", "main", "", "job 7, "},
	} {
		t.Run(l.version, func(t *testing.T) {
			t.Parallel()
			j := &xxlShop{library: l, classPath: compile(t, "executor", "xxl.version="+l.version, "sources="+l.sources), gates: t.TempDir()}
			j.site = newSite(t, testenv.MySQL(t)).with(settings{"XXL_ACCESS_TOKEN": apptest.XXLToken, "LISTEN": freeAddress(t)})
			j.node = j.site.serve()
			for _, step := range []func(*testing.T){
				j.movesIn, j.isRefused, j.succeedsAndFails, j.shards, j.runsDelayedTasks, j.timesOut, j.isKilled, j.blocks, j.logs, j.outlastsEveryNode, j.leaves,
			} {
				step(t)
				j.site.sound()
			}
		})
	}
}

func TestInteropEachCallOfXXLJobsGoExecutorEndsOnce(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "executor")
	said, err := exec.CommandContext(t.Context(), "go", "-C", "testdata/goexecutor", "build", "-o", program).CombinedOutput()
	require.NoError(t, err, "%s", said)
	j := &xxlShop{site: newSite(t, testenv.MySQL(t)).with(settings{"XXL_ACCESS_TOKEN": apptest.XXLToken})}
	j.node = j.site.serve()
	j.Do("PUT /executors/shop", `{"protocol": "xxl-job", "max_attempts": 1}`).Is(201)
	_, port, err := net.SplitHostPort(freeAddress(t))
	require.NoError(t, err)
	executor := launch(t, nil, "", program, "http://"+j.address+"/", apptest.XXLToken, "shop", port)
	testenv.Until(t, "it has registered, and listens", func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil && j.live() == 1
	})

	j.put("typo", `"handler": "blil"`)
	require.Equal(t, "Task not registered", j.ends(j.run("typo", ""), schedule.Failed).Reply)

	j.put("xxl-1", `"handler": "bill", "params": "north"`)
	j.put("xxl-2", `"handler": "bill", "params": "south"`)
	for n := range 6 {
		j.Do(fmt.Sprint("PUT /tasks/shop/", n), fmt.Sprintf(`{"run_at": "2020-01-01T00:00:00Z", "handler": "bill", "params": %d}`, n)).Is(201)
	}
	north, south := j.run("xxl-1", ""), j.run("xxl-2", "")
	require.Equal(t, "job 1: north", j.ends(north, schedule.Succeeded).Reply)
	require.Equal(t, "job 2: south", j.ends(south, schedule.Succeeded).Reply)
	for n := range 6 {
		require.Equal(t, trigger.Done, j.taskEnds(n).State)
		executor.prints(fmt.Sprintf("billed %d\n", n))
	}
	require.Equal(t, 8, strings.Count(executor.out.String(), "billed "))
	j.site.sound()
}

func (j *xxlShop) instance(t *testing.T, token, app, address string) *process {
	_, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	return java(t, j.classPath, "Jobs", "http://"+j.address+j.adminPath, token, app, port)
}

func freeAddress(t *testing.T) string {
	port, err := servers.FreePort()
	require.NoError(t, err)
	return "127.0.0.1:" + port
}

func (j *xxlShop) live() int {
	return len(apptest.Read[remote.Executor](j.Do("GET /executors/shop")).Instances)
}

func (j *xxlShop) put(name, fields string) {
	apptest.Read[schedule.Schedule](j.Do("PUT /schedules/"+name, `{"executor": "shop", "manual": true, `+fields+`}`))
}

// start runs a schedule whose handler is "await", until a gate of a name opens.
func (j *xxlShop) start(name, gate string) string {
	params, _ := json.Marshal(filepath.Join(j.gates, gate))
	return j.run(name, `{"params": `+string(params)+`}`)
}

// run returns the path of a run by hand.
func (j *xxlShop) run(name, body string) string {
	return fmt.Sprintf("/schedules/%s/runs/%d", name, apptest.Read[schedule.Run](j.Do("POST /schedules/"+name+"/run", body)).ID)
}

func (j *xxlShop) open(gate string) {
	require.NoError(j.t, os.WriteFile(filepath.Join(j.gates, gate), nil, 0o600))
}

// ends waits for a run to end, and requires an outcome.
func (j *xxlShop) ends(path string, want schedule.Outcome) (run schedule.Run) {
	j.t.Helper()
	testenv.Until(j.t, path+" ends", func() bool {
		run = apptest.Read[schedule.Run](j.Do("GET " + path))
		return run.FinishedAt != 0
	})
	require.Equal(j.t, want, run.Outcome, "%s: %.500s", path, run.Error)
	return run
}

// taskEnds waits for a delayed task to end.
func (j *xxlShop) taskEnds(key int) (task events.Task) {
	j.t.Helper()
	testenv.Until(j.t, "the task ends", func() bool {
		task = apptest.Read[events.Task](j.Do(fmt.Sprint("GET /tasks/shop/", key)))
		return task.FinishedAt != 0
	})
	return task
}

func (p *process) prints(text string) {
	p.t.Helper()
	testenv.Until(p.t, "it prints "+text, func() bool { return strings.Contains(p.out.String(), text) })
}

func (j *xxlShop) movesIn(t *testing.T) {
	admin := testenv.MySQL(t).MySQLDSN
	db, err := database.Open(t.Context(), admin, "")
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Exec("CREATE TABLE xxl_job_group SELECT 1 AS id, 'shop' AS app_name, 0 AS address_type").Error)
	require.NoError(t, db.Exec(`CREATE TABLE xxl_job_info SELECT 7 AS id, 1 AS job_group, 'CRON' AS schedule_type, '0/1 * * * * ?' AS schedule_conf,
		'FIRST' AS executor_route_strategy, 'echo' AS executor_handler, 'day=昨天' AS executor_param, 'BEAN' AS glue_type, 1 AS trigger_status`).Error)
	command := []string{"import", "xxl-job", "--from", admin, "--time-zone", "Asia/Shanghai"}
	require.Contains(t, j.site.run(command...).succeeds(), "Jobs: 1 moved, 0 updated, 0 the same, 0 left; 0 started.")

	a, b := freeAddress(t), freeAddress(t)
	j.first, j.last = j.instance(t, apptest.XXLToken, "shop", min(a, b)), j.instance(t, apptest.XXLToken, "shop", max(a, b))
	testenv.Until(t, "both have registered", func() bool { return j.live() == 2 })
	require.Empty(t, apptest.All[schedule.Run](j.Client, "/schedules/xxl-7/runs"))
	require.Contains(t, j.site.run(append(command, "--resume")...).succeeds(), "1 started.")
	var runs []schedule.Run
	testenv.Until(t, "it fires", func() bool { runs = apptest.All[schedule.Run](j.Client, "/schedules/xxl-7/runs"); return len(runs) > 0 })
	require.Equal(t, j.job7+"shard 0 of 1: day=昨天", j.ends(fmt.Sprint("/schedules/xxl-7/runs/", runs[0].ID), schedule.Succeeded).Reply)
	j.Do("POST /schedules/xxl-7/pause").Is(200)
	j.Do("PUT /executors/shop", `{"protocol": "xxl-job", "routing": "first", "max_attempts": 1, "timeout_seconds": 600, "concurrency": 3}`).Is(200)
}

func (j *xxlShop) isRefused(t *testing.T) {
	address := freeAddress(t)
	stranger, typo := j.instance(t, "another-token", "shop", address), j.instance(t, apptest.XXLToken, "shpo", freeAddress(t))
	stranger.logs("the access token is wrong")
	typo.logs(`there is no remote executor "shpo"`)
	require.Equal(t, 2, j.live())
	j.Do("PUT /executors/stranger", remote.Settings{Protocol: remote.XXLJob, URLs: []string{"http://" + address}, MaxAttempts: 1}).Is(201)
	j.Do("PUT /schedules/stranger", `{"executor": "stranger", "handler": "echo", "manual": true}`).Is(201)
	require.Contains(t, j.ends(j.run("stranger", ""), schedule.Failed).Error, "The access token is wrong")
	stranger.kill()
	typo.kill()
}

func (j *xxlShop) succeedsAndFails(t *testing.T) {
	j.put("echo", `"handler": "echo", "params": {"day": 1}, "routing": "failover"`)
	require.Contains(t, j.ends(j.run("echo", ""), schedule.Succeeded).Reply, `: {"day": 1}`)
	j.put("fail", `"handler": "fail", "max_attempts": 2`)
	failed := j.ends(j.run("fail", ""), schedule.Failed)
	require.Len(t, failed.Calls, 2)
	require.Regexp(t, `^\S+: java.lang.IllegalStateException: 库存不足!`, failed.Error)
	j.put("typo", `"handler": "ecoh"`)
	require.Contains(t, j.ends(j.run("typo", ""), schedule.Failed).Error, "job handler [ecoh] not found")
}

func (j *xxlShop) shards(t *testing.T) {
	j.put("shards", `"handler": "echo", "routing": "broadcast"`)
	calls := j.ends(j.run("shards", ""), schedule.Succeeded).Calls
	require.Contains(t, calls[0].Reply, "shard 0 of 2")
	require.Contains(t, calls[1].Reply, "shard 1 of 2")
	require.NotEqual(t, calls[0].Instance, calls[1].Instance)
}

func (j *xxlShop) runsDelayedTasks(t *testing.T) {
	for n := range 40 {
		j.Do(fmt.Sprint("PUT /tasks/shop/", n), fmt.Sprintf(`{"run_at": "2020-01-01T00:00:00Z", "handler": %q}`, []string{"echo", "fail"}[n%2])).Is(201)
	}
	for n := range 40 {
		task := j.taskEnds(n)
		require.Equal(t, []trigger.State{trigger.Done, trigger.Dead}[n%2], task.State)
		require.NotContains(t, task.LastError, "killed")
	}
}

func (j *xxlShop) timesOut(t *testing.T) {
	j.put("slow", `"handler": "await", "timeout_seconds": 2, "overlap": "queue"`)
	slow, next := j.start("slow", "slow"), j.start("slow", "after slow")
	j.open("after slow")
	require.Regexp(t, "no result within 2s|timeout", j.ends(slow, schedule.Failed).Error)
	j.ends(next, schedule.Succeeded)
	j.first.prints("interrupted slow")
}

func (j *xxlShop) isKilled(*testing.T) {
	j.put("long", `"handler": "await", "routing": "busyover", "overlap": "allow", "max_attempts": 3`)
	killed := j.start("long", "killed")
	j.first.prints("started killed")
	spared := j.start("long", "spared")
	j.last.prints("started spared")
	j.Do("POST " + killed + "/kill").Is(200)
	j.first.prints("interrupted killed")
	j.open("spared")
	j.ends(spared, schedule.Succeeded)
	j.ends(killed, schedule.Cancelled)
}

func (j *xxlShop) blocks(t *testing.T) {
	for overlap, want := range map[schedule.Overlap][2]schedule.Outcome{
		schedule.Queue:       {schedule.Succeeded, schedule.Succeeded}, // SERIAL_EXECUTION
		schedule.Allow:       {schedule.Succeeded, schedule.Succeeded},
		schedule.SkipOverlap: {schedule.Succeeded, schedule.Skipped},   // DISCARD_LATER
		schedule.Replace:     {schedule.Cancelled, schedule.Succeeded}, // COVER_EARLY
	} {
		name := string(overlap)
		j.put(name, fmt.Sprintf(`"handler": "await", "overlap": %q`, name))
		early := j.start(name, name+" early")
		j.first.prints("started " + name + " early")
		j.open(name + " late")
		late := j.start(name, name+" late")
		if overlap == schedule.Replace {
			j.first.prints("interrupted replace early")
		}
		j.open(name + " early")
		j.ends(early, want[0])
		j.ends(late, want[1])
	}
	out := j.first.out.String()
	require.Regexp(t, `(?s)finished queue early.*started queue late`, out)
	require.Regexp(t, `(?s)finished allow early.*started allow late`, out)
	require.NotContains(t, out, "skip late")
}

func (j *xxlShop) logs(t *testing.T) {
	follow := func(path string, log *remote.Log, until func() bool) {
		testenv.Until(t, "the log has it", func() bool {
			if reply := j.Do(fmt.Sprintf("GET %s/log?from_line=%d", path, log.NextLine)); reply.OK() {
				before := log.Text
				*log = apptest.Read[remote.Log](reply)
				log.Text = before + log.Text
			}
			return until()
		})
	}
	j.put("logged", `"handler": "await"`)
	path, log := j.start("logged", "logged"), remote.Log{}
	follow(path, &log, func() bool { return strings.Contains(log.Text, "等待 <logged>") })
	require.False(t, log.Finished)
	j.open("logged")
	follow(path, &log, func() bool { return log.Finished })
	require.Equal(t, 1, strings.Count(log.Text, "found it"))
	require.NotContains(t, log.Text, "<br>")

	j.put("chatter", `"handler": "chatter"`)
	path, log = j.run("chatter", ""), remote.Log{}
	j.ends(path, schedule.Succeeded)
	follow(path, &log, func() bool { return log.Finished })
	require.Equal(t, 3000, strings.Count(log.Text, strings.Repeat("账单<>", 50)+"\n"))
}

func (j *xxlShop) outlastsEveryNode(t *testing.T) {
	j.put("billing", `"handler": "await"`)
	path := j.start("billing", "billing")
	j.first.prints("started billing")
	j.kill()
	j.open("billing")
	testenv.Until(t, "its result has found no node", func() bool {
		kept, err := filepath.Glob(filepath.Join(j.first.cmd.Dir, "logs", "callbacklog*", "*"))
		return err == nil && len(kept) > 0
	})
	j.node = j.site.serve()
	require.Len(t, j.ends(path, schedule.Succeeded).Calls, 1)
	require.Equal(t, 1, strings.Count(j.first.out.String(), "started billing"))
}

func (j *xxlShop) leaves(t *testing.T) {
	j.put("deployed", `"handler": "await", "max_attempts": 2`)
	path := j.start("deployed", "deployed")
	j.first.prints("started deployed")
	j.first.signal(syscall.SIGTERM)
	j.last.prints("started deployed")
	require.Equal(t, 1, j.live())
	j.open("deployed")
	j.ends(path, schedule.Succeeded)
}
