package orders

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/promotion"
)

// ordersAtOnce bounds what one transaction does of a whole campaign's work.
const ordersAtOnce = 400

// Settle finishes every team of a final campaign, and cancels the unpaid orders that it cut short. It
// commits a few hundred seats at a time, so it holds nothing for long and can go on after a crash.
func (s *Service) Settle(ctx context.Context, promotionID int64, origin events.Origin) error {
	db := s.db.WithContext(ctx)
	found, err := campaigns(db, []int64{promotionID})
	p := found[promotionID]
	if err != nil || p == nil || p.State != promotion.Final {
		return err
	}
	// No team is made or starts forming once its campaign is final, so one pass finds them all.
	for _, status := range []TeamStatus{TeamForming, TeamPending} {
		for page := (database.Page{Limit: max(1, ordersAtOnce/int(max(p.TeamSize, 1)))}); ; {
			due, last, err := nextTeams(db, promotionID, status, page, origin)
			if err != nil {
				return err
			}
			if last == 0 {
				break
			}
			if err := s.write(ctx, func(tx *gorm.DB) error { return s.Expire(tx, due) }); err != nil {
				return err
			}
			page.After = last
		}
	}
	for more := cutShort(p, s.now()); more && err == nil; {
		err = s.write(ctx, func(tx *gorm.DB) (err error) {
			more, err = s.CancelUnpaid(tx, promotionID, origin)
			return err
		})
	}
	return err
}

// nextTeams returns a page of a campaign's teams that have a status, and the last id of those, or 0.
func nextTeams(db *gorm.DB, promotionID int64, status TeamStatus, page database.Page, origin events.Origin) (due Due, last int64, err error) {
	var ids []int64
	err = page.Of(database.ByIndex(db, "teams", "teams_status").Where("status = ? AND promotion_id = ?", status, promotionID)).Pluck("id", &ids).Error
	due = Due{}
	for _, id := range ids {
		due[id], last = origin, id
	}
	return due, last, err
}

// CancelUnpaid cancels the next few unpaid orders that a rejection or a
// termination of their campaign has stopped, and reports whether there may be more.
func (s *Service) CancelUnpaid(tx *gorm.DB, promotionID int64, origin events.Origin) (more bool, err error) {
	found, err := lockCampaigns(tx, []int64{promotionID}, true)
	p := found[promotionID]
	if err != nil || p == nil {
		return false, err
	}
	unpaid := database.ByIndex(tx, "orders", "orders_status").Where("status = ? AND promotion_id = ?", OrderUnpaid, promotionID)
	if p.Approved() && p.CloseCause != promotion.Terminated { // so it may be selling again
		unpaid = unpaid.Where("created_at <= ?", p.RejectedAt)
	}
	var refs []ref
	if err := unpaid.Select(orderRef).Limit(ordersAtOnce).Find(&refs).Error; err != nil {
		return false, err
	}
	c, orders, err := s.beginOrders(tx, refs)
	if err != nil {
		return false, err
	}
	for _, o := range orders {
		o.origin = origin
	}
	if err := c.applyDeadlines(orders); err != nil {
		return false, err
	}
	return len(refs) == ordersAtOnce, c.write()
}
