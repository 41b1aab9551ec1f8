package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/notify/signed"
)

// The constants of XXL-JOB's protocol.
const (
	XXLTokenHeader = "XXL-JOB-ACCESS-TOKEN"
	XXLSuccess     = 200
	XXLFailure     = 500
	XXLTimeout     = 502
)

const (
	// XXLPrefix, followed by a job's id in XXL-JOB, is the name of an imported schedule.
	XXLPrefix = "xxl-"
	// XXLLogBase is added to a call's id to make its logId. The logId names the log file and the callback,
	// so it must be above any that XXL-JOB's own admin gives out.
	XXLLogBase = 1 << 40
)

var errNoToken = errors.New("PINTUAN_XXL_ACCESS_TOKEN is not set on this node")

// xxlJob calls an executor's embedded server, as XXL-JOB's admin does.
type xxlJob struct {
	client signed.Client
	token  string
}

// jobID chooses the thread that runs a call on an instance. XXL-JOB kills a thread when it is given another handler,
// and a kill drops all the calls in the thread's queue. So each schedule has a thread of its own, and the delayed
// tasks of one handler share a few. An imported schedule keeps its old id, because its handler may rely on that.
func (xxlJob) jobID(job Job) int32 {
	const schedules, handlers, span, perHandler = 2 << 29, 3 << 29, 1 << 29, 1024
	if job.ScheduleID == 0 {
		thread := int64(crc32.ChecksumIEEE([]byte(job.Name))) % job.concurrency
		return int32(handlers + (job.handlerID*perHandler+thread)%span)
	}
	id, _ := strconv.Atoi(strings.TrimPrefix(job.Name, XXLPrefix)) // Any other name gives 0.
	if id > 0 && id < schedules && job.Name == XXLPrefix+strconv.Itoa(id) {
		return int32(id)
	}
	return int32(schedules + job.ScheduleID%span)
}

type xxlRun struct {
	JobID          int32  `json:"jobId"`
	Handler        string `json:"executorHandler"`
	Params         string `json:"executorParams"`
	BlockStrategy  string `json:"executorBlockStrategy"`
	Timeout        int64  `json:"executorTimeout"`
	LogID          int64  `json:"logId"`
	LogDateTime    int64  `json:"logDateTime"`
	GlueType       string `json:"glueType"`
	GlueSource     string `json:"glueSource"`
	GlueUpdatetime int64  `json:"glueUpdatetime"`
	BroadcastIndex int    `json:"broadcastIndex"`
	BroadcastTotal int    `json:"broadcastTotal"`
}

func (p xxlJob) deliver(ctx context.Context, d delivery) (string, error) {
	if d.repeat { // The instance refuses a repeat only while the call is queued. A call that has started has a log.
		log, cut, err := p.readLog(ctx, d.Call, 1)
		if err != nil || cut || log.ToLineNum > 0 {
			return "", err
		}
	}
	run, _ := json.Marshal(xxlRun{ // It cannot fail.
		JobID: d.JobID, Handler: d.job.Handler, Params: xxlText(d.task.Params), BlockStrategy: xxlBlockStrategy(d), Timeout: d.job.TimeoutSeconds,
		LogID: XXLLogBase + d.ID, LogDateTime: int64(d.StartedAt), GlueType: "BEAN", BroadcastIndex: d.ShardIndex, BroadcastTotal: d.ShardTotal,
	})
	err := p.ask(ctx, d.URL, "run", run, d.timeout)
	if refusal, ok := errors.AsType[xxlRefusal](err); ok && d.repeat && refusal.hasCall() {
		err = nil
	}
	return "", err
}

// xxlBlockStrategy makes the instance enforce the overlap policy too, in case it still runs a call that we have given up.
// Shards and repeats are exempt, because a shard may meet another shard on its instance, and a repeat may meet its original.
func xxlBlockStrategy(d delivery) string {
	switch alone := d.ShardTotal == 1 && !d.repeat; {
	case alone && d.job.Skips:
		return "DISCARD_LATER"
	case alone && d.job.Replaces:
		return "COVER_EARLY"
	}
	return "SERIAL_EXECUTION"
}

func xxlJobID(id int32) []byte { return fmt.Appendf(nil, `{"jobId":%d}`, id) }

func (p xxlJob) alive(ctx context.Context, url string) error {
	return p.ask(ctx, url, "beat", []byte("{}"), askTimeout)
}

