package orders

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// ordersAtOnce is about the most orders that one transaction handles when it works through a whole campaign.
const ordersAtOnce = 200

// Settle finishes every team of a final campaign. If the campaign was terminated or ended unapproved, it also cancels the unpaid orders.
// A team that must wait for a grace or a hold gets a task of its own. Settle commits a few hundred seats at a time,
// so it keeps no lock for long, and it can go on after a crash.
func (s *Service) Settle(ctx context.Context, promotionID int64, origin events.Origin) error {
	found, err := campaigns(s.db.WithContext(ctx), []int64{promotionID})
	p := found[promotionID]
	if err != nil || p == nil || p.State != promotion.Final {
		return err
	}
	if err := s.settleTeams(ctx, p, origin); err != nil {
		return err
	}
	for cutShort(p, s.now()) {
		var again instant.Time
		err := s.write(ctx, func(tx *gorm.DB) (err error) {
			again, err = s.CancelUnpaid(tx, promotionID, origin)
			return err
		})
		if err != nil || again == 0 {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(again.Std().Sub(s.tasks.Now())):
		}
	}
	return nil
}

// settleTeams runs two transactions at a time, so that the node prepares one while the database writes the other. One pass
// is enough: a final campaign gets no new team, and a team that starts forming during the pass gets its own task.
func (s *Service) settleTeams(ctx context.Context, p *promotion.Promotion, origin events.Origin) error {
	var largest int
	err := database.ByIndex(s.db.WithContext(ctx), "teams", "teams_vacant").Where("promotion_id = ?", p.ID).Select("COALESCE(MAX(size), 1)").Scan(&largest).Error
	if err != nil {
		return err
	}
	writing, ctx := errgroup.WithContext(ctx)
	writing.SetLimit(2)
	for _, status := range []TeamStatus{TeamForming, TeamPending} {
		for page := (database.Page{Limit: max(1, ordersAtOnce/largest)}); ; {
			due, last, err := nextTeams(s.db.WithContext(ctx), p.ID, status, page, origin)
			if err != nil {
				return cmp.Or(writing.Wait(), err)
			}
			if last == 0 {
				break
			}
			writing.Go(func() error { return s.write(ctx, func(tx *gorm.DB) error { return s.Expire(tx, due) }) })
			page.After = last
		}
	}
	return writing.Wait()
}

// nextTeams returns a page of a campaign's teams that have a status, and the last id in the page. That id is 0 if the page is empty.
func nextTeams(db *gorm.DB, promotionID int64, status TeamStatus, page database.Page, origin events.Origin) (due Due, last int64, err error) {
	var ids []int64
	err = page.Of(teamsByStatus(db).Where("status = ? AND promotion_id = ?", status, promotionID)).Pluck("id", &ids).Error
	due = Due{}
	for _, id := range ids {
		due[id], last = origin, id
	}
	return due, last, err
}

// CancelUnpaid cancels a batch of the unpaid orders that a rejection or a termination of their campaign has stopped. After the last of those,
// it finishes the teams that were waiting past their deadlines at the rejection. It returns when to call it again, or 0 if it is done.
func (s *Service) CancelUnpaid(tx *gorm.DB, promotionID int64, origin events.Origin) (again instant.Time, err error) {
	found, err := lockCampaigns(tx, []int64{promotionID}, true)
	p := found[promotionID]
	if err != nil || p == nil {
		return 0, err
	}
	unpaid := ordersByStatus(tx).Where("status = ? AND promotion_id = ?", OrderUnpaid, promotionID)
	if p.Approved() && p.CloseCause != promotion.Terminated { // the campaign was approved again, so its newer orders stay
		unpaid = unpaid.Where("created_at <= ?", p.RejectedAt)
	}
	var refs []ref
	if err := unpaid.Select(orderRef).Limit(ordersAtOnce).Find(&refs).Error; err != nil {
		return 0, err
	}
	if len(refs) < ordersAtOnce && p.RejectedAt != 0 {
		var waiting []ref
		err := teamsByStatus(tx).Where("status = ? AND promotion_id = ? AND deadline BETWEEN 1 AND ?", TeamForming, promotionID, p.RejectedAt).
			Select("promotion_id, id AS team_id").Limit(ordersAtOnce - len(refs)).Find(&waiting).Error
		if err != nil {
			return 0, err
		}
		refs = append(refs, waiting...)
	}
	c, orders, err := s.beginLate(tx, refs, origin)
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(orders, func(o *lockedOrder) bool { return o.Status == OrderUnpaid }) { // payment notices from before the stop are unanswered
		again = c.nextLook(c.now)
	} else if len(refs) == ordersAtOnce {
		again = c.now
	}
	return again, c.write()
}
