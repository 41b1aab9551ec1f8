package promotion

import (
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Edit sets fields of the campaign with an id, or with none, of a new one.
type Edit struct {
	ID int64
	// Version is the one that the edit was based on.
	Version int64
	Fields
	// Row is where the edit stands in a sheet, if it comes from one. Refusals
	// then name it, and it passes at any version if it changes nothing.
	Row int

	shift *offsets
}

type offsets struct{ start, end Time }

// Outcome is a campaign after an edit.
type Outcome struct {
	Promotion
	// Old is nil for a new campaign. It has the same version if nothing changed.
	Old *Promotion
}

// Save creates or edits one campaign.
func (s *Service) Save(tx *gorm.DB, by Actor, e Edit) (Promotion, error) {
	outcomes, err := s.SaveAll(tx, by, []Edit{e}, false)
	if err != nil {
		return Promotion{}, err
	}
	return outcomes[0].Promotion, nil
}

// Shift moves the times of many campaigns. One that has opened keeps its start.
type Shift struct {
	IDs             []int64 `json:"ids" minItems:"1" maxItems:"1000"`
	StartsBySeconds int64   `json:"starts_by_seconds,omitempty" minimum:"-315360000" maximum:"315360000"`
	EndsBySeconds   int64   `json:"ends_by_seconds,omitempty" minimum:"-315360000" maximum:"315360000"`
	DryRun          bool    `json:"dry_run,omitempty"`
}

// Shift is SaveAll for a shift.
func (s *Service) Shift(tx *gorm.DB, by Actor, shift Shift) ([]Outcome, error) {
	const maxShifted = 1000
	var causes problem.List
	if len(shift.IDs) == 0 || len(shift.IDs) > maxShifted {
		causes.Add(problem.Field("ids", "must have from 1 to %d items", maxShifted))
	}
	causes.Range("starts_by_seconds", shift.StartsBySeconds, -maxSeconds, maxSeconds)
	causes.Range("ends_by_seconds", shift.EndsBySeconds, -maxSeconds, maxSeconds)

	offsets := &offsets{Time(shift.StartsBySeconds) * instant.Second, Time(shift.EndsBySeconds) * instant.Second}
	edits := make([]Edit, len(shift.IDs))
	for i, id := range shift.IDs {
		edits[i] = (Edit{ID: id, shift: offsets})
		if id <= 0 {
			causes.Add(problem.Field(fmt.Sprintf("ids[%d]", i), "must be a campaign's id"))
		}
	}
	if len(causes) > 0 {
		return nil, causes
	}
	return s.SaveAll(tx, by, edits, shift.DryRun)
}

// SaveAll makes all the edits or none. They are judged on their final state, so
// campaigns that are back to back can move together, and a refusal lists every
// offender. A dry run answers the same, but locks and writes nothing, and gives no
// new ids.
func (s *Service) SaveAll(tx *gorm.DB, by Actor, edits []Edit, dryRun bool) ([]Outcome, error) {
	var ids []int64
	for _, e := range edits {
		if e.ID != 0 {
			ids = append(ids, e.ID)
		}
	}
	stored, err := load(tx, tx, by, ids)
	if err == nil && !dryRun {
		err = s.lockEdited(tx, by, edits, stored)
	}
	if err != nil {
		return nil, err
	}
	now, causes := s.now(), by.check()
	var all, touched []*revision
	var unplaced []int64
	seen := map[int64]bool{}
	for _, e := range edits {
		old := stored[e.ID]
		if e.ID != 0 && (old == nil || seen[e.ID]) {
			cause := notFound(e.ID)
			if old != nil {
				cause = problem.New(problem.Invalid, "invalid", "campaign %d is given twice", e.ID)
			}
			cause.Row, cause.PromotionID = e.Row, e.ID
			causes.Add(cause)
			continue
		}
		seen[e.ID] = true
		r := revise(by, e, old, now)
		all = append(all, r)
		wrong := r.check(by, e, now)
		causes.Add(r.own(wrong...)...)
		if slices.ContainsFunc(wrong, concernsSlots) {
			unplaced = append(unplaced, e.ID)
		} else if r.touches() {
			touched = append(touched, r)
		}
	}
	conflicts, err := overlaps(tx, where(touched, (*revision).movesSlots), unplaced...)
	if err != nil {
		return nil, err
	}
	causes.Add(conflicts...)
	if len(causes) > 0 {
		return nil, causes
	}

	if dryRun {
		for _, r := range where(touched, func(r *revision) bool { return r.next.dueToOpen(now) }) {
			opening.change(r.next, now)
		}
	} else if err := s.store(tx, by, now, touched); err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(all))
	for i, r := range all {
		r.next.allow(now)
		outcomes[i] = Outcome{*r.next, r.old}
	}
	return outcomes, nil
}

