package promotion

import (
	"cmp"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/offerlog"
	"github.com/pintuan/pintuan/internal/problem"
)

// CreateSale creates a platform sale.
func (s *Service) CreateSale(tx *gorm.DB, by Actor, f SaleFields) (PlatformSale, error) {
	now := s.now()
	sales := []PlatformSale{{SaleTerms: f.applyTo(SaleTerms{Kind: GroupBuy, TimeZone: s.settings.TimeZone, StartsAt: now})}}
	sales[0].ZoneAssumed = f.TimeZone == nil && s.zoneConflictsWithOffset(sales[0].TimeZone, f.UTCOffset, sales[0].StartsAt, sales[0].EndsAt)
	err := addPlatformSales(tx, by, now, sales, false)
	return sales[0], err
}

// RepeatSale is [Service.Repeat] for a platform sale. The copies have no campaigns.
func (s *Service) RepeatSale(tx *gorm.DB, by Actor, id int64, r Repeat) ([]PlatformSale, error) {
	copies, _, err := s.RepeatPlatformSaleWithSkipped(tx, by, id, r)
	return copies, err
}

// RepeatPlatformSaleWithSkipped is like [Service.RepeatSale]. It also returns the starts that it skipped, because the series had them already.
func (s *Service) RepeatPlatformSaleWithSkipped(tx *gorm.DB, by Actor, id int64, r Repeat) (copies []PlatformSale, skipped []Time, err error) {
	if err = by.checkOps().Err(); err == nil && !r.DryRun {
		err = lockPlatformSaleTerms(tx, database.Exclusive) // so that this repeat sees the copies that an earlier one made
	}
	if err != nil {
		return nil, nil, err
	}
	original, err := s.GetSale(tx, id)
	if err == nil {
		original.TimeZone, err = s.repeatZone(r, original.TimeZone, original.ZoneAssumed)
	}
	if err != nil {
		return nil, nil, err
	}
	times, err := r.timetable(original.TimeZone)
	if err != nil {
		return nil, nil, err
	}
	now, series := s.now(), cmp.Or(original.SeriesID, id)
	starts, skipped, err := r.newStarts(tx.Table("platform_sales").Where("series_id = ?", series), times, max(original.StartsAt, now))
	if err := cmp.Or(err, checkSize(original, len(starts))); err != nil {
		return nil, nil, err
	}
	copies = make([]PlatformSale, len(starts))
	for i, start := range starts {
		move := times.mover(original.StartsAt, original.EndsAt, start)
		moved := SaleFields{StartsAt: &start, EndsAt: new(move(original.EndsAt)), EnrolUntil: new(move(original.EnrolUntil))}
		copies[i] = PlatformSale{SaleTerms: moved.applyTo(original.SaleTerms), SeriesID: series}
	}
	if err := addPlatformSales(tx, by, now, copies, r.DryRun); err != nil || r.DryRun || original.SeriesID != 0 {
		return copies, skipped, err
	}
	return copies, skipped, database.UpdateIn(tx, "platform_sales", []int64{id}, "series_id = ?", series)
}

// addPlatformSales validates new platform sales, and stores them unless it is a dry run.
func addPlatformSales(tx *gorm.DB, by Actor, now Time, sales []PlatformSale, dryRun bool) error {
	var log events.Log
	for i := range sales {
		sale := &sales[i]
		causes := append(by.checkOps(), sale.check(SaleTerms{}, now)...)
		if sale.SeriesID == 0 { // A repeat's first copies may be too near for enrolment. Their Enrolling says so.
			causes.Add(sale.checkEnrolmentOpen(now)...)
		}
		if err := causes.Err(); err != nil {
			return err
		}
		sale.Version, sale.CreatedAt = 1, now
		if !dryRun {
			if err := tx.Create(sale).Error; err != nil {
				return err
			}
		}
		sale.record(&log, events.PlatformSaleCreated, now, by, events.Detail{})
	}
	if dryRun {
		return nil
	}
	return log.Write(tx)
}

// SaleEdit sets fields of a platform sale.
type SaleEdit struct {
	// Version is the version of the platform sale that the edit is based on.
	Version int64 `json:"version" minimum:"1" maximum:"9007199254740991" doc:"The version that the edit is based on."`
	SaleFields
	DryRun bool `json:"dry_run,omitempty" doc:"Gives the same answer, but changes nothing."`
}

