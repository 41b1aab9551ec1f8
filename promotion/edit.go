package promotion

import (
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
)

// Edit sets fields of the campaign with the given ID. If ID is 0, it creates a campaign.
type Edit struct {
	ID int64
	// Version is the version of the campaign that the edit is based on.
	Version int64
	Fields
	// Row is the edit's row number, if it comes from a sheet. Refusals then name the row. A
	// row that changes nothing is accepted whatever its Version.
	Row int
	// ZoneAssumed is set if a new campaign's TimeZone is copied from a campaign that may have had it only by default.
	ZoneAssumed bool

	shift   *offsets
	repeats *Promotion
}

// Outcome is a campaign after an edit.
type Outcome struct {
	Promotion
	// Old is the campaign before the edit, or nil for a new campaign. If nothing changed, both have the same version.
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

// SaveAll makes all the edits or none, and a refusal lists the causes for all of them. It checks only the
// state after the last edit, so that campaigns that run back to back can move together. A dry run gives the
// same answer, but it locks nothing, writes nothing and gives no new ids.
func (s *Service) SaveAll(tx *gorm.DB, by Actor, edits []Edit, dryRun bool) ([]Outcome, error) {
	var ids []int64
	for _, e := range edits {
		if e.ID != 0 {
			ids = append(ids, e.ID)
		}
	}
	stored, err := load(tx, by, ids)
	if err == nil && !dryRun {
		err = s.lockEdited(tx, by, edits, stored)
	}
	if err != nil {
		return nil, err
	}
	sales, err := readPlatformSales(tx, platformSaleIDs(edits, stored))
	if err != nil {
		return nil, err
	}
	now, causes := s.now(), by.check()
	var all, touched []*revision
	var unplaced, confirmed []int64
	seen := map[int64]bool{}
	for _, e := range edits {
		old := stored[e.ID]
		if e.ID != 0 && (old == nil || seen[e.ID]) {
			cause := notFound(e.ID)
			if old != nil {
				cause = givenTwice(e.ID)
			}
			cause.Row, cause.PromotionID = e.Row, e.ID
			causes.Add(cause)
			continue
		}
		seen[e.ID] = true
		r := s.revise(by, e, old, sales[e.platformSaleID(old)], now)
		all = append(all, r)
		wrong := s.check(by, e, r)
		causes.Add(r.attribute(wrong...)...)
		if slices.ContainsFunc(wrong, concernsSlots) {
			unplaced = append(unplaced, e.ID)
		} else if r.changes() {
			touched = append(touched, r)
		} else if e.confirmsZone() { // this changes no term, so the version stays
			confirmed = append(confirmed, e.ID)
		}
	}
	conflicts, err := slotConflicts(tx, now, !dryRun, where(touched, (*revision).movesSlots), unplaced...)
	if err == nil {
		err = s.markPending(tx, by, now, all)
	}
	if err != nil {
		return nil, err
	}
	causes.Add(conflicts...)
	if len(causes) > 0 {
		return nil, causes
	}

	if dryRun {
		for _, r := range where(touched, func(r *revision) bool { return r.next.DueToOpen(now) }) {
			opening.change(r.next, now)
		}
	} else if err := s.store(tx, by, now, touched); err != nil {
		return nil, err
	} else if err := database.UpdateIn(tx, "promotions", confirmed, "zone_assumed = FALSE"); err != nil {
		return nil, err
	}
	if err := readStretches(tx, now, nextOf(all)...); err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(all))
	for i, r := range all {
		s.deriveFor(by, r.next, now)
		outcomes[i] = Outcome{*r.next, r.old}
	}
	return outcomes, nil
}

// lockEdited locks the edits' merchants, their campaigns and the terms of their platform sales. It reads the campaigns into stored again. It
// skips the rows of a sheet that change nothing, so that importing an export does not hold up those campaigns' orders.
func (s *Service) lockEdited(tx *gorm.DB, by Actor, edits []Edit, stored map[int64]*Promotion) error {
	var changing []int64
	var merchants []string
	for _, e := range edits {
		r := s.revise(by, e, stored[e.ID], nil, s.now())
		var unfit problem.List
		unfit.Required("merchant_id", r.next.MerchantID, maxID)
		if e.ID == 0 && unfit == nil {
			merchants = append(merchants, r.next.MerchantID)
		} else if r.old != nil && (r.changes() || e.Row == 0) {
			merchants, changing = append(merchants, r.old.MerchantID), append(changing, e.ID)
		}
	}
	if err := lockMerchants(tx, merchants); err != nil {
		return err
	}
	locked, err := loadStored(tx, database.Exclusive.Rows(tx, "promotions"), by, changing)
	for _, id := range changing {
		stored[id] = locked[id]
	}
	if err != nil || len(platformSaleIDs(edits, locked)) == 0 {
		return err
	}
	if err := lockPlatformSaleTerms(tx, database.Shared); err != nil {
		return err
	}
	// CatchUp locks the platform sales. A long import should hold those locks only if there are acts to apply.
	campaigns := slices.Collect(maps.Values(locked))
	if acts, _, err := actsToFollow(tx, tx.Table("platform_sales"), campaigns); err != nil || len(acts) == 0 {
		return err
	}
	return s.CatchUp(tx, campaigns...)
}

// store writes valid revisions, with their goods, slots, events and tasks. It also opens the
// campaigns whose start has come, so that the reply shows what a later read would.
func (s *Service) store(tx *gorm.DB, by Actor, now Time, revisions []*revision) error {
	campaigns := nextOf(revisions)
	var unopened []*Promotion
	for _, r := range revisions {
		if r.unopened != nil {
			unopened = append(unopened, r.unopened)
		}
	}
	if by.isOps() {
		if err := flagLowered(tx, now, revisions); err != nil {
			return err
		}
	}
	return inOrder(
		func() error { return s.openDue(tx, now, unopened) },
		func() error { return storeRows(tx, revisions) },
		func() error { return storeGoods(tx, where(revisions, (*revision).changesGoods)) },
		func() error { return storeTeamStock(tx, where(revisions, (*revision).changesGoods)) },
		func() error { return takeSlots(tx, where(revisions, (*revision).movesSlots)) },
		func() error { return outdateRevised(tx, revisions) },
		func() error { return storeEvents(tx, by, now, revisions) },
		func() error { return s.schedule(tx, now, revisions) },
		func() error { return s.CatchUp(tx, campaigns...) }, // a platform sale may have had an act since it was read
		func() error { return s.openDue(tx, now, campaigns) },
	)
}

// storeEvents writes the events in chunks to save memory, because an event is larger than its campaign.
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

func nextOf(revisions []*revision) []*Promotion {
	campaigns := make([]*Promotion, len(revisions))
	for i, r := range revisions {
		campaigns[i] = r.next
	}
	return campaigns
}

// editedIDs returns the ids of the campaigns that existed before their revisions.
func editedIDs(revisions []*revision) (ids []int64) {
	for _, r := range revisions {
		if r.old != nil {
			ids = append(ids, r.old.ID)
		}
	}
	return ids
}
