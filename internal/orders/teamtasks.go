package orders

import (
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// A forming team has tasks of its own only if its deadline comes before its campaign's end. The campaign's tasks serve
// the other teams. If the end is moved later, one task goes through the teams and gives them the tasks that they now need.

// teamDeadline returns the deadline of a team that starts forming now. It is at most a day after
// the campaign's end, so that moving the end cannot hold the members' money for much longer.
func teamDeadline(p *promotion.Promotion, now instant.Time) instant.Time {
	latest := p.EndsAt + 24*instant.Hour
	if p.TeamTTLSeconds == 0 {
		return latest
	}
	return min(now+instant.Time(p.TeamTTLSeconds)*instant.Second, latest)
}

// expiresFirst reports whether the team's deadline comes before its campaign's end.
func (t *lockedTeam) expiresFirst() bool { return t.Deadline != 0 && t.Deadline < t.campaign.EndsAt }

func (t *Team) task() trigger.Task {
	return trigger.Task{Executor: ExpiryExecutor, Key: strconv.FormatInt(t.ID, 10), Due: t.Deadline.Std()}
}

// tasks returns the tasks that a forming team needs, apart from a reminder whose time is before since.
func (t *lockedTeam) tasks(since instant.Time) (tasks []trigger.Task) {
	if !t.expiresFirst() {
		return nil
	}
	if at := remindAt(t.Deadline, t.campaign); t.campaign.TeamRemindSeconds != 0 && at >= since {
		tasks = append(tasks, trigger.Task{Executor: RemindExecutor, Key: strconv.FormatInt(t.ID, 10), Due: at.Std()})
	}
	return append(tasks, t.task())
}

// PlanTeams sets the tasks of the next batch of a campaign's forming teams. It returns the id to go on after, or 0 if there are no more.
func (s *Service) PlanTeams(tx *gorm.DB, promotionID, after int64, origin events.Origin) (last int64, err error) {
	due, last, err := nextTeams(tx, promotionID, TeamForming, database.Page{After: after, Limit: ordersAtOnce}, origin)
	if err != nil {
		return 0, err
	}
	c, err := s.beginTeams(tx, due)
	if err != nil {
		return 0, err
	}
	var tasks []trigger.Task
	for _, t := range c.allTeams() {
		if t.Status == TeamForming {
			tasks = append(tasks, t.tasks(origin.ScheduledAt)...)
		}
	}
	return last, s.tasks.Set(tx, tasks...)
}
