package remote

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
)

const callsTable = "remote_calls"

// CallOutcome is the state of a call.
type CallOutcome string

// A call is Stopping while its instance is being told to end it. It is Interrupted
// if its node stopped before the reply came, in which case its effect is unknown.
const (
	Running     CallOutcome = "RUNNING"
	Stopping    CallOutcome = "STOPPING"
	Succeeded   CallOutcome = "SUCCEEDED"
	Failed      CallOutcome = "FAILED"
	Cancelled   CallOutcome = "CANCELLED"
	Interrupted CallOutcome = "INTERRUPTED"
)

// Call is one delivery of a task, or of one of its shards, to an instance. It changes under its task's lock.
// The migrations describe the fields that the API does not show.
type Call struct {
	ID         int64        `json:"id"`
	Instance   string       `json:"instance" gorm:"-" doc:"Its host and port."`
	Attempt    int          `json:"attempt"`
	ShardIndex int          `json:"shard_index"`
	ShardTotal int          `json:"shard_total"`
	Outcome    CallOutcome  `json:"outcome" enum:"RUNNING,STOPPING,SUCCEEDED,FAILED,CANCELLED,INTERRUPTED"`
	StartedAt  instant.Time `json:"started_at"`
	FinishedAt instant.Time `json:"finished_at"`
	Reply      string       `json:"reply,omitempty" doc:"The start of what the instance said, or why the call failed."`
	HasLog     bool         `json:"has_log" gorm:"-" doc:"Its instance keeps a log of it."`

	TaskID      int64        `json:"-"`
	Firing      string       `json:"-"`
	Executor    string       `json:"-"`
	Protocol    Protocol     `json:"-"`
	JobID       int32        `json:"-"`
	URL         string       `json:"-"`
	Registered  bool         `json:"-"`
	LastAttempt bool         `json:"-"`
	Accepted    bool         `json:"-"`
	Deadline    instant.Time `json:"-"`
}

// TableName is for gorm.
func (Call) TableName() string { return callsTable }

// AfterFind fills in the fields that are not stored. gorm calls it.
func (c *Call) AfterFind(*gorm.DB) error {
	c.Instance, c.HasLog = signed.Host(c.URL), c.supervised() && c.Accepted
	return nil
}

func (c Call) byCallback() bool { return c.Deadline != 0 }
func (c Call) supervised() bool { return c.JobID != 0 }

func callsOf(db *gorm.DB) *gorm.DB { return database.ByIndex(db, callsTable, "remote_calls_task") }

func callsWith(db *gorm.DB, outcome CallOutcome) *gorm.DB {
	return database.ByIndex(db, callsTable, "remote_calls_open").Where("outcome = ?", outcome)
}

func runningCalls(db *gorm.DB, taskIDs ...int64) ([]Call, error) {
	return database.FindIn[Call](callsOf(db).Where("outcome = ?", Running), "task_id", taskIDs)
}

// setOutcome changes a call's outcome if the call is still running, and reports whether it was.
func (s *Service) setOutcome(tx *gorm.DB, call Call, outcome CallOutcome, reply string) (bool, error) {
	const maxReply = 2000
	reply = strings.ToValidUTF8(reply[:min(len(reply), maxReply)], "")
	result := tx.Exec("UPDATE "+database.Keyed(tx, callsTable)+" SET outcome = ?, finished_at = ?, reply = ? WHERE id = ? AND outcome = ?",
		outcome, s.now(), reply, call.ID, Running)
	return result.RowsAffected == 1, result.Error
}

// Calls returns the latest 1,000 calls of a task, oldest first.
func Calls(db *gorm.DB, taskID int64) (calls []Call, err error) {
	err = database.Page{Limit: 1000, Newest: true}.Of(callsOf(db)).Where("task_id = ?", taskID).Find(&calls).Error
	slices.Reverse(calls)
	return calls, err
}

// Summary describes a task's calls in brief.
type Summary struct {
	CallCount int    `json:"call_count,omitempty" doc:"Each delivery to an instance counts: attempts, shards, and repeats after a node has stopped."`
	Instance  string `json:"instance,omitempty" doc:"Of the latest call."`
	Reply     string `json:"reply,omitempty" doc:"Of the latest call."`
}

// Summaries returns a summary for each of the tasks that has had a call, by task id.
func Summaries(db *gorm.DB, taskIDs []int64) (map[int64]Summary, error) {
	type count struct {
		Latest int64
		Calls  int
	}
	counts, err := database.FindIn[count](callsOf(db).Select("MAX(id) AS latest, COUNT(*) AS calls").Group("task_id"), "task_id", taskIDs)
	if err != nil {
		return nil, err
	}
	ids, calls := make([]int64, len(counts)), map[int64]int{}
	for i, c := range counts {
		ids[i], calls[c.Latest] = c.Latest, c.Calls
	}
	latest, err := database.FindIn[Call](db, "id", ids)
	summaries := make(map[int64]Summary, len(latest))
	for _, call := range latest {
		summaries[call.TaskID] = Summary{calls[call.ID], call.Instance, call.Reply}
	}
	return summaries, err
}

// Log is a part of the log that an instance keeps of a call.
type Log struct {
	CallID   int64  `json:"call_id"`
	FromLine int    `json:"from_line"`
	NextLine int    `json:"next_line" doc:"The from_line to go on with."`
	Text     string `json:"text" doc:"Plain text, which may hold anything that the job has written."`
	More     bool   `json:"more" doc:"There are further lines already."`
	Finished bool   `json:"finished" doc:"The call has ended, and there are no further lines."`
}

// Log asks a call's instance for its log, starting at a line. The first line is 1.
func (s *Service) Log(ctx context.Context, call Call, fromLine int) (Log, error) {
	p, ok := s.protocols[call.Protocol].(supervisor)
	if !ok {
		return Log{}, problem.Refuse("no_log", "only an XXL-JOB executor gives its log")
	}
	log, err := p.log(ctx, call, fromLine)
	if err != nil {
		return log, problem.New(problem.Unavailable, "instance_unavailable", "the instance %s did not give its log: %.200v", call.Instance, err)
	}
	log.CallID, log.Finished = call.ID, call.Outcome != Running && call.Outcome != Stopping && !log.More
	return log, nil
}

// Prune deletes the calls and handlers of tasks that have been pruned, and the shards of tasks that can never run again.
func (s *Service) Prune(ctx context.Context) error {
	const gone = "NOT EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.id = task_id)"
	return errors.Join(
		prune[int64](ctx, s.db, callsTable, "id", gone), prune[int64](ctx, s.db, "task_handlers", "task_id", gone),
		prune[string](ctx, s.db, "remote_shards", "firing", "shard_index = 0 AND NOT EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.id = task_id AND t.state <> 'DONE')"))
}

// prune finds the rows that meet the condition unneeded, and deletes all rows that share their keys, in small batches.
func prune[Key int64 | string](ctx context.Context, db *database.DB, table, key, unneeded string) error {
	for after := *new(Key); ; {
		var keys []Key
		err := db.WithContext(ctx).Table(table).Where(key+" > ?", after).Where(unneeded).Order(key).Limit(200).Pluck(key, &keys).Error
		if err != nil || len(keys) == 0 {
			return err
		}
		if err := db.Write(ctx, func(tx *gorm.DB) error { return database.DeleteIn(tx, table, key, keys) }); err != nil {
			return err
		}
		after = keys[len(keys)-1]
	}
}
