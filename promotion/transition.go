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

// Step is a campaign that the transaction has locked, and what is about to
// change its state.
type Step struct {
	*Promotion
	Origin Origin
}

// Open starts scheduled campaigns selling, and schedules their closes.
func (s *Service) Open(tx *gorm.DB, now Time, steps ...Step) error {
	if err := opening.apply(tx, now, steps); err != nil {
		return err
	}
	closes := make([]trigger.Task, len(steps))
	for i, step := range steps {
		closes[i] = step.NextTask()
	}
	_, err := s.tasks.Add(tx, closes...)
	if errors.Is(err, trigger.ErrExists) { // a stray from a hand edit must not keep a sale shut
		return s.tasks.Set(tx, closes...)
	}
	return err
}

// OpenNow is Open for a campaign whose open task has not fired.
func (s *Service) OpenNow(tx *gorm.DB, now Time, step Step) error {
	if err := s.dropTask(tx, step.Promotion); err != nil {
		return err
	}
	return s.Open(tx, now, step)
}

// Close makes campaigns final whose ends have come, whether or not they ever opened.
func (s *Service) Close(tx *gorm.DB, now Time, steps ...Step) error {
	var ended, missed []Step
	for _, step := range steps {
		if step.State == Scheduled {
			missed = append(missed, step)
		} else {
			ended = append(ended, step)
		}
	}
	if err := s.finish(tx, missing, now, missed); err != nil {
		return err
	}
	return s.finish(tx, ending, now, ended)
}

// finish makes campaigns final, frees their SKUs, and has their teams settled.
// That is a task of its own, so that a close is punctual however much it sold.
func (s *Service) finish(tx *gorm.DB, t transition, now Time, steps []Step) error {
	if err := t.apply(tx, now, steps); err != nil {
		return err
	}
	if err := freeSlots(tx, stepIDs(steps)); err != nil {
		return err
	}
	sold, err := withOrders(tx, stepIDs(steps))
	if err != nil {
		return err
	}
	settles := make([]trigger.Task, len(sold))
	for i, id := range sold {
		settles[i] = trigger.Task{Executor: SettleExecutor, Key: fmt.Sprint(id)}
	}
	return s.tasks.Set(tx, settles...)
}

// Act starts, pauses, resumes or terminates a campaign.
func (s *Service) Act(tx *gorm.DB, by Actor, id int64, action Action) (Promotion, error) {
	if err := by.check().Err(); err != nil {
		return Promotion{}, err
	}
	p, err := lockOne(tx, by, id)
	if err != nil {
		return Promotion{}, err
	}
	now := s.now()
	p.allow(now)
	if !slices.Contains(p.AllowedActions, action) {
		return Promotion{}, p.refuse("invalid_transition", "cannot %s a campaign that is %s", action, p.phase(now))
	}

	steps := []Step{{p, by.Origin()}}
	switch action {
	case Start:
		err = s.start(tx, now, steps[0])
	case Pause:
		err = pausing.apply(tx, now, steps)
	case Resume:
		err = resuming.apply(tx, now, steps)
	case Terminate:
		if err = s.dropTask(tx, p); err == nil {
			err = s.finish(tx, terminating, now, steps)
		}
	}
	return *p, err
}

// start opens a campaign by hand, which moves its start to now.
func (s *Service) start(tx *gorm.DB, now Time, step Step) error {
	step.StartsAt = now
	moved := []*revision{{old: step.Promotion, next: step.Promotion}}
	conflicts, err := overlaps(tx, moved)
	if err := cmp.Or(err, conflicts.Err()); err != nil {
		return err
	}
	if err := tx.Table("promotions").Where("id = ?", step.ID).Update("starts_at", now).Error; err != nil {
		return err
	}
	if err := takeSlots(tx, moved); err != nil {
		return err
	}
	return s.OpenNow(tx, now, step)
}

// Delete removes a campaign that is scheduled, or final and never had an order.
// Its events stay.
func (s *Service) Delete(tx *gorm.DB, by Actor, id int64) error {
	p, err := lockOne(tx, by, id)
	if err != nil {
		return err
	}
	now, ids := s.now(), []int64{id}
	if p.State != Scheduled && p.State != Final {
		return p.refuse("invalid_transition", "cannot delete a campaign that has opened and is not final")
	}
	sold, err := withOrders(tx, ids)
	if err != nil {
		return err
	}
	if len(sold) > 0 {
		return p.refuse("invalid_transition", "cannot delete a campaign that has orders")
	}

	if err := s.dropTask(tx, p); err != nil {
		return err
	}
	if err := freeSlots(tx, ids); err != nil {
		return err
	}
	if err := database.DeleteIn(tx, "goods", "promotion_id", ids); err != nil {
		return err
	}
	if err := database.DeleteIn(tx, "promotions", "id", ids); err != nil {
		return err
	}
	var log events.Log
	p.record(&log, events.PromotionDeleted, now, by.Origin(), events.Detail{})
	return log.Write(tx)
}

// dropTask cancels the task that a campaign waits for, if it has one.
func (s *Service) dropTask(tx *gorm.DB, p *Promotion) error {
	return s.dropTasks(tx, p.NextTask().Executor, p)
}

func (s *Service) dropTasks(tx *gorm.DB, executor string, campaigns ...*Promotion) error {
	keys := make([]string, len(campaigns))
	for i, p := range campaigns {
		keys[i] = p.key()
	}
	if err := s.tasks.Delete(tx, executor, keys...); !errors.Is(err, trigger.ErrNotFound) {
		return err
	}
	return nil
}

// times are what the transition sets a campaign's opened_at to, unless that is set, and its closed_at.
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
	p.Version++
}

// apply is every transition's write: one update guarded by the stored state, and the events.
func (t transition) apply(tx *gorm.DB, now Time, steps []Step) error {
	openedAt, closedAt := t.times(now)
	from := make([][]string, len(t.from))
	for i, state := range t.from {
		from[i] = []string{state.Status, state.OptionStatus}
	}
	for part := range slices.Chunk(steps, database.Chunk) {
		result := tx.Exec("UPDATE "+database.Keyed(tx, "promotions")+`
			SET status = ?, option_status = ?, version = version + 1,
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