// EditSale edits a platform sale, and returns how many campaigns the edit moves. If the times change, all its unfinished
// campaigns move. Orders continue while the edit is checked, and wait only for its last few writes.
func (s *Service) EditSale(tx *gorm.DB, by Actor, id int64, e SaleEdit) (sale PlatformSale, moved int64, err error) {
	if !e.DryRun {
		if err := lockPlatformSaleTerms(tx, database.Exclusive); err != nil {
			return sale, 0, err
		}
	}
	old, err := s.GetSale(tx, id)
	if err != nil {
		return sale, 0, err
	}
	sale = old
	sale.SaleTerms = e.applyTo(old.SaleTerms)
	confirmsZone := e.TimeZone != nil && e.SaleFields == SaleFields{TimeZone: e.TimeZone}
	sale.ZoneAssumed = !confirmsZone && s.assumesZone(old.ZoneAssumed, old.asCampaignTerms(), sale.asCampaignTerms(), e.UTCOffset)
	if err := s.checkPlatformSaleEdit(tx, by, e.Version, &old, sale.SaleTerms); err != nil {
		return sale, 0, err
	}
	if sale.SaleTerms == old.SaleTerms {
		if confirmsZone && !e.DryRun {
			err = database.UpdateIn(tx, "platform_sales", []int64{id}, "zone_assumed = FALSE")
		}
		return sale, 0, err
	}
	if moved, err = checkEnrolledCampaigns(tx, s.now(), &old, sale.SaleTerms); err != nil {
		return sale, 0, err
	}
	sale.Version++
	sale.derive(s.now())
	if e.DryRun {
		return sale, moved, nil
	}

	// During those checks, the platform sale may have opened, ended or been acted on. So check again under its lock.
	if old, err = s.lockPlatformSale(tx, id); err == nil {
		err = s.checkPlatformSaleEdit(tx, by, e.Version, &old, sale.SaleTerms)
	}
	if err != nil {
		return sale, 0, err
	}
	changes, err := sale.changes(old.SaleTerms)
	if err != nil {
		return sale, 0, err
	}
	var action Action
	sale.SeriesID = old.SeriesID
	if sale.moves(old.SaleTerms) {
		action = move
	}
	err = s.storePlatformSale(tx, by, &sale, action, events.PlatformSaleUpdated, events.Detail{Changes: changes})
	return sale, moved, err
}

// checkPlatformSaleEdit validates a platform sale's new terms. checkEnrolledCampaigns checks its campaigns' goods.
func (s *Service) checkPlatformSaleEdit(tx *gorm.DB, by Actor, version int64, old *PlatformSale, next SaleTerms) error {
	now, causes := s.now(), by.checkOps()
	switch {
	case causes != nil:
		return causes
	case version != old.Version:
		return problem.Refuse("version_conflict", "is %d, but the sale has changed since, to version %d", version, old.Version).At("version")
	case next == old.SaleTerms:
		return nil
	case old.Over(now):
		return problem.Refuse("not_editable", "a sale that is over cannot be edited")
	case next.Kind != old.Kind:
		return problem.Refuse("not_editable", "cannot change").At("kind")
	}
	// Ask the campaigns' rows what has begun, because another node's clock may be ahead of this one. An approved campaign also counts as
	// opened if its open task is merely late, or if it has yet to catch up with a pause that came after the start.
	opened := gorm.Expr("(opened_at <> 0 OR review = ? AND closed_at = 0 AND (? OR ? AND last_act < ?))",
		Approved, old.PausedAt == 0 && old.StartsAt <= now, old.PausedAt >= old.StartsAt, old.LastAct)
	for _, begun := range []struct {
		field     string
		condition clause.Expr
		matters   bool
	}{
		{"starts_at", opened, next.StartsAt != old.StartsAt},
		{"announce_at", opened, next.AnnounceAt != old.AnnounceAt && next.StartsAt == old.StartsAt},
		{"ends_at", gorm.Expr("closed_at >= ends_at"), next.EndsAt != old.EndsAt && old.EndsAt < now+instant.Minute},
	} {
		if !begun.matters {
			continue
		}
		found, err := exists(enrolled(tx, old.ID).Where(begun.condition))
		if err != nil || found {
			return cmp.Or[error](err, problem.Refuse("not_editable", "cannot change, as it has come for some of the sale's campaigns").At(begun.field))
		}
	}
	return next.check(old.SaleTerms, now).Err()
}

