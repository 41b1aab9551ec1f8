package promotion

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/trigger"
)

// An act is a move, a pause, a resumption or a termination of a platform sale. It writes only the platform sale's own row and
// one line in a log of acts, so it is one small transaction however many campaigns there are. Each campaign's row records the
// last act that was applied to it. Code that reads a campaign applies the later acts in memory. Code that writes a campaign
// stores them first. A task stores them in all the remaining campaigns.

// FollowPlatformSaleExecutor applies an act to the campaigns of a platform sale. The task's key is the act's id in decimal.
const FollowPlatformSaleExecutor = "pintuan:platform_sale.follow"

// move is the act of changing a platform sale's times.
const move Action = "move"

// platformSaleAct is a line in the log of acts. Its times are those of the platform sale after the act.
type platformSaleAct struct {
	ID, SaleID                   int64
	Action                       Action
	ActedAt                      Time
	Actor, Reason                string
	StartsAt, EndsAt, AnnounceAt Time
}

func (platformSaleAct) TableName() string { return "platform_sale_acts" }

// apply applies the act to an unfinished campaign in memory. It returns the event.
func (a platformSaleAct) apply(p *Promotion) (what events.Type, detail events.Detail, err error) {
	p.LastAct = a.ID
	var t transition
	switch a.Action {
	case move:
		r := revision{old: new(*p), next: p}
		p.StartsAt, p.EndsAt, p.AnnounceAt = a.StartsAt, a.EndsAt, a.AnnounceAt
		r.compare()
		return r.event()
	case Pause:
		p.PlatformSalePaused = true
		if p.State == Selling {
			t = pausing
		}
	case Resume:
		p.PlatformSalePaused = false
		if p.PausedByPlatformSale {
			t = resuming
		}
	default:
		t = terminating
	}
	if t.event == "" { // The campaign keeps its state, but its merchant must still learn of the act and its reason.
		p.Version++
		paused := events.Change{Old: strconv.AppendBool(nil, !p.PlatformSalePaused), New: strconv.AppendBool(nil, p.PlatformSalePaused)}
		return events.PromotionUpdated, events.Detail{Changes: map[string]events.Change{events.PauseField: paused}}, nil
	}
	t.change(p, a.ActedAt)
	p.PausedByPlatformSale = t.to == Paused
	return t.event, events.Detail{Cause: string(t.cause)}, nil
}

// replay applies to a campaign, in memory, the acts that come after its LastAct. It adds their
// events to log, unless that is nil. It returns nil if there are no such acts.
func replay(p *Promotion, acts []platformSaleAct, log *events.Log) (r *revision, err error) {
	for _, a := range acts {
		if a.ID <= p.LastAct || p.State == Final {
			continue
		}
		if r == nil {
			r = &revision{old: new(*p), next: p}
		}
		if a.Action == move {
			r.at, r.extends = a.ActedAt, r.extends || a.EndsAt > p.EndsAt
		}
		// If the open task was late, open the campaign first, as the task would have done. An act that moves the
		// start is an exception, because it was accepted before the old start came.
		if p.DueToOpen(a.ActedAt) && a.StartsAt == p.StartsAt {
			opening.change(p, a.ActedAt)
			if log != nil {
				p.record(log, opening.event, a.ActedAt, Origin{Actor: events.System, ScheduledAt: p.StartsAt}, events.Detail{})
			}
		}
		what, detail, err := a.apply(p)
		if err != nil {
			return nil, err
		}
		if log != nil {
			p.record(log, what, a.ActedAt, Origin{Actor: a.Actor, Reason: a.Reason}, detail)
		}
	}
	return r, nil
}

// actsToFollow returns the acts that any of the campaigns still lacks, in order and grouped by platform sale. It reads the
// platform sales through q, which may lock them or skip them, and also returns which of them it has read. It sends
// no query if none of the campaigns is in a platform sale.
func actsToFollow(db, q *gorm.DB, campaigns []*Promotion) (acts map[int64][]platformSaleAct, read map[int64]bool, err error) {
	followed := map[int64]int64{} // by platform sale, the last act that all these campaigns have
	for _, p := range campaigns {
		if last, seen := followed[p.PlatformSaleID]; p.followsSale() && (!seen || p.LastAct < last) {
			followed[p.PlatformSaleID] = p.LastAct
		}
	}
	sales, err := database.FindIn[struct{ ID, LastAct int64 }](q.Select("id, last_act"), "id", slices.Collect(maps.Keys(followed)))
	acts, read = map[int64][]platformSaleAct{}, map[int64]bool{}
	for _, sale := range sales {
		if read[sale.ID] = true; err == nil && sale.LastAct > followed[sale.ID] {
			var found []platformSaleAct
			err = db.Where("sale_id = ? AND id > ? AND id <= ?", sale.ID, followed[sale.ID], sale.LastAct).Order("id").Find(&found).Error
			acts[sale.ID] = found
		}
	}
	return acts, read, err
}

func (p *Promotion) followsSale() bool { return p.PlatformSaleID != 0 && p.State != Final }

// FollowPlatformSales applies the latest acts of their platform sales to campaigns in memory, and writes nothing.
func FollowPlatformSales(db *gorm.DB, campaigns ...*Promotion) error {
	_, err := follow(db, db.Table("platform_sales"), campaigns)
	return err
}

// HoldPlatformSales is [FollowPlatformSales] with share locks, so that no further act can commit before the transaction
// ends. It returns the campaigns. If wait is false, it leaves out those whose platform sale another transaction has locked.
func HoldPlatformSales(tx *gorm.DB, wait bool, campaigns ...*Promotion) ([]*Promotion, error) {
	return follow(tx, database.Shared.Waiting(wait).Rows(tx, "platform_sales"), campaigns)
}

