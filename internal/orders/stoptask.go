package orders

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// One task for each campaign does the work that its stops have left. Each batch locks the campaign exclusively, so it sees all its teams
// and its stock at rest. A team that is to fail lacks members, so it can succeed only if a buyer joins it or ops complete it. Both first do
// the work of an unfinished task, so the same teams fail however late the task is.

// stopProgress is the task's params. The task goes through the live orders of one status after the other, in the order of their index.
type stopProgress struct {
	StatusesDone int          `json:"statuses_done"`
	From         instant.Time `json:"from"`
}

// FollowStops does one batch of a task's work, and sets the task again if there is more. The caller must have locked the campaign exclusively.
func (s *Service) FollowStops(tx *gorm.DB, promotionID int64, task trigger.Task) (more bool, err error) {
	found, err := lockCampaigns(tx, []int64{promotionID}, true)
	p := found[promotionID]
	if err != nil || p == nil {
		return false, err
	}
	var at stopProgress
	_ = json.Unmarshal(task.Params, &at) // A task with no params starts at the beginning.
	var skus []string
	for _, g := range p.Goods {
		if g.OrdersCancelledAt != 0 {
			skus = append(skus, g.SKU)
		}
	}
	if skus != nil && at.StatusesDone < len(liveStatuses) {
		more, err = true, s.cancelStopped(tx, p.ID, skus, &at, events.Firing(task))
	} else if p.Kind.HasTeams() {
		more, err = s.failUncovered(tx, p, events.Firing(task))
	}
	if err != nil || !more {
		return false, err
	}
	return true, s.tasks.Set(tx, stopTask(p.ID, at))
}

func stopTask(promotionID int64, at stopProgress) trigger.Task {
	params, _ := json.Marshal(at) // The progress always encodes.
	return trigger.Task{Executor: promotion.StopGoodsExecutor, Key: strconv.FormatInt(promotionID, 10), Params: params}
}

// cancelStopped cancels the next batch of the live orders of some SKUs.
func (s *Service) cancelStopped(tx *gorm.DB, promotionID int64, skus []string, at *stopProgress, origin events.Origin) error {
	found, err := database.Scan[Order](ordersByStatus(tx).Select("created_at, "+orderRef).Order("created_at").Limit(ordersAtOnce).
		Where("status = ? AND promotion_id = ? AND created_at >= ? AND sku IN ?", liveStatuses[at.StatusesDone], promotionID, at.From, skus))
	if err != nil {
		return err
	}
	if len(found) == ordersAtOnce {
		at.From = found[len(found)-1].CreatedAt
	} else {
		*at = stopProgress{StatusesDone: at.StatusesDone + 1}
	}
	c, _, err := s.beginLate(tx, each(found, (*Order).ref), origin)
	if err != nil {
		return err
	}
	return c.write()
}

// failUncovered fails a batch of the youngest teams that hold units, while the campaign has too few for all of them.
// What is overdue goes first, because that may free enough units. It reports whether to call it again.
func (s *Service) failUncovered(tx *gorm.DB, p *promotion.Promotion, origin events.Origin) (more bool, err error) {
	stocks, err := readTeamStock(tx, []int64{p.ID})
	if err != nil || stocks[p.ID].Spare() >= 0 {
		return false, err
	}
	overdue, err := s.findOverdue(tx, []holders{{promotionID: p.ID}})
	if err != nil {
		return false, err
	}
	young, err := youngestTeams(tx, p.ID, p.TeamSize-p.Needed(p.TeamSize)+1, math.MaxInt64, max(1, ordersAtOnce/int(p.TeamSize)))
	if err != nil || len(young) == 0 {
		return false, err
	}
	c, _, err := s.beginLate(tx, append(overdue, each(young, func(id int64) ref { return ref{PromotionID: p.ID, TeamID: id} })...), origin)
	if err == nil && len(c.changed) == 0 {
		err = c.failUntilCovered(each(young, func(id int64) *lockedTeam { return c.teams[id] }), stocks[p.ID].Spare())
	}
	if err != nil {
		return false, err
	}
	return true, c.write()
}

// failUntilCovered fails teams in the order given, until their campaign's spare units are no longer negative.
func (c *change) failUntilCovered(teams []*lockedTeam, spare int64) error {
	if err := c.readMembers(teams...); err != nil {
		return err
	}
	for _, t := range teams {
		if spare >= 0 {
			break
		}
		spare += t.share(t.campaign).HeldUnits
		for _, o := range t.members {
			if o.live() && !isStopped(t.campaign, o.SKU) {
				spare += o.Quantity
			}
		}
		if t.Status == TeamPending {
			c.finish(t, TeamCancelled, TeamFailure)
		} else {
			c.finish(t, TeamFailed, TeamFailure)
		}
	}
	return nil
}

