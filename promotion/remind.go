package promotion

import (
	"encoding/json"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// The executors of a campaign's reminders. A campaign has tasks only for the reminders that it asks for.
const (
	AnnounceExecutor = "pintuan:promotion.announce"
	StartingExecutor = "pintuan:promotion.starting"
	EndingExecutor   = "pintuan:promotion.ending"
	// RemindTeamsExecutor reminds the teams that expire with the campaign. The task's params hold the id of the last team reminded.
	RemindTeamsExecutor = "pintuan:promotion.remind_teams"
)

// reminder is an event that warns of a coming time, such as the campaign's end. If that time moves, the event is sent again.
type reminder struct {
	executor string
	event    events.Type
	// times returns when the reminder is due (0 for never), the time that it is about, and the time from which it is too late to send.
	times func(*Terms) (due, of, deadline Time)
}

var reminders = []reminder{
	{AnnounceExecutor, events.PromotionAnnounced, func(t *Terms) (due, of, deadline Time) {
		if t.AnnounceAt == t.StartsAt { // no task could fire before the start, so allow it until the end
			return t.AnnounceAt, t.AnnounceAt, t.EndsAt
		}
		return t.AnnounceAt, t.AnnounceAt, t.StartsAt
	}},
	{StartingExecutor, events.PromotionStarting, func(t *Terms) (due, of, deadline Time) { return remindBefore(t.StartsAt, t.RemindSeconds) }},
	{EndingExecutor, events.PromotionEnding, func(t *Terms) (due, of, deadline Time) { return remindBefore(t.EndsAt, t.RemindSeconds) }},
	{RemindTeamsExecutor, events.TeamExpiring, func(t *Terms) (due, of, deadline Time) { return remindBefore(t.EndsAt, t.TeamRemindSeconds) }},
}

func remindBefore(at Time, seconds int64) (due, of, deadline Time) {
	if seconds == 0 {
		return 0, at, at
	}
	return at - Time(seconds)*instant.Second, at, at
}

// due returns when the reminder's task should fire for a campaign, or 0 if the campaign needs no such task.
func (m reminder) due(p *Promotion) Time {
	if p == nil || p.State == Final || m.isAnnouncement() && !p.Approved() {
		return 0
	}
	due, _, _ := m.times(&p.Terms)
	return due
}

// isAnnouncement reports whether this is the announcement, which is sent even if its time has passed. That is because the
// storefront shows the coming price from announce_at or from the approval, whichever is later.
func (m reminder) isAnnouncement() bool { return m.executor == AnnounceExecutor }

func (m reminder) task(p *Promotion) trigger.Task {
	return trigger.Task{Executor: m.executor, Key: p.key(), Due: m.due(p).Std(), Params: json.RawMessage("0")}
}

// reminders returns the reminder tasks to set and to cancel after the revision.
func (r *revision) reminders() (set, unset []trigger.Task) {
	for _, m := range reminders {
		switch was, due := m.due(r.old), m.due(r.next); {
		case due == was:
		case m.isAnnouncement() && min(was, due) != 0 && max(was, due) < r.at: // both times are past, so nothing changes in the storefront
		case due != 0 && (due >= r.at || m.isAnnouncement() && r.at < r.next.StartsAt):
			task := m.task(r.next)
			task.Due = max(due, r.at).Std() // An announcement whose time has passed is not late, since it could not be sent before now.
			set = append(set, task)
		case was != 0:
			unset = append(unset, m.task(r.next))
		}
	}
	return set, unset
}

// Remind writes the events for campaigns whose reminder tasks have fired. The executor says which reminder it is.
func (s *Service) Remind(tx *gorm.DB, now Time, executor string, steps ...Step) error {
	m := reminders[slices.IndexFunc(reminders, func(m reminder) bool { return m.executor == executor })]
	sentAbout, err := m.alreadySent(tx, stepIDs(steps))
	if err != nil {
		return err
	}
	var log events.Log
	var early []trigger.Task
	for _, step := range steps {
		switch due, of, deadline := m.times(&step.Terms); {
		case now < m.due(step.Promotion):
			early = append(early, m.task(step.Promotion))
		case due == 0, due != step.Origin.ScheduledAt && !m.isAnnouncement(): // the task was for a time that has moved since
		case now < deadline && !step.Over(now) && step.Approved() && !slices.Contains(sentAbout[step.ID], of):
			step.record(&log, m.event, now, step.Origin, events.Detail{})
		}
	}
	if err := s.tasks.Set(tx, early...); err != nil {
		return err
	}
	return log.Write(tx)
}

// alreadySent returns, for each campaign, the times that this reminder has already been sent about.
func (m reminder) alreadySent(tx *gorm.DB, ids []int64) (map[int64][]Time, error) {
	sent, err := events.OfType(tx, m.event, ids)
	sentAbout := map[int64][]Time{}
	for _, e := range sent {
		var then Terms
		if err := json.Unmarshal(e.Data, &then); err != nil {
			return nil, err
		}
		_, of, _ := m.times(&then)
		sentAbout[e.PromotionID] = append(sentAbout[e.PromotionID], of)
	}
	return sentAbout, err
}
