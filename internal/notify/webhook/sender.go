package webhook

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/batch"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/trigger"
)

const (
	timeout = 10 * time.Second
	// rereadAfter is how long a task goes on calling a webhook before it reads the webhook's row again.
	rereadAfter = 100 * time.Millisecond
)

var (
	errDeleted = errors.New("the webhook has been deleted")
	// A missing row fails only the present attempt, because a replica that lags may not have the row yet.
	errNoDelivery = errors.New("the delivery cannot be found in the database")
	errNoWebhook  = errors.New("the webhook cannot be found in the database")
	errNoEvent    = errors.New("the delivery's event cannot be found in the database")
)

// sender makes all of a node's calls to one webhook, over connections of its own.
type sender struct {
	*Service
	id    int64
	pool  *signed.Pool
	calls limiter
	// pageTurn admits the page that is starting its calls, so that earlier pages go first.
	// pageRoom admits that page and the next, so that no other holds its events in memory while it waits.
	pageTurn, pageRoom gate
	// ownTurn lets one delivery with a task of its own wait for the limiter at a time, as one page does. So a crowd of retries takes
	// only every second call from new events.
	ownTurn gate
	// outcomes lets the deliveries that have tasks of their own share transactions.
	outcomes batch.Queues[int64, *attempt, struct{}]

	hookMu             sync.Mutex // It is held while the row is read, and while a reply is obeyed.
	hook               *row
	readAt, answeredAt time.Time // when the read of hook began and ended
	obeyed             demand
	obeyedAt           time.Time
}

func (s *Service) newSender(id int64) *sender {
	return &sender{
		Service: s, id: id, pool: signed.NewPool(MaxConcurrency), calls: limiter{shares: &s.shares},
		pageTurn: make(gate, 1), pageRoom: make(gate, 2), ownTurn: make(gate, 1),
	}
}

// gate admits as many callers at once as its capacity, in the order in which they came.
type gate chan struct{}