// youngestTeams returns the ids of a campaign's unfinished teams that have at least some empty seats, from the youngest below an id.
func youngestTeams(db *gorm.DB, promotionID, emptySeats, below int64, limit int) ([]int64, error) {
	var all []int64
	for _, status := range []TeamStatus{TeamPending, TeamForming} {
		var ids []int64
		q := teamsByStatus(db).Where("status = ? AND promotion_id = ? AND size - seats_taken >= ?", status, promotionID, emptySeats)
		if err := (database.Page{After: below, Limit: limit, Newest: true}).Of(q).Pluck("id", &ids).Error; err != nil {
			return nil, err
		}
		all = append(all, ids...)
	}
	slices.Sort(all)
	slices.Reverse(all)
	return all[:min(len(all), limit)], nil
}

// addStopTasks adds the task of each campaign whose teams the change has left short. That happens when an order of a
// stopped SKU leaves a team, because its seat needs a unit again and it gives none back. moved is what the change has added to each stock.
func (c *change) addStopTasks(moved TeamStockChanges) error {
	ids := slices.DeleteFunc(keys(moved), func(id int64) bool { by := moved[id]; return !c.campaigns[id].HasStoppedGoods || by.Spare() >= 0 })
	if len(ids) == 0 {
		return nil
	}
	stocks, err := readTeamStock(c.tx, ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if stocks[id].Spare() < 0 {
			if _, err := c.tasks.Add(c.tx, stopTask(id, stopProgress{StatusesDone: len(liveStatuses)})); err != nil && !errors.Is(err, trigger.ErrExists) {
				return err
			}
		}
	}
	return nil
}

// unfinishedStopTask returns a campaign's task, or nil if it has none that is unfinished.
func unfinishedStopTask(db *gorm.DB, tasks *trigger.TimeTrigger, promotionID int64) (*trigger.Task, error) {
	task, err := tasks.Get(db, promotion.StopGoodsExecutor, strconv.FormatInt(promotionID, 10))
	if errors.Is(err, trigger.ErrNotFound) || err == nil && task.State != trigger.Scheduled {
		return nil, nil
	}
	return &task, err
}

// readStopTasks notes the group-buys that have an unfinished task. No cancel can add one meanwhile, because the placement has locked their stock.
func (pl *placement) readStopTasks([]Checkout) error {
	for id := range pl.stocks {
		if !pl.campaigns[id].HasStoppedGoods {
			continue
		}
		task, err := unfinishedStopTask(pl.tx, pl.tasks, id)
		if err != nil {
			return err
		}
		if task != nil {
			pl.stopping = append(pl.stopping, id)
		}
	}
	return nil
}

// stoppingIn returns a campaign whose task the cart must wait for, or 0. A cart with a stopped SKU need not wait, because it will be refused.
func (pl *placement) stoppingIn(cart *queuedCart) (promotionID int64) {
	for _, c := range cart.lines {
		if !slices.Contains(pl.stopping, c.PromotionID) {
			continue
		}
		if isStopped(pl.campaigns[c.PromotionID], c.SKU) {
			return 0
		}
		promotionID = c.PromotionID
	}
	return promotionID
}

// finishStops does what is left of a campaign's task. The requests that wait for it on this node share each batch.
func (s *Service) finishStops(ctx context.Context, promotionID int64) (err error) {
	for more := true; more && err == nil; {
		more, err = s.stops.Join(ctx, promotionID, struct{}{}, func(ctx context.Context, waiting []struct{}) ([]bool, error) {
			more, err := database.Change(ctx, s.db, func(tx *gorm.DB) (bool, error) { return s.runStopTask(tx, promotionID) })
			return slices.Repeat([]bool{more}, len(waiting)), err
		})
	}
	return err
}

// runStopTask does what the engine would do when a campaign's task fires.
func (s *Service) runStopTask(tx *gorm.DB, promotionID int64) (more bool, err error) {
	if err := await(tx, []row{unopenedRow.of(promotionID)}); err != nil {
		return false, err
	}
	task, err := unfinishedStopTask(tx, s.tasks, promotionID)
	if err != nil || task == nil {
		return false, err
	}
	if more, err = s.FollowStops(tx, promotionID, *task); err != nil || more {
		return more, err
	}
	return false, s.tasks.Delete(tx, task.Executor, task.Key)
}

// finishStopsOf is finishStops for the campaigns of the refs that have teams. It locks only a campaign that has an unfinished task.
func (s *Service) finishStopsOf(ctx context.Context, refs []ref) error {
	db, inTeams := s.db.WithContext(ctx), slices.DeleteFunc(slices.Clone(refs), func(r ref) bool { return r.TeamID == 0 })
	ids, err := database.FindIn[int64](db.Table("promotions").Select("id").Where("has_stopped_goods"), "id", each(inTeams, func(r ref) int64 { return r.PromotionID }))
	for _, id := range ids {
		task, err := unfinishedStopTask(db, s.tasks, id)
		if err == nil && task != nil {
			err = s.finishStops(ctx, id)
		}
		if err != nil {
			return err
		}
	}
	return err
}
