package orders

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/promotion"
)

// ref has the ids that say what to lock for an order or a team. They never change, so they can be read without a lock.
type ref struct{ ID, PromotionID, TeamID int64 }

// These select a ref from the table orders, and from the table teams.
const (
	orderRef = "id, promotion_id, team_id"
	teamRef  = "id, promotion_id, id AS team_id"
)

func orderRefs(tx *gorm.DB, ids []int64) ([]ref, error) {
	return database.FindIn[ref](tx.Table("orders").Select(orderRef), "id", ids)
}

func teamRefs(tx *gorm.DB, ids []int64) ([]ref, error) {
	return database.FindIn[ref](tx.Table("teams").Select(teamRef), "id", ids)
}

// scope is what one lock covers: a team with its orders, or an order that has no team.
type scope struct {
	campaign *promotion.Promotion
	origin   events.Origin // for the next events of the team and its orders
}

func newScope(p *promotion.Promotion) *scope { return &scope{p, events.Origin{Actor: events.System}} }

// lockedOrder is an order that a transaction has locked.
type lockedOrder struct {
	*Order
	*scope
	team *lockedTeam // nil in a flash sale
}

// lockedTeam is a team that a transaction has locked.
type lockedTeam struct {
	*Team
	*scope
	members []*lockedOrder // set by [change.readMembers]
	soldOut bool           // set by [markSoldOut]
}

// locks are the teams and orders that a transaction has locked.
type locks struct {
	teams map[int64]*lockedTeam
	lone  map[int64]*scope // for the orders that have no team, by id
}

// covering returns the scope of an order, or nil if that is not locked.
func (l locks) covering(orderID, teamID int64) *scope {
	if t := l.teams[teamID]; t != nil {
		return t.scope
	}
	return l.lone[orderID]
}

// lock takes share locks on the refs' campaigns. It then locks their teams, and the orders that have no team.
// If wait is false, it skips whatever another transaction has locked.
func lock(tx *gorm.DB, refs []ref, wait bool) (locks, error) {
	locked, err := lockCampaigns(tx, each(refs, func(r ref) int64 { return r.PromotionID }), wait)
	if err != nil {
		return locks{}, err
	}
	return lockWithin(tx, locked, refs, wait)
}

// lockWithin is the second step of [lock]. It skips the refs whose campaigns are not in locked.
func lockWithin(tx *gorm.DB, locked map[int64]*promotion.Promotion, refs []ref, wait bool) (locks, error) {
	var teamIDs, orderIDs []int64
	for _, r := range refs {
		switch {
		case locked[r.PromotionID] == nil:
		case r.TeamID != 0:
			teamIDs = append(teamIDs, r.TeamID)
		default:
			orderIDs = append(orderIDs, r.ID)
		}
	}
	exclusive := database.Exclusive.Waiting(wait)
	teams, err := database.ScanIn[Team](exclusive.Rows(tx, "teams"), "id", teamIDs)
	if err != nil {
		return locks{}, err
	}
	l := locks{make(map[int64]*lockedTeam, len(teams)), map[int64]*scope{}}
	for _, t := range teams {
		l.teams[t.ID] = &lockedTeam{Team: t, scope: newScope(locked[t.PromotionID])}
	}
	lone, err := database.FindIn[ref](exclusive.Rows(tx, "orders").Select(orderRef), "id", orderIDs)
	for _, r := range lone {
		l.lone[r.ID] = newScope(locked[r.PromotionID])
	}
	return l, err
}

// LockOrders locks orders before the engine locks their tasks, and returns the ids that it has locked.
// If wait is false, it skips those that another transaction has locked.
func LockOrders(tx *gorm.DB, ids []int64, wait bool) ([]int64, error) {
	return lockEach(tx, orderRefs, ids, wait)
}

// LockTeams is LockOrders for teams.
func LockTeams(tx *gorm.DB, ids []int64, wait bool) ([]int64, error) {
	return lockEach(tx, teamRefs, ids, wait)
}

func lockEach(tx *gorm.DB, find func(*gorm.DB, []int64) ([]ref, error), ids []int64, wait bool) (got []int64, err error) {
	refs, err := find(tx, ids)
	if err != nil {
		return nil, err
	}
	locked, err := lock(tx, refs, wait)
	for _, r := range refs {
		if locked.covering(r.ID, r.TeamID) != nil {
			got = append(got, r.ID)
		}
	}
	return got, err
}

// ShareCampaigns is LockOrders for campaigns, with share locks. It serves the tasks that go through a campaign's orders or teams.
func ShareCampaigns(tx *gorm.DB, ids []int64, wait bool) ([]int64, error) {
	locked, err := lockCampaigns(tx, ids, wait)
	return keys(locked), err
}
