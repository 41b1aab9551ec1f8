package xxlimport_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/jobs/xxlimport"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// admin is a database with XXL-JOB's two tables, as far as they are read, and a node to move it to.
type admin struct {
	*apptest.Node
	t   *testing.T
	dsn string
	db  *database.DB
}

func newAdmin(t *testing.T, store testenv.Store) admin {
	a := admin{Node: apptest.New(t, store), t: t, dsn: testenv.MySQL(t).MySQLDSN}
	var err error
	a.db, err = database.Open(t.Context(), a.dsn, "")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, a.db.Close()) })
	a.exec(`CREATE TABLE xxl_job_group (id INT PRIMARY KEY, app_name VARCHAR(64), address_type TINYINT, address_list TEXT, update_time DATETIME) CHARSET utf8mb4`,
		`CREATE TABLE xxl_job_info (
			id INT PRIMARY KEY, job_group INT DEFAULT 1, job_desc VARCHAR(255) DEFAULT '', alarm_email VARCHAR(255), child_jobid VARCHAR(255),
			schedule_type VARCHAR(50) DEFAULT 'NONE', schedule_conf VARCHAR(128), misfire_strategy VARCHAR(50) DEFAULT 'DO_NOTHING',
			executor_route_strategy VARCHAR(50) DEFAULT 'FIRST', executor_handler VARCHAR(255) DEFAULT 'job', executor_param VARCHAR(512),
			executor_block_strategy VARCHAR(50) DEFAULT 'DISCARD_LATER', executor_timeout INT DEFAULT 60, executor_fail_retry_count INT DEFAULT 0,
			glue_type VARCHAR(50) DEFAULT 'BEAN', trigger_status TINYINT DEFAULT 0) CHARSET utf8mb4`,
		`INSERT INTO xxl_job_group VALUES (1, 'orders', 0, 'http://127.0.0.1:1/', NOW())`)
	return a
}

func (a admin) exec(statements ...string) {
	a.t.Helper()
	for _, statement := range statements {
		require.NoError(a.t, a.db.Exec(statement).Error)
	}
}

func (a admin) jobs(assignments ...string) {
	a.t.Helper()
	for _, set := range assignments {
		a.exec("INSERT INTO xxl_job_info SET " + set)
	}
}

// move imports, after a dry run that must say the same and change nothing.
func (a admin) move(resume bool) string {
	a.t.Helper()
	source, err := xxlimport.Read(a.t.Context(), a.dsn)
	require.NoError(a.t, err)
	run := func(dry bool) (text string) {
		i := xxlimport.Import{Executors: a.Executors, Schedules: a.Schedules, TimeZone: "Asia/Shanghai", Resume: resume, DryRun: dry}
		groups, jobs, err := i.Run(a.t.Context(), source)
		require.NoError(a.t, err)
		for _, line := range append(groups, jobs...) {
			text += "\n" + line.String()
		}
		return text
	}
	before := a.state()
	said := run(true)
	require.Equal(a.t, before, a.state())
	require.Equal(a.t, said, run(false))
	a.Sound()
	return said
}

func (a admin) state() string {
	return a.Do("GET /executors").Body.String() + a.Do("GET /schedules").Body.String() + a.Do("GET /tasks").Body.String()
}

func (a admin) schedule(name string) schedule.Schedule {
	a.t.Helper()
	return apptest.Read[schedule.Schedule](a.Do("GET /schedules/" + name))
}

