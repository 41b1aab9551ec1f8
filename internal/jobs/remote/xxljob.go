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
		log, err := p.log(ctx, d.Call, 1)
		if err != nil || log.NextLine > 1 {
			return "", err
		}
	}
	run, _ := json.Marshal(xxlRun{ // It cannot fail.
		JobID: d.JobID, Handler: d.job.Handler, Params: xxlParams(d.task.Params), BlockStrategy: xxlBlockStrategy(d), Timeout: d.job.TimeoutSeconds,
		LogID: XXLLogBase + d.ID, LogDateTime: int64(d.StartedAt), GlueType: "BEAN", BroadcastIndex: d.ShardIndex, BroadcastTotal: d.ShardTotal,
	})
	err := p.ask(ctx, d.URL, "run", run, d.timeout)
	if refusal, ok := errors.AsType[xxlRefusal](err); ok && d.repeat && strings.HasPrefix(string(refusal), "repeate trigger job") {
		err = nil
	}
	return "", err
}

func xxlParams(params json.RawMessage) string {
	var text string
	if json.Unmarshal(params, &text) != nil {
		return string(params)
	}
	return text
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

func (p xxlJob) busy(ctx context.Context, url string, jobID int32) (bool, error) {
	err := p.ask(ctx, url, "idleBeat", xxlJobID(jobID), askTimeout)
	if refusal, ok := errors.AsType[xxlRefusal](err); ok && !strings.Contains(string(refusal), "token") {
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

// log reads at most 512 KiB of the reply, because an instance sends the whole rest of the log, however long that is.
func (p xxlJob) log(ctx context.Context, call Call, fromLine int) (Log, error) {
	const maxBytes = 512 << 10
	request := fmt.Appendf(nil, `{"logDateTim":%d,"logId":%d,"fromLineNum":%d}`, int64(call.StartedAt), XXLLogBase+call.ID, fromLine)
	body, err := p.post(ctx, call.URL, "log", request, askTimeout, maxBytes)
	if err != nil {
		return Log{}, err
	}
	more := len(body) == maxBytes && !json.Valid(body)
	if more {
		body = closeString(body)
	}
	var reply struct{ Content, Data *xxlLog } // XXL-JOB 3.3 renamed content to data.
	if err := cmp.Or(xxlOutcome(body), json.Unmarshal(body, &reply)); err != nil {
		return Log{}, err
	}
	got := cmp.Or(reply.Data, reply.Content, &xxlLog{})
	log := Log{FromLine: fromLine, NextLine: max(fromLine, got.ToLineNum+1), More: more}
	switch text, whole := got.LogContent, strings.LastIndexByte(got.LogContent, '\n')+1; {
	case more && whole == 0:
		log.Text, log.NextLine = text+"…\n", fromLine+1
	case more:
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

// xxlRefusal is the reason that an instance gives for refusing a request.
type xxlRefusal string

func (r xxlRefusal) Error() string { return string(r) }

func xxlOutcome(body []byte) error {
	var reply struct {
		Code int
		Msg  string
	}
	switch {
	case json.Unmarshal(body, &reply) != nil || reply.Code == 0:
		return fmt.Errorf("the reply is not an XXL-JOB executor's: %.200q", body)
	case reply.Code != XXLSuccess:
		return xxlRefusal(cmp.Or(reply.Msg, fmt.Sprint("code ", reply.Code)))
	}
	return nil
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
