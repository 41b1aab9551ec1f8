package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/trigger"
)

var errNoInstance = errors.New("the executor has no live instance")

// Call is the body that an instance gets.
type Call struct {
	Executor    string          `json:"executor"`
	Key         string          `json:"key"`
	Params      json.RawMessage `json:"params"`
	ScheduledAt instant.Time    `json:"scheduled_at"`
	Attempt     int             `json:"attempt"`
	ShardIndex  int             `json:"shard_index"`
	ShardTotal  int             `json:"shard_total"`
}

// caller runs one executor's tasks on this node.
type caller struct {
	*Service
	router router
}

func (c *caller) run(ctx context.Context, task trigger.Task) error {
	x, err := find(c.db.WithContext(ctx), task.Executor)
	if missing(err) { // another node has deleted it, and its tasks are to wait
		return cmp.Or(trigger.Postpone(c.Sync(ctx)), trigger.Again(task.Due))
	} else if err != nil {
		return trigger.Postpone(err)
	}
	var urls []string
	for _, instance := range x.live(c.now()) {
		urls = append(urls, instance.URL)
	}
	switch {
	case len(urls) == 0:
		return errNoInstance
	case x.Routing == Broadcast:
		return c.broadcast(ctx, x, task, urls)
	default:
		return c.call(ctx, x, task, 0, 1, c.router.next(urls, task.Failures > 0, c.now()))
	}
}

// firing is the same on every attempt at a task. An edit makes it another, or
// the instance would drop the new params as a repeat.
func firing(task trigger.Task) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", task.ID, task.Due.UnixMilli(), task.Params))
	return fmt.Sprintf("%x", sum[:16])
}

// call makes one attempt at a shard. It passes over the instances that cannot
// be reached, but not one that fails or is slow: the job may have had an effect
// there, and how often to risk that is for max_attempts to say.
func (c *caller) call(ctx context.Context, x stored, task trigger.Task, index, total int, urls []string) error {
	body, err := json.Marshal(Call{task.Executor, task.Key, task.Params, instant.Of(task.Due), task.Failures + 1, index, total})
	if err != nil {
		return err
	}
	call := signed.Call{Secret: x.Secret, ID: fmt.Sprintf("%s-%d", firing(task), index), Body: body, Timeout: time.Duration(x.TimeoutSeconds) * time.Second}
	ctx, cancel := context.WithTimeout(ctx, call.Timeout)
	defer cancel()

	var failures []error
	for _, call.URL = range urls {
		status, err := c.client.Post(ctx, call)
		if err == nil {
			return nil
		}
		c.router.failed(call.URL, failure{at: c.now(), silent: status == 0})
		failures = append(failures, fmt.Errorf("%s: %w", host(call.URL), err))
		if status != 0 || ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}

// host names an instance in an error. The rest of its URL may hold a token.
func host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "an instance"
	}
	return u.Host
}
