package orders

import (
	"cmp"
	"context"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// RefundResult is the shop's report on an attempt at a refund.
type RefundResult struct {
	Succeeded bool   `json:"succeeded"`
	Reversed  bool   `json:"reversed,omitempty" doc:"The provider has taken back the success of this attempt, so the refund is owed again. It needs attempt."`
	Attempt   int64  `json:"attempt,omitempty" minimum:"1" maximum:"1000000" doc:"The default is the present one."`
	Detail    string `json:"detail,omitempty" maxLength:"2000"`
}

func (result RefundResult) check(r *Refund) error {
	var causes problem.List
	causes.Text("detail", result.Detail, maxDetail)
	if result.Attempt != 0 {
		causes.Range("attempt", result.Attempt, 1, r.Attempt)
	}
	switch {
	case !result.Reversed:
	case result.Succeeded:
		causes.Add(problem.Field("reversed", "cannot be true in the report of a success"))
	case result.Attempt == 0:
		causes.Add(problem.Field("attempt", "is required"))
	case r.Amount == 0:
		causes.Add(problem.Field("reversed", "cannot be true for a refund of 0"))
	}
	return causes.Err()
}

// ReportRefund records the result of an attempt. Reports can repeat and arrive out of order,
// so one that is repeated or out of date changes nothing, and is not an error.
func (s *Service) ReportRefund(ctx context.Context, by promotion.Actor, id int64, result RefundResult) (Refund, error) {
	return s.changeRefund(ctx, by, id, func(r *Refund, now instant.Time) error {
		if err := result.check(r); err != nil {
			return err
		}
		attempt := cmp.Or(result.Attempt, r.Attempt)
		switch {
		case attempt <= r.ReversedAttempt:
		case r.Status == RefundSucceeded:
			return r.reportAfterSuccess(result, attempt, now)
		case result.Succeeded: // the money has gone back, even if this is an earlier attempt
			r.Status, r.SucceededAttempt, r.Detail, r.FinishedAt = RefundSucceeded, attempt, result.Detail, now
		case result.Reversed: // the reversal has arrived before the report of the success
			r.reverse(result.Detail, now)
		case r.Status == RefundPending && attempt == r.Attempt:
			r.Status, r.Detail, r.FinishedAt = RefundFailed, result.Detail, now
		}
		return nil
	})
}

// PaidBy returns the first attempt that succeeded. If none is recorded, it returns the present attempt.
func (r Refund) PaidBy() int64 { return cmp.Or(r.SucceededAttempt, r.Attempt) }

// reportAfterSuccess applies a report to a refund that has succeeded. The attempts after the successful one
// had the same key, so they count as successful too. Only a reversal undoes a success.
func (r *Refund) reportAfterSuccess(result RefundResult, attempt int64, now instant.Time) error {
	switch {
	case result.Succeeded:
		r.SucceededAttempt = min(attempt, r.PaidBy())
	case result.Reversed && attempt >= r.PaidBy():
		r.reverse(result.Detail, now)
	case result.Reversed, attempt >= r.PaidBy():
		return problem.Refuse("already_succeeded", "attempt %d has succeeded; if the provider has reversed it, report that attempt as reversed", r.PaidBy())
	}
	return nil
}

// reverse makes a refund owed again, under a new key. All its attempts so far had the old key, so none can succeed any more.
func (r *Refund) reverse(detail string, now instant.Time) {
	r.Status, r.Detail, r.FinishedAt = RefundFailed, detail, now
	r.Reversals, r.ReversedAttempt, r.SucceededAttempt = r.Reversals+1, r.Attempt, 0
	r.deriveKey()
}

// RetryRefund requests a failed refund again.
func (s *Service) RetryRefund(ctx context.Context, by promotion.Actor, id int64) (Refund, error) {
	return s.changeRefund(ctx, by, id, func(r *Refund, _ instant.Time) error {
		if r.Status != RefundFailed {
			return problem.Refuse("invalid_transition", "cannot retry a refund that is %s", strings.ToLower(string(r.Status)))
		}
		r.Status, r.Attempt, r.Detail, r.FinishedAt = RefundPending, r.Attempt+1, "", 0
		return nil
	})
}

// changeRefund calls fn with a locked refund, and stores what has changed.
func (s *Service) changeRefund(ctx context.Context, by promotion.Actor, id int64, fn func(*Refund, instant.Time) error) (Refund, error) {
	if err := checkActor(by); err != nil {
		return Refund{}, err
	}
	return database.Change(ctx, s.db, func(tx *gorm.DB) (Refund, error) {
		r, err := FindRefund(database.Exclusive.Rows(tx, "refunds"), by, id)
		if err != nil {
			return r, err
		}
		was, now := r, s.now()
		if err := fn(&r, now); err != nil || r == was {
			return r, err
		}
		err = tx.Select("status", "attempt", "detail", "finished_at", "reversals", "reversed_attempt", "succeeded_attempt").Updates(&r).Error
		if err != nil || r.Status == was.Status && r.Key == was.Key {
			return r, err
		}
		var log events.Log
		r.record(log.Add, now, by.Origin())
		return r, log.Write(tx)
	})
}