func TestJobsAreMovedPausedAndStartedOnlyWhenAsked(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		a := newAdmin(t, store)
		a.jobs(`id = 1, job_desc = '每日对账', schedule_type = 'CRON', schedule_conf = '0 0 2 * * ?', trigger_status = 1, child_jobid = '2',
			executor_param = '{"day": -1}', executor_fail_retry_count = 2, executor_route_strategy = 'SHARDING_BROADCAST', misfire_strategy = 'FIRE_ONCE_NOW'`,
			`id = 2, executor_block_strategy = 'COVER_EARLY'`,
			`id = 3, schedule_type = 'FIX_RATE', schedule_conf = '30'`)
		require.Equal(t, `
group 1: moved as "orders"
job 1 "每日对账": moved as "xxl-1"
job 2 "": moved as "xxl-2"
job 3 "": moved as "xxl-3"`, a.move(false))
		require.Equal(t, schedule.Spec{
			Executor: "orders", Description: "每日对账", Params: []byte(`"{\"day\": -1}"`), Timing: schedule.Timing{Cron: "0 0 2 * * ?", TimeZone: "Asia/Shanghai"},
			Options: remote.Options{Handler: "job", Routing: remote.Broadcast, TimeoutSeconds: 60, MaxAttempts: 3},
			Misfire: schedule.FireOnce, Overlap: schedule.SkipOverlap, Then: []string{"xxl-2"},
		}, a.schedule("xxl-1").Spec)
		require.Equal(t, schedule.Replace, a.schedule("xxl-2").Overlap)
		require.Empty(t, apptest.Read[remote.Executor](a.Do("GET /executors/orders")).URLs)
		require.Empty(t, apptest.All[struct{}](a.Client, "/tasks"))

		require.Contains(t, a.move(true), `the same as "xxl-1" and started`)
		require.Equal(t, apptest.T(18*time.Hour), a.schedule("xxl-1").NextAt)
		require.True(t, a.schedule("xxl-3").Paused)

		a.Do("PUT /executors/orders", `{"protocol": "xxl-job", "concurrency": 3}`).Is(200)
		before := a.state()
		require.Equal(t, 4, strings.Count(a.move(false), "the same"))
		require.Equal(t, before, a.state())

		a.exec(`UPDATE xxl_job_info SET child_jobid = IF(id = 2, '1', NULL)`, `UPDATE xxl_job_group SET address_type = 1`)
		require.Equal(t, 3, strings.Count(a.move(false), "updated"))
		require.False(t, a.schedule("xxl-1").Paused)
		require.EqualValues(t, 3, apptest.Read[remote.Executor](a.Do("GET /executors/orders")).Concurrency)
	})
}

