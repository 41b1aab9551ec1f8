package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/trigger"
)

// send makes a route's call, and returns the call's failure apart from the database's error.
// If an instance cannot be reached, it tries the next. It does not if an instance fails or is slow,
// because the job may have had an effect there, and max_attempts says how often to risk that.
func (a *attempt) send(ctx context.Context, r route) (failure, err error) {
	timeout := a.timeout()
	if r.call.supervised() {
		timeout = queueTimeout
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	secrets := a.executor.Retired.Signing(a.executor.Secret, a.now())
	for {
		said, refusal := a.protocols[r.call.Protocol].deliver(bounded, delivery{r.call, a.task, a.job, secrets, timeout, r.repeat})
		if refusal == nil {
			return nil, a.delivered(ctx, r.call, said)
		}
		failure = errors.Join(failure, fmt.Errorf("%s: %w", signed.Host(r.call.URL), refusal))
		noReply, silent := errors.AsType[signed.NoReply](refusal)
		late := bounded.Err() != nil
		if ctx.Err() != nil { // The node is stopping, or the task has been ended.
			return failure, ctx.Err()
		}
		a.router.failed(r.call.URL, a.now(), silent)
		switch {
		case r.call.byCallback() && (late || silent && noReply.Connected()): // The instance may be running the job, so no other may start it.
			return failure, a.giveUp(ctx, r.call, refusal.Error())
		case late || !silent || len(r.urls) == 1:
			return failure, a.recordOutcome(ctx, r.call, Failed, refusal.Error())
		}
		if moved, err := a.tryNext(ctx, &r, refusal); !moved {
			return failure, err
		}
	}
}

func (a *attempt) delivered(ctx context.Context, call Call, said string) error {
	if !call.byCallback() { // If this write is lost and another shard fails, the call is repeated under the same id.
		return a.recordOutcome(ctx, call, Succeeded, said)
	}
	return a.db.Write(ctx, func(tx *gorm.DB) error { return database.UpdateIn(tx, callsTable, []int64{call.ID}, "accepted = TRUE") })
}

// recordOutcome stores an outcome that this node has seen for itself.
func (a *attempt) recordOutcome(ctx context.Context, call Call, outcome CallOutcome, reply string) error {
	if call.byCallback() {
		_, err := a.endCall(ctx, call, outcome, reply)
		return err
	}
	if !a.storesCalls() {
		return nil
	}
	return a.db.Write(ctx, func(tx *gorm.DB) error {
		_, err := a.storeResult(tx, call, outcome, reply)
		return err
	})
}

// tryNext fails a route's call and makes one for the next instance, unless the first call's result has come meanwhile.
// If the next instance is occupied, it makes no call and returns an occupiedError, so that the task is postponed.
func (a *attempt) tryNext(ctx context.Context, r *route, why error) (moved bool, err error) {
	from := *r
	var occupied error
	err = a.changeCalls(ctx, func(tx *gorm.DB) (err error) {
		if a.storesCalls() {
			if moved, err = a.setOutcome(tx, from.call, Failed, why.Error()); !moved {
				return err
			}
		}
		moved, r.urls, occupied = true, from.urls[1:], nil
		if err = a.newCall(tx, r); errors.As(err, new(occupiedError)) {
			occupied, err = err, nil // The first call must stay failed.
		}
		return err
	})
	if errors.Is(err, trigger.ErrNotFound) {
		return false, nil
	}
	err = cmp.Or(err, occupied)
	return moved && err == nil, err
}
