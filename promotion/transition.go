package promotion

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Step is a locked campaign whose state is about to change, with the origin that its event will record.
type Step struct {
	*Promotion
	Origin Origin
}

// Open makes scheduled campaigns start selling, and adds their close tasks.
func (s *Service) Open(tx *gorm.DB, now Time, steps ...Step) error {
	if err := opening.apply(tx, now, steps); err != nil {
		return err
	}
	closes := nextTasks(steps)
	_, err := s.tasks.Add(tx, closes...)
	if errors.Is(err, trigger.ErrExists) { // a close task left by a manual edit of the database must not stop the opening
		return s.tasks.Set(tx, closes...)
	}
	return err
}

// OpenNow is [Service.Open] for campaigns whose open tasks have not fired. It cancels those tasks.
func (s *Service) OpenNow(tx *gorm.DB, now Time, steps ...Step) error {
	if err := s.cancelTasks(tx, nextTasks(steps)...); err != nil {
		return err
	}
	return s.Open(tx, now, steps...)
}

func nextTasks(steps []Step) []trigger.Task {
	tasks := make([]trigger.Task, len(steps))
	for i, step := range steps {
		tasks[i] = step.NextTask()
	}
	return tasks
}

// Close makes campaigns final at their ends, whether or not they ever opened.
func (s *Service) Close(tx *gorm.DB, now Time, steps ...Step) error {
	var lapsed, missed, ended []Step
	for _, step := range steps {
		switch {
		case !step.Approved():
			lapsed = append(lapsed, step)
		case step.State == Scheduled:
			missed = append(missed, step)
		default:
			ended = append(ended, step)
		}
	}
	return inOrder(
		func() error { return s.finish(tx, endingUnapproved, now, lapsed) },
		func() error { return s.finish(tx, missing, now, missed) },
		func() error { return s.finish(tx, ending, now, ended) },
	)
}

// finish makes campaigns final.
func (s *Service) finish(tx *gorm.DB, t transition, now Time, steps []Step) error {
	if err := t.apply(tx, now, steps); err != nil {
		return err
	}
	finished := make([]*Promotion, len(steps))
	for i, step := range steps {
		finished[i] = step.Promotion
	}
	return s.freeAndSettle(tx, finished)
}

// freeAndSettle frees the SKUs of campaigns that have turned final, deletes their hashes of erased buyers, and adds the tasks that settle their orders.
// Settling is a separate task, so that a campaign closes on time however many orders it has.
func (s *Service) freeAndSettle(tx *gorm.DB, finished []*Promotion) error {
	var ids, hashed []int64
	for _, p := range finished {
		if ids = append(ids, p.ID); p.ErasureKey != "" {
			hashed = append(hashed, p.ID)
		}
	}
	return inOrder(
		func() error { return freeSlots(tx, ids) },
		func() error { return database.DeleteIn(tx, "erased_limits", "promotion_id", hashed) },
		func() error { return database.UpdateIn(tx, "promotions", hashed, "erasure_key = ''") },
		func() error { return s.addTaskIfOrdered(tx, trigger.Task{Executor: SettleExecutor}, ids) },
	)
}

// addTaskIfOrdered sets a task, due at once, for each of the campaigns that has ever had an order. It fills in the task's key.
func (s *Service) addTaskIfOrdered(tx *gorm.DB, task trigger.Task, ids []int64) error {
	sold, err := withOrders(tx, ids)
	if err != nil {
		return err
	}
	tasks := make([]trigger.Task, len(sold))
	for i, id := range sold {
		tasks[i] = task
		tasks[i].Key = fmt.Sprint(id)
	}
	return s.tasks.Set(tx, tasks...)
}

// times returns the opened_at and closed_at that the transition sets. A campaign that already has an opened_at keeps it.
func (t transition) times(now Time) (openedAt, closedAt Time) {
	if t.event == events.PromotionOpened {
		return now, 0
	} else if t.to == Final {
		return 0, now
	}
	return 0, 0
}

// change makes the transition in memory.
func (t transition) change(p *Promotion, now Time) {
	openedAt, closedAt := t.times(now)
	p.State, p.OpenedAt, p.ClosedAt, p.CloseCause = t.to, cmp.Or(p.OpenedAt, openedAt), closedAt, t.cause
	p.Version, p.PausedByPlatformSale, p.PausedByOps = p.Version+1, false, false
}

// apply stores the transition and its events. The update also checks the stored state, and fails if that does not allow the transition.
func (t transition) apply(tx *gorm.DB, now Time, steps []Step) error {
	openedAt, closedAt := t.times(now)
	from := make([][]string, len(t.from))
	for i, state := range t.from {
		from[i] = []string{state.Status, state.OptionStatus}
	}
	for part := range slices.Chunk(steps, database.Chunk) {
		result := tx.Exec("UPDATE "+database.Keyed(tx, "promotions")+`
			SET status = ?, option_status = ?, version = version + 1, paused_by_sale = FALSE, paused_by_ops = FALSE,
				opened_at = COALESCE(NULLIF(opened_at, 0), ?), closed_at = ?, close_cause = ?
			WHERE id IN ? AND (status, option_status) IN ?`, t.to.Status, t.to.OptionStatus, openedAt, closedAt, t.cause, stepIDs(part), from)
		if result.Error != nil {
			return result.Error
		}
		if result.RowsAffected != int64(len(part)) {
			return problem.Refuse("invalid_transition", "a campaign is not in a state that leads to %s", t.event)
		}
		var log events.Log
		for _, step := range part {
			t.change(step.Promotion, now)
			step.record(&log, t.event, now, step.Origin, events.Detail{Cause: string(t.cause)})
		}
		if err := log.Write(tx); err != nil {
			return err
		}
	}
	return nil
}

func stepIDs(steps []Step) []int64 {
	ids := make([]int64, len(steps))
	for i, step := range steps {
		ids[i] = step.ID
	}
	return ids
}

func (p *Promotion) refuse(code, format string, args ...any) problem.Cause {
	cause := problem.Refuse(code, format, args...)
	cause.PromotionID = p.ID
	return cause
}
