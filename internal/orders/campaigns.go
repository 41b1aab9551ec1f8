package orders

import (
	"cmp"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// CampaignColumns selects a campaign's state and terms. It leaves out the texts, which are long and decide nothing.
var CampaignColumns = func() string {
	columns := strings.Fields("id status option_status close_cause closed_at review rejected_at last_act sale_paused paused_by_sale erasure_key has_stopped_goods")
	for _, f := range promotion.Table() {
		if f.Type != promotion.TextField && f.Type != promotion.LongTextField && f.Type != promotion.MetadataField {
			columns = append(columns, f.Name)
		}
	}
	return "promotions." + strings.Join(columns, ", promotions.")
}()

// campaigns reads campaigns, and applies the latest acts of their platform sales in memory.
func campaigns(db *gorm.DB, ids []int64) (map[int64]*promotion.Promotion, error) {
	found, err := database.ScanIn[promotion.Promotion](db.Table("promotions").Select(CampaignColumns), "id", ids)
	if err == nil {
		err = readStoppedGoods(db, found)
	}
	if err != nil {
		return nil, err
	}
	return index(found, campaignID), promotion.FollowPlatformSales(db, found...)
}

// lockCampaigns is [campaigns] with share locks on the campaigns and on their platform sales.
// If wait is false, it skips a campaign if another transaction has locked it or its platform sale.
func lockCampaigns(tx *gorm.DB, ids []int64, wait bool) (map[int64]*promotion.Promotion, error) {
	found, err := database.ScanIn[promotion.Promotion](database.Shared.Waiting(wait).Rows(tx, "promotions").Select(CampaignColumns), "id", ids)
	if err == nil {
		found, err = promotion.HoldPlatformSales(tx, wait, found...)
	}
	if err == nil {
		err = readStoppedGoods(tx, found)
	}
	return index(found, campaignID), err
}

func campaignID(p *promotion.Promotion) int64 { return p.ID }

// openAll opens the campaigns that some checkouts have found due, because their open tasks are late. The checkouts' own transaction
// cannot do that, since two transactions that both upgraded their share locks would deadlock.
func (s *Service) openAll(tx *gorm.DB, requests [][]int64) ([]result[struct{}], error) {
	ids, busy := slices.Concat(requests...), busyRows{}
	found, err := database.ScanIn[promotion.Promotion](database.Exclusive.Waiting(false).Rows(tx, "promotions"), "id", ids)
	if err == nil {
		err = noteSkipped(tx, busy, unopenedRow, ids, index(found, campaignID))
	}
	if err == nil {
		err = s.promotions.CatchUp(tx, found...)
	}
	if err != nil {
		return nil, err
	}
	now := s.now()
	due := each(slices.DeleteFunc(found, func(p *promotion.Promotion) bool { return !p.DueToOpen(now) }), func(p *promotion.Promotion) promotion.Step {
		return promotion.Step{Promotion: p, Origin: events.Origin{Actor: events.System}}
	})
	return each(requests, func(ids []int64) result[struct{}] {
		return result[struct{}]{busy: busy.among(each(ids, unopenedRow.of)...)}
	}), s.promotions.OpenNow(tx, now, due...)
}

// terminatedAt returns when a campaign was terminated, or 0 if it was not.
func terminatedAt(p *promotion.Promotion) instant.Time {
	if p.CloseCause == promotion.Terminated {
		return p.ClosedAt
	}
	return 0
}

// cutShort reports whether a campaign has finished in a way that lets no more teams succeed.
func cutShort(p *promotion.Promotion, now instant.Time) bool {
	return p.CloseCause == promotion.Terminated || p.Over(now) && !p.Approved()
}

// Upcoming reports whether a campaign has yet to start. A checkout and the storefront both use it.
func Upcoming(p *promotion.Promotion, now instant.Time) bool {
	return p.State == promotion.Scheduled && now < p.StartsAt
}

// Paused reports whether a campaign or its platform sale is paused. A checkout and the storefront both use it.
func Paused(p *promotion.Promotion) bool { return p.State == promotion.Paused || p.PlatformSalePaused }

// readReviews reads the approvals and rejections of each campaign that has ever been rejected. It takes them from
// the events, because a campaign's row has only the last rejection, and a late task may have missed several.
func (c *change) readReviews(campaigns []*promotion.Promotion) error {
	var rejected []int64
	for _, p := range campaigns {
		if _, read := c.reviews[p.ID]; !read && p.RejectedAt != 0 {
			rejected, c.reviews[p.ID] = append(rejected, p.ID), nil
		}
	}
	for _, what := range []events.Type{events.PromotionApproved, events.PromotionRejected} {
		found, err := events.OfType(c.tx, what, rejected)
		if err != nil {
			return err
		}
		for _, e := range found {
			c.reviews[e.PromotionID] = append(c.reviews[e.PromotionID], e)
		}
	}
	for _, id := range rejected {
		slices.SortFunc(c.reviews[id], func(a, b events.Event) int { return cmp.Compare(a.ID, b.ID) })
	}
	return nil
}

// reviewAt reports whether a campaign was approved at a time. It also returns the first rejection from that time on, or 0.
func (c *change) reviewAt(p *promotion.Promotion, at instant.Time) (approved bool, rejectedAt instant.Time) {
	approved = p.Approved() || p.RejectedAt >= at // the best guess if the events have been pruned
	for _, e := range c.reviews[p.ID] {
		if e.OccurredAt < at {
			approved = e.Type == events.PromotionApproved
		} else if e.Type == events.PromotionRejected {
			return approved, e.OccurredAt
		}
	}
	if p.RejectedAt >= at {
		return approved, p.RejectedAt
	}
	return approved, 0
}

// stoppedAt is like [Order.stoppedAt], but uses the first rejection since the order was placed, not the last.
func (c *change) stoppedAt(o *lockedOrder) instant.Time {
	_, rejectedAt := c.reviewAt(o.campaign, o.CreatedAt)
	return cmp.Or(rejectedAt, o.stoppedAt(o.campaign))
}