func follow(db, q *gorm.DB, campaigns []*Promotion) (followed []*Promotion, err error) {
	acts, read, err := actsToFollow(db, q, campaigns)
	for _, p := range campaigns {
		if err == nil && (read[p.PlatformSaleID] || !p.followsSale()) {
			followed = append(followed, p)
			_, err = replay(p, acts[p.PlatformSaleID], nil)
		}
	}
	return followed, err
}

// CatchUp is [HoldPlatformSales] for campaigns that the transaction has locked. It also stores the changes, with their events and tasks.
func (s *Service) CatchUp(tx *gorm.DB, campaigns ...*Promotion) error {
	acts, _, err := actsToFollow(tx, database.Shared.Rows(tx, "platform_sales"), campaigns)
	if err != nil || len(acts) == 0 {
		return err
	}
	var log events.Log
	var revisions []*revision
	for _, p := range campaigns {
		r, err := replay(p, acts[p.PlatformSaleID], &log)
		if err != nil {
			return err
		}
		if r != nil {
			revisions = append(revisions, r)
		}
	}
	now, finished := s.now(), where(revisions, func(r *revision) bool { return r.next.State == Final })
	return inOrder(
		func() error { return storeFollowed(tx, revisions) },
		func() error { return log.Write(tx) },
		func() error { return s.schedule(tx, now, revisions) },
		func() error { return s.freeAndSettle(tx, nextOf(finished)) },
		func() error { return s.openDue(tx, now, nextOf(revisions)) },
	)
}

// storeFollowed writes the columns that acts can change. Campaigns that end up with the same values share one statement.
func storeFollowed(tx *gorm.DB, revisions []*revision) error {
	type outcome struct {
		State
		startsAt, endsAt, announceAt, openedAt, closedAt Time
		cause                                            CloseCause
		lastAct, versions                                int64
		salePaused, pausedBySale, pausedByOps            bool
	}
	alike := map[outcome][]int64{}
	for _, r := range revisions {
		p := r.next
		o := outcome{p.State, p.StartsAt, p.EndsAt, p.AnnounceAt, 0, p.ClosedAt, p.CloseCause, p.LastAct, p.Version - r.old.Version, p.PlatformSalePaused, p.PausedByPlatformSale, p.PausedByOps}
		if r.old.OpenedAt == 0 { // campaigns that opened earlier keep their own times, and can still share a statement
			o.openedAt = p.OpenedAt
		}
		alike[o] = append(alike[o], p.ID)
	}
	for o, ids := range alike {
		err := database.UpdateIn(tx, "promotions", ids, `status = ?, option_status = ?, starts_at = ?, ends_at = ?, announce_at = ?,
			opened_at = COALESCE(NULLIF(opened_at, 0), ?), closed_at = ?, close_cause = ?, last_act = ?, version = version + ?,
			sale_paused = ?, paused_by_sale = ?, paused_by_ops = ?`,
			o.Status, o.OptionStatus, o.startsAt, o.endsAt, o.announceAt, o.openedAt, o.closedAt, o.cause, o.lastAct, o.versions, o.salePaused, o.pausedBySale, o.pausedByOps)
		if err != nil {
			return err
		}
	}
	return nil
}

// campaignsBehind returns the ids of the next batch of a platform sale's campaigns that still lack an act.
func (s *Service) campaignsBehind(db *gorm.DB, saleID, actID, after int64) (ids []int64, err error) {
	err = Page{After: after, Limit: s.catchUpBatch}.Of(enrolled(db, saleID).Where("closed_at = 0 AND last_act < ?", actID)).Pluck("id", &ids).Error
	return ids, err
}

func (s *Service) lockAndCatchUp(tx *gorm.DB, lock database.Lock, ids []int64) error {
	campaigns, err := database.ScanIn[Promotion](lock.Rows(tx, "promotions"), "id", ids)
	if err != nil {
		return err
	}
	return s.CatchUp(tx, campaigns...)
}

// startFollowing adds the task that applies the last act to the campaigns. If they are few, it also applies the act at once. It
// skips any campaign that is locked, because the holder of that lock may be waiting for the platform sale.
func (s *Service) startFollowing(tx *gorm.DB, sale *PlatformSale) error {
	ids, err := s.campaignsBehind(tx, sale.ID, sale.LastAct, 0)
	if err == nil && len(ids) < s.catchUpBatch {
		err = s.lockAndCatchUp(tx, database.Exclusive.Waiting(false), ids)
	}
	if err == nil {
		_, err = s.tasks.Add(tx, trigger.Task{Executor: FollowPlatformSaleExecutor, Key: strconv.FormatInt(sale.LastAct, 10)})
	}
	return err
}

// FollowPlatformSaleAct applies an act to every campaign of its platform sale. It commits one batch at a
// time, so that it holds no lock for long and can continue after a crash.
func (s *Service) FollowPlatformSaleAct(ctx context.Context, db *database.DB, actID int64) error {
	var a platformSaleAct
	if err := db.WithContext(ctx).Where("id = ?", actID).Find(&a).Error; err != nil || a.ID == 0 {
		return err
	}
	for after := int64(0); ; {
		ids, err := s.campaignsBehind(db.WithContext(ctx), a.SaleID, a.ID, after)
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := db.Write(ctx, func(tx *gorm.DB) error { return s.lockAndCatchUp(tx, database.Exclusive, ids) }); err != nil {
			return err
		}
		after = ids[len(ids)-1]
	}
}
