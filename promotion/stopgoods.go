package promotion

import (
	"cmp"
	"encoding/json"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// A stopped SKU stays in its campaign's goods, since orders refer to it. But it has no slot, its units cover no team, and copies leave it out.

// StopGoodsExecutor cancels the orders that the stops of a campaign's SKUs have asked to cancel. It then fails the
// youngest teams, until the others can all fill. The task's key is the campaign's id, and its params say how far it has come.
const StopGoodsExecutor = "pintuan:promotion.stop_goods"

// Stop asks that one SKU never sell again in a campaign.
type Stop struct {
	SKU          string `json:"sku" maxLength:"128"`
	CancelOrders bool   `json:"cancel_orders,omitempty" doc:"Also cancels the SKU's unpaid orders, and refunds those that are paid and not confirmed. It is for ops."`
	DryRun       bool   `json:"dry_run,omitempty" doc:"Gives the same answer, but changes nothing."`
}

// StopGoods stops a SKU. Stopping it again changes nothing, unless only the later stop cancels its orders. A dry run locks nothing.
func (s *Service) StopGoods(tx *gorm.DB, by Actor, id int64, stop Stop) (Outcome, error) {
	stopped, err := s.stopGoods(tx, by, id, stop)
	if err == nil {
		err = readStretches(tx, s.now(), &stopped.Promotion)
	}
	return stopped, err
}

func (s *Service) stopGoods(tx *gorm.DB, by Actor, id int64, stop Stop) (Outcome, error) {
	if stop.DryRun {
		old, err := s.Get(tx, by, id)
		if err != nil {
			return Outcome{}, err
		}
		return s.stopInMemory(tx, by, &old, stop)
	}
	old, err := s.lockOne(tx, by, id)
	if err == nil {
		err = s.openDue(tx, s.now(), []*Promotion{old})
	}
	if err != nil {
		return Outcome{}, err
	}
	stopped, err := s.stopInMemory(tx, by, old, stop)
	if err == nil && by.isOps() {
		err = flagSKUs(tx, s.now(), &Promotion{Terms: Terms{MerchantID: old.MerchantID, Goods: []Goods{{SKU: stop.SKU}}}})
	}
	if err != nil || stopped.Version == old.Version {
		return stopped, err
	}
	return stopped, s.storeStop(tx, by, &revision{old: old, next: &stopped.Promotion}, stop)
}

// stopInMemory validates a stop, and returns the campaign as it would then be.
func (s *Service) stopInMemory(db *gorm.DB, by Actor, old *Promotion, stop Stop) (Outcome, error) {
	now := s.now()
	if err := s.readFlags(db, by, now, old); err != nil {
		return Outcome{}, err
	}
	i, unknown := old.indexOf(stop.SKU)
	if err := cmp.Or(by.check().Err(), unknown, s.checkStop(by, old, stop, now)); err != nil {
		return Outcome{}, err
	}
	next := *old
	next.Goods, next.HasStoppedGoods = slices.Clone(old.Goods), true
	if g := &next.Goods[i]; !g.Stopped || stop.CancelOrders && g.OrdersCancelledAt == 0 {
		g.Stopped, next.Version = true, old.Version+1
		if stop.CancelOrders {
			g.OrdersCancelledAt = now
		}
	}
	s.deriveFor(by, &next, now)
	return Outcome{next, old}, nil
}

func (s *Service) checkStop(by Actor, p *Promotion, stop Stop, now Time) error {
	switch {
	case stop.CancelOrders && !by.isOps():
		return problem.New(problem.Forbidden, "forbidden", "is only for ops").At("cancel_orders")
	case p.Over(now):
		return p.refuse("invalid_transition", "cannot stop a SKU of a campaign that is over")
	case s.SubjectToReview(by, p):
		return problem.New(problem.Forbidden, "forbidden", "only ops can stop a SKU of a campaign that needs review")
	}
	return nil
}

func (s *Service) storeStop(tx *gorm.DB, by Actor, r *revision, stop Stop) error {
	p, now, revisions := r.next, s.now(), []*revision{r}
	var log events.Log
	log.Add(events.GoodsStopped, now, by.Origin(), p.subject(), struct {
		eventData
		Stop
	}{p.eventData(now, events.Detail{}), stop})
	return inOrder(
		func() error { return storeRows(tx, revisions) },
		func() error { return storeGoods(tx, revisions) },
		func() error { return storeTeamStock(tx, revisions) },
		func() error { return takeSlots(tx, revisions) },
		func() error { return outdateOffers(tx, p) },
		func() error { return log.Write(tx) },
		func() error {
			if !stop.CancelOrders && p.SpareUnits() >= 0 {
				return nil
			}
			// The empty params make the task of an earlier stop start again.
			return s.tasks.Set(tx, trigger.Task{Executor: StopGoodsExecutor, Key: p.key(), Params: json.RawMessage("{}")})
		},
	)
}

// indexOf returns the position of a SKU among the goods, or refuses the field sku.
func (p *Promotion) indexOf(sku string) (int, error) {
	if i := slices.IndexFunc(p.Goods, func(g Goods) bool { return g.SKU == sku }); i >= 0 {
		return i, nil
	}
	return 0, problem.Field("sku", "is not in campaign %d", p.ID)
}

// StoppedSKU is the refusal of an order for a stopped SKU, or of a change of its stock.
func StoppedSKU() Error {
	return problem.Refuse("stopped", "has been stopped, and never sells again in this campaign")
}

// Unstopped returns the goods that have not been stopped.
func (t *Terms) Unstopped() []Goods {
	return slices.DeleteFunc(slices.Clone(t.Goods), func(g Goods) bool { return g.Stopped })
}

// checkStopsKept refuses an edit that removes a stopped SKU, which could then be added again, or that changes its quota.
func (r *revision) checkStopsKept() (causes problem.List) {
	for _, was := range r.old.Goods {
		if !was.Stopped {
			continue
		}
		if i, removed := r.next.indexOf(was.SKU); removed != nil {
			causes.Add(problem.Refuse("stopped", "must keep %q, which has been stopped", was.SKU).At("goods"))
		} else if r.next.Goods[i].Quota != was.Quota {
			causes.Add(StoppedSKU().At(goodsPath(i, "quota")))
		}
	}
	return causes
}