func TestWhatDiffersOrIsLeftIsSaidWithItsCause(t *testing.T) {
	t.Parallel()
	a := newAdmin(t, testenv.SQLite(t))
	a.Do("PUT /executors/taken", "{}").Is(201)
	a.Do("PUT /schedules/xxl-12", `{"executor": "taken", "manual": true}`).Is(201)
	a.exec(`INSERT INTO xxl_job_group (id, app_name, address_type, address_list) VALUES
		(2, 'listed', 1, '127.0.0.1:1， http://127.0.0.1:2/,,127.0.0.1:1'), (3, 'taken', 0, NULL), (4, 'orders', 0, NULL), (5, 'listed', 0, NULL), (6, 'a:b', 0, NULL)`)
	a.jobs(`id = 1, executor_timeout = 0, executor_fail_retry_count = 500, executor_route_strategy = 'LEAST_RECENTLY_USED', executor_block_strategy = 'SERIAL_EXECUTION', alarm_email = 'ops@shop.example'`,
		`id = 2, job_group = 4, child_jobid = '3, 3,4，99'`, `id = 3, child_jobid = '2,3'`, `id = 4, glue_type = 'GLUE_SHELL'`, `id = 5, job_group = 3`,
		`id = 6, schedule_type = 'CRON', schedule_conf = '0 0 25 * * ?'`, `id = 7, schedule_type = 'CRON', schedule_conf = ' 0 0 0 1 1 ? 2020'`,
		`id = 8, schedule_type = 'FIX_RATE', schedule_conf = '1m'`, `id = 9, schedule_type = 'FIX_DELAY'`, `id = 10, executor_handler = NULL`,
		`id = 11, executor_route_strategy = 'NEAREST'`, `id = 12`)
	require.Equal(t, `
group 1: moved as "orders"
group 2: moved as "listed"
group 3: left, as another kind of executor is named "taken"
group 4: the same as "orders"
group 5: left, as group 2 has its app name, and other addresses
group 6: left, as its name must have no colon, which marks the executors that are built in
job 1 "": moved as "xxl-1", with a difference: it times out after 24 hours, our longest; it has 100 attempts, our most; LEAST_RECENTLY_USED becomes round_robin; at most one firing waits for a run to end; its alarm goes to a webhook or a chat, not by email
job 2 "": moved as "xxl-2", with a difference: its child 4 is not run, as that is left; its child 99 does not exist
job 3 "": moved as "xxl-3", with a difference: its child 2 is not run, as that would make a cycle; its child 3 is not run, as that would make a cycle
job 4 "": left, as its code is in the admin (GLUE_SHELL), and pintuan sends none to run: make it an @XxlJob method
job 5 "": left, as its group, 3, has no executor here
job 6 "": left, as its cron expression is wrong: hour field "25": "25" is not a number from 0 to 23
job 7 "": moved as "xxl-7", with a difference: it is manual, as its cron "0 0 0 1 1 ? 2020" has no firing left
job 8 "": left, as its fixed rate, "1m", is no number of seconds
job 9 "": left, as its schedule type, "FIX_DELAY", is unknown
job 10 "": left, as it has no handler
job 11 "": left, as its route strategy, "NEAREST", is unknown
job 12 "": left, as the schedule xxl-12 has another executor, "taken": delete it, unless it came from another admin`, a.move(false))
	require.Equal(t, remote.Options{Handler: "job", Routing: remote.RoundRobin, TimeoutSeconds: 86400, MaxAttempts: 100}, a.schedule("xxl-1").Options)
	require.Equal(t, []string{"http://127.0.0.1:1", "http://127.0.0.1:2/"}, apptest.Read[remote.Executor](a.Do("GET /executors/listed")).URLs)
}

func TestASourceThatIsNotXXLJobsIsRefusedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	for dsn, want := range map[string]string{
		"jdbc:mysql://127.0.0.1:3306/xxl_job?password=hunter2": "JDBC", "": "must be as in", testenv.MySQL(t).MySQLDSN: "XXL-JOB 2.2 or later",
	} {
		_, err := xxlimport.Read(t.Context(), dsn)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
	_, _, err := xxlimport.Import{}.Run(t.Context(), xxlimport.Source{})
	require.ErrorContains(t, err, "--time-zone")
}

func TestAnImportedHandlerIsTrimmed(t *testing.T) {
	t.Parallel()
	a := newAdmin(t, testenv.SQLite(t))
	a.jobs(`id = 1, executor_handler = 'billJob '`, `id = 2, executor_handler = '　billJob\n'`, `id = 3, executor_handler = ' '`)
	require.Contains(t, a.move(false), `job 3 "": left, as it has no handler`)
	require.Equal(t, []string{"billJob", "billJob"}, []string{a.schedule("xxl-1").Handler, a.schedule("xxl-2").Handler})
	require.NotContains(t, a.move(false), "updated")
}

func TestAJobOfVersion22HasOnlyACron(t *testing.T) {
	t.Parallel()
	a := newAdmin(t, testenv.SQLite(t))
	a.exec(`ALTER TABLE xxl_job_info DROP schedule_type, DROP schedule_conf, DROP misfire_strategy, ADD job_cron VARCHAR(128)`)
	a.jobs(`id = 1, job_cron = '0 0 2 * * ?', trigger_status = 1`)
	require.Contains(t, a.move(true), `moved as "xxl-1" and started`)
	require.Equal(t, apptest.T(18*time.Hour), a.schedule("xxl-1").NextAt)
	require.Equal(t, schedule.SkipMissed, a.schedule("xxl-1").Misfire)
}
