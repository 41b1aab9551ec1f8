package orders

import (
	"cmp"
	"slices"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// A campaign's row has only its last rejection. A late task may have missed several, so it reads the campaign's events.

// readReviews reads the approvals and rejections of those of some campaigns that have ever been rejected.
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

// reviewAt reports whether a campaign was approved when a time came, and when it was first rejected from then on, if it was.
func (c *change) reviewAt(p *promotion.Promotion, at instant.Time) (approved bool, rejectedAt instant.Time) {
	approved = p.Approved() || p.RejectedAt >= at // which must do if its events have been pruned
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

// stoppedAt is [Order.stoppedAt], but goes by the first rejection since the order was placed.
func (c *change) stoppedAt(o *lockedOrder) instant.Time {
	_, rejectedAt := c.reviewAt(o.campaign, o.CreatedAt)
	return cmp.Or(rejectedAt, o.stoppedAt(o.campaign))
}