// serial recognises xxl-job-executor-go by its answer to a beat, in which the message is an empty string. In the other
// libraries it is missing, null or a word. Only a Go program that mounts the routes itself may have none for a beat.
func (p xxlJob) serial(ctx context.Context, url string) (bool, error) {
	body, err := p.post(ctx, url, "beat", []byte("{}"), askTimeout, 0)
	var reply xxlReply
	return json.Unmarshal(body, &reply) != nil || string(reply.Msg) == `""`, err
}

func (p xxlJob) busy(ctx context.Context, url string, jobID int32) (bool, error) {
	err := p.ask(ctx, url, "idleBeat", xxlJobID(jobID), askTimeout)
	if refusal, ok := errors.AsType[xxlRefusal](err); ok && !strings.Contains(strings.ToLower(string(refusal)), "token") {
		return true, nil
	}
	return false, err
}

func (p xxlJob) kill(ctx context.Context, url string, jobID int32) error {
	return p.ask(ctx, url, "kill", xxlJobID(jobID), askTimeout)
}

type xxlLog struct {
	ToLineNum  int    `json:"toLineNum"`
	LogContent string `json:"logContent"`
}

// readLog reads at most 512 KiB of the reply, because an instance sends the whole rest of the log, however long that is.
func (p xxlJob) readLog(ctx context.Context, call Call, fromLine int) (log xxlLog, cut bool, err error) {
	const maxBytes = 512 << 10
	request := fmt.Appendf(nil, `{"logDateTim":%d,"logId":%d,"fromLineNum":%d}`, int64(call.StartedAt), XXLLogBase+call.ID, fromLine)
	body, err := p.post(ctx, call.URL, "log", request, askTimeout, maxBytes)
	if err != nil {
		return log, false, err
	}
	if cut = len(body) == maxBytes && !json.Valid(body); cut {
		body = closeString(body)
	}
	var reply struct{ Content, Data *xxlLog } // XXL-JOB 3.3 renamed content to data.
	err = cmp.Or(xxlOutcome(body), json.Unmarshal(body, &reply))
	return *cmp.Or(reply.Data, reply.Content, &log), cut, err
}

func (p xxlJob) log(ctx context.Context, call Call, fromLine int) (Log, error) {
	// pyxxl gives a page of lines at a time. If it has none to give, it counts one all the same.
	const pyxxlPage, pyxxlNoLog = 1000, "No such logid logs."
	got, cut, err := p.readLog(ctx, call, fromLine)
	if err != nil || got.LogContent == "" || got.LogContent == pyxxlNoLog {
		return Log{FromLine: fromLine, NextLine: fromLine}, err
	}
	log := Log{FromLine: fromLine, NextLine: max(fromLine, got.ToLineNum+1), More: cut || got.ToLineNum+1 == fromLine+pyxxlPage}
	switch text, whole := got.LogContent, strings.LastIndexByte(got.LogContent, '\n')+1; {
	case cut && whole == 0:
		log.Text, log.NextLine = text+"…\n", fromLine+1
	case cut:
		log.Text, log.NextLine = text[:whole], fromLine+strings.Count(text, "\n")
	case log.NextLine > fromLine: // With no new line, the text only says that the file does not exist yet.
		log.Text = text
	}
	log.Text = strings.ReplaceAll(log.Text, "<br>", "\n")
	return log, nil
}

// closeString makes valid JSON of a log's reply that was cut off inside its text, perhaps inside an escape.
func closeString(cut []byte) []byte {
	for end := len(cut); end > len(cut)-len(`\u0000`); end-- {
		if closed := append(cut[:end:end], `"}}`...); json.Valid(closed) {
			return closed
		}
	}
	return cut
}

// ask makes a request whose reply is only a success or a refusal.
func (p xxlJob) ask(ctx context.Context, url, path string, body []byte, timeout time.Duration) error {
	reply, err := p.post(ctx, url, path, body, timeout, 64<<10)
	if err != nil {
		return err
	}
	return xxlOutcome(reply)
}

func (p xxlJob) post(ctx context.Context, url, path string, body []byte, timeout time.Duration, maxReply int64) ([]byte, error) {
	if p.token == "" {
		return nil, errNoToken
	}
	reply, err := p.client.Post(ctx, signed.Request{
		URL: strings.TrimSuffix(url, "/") + "/" + path, Header: http.Header{XXLTokenHeader: {p.token}}, Body: body, Timeout: timeout, MaxReply: maxReply,
	})
	return reply.Body, err
}