// lockEdited locks the edits' merchants and then their campaigns, which it reads
// again into stored. It passes over a sheet's rows that change nothing:
// importing an export must not hold up the sales that are in it.
func (s *Service) lockEdited(tx *gorm.DB, by Actor, edits []Edit, stored map[int64]*Promotion) error {
	var changing []int64
	var merchants []string
	for _, e := range edits {
		r := revise(by, e, stored[e.ID], s.now())
		var unfit problem.List
		unfit.Required("merchant_id", r.next.MerchantID, maxID)
		if e.ID == 0 && unfit == nil {
			merchants = append(merchants, r.next.MerchantID)
		} else if r.old != nil && (r.touches() || e.Row == 0) {
			merchants, changing = append(merchants, r.old.MerchantID), append(changing, e.ID)
		}
	}
	if err := lockMerchants(tx, merchants); err != nil {
		return err
	}
	locked, err := load(tx, database.Exclusive.Rows(tx, "promotions"), by, changing)
	for _, id := range changing {
		stored[id] = locked[id]
	}
	return err
}

// store writes sound revisions, with their goods, slots, events and tasks. It
// opens those whose start has come, so that the reply shows what a read would.
func (s *Service) store(tx *gorm.DB, by Actor, now Time, revisions []*revision) error {
	if err := storeRows(tx, revisions); err != nil {
		return err
	}
	if err := storeGoods(tx, where(revisions, func(r *revision) bool { return r.touches("goods") })); err != nil {
		return err
	}
	if err := takeSlots(tx, where(revisions, (*revision).movesSlots)); err != nil {
		return err
	}
	if err := storeEvents(tx, by, now, revisions); err != nil {
		return err
	}
	var added, moved []trigger.Task
	var due []Step
	var overtaken []*Promotion
	for _, r := range revisions {
		switch task := r.next.NextTask(); {
		case r.next.dueToOpen(now):
			due = append(due, Step{r.next, Origin{Actor: events.System, ScheduledAt: r.next.StartsAt}})
			if r.old != nil {
				overtaken = append(overtaken, r.old)
			}
		case r.old == nil:
			added = append(added, task)
		case !task.Due.Equal(r.old.NextTask().Due):
			moved = append(moved, task)
		}
	}
	if err := s.tasks.Set(tx, moved...); err != nil {
		return err
	}
	if _, err := s.tasks.Add(tx, added...); err != nil {
		return err
	}
	if err := s.dropTasks(tx, OpenExecutor, overtaken...); err != nil {
		return err
	}
	return s.Open(tx, now, due...)
}

// storeEvents writes a chunk at a time, since an event is larger than its campaign.
func storeEvents(tx *gorm.DB, by Actor, now Time, revisions []*revision) error {
	for some := range slices.Chunk(revisions, database.Chunk) {
		var log events.Log
		for _, r := range some {
			what, detail, err := r.event()
			if err != nil {
				return err
			}
			r.next.record(&log, what, now, by.Origin(), detail)
		}
		if err := log.Write(tx); err != nil {
			return err
		}
	}
	return nil
}

func where(revisions []*revision, keep func(*revision) bool) []*revision {
	return slices.DeleteFunc(slices.Clone(revisions), func(r *revision) bool { return !keep(r) })
}

// storedIDs are the ids of those of the revisions' campaigns that have one.
func storedIDs(revisions []*revision) (ids []int64) {
	for _, r := range revisions {
		if r.next.ID != 0 {
			ids = append(ids, r.next.ID)
		}
	}
	return ids
}
