package promotion

import (
	"cmp"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
)

// Act starts, pauses, resumes or terminates a campaign.
func (s *Service) Act(tx *gorm.DB, by Actor, id int64, action Action) (Promotion, error) {
	if err := by.check().Err(); err != nil {
		return Promotion{}, err
	}
	p, err := s.lockOne(tx, by, id)
	if err != nil {
		return Promotion{}, err
	}
	now := s.now()
	err = inOrder(
		func() error { return s.openDue(tx, now, []*Promotion{p}) },
		func() error { return s.readFlags(tx, by, now, p) },
		func() error { return s.checkAction(by, *p, action, now) },
		func() error { return outdateOffers(tx, p) },
	)
	if err != nil {
		return Promotion{}, err
	}

	steps := []Step{{p, by.Origin()}}
	switch {
	case action == Start:
		err = s.start(tx, now, steps[0])
	case action == Pause && p.State == Paused:
		err = takingOverPause.apply(tx, now, steps)
	case action == Pause:
		err = pausing.apply(tx, now, steps)
	case action == Resume:
		err = resuming.apply(tx, now, steps)
	case action == Terminate:
		if err = s.unschedule(tx, now, p); err == nil {
			err = s.finish(tx, terminating, now, steps)
		}
	}
	if err == nil && by.isOps() {
		err = protectOpsAction(tx, now, p, action)
	}
	if err == nil {
		err = readStretches(tx, now, p)
	}
	s.deriveFor(by, p, now)
	return *p, err
}

// protectOpsAction keeps a campaign's merchant from undoing an action that ops have taken.
func protectOpsAction(tx *gorm.DB, now Time, p *Promotion, action Action) error {
	switch action {
	case Start:
		return nil
	case Resume:
		return clearFlags(tx, p)
	case Pause:
		p.PausedByOps = true
		if err := database.UpdateIn(tx, "promotions", []int64{p.ID}, "paused_by_ops = TRUE"); err != nil {
			return err
		}
	}
	return flagSKUs(tx, now, p)
}

// start opens a campaign by hand, which moves its start to now.
func (s *Service) start(tx *gorm.DB, now Time, step Step) error {
	moved := []*revision{{at: now, old: new(*step.Promotion), next: step.Promotion}}
	step.StartsAt = now
	if step.AnnounceAt > now { // the campaign opens before it would have been announced
		step.AnnounceAt = 0
	}
	conflicts, err := slotConflicts(tx, now, true, moved)
	if err := cmp.Or(err, conflicts.Err()); err != nil {
		return err
	}
	return inOrder(
		func() error {
			return database.UpdateIn(tx, "promotions", []int64{step.ID}, "starts_at = ?, announce_at = ?", now, step.AnnounceAt)
		},
		func() error { return takeSlots(tx, moved) },
		func() error { return s.schedule(tx, now, moved) },
		func() error { return s.OpenNow(tx, now, step) },
	)
}

// CheckDelete returns the error that [Service.Delete] would refuse the campaign with, or nil.
func (p *Promotion) CheckDelete(db *gorm.DB, now Time) error {
	if !p.Over(now) && (p.State != Scheduled || p.DueToOpen(now)) {
		return p.refuse("invalid_transition", "cannot delete a campaign that has opened and is not final")
	}
	sold, err := withOrders(db, []int64{p.ID})
	if len(sold) > 0 {
		return p.refuse("invalid_transition", "cannot delete a campaign that has orders")
	}
	return err
}

// Delete removes a scheduled campaign, or a final one that never had an order. Its events stay.
func (s *Service) Delete(tx *gorm.DB, by Actor, id int64) error {
	p, err := s.lockOne(tx, by, id)
	if err != nil {
		return err
	}
	now, ids := s.now(), []int64{id}
	if err := s.runLateTask(tx, now, p); err != nil {
		return err
	}
	if err := p.CheckDelete(tx, now); err != nil {
		return err
	}
	if by.isOps() && p.State == Scheduled { // deleting it stops it, as terminating it would
		if err := flagSKUs(tx, now, p); err != nil {
			return err
		}
	}
	var log events.Log
	p.record(&log, events.PromotionDeleted, now, by.Origin(), events.Detail{})
	return inOrder(
		func() error { return s.unschedule(tx, now, p) },
		func() error { return freeSlots(tx, ids) },
		func() error { return database.DeleteIn(tx, "team_stock", "id", ids) },
		func() error { return database.DeleteIn(tx, "goods", "promotion_id", ids) },
		func() error { return database.DeleteIn(tx, "promotions", "id", ids) },
		func() error { return outdateOffers(tx, p) },
		func() error { return log.Write(tx) },
	)
}
