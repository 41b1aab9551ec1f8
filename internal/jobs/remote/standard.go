package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
)

// Request is the body that an instance gets in the standard protocol.
type Request struct {
	Executor    string          `json:"executor"`
	Key         string          `json:"key"`
	Handler     string          `json:"handler,omitempty"`
	Params      json.RawMessage `json:"params"`
	ScheduledAt instant.Time    `json:"scheduled_at"`
	Attempt     int             `json:"attempt"`
	ShardIndex  int             `json:"shard_index"`
	ShardTotal  int             `json:"shard_total"`
	// CallID is set if the result is to come by callback.
	CallID int64 `json:"call_id,omitempty,string"`
}

// standard sends each call as a signed POST.
type standard struct{ client signed.Client }

func (p standard) deliver(ctx context.Context, d delivery) (string, error) {
	request := Request{
		Executor: d.Executor, Key: d.task.Key, Handler: d.job.Handler, Params: d.task.Params, ScheduledAt: instant.Of(d.task.Due),
		Attempt: d.Attempt, ShardIndex: d.ShardIndex, ShardTotal: d.ShardTotal,
	}
	if d.byCallback() {
		request.CallID = d.ID
	}
	body, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	id := fmt.Sprintf("%s-%d", d.Firing, d.ShardIndex)
	if d.job.Handler != "" { // Otherwise the instance would drop a task as a repeat if only its handler was edited.
		id += fmt.Sprintf("-%x", crc32.ChecksumIEEE([]byte(d.job.Handler)))
	}
	reply, err := p.client.Post(ctx, signed.Request{URL: d.URL, Secrets: d.secrets, ID: id, Body: body, Timeout: d.timeout})
	return string(reply.Body), err
}