func exists(campaigns *gorm.DB) (bool, error) {
	var ids []int64
	err := campaigns.Limit(1).Pluck("id", &ids).Error
	return len(ids) > 0, err
}

// lockPlatformSale blocks the orders and openings of all the platform sale's campaigns, so call it as late as possible.
func (s *Service) lockPlatformSale(tx *gorm.DB, id int64) (PlatformSale, error) {
	return s.GetSale(database.Exclusive.Rows(tx, "platform_sales"), id)
}

// Actions returns the actions that were possible when the platform sale was read.
func (s *PlatformSale) Actions() []Action {
	return map[SaleState][]Action{SaleScheduled: {Pause, Terminate}, SaleSelling: {Pause, Terminate}, SalePaused: {Resume, Terminate}}[s.State]
}

// ActOnSale pauses, resumes or terminates a platform sale, and with it all its campaigns.
func (s *Service) ActOnSale(tx *gorm.DB, by Actor, id int64, action Action) (PlatformSale, error) {
	if err := by.checkOps().Err(); err != nil {
		return PlatformSale{}, err
	}
	sale, err := s.lockPlatformSale(tx, id)
	if err != nil {
		return sale, err
	}
	if !slices.Contains(sale.Actions(), action) {
		return sale, problem.Refuse("invalid_transition", "cannot %s a sale that is %s", action, sale.State)
	}
	what := events.PlatformSaleResumed
	switch action {
	case Pause:
		sale.PausedAt, what = s.now(), events.PlatformSalePaused
	case Terminate:
		sale.TerminatedAt, what = s.now(), events.PlatformSaleTerminated
	default:
		sale.PausedAt = 0
	}
	sale.Version++
	err = s.storePlatformSale(tx, by, &sale, action, what, events.Detail{})
	return sale, err
}

// storePlatformSale writes a locked platform sale and its event. If action is set, it also adds an act for the campaigns to follow.
func (s *Service) storePlatformSale(tx *gorm.DB, by Actor, sale *PlatformSale, action Action, what events.Type, detail events.Detail) error {
	now := s.now()
	if action != "" {
		a := platformSaleAct{SaleID: sale.ID, Action: action, ActedAt: now, Actor: by.Name, Reason: by.Reason, StartsAt: sale.StartsAt, EndsAt: sale.EndsAt, AnnounceAt: sale.AnnounceAt}
		if err := tx.Create(&a).Error; err != nil {
			return err
		}
		sale.LastAct = a.ID
		if err := offerlog.Record(tx, offerlog.Change{Scope: offerlog.Everything}); err != nil {
			return err
		}
	}
	var log events.Log
	sale.record(&log, what, now, by, detail)
	if err := tx.Save(sale).Error; err != nil {
		return err
	}
	if err := log.Write(tx); err != nil || action == "" {
		return err
	}
	return s.startFollowing(tx, sale)
}

// DeleteSale removes a platform sale that has no campaigns. Its events stay.
func (s *Service) DeleteSale(tx *gorm.DB, by Actor, id int64) error {
	if err := by.checkOps().Err(); err != nil {
		return err
	}
	if err := lockPlatformSaleTerms(tx, database.Exclusive); err != nil {
		return err
	}
	sale, err := s.lockPlatformSale(tx, id)
	if err != nil {
		return err
	}
	if found, err := exists(enrolled(tx, id)); err != nil || found {
		return cmp.Or[error](err, problem.Refuse("invalid_transition", "cannot delete a sale that has campaigns"))
	}
	var log events.Log
	sale.record(&log, events.PlatformSaleDeleted, s.now(), by, events.Detail{})
	return inOrder(
		func() error { return tx.Where("sale_id = ?", id).Delete(&platformSaleAct{}).Error },
		func() error { return database.DeleteIn(tx, "platform_sales", "id", []int64{id}) },
		func() error { return log.Write(tx) },
	)
}
