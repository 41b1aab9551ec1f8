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

func (o *Order) ref() ref { return ref{o.ID, o.PromotionID, o.TeamID} }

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
	members   []*lockedOrder       // set by [change.readMembers]
	stock     *promotion.TeamStock // set by [readStockOf]
	formed    bool                 // whether this change has given it its Deadline
	newLeader bool                 // whether this change has given or taken the lead
	// storedShare is what the team added to its campaign's stock when it was locked.
	storedShare promotion.TeamStock
}

// locks are the campaigns, teams and orders that a transaction has locked.
type locks struct {
	campaigns map[int64]*promotion.Promotion
	teams     map[int64]*lockedTeam
	lone      map[int64]*scope // for the orders that have no team, by id
	busy      busyRows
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
	l, err := lockTeams(tx, refs, wait)
	if err != nil {
		return l, err
	}
	var ids []int64
	for _, r := range refs {
		if r.TeamID == 0 && l.campaigns[r.PromotionID] != nil {
			ids = append(ids, r.ID)
		}
	}
	lone, err := database.ScanIn[Order](database.Exclusive.Waiting(wait).Rows(tx, "orders").Select(orderRef), "id", ids)
	l.addLone(lone)
	return l, err
}

// lockTeams is [lock] without the orders that have no team. It notes which campaigns and teams it has skipped.
func lockTeams(tx *gorm.DB, refs []ref, wait bool) (l locks, err error) {
	l = locks{teams: map[int64]*lockedTeam{}, lone: map[int64]*scope{}, busy: busyRows{}}
	ids := each(refs, func(r ref) int64 { return r.PromotionID })
	if l.campaigns, err = lockCampaigns(tx, ids, wait); err != nil {
		return l, err
	}
	if err := noteSkipped(tx, l.busy, campaignRow, ids, l.campaigns); err != nil {
		return l, err
	}
	ids = nil
	for _, r := range refs {
		if r.TeamID != 0 && l.campaigns[r.PromotionID] != nil {
			ids = append(ids, r.TeamID)
		}
	}
	teams, err := l.addTeams(tx, ids, wait)
	if err != nil {
		return l, err
	}
	return l, noteSkipped(tx, l.busy, teamRow, ids, index(teams, func(t *Team) int64 { return t.ID }))
}

// addTeams locks teams, and returns those that it has locked. It gives a scope to each whose campaign is locked too.
func (l locks) addTeams(tx *gorm.DB, ids []int64, wait bool) ([]*Team, error) {
	teams, err := database.ScanIn[Team](database.Exclusive.Waiting(wait).Rows(tx, "teams"), "id", ids)
	for _, t := range teams {
		if p := l.campaigns[t.PromotionID]; p != nil { // A checkout may name a team of another campaign.
			l.teams[t.ID] = &lockedTeam{Team: t, scope: newScope(p), storedShare: t.share(p)}
		}
	}
	return teams, err
}

// addLone gives a scope to each of some locked orders that has no team, if its campaign is locked too.
func (l locks) addLone(locked []*Order) {
	for _, o := range locked {
		if p := l.campaigns[o.PromotionID]; p != nil && o.TeamID == 0 {
			l.lone[o.ID] = newScope(p)
		}
	}
}

// LockTeams locks teams before the engine locks their tasks, and returns the ids that it has locked.
// If wait is false, it skips those that another transaction has locked.
func LockTeams(tx *gorm.DB, ids []int64, wait bool) ([]int64, error) {
	refs, err := teamRefs(tx, ids)
	if err != nil {
		return nil, err
	}
	locked, err := lockTeams(tx, refs, wait)
	return keys(locked.teams), err
}

// ShareCampaigns is LockTeams for campaigns, with share locks. It serves the tasks that go through a campaign's orders or teams.
func ShareCampaigns(tx *gorm.DB, ids []int64, wait bool) ([]int64, error) {
	locked, err := lockCampaigns(tx, ids, wait)
	return keys(locked), err
}