func (g gate) run(ctx context.Context, work func() error) error {
	select {
	case g <- struct{}{}:
		defer func() { <-g }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// deliver makes one attempt at a delivery that has a task of its own. An error of the database postpones the task, and costs no attempt.
func (x *sender) deliver(ctx context.Context, task trigger.Task) error {
	began := time.Now()
	found, err := readAttempts(x.db.WithContext(ctx), "id = ?", task.Key)
	if err != nil {
		return trigger.Postpone(err)
	} else if len(found) == 0 {
		return errNoDelivery
	}
	a := found[0]
	a.isLast = task.Failures+1 >= retry.Attempts
	err = x.ownTurn.run(ctx, func() (err error) {
		a.hook, err = x.admit(ctx, task, began)
		return err
	})
	if err != nil {
		return unlessDeleted(err)
	}
	if err := x.call(ctx, a); err != nil {
		return err
	}
	_, err = x.outcomes.Join(ctx, x.id, a, func(ctx context.Context, attempts []*attempt) ([]struct{}, error) {
		return make([]struct{}, len(attempts)), x.store(ctx, x.id, attempts)
	})
	switch {
	case err != nil, a.EventType == testEvent: // A test is not retried, because its outcome is all that was wanted.
		return trigger.Postpone(err)
	case a.isFree():
		return trigger.Again(task.Due)
	}
	return a.failure
}

// unlessDeleted lets the task of a deleted webhook finish.
func unlessDeleted(err error) error {
	if errors.Is(err, errDeleted) {
		return nil
	}
	return err
}

// admit waits until there is room for a call, and returns the webhook. [sender.call] must follow.
// If the webhook cannot be called now, the error is the answer for the engine, or errDeleted.
func (x *sender) admit(ctx context.Context, task trigger.Task, began time.Time) (r *row, err error) {
	if err := x.calls.acquire(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			x.calls.release()
		}
	}()
	switch r, err = x.read(ctx, began); {
	case err != nil:
		return nil, trigger.Postpone(err)
	case r.ID == 0:
		return nil, errNoWebhook
	case r.Deleted:
		return nil, errDeleted
	case trigger.Stopping(ctx): // The node would not wait for the reply, and another would repeat the call.
		return nil, trigger.Again(task.Due)
	case r.Disabled: // This node's next Dispatch will unregister the executors.
		return nil, trigger.Again(task.Due)
	case x.now() < r.NextCallAt:
		return nil, trigger.Again(r.NextCallAt.Std())
	case r.bot() != nil:
		if wait, err := x.takeTurn(ctx, *r); wait != 0 || err != nil {
			return nil, cmp.Or(trigger.Postpone(err), trigger.Again(wait.Std()))
		}
	}
	return r, nil
}

// read returns the webhook as it was at some moment since a task began, and within rereadAfter. Nobody may change the result.
func (x *sender) read(ctx context.Context, began time.Time) (*row, error) {
	x.hookMu.Lock()
	defer x.hookMu.Unlock()
	if now := time.Now(); !x.readAt.After(began) || now.Sub(x.answeredAt) > rereadAfter {
		var r row
		if err := x.db.WithContext(ctx).Find(&r, x.id).Error; err != nil {
			return nil, err
		}
		x.hook, x.readAt, x.answeredAt = &r, now, time.Now()
	}
	return x.hook, nil
}

// call makes an attempt that has been admitted, and sets its outcome. It returns an error only if the outcome must not be stored.
func (x *sender) call(ctx context.Context, a *attempt) error {
	defer x.calls.release() // This comes last, so that the next call knows what this reply has asked for.
	a.AttemptedAt = x.now()
	reply, failure := x.post(ctx, a)
	a.setOutcome(reply.Status, failure)
	x.meters.Delivered(strings.ToLower(string(a.Status)))
	return trigger.Postpone(x.obey(ctx, a.hook, reply))
}

func (x *sender) post(ctx context.Context, a *attempt) (signed.Reply, error) {
	if a.hook.bot() != nil {
		return x.postMessage(ctx, *a.hook, a.Message)
	}
	id, event := key(a.EventID), a.event
	if a.EventType == testEvent {
		id, event = "test-"+key(a.ID), &events.Event{Type: testEvent, OccurredAt: a.CreatedAt, Origin: events.Origin{Actor: events.System}, Data: []byte("{}")}
	} else if event == nil {
		return signed.Reply{}, errNoEvent
	}
	body, err := event.JSON()
	if err != nil {
		return signed.Reply{}, err
	}
	began := time.Now()
	reply, err := x.pool.Post(ctx, signed.Request{URL: a.hook.URL, Secrets: a.hook.Retired.Signing(a.hook.Secret, a.AttemptedAt), ID: id, Body: body, Timeout: timeout})
	// The refusal of a whole type does not show that the receiver has too many calls.
	if refused := reply.Status/100 > 2 && reply.Status != http.StatusTooManyRequests; !refused || !a.hook.refuses(a.EventType, a.AttemptedAt) {
		x.calls.learn(outcome{began, time.Now(), reply.Status})
	}
	return reply, err
}

// obey does what a reply asks, for all of the webhook's deliveries on all nodes. A 410 disables the webhook, and a 429 or a Retry-After delays its calls.
// Hundreds of calls may get the same reply at once, so one write serves all the replies that came before it.
func (x *sender) obey(ctx context.Context, called *row, reply signed.Reply) (err error) {
	const pause = 5 * time.Second
	gone, wait := reply.Status == http.StatusGone, cmp.Or(reply.RetryAfter, pause)
	if !gone && reply.Status != http.StatusTooManyRequests && (reply.Status/100 == 2 || reply.RetryAfter == 0) {
		return nil
	}
	asked, came := demand{called.URL, gone, wait.Round(time.Second)}, time.Now()
	x.hookMu.Lock()
	defer x.hookMu.Unlock()
	if asked == x.obeyed && x.obeyedAt.After(came) {
		return nil
	}
	began := time.Now()
	if gone {
		_, err = x.change(ctx, x.id, func(now *row) error {
			now.Disabled = now.Disabled || now.URL == called.URL
			return nil
		})
	} else {
		err = x.db.Write(ctx, func(tx *gorm.DB) error { return x.holdOff(tx, x.id, wait) })
	}
	if err == nil {
		x.obeyed, x.obeyedAt, x.readAt = asked, began, time.Time{}
	}
	return err
}

// demand is what a receiver at a URL has asked for: to be disabled, or to be left alone for a while.
type demand struct {
	url  string
	gone bool
	wait time.Duration
}

// holdOff keeps a webhook from being called for at least d.
func (s *Service) holdOff(tx *gorm.DB, id int64, d time.Duration) error {
	until := instant.Of(s.tasks.Now().Add(d))
	return database.ByKey(tx, "webhooks").Where("id = ? AND next_call_at < ?", id, until).Update("next_call_at", until).Error
}
