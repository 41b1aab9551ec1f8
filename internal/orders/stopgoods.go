package orders

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// The stop of a SKU writes no order, and leaves that to the task in stoptask.go. But whatever locks a team or an order
// first cancels those of its orders that a stop has asked to cancel. So none of them is confirmed, however late the task is.

// Stopped is the answer to a stop.
type Stopped struct {
	promotion.Promotion
	Cancelled Cancellation `json:"cancelled" doc:"What the stop cancels, with the orders of the teams that fail because of it. A task writes those cancels soon after the reply."`
}

// StopGoods stops a SKU, and counts the orders that this cancels.
func (s *Service) StopGoods(tx *gorm.DB, by promotion.Actor, id int64, stop promotion.Stop) (Stopped, error) {
	outcome, err := s.promotions.StopGoods(tx, by, id, stop)
	if err != nil {
		return Stopped{}, err
	}
	p := &outcome.Promotion
	f := newForecast(tx, s.now(), map[int64]*promotion.Promotion{id: p})
	if p.Version == outcome.Old.Version {
		return Stopped{*p, f.total}, nil
	}
	var leaving []*liveOrder
	if stop.CancelOrders {
		if leaving, err = database.Scan[liveOrder](selectLive(ordersByStatus(tx)).Where(oneSKU, id, stop.SKU)); err != nil {
			return Stopped{}, err
		}
	}
	f.spare[id] = p.SpareUnits()
	err = f.count(leaving)
	return Stopped{*p, f.total}, err
}

// readStoppedGoods gives the campaigns their stopped goods, which are the only goods that this package reads with a campaign.
// It sends no query if none of the campaigns has any.
func readStoppedGoods(db *gorm.DB, campaigns []*promotion.Promotion) error {
	flagged := map[int64]*promotion.Promotion{}
	for _, p := range campaigns {
		if p.HasStoppedGoods {
			flagged[p.ID] = p
		}
	}
	if len(flagged) == 0 {
		return nil
	}
	found, err := database.ScanIn[stock](db.Table("goods").Select("promotion_id, sku, stopped, orders_cancelled_at").Where("stopped"), "promotion_id", keys(flagged))
	for _, g := range found {
		flagged[g.PromotionID].Goods = append(flagged[g.PromotionID].Goods, g.Goods)
	}
	return err
}

// stopOf returns whether a SKU is stopped, and when a stop asked to cancel its orders. That time is 0 if none has.
func stopOf(p *promotion.Promotion, sku string) (stopped bool, ordersCancelledAt instant.Time) {
	if i := slices.IndexFunc(p.Goods, func(g promotion.Goods) bool { return g.SKU == sku }); i >= 0 {
		return p.Goods[i].Stopped, p.Goods[i].OrdersCancelledAt
	}
	return false, 0
}

func isStopped(p *promotion.Promotion, sku string) bool {
	stopped, _ := stopOf(p, sku)
	return stopped
}

// cancelledByStop reports whether a stop had asked, by some time, to cancel the order.
func (o *Order) cancelledByStop(p *promotion.Promotion, by instant.Time) bool {
	_, at := stopOf(p, o.SKU)
	return at != 0 && at <= by
}

// applyStops cancels the orders that a stop has asked to cancel, among those that the change has read and those of the locked teams.
func (c *change) applyStops() error {
	var teams []*lockedTeam
	for _, t := range c.teams {
		// A team that opened after the stop has no such order. The minute allows for a node whose clock is ahead.
		if t.unfinished() && slices.ContainsFunc(t.campaign.Goods, func(g promotion.Goods) bool { return t.CreatedAt <= g.OrdersCancelledAt+instant.Minute }) {
			teams = append(teams, t)
		}
	}
	if teams != nil {
		if err := c.readMembers(teams...); err != nil {
			return err
		}
	}
	var due []*lockedOrder
	for _, o := range c.orders {
		if o.live() && o.cancelledByStop(o.campaign, promotion.EndOfTime) {
			due = append(due, o)
		}
	}
	slices.SortFunc(due, func(a, b *lockedOrder) int { return cmp.Compare(a.ID, b.ID) })
	return c.leaveAll(due, Terminated)
}
