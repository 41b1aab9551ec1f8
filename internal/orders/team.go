package orders

import (
	"cmp"
	"context"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// TeamStatus is where a team is in its life.
type TeamStatus string

// A team is pending until its leader pays, and is cancelled if that never happens.
const (
	TeamPending   TeamStatus = "PENDING"
	TeamForming   TeamStatus = "FORMING"
	TeamSucceeded TeamStatus = "SUCCEEDED"
	TeamFailed    TeamStatus = "FAILED"
	TeamCancelled TeamStatus = "CANCELLED"
)

var teamEvents = map[TeamStatus]events.Type{
	TeamForming: events.TeamForming, TeamSucceeded: events.TeamSucceeded, TeamFailed: events.TeamFailed, TeamCancelled: events.TeamCancelled,
}

// Team is a group of buyers who all get the group price, or who all do not.
// It is a row of the table teams, and its JSON is what events and the API show.
type Team struct {
	ID          int64  `json:"id"`
	PromotionID int64  `json:"promotion_id"`
	MerchantID  string `json:"merchant_id"`
	Size        int64  `json:"size"`
	Standing
	SeatsLeft int64        `json:"seats_left" gorm:"-" doc:"An unpaid order holds a seat too."`
	Joinable  bool         `json:"joinable" gorm:"-"`
	ExpiresAt instant.Time `json:"expires_at" gorm:"-" doc:"It is never after the campaign's end. If that end is moved later, it follows by at most a day."`
	CreatedAt instant.Time `json:"created_at"`
	Members   []Member     `json:"members,omitempty" gorm:"-" doc:"Those who hold a seat, or held one when the team finished."`

	// Deadline is the team's own time limit, or 0 until it is forming. ExpiresAt is earlier if the campaign ends first.
	Deadline instant.Time `json:"-"`
	// OpenedByAny is set if a checkout that asked for any team opened it. Other such checkouts can then join while it is pending.
	OpenedByAny bool `json:"-"`

	// SortKey is the value that a sorted list has ordered the team by.
	SortKey int64 `json:"-" gorm:"->"`
}

// Standing is the part of a team that its orders change.
type Standing struct {
	Status       TeamStatus   `json:"status" enum:"PENDING,FORMING,SUCCEEDED,FAILED,CANCELLED"`
	SeatsTaken   int64        `json:"-"`
	PaidCount    int64        `json:"paid_count" doc:"Of a finished team, as it was then."`
	VirtualCount int64        `json:"virtual_count" doc:"The seats that were empty when it succeeded."`
	FinishedAt   instant.Time `json:"finished_at"`
	// RemindedOf is the expiry time for which a reminder has been sent or skipped. If the expiry moves, the team is reminded again.
	RemindedOf instant.Time `json:"-"`
}

// Member is an order, as its team shows it.
type Member struct {
	BuyerID string      `json:"buyer_id"`
	OrderNo string      `json:"order_no"`
	Status  OrderStatus `json:"status" enum:"UNPAID,PAID,CONFIRMED,CANCELLED"`
	Leader  bool        `json:"leader"`
	TeamID  int64       `json:"-"`
}

func (t *Team) unfinished() bool { return t.Status == TeamPending || t.Status == TeamForming }

// derive fills in the fields that depend on the campaign, its stock and the time. If stock is nil, it counts as enough.
func (t *Team) derive(p *promotion.Promotion, now instant.Time, stock *promotion.TeamStock) {
	end := cmp.Or(terminatedAt(p), p.EndsAt)
	t.ExpiresAt, t.SeatsLeft = min(cmp.Or(t.Deadline, end), end), 0
	if t.unfinished() {
		t.SeatsLeft = t.Size - t.SeatsTaken
	}
	t.Joinable = t.Status == TeamForming && t.SeatsLeft > 0 && now < t.ExpiresAt && p.State == promotion.Selling && (stock == nil || t.covers(p, stock, 1))
}

// DeriveTeams fills in the fields that are not stored, for teams that were read outside a change. It leaves out the members.
func DeriveTeams(db *gorm.DB, now instant.Time, teams []Team) error {
	ids := each(teams, func(t Team) int64 { return t.PromotionID })
	found, err := campaigns(db, ids)
	if err != nil {
		return err
	}
	stocks, err := readTeamStock(db, ids)
	for i, t := range teams {
		if p := found[t.PromotionID]; p != nil {
			teams[i].derive(p, now, stocks[p.ID])
		}
	}
	return err
}

// OnlyMembers narrows a query to the orders that hold a seat, or held one when their team finished.
func OnlyMembers(orders *gorm.DB) *gorm.DB {
	const byStop = "EXISTS (SELECT 1 FROM goods WHERE goods.promotion_id = orders.promotion_id AND goods.sku = orders.sku AND orders_cancelled_at <> 0)"
	return orders.Where("leader OR cancel_reason NOT IN (?, ?) AND (cancel_reason <> ? OR NOT "+byStop+")", Timeout, Requested, Terminated)
}

// AddMembers fills in the members of each team.
func AddMembers(db *gorm.DB, teams []Team) error {
	byID := make(map[int64]*Team, len(teams))
	for i, t := range teams {
		byID[t.ID] = &teams[i]
	}
	seated, err := database.FindIn[Member](OnlyMembers(ordersByTeam(db)).Select("buyer_id, order_no, status, leader, team_id").Order("id"), "team_id", keys(byID))
	for _, m := range seated {
		byID[m.TeamID].Members = append(byID[m.TeamID].Members, m)
	}
	return err
}

// TeamNotFound is the refusal for a team that does not exist, or that the actor does not see.
func TeamNotFound(id int64) error { return problem.NotFound("there is no team %d", id) }

// CompleteTeam makes a forming team succeed with the members who have paid.
func (s *Service) CompleteTeam(ctx context.Context, by promotion.Actor, id int64) (Team, error) {
	refs, err := teamRefs(s.db.WithContext(ctx), []int64{id})
	if err == nil {
		err = s.finishStopsOf(ctx, refs)
	}
	if err != nil {
		return Team{}, err
	}
	return s.finishByRequest(ctx, by, id, TeamSucceeded, TeamClosed)
}

// FailTeam makes a forming team fail, and refunds its members.
func (s *Service) FailTeam(ctx context.Context, by promotion.Actor, id int64) (Team, error) {
	return s.finishByRequest(ctx, by, id, TeamFailed, TeamFailure)
}

func (s *Service) finishByRequest(ctx context.Context, by promotion.Actor, id int64, outcome TeamStatus, why Reason) (team Team, err error) {
	if err := checkActor(by); err != nil {
		return team, err
	}
	err = s.write(ctx, func(tx *gorm.DB) error {
		var refs []ref
		if err := tx.Table("teams").Select(teamRef).Where("id = ?", id).Where(&Team{MerchantID: by.MerchantID}).Find(&refs).Error; err != nil {
			return err
		}
		c, err := s.begin(tx, refs, true)
		if err != nil || c.teams[id] == nil {
			return cmp.Or[error](err, TeamNotFound(id))
		}
		t := c.teams[id]
		if err := c.applyDeadlines(nil); err != nil {
			return err
		}
		switch {
		case t.Status != TeamForming:
			return problem.Refuse("invalid_transition", "cannot complete or fail a team that is %s", strings.ToLower(string(t.Status)))
		case outcome == TeamSucceeded && !t.campaign.Approved():
			return errNotApproved
		case outcome == TeamSucceeded && t.PaidCount == 0:
			return problem.Refuse("invalid_transition", "cannot complete a team that has no paid member")
		}
		if err := c.readMembers(t); err != nil {
			return err
		}
		t.origin = by.Origin()
		c.finish(t, outcome, why)
		if err := c.write(); err != nil {
			return err
		}
		decided := []Team{*t.Team}
		err = AddMembers(tx, decided)
		team = decided[0]
		return err
	})
	return team, err
}

// finish gives a team its outcome, and confirms or cancels its orders. why is the reason for the cancelled ones.
func (c *change) finish(t *lockedTeam, outcome TeamStatus, why Reason) {
	c.finishAt(t, outcome, why, c.now+1)
}

// finishAt is finish for an outcome that was due at the time at. An unpaid order that had lapsed before then
// is cancelled for its own reason, as it would have been if its task had run on time.
func (c *change) finishAt(t *lockedTeam, outcome TeamStatus, why Reason, at instant.Time) {
	delete(c.waiting, t.ID)
	for _, task := range t.tasks(0) {
		c.dropTask(task)
	}
	t.FinishedAt = c.now
	if outcome == TeamSucceeded {
		t.VirtualCount = t.Size - t.PaidCount
	}
	c.setStatus(t, outcome)
	for _, o := range t.members {
		switch lapsedAt, reason := c.lapse(o); {
		case o.Status == OrderCancelled:
		case o.Status == OrderPaid && outcome == TeamSucceeded:
			c.end(o, OrderConfirmed, "", events.OrderConfirmed)
		case o.Status == OrderUnpaid && lapsedAt < at:
			c.cancel(o, reason)
		default:
			c.cancel(o, why)
		}
	}
}

func (c *change) setStatus(t *lockedTeam, to TeamStatus) {
	t.Status, c.touched[t.ID] = to, t
	c.recordTeam(t, teamEvents[to])
}

func (c *change) recordTeam(t *lockedTeam, what events.Type) {
	t.derive(t.campaign, c.now, t.stock)
	c.log.Add(what, c.now, t.origin, events.Subject{MerchantID: t.MerchantID, PromotionID: t.PromotionID, TeamID: t.ID}, t.Team)
}
