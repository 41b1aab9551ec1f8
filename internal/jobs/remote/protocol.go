package remote

import (
	"context"
	"time"

	"github.com/pintuan/pintuan/trigger"
)

// Protocol is the way in which an executor's instances are called.
type Protocol string

// Standard is pintuan's own protocol, and XXLJob is that of XXL-JOB's executors.
const (
	Standard Protocol = "standard"
	XXLJob   Protocol = "xxl-job"
)

// Protocols lists every protocol.
var Protocols = []Protocol{Standard, XXLJob}

// A protocol sends a call to an instance. Routing, shards, attempts and timeouts are the same for all protocols.
type protocol interface {
	// deliver makes a call, and returns the instance's reply. If the error is a [signed.NoReply], the next instance may be tried.
	deliver(ctx context.Context, d delivery) (said string, err error)
}

// A supervisor is a protocol whose instances keep a queue for each job, and answer questions about it.
type supervisor interface {
	protocol
	jobID(job Job) int32
	alive(ctx context.Context, url string) error
	// serial asks whether an instance can take only one call of a handler at a time. If it cannot tell, it says true.
	serial(ctx context.Context, url string) (bool, error)
	// busy reports whether an instance has a call of the job running or queued.
	busy(ctx context.Context, url string, jobID int32) (bool, error)
	// kill ends all the calls of a job on an instance.
	kill(ctx context.Context, url string, jobID int32) error
	log(ctx context.Context, call Call, fromLine int) (Log, error)
}

const (
	// askTimeout limits a question to a supervised instance, and queueTimeout limits how long it may take to accept a call.
	askTimeout   = 3 * time.Second
	queueTimeout = 10 * time.Second
)

// delivery is a call, with everything that a protocol needs to send it.
type delivery struct {
	Call
	task    trigger.Task
	job     Job
	secrets []string
	timeout time.Duration // for the reply
	// repeat is set if a node that has since stopped may have sent the call already.
	repeat bool
}

// Job says what a task is to do.
type Job struct {
	Options
	// Name is the schedule's name, or a delayed task's key.
	Name string
	// ScheduleID is 0 for a delayed task.
	ScheduleID int64
	// Skips and Replaces say whether the schedule's overlap policy is skip or replace.
	Skips, Replaces bool

	handlerID, concurrency int64 // of a delayed task
}
